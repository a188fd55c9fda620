#include "counters/table/counter_table.h"

#include "base/options.h"
#include "base/os/os.h"

#define BANK_BYTES (BANK_SLOTS * sizeof(uint64_t))

/* A table grows this sparse to give a link the one entry that compiled code tries. */
enum { MAX_ENTRIES_PER_LINK = 16 };

static ContextLink no_links[1];

void ledger_init(Ledger *ledger) {
  uint64_t *banks = os_reserve(ACCOUNT_COUNT * BANK_BYTES);
  if (!banks) fatal_no_memory("a thread's counters");
  *ledger = (Ledger){.arena.may_grow_large = true};
  for (Account account = 0; account < ACCOUNT_COUNT; account++) {
    uint64_t *bank = banks + (size_t)account * BANK_SLOTS;
    ledger->flat[account] =
        (Context){.bank = bank, .flat_bank = bank, .links = no_links, .account = account};
  }
}

void ledger_free(Ledger *ledger) {
  os_release(ledger->flat[ACCOUNT_PROGRAM].bank, ACCOUNT_COUNT * BANK_BYTES);
  arena_free(&ledger->arena);
}

/* ---- Slots ---- */

static bool is_in_bank(const Context *context, Slot slot) {
  return !context->plan || slot - context->plan->first_slot < context->plan->slot_count;
}

static Spill *find_spill(const Context *context, Slot slot) {
  Spill *spill = context->spills;
  while (spill && spill->slot != slot) spill = spill->next;
  return spill;
}

uint64_t context_read(const Context *context, Slot slot) {
  if (is_in_bank(context, slot)) return context->bank[slot];
  const Spill *spill = find_spill(context, slot);
  return spill ? spill->value : 0;
}

void context_add(Ledger *ledger, Context *context, Slot slot, uint64_t amount) {
  if (is_in_bank(context, slot)) {
    context->bank[slot] += amount;
    return;
  }
  Spill *spill = find_spill(context, slot);
  if (!spill) {
    spill = ARENA_NEW(&ledger->arena, Spill, 1);
    *spill = (Spill){context->spills, slot, 0};
    context->spills = spill;
  }
  spill->value += amount;
}

/* ---- Contexts ---- */

/* The plan's entry, or the empty one where it belongs. */
static ContextLink *find_link(const Context *context, uintptr_t number) {
  for (uintptr_t index = number;; index++) {
    ContextLink *link = &context->links[index & context->link_mask];
    if (link->number == number || !link->number) return link;
  }
}

static void grow_links(Ledger *ledger, Context *context) {
  const ContextLink *old = context->links;
  uint32_t old_size = context->link_mask + 1;
  context->links = ARENA_NEW(&ledger->arena, ContextLink, (size_t)2 * old_size);
  context->link_mask = 2 * old_size - 1;
  for (uint32_t i = 0; i < old_size; i++) {
    if (old[i].number) *find_link(context, old[i].number) = old[i];
  }
}

Context *context_follow(const Context *context, uint32_t number) {
  return find_link(context, number)->context;
}

Context *context_link(Ledger *ledger, Context *context, uint32_t number, Context *to) {
  context->link_count++;
  while (context->link_count > context->link_mask ||
         (context->links[number & context->link_mask].number &&
          2 * context->link_mask < MAX_ENTRIES_PER_LINK * context->link_count)) {
    grow_links(ledger, context);
  }
  *find_link(context, number) = (ContextLink){number, to};
  return to;
}

Context *context_new(Ledger *ledger, Context *parent, Slot first_slot, uint32_t slot_count) {
  Context *context = arena_alloc(&ledger->arena, sizeof *context + slot_count * sizeof(uint64_t));
  uintptr_t bank = (uintptr_t)(context + 1) - first_slot * sizeof(uint64_t);
  *context = (Context){.bank = (uint64_t *)bank,
                       .flat_bank = parent->flat_bank,
                       .links = no_links,
                       .account = ACCOUNT_PROGRAM,
                       .parent = parent};
  return context;
}

static Context *add_to_tree(Ledger *ledger, Context *parent, const CountPlan *plan) {
  if (ledger->tree.count == MAX_CONTEXTS) return &ledger->flat[ACCOUNT_PROGRAM];
  Context *context = context_new(ledger, parent, plan->first_slot, plan->slot_count);
  context->index = ledger->tree.count;
  context->plan = plan;
  LIST_PUSH(&ledger->arena, &ledger->tree, context);
  return context;
}

/* The program's initializers are its work even when the VM's work sets them off, as linking can.
 * They are roots, since it is an accident which method needs a class first. */
static Context *initializer_root(Ledger *ledger, const Context *caller) {
  bool is_outside = options.count_only && caller->account != ACCOUNT_PROGRAM;
  return &ledger->flat[is_outside ? ACCOUNT_OUTSIDE : ACCOUNT_PROGRAM];
}

static Context *choose_callee(Ledger *ledger, Context *caller, const CountPlan *plan) {
  if (plan->rule.is_vm_work) return &ledger->flat[ACCOUNT_VM];
  if (plan->rule.is_own_initializer && caller != initializer_root(ledger, caller))
    return ledger_callee(ledger, initializer_root(ledger, caller), plan);
  if (caller->account == ACCOUNT_OUTSIDE && plan->rule.is_region) {
    return ledger_callee(ledger, &ledger->flat[ACCOUNT_PROGRAM], plan);
  }
  if (caller->account != ACCOUNT_PROGRAM || !options.count_stacks || !plan->slot_count)
    return caller;
  for (Context *outer = caller; outer; outer = outer->parent) {
    if (outer->plan == plan) return outer;
  }
  return add_to_tree(ledger, caller, plan);
}

Context *ledger_callee(Ledger *ledger, Context *caller, const CountPlan *plan) {
  return context_follow(caller, plan->number)
             ?: context_link(ledger, caller, plan->number, choose_callee(ledger, caller, plan));
}

Context *ledger_body(Ledger *ledger, Context *caller, const CountPlan *plan) {
  if (plan->mutes) return &ledger->flat[ACCOUNT_MUTED];
  return plan->holds_context ? ledger_callee(ledger, caller, plan) : caller;
}

/* ---- Sums ---- */

/* Writes only where there is something to add, so that the other pages stay untouched. */
static void add_context(Ledger *ledger, Context *sum, const Context *context) {
  Slot first = context->plan ? context->plan->first_slot : 0;
  Slot end = context->plan ? first + context->plan->slot_count : registry_end();
  for (Slot slot = first; slot < end; slot++) {
    if (context->bank[slot]) sum->bank[slot] += context->bank[slot];
  }
  for (const Spill *spill = context->spills; spill; spill = spill->next) {
    context_add(ledger, sum, spill->slot, spill->value);
  }
}

static void add_flat_context(Ledger *sum, const Ledger *ledger, Account account) {
  Context *flat = ledger_bank(sum, account_bank(account));
  add_context(sum, flat, &ledger->flat[account]);
  for (const NamedCounter *counter = registry_newest_named(); counter; counter = counter->older) {
    named_carry(flat->bank + counter->slot);
  }
}

/* ledger_callee, for a call that is known not to be recursive. */
static Context *twin_of(Ledger *sum, Context *caller, const CountPlan *plan) {
  return context_follow(caller, plan->number)
             ?: context_link(sum, caller, plan->number, add_to_tree(sum, caller, plan));
}

void ledger_add(Ledger *sum, const Ledger *ledger) {
  Context *program = &sum->flat[ACCOUNT_PROGRAM];
  for (Account account = 0; account < ACCOUNT_MUTED; account++)
    add_flat_context(sum, ledger, account);
  Arena arena = {0};
  Context **twins = ARENA_NEW(&arena, Context *, ledger->tree.count);
  for (uint32_t i = 0; i < ledger->tree.count; i++) {
    const Context *context = ledger->tree.items[i];
    Context *caller = context->parent->plan ? twins[context->parent->index] : program;
    twins[i] = twin_of(sum, caller, context->plan);
    add_context(sum, twins[i], context);
  }
  arena_free(&arena);
}

/* Only the links within the tree stay valid, and a sum follows no others. */
static void replant(Ledger *to, const Ledger *from) {
  Context *root = &to->flat[ACCOUNT_PROGRAM];
  to->tree = from->tree;
  to->arena = from->arena;
  root->links = from->flat[ACCOUNT_PROGRAM].links;
  root->link_mask = from->flat[ACCOUNT_PROGRAM].link_mask;
  root->link_count = from->flat[ACCOUNT_PROGRAM].link_count;
  for (uint32_t i = 0; i < to->tree.count; i++) {
    Context *context = to->tree.items[i];
    if (!context->parent->plan) context->parent = root;
  }
}

/* A full tree has links to its ledger's flat context, and so cannot leave. */
void ledger_absorb(Ledger *sum, Ledger *ledger) {
  if (sum->tree.count < ledger->tree.count && ledger->tree.count < MAX_CONTEXTS) {
    Ledger smaller = *sum;
    replant(sum, ledger);
    replant(ledger, &smaller);
  }
  ledger_add(sum, ledger);
}

void ledger_flatten(Ledger *sum, const Ledger *ledger) {
  for (uint32_t i = 0; i < ledger->tree.count; i++) {
    add_context(sum, &sum->flat[ACCOUNT_PROGRAM], ledger->tree.items[i]);
  }
}
