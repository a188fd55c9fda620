#include "jit/opt/build/profiled_flow.h"

#include "jit/profile/speculation.h"

enum { MAX_BLOCKS = 4000, MAX_SLOTS = 1000 };
/* A method that has reached this many edges which were left out gets all of its edges. */
enum { MAX_SURPRISES = 12 };

/* For an edge that is kept though it was never taken. */
#define LEAST_PROBABILITY 1e-4F
#define UNKNOWN_TRIPS 10.0F

/* A block's counters in the order of its successors. False if it has none, or has never run. */
static bool read_counts(const Survey *survey, SurveyBlock *block) {
  const FlowBlock *flow = block->flow;
  if (flow->successor_count < 2 || !survey->state->profiles_branches) return false;
  const uint32_t *counters = survey_cell(survey, flow->last);
  bool is_switch = opcode_flags(flow_last_opcode(survey->flow, flow)) & OPCODE_SWITCHES;
  const BranchCell *branch = (const BranchCell *)counters;
  for (uint32_t i = 0; i < flow->successor_count; i++) {
    const uint32_t *counter = is_switch ? &counters[i] : i ? &branch->taken : &branch->not_taken;
    block->probabilities[i] = (float)__atomic_load_n(counter, __ATOMIC_RELAXED);
    block->weight += block->probabilities[i];
  }
  return block->weight > 0;
}

static void weigh_edges(Arena *arena, Survey *survey, SurveyBlock *block, bool may_prune) {
  const FlowBlock *flow = block->flow;
  block->probabilities = ARENA_NEW(arena, float, flow->successor_count);
  if (opcode_flags(flow_last_opcode(survey->flow, flow)) & OPCODE_JSR) {
    /* The subroutine gets an outline of its own, so a jsr is like a call. */
    if (flow->successor_count < 2) return;
    block->probabilities[0] = block->probabilities[1] = 1;
    LIST_PUSH(arena, &block->targets, &survey->blocks[flow->successors[1]->index]);
    return;
  }
  block->is_profiled = read_counts(survey, block);
  for (uint32_t i = 0; i < flow->successor_count; i++) {
    float *probability = &block->probabilities[i];
    *probability =
        block->is_profiled ? *probability / block->weight : 1 / (float)flow->successor_count;
    if (*probability == 0) {
      if (may_prune && !speculation_has_failed(survey->state, flow->last, DEOPT_UNREACHED))
        continue;
      *probability = LEAST_PROBABILITY;
    }
    LIST_PUSH(arena, &block->targets, &survey->blocks[flow->successors[i]->index]);
  }
}

static void add_handlers(Arena *arena, Survey *survey) {
  for (uint32_t row = 0; row < survey->code->handler_count; row++) {
    Handler handler = bytecode_handler(survey->code, row);
    if (!speculation_has_failed(survey->state, handler.target, DEOPT_EXCEPTION)) continue;
    for (uint32_t bci = handler.start; bci < handler.end;) {
      SurveyBlock *block = survey_block_at(survey, bci);
      LIST_PUSH(arena, &block->targets, survey_block_at(survey, handler.target));
      bci = block->flow->end;
    }
  }
}

/* Weights flow from the counted edges into those that have no counter. */
static void spread_weights(Survey *survey) {
  survey->blocks[0].entry_weight = (float)survey->state->invocation_count;
  for (uint32_t rank = 0; rank < survey->flow->reachable_count; rank++) {
    const FlowBlock *flow = survey->flow->order[rank];
    SurveyBlock *block = &survey->blocks[flow->index];
    if (!block->is_profiled) block->weight = block->entry_weight;
    for (uint32_t i = 0; i < flow->successor_count; i++) {
      SurveyBlock *next = &survey->blocks[flow->successors[i]->index];
      *(next->flow->rank > rank ? &next->entry_weight : &next->back_weight) +=
          block->weight * block->probabilities[i];
    }
  }
}

float survey_trips(const SurveyBlock *header) {
  if (header->back_weight == 0) return header->entry_weight > 0 ? 1 : UNKNOWN_TRIPS;
  return 1 + header->back_weight / MAX(header->entry_weight, 1);
}

static bool find_liveness(Arena *arena, Survey *survey) {
  if (survey->flow->has_subroutines) {
    for (uint32_t local = 0; local < survey->code->max_locals; local++) {
      survey->all_locals = slot_set_put(arena, survey->all_locals, local, true);
    }
    return true;
  }
  ClassFileError error;
  survey->liveness = liveness_of_locals(arena, survey->flow, &error);
  survey->live = ARENA_NEW(arena, LiveLocals, survey->code->length);
  return survey->liveness != NULL;
}

static Bailout analyze(Arena *arena, Survey *survey) {
  const Bytecode *code = survey->code;
  const CountPlan *plan = plan_for(survey->method);
  if (plan && plan->rule.variation != NO_VARIATION) return BAILOUT_WATCHED;
  if (method_state(survey->method)->checks_locks) return BAILOUT_UNBALANCED;
  ClassFileError error;
  Flow *flow = survey->flow = flow_build(arena, code, &error);
  if (!flow || flow->block_count > MAX_BLOCKS || code->max_locals + code->max_stack > MAX_SLOTS) {
    return BAILOUT_TOO_LARGE;
  }
  if (!find_liveness(arena, survey)) return BAILOUT_TOO_LARGE;
  uint32_t cell_bytes = 0;
  survey->cell_layout = cells_layout(arena, code, survey->state->profiles_branches, &cell_bytes);

  survey->blocks = ARENA_NEW(arena, SurveyBlock, flow->block_count);
  bool may_prune = speculation_failure_count(survey->state, DEOPT_UNREACHED) < MAX_SURPRISES;
  for (uint32_t i = 0; i < flow->block_count; i++) {
    survey->blocks[i].flow = &flow->blocks[i];
    weigh_edges(arena, survey, &survey->blocks[i], may_prune);
  }
  add_handlers(arena, survey);
  if (flow->has_loops) spread_weights(survey);
  return survey_outline(arena, survey, 0, &survey->outline) ? BAILOUT_NONE : BAILOUT_TANGLED;
}

Survey *survey_of(Compilation *c, Method *method) {
  for (uint32_t i = 0; i < c->surveys.count; i++) {
    if (c->surveys.items[i]->method == method) return c->surveys.items[i];
  }
  Survey *survey = ARENA_NEW(&c->arena, Survey, 1);
  survey->method = method;
  survey->state = method_state(method);
  survey->code = &survey->state->bytecode;
  survey->bailout = (uint8_t)analyze(&c->arena, survey);
  LIST_PUSH(&c->arena, &c->surveys, survey);
  return survey;
}

SlotSet survey_live_locals(Survey *survey, uint32_t bci) {
  if (!survey->liveness) return survey->all_locals;
  SurveyBlock *block = survey_block_at(survey, bci);
  if (bci == block->flow->start) return liveness_at_start(survey->liveness, block->flow);
  if (!block->has_liveness) liveness_in_block(survey->liveness, block->flow, survey->live);
  block->has_liveness = true;
  return survey->live[bci].read;
}

/* The first instruction of `block` that names `local`, or OP_nop. */
static Opcode first_access(const Survey *survey, const FlowBlock *block, uint32_t local) {
  const uint8_t *bytes = survey->code->bytes;
  for (uint32_t bci = block->start; bci < block->end; bci += instruction_length(bytes, bci)) {
    Opcode opcode = instruction_opcode(bytes, bci);
    bool names_one = opcode_flags(opcode) & (OPCODE_READS | OPCODE_WRITES);
    if (names_one && instruction_local(bytes, bci) == local) return opcode;
  }
  return OP_nop;
}

Type survey_local_type(Arena *arena, const Survey *survey, uint32_t bci, uint32_t local) {
  const Flow *flow = survey->flow;
  bool *is_seen = ARENA_NEW(arena, bool, flow->block_count);
  uint16_t *rows = ARENA_NEW(arena, uint16_t, survey->code->handler_count);
  LIST(const FlowBlock *) work = {0};
  LIST_PUSH(arena, &work, flow_block_at(flow, bci));
  while (work.count > 0) {
    const FlowBlock *block = work.items[--work.count];
    if (is_seen[block->index] || !slot_set_has(liveness_at_start(survey->liveness, block), local))
      continue;
    is_seen[block->index] = true;
    Opcode opcode = first_access(survey, block, local);
    if (opcode == OP_iinc) return TYPE_INT;
    if (opcode_flags(opcode) & OPCODE_READS)
      return type_of_stack_letter(opcode_table[opcode].pushes[0]);
    for (uint32_t i = flow_handlers(block, rows); i-- > 0;) {
      LIST_PUSH(arena, &work, flow_handler_block(flow, rows[i]));
    }
    for (uint32_t i = 0; opcode == OP_nop && i < block->successor_count; i++) {
      LIST_PUSH(arena, &work, block->successors[i]);
    }
  }
  UNREACHABLE("nothing reads local %u of %s", local, method_full_name(survey->method).text);
}
