/* Derives the totals of each node of the tree. An account has what libraries did for one call in
 * the user's code, which is that call's charge. A flat context has what is in no node. */
#include "counters/profile/dump_tree.h"

#include "base/options.h"
#include "counters/table/derive.h"

enum { NODES_PER_PART = 1024, CHARGES_PER_PART = 16 };

TreeDump dump_tree_begin(CounterTable *table, PlanSet *set) {
  TreeDump dump = {.table = table, .nodes = ARENA_NEW(set->arena, Inheritance, table->node_count)};
  for (uint32_t i = 0; i < table->node_count; i++) {
    const CountContext *context = counter_table_next_node(table, i),
                       *parent = context_parent(context);
    if (parent->kind != CONTEXT_FLAT) dump.nodes[i] = dump.nodes[parent->index];
    if (context->kind == CONTEXT_ACCOUNT) {
      dump.nodes[i].charge = dump.charges.count;
      LIST_PUSH(set->arena, &dump.charges, (Charge){.account = context});
      plan_set_add(set, context_call(context)->plan);
    } else if (options.count_stacks) {
      dump.nodes[i].id.value = ++dump.context_count;
      plan_set_add(set, context_plan(context));
    }
  }
  return dump;
}

/* ---- Contexts ---- */

static ProfilePlace place_of_call(const TreeDump *dump, const CountedCall *call) {
  return written_place(written_method(dump->methods, call->plan), call->bci);
}

/* An account knows its line. Other calls from several lines of a method share a context, which goes
 * to the first that names it. */
static uint32_t call_line(const TreeDump *dump, const CountContext *parent, const Method *callee) {
  if (parent->kind == CONTEXT_FLAT) return 0;
  if (parent->kind == CONTEXT_ACCOUNT) return place_of_call(dump, context_call(parent)).line;
  return written_call_line(written_method(dump->methods, context_plan(parent)), callee->name);
}

static void write_context(const TreeDump *dump, ProfileWriter *writer, const CountContext *context,
                          const ProfileCounts *counts) {
  const CountContext *parent = context_parent(context);
  const CountPlan *plan = context_plan(context);
  ProfileContext record = {.id = dump->nodes[context->index].id,
                           .call_line = call_line(dump, parent, plan->method),
                           .method = {dump->methods->ids[plan->number]}};
  if (parent->kind != CONTEXT_FLAT) record.parent = dump->nodes[parent->index].id;
  profile_write_context(writer, PROFILE_BANK_PROGRAM, &record, counts);
}

static ProfileCounts totals_of(const TreeDump *dump, const CountContext *node) {
  const CountPlan *plan = context_plan(node);
  const SlotWeight *weights = options.count_stacks && !node->has_events
                                  ? written_method(dump->methods, plan)->weights
                                  : NULL;
  if (!weights) return derive_method(plan, node, NULL);
  return weights_apply(weights, node);
}

/* Neighbours in the tree mostly have one charge, so they are summed before it is added to. */
static void write_nodes(void *context, ProfileWriter *writer, Share share) {
  TreeDump *dump = context;
  ProfileCounts unpaid = {0};
  uint32_t payer = 0;
  for (uint32_t i = share.first; i < share.end; i++) {
    const CountContext *node = counter_table_next_node(dump->table, i);
    if (node->kind == CONTEXT_ACCOUNT) continue;
    ProfileCounts counts = totals_of(dump, node);
    if (options.count_stacks) write_context(dump, writer, node, &counts);
    if (!node->is_charged) continue;
    if (dump->nodes[i].charge != payer) {
      counts_add_atomically(&dump->charges.items[payer].counts, &unpaid);
      payer = dump->nodes[i].charge;
      unpaid = (ProfileCounts){0};
    }
    counts_add(&unpaid, &counts);
  }
  if (dump->charges.count) counts_add_atomically(&dump->charges.items[payer].counts, &unpaid);
}

/* What was counted in a flat context has no caller. */
static void write_flat_contexts(TreeDump *dump, ProfileWriter *writer, ProfileBank bank) {
  const CountContext *flat = counter_table_flat(dump->table, bank);
  Arena arena = {0};
  PlanSet set = plan_set_new(&arena);
  slot_owners_collect(&set, flat->bank);
  for (uint32_t i = 0; i < set.plans.count; i++) {
    const CountPlan *plan = set.plans.items[i];
    ProfileCounts counts = derive_method(plan, flat, NULL);
    if (counts_are_zero(&counts)) continue;
    ProfileContext record = {.id = {++dump->context_count},
                             .method = written_method(dump->methods, plan)->id};
    profile_write_context(writer, bank, &record, &counts);
  }
  arena_free(&arena);
}

/* ---- Charges ---- */

/* An invokedynamic names no class. */
static const char *callee_name(Arena *arena, const CountedCall *call) {
  const Bytecode *code = &call->plan->code;
  uint32_t index = instruction_pool_index(code->bytes, call->bci);
  const Symbol *name = pool_member_name(code->file, index);
  if (code->bytes[call->bci] == OP_invokedynamic) return name->text;
  return written_name(arena, pool_class_name(code->file, pool_first(code->file, index))->text,
                      name);
}

static void write_charges(void *context, ProfileWriter *writer, Share share) {
  TreeDump *dump = context;
  Arena arena = {0};
  for (uint32_t i = share.first; i < share.end; i++) {
    Charge *charge = &dump->charges.items[i];
    if (charge->account->bank) derive_bank(charge->account, &charge->counts);
    if (counts_are_zero(&charge->counts)) continue;
    const CountedCall *call = context_call(charge->account);
    profile_write_charge(writer, place_of_call(dump, call), callee_name(&arena, call),
                         &charge->counts);
  }
  arena_free(&arena);
}

void dump_tree(TreeDump *dump, const WrittenMethods *methods, ProfileWriter *writer) {
  dump->methods = methods;
  profile_write_parts(writer, dump->table->node_count, NODES_PER_PART, write_nodes, dump);
  profile_write_parts(writer, dump->charges.count, CHARGES_PER_PART, write_charges, dump);
  for (ProfileBank bank = 0; options.count_stacks && bank < PROFILE_BANK_COUNT; bank++)
    write_flat_contexts(dump, writer, bank);
}
