/* Decides a method's fees and probes from its operations. */
#include "counters/cost/cost_plan.h"

#include "counters/cost/chains.h"
#include "counters/cost/idioms.h"
#include "runtime/known/intrinsics.h"

enum {
  MAX_INLINED_BYTES = 325, /* as in HotSpot, for a hot call */
  MAX_CLOSING_DEPTH = 6,   /* of the phis through which the ends of a chain are looked for */
};

typedef struct Planner {
  Arena *arena;
  const Operations *operations;
  const Flow *flow;
  CostPlan plan;
  LIST(Fee) fees;
  LIST(Probe) probes;
  uint32_t *vector_steps;  /* by loop */
  uint32_t *branch_probes; /* by block: one more than the index of the probe at its end */
} Planner;

static void add_fee(Planner *p, uint32_t bci, uint32_t item, uint32_t quantity, uint32_t per) {
  LIST_PUSH(p->arena, &p->fees, (Fee){(uint16_t)bci, (uint8_t)item, (uint8_t)quantity, per});
}

static void charge(Planner *p, const Operation *operation, CostItem item) {
  add_fee(p, operation->bci, item, 1, PER_RUN);
}

/* The result is valid until the next probe is added. */
static Probe *add_probe(Planner *p, ProbeKind kind, ProbeTime time, uint32_t bci,
                        uint32_t operand) {
  static const uint8_t state_slots[PROBE_KIND_COUNT] = {[PROBE_OBJECT] = ACCESS_SLOTS,
                                                        [PROBE_ELEMENT] = ACCESS_SLOTS,
                                                        [PROBE_BULK] = 2 * ACCESS_SLOTS,
                                                        [PROBE_BRANCH] = BRANCH_SLOTS,
                                                        [PROBE_DISPATCH] = DISPATCH_SLOTS,
                                                        [PROBE_CHAIN] = 1,
                                                        [PROBE_SELECT] = 1,
                                                        [PROBE_LEARN] = 1};
  Probe probe = {.bci = (uint16_t)bci,
                 .kind = (uint8_t)kind,
                 .time = (uint8_t)time,
                 .operand = (uint16_t)operand,
                 .counter = p->plan.counter_count,
                 .state = p->plan.state_slots};
  p->plan.state_slots += state_slots[kind];
  for (CostPart part = 0; part < PART_COUNT; part++)
    if (probe_part_position(kind, part))
      add_fee(p, bci, NO_ITEM + part, 1, p->plan.counter_count++);
  LIST_PUSH(p->arena, &p->probes, probe);
  return &p->probes.items[p->probes.count - 1];
}

/* How many slots lie above an operand on the stack. The types come from the instruction, as those
 * of the inputs are only estimates. */
static uint32_t slots_above(const Planner *p, const Operation *operation, uint32_t input) {
  if (!(operation_flags(operation) & OPCODE_INVOKES)) {
    uint32_t popped = operation_flags(operation) & OPCODE_VARIES
                          ? bytecode_stack_effect(&p->flow->code, operation->bci).pop_count
                          : opcode_table[operation->kind].pop_count;
    return popped - 1 - input;
  }
  const Signature *signature = operation_signature(p->operations, operation);
  uint32_t slots = 0;
  for (uint32_t i = operation->input_count - 1; i > input; i--)
    slots +=
        type_slots(signature->parameters[signature->parameter_count - operation->input_count + i]);
  return slots;
}

static Probe *probe_operand(Planner *p, ProbeKind kind, const Operation *operation,
                            uint32_t input) {
  return add_probe(p, kind, BEFORE_INSTRUCTION, operation->bci, slots_above(p, operation, input));
}

static const Symbol *named_class(const Planner *p, const Operation *member) {
  return pool_class_name(p->flow->code.file, pool_first(p->flow->code.file, (uint32_t)member->key));
}

/* ---- Chains ---- */

static Probe *add_chain(Planner *p, const Chain *chain, ProbeKind kind, ProbeTime time,
                        uint32_t bci) {
  uint32_t linked[MAX_CHAIN_CALLS] = {0};
  for (uint32_t i = 0; i < chain->call_count; i++) {
    ChainCall link = chain->calls[i];
    add_probe(p, PROBE_ASK, BEFORE_INSTRUCTION, link.call->bci, NO_OPERAND)->detail =
        (uint8_t)link.argument;
    Probe *learn = add_probe(p, PROBE_LEARN, AFTER_INSTRUCTION, link.call->bci, NO_OPERAND);
    learn->detail = (uint8_t)link.argument;
    linked[i] = learn->state;
  }
  Probe *probe = add_probe(p, kind, time, bci, NO_OPERAND);
  probe->cycles = chain->clocks * CYCLES_PER_CLOCK;
  probe->linked_count = chain->call_count;
  memcpy(probe->linked, linked, sizeof linked);
  if (kind == PROBE_CHAIN) add_fee(p, bci, ITEM_STALL, 1, p->plan.counter_count++);
  return probe;
}

/* Where paths with different values meet, each path closes a chain of its own. */
static void close_chains(Planner *p, const Operation *phi, Operation *end, int depth) {
  if (!end || end->closes_chain || end->block->rank < phi->block->rank) return;
  Chain chain;
  if (end->kind != OPERATION_PHI) {
    end->closes_chain = chain_between(p->operations, phi, end, &chain);
    if (end->closes_chain) add_chain(p, &chain, PROBE_CHAIN, AFTER_INSTRUCTION, end->bci);
    return;
  }
  if (depth == MAX_CLOSING_DEPTH || operation_is_loop_phi(p->operations, end)) return;
  end->closes_chain = true;
  for (uint32_t i = 0; i < end->input_count; i++) close_chains(p, phi, end->inputs[i], depth + 1);
}

static void plan_loop_chains(Planner *p, const NaturalLoop *loop) {
  FOR_EACH_OPERATION(phi, p->operations, loop->header) {
    for (uint32_t i = 0; phi->kind == OPERATION_PHI && phi->is_used && i < phi->input_count; i++)
      close_chains(p, phi, phi->inputs[i], 0);
  }
}

static void plan_answers(Planner *p, const Operation *exit) {
  const Signature *signature = method_signature(p->operations->method);
  uint32_t count = p->operations->parameters.count;
  uint32_t first = count - signature->parameter_count;
  for (uint32_t i = first; i < MIN(count, (uint32_t)CHAINED_ARGUMENTS); i++) {
    Chain chain;
    if (signature->parameters[i - first] == signature->result &&
        chain_between(p->operations, p->operations->parameters.items[i], exit->inputs[0], &chain))
      add_chain(p, &chain, PROBE_ANSWER, BEFORE_INSTRUCTION, exit->bci)->detail = (uint8_t)i;
  }
}

static void plan_other_chains(Planner *p, const Operation *operation) {
  Chain chain;
  if (operation->kind >= OP_ireturn && operation->kind <= OP_dreturn) {
    plan_answers(p, operation);
  } else if (kind_stores(operation->kind) &&
             chain_through_memory(p->operations, operation, &chain)) {
    Probe *probe = add_chain(p, &chain, PROBE_CHAIN, BEFORE_INSTRUCTION, operation->bci);
    /* Only the same object as last time continues the chain. */
    if (operation->kind == OP_putfield) probe->operand = (uint16_t)slots_above(p, operation, 0);
  }
}

/* ---- Objects ---- */

/* Whether it is the object that a constructor fills in, which the price of its allocation covers.
 */
static bool is_under_construction(const Planner *p, const Operation *object) {
  return object->kind == OPERATION_PARAMETER && object->key == 0 &&
         p->operations->method->name == SYMBOL("<init>");
}

static void plan_escape(Planner *p, const Operation *user, uint32_t input, ProbeKind kind) {
  const Operation *value = user->inputs[input];
  if (!value->is_constant && value->kind != OP_getstatic) probe_operand(p, kind, user, input);
}

/* One probe serves all of a block's accesses to an object. */
static Probe *object_probe(Planner *p, const Operation *access) {
  Operation *object = access->inputs[0];
  Probe *last = object->access_probe ? &p->probes.items[object->access_probe - 1] : NULL;
  if (last && flow_block_at(p->flow, last->bci) == access->block) return last;
  Probe *probe = probe_operand(p, PROBE_OBJECT, access, 0);
  p->plan.counter_count += EXISTING_COUNTER + 1;
  object->access_probe = p->probes.count;
  return probe;
}

/* Loads from the same object as last time are taken to have been hoisted, by a caller's loop. */
static void charge_object(Planner *p, const Operation *access, CostItem item) {
  if (is_under_construction(p, access->inputs[0])) return;
  Probe *probe = object_probe(p, access);
  bool stores = kind_stores(access->kind);
  *(stores ? &probe->store_cycles : &probe->cycles) += price_of(item)->cycles;
  add_fee(p, access->bci, item, 1,
          probe_own_counter(probe, stores ? EXISTING_COUNTER : OWN_COUNTER));
}

static void plan_field_store(Planner *p, const Operation *store) {
  uint32_t value = store->input_count - 1;
  bool is_reference = pool_value_type(p->flow->code.file, (uint32_t)store->key) == TYPE_REFERENCE;
  bool is_construction = is_under_construction(p, store->inputs[0]) && store->kind == OP_putfield;
  if (is_reference) plan_escape(p, store, value, is_construction ? PROBE_CONTAIN : PROBE_ESCAPE);
  if (is_construction) return;
  CostItem item =
      is_reference && !store->inputs[value]->is_constant ? ITEM_REFERENCE_STORE : ITEM_FIELD_STORE;
  (store->kind == OP_putfield ? charge_object : charge)(p, store, item);
  const Field *field = operations_own_field(p->operations, (uint32_t)store->key);
  if (field && field->access & ACC_VOLATILE) charge(p, store, ITEM_FENCE);
  if (field) return;
  add_probe(p, PROBE_FENCE, ASIDE, store->bci, NO_OPERAND);
  add_fee(p, store->bci, ITEM_FENCE, 1, p->plan.counter_count++);
}

static void probe_element(Planner *p, const Operation *access) {
  static const uint8_t shifts[] = {2, 3, 2, 3, 2, 0, 1, 1};
  if (access->kind == OP_aastore)
    plan_escape(p, access, 2,
                access->inputs[0]->kind == OP_anewarray ? PROBE_CONTAIN : PROBE_ESCAPE);
  Probe *probe = probe_operand(p, PROBE_ELEMENT, access, 0);
  probe->detail = shifts[access->location];
  probe->is_chase = access->inputs[1]->is_chased;
  probe->is_sweep = idiom_is_sweep(p->operations, access);
  probe->may_be_unborn = access->inputs[1]->is_constant;
}

static void plan_element(Planner *p, const Operation *access) {
  probe_element(p, access);
  const Operation *index = access->inputs[1];
  if (access->inputs[0]->kind == OP_anewarray && index->is_constant) return; /* as for varargs */
  if (idiom_needs_bounds_check(p->operations, access)) charge(p, access, ITEM_BOUNDS_CHECK);
  bool has_barrier = access->kind == OP_aastore && !access->inputs[2]->is_constant;
  charge(p, access,
         has_barrier                 ? ITEM_REFERENCE_STORE
         : kind_stores(access->kind) ? ITEM_ELEMENT_STORE
                                     : ITEM_ELEMENT_LOAD);
}

static void plan_allocation(Planner *p, const Operation *allocation) {
  const Operation *length = allocation->input_count ? allocation->inputs[0] : NULL;
  add_probe(p, PROBE_NEWBORN, AFTER_INSTRUCTION, allocation->bci, 0);
  if (length && (length->kind != OPERATION_CONSTANT || length->key > MAX_UNBORN_LENGTH))
    add_probe(p, PROBE_ESCAPE, AFTER_INSTRUCTION, allocation->bci, 0);
}

/* An object that meets others in a phi has to exist, but only once more than one way has led there.
 * Until then an optimizer leaves the other ways out. */
static void plan_merge(Planner *p, const Operation *object) {
  const Operation *phi = object->merge;
  const FlowBlock *fork = p->operations->regions.blocks[phi->block->index].dominator;
  bool is_carried = operation_is_loop_phi(p->operations, phi) ||
                    (phi->merge && operation_is_loop_phi(p->operations, phi->merge));
  uint32_t branch = fork && !is_carried ? p->branch_probes[fork->index] : 0;
  uint32_t state = branch ? p->probes.items[branch - 1].state : 0;
  Probe *probe = add_probe(p, PROBE_ESCAPE, AFTER_INSTRUCTION, object->bci, 0);
  probe->linked_count = branch != 0;
  probe->linked[0] = state;
}

/* ---- Calls ---- */

static void escape_arguments(Planner *p, const Operation *call) {
  const Signature *signature = operation_signature(p->operations, call);
  uint32_t first = call->input_count - signature->parameter_count;
  for (uint32_t i = 0; i < signature->parameter_count; i++)
    if (signature->parameters[i] == TYPE_REFERENCE) plan_escape(p, call, first + i, PROBE_ESCAPE);
}

static void describe_callee(const Planner *p, const Operation *call, Probe *probe) {
  probe->name = meta_ref(pool_member_name(p->flow->code.file, (uint32_t)call->key));
  probe->descriptor = meta_ref(pool_member_descriptor(p->flow->code.file, (uint32_t)call->key));
  const Signature *signature = operation_signature(p->operations, call);
  for (uint32_t i = 0, slot = 0; i < signature->parameter_count && slot < 32; i++) {
    probe->reference_slots |= (uint32_t)(signature->parameters[i] == TYPE_REFERENCE) << slot;
    slot += type_slots(signature->parameters[i]);
  }
}

static void plan_bulk_call(Planner *p, const Operation *call) {
  bool is_access = call->known->role == ROLE_ACCESS;
  if (is_access != (call->kind == OP_invokevirtual)) return; /* it will fail to link */
  if (is_access) escape_arguments(p, call);
  probe_operand(p, PROBE_BULK, call, is_access)->detail = call->known->role;
}

static void plan_virtual_call(Planner *p, const Operation *call) {
  const Symbol *class = named_class(p, call);
  if (class == SYMBOL("java/lang/invoke/VarHandle")) {
    escape_arguments(p, call);
  } else if (class == SYMBOL("java/lang/invoke/MethodHandle")) {
    if (!call->inputs[0]->is_constant) charge(p, call, ITEM_HANDLE_CALL);
  } else if (!call->inputs[0]->is_constant && call->inputs[0]->kind != OP_new) {
    Probe *probe = probe_operand(p, PROBE_DISPATCH, call, 0);
    probe->detail = call->kind == OP_invokeinterface ? ITEM_INTERFACE_CALL : ITEM_VIRTUAL_CALL;
    describe_callee(p, call, probe);
  }
}

static void plan_call(Planner *p, const Operation *call) {
  if (known_cost_reads_arguments(call->known)) {
    plan_bulk_call(p, call);
  } else if (call->kind == OP_invokevirtual || call->kind == OP_invokeinterface) {
    plan_virtual_call(p, call);
  }
}

/* What crosses a call that is not inlined has to exist. */
static void plan_real_entry(Planner *p) {
  add_fee(p, 0, p->flow->code.length > MAX_INLINED_BYTES ? ITEM_CALL : ITEM_RECURSIVE_CALL, 1,
          PER_CALL);
  const Operations *operations = p->operations;
  const Signature *signature = method_signature(operations->method);
  uint32_t first = operations->parameters.count - signature->parameter_count;
  for (uint32_t i = 0, local = 0; i < operations->parameters.count; i++) {
    Type type = i < first ? TYPE_REFERENCE : signature->parameters[i - first];
    /* A local that is never read is not kept up by the collector. */
    if (type == TYPE_REFERENCE && operations->parameters.items[i]->is_used &&
        !p->flow->has_subroutines)
      add_probe(p, PROBE_ESCAPE, AT_ENTRY, 0, local);
    local += type_slots(type);
  }
}

/* ---- Arithmetic and branches ---- */

static CostItem item_of_division(const Operation *divisor) {
  if (!divisor->is_constant) return ITEM_DIVISION;
  return idiom_is_power_of_two(divisor, 0) ? ITEM_MULTIPLY : ITEM_CONSTANT_DIVISION;
}

static CostItem item_of_arithmetic(const Operation *operation) {
  if (operation->known) return idiom_is_square(operation) ? ITEM_FLOATING : operation->known->item;
  const Operation *left = operation->inputs[0];
  const Operation *right = operation->inputs[operation->input_count - 1];
  switch (operation->kind) {
  case OP_iadd:
  case OP_isub: return right->is_constant ? ITEM_OFFSET : ITEM_SIMPLE;
  case OP_imul ... OP_lmul:
    return idiom_is_power_of_two(left, 0) || idiom_is_power_of_two(right, 0) ? ITEM_SIMPLE
                                                                             : ITEM_MULTIPLY;
  case OP_idiv ... OP_ldiv:
  case OP_irem ... OP_lrem: return item_of_division(right);
  case OP_fdiv ... OP_ddiv: return ITEM_FLOATING_DIVISION;
  case OP_frem ... OP_drem: return ITEM_FUNCTION;
  case OP_i2l:
  case OP_l2i:
  case OP_i2b ... OP_dcmpg: return NO_ITEM; /* part of the load, the store or the branch */
  case OP_i2f ... OP_i2d:
  case OP_l2f ... OP_d2f: return ITEM_CONVERSION;
  default: return type_is_floating(operation->type) ? ITEM_FLOATING : ITEM_SIMPLE;
  }
}

static void probe_branch(Planner *p, const Operation *branch) {
  add_probe(p, PROBE_BRANCH, ASIDE, branch->bci, NO_OPERAND);
  p->branch_probes[branch->block->index] = p->probes.count;
}

static void plan_conditional(Planner *p, const Operation *conditional) {
  BranchIdiom idiom = idiom_of_branch(p->operations, conditional);
  if (idiom == BRANCH_PLAIN) charge(p, conditional, ITEM_TEST);
  if (idiom == BRANCH_PLAIN || idiom == BRANCH_NULL) probe_branch(p, conditional);
  if (idiom != BRANCH_SELECT) return;
  add_probe(p, PROBE_SELECT, ASIDE, conditional->bci, NO_OPERAND)->cycles =
      price_of(ITEM_SELECT)->cycles;
  add_fee(p, conditional->bci, ITEM_SELECT, 1, p->plan.counter_count++);
}

static void plan_operation(Planner *p, const Operation *operation) {
  if (operation->is_chased && operation->type == TYPE_REFERENCE && kind_loads(operation->kind))
    add_probe(p, PROBE_FOLLOW, AFTER_INSTRUCTION, operation->bci, 0);
  if (operation_is_arithmetic(operation)) {
    if (item_of_arithmetic(operation) != NO_ITEM)
      charge(p, operation, item_of_arithmetic(operation));
    return;
  }
  switch (operation->kind) {
  case OP_iaload ... OP_saload:
  case OP_iastore ... OP_sastore: plan_element(p, operation); break;
  case OP_getfield:
  case OP_arraylength: charge_object(p, operation, ITEM_FIELD_LOAD); break;
  case OP_putfield:
  case OP_putstatic: plan_field_store(p, operation); break;
  case OP_ifeq ... OP_if_acmpne:
  case OP_ifnull ... OP_ifnonnull: plan_conditional(p, operation); break;
  case OP_tableswitch ... OP_lookupswitch:
    charge(p, operation, ITEM_SWITCH);
    probe_branch(p, operation);
    break;
  case OP_invokevirtual ... OP_invokedynamic: plan_call(p, operation); break;
  case OP_new ... OP_anewarray: plan_allocation(p, operation); break;
  case OP_checkcast ... OP_instanceof: charge(p, operation, ITEM_TYPE_TEST); break;
  case OP_monitorenter:
    add_probe(p, PROBE_LOCK, AFTER_INSTRUCTION, operation->bci, NO_OPERAND);
    break;
  case OP_areturn:
    if (!p->plan.is_inlined) plan_escape(p, operation, 0, PROBE_ESCAPE);
    break;
  default: break;
  }
}

/* ---- Methods ---- */

static void plan_vector_operation(Planner *p, const Operation *operation, uint32_t steps) {
  if (operation_is_conditional(operation)) {
    add_fee(p, operation->bci, ITEM_VECTOR_STEP, steps, PER_RUN);
  } else if (kind_loads_element(operation->kind) || kind_stores_element(operation->kind)) {
    probe_element(p, operation);
  }
}

static void plan_loops(Planner *p) {
  const Regions *regions = &p->operations->regions;
  p->vector_steps = ARENA_NEW(p->arena, uint32_t, regions->loops.count);
  for (uint32_t i = 0; i < regions->loops.count; i++) {
    const NaturalLoop *loop = regions->loops.items[i];
    const FlowBlock *before = regions->blocks[loop->header->index].dominator;
    p->vector_steps[i] = idiom_vector_steps(p->operations, loop);
    if (!p->vector_steps[i]) {
      plan_loop_chains(p, loop);
    } else if (before) {
      add_fee(p, before->last, ITEM_VECTOR_LOOP, 1, PER_RUN);
    }
  }
}

static uint32_t vector_steps_at(const Planner *p, const Operation *operation) {
  const NaturalLoop *loop = regions_loop_of(&p->operations->regions, operation->block);
  return loop ? p->vector_steps[loop->index] : 0;
}

/* Chains come first, as they mark what is chased. */
static void plan_operations(Planner *p) {
  const Operations *operations = p->operations;
  p->branch_probes = ARENA_NEW(p->arena, uint32_t, p->flow->block_count);
  plan_loops(p);
  for (uint32_t i = 0; i < operations->all.count; i++)
    if (!vector_steps_at(p, operations->all.items[i]))
      plan_other_chains(p, operations->all.items[i]);
  for (uint32_t i = 0; i < operations->all.count; i++) {
    const Operation *operation = operations->all.items[i];
    bool stays = operation_stays(operations, operation);
    if (operation->formula_steps && (!stays || vector_steps_at(p, operation)))
      add_probe(p, PROBE_WAIVE, BEFORE_INSTRUCTION, operation->bci, NO_OPERAND);
    if (!stays) continue;
    if (vector_steps_at(p, operation)) {
      plan_vector_operation(p, operation, vector_steps_at(p, operation));
    } else {
      plan_operation(p, operation);
    }
  }
  for (uint32_t i = 0; i < operations->all.count; i++) {
    const Operation *object = operations->all.items[i];
    if (object->merge &&
        (operation_is_call(object) || (object->kind >= OP_new && object->kind <= OP_anewarray)))
      plan_merge(p, object);
  }
}

/* Whether the block's tick can be left to each of its successors, which saves code. */
static bool can_defer_tick(const Planner *p, const FlowBlock *block) {
  FOR_EACH_OPERATION(operation, p->operations, block) {
    if (operation_is_call(operation) || operation->closes_chain) return false;
  }
  for (uint32_t i = 0; i < block->successor_count; i++)
    if (block->successors[i]->predecessor_count > 1 || block->successors[i]->index == 0)
      return false;
  return block->successor_count > 0;
}

static void add_ticks(Planner *p) {
  uint32_t *cycles = ARENA_NEW(p->arena, uint32_t, p->flow->block_count);
  for (const Fee *fee = p->fees.items; fee < p->fees.items + p->fees.count; fee++) {
    if (fee->per == PER_RUN || fee->per == PER_CALL)
      cycles[flow_block_at(p->flow, fee->bci)->index] +=
          fee->quantity * price_of(fee->item)->cycles;
  }
  for (uint32_t rank = 0; rank < p->flow->reachable_count; rank++) {
    const FlowBlock *block = p->flow->order[rank];
    uint32_t due = cycles[block->index];
    if (can_defer_tick(p, block)) {
      for (uint32_t i = 0; i < block->successor_count; i++)
        cycles[block->successors[i]->index] += due;
    } else if (due > 0) {
      add_probe(p, PROBE_TICK, AT_BLOCK, block->start, NO_OPERAND)->cycles = due;
    }
  }
}

/* A formula is one block. It pays its fees unless its caller has hoisted or vectorized it. */
static void make_waivable(Planner *p) {
  Probe *probe = add_probe(p, PROBE_FORMULA, AT_BLOCK, 0, NO_OPERAND);
  for (Fee *fee = p->fees.items; fee < p->fees.items + p->fees.count; fee++) {
    probe->cycles += fee->quantity * price_of(fee->item)->cycles;
    fee->per = p->plan.counter_count;
  }
  p->plan.counter_count++;
}

static int compare_fees(const void *left, const void *right) {
  return ((const Fee *)left)->bci - ((const Fee *)right)->bci;
}

/* A probe's place in this order is all that its code depends on, so ties need a rule too. */
static int compare_probes(const void *left, const void *right) {
  const Probe *a = left, *b = right;
  bool a_learns = a->kind == PROBE_LEARN, b_learns = b->kind == PROBE_LEARN;
  return a->bci - b->bci ?: a->time - b->time ?: b_learns - a_learns ?: a->kind - b->kind
                          ?: b->operand - a->operand ?: (a->state > b->state) - (a->state < b->state);
}

static CostPlan *finish(Planner *p, MetaArena *arena) {
  CostPlan *plan = &p->plan;
  plan->fee_count = p->fees.count;
  plan->probe_count = p->probes.count;
  if (plan->fee_count) {
    qsort(p->fees.items, plan->fee_count, sizeof(Fee), compare_fees);
    plan->fees = meta_copy(arena, p->fees.items, plan->fee_count * sizeof(Fee));
  }
  if (plan->probe_count) {
    qsort(p->probes.items, plan->probe_count, sizeof(Probe), compare_probes);
    plan->probes = meta_copy(arena, p->probes.items, plan->probe_count * sizeof(Probe));
  }
  return meta_copy(arena, plan, sizeof *plan);
}

static const KnownCost *known_cost_of_method(const Method *method) {
  return known_cost_of(method->holder->name, method->name, method->descriptor);
}

static void plan_known(Planner *p, const KnownCost *known) {
  if (known->role >= ROLE_ACCESS)
    add_fee(p, 0, known->item, known->quantity,
            known->role == ROLE_PER_ELEMENT ? PER_ELEMENT : PER_CALL);
}

CostPlan *cost_plan_of_code(MetaArena *arena, Arena *scratch, const Method *method,
                            const Flow *flow) {
  Planner p = {.arena = scratch, .flow = flow};
  const KnownCost *known = known_cost_of_method(method);
  if (known && (known->role == ROLE_FLAT || known->role == ROLE_SURCHARGE)) plan_known(&p, known);
  if (known && known->role == ROLE_FLAT) return finish(&p, arena);
  Operations operations = operations_build(scratch, method, flow);
  p.operations = &operations;
  p.plan.is_inlined = flow->code.length <= MAX_INLINED_BYTES && !operations.calls_itself;
  if (!p.plan.is_inlined) plan_real_entry(&p);
  if (method->access & ACC_SYNCHRONIZED) add_probe(&p, PROBE_LOCK, AT_ENTRY, 0, NO_OPERAND);
  plan_operations(&p);
  if (operations_formula_steps(method)) {
    make_waivable(&p);
  } else {
    add_ticks(&p);
  }
  return finish(&p, arena);
}

CostPlan *cost_plan_of_opaque(MetaArena *arena, const Method *method, bool has_elements) {
  Arena scratch = {0};
  Planner p = {.arena = &scratch};
  const KnownCost *known = known_cost_of_method(method);
  if (known && (has_elements || known->role != ROLE_PER_ELEMENT)) {
    plan_known(&p, known);
  } else if (has_elements) {
    add_fee(&p, 0, ITEM_BULK_CALL, 1, PER_CALL);
    add_fee(&p, 0, ITEM_BULK_ELEMENT, 1, PER_ELEMENT);
  } else if (known_cost_is_system_class(method->holder->name)) {
    add_fee(&p, 0, ITEM_SYSTEM_CALL, 1, PER_CALL);
  } else {
    add_fee(&p, 0, intrinsic_of(method) == NO_INTRINSIC ? ITEM_NATIVE : ITEM_INTRINSIC, 1,
            PER_CALL);
  }
  CostPlan *plan = finish(&p, arena);
  arena_free(&scratch);
  return plan;
}

void cost_plan_place(CostPlan *plan, uint32_t first_counter, uint32_t first_state) {
  plan->first_counter = first_counter;
  for (uint32_t i = 0; i < plan->probe_count; i++) {
    Probe *probe = &plan->probes[i];
    probe->counter += first_counter;
    probe->state += first_state;
    for (uint32_t call = 0; call < probe->linked_count; call++) probe->linked[call] += first_state;
  }
}

const Probe *cost_plan_probes_from(const CostPlan *plan, uint32_t bci) {
  uint32_t low = 0, high = plan->probe_count;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    if (plan->probes[middle].bci < bci) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return plan->probes ? plan->probes + low : NULL;
}
