/* Keeps a thread's counts, and sums those of several threads. Code counts in a context, whose bank
 * is an array of counters indexed by slot. A flat context has every slot, and there is one for each
 * kind of work. With --stacks the program also gets a tree of contexts, one for each chain of
 * calls, that hold only their method's slots. The user's calls have accounts in the tree, with or
 * without that option. Links lead from callers' contexts to callees'. */
#include "counters/table/counter_table.h"

#include "base/options.h"
#include "base/os/os.h"

#define BANK_BYTES (BANK_SLOTS * sizeof(uint64_t))

static ContextLink no_links[2];

void counter_table_init(CounterTable *table) {
  uint64_t *banks = os_reserve(BANK_KIND_COUNT * BANK_BYTES);
  if (!banks) fatal_no_memory("a thread's counters");
  *table = (CounterTable){.arena.may_grow_large = true};
  for (BankKind bank_kind = 0; bank_kind < BANK_KIND_COUNT; bank_kind++) {
    uint64_t *bank = banks + (size_t)bank_kind * BANK_SLOTS;
    table->flat[bank_kind] =
        (CountContext){.bank = bank, .flat_bank = bank, .links = no_links, .bank_kind = bank_kind};
  }
}

void counter_table_free(CounterTable *table) {
  os_release(table->flat[BANK_PROGRAM].bank, BANK_KIND_COUNT * BANK_BYTES);
  for (uint32_t i = 0; i < table->banked_accounts.count; i++)
    os_release(table->banked_accounts.items[i]->bank, BANK_BYTES);
  arena_free(&table->arena);
}

/* ---- Slots ---- */

static bool is_in_bank(const CountContext *context, CounterSlot slot) {
  return context->kind != CONTEXT_METHOD ||
         slot - context->plan->first_slot < context->plan->slot_count;
}

static EventCounter *find_event_counter(const CountContext *context, CounterSlot slot) {
  EventCounter *counter = context->event_counters;
  while (counter && counter->slot != slot) counter = counter->next;
  return counter;
}

uint64_t context_read(const CountContext *context, CounterSlot slot) {
  if (is_in_bank(context, slot)) return context->bank[slot];
  const EventCounter *counter = find_event_counter(context, slot);
  return counter ? counter->value : 0;
}

void context_add(CounterTable *table, CountContext *context, CounterSlot slot, uint64_t amount) {
  if (is_in_bank(context, slot)) {
    context->bank[slot] += amount;
    return;
  }
  EventCounter *counter = find_event_counter(context, slot);
  if (!counter) {
    counter = ARENA_NEW(&table->arena, EventCounter, 1);
    *counter = (EventCounter){context->event_counters, slot, 0};
    context->event_counters = counter;
  }
  counter->value += amount;
}

/* ---- Links ---- */

/* Returns the link with this key, or the empty entry where it belongs. */
static ContextLink *find_link(const CountContext *context, uint32_t number) {
  ContextLink *link = &context->links[number & context->link_mask];
  while (link->number && link->number != number) link++;
  return link;
}

static void put_link(CounterTable *table, CountContext *context, ContextLink link);

static void grow_links(CounterTable *table, CountContext *context) {
  const ContextLink *old = context->links;
  uint32_t old_size = context->link_mask + 1, size = old == no_links ? 1 : 2 * old_size;
  context->links = ARENA_NEW(&table->arena, ContextLink, size + 1);
  context->link_mask = size - 1;
  for (uint32_t i = 0; i < old_size; i++)
    if (old[i].number) put_link(table, context, old[i]);
}

static void put_link(CounterTable *table, CountContext *context, ContextLink link) {
  while (context->links == no_links ||
         find_link(context, link.number) > &context->links[context->link_mask])
    grow_links(table, context);
  *find_link(context, link.number) = link;
}

CountContext *context_follow(const CountContext *context, uint32_t number) {
  return find_link(context, number)->context;
}

CountContext *context_link(CounterTable *table, CountContext *context, uint32_t number,
                           CountContext *to) {
  if (++context->link_count > 2 && 2 * context->link_count > context->link_mask + 1)
    grow_links(table, context);
  put_link(table, context, (ContextLink){number, to});
  return to;
}

/* ---- The tree ---- */

CountContext *context_new(CounterTable *table, ContextKind kind, CountContext *parent,
                          CounterSlot first_slot, uint32_t slot_count) {
  CountContext *context =
      arena_alloc(&table->arena, sizeof *context + slot_count * sizeof(uint64_t));
  uintptr_t bank = (uintptr_t)(context + 1) - first_slot * sizeof(uint64_t);
  *context = (CountContext){.bank = kind == CONTEXT_ACCOUNT ? NULL : (uint64_t *)bank,
                            .flat_bank = parent->flat_bank,
                            .links = no_links,
                            .bank_kind = BANK_PROGRAM,
                            .kind = (uint8_t)kind,
                            .parent = parent};
  return context;
}

static CountContext *add_to_tree(CounterTable *table, CountContext *context) {
  context->index = table->tree.count;
  LIST_PUSH(&table->arena, &table->tree, context);
  return context;
}

static CountContext *add_method(CounterTable *table, CountContext *parent, const CountPlan *plan) {
  if (table->tree.count == MAX_CONTEXTS) return &table->flat[BANK_PROGRAM];
  CountContext *context =
      context_new(table, CONTEXT_METHOD, parent, plan->first_slot, plan->slot_count);
  context->plan = plan;
  context->is_charged = parent->is_charged && !plan->rule.is_users;
  return add_to_tree(table, context);
}

/* ---- Accounts ---- */

static CountContext *add_account(CounterTable *table, CountContext *parent,
                                 const CountedCall *call) {
  if (table->tree.count == MAX_CONTEXTS) return &table->flat[BANK_PROGRAM];
  CountContext *account = context_new(table, CONTEXT_ACCOUNT, parent, NO_SLOT, 0);
  account->call = call;
  account->is_charged = true;
  return add_to_tree(table, account);
}

/* The user's own code counts as if no account were current. */
static CountContext *outside_account(CountContext *context) {
  return context->kind == CONTEXT_ACCOUNT ? context->parent : context;
}

static CountContext *choose_account(CounterTable *table, CountContext *context,
                                    const CountedCall *call) {
  if (context->kind == CONTEXT_ACCOUNT) return counter_table_account(table, context->parent, call);
  return context->bank_kind == BANK_PROGRAM ? add_account(table, context, call) : context;
}

CountContext *counter_table_account(CounterTable *table, CountContext *context,
                                    const CountedCall *call) {
  return context_follow(context, call->number)
             ?: context_link(table, context, call->number, choose_account(table, context, call));
}

static bool give_bank(CounterTable *table, CountContext *account) {
  account->bank = os_reserve(BANK_BYTES);
  if (account->bank) LIST_PUSH(&table->arena, &table->banked_accounts, account);
  return account->bank != NULL;
}

/* Once the tree is full, an account's methods may be counting in the flat context, which
 * counter_table_settle would not see. */
bool context_has_all_slots(CounterTable *table, CountContext *context) {
  if (context->kind != CONTEXT_ACCOUNT) return context->kind == CONTEXT_FLAT;
  return context->bank || (!options.count_stacks && context->link_count >= LINKS_FOR_A_BANK &&
                           table->banked_accounts.count < MAX_ACCOUNT_BANKS &&
                           table->tree.count < MAX_CONTEXTS && give_bank(table, context));
}

CountContext *counter_table_counters(CounterTable *table, CountContext *context,
                                     const CountPlan *plan) {
  if (context->kind != CONTEXT_ACCOUNT) return context;
  if (plan->rule.is_users) return context->parent;
  if (context_has_all_slots(table, context)) return context;
  uint32_t key = COUNTERS_KEY + plan->number;
  return context_follow(context, key)
             ?: context_link(table, context, key, add_method(table, context, plan));
}

/* ---- Calls ---- */

/* The program's class initializers are its work even when the VM's work sets them off, as linking
 * can. They are roots of the tree, since it is an accident which method needs a class first. */
static CountContext *initializer_root(CounterTable *table, const CountContext *caller) {
  bool is_outside = options.count_only && caller->bank_kind != BANK_PROGRAM;
  return &table->flat[is_outside ? BANK_OUTSIDE : BANK_PROGRAM];
}

/* A library's recursion is looked for only within the account, which has to pay for all of it. */
static CountContext *find_recursion(CountContext *caller, const CountPlan *plan) {
  for (CountContext *outer = caller; outer; outer = outer->parent) {
    if (outer->kind == CONTEXT_METHOD && outer->plan == plan) return outer;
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
  if (plan->rule.is_users && caller != outside_account(caller))
    return counter_table_callee(table, outside_account(caller), plan);
  if (caller->bank_kind != BANK_PROGRAM || !options.count_stacks || !plan->slot_count)
    return caller;
  return find_recursion(caller, plan) ?: add_method(table, caller, plan);
}

CountContext *counter_table_callee(CounterTable *table, CountContext *caller,
                                   const CountPlan *plan) {
  return context_follow(caller, plan->number)
             ?: context_link(table, caller, plan->number, choose_callee(table, caller, plan));
}

CountContext *counter_table_body(CounterTable *table, CountContext *caller, const CountPlan *plan) {
  if (plan->mutes) return &table->flat[BANK_MUTED]; /* nobody reads those counts */
  return plan->holds_context ? counter_table_callee(table, caller, plan) : caller;
}

/* ---- Sums ---- */

/* Writes only where there is something to add, so that the other pages stay untouched. */
static void add_context(CounterTable *table, CountContext *sum, const CountContext *context) {
  if (!context->bank) return;
  bool is_method = context->kind == CONTEXT_METHOD;
  CounterSlot first = is_method ? context->plan->first_slot : 0;
  CounterSlot end = is_method ? first + context->plan->slot_count : registry_end();
  for (CounterSlot slot = first; slot < end; slot++)
    if (context->bank[slot]) sum->bank[slot] += context->bank[slot];
  for (const EventCounter *counter = context->event_counters; counter; counter = counter->next)
    context_add(table, sum, counter->slot, counter->value);
}

void counter_table_settle(CounterTable *table) {
  for (uint32_t i = 0; table->banked_accounts.count && i < table->tree.count; i++) {
    CountContext *context = table->tree.items[i];
    if (context->parent->kind != CONTEXT_ACCOUNT || !context->parent->bank) continue;
    const CountPlan *plan = context->plan;
    add_context(table, context->parent, context);
    memset(context->bank + plan->first_slot, 0, plan->slot_count * sizeof *context->bank);
    context->event_counters = NULL;
  }
}

static void add_flat_context(CounterTable *sum, const CounterTable *table, BankKind bank_kind) {
  CountContext *flat = counter_table_flat(sum, profile_bank_of(bank_kind));
  add_context(sum, flat, &table->flat[bank_kind]);
  for (const NamedCounter *counter = registry_newest_named(); counter; counter = counter->older)
    named_carry(flat->bank + counter->slot);
}

/* Finds the context below `parent` in the sum that matches one of another table. */
static CountContext *counterpart_of(CounterTable *sum, CountContext *parent,
                                    const CountContext *context) {
  if (context->kind == CONTEXT_ACCOUNT) {
    CountContext *account = counter_table_account(sum, parent, context->call);
    if (context->bank && !account->bank && !give_bank(sum, account))
      fatal_no_memory("the sum of the threads' counters");
    return account;
  }
  uint32_t key = (options.count_stacks ? 0 : COUNTERS_KEY) + context->plan->number;
  return context_follow(parent, key)
             ?: context_link(sum, parent, key, add_method(sum, parent, context->plan));
}

void counter_table_add(CounterTable *sum, const CounterTable *table) {
  CountContext *program = &sum->flat[BANK_PROGRAM];
  for (BankKind bank_kind = 0; bank_kind < BANK_MUTED; bank_kind++)
    add_flat_context(sum, table, bank_kind);
  Arena arena = {0};
  CountContext **counterparts = ARENA_NEW(&arena, CountContext *, table->tree.count);
  for (uint32_t i = 0; i < table->tree.count; i++) {
    const CountContext *context = table->tree.items[i], *parent = context->parent;
    counterparts[i] = counterpart_of(
        sum, parent->kind == CONTEXT_FLAT ? program : counterparts[parent->index], context);
    add_context(sum, counterparts[i], context);
  }
  arena_free(&arena);
}

/* Moves a tree between tables. Only the links within it stay valid, and a sum follows no others. */
static void move_tree(CounterTable *to, const CounterTable *from) {
  CountContext *root = &to->flat[BANK_PROGRAM];
  to->tree = from->tree;
  to->banked_accounts = from->banked_accounts;
  to->arena = from->arena;
  root->links = from->flat[BANK_PROGRAM].links;
  root->link_mask = from->flat[BANK_PROGRAM].link_mask;
  root->link_count = from->flat[BANK_PROGRAM].link_count;
  for (uint32_t i = 0; i < to->tree.count; i++) {
    CountContext *context = to->tree.items[i];
    if (context->parent->kind == CONTEXT_FLAT) context->parent = root;
  }
}

/* A tree that has reached MAX_CONTEXTS links to its table's flat context, so it cannot be moved. */
void counter_table_absorb(CounterTable *sum, CounterTable *table) {
  if (sum->tree.count < table->tree.count && table->tree.count < MAX_CONTEXTS) {
    CounterTable smaller = *sum;
    move_tree(sum, table);
    move_tree(table, &smaller);
  }
  counter_table_add(sum, table);
}

void counter_table_flatten(const CounterTable *table, CountContext *charged, CountContext *rest) {
  for (uint32_t i = 0; i < table->tree.count; i++) {
    const CountContext *context = table->tree.items[i];
    add_context(NULL, context->is_charged ? charged : rest, context);
  }
}
