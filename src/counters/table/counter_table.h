/* Counter tables: where counts are kept. A table belongs to one thread, or is a sum of such tables.
 * Only the owning thread writes its table, so increments need no atomics. Anyone else reads it
 * while the owner is stopped. Nothing here collects or throws.
 *
 * Code always counts in a context (context.h). A table has a flat one for each BankKind, and the
 * program's is the root of a tree. With --stacks, that has a node for each chain of calls.
 *
 * Each call in the user's code has a node too, its "account", which stays current for as long as
 * libraries work for that call. Most accounts see a few methods, so an account starts with no bank,
 * and gets a node for each. One that has seen many, or is busy, gets a bank with every slot, and
 * libraries' code then counts there as quickly as in a flat context. With --stacks the tree just
 * goes on below it. */
#pragma once

#include "counters/table/context.h"

/* A table's tree stops growing at this size. Calls in further contexts count in the flat one. */
enum { MAX_CONTEXTS = 1 << 20 };
/* An account gets a bank at so many links, or once searching them has taken about as long as a bank
 * takes to fill and to read. For each reason there is a limit on its thread's banks. */
enum { LINKS_FOR_A_BANK = 256, MAX_BANKS_FOR_LINKS = 32 };
enum { SEARCHES_FOR_A_BANK = 1 << 16, MAX_BANKS_FOR_SEARCHES = 128 };

typedef struct CounterTable {
  CountContext *flat; /* by BankKind */
  ContextSpace space;
  int32_t *nodes; /* those of the tree, each after its parent, as distances from `flat` */
  uint32_t node_count, node_capacity;
  LIST(CountContext *) banked_accounts;
  struct FlushBank *newest_flushes; /* see pending.h */
  /* For finding recursion: how many contexts from `tip` up to the root have a subject of each hash.
   */
  const CountContext *tip;
  uint32_t *on_chain;
  Arena arena;
} CounterTable;

void counter_table_init(CounterTable *table);
void counter_table_free(CounterTable *table);
/* Only the flat contexts before this one have counts to be read. */
BankKind bank_kinds_in_use(void);

static inline CountContext *counter_table_node(const CounterTable *table, uint32_t index) {
  return context_at(table->flat, table->nodes[index]);
}

/* For a pass over the tree in order, which would wait for memory at each node and its plan. */
static inline CountContext *counter_table_next_node(const CounterTable *table, uint32_t index) {
  enum { AHEAD = 8 };
  if (index + 2 * AHEAD < table->node_count) {
    prefetch(counter_table_node(table, index + 2 * AHEAD));
    const CountContext *soon = counter_table_node(table, index + AHEAD);
    prefetch(context_parent(soon));
    prefetch(meta_address(soon->subject));
  }
  return counter_table_node(table, index);
}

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
bool counter_table_has_all_slots(CounterTable *table, CountContext *context);

static inline void context_add(CounterTable *table, CountContext *context, CounterSlot slot,
                               uint64_t amount) {
  context_add_to_slot(&table->space, context, slot, amount);
}

/* A hint that all of the table's banks are about to be read. */
void counter_table_prepare_reading(const CounterTable *table);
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

static inline ProfileBank profile_bank_of(BankKind bank_kind) {
  return bank_kind == BANK_PROGRAM ? PROFILE_BANK_PROGRAM : PROFILE_BANK_VM;
}

/* The flat context of a sum that holds one of the profile's two banks. */
static inline CountContext *counter_table_flat(CounterTable *table, ProfileBank bank) {
  return &table->flat[bank == PROFILE_BANK_PROGRAM ? BANK_PROGRAM : BANK_VM];
}
