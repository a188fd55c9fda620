/* Derives the totals of each node of the tree. An account has what libraries did for one call in
 * the user's code, which is that call's charge. A flat context has what is in no node. */
#include "counters/profile/dump_tree.h"

#include "base/options.h"
#include "counters/plan/slot_owners.h"
#include "counters/table/derive.h"

/* ---- Contexts ---- */

typedef struct CallLine {
  const Symbol *name; /* of the method called; NULL after the last */
  uint32_t line;
} CallLine;

static const CallLine *list_calls(WrittenMethods *methods, const CountPlan *plan) {
  const Bytecode *code = &plan->code;
  LIST(CallLine) calls = {0};
  for (uint32_t bci = 0; bci < code->length; bci += instruction_length(code->bytes, bci)) {
    if (!(opcode_flags(code->bytes[bci]) & OPCODE_INVOKES)) continue;
    const Symbol *name = pool_member_name(code->file, instruction_pool_index(code->bytes, bci));
    LIST_PUSH(methods->arena, &calls, (CallLine){name, written_place(methods, plan, bci).line});
  }
  LIST_PUSH(methods->arena, &calls, (CallLine){0});
  return calls.items;
}

/* An account knows its line. Other calls from several lines of a method share a context, which goes
 * to the first that names it. */
static uint32_t call_line(WrittenMethods *methods, const CountContext *context) {
  const CountContext *parent = context_parent(context);
  if (parent->kind == CONTEXT_FLAT) return 0;
  if (parent->kind == CONTEXT_ACCOUNT)
    return written_place(methods, context_call(parent)->plan, context_call(parent)->bci).line;
  WrittenMethod *caller = written_method(methods, context_plan(parent), true);
  if (!caller->calls) caller->calls = list_calls(methods, context_plan(parent));
  const Symbol *name = context_plan(context)->method->name;
  const CallLine *call = caller->calls;
  while (call->name && call->name != name) call++;
  return call->line;
}

static ProfileContextId write_context(WrittenMethods *methods, const CountContext *context,
                                      ProfileContextId parent, const ProfileCounts *counts) {
  uint32_t line = call_line(methods, context);
  ProfileMethodId method = written_method(methods, context_plan(context), true)->id;
  return profile_write_context(methods->writer, PROFILE_BANK_PROGRAM, parent, line, method, counts);
}

/* What was counted in a flat context has no caller. */
static void write_flat_contexts(WrittenMethods *methods, CounterTable *table, ProfileBank bank) {
  const CountContext *flat = counter_table_flat(table, bank);
  PlanSet set = {.arena = methods->arena};
  slot_owners_collect(&set, flat->bank);
  for (uint32_t i = 0; i < set.plans.count; i++) {
    const CountPlan *plan = set.plans.items[i];
    ProfileCounts counts = derive_method(plan, flat, NULL);
    if (counts_are_zero(&counts)) continue;
    ProfileMethodId method = written_method(methods, plan, bank == PROFILE_BANK_PROGRAM)->id;
    profile_write_context(methods->writer, bank, (ProfileContextId){0}, 0, method, &counts);
  }
}

/* ---- Charges ---- */

typedef struct Charge {
  const CountContext *account;
  ProfileCounts counts;
} Charge;

/* An invokedynamic names no class. */
static const char *callee_name(WrittenMethods *methods, const CountedCall *call) {
  const Bytecode *code = &call->plan->code;
  uint32_t index = instruction_pool_index(code->bytes, call->bci);
  const Symbol *name = pool_member_name(code->file, index);
  if (code->bytes[call->bci] == OP_invokedynamic) return name->text;
  return written_name(methods, pool_class_name(code->file, pool_first(code->file, index))->text,
                      name);
}

static void write_charge(WrittenMethods *methods, Charge *charge) {
  if (charge->account->bank) derive_bank(charge->account, &charge->counts);
  if (counts_are_zero(&charge->counts)) return;
  const CountedCall *call = context_call(charge->account);
  ProfilePlace place = written_place(methods, call->plan, call->bci);
  profile_write_charge(methods->writer, place, callee_name(methods, call), &charge->counts);
}

/* What a node hands down to its children. An account is no context of the profile's. */
typedef struct Inheritance {
  ProfileContextId id;
  uint32_t charge; /* an index, if the node is charged */
} Inheritance;

void dump_tree(WrittenMethods *methods, CounterTable *table) {
  Inheritance *nodes = ARENA_NEW(methods->arena, Inheritance, table->node_count);
  LIST(Charge) charges = {0};
  for (uint32_t i = 0; i < table->node_count; i++) {
    const CountContext *context = counter_table_next_node(table, i),
                       *parent = context_parent(context);
    if (parent->kind != CONTEXT_FLAT) nodes[i] = nodes[parent->index];
    if (context->kind == CONTEXT_ACCOUNT) {
      nodes[i].charge = charges.count;
      LIST_PUSH(methods->arena, &charges, (Charge){.account = context});
      continue;
    }
    ProfileCounts counts = derive_method(context_plan(context), context, NULL);
    if (context->is_charged) counts_add(&charges.items[nodes[i].charge].counts, &counts);
    if (options.count_stacks) nodes[i].id = write_context(methods, context, nodes[i].id, &counts);
  }
  for (uint32_t i = 0; i < charges.count; i++) write_charge(methods, &charges.items[i]);
  for (ProfileBank bank = 0; options.count_stacks && bank < PROFILE_BANK_COUNT; bank++)
    write_flat_contexts(methods, table, bank);
}
