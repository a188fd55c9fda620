/* Counter tables: where counts are kept. A table belongs to one thread, or is a sum of such tables.
 * Only the owning thread writes its table, so increments need no atomics. Anyone else reads it
 * while the owner is stopped. Nothing here collects or throws.
 *
 * Code always counts in a context, which supplies the bank: the array that slots index. A table has
 * one "flat" context for each BankKind, whose bank has every slot. With --stacks, the program's
 * flat context is also the root of a calling-context tree, with a node for each chain of calls. A
 * node holds only its own method's slots, behind a bank pointer that is offset to match, so the
 * code that counts is the same in every context.
 *
 * Each call in the user's code has a context too, its "account", which stays current for as long as
 * libraries work for that call. Most accounts see a few methods, so an account starts with no bank,
 * and gets a node for each. One that has seen many gets a bank with every slot, and libraries' code
 * then counts there as quickly as in a flat context. With --stacks the tree just goes on below it.
 */
#pragma once

#include "counters/plan/plan.h"

/* Whose work is being counted. */
typedef enum BankKind {
  BANK_PROGRAM,
  BANK_VM,
  BANK_OUTSIDE, /* outside the region of --only; reported with the VM's */
  BANK_MUTED,   /* within an intrinsic; never read */
  BANK_KIND_COUNT,
} BankKind;

typedef struct CountContext CountContext;

/* A cached edge from a context to that of a callee. Its key is the `number` of the callee's
 * CountPlan, of a CountedCall, or of a CallChain or FlushPlan (pending.h). */
typedef struct ContextLink {
  uintptr_t number; /* 0 in an empty entry */
  CountContext *context;
} ContextLink;

/* Added to a plan's number, this makes the key from an account to the method's counters. */
enum { COUNTERS_KEY = 1 << 30 };

typedef enum ContextKind {
  CONTEXT_FLAT,
  CONTEXT_METHOD,
  CONTEXT_ACCOUNT,
  CONTEXT_FLUSHES, /* the counters of optimized code: see pending.h */
} ContextKind;

/* In a node of the tree, the count of a rare event, whose slot is outside the node's bank. */
typedef struct EventCounter {
  struct EventCounter *next;
  CounterSlot slot;
  uint64_t value;
} EventCounter;

struct CountContext {
  uint64_t *bank;      /* NULL in most accounts */
  uint64_t *flat_bank; /* of the same kind: for named counters and machine instructions */
  /* A hash table, probed linearly from number & link_mask up to an empty entry. It ends with one.
   */
  ContextLink *links;
  uint32_t link_mask, link_count;
  uint8_t bank_kind; /* a BankKind */

  /* The rest is zero in a flat context. */
  uint8_t kind;    /* a ContextKind */
  bool is_charged; /* it is an account, or a library's method that works for one */
  uint32_t index;  /* in CounterTable.tree */
  union {
    const CountPlan *plan;   /* of a method */
    const CountedCall *call; /* of an account */
  };
  CountContext *parent;
  EventCounter *event_counters;
};

/* A table's tree stops growing at this size. Calls in further contexts count in the flat one. */
enum { MAX_CONTEXTS = 1 << 20 };
/* An account gets a bank at so many links, unless too many of its thread's have one. */
enum { LINKS_FOR_A_BANK = 256, MAX_ACCOUNT_BANKS = 32 };

/* The counters of one piece of optimized code, as called from one node of the tree. */
typedef struct FlushBank {
  const struct FlushPlan *plan;
  CountContext *context;
} FlushBank;

typedef struct CounterTable {
  CountContext flat[BANK_KIND_COUNT];
  LIST(CountContext *) tree; /* each after its parent */
  LIST(CountContext *) banked_accounts;
  LIST(FlushBank) flushes;
  Arena arena;
} CounterTable;

void counter_table_init(CounterTable *table);
void counter_table_free(CounterTable *table);
/* Moves into each account's bank what was counted before it had one. Until then an activation may
 * have counts in both places, and its equations hold in neither. */
void counter_table_settle(CounterTable *table);
/* Adds `table`, which has had its flushes applied and is settled, to `sum`. What was counted
 * outside the region of --only goes to the VM's bank. */
void counter_table_add(CounterTable *sum, const CounterTable *table);
/* Like counter_table_add, but takes over the larger tree and copies the other. `table` can then
 * only be freed. */
void counter_table_absorb(CounterTable *sum, CounterTable *table);
/* Adds the tree's counts to two flat contexts: those that accounts pay for, and the rest. */
void counter_table_flatten(const CounterTable *table, CountContext *charged, CountContext *rest);

/* Returns the context in which a call of `plan`'s method from `caller` is counted. A recursive call
 * goes back to the context that the method already has on its chain, which keeps the tree
 * finite. */
CountContext *counter_table_callee(CounterTable *table, CountContext *caller,
                                   const CountPlan *plan);
/* Returns the context in which that method's body counts: in some intrinsics, the muted one. */
CountContext *counter_table_body(CounterTable *table, CountContext *caller, const CountPlan *plan);
/* Returns the account of a call, given the context of its method's body or of an earlier call
 * there. Only the program's work has accounts. */
CountContext *counter_table_account(CounterTable *table, CountContext *context,
                                    const CountedCall *call);
/* Returns the context whose bank has the slots of a method that runs in `context`. That is
 * `context` itself, unless it is an account. */
CountContext *counter_table_counters(CounterTable *table, CountContext *context,
                                     const CountPlan *plan);

/* Whether the context's bank has every slot. An account may get such a bank here. */
bool context_has_all_slots(CounterTable *table, CountContext *context);
/* Makes a context whose bank has only the given slots. */
CountContext *context_new(CounterTable *table, ContextKind kind, CountContext *parent,
                          CounterSlot first_slot, uint32_t slot_count);
/* Returns the context that the link with this key leads to, or NULL. */
CountContext *context_follow(const CountContext *context, uint32_t number);
/* Adds a link, and returns `to`. */
CountContext *context_link(CounterTable *table, CountContext *context, uint32_t number,
                           CountContext *to);
void context_add(CounterTable *table, CountContext *context, CounterSlot slot, uint64_t amount);
uint64_t context_read(const CountContext *context, CounterSlot slot);

static inline ProfileBank profile_bank_of(BankKind bank_kind) {
  return bank_kind == BANK_PROGRAM ? PROFILE_BANK_PROGRAM : PROFILE_BANK_VM;
}

/* The flat context of a sum that holds one of the profile's two banks. */
static inline CountContext *counter_table_flat(CounterTable *table, ProfileBank bank) {
  return &table->flat[bank == PROFILE_BANK_PROGRAM ? BANK_PROGRAM : BANK_VM];
}
