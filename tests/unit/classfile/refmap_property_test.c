/* Reference maps against a plain simulation, which knows nothing of blocks, deltas or data flow. It
 * runs a generated method down every path, with a real frame, and lists every state that the frame
 * can be in. In each, the map must name exactly the references that can still be used, or are held
 * whatever the path, or will be. */
#include "classfile/analysis/flow.h"
#include "classfile/refmap/refmap.h"
#include "generator.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { METHOD_COUNT = 400, TABLE_SIZE = 1 << 18 };

/* A slot holds one of these, or the bci of a jsr, which is never 0 or 1. */
enum { OTHER, REFERENCE };

typedef struct Frame {
  uint16_t bci, depth;
  uint16_t slots[USED_LOCALS + GENERATED_MAX_STACK];
  uint16_t jsr_bcis[MAX_REGIONS]; /* 0 if the subroutine is not in progress */
} Frame;

/* `written` and `live` have a bit for each of the used locals. */
typedef struct Step {
  uint32_t from, to, written;
} Step;

typedef struct Simulation {
  Generated generated;
  Arena *arena;
  uint8_t *code;
  LIST(Frame) states;
  LIST(Step) steps;
  uint32_t *table; /* of states, from 1 */
  uint32_t *live;
} Simulation;

static uint32_t local_at(const Simulation *s, uint32_t bci) {
  return (instruction_local(s->code, bci) - s->generated.first_local) / s->generated.local_stride;
}

static uint32_t region_called_at(const Simulation *s, uint32_t jsr_bci) {
  return s->generated.regions[branch_target(s->code, jsr_bci)];
}

/* Addresses of subroutines that are over would only multiply the states. */
static void forget_finished(const Simulation *s, Frame *frame) {
  uint32_t in_progress = s->generated.in_progress[frame->bci];
  for (uint32_t region = 0; region < MAX_REGIONS; region++) {
    if (!(in_progress >> region & 1))
      frame->jsr_bcis[region] = frame->slots[DATA_LOCALS + region] = 0;
  }
  for (uint32_t i = frame->depth; i < GENERATED_MAX_STACK; i++)
    frame->slots[USED_LOCALS + i] = OTHER;
}

static void go(Simulation *s, Step step, Frame frame, uint32_t bci) {
  frame.bci = (uint16_t)bci;
  forget_finished(s, &frame);
  uint32_t hash = 0;
  for (size_t i = 0; i < sizeof frame; i++) hash = (hash ^ ((uint8_t *)&frame)[i]) * 16777619;
  uint32_t *index = &s->table[hash % TABLE_SIZE];
  while (*index && memcmp(&s->states.items[*index - 1], &frame, sizeof frame) != 0) {
    index = &s->table[++hash % TABLE_SIZE];
  }
  if (!*index) {
    assert_true(s->states.count < TABLE_SIZE - 1);
    LIST_PUSH(s->arena, &s->states, frame);
    *index = s->states.count;
  }
  step.to = *index - 1;
  LIST_PUSH(s->arena, &s->steps, step);
}

static void push(Frame *frame, uint32_t value) {
  frame->slots[USED_LOCALS + frame->depth++] = (uint16_t)value;
}
static uint16_t pop(Frame *frame) { return frame->slots[USED_LOCALS + --frame->depth]; }

static void throw_to_handlers(Simulation *s, Step step, Frame frame) {
  frame.depth = 0;
  push(&frame, REFERENCE);
  for (uint32_t i = 0; i < s->generated.method.handlers.count; i++) {
    Handler handler = s->generated.method.handlers.items[i];
    if (frame.bci >= handler.start && frame.bci < handler.end) go(s, step, frame, handler.target);
  }
}

static void store(const Simulation *s, Step *step, Frame *frame, uint32_t slot_count) {
  uint32_t local = local_at(s, frame->bci);
  for (uint32_t i = slot_count; i-- > 0;) {
    uint16_t value = pop(frame);
    if (i > 0 && s->generated.local_stride > 1) continue;
    frame->slots[local + i] = value;
    step->written |= 1U << (local + i);
  }
}

static void execute(Simulation *s, uint32_t index) {
  Frame frame = s->states.items[index];
  Step step = {.from = index};
  uint32_t bci = frame.bci;
  uint32_t next = bci + instruction_length(s->code, bci);
  throw_to_handlers(s, step, frame);
  Opcode opcode = instruction_opcode(s->code, bci);
  switch (opcode) {
  case OP_aconst_null:
  case OP_aload: push(&frame, REFERENCE); break;
  case OP_lconst_0: push(&frame, OTHER); /* fall through */
  case OP_iconst_0: push(&frame, OTHER); break;
  case OP_astore:
  case OP_istore:
  case OP_lstore: store(s, &step, &frame, opcode == OP_lstore ? 2 : 1); break;
  case OP_pop: pop(&frame); break;
  case OP_dup_x1: {
    uint16_t top = pop(&frame);
    uint16_t second = pop(&frame);
    push(&frame, top);
    push(&frame, second);
    push(&frame, top);
    break;
  }
  case OP_ifeq:
    pop(&frame);
    go(s, step, frame, branch_target(s->code, bci));
    break;
  case OP_jsr:
    push(&frame, frame.jsr_bcis[region_called_at(s, bci)] = (uint16_t)bci); /* fall through */
  case OP_goto: next = branch_target(s->code, bci); break;
  case OP_ret: next = frame.slots[local_at(s, bci)] + 3U; break;
  case OP_athrow: return;
  default: fail_msg("opcode %u", opcode);
  }
  go(s, step, frame, next);
}

static bool loads(const Simulation *s, const Frame *frame) {
  return instruction_opcode(s->code, frame->bci) == OP_aload;
}

/* Makes the method type-safe. What is loaded is popped at once, so the states stay the same. */
static void remove_bad_loads(Simulation *s) {
  for (uint32_t i = 0; i < s->states.count; i++) {
    const Frame *frame = &s->states.items[i];
    if (!loads(s, frame) || frame->slots[local_at(s, frame->bci)] == REFERENCE) continue;
    uint32_t length = instruction_length(s->code, frame->bci);
    memset(s->code + frame->bci, OP_nop, length);
    s->code[frame->bci] = OP_aconst_null;
  }
}

static uint32_t reference_locals(const Frame *frame) {
  uint32_t locals = 0;
  for (uint32_t i = 0; i < USED_LOCALS; i++)
    locals |= (uint32_t)(frame->slots[i] == REFERENCE) << i;
  return locals;
}

/* By bci: the locals that are lost on some path, where any step from an instruction may follow any
 * step to it. A store loses a local if it ever stores something else. */
static uint32_t *find_lost_locals(const Simulation *s) {
  uint32_t *lost = ARENA_NEW(s->arena, uint32_t, MAX_GENERATED_BYTES);
  lost[0] = UINT32_MAX;
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (uint32_t i = 1; i < s->steps.count; i++) {
      Step step = s->steps.items[i];
      const Frame *from = &s->states.items[step.from], *to = &s->states.items[step.to];
      uint32_t more = (lost[from->bci] & ~step.written) | (step.written & ~reference_locals(to));
      has_changed |= (more & ~lost[to->bci]) != 0;
      lost[to->bci] |= more;
    }
  }
  return lost;
}

static void find_live_locals(Simulation *s) {
  const uint32_t *lost = find_lost_locals(s);
  s->live = ARENA_NEW(s->arena, uint32_t, s->states.count);
  for (uint32_t i = 0; i < s->states.count; i++) {
    const Frame *frame = &s->states.items[i];
    s->live[i] = ~lost[frame->bci] | (loads(s, frame) ? 1U << local_at(s, frame->bci) : 0);
  }
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (uint32_t i = s->steps.count; i-- > 1;) {
      Step step = s->steps.items[i];
      uint32_t more = s->live[step.to] & ~step.written & ~s->live[step.from];
      s->live[step.from] |= more;
      has_changed |= more != 0;
    }
  }
}

static bool map_is_exact(const Simulation *s, const RefMaps *maps, uint32_t index) {
  const Frame *frame = &s->states.items[index];
  uint32_t jsr_bcis[MAX_REGIONS];
  memset(jsr_bcis, 0xff, sizeof jsr_bcis);
  for (uint32_t region = 0; region < MAX_REGIONS; region++) {
    uint32_t jsr = frame->jsr_bcis[region];
    if (jsr) jsr_bcis[refmap_subroutine_index(maps, (Bci){branch_target(s->code, jsr)})] = jsr;
  }
  uint32_t max_locals = s->generated.method.max_locals;
  uint64_t bits[align_up(max_locals + GENERATED_MAX_STACK, 64) / 64];
  refmap_resolve(maps, (Bci){frame->bci}, jsr_bcis, bits);
  for (uint32_t i = 0; i < USED_LOCALS + (uint32_t)frame->depth; i++) {
    bool is_local = i < USED_LOCALS;
    uint32_t slot = is_local ? generated_local(&s->generated, i) : max_locals + i - USED_LOCALS;
    bool is_kept = !is_local || s->live[index] >> i & 1;
    bits[slot / 64] ^= (uint64_t)(is_kept && frame->slots[i] == REFERENCE) << slot % 64;
  }
  return !bits[0] && !memcmp(bits, bits + 1, sizeof bits - sizeof bits[0]) &&
         refmap_stack_depth(maps, (Bci){frame->bci}) == frame->depth;
}

static void simulate(Simulation *s, unsigned seed) {
  generate_method(&s->generated, seed);
  s->arena = &s->generated.method.arena;
  s->code = s->generated.method.code.items;
  s->table = ARENA_NEW(s->arena, uint32_t, TABLE_SIZE);
  go(s, (Step){0}, (Frame){0}, 0);
  for (uint32_t i = 0; i < s->states.count; i++) execute(s, i);
  remove_bad_loads(s);
  find_live_locals(s);
}

/* Counts the states that have other live locals than the first one at the same instruction. No map
 * that depends on the instruction alone could be exact for those. */
static uint32_t count_caller_dependent(const Simulation *s) {
  uint32_t *first_at = ARENA_NEW(s->arena, uint32_t, MAX_GENERATED_BYTES); /* a state, from 1 */
  uint32_t count = 0;
  for (uint32_t i = 0; i < s->states.count; i++) {
    uint32_t *first = &first_at[s->states.items[i].bci];
    if (!*first) *first = i + 1;
    count += s->live[i] != s->live[*first - 1];
  }
  return count;
}

static uint32_t count_nested(const Simulation *s) {
  uint32_t count = 0;
  for (const Frame *frame = s->states.items; frame < s->states.items + s->states.count; frame++)
    count += frame->jsr_bcis[1] && frame->jsr_bcis[2] && frame->jsr_bcis[3];
  return count;
}

/* Counts the rets that end more than one subroutine. */
static uint32_t count_skipping(const Simulation *s) {
  uint32_t count = 0;
  for (uint32_t i = 1; i < s->steps.count; i++) {
    uint32_t from = s->states.items[s->steps.items[i].from].bci;
    const Frame *to = &s->states.items[s->steps.items[i].to];
    uint32_t ended = s->generated.in_progress[from] & ~s->generated.in_progress[to->bci];
    bool follows_jsr = to->bci >= 3 && s->code[to->bci - 3] == OP_jsr;
    count += instruction_opcode(s->code, from) == OP_ret && follows_jsr && ended & (ended - 1);
  }
  return count;
}

static void maps_match_the_simulation(UNUSED void **state) {
  uint32_t caller_dependent = 0, nested = 0, skipping = 0;
  for (unsigned seed = 1; seed <= METHOD_COUNT; seed++) {
    Simulation s = {0};
    simulate(&s, seed);
    Bytecode code = test_method_finish(&s.generated.method);
    ClassFileError error;
    const RefMaps *maps = refmap_build(&s.generated.method.home, &code, &error);
    if (!maps) fail_msg("seed %u: %s", seed, error.message);
    for (uint32_t i = 0; i < s.states.count; i++) {
      if (map_is_exact(&s, maps, i)) continue;
      refmap_print(stderr, maps);
      fail_msg("seed %u: wrong map at %u, where %#x is live", seed, s.states.items[i].bci,
               s.live[i]);
    }
    caller_dependent += count_caller_dependent(&s);
    nested += count_nested(&s);
    skipping += count_skipping(&s);
    test_method_free(&s.generated.method);
  }
  /* The generator has to go on making the hard cases. */
  print_message("%u states depend on the caller, %u are three deep, %u rets skip a level\n",
                caller_dependent, nested, skipping);
  assert_true(caller_dependent > METHOD_COUNT && nested > METHOD_COUNT &&
              skipping > METHOD_COUNT / 10);
}

static void check_edge(const FlowBlock *from, const FlowBlock *to, bool *is_header) {
  if (!from->is_reachable) return;
  assert_true(to->is_reachable);
  is_header[to->index] |= to->rank <= from->rank;
}

static void check_edges(const Flow *flow, const FlowBlock *block, bool *is_header) {
  uint16_t rows[flow->code.handler_count + 1];
  uint32_t count = flow_handlers(block, rows);
  uint32_t found = 0;
  for (uint32_t row = 0; row < flow->code.handler_count; row++) {
    Handler handler = bytecode_handler(&flow->code, row);
    if (block->end <= handler.start || block->start >= handler.end) continue;
    assert_true(block->start >= handler.start && block->end <= handler.end);
    assert_true(found < count && rows[found++] == row);
    check_edge(block, flow_handler_block(flow, row), is_header);
  }
  assert_int_equal(found, count);
  for (uint32_t i = 0; i < block->successor_count; i++)
    check_edge(block, block->successors[i], is_header);
}

static void handlers_and_loop_headers_match_a_search(UNUSED void **state) {
  for (unsigned seed = 1; seed <= METHOD_COUNT; seed++) {
    Generated generated;
    generate_method(&generated, seed);
    Bytecode code = test_method_finish(&generated.method);
    ClassFileError error;
    const Flow *flow = flow_build(&generated.method.arena, &code, &error);
    assert_non_null(flow);
    bool is_header[MAX_GENERATED_BYTES] = {0};
    for (uint32_t i = 0; i < flow->block_count; i++) check_edges(flow, &flow->blocks[i], is_header);
    for (uint32_t i = 0; i < flow->block_count; i++) {
      assert_int_equal(flow->blocks[i].is_loop_header, is_header[i]);
    }
    test_method_free(&generated.method);
  }
}

int main(void) {
  address_space_reserve(0, 0);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(maps_match_the_simulation),
      cmocka_unit_test(handlers_and_loop_headers_match_a_search),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
