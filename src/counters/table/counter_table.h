/* Where counts are kept. A ledger belongs to one thread, or is a sum of such. Only its owner writes
 * to it, so nothing is atomic; anyone else reads it while the owner is stopped.
 *
 * Code counts in a context, which supplies the bank. A ledger has four that are flat, with a bank
 * of every slot: one for each BankKind. With --stacks, the program's is the root of a tree that has
 * a context for each chain of calls. Such a context holds only its own method's slots, behind a
 * bank pointer that is offset to match, so the code that counts is the same. */
#pragma once

#include "counters/plan/plan.h"

typedef enum BankKind {
  BANK_PROGRAM,
  BANK_VM,
  BANK_OUTSIDE, /* of --only's region, and reported with the VM's */
  BANK_MUTED,   /* within an intrinsic; nobody reads it */
  BANK_KIND_COUNT,
} BankKind;

typedef struct CountContext CountContext;

/* From a context to that of a callee, which is known by the number of its plan (or see debts.h). */
typedef struct ContextLink {
  uintptr_t number; /* 0 in an empty entry */
  CountContext *context;
} ContextLink;

/* A slot that is not among the plan's own: one of its events. */
typedef struct EventCounter {
  struct EventCounter *next;
  CounterSlot slot;
  uint64_t value;
} EventCounter;

struct CountContext {
  uint64_t *bank;
  uint64_t *flat_bank; /* of its account, for named counters and machine instructions */
  /* A hash table, probed linearly from number & link_mask. Compiled code tries that one entry. */
  ContextLink *links;
  uint32_t link_mask, link_count;
  BankKind bank_kind;

  /* The rest is zero in a flat context. */
  uint32_t index; /* in the ledger's tree */
  const CountPlan *plan;
  CountContext *parent;
  EventCounter *event_counters;
};

/* A ledger's tree stops growing here. Calls in further contexts count in the flat one. */
enum { MAX_CONTEXTS = 1 << 20 };

typedef struct FlushBank {
  const struct FlushPlan *plan;
  CountContext *context;
} FlushBank;

typedef struct CounterTable {
  CountContext flat[BANK_KIND_COUNT];
  LIST(CountContext *) tree; /* each after its parent */
  LIST(FlushBank) flushes;   /* of optimized code that was called from the tree */
  Arena arena;
} CounterTable;

void counter_table_init(CounterTable *table);
void counter_table_free(CounterTable *table);
/* Its debts have been settled. In the sum, what was outside is the VM's. */
void counter_table_add(CounterTable *sum, const CounterTable *table);
/* The same, but it keeps the larger tree and copies the other. `ledger` can then only be freed. */
void counter_table_absorb(CounterTable *sum, CounterTable *table);
/* Adds the counts of the whole tree to the program's flat context in `sum`, which may be `ledger`.
 */
void counter_table_flatten(CounterTable *sum, const CounterTable *table);

/* The context in which `plan`'s method counts when it is called from `caller`. A recursive call
 * returns to the context that the method already has on its chain, which keeps the tree finite. */
CountContext *counter_table_callee(CounterTable *table, CountContext *caller,
                                   const CountPlan *plan);
/* The same for the method's body, which is muted in some intrinsics. */
CountContext *counter_table_body(CounterTable *table, CountContext *caller, const CountPlan *plan);

/* With just these slots. */
CountContext *context_new(CounterTable *table, CountContext *parent, CounterSlot first_slot,
                          uint32_t slot_count);
/* NULL if there is no such link. */
CountContext *context_follow(const CountContext *context, uint32_t number);
/* Returns `to`. */
CountContext *context_link(CounterTable *table, CountContext *context, uint32_t number,
                           CountContext *to);
void context_add(CounterTable *table, CountContext *context, CounterSlot slot, uint64_t amount);
uint64_t context_read(const CountContext *context, CounterSlot slot);

static inline ProfileBank profile_bank_of(BankKind bank_kind) {
  return bank_kind == BANK_PROGRAM ? PROFILE_BANK_PROGRAM : PROFILE_BANK_VM;
}

/* Of a sum. */
static inline CountContext *counter_table_flat(CounterTable *table, ProfileBank bank) {
  return &table->flat[bank == PROFILE_BANK_PROGRAM ? BANK_PROGRAM : BANK_VM];
}
