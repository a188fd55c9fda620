/* Finds which instruction pushed each operand, for a NullPointerException's message. It sweeps the
 * code until the goal is reached, not to a fixed point, and handlers forget which locals were
 * stored to. So it agrees with the stock JVM on when a local is still called a parameter. */
#include "classfile/analysis/origins.h"

/* Bounds the memory that a long method with a deep stack can take. */
enum { MAX_RECORDED_SLOTS = 1000000 };

typedef struct Search {
  Arena *arena;
  const Bytecode *code;
  Origins **states; /* by bci: the bci that pushed each slot, and which locals were stored to */
  Origins *now;     /* has room for max_stack slots */
  size_t recorded_slots;
  bool has_progress;
} Search;

static size_t state_bytes(uint32_t depth) { return sizeof(Origins) + depth * sizeof(uint16_t); }

static void flow_to(Search *search, uint32_t bci) {
  const Origins *now = search->now;
  if (bci >= search->code->length) return;
  Origins *state = search->states[bci];
  if (!state) {
    state = search->states[bci] = arena_alloc(search->arena, state_bytes(now->depth));
    memcpy(state, now, state_bytes(now->depth));
    search->recorded_slots += now->depth;
    search->has_progress = true;
  }
  state->written_locals |= now->written_locals;
  for (uint32_t i = 0; i < MIN(state->depth, now->depth); i++)
    if (state->bcis[i] != now->bcis[i]) state->bcis[i] = ORIGIN_UNKNOWN;
}

static void note_store(Origins *now, uint32_t local, uint32_t slot_count) {
  for (uint32_t i = local; i < MIN(local + slot_count, 64U); i++) now->written_locals |= 1ULL << i;
}

/* Shuffles and casts pass their operands on, origins and all. */
static void step(Search *search, uint32_t bci) {
  const Bytecode *code = search->code;
  const Origins *before = search->states[bci];
  Origins *now = search->now;
  Opcode opcode = instruction_opcode(code->bytes, bci);
  const OpcodeInfo *info = &opcode_table[opcode];
  uint32_t pops = info->pop_count, pushes = info->push_count;
  if (opcode == OP_checkcast) pops = pushes = 0;
  if (info->flags & OPCODE_VARIES) { /* its effect depends on its operands, as a call's does */
    StackEffect effect = bytecode_stack_effect(code, bci);
    pops = effect.pop_count;
    pushes = type_slots(effect.pushed);
  }
  if (pops > before->depth || before->depth - pops + pushes > code->max_stack) return;

  memcpy(now, before, state_bytes(before->depth));
  now->depth -= pops;
  const uint16_t *popped = before->bcis + now->depth; /* a shuffle's digits index it */
  for (uint32_t i = 0; i < pushes; i++)
    now->bcis[now->depth++] =
        info->flags & OPCODE_SHUFFLES ? popped[info->pushes[i] - '0'] : (uint16_t)bci;
  if (info->flags & OPCODE_WRITES) note_store(now, instruction_local(code->bytes, bci), pops);

  if (!(info->flags & OPCODE_ENDS_FLOW))
    flow_to(search, bci + instruction_length(code->bytes, bci));
  if (info->flags & OPCODE_BRANCHES) flow_to(search, branch_target(code->bytes, bci));
  if (info->flags & OPCODE_SWITCHES) {
    Switch cases = switch_decode(code->bytes, bci);
    flow_to(search, cases.default_target);
    for (uint32_t i = 0; i < cases.count; i++) flow_to(search, switch_target(&cases, i));
  }
}

Origins **origins_find(Arena *arena, const Bytecode *code, uint32_t goal) {
  Search search = {.arena = arena,
                   .code = code,
                   .states = ARENA_NEW(arena, Origins *, code->length),
                   .now = arena_alloc(arena, state_bytes(code->max_stack + 1U))};
  flow_to(&search, 0);
  search.now->bcis[search.now->depth++] = ORIGIN_UNKNOWN;
  for (uint32_t i = 0; i < code->handler_count; i++)
    flow_to(&search, bytecode_handler(code, i).target);

  while (search.has_progress) {
    search.has_progress = false;
    for (uint32_t bci = 0; bci < code->length; bci += instruction_length(code->bytes, bci)) {
      if (!search.states[bci]) continue;
      if (bci == goal || search.recorded_slots > MAX_RECORDED_SLOTS) return search.states;
      step(&search, bci);
    }
  }
  return search.states;
}
