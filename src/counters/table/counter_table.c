/* Decides in which context each call counts, and sums the tables of several threads. Every choice
 * is remembered as a link, which compiled code then follows by itself. An account is the context of
 * a call in the user's code, and a bank is a context's array of counters. */
#include "counters/table/counter_table.h"

#include "base/hash.h"
#include "base/options.h"
#include "base/os/os.h"

void counter_table_init(CounterTable *table) {
  *table = (CounterTable){0};
  context_space_init(&table->space);
  table->flat = table->space.flat;
}

void counter_table_free(CounterTable *table) {
  for (uint32_t i = 0; i < table->banked_accounts.count; i++)
    os_release(table->banked_accounts.items[i]->bank, BANK_BYTES);
  context_space_free(&table->space);
  free(table->nodes);
  arena_free(&table->arena);
}

BankKind bank_kinds_in_use(void) { return options.count_only ? BANK_MUTED : BANK_OUTSIDE; }

/* ---- The tree ---- */

static bool is_full(const CounterTable *table) {
  return table->node_count == MAX_CONTEXTS || context_space_is_crowded(&table->space);
}

static CountContext *add_node(CounterTable *table, CountContext *context) {
  if (table->node_count == table->node_capacity) {
    table->node_capacity = MAX(64U, 2 * table->node_capacity);
    table->nodes = checked_realloc(table->nodes, table->node_capacity * sizeof *table->nodes);
  }
  context->index = table->node_count;
  table->nodes[table->node_count++] = (int32_t)((char *)context - (char *)table->flat);
  return context;
}

static CountContext *add_method(CounterTable *table, CountContext *parent, const CountPlan *plan) {
  if (is_full(table)) return &table->flat[BANK_PROGRAM];
  return add_node(table, context_new_method(&table->space, parent, plan));
}

static CountContext *remember(CounterTable *table, CountContext *from, uint32_t key,
                              CountContext *to) {
  return context_link(&table->space, from, key, to);
}

/* ---- Accounts ---- */

static CountContext *choose_account(CounterTable *table, CountContext *context,
                                    const CountedCall *call) {
  if (context->kind == CONTEXT_ACCOUNT)
    return counter_table_account(table, context_parent(context), call);
  if (context->bank_kind != BANK_PROGRAM) return context;
  if (is_full(table)) return &table->flat[BANK_PROGRAM];
  return add_node(table, context_new_account(&table->space, context, call));
}

CountContext *counter_table_account(CounterTable *table, CountContext *context,
                                    const CountedCall *call) {
  return context_follow(context, call->number)
             ?: remember(table, context, call->number, choose_account(table, context, call));
}

static bool give_bank(CounterTable *table, CountContext *account) {
  account->bank = os_reserve(BANK_BYTES);
  if (account->bank) LIST_PUSH(&table->arena, &table->banked_accounts, account);
  return account->bank != NULL;
}

/* Once the tree is full, an account's methods may be counting in the flat context, which
 * counter_table_settle would not see. */
static bool deserves_bank(const CounterTable *table, const CountContext *account) {
  if (options.count_stacks || is_full(table)) return false;
  uint32_t bank_count = table->banked_accounts.count;
  if (((const Account *)account)->searches >= SEARCHES_FOR_A_BANK)
    return bank_count < MAX_BANKS_FOR_SEARCHES;
  return context_link_count(account) >= LINKS_FOR_A_BANK && bank_count < MAX_BANKS_FOR_LINKS;
}

bool counter_table_has_all_slots(CounterTable *table, CountContext *context) {
  if (context->kind != CONTEXT_ACCOUNT) return context->kind == CONTEXT_FLAT;
  return context->bank || (deserves_bank(table, context) && give_bank(table, context));
}

CountContext *counter_table_counters(CounterTable *table, CountContext *context,
                                     const CountPlan *plan) {
  if (context->kind != CONTEXT_ACCOUNT) return context;
  if (plan->rule.is_users) return context_parent(context);
  if (counter_table_has_all_slots(table, context)) return context;
  uint32_t key = COUNTERS_KEY + plan->number;
  return context_follow(context, key)
             ?: remember(table, context, key, add_method(table, context, plan));
}

void counter_table_prepare_reading(const CounterTable *table) {
  size_t used_bytes = registry_end() * sizeof(uint64_t);
  for (BankKind bank_kind = 0; bank_kind < bank_kinds_in_use(); bank_kind++)
    os_populate_for_reading(table->flat[bank_kind].bank, used_bytes);
  for (uint32_t i = 0; i < table->banked_accounts.count; i++)
    os_populate_for_reading(table->banked_accounts.items[i]->bank, used_bytes);
}

void counter_table_settle(CounterTable *table) {
  for (uint32_t i = 0; table->banked_accounts.count && i < table->node_count; i++) {
    CountContext *context = counter_table_node(table, i), *parent = context_parent(context);
    if (parent->kind != CONTEXT_ACCOUNT || !parent->bank) continue;
    context_add_all(&table->space, parent, context);
    context_clear(context);
  }
}

/* ---- Calls ---- */

/* The program's class initializers are its work even when the VM's work sets them off, as linking
 * can. They are roots of the tree, since it is an accident which method needs a class first. */
static CountContext *initializer_root(CounterTable *table, const CountContext *caller) {
  bool is_outside = options.count_only && caller->bank_kind != BANK_PROGRAM;
  return &table->flat[is_outside ? BANK_OUTSIDE : BANK_PROGRAM];
}

enum { CHAIN_HASH_BITS = 11 };

static uint32_t *on_chain(const CounterTable *table, MetaRef subject) {
  return &table->on_chain[hash_to_bits(subject, CHAIN_HASH_BITS)];
}

/* A node comes after its parent, and all come after the root. */
static bool is_later(const CountContext *a, const CountContext *b) {
  return a->kind != CONTEXT_FLAT && (b->kind == CONTEXT_FLAT || a->index > b->index);
}

/* Chains are hundreds of calls long, but each new context lies near the last. So it is quicker to
 * go from one to the other, through their common ancestor, than to search up to the root. */
static void move_tip(CounterTable *table, const CountContext *tip) {
  if (!table->tip) {
    table->tip = &table->flat[BANK_PROGRAM];
    table->on_chain = ARENA_NEW(&table->arena, uint32_t, 1 << CHAIN_HASH_BITS);
  }
  for (const CountContext *from = table->tip, *to = tip; from != to;) {
    if (is_later(from, to)) {
      --*on_chain(table, from->subject);
      from = context_parent(from);
    } else {
      ++*on_chain(table, to->subject);
      to = context_parent(to);
    }
  }
  table->tip = tip;
}

/* A library's recursion is looked for only within the account, which has to pay for all of it. */
static CountContext *find_recursion(CounterTable *table, CountContext *caller,
                                    const CountPlan *plan) {
  if (plan->is_leaf) return NULL;
  move_tip(table, caller);
  if (*on_chain(table, meta_ref(plan)) == 0) return NULL;
  for (CountContext *outer = caller; outer->kind != CONTEXT_FLAT; outer = context_parent(outer)) {
    if (outer->subject == meta_ref(plan)) return outer;
    if (outer->kind == CONTEXT_ACCOUNT && !plan->rule.is_users) break;
  }
  return NULL;
}

static CountContext *choose_callee(CounterTable *table, CountContext *caller,
                                   const CountPlan *plan) {
  if (plan->rule.is_vm_work) return &table->flat[BANK_VM];
  if (plan->rule.is_own_initializer && caller != initializer_root(table, caller))
    return counter_table_callee(table, initializer_root(table, caller), plan);
  if (caller->bank_kind == BANK_OUTSIDE && plan->rule.is_region) /* it enters what --only selects */
    return counter_table_callee(table, &table->flat[BANK_PROGRAM], plan);
  if (caller->kind == CONTEXT_ACCOUNT && plan->rule.is_users) /* which pays only for libraries */
    return counter_table_callee(table, context_parent(caller), plan);
  if (caller->bank_kind != BANK_PROGRAM || !options.count_stacks || !plan->slot_count)
    return caller;
  return find_recursion(table, caller, plan) ?: add_method(table, caller, plan);
}

CountContext *counter_table_callee(CounterTable *table, CountContext *caller,
                                   const CountPlan *plan) {
  return context_follow(caller, plan->number)
             ?: remember(table, caller, plan->number, choose_callee(table, caller, plan));
}

CountContext *counter_table_body(CounterTable *table, CountContext *caller, const CountPlan *plan) {
  if (plan->mutes) return &table->flat[BANK_MUTED]; /* nobody reads those counts */
  return plan->holds_context ? counter_table_callee(table, caller, plan) : caller;
}

/* ---- Sums ---- */

static void add_flat_context(CounterTable *sum, const CounterTable *table, BankKind bank_kind) {
  CountContext *flat = counter_table_flat(sum, profile_bank_of(bank_kind));
  context_add_all(&sum->space, flat, &table->flat[bank_kind]);
  for (const NamedCounter *counter = registry_newest_named(); counter; counter = counter->older)
    named_carry(flat->bank + counter->slot);
}

/* Finds the context below `parent` in the sum that matches one of another table. */
static CountContext *counterpart_of(CounterTable *sum, CountContext *parent,
                                    const CountContext *context) {
  if (context->kind == CONTEXT_ACCOUNT) {
    CountContext *account = counter_table_account(sum, parent, context_call(context));
    if (context->bank && !account->bank && !give_bank(sum, account))
      fatal_no_memory("the sum of the threads' counters");
    return account;
  }
  const CountPlan *plan = context_plan(context);
  uint32_t key = (options.count_stacks ? 0 : COUNTERS_KEY) + plan->number;
  return context_follow(parent, key) ?: remember(sum, parent, key, add_method(sum, parent, plan));
}

void counter_table_add(CounterTable *sum, const CounterTable *table) {
  for (BankKind bank_kind = 0; bank_kind < bank_kinds_in_use(); bank_kind++)
    add_flat_context(sum, table, bank_kind);
  Arena arena = {0};
  CountContext **counterparts = ARENA_NEW(&arena, CountContext *, table->node_count);
  for (uint32_t i = 0; i < table->node_count; i++) {
    const CountContext *context = counter_table_next_node(table, i),
                       *parent = context_parent(context);
    counterparts[i] = counterpart_of(
        sum, parent->kind == CONTEXT_FLAT ? &sum->flat[BANK_PROGRAM] : counterparts[parent->index],
        context);
    context_add_all(&sum->space, counterparts[i], context);
  }
  arena_free(&arena);
}

void counter_table_absorb(CounterTable *sum, CounterTable *table) {
  if (sum->node_count < table->node_count) {
    CounterTable smaller = *sum;
    *sum = *table;
    *table = smaller;
    if (options.count_only) {
      add_flat_context(sum, sum, BANK_OUTSIDE);
      os_decommit(sum->flat[BANK_OUTSIDE].bank, BANK_BYTES);
    }
  }
  counter_table_add(sum, table);
}

void counter_table_flatten(const CounterTable *table, CountContext *charged, CountContext *rest) {
  for (uint32_t i = 0; i < table->node_count; i++) {
    const CountContext *context = counter_table_next_node(table, i);
    context_add_all(NULL, context->is_charged ? charged : rest, context);
  }
}
