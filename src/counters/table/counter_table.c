/* Keeps a thread's counts, and sums those of several threads. Code counts in a context, whose bank
 * is an array of counters indexed by slot. A flat context has every slot, and there is one for each
 * kind of work. With --stacks the program also gets a tree of contexts, one for each chain of
 * calls, that hold only their method's slots. Links lead from callers' contexts to callees'. */
#include "counters/table/counter_table.h"

#include "base/options.h"
#include "base/os/os.h"

#define BANK_BYTES (BANK_SLOTS * sizeof(uint64_t))

/* A table of links may grow this sparse to put each in the one entry that compiled code tries. */
enum { MAX_ENTRIES_PER_LINK = 16 };

static ContextLink no_links[1];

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
  arena_free(&table->arena);
}

/* ---- Slots ---- */

static bool is_in_bank(const CountContext *context, CounterSlot slot) { /* a flat one has no plan */
  return !context->plan || slot - context->plan->first_slot < context->plan->slot_count;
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

/* ---- Contexts ---- */

/* Returns the link with this key, or the empty entry where it belongs. */
static ContextLink *find_link(const CountContext *context, uintptr_t number) {
  for (uintptr_t index = number;; index++) {
    ContextLink *link = &context->links[index & context->link_mask];
    if (link->number == number || !link->number) return link;
  }
}

static void grow_links(CounterTable *table, CountContext *context) {
  const ContextLink *old = context->links;
  uint32_t old_size = context->link_mask + 1;
  context->links = ARENA_NEW(&table->arena, ContextLink, (size_t)2 * old_size);
  context->link_mask = 2 * old_size - 1;
  for (uint32_t i = 0; i < old_size; i++)
    if (old[i].number) *find_link(context, old[i].number) = old[i];
}

CountContext *context_follow(const CountContext *context, uint32_t number) {
  return find_link(context, number)->context;
}

CountContext *context_link(CounterTable *table, CountContext *context, uint32_t number,
                           CountContext *to) {
  context->link_count++;
  while (context->link_count > context->link_mask ||
         (context->links[number & context->link_mask].number &&
          2 * context->link_mask < MAX_ENTRIES_PER_LINK * context->link_count))
    grow_links(table, context);
  *find_link(context, number) = (ContextLink){number, to};
  return to;
}

CountContext *context_new(CounterTable *table, CountContext *parent, CounterSlot first_slot,
                          uint32_t slot_count) {
  CountContext *context =
      arena_alloc(&table->arena, sizeof *context + slot_count * sizeof(uint64_t));
  uintptr_t bank = (uintptr_t)(context + 1) - first_slot * sizeof(uint64_t);
  *context = (CountContext){.bank = (uint64_t *)bank,
                            .flat_bank = parent->flat_bank,
                            .links = no_links,
                            .bank_kind = BANK_PROGRAM,
                            .parent = parent};
  return context;
}

static CountContext *add_to_tree(CounterTable *table, CountContext *parent, const CountPlan *plan) {
  if (table->tree.count == MAX_CONTEXTS) return &table->flat[BANK_PROGRAM];
  CountContext *context = context_new(table, parent, plan->first_slot, plan->slot_count);
  context->index = table->tree.count;
  context->plan = plan;
  LIST_PUSH(&table->arena, &table->tree, context);
  return context;
}

/* The program's class initializers are its work even when the VM's work sets them off, as linking
 * can. They are roots of the tree, since it is an accident which method needs a class first. */
static CountContext *initializer_root(CounterTable *table, const CountContext *caller) {
  bool is_outside = options.count_only && caller->bank_kind != BANK_PROGRAM;
  return &table->flat[is_outside ? BANK_OUTSIDE : BANK_PROGRAM];
}

static CountContext *choose_callee(CounterTable *table, CountContext *caller,
                                   const CountPlan *plan) {
  if (plan->rule.is_vm_work) return &table->flat[BANK_VM];
  if (plan->rule.is_own_initializer && caller != initializer_root(table, caller))
    return counter_table_callee(table, initializer_root(table, caller), plan);
  if (caller->bank_kind == BANK_OUTSIDE && plan->rule.is_region) /* it enters what --only selects */
    return counter_table_callee(table, &table->flat[BANK_PROGRAM], plan);
  if (caller->bank_kind != BANK_PROGRAM || !options.count_stacks || !plan->slot_count)
    return caller;
  for (CountContext *outer = caller; outer; outer = outer->parent)
    if (outer->plan == plan) return outer; /* recursion */
  return add_to_tree(table, caller, plan);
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
  CounterSlot first = context->plan ? context->plan->first_slot : 0;
  CounterSlot end = context->plan ? first + context->plan->slot_count : registry_end();
  for (CounterSlot slot = first; slot < end; slot++)
    if (context->bank[slot]) sum->bank[slot] += context->bank[slot];
  for (const EventCounter *counter = context->event_counters; counter; counter = counter->next)
    context_add(table, sum, counter->slot, counter->value);
}

static void add_flat_context(CounterTable *sum, const CounterTable *table, BankKind bank_kind) {
  CountContext *flat = counter_table_flat(sum, profile_bank_of(bank_kind));
  add_context(sum, flat, &table->flat[bank_kind]);
  for (const NamedCounter *counter = registry_newest_named(); counter; counter = counter->older)
    named_carry(flat->bank + counter->slot);
}

/* counter_table_callee, for a call that is known not to be recursive. */
static CountContext *counterpart_of(CounterTable *sum, CountContext *caller,
                                    const CountPlan *plan) {
  return context_follow(caller, plan->number)
             ?: context_link(sum, caller, plan->number, add_to_tree(sum, caller, plan));
}

void counter_table_add(CounterTable *sum, const CounterTable *table) {
  CountContext *program = &sum->flat[BANK_PROGRAM];
  for (BankKind bank_kind = 0; bank_kind < BANK_MUTED; bank_kind++)
    add_flat_context(sum, table, bank_kind);
  Arena arena = {0};
  CountContext **counterparts = ARENA_NEW(&arena, CountContext *, table->tree.count);
  for (uint32_t i = 0; i < table->tree.count; i++) {
    const CountContext *context = table->tree.items[i];
    CountContext *caller = context->parent->plan ? counterparts[context->parent->index] : program;
    counterparts[i] = counterpart_of(sum, caller, context->plan);
    add_context(sum, counterparts[i], context);
  }
  arena_free(&arena);
}

/* Moves a tree between tables. Only the links within it stay valid, and a sum follows no others. */
static void move_tree(CounterTable *to, const CounterTable *from) {
  CountContext *root = &to->flat[BANK_PROGRAM];
  to->tree = from->tree;
  to->arena = from->arena;
  root->links = from->flat[BANK_PROGRAM].links;
  root->link_mask = from->flat[BANK_PROGRAM].link_mask;
  root->link_count = from->flat[BANK_PROGRAM].link_count;
  for (uint32_t i = 0; i < to->tree.count; i++) {
    CountContext *context = to->tree.items[i];
    if (!context->parent->plan) context->parent = root;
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

void counter_table_flatten(CounterTable *sum, const CounterTable *table) {
  for (uint32_t i = 0; i < table->tree.count; i++)
    add_context(sum, &sum->flat[BANK_PROGRAM], table->tree.items[i]);
}
