/* Makes a ProfiledFlow, the optimizer's view of a method's bytecode and profile. It reads branch
 * counters into edge probabilities, prunes untaken edges, and finds live locals. */
#include "jit/opt/build/profiled_flow.h"

#include "classfile/refmap/named_locals.h"
#include "runtime/debugging.h"
enum { MAX_BLOCKS = 4000, MAX_SLOTS = 1000 };
/* A method that has deoptimized at this many pruned edges has none pruned any more. */
enum { MAX_PRUNING_FAILURES = 12 };

/* The probability of an edge that is kept though it was never taken. */
#define LEAST_PROBABILITY 1e-4F
#define UNKNOWN_TRIPS 10.0F

/* A block's counters in the order of its successors. False if it has none, or has never run. */
static bool read_counts(const ProfiledFlow *profile, ProfiledBlock *block) {
  const FlowBlock *flow = block->flow;
  if (flow->successor_count < 2 || !profile->state->profiles_branches) return false;
  const uint32_t *counters = profiled_cell_at(profile, flow->last);
  bool is_switch = opcode_flags(flow_last_opcode(profile->flow, flow)) & OPCODE_SWITCHES;
  const BranchCell *branch = (const BranchCell *)counters;
  for (uint32_t i = 0; i < flow->successor_count; i++) {
    const uint32_t *counter = is_switch ? &counters[i] : i ? &branch->taken : &branch->not_taken;
    block->probabilities[i] = (float)__atomic_load_n(counter, __ATOMIC_RELAXED);
    block->weight += block->probabilities[i];
  }
  return block->weight > 0;
}

static void weigh_edges(Arena *arena, ProfiledFlow *profile, ProfiledBlock *block, bool may_prune) {
  const FlowBlock *flow = block->flow;
  block->probabilities = ARENA_NEW(arena, float, flow->successor_count);
  if (opcode_flags(flow_last_opcode(profile->flow, flow)) & OPCODE_JSR) {
    /* The subroutine gets a ParseOrder of its own, so a jsr is like a call. */
    if (flow->successor_count < 2) return;
    block->probabilities[0] = block->probabilities[1] = 1;
    LIST_PUSH(arena, &block->targets, &profile->blocks[flow->successors[1]->index]);
    return;
  }
  block->is_profiled = read_counts(profile, block);
  for (uint32_t i = 0; i < flow->successor_count; i++) {
    float *probability = &block->probabilities[i];
    *probability =
        block->is_profiled ? *probability / block->weight : 1 / (float)flow->successor_count;
    if (*probability == 0) {
      if (may_prune && !speculation_has_failed(profile->state, (Bci){flow->last}, DEOPT_UNREACHED))
        continue;
      *probability = LEAST_PROBABILITY;
    }
    LIST_PUSH(arena, &block->targets, &profile->blocks[flow->successors[i]->index]);
  }
}

static void add_handlers(Arena *arena, ProfiledFlow *profile) { /* those that have ever caught */
  for (uint32_t row = 0; row < profile->code->handler_count; row++) {
    Handler handler = bytecode_handler(profile->code, row);
    if (!speculation_has_failed(profile->state, (Bci){handler.target}, DEOPT_EXCEPTION)) continue;
    for (uint32_t bci = handler.start; bci < handler.end;) {
      ProfiledBlock *block = profiled_block_at(profile, bci);
      LIST_PUSH(arena, &block->targets, profiled_block_at(profile, handler.target));
      bci = block->flow->end;
    }
  }
}

/* Weights flow from the counted edges into those that have no counter. */
static void spread_weights(ProfiledFlow *profile) {
  profile->blocks[0].entry_weight = (float)profile->state->invocation_count;
  for (uint32_t rank = 0; rank < profile->flow->reachable_count; rank++) {
    const FlowBlock *flow = profile->flow->order[rank];
    ProfiledBlock *block = &profile->blocks[flow->index];
    if (!block->is_profiled) block->weight = block->entry_weight;
    for (uint32_t i = 0; i < flow->successor_count; i++) {
      ProfiledBlock *next = &profile->blocks[flow->successors[i]->index];
      *(next->flow->rank > rank ? &next->entry_weight : &next->back_weight) +=
          block->weight * block->probabilities[i];
    }
  }
}

float profiled_trips(const ProfiledBlock *header) {
  if (header->back_weight == 0) return header->entry_weight > 0 ? 1 : UNKNOWN_TRIPS;
  return 1 + header->back_weight / MAX(header->entry_weight, 1);
}

static bool find_liveness(Arena *arena, ProfiledFlow *profile) {
  if (profile->flow->has_subroutines) {
    for (uint32_t local = 0; local < profile->code->max_locals; local++)
      profile->all_locals = slot_set_put(arena, profile->all_locals, local, true);
    return true;
  }
  ClassFileError error;
  profile->liveness = liveness_of_locals(arena, profile->flow, &error);
  profile->live = ARENA_NEW(arena, LiveLocals, profile->code->length);
  return profile->liveness != NULL;
}

static Bailout analyze(Arena *arena, ProfiledFlow *profile) { /* returns a reason not to optimize */
  const Bytecode *code = profile->code;
  const CountPlan *plan = plan_for(profile->method); /* NULL unless this is a counting run */
  if (plan && plan->rule.variation != NO_VARIATION) return BAILOUT_VARYING;
  if (method_state(profile->method)->checks_locks) return BAILOUT_UNBALANCED;
  ClassFileError error;
  Flow *flow = profile->flow = flow_build(arena, code, &error);
  if (!flow || flow->block_count > MAX_BLOCKS || code->max_locals + code->max_stack > MAX_SLOTS)
    return BAILOUT_TOO_LARGE;
  if (!find_liveness(arena, profile)) return BAILOUT_TOO_LARGE;
  profile->cell_layout = cells_layout(arena, code, profile->state->profiles_branches);

  profile->blocks = ARENA_NEW(arena, ProfiledBlock, flow->block_count);
  bool may_prune =
      speculation_failure_count(profile->state, DEOPT_UNREACHED) < MAX_PRUNING_FAILURES;
  for (uint32_t i = 0; i < flow->block_count; i++) {
    profile->blocks[i].flow = &flow->blocks[i];
    weigh_edges(arena, profile, &profile->blocks[i], may_prune);
  }
  add_handlers(arena, profile);
  if (flow->has_loops) spread_weights(profile);
  return parse_order_build(arena, profile, 0, &profile->order) ? BAILOUT_NONE : BAILOUT_IRREDUCIBLE;
}

ProfiledFlow *profiled_flow_of(Compilation *c, Method *method) {
  for (uint32_t i = 0; i < c->profiles.count; i++) {
    if (c->profiles.items[i]->method == method) return c->profiles.items[i];
  }
  ProfiledFlow *profile = ARENA_NEW(&c->arena, ProfiledFlow, 1);
  profile->arena = &c->arena;
  profile->method = method;
  profile->state = method_state(method);
  profile->code = &profile->state->bytecode;
  profile->bailout = (uint8_t)analyze(&c->arena, profile);
  LIST_PUSH(&c->arena, &c->profiles, profile);
  return profile;
}

static SlotSet read_locals_at(ProfiledFlow *profile, uint32_t bci) {
  if (!profile->liveness) return profile->all_locals;
  ProfiledBlock *block = profiled_block_at(profile, bci);
  if (bci == block->flow->start) return liveness_at_start(profile->liveness, block->flow);
  if (!block->has_liveness) liveness_in_block(profile->liveness, block->flow, profile->live);
  block->has_liveness = true;
  return profile->live[bci].read;
}

SlotSet live_locals_at(ProfiledFlow *profile, uint32_t bci) {
  SlotSet read = read_locals_at(profile, bci);
  if (!debug_has_need(NEED_LOCALS)) return read;
  return named_locals_add(profile->arena, profile->code, bci, read);
}

static Type named_type_at(const ProfiledFlow *profile, uint32_t bci, uint32_t local) {
  const Bytecode *code = profile->code;
  ClassFileError error;
  uint64_t *bits =
      ARENA_NEW(profile->arena, uint64_t, (code->max_locals + code->max_stack) / 64 + 1);
  refmap_resolve(method_maps(profile->method, profile->state, &error), (Bci){bci}, NULL, bits);
  Type type = named_local_at(code, bci, local).type;
  return (type == TYPE_REFERENCE) == (bits[local / 64] >> local % 64 & 1) ? type : TYPE_VOID;
}

/* The first instruction of `block` that names `local`, or OP_nop. */
static Opcode first_access(const ProfiledFlow *profile, const FlowBlock *block, uint32_t local) {
  const uint8_t *bytes = profile->code->bytes;
  for (uint32_t bci = block->start; bci < block->end; bci += instruction_length(bytes, bci)) {
    Opcode opcode = instruction_opcode(bytes, bci);
    bool names_one = opcode_flags(opcode) & (OPCODE_READS | OPCODE_WRITES);
    if (names_one && instruction_local(bytes, bci) == local) return opcode;
  }
  return OP_nop;
}

Type local_type_at(Arena *arena, const ProfiledFlow *profile, uint32_t bci, uint32_t local) {
  const Flow *flow = profile->flow;
  bool *is_seen = ARENA_NEW(arena, bool, flow->block_count);
  uint16_t *rows = ARENA_NEW(arena, uint16_t, profile->code->handler_count);
  LIST(const FlowBlock *) work = {0};
  LIST_PUSH(arena, &work, flow_block_at(flow, bci));
  while (work.count > 0) {
    const FlowBlock *block = work.items[--work.count];
    if (is_seen[block->index] || !slot_set_has(liveness_at_start(profile->liveness, block), local))
      continue;
    is_seen[block->index] = true;
    Opcode opcode = first_access(profile, block, local);
    if (opcode == OP_iinc) return TYPE_INT;
    if (opcode_flags(opcode) & OPCODE_READS) return first_pushed(opcode);
    for (uint32_t i = flow_handlers(block, rows); i-- > 0;)
      LIST_PUSH(arena, &work, flow_handler_block(flow, rows[i]));
    for (uint32_t i = 0; opcode == OP_nop && i < block->successor_count; i++)
      LIST_PUSH(arena, &work, block->successors[i]);
  }
  return named_type_at(profile, bci, local);
}
