/* Where counts are kept. A ledger belongs to one thread, or is a sum of such. Only its owner writes
 * to it, so nothing is atomic; anyone else reads it while the owner is stopped.
 *
 * Code counts in a context, which supplies the bank. A ledger has four that are flat, with a bank
 * of every slot: one for each Account. With --stacks, the program's is the root of a tree that has
 * a context for each chain of calls. Such a context holds only its own method's slots, behind a
 * bank pointer that is offset to match, so the code that counts is the same. */
#pragma once

#include "counters/plan/plan.h"

typedef enum Account {
  ACCOUNT_PROGRAM,
  ACCOUNT_VM,
  ACCOUNT_OUTSIDE, /* of --only's region, and reported with the VM's */
  ACCOUNT_MUTED,   /* within an intrinsic; nobody reads it */
  ACCOUNT_COUNT,
} Account;

typedef struct Context Context;

/* From a context to that of a callee, which is known by the number of its plan (or see debts.h). */
typedef struct ContextLink {
  uintptr_t number; /* 0 in an empty entry */
  Context *context;
} ContextLink;

/* A slot that is not among the plan's own: one of its events. */
typedef struct Spill {
  struct Spill *next;
  Slot slot;
  uint64_t value;
} Spill;

struct Context {
  uint64_t *bank;
  uint64_t *flat_bank; /* of its account, for named counters and machine instructions */
  /* A hash table, probed linearly from number & link_mask. Compiled code tries that one entry. */
  ContextLink *links;
  uint32_t link_mask, link_count;
  Account account;

  /* The rest is zero in a flat context. */
  uint32_t index; /* in the ledger's tree */
  const CountPlan *plan;
  Context *parent;
  Spill *spills;
};

/* A ledger's tree stops growing here. Calls in further contexts count in the flat one. */
enum { MAX_CONTEXTS = 1 << 20 };

typedef struct PaymentBank {
  const struct PaymentPlan *plan;
  Context *context;
} PaymentBank;

typedef struct Ledger {
  Context flat[ACCOUNT_COUNT];
  LIST(Context *) tree;       /* each after its parent */
  LIST(PaymentBank) payments; /* of optimized code that was called from the tree */
  Arena arena;
} Ledger;

void ledger_init(Ledger *ledger);
void ledger_free(Ledger *ledger);
/* Its debts have been settled. In the sum, what was outside is the VM's. */
void ledger_add(Ledger *sum, const Ledger *ledger);
/* The same, but it keeps the larger tree and copies the other. `ledger` can then only be freed. */
void ledger_absorb(Ledger *sum, Ledger *ledger);
/* Adds the counts of the whole tree to the program's flat context in `sum`, which may be `ledger`.
 */
void ledger_flatten(Ledger *sum, const Ledger *ledger);

/* The context in which `plan`'s method counts when it is called from `caller`. A recursive call
 * returns to the context that the method already has on its chain, which keeps the tree finite. */
Context *ledger_callee(Ledger *ledger, Context *caller, const CountPlan *plan);
/* The same for the method's body, which is muted in some intrinsics. */
Context *ledger_body(Ledger *ledger, Context *caller, const CountPlan *plan);

/* With just these slots. */
Context *context_new(Ledger *ledger, Context *parent, Slot first_slot, uint32_t slot_count);
/* NULL if there is no such link. */
Context *context_follow(const Context *context, uint32_t number);
/* Returns `to`. */
Context *context_link(Ledger *ledger, Context *context, uint32_t number, Context *to);
void context_add(Ledger *ledger, Context *context, Slot slot, uint64_t amount);
uint64_t context_read(const Context *context, Slot slot);

static inline ProfileBank account_bank(Account account) {
  return account == ACCOUNT_PROGRAM ? PROFILE_BANK_PROGRAM : PROFILE_BANK_VM;
}

/* Of a sum. */
static inline Context *ledger_bank(Ledger *ledger, ProfileBank bank) {
  return &ledger->flat[bank == PROFILE_BANK_PROGRAM ? ACCOUNT_PROGRAM : ACCOUNT_VM];
}
