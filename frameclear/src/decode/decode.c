/* The prologue interpreter, shared by all instruction sets.
 *
 * A compiler gives a function at most one prologue, in straight-line code but for a probe loop.
 * Shrink wrapping may put it behind branches. So the walk has three phases:
 *
 *   SEARCHING  Follow the paths from the entry to one that lowers the stack pointer.
 *   BUILDING   Interpret that path up to its next transfer of control. The stack pointer's lowest
 *              value is the frame; what moves it later is alloca or an outgoing argument.
 *   BUILT      Where leaves have a red zone, follow the paths from there to see how much of it is
 *              used. The first call shows that this is no leaf, and ends the walk.
 *
 * The unit of work is a run: instructions in address order, falling through conditional branches,
 * up to a jump, call or return. Paths through a jump table cannot be followed, so if they matter
 * the walk sweeps over all the function's runs as well.
 *
 * This executes inside the hook, perhaps on a signal stack: it calls no library, and its state is
 * under a kilobyte. */
#include "decode/paths.h"
#include "decode/registers.h"

enum { MAX_FRAME_BYTES = 1 << 30 };
#define WHOLE_RED_ZONE INT64_MIN

typedef enum { SEARCHING, BUILDING, BUILT } Phase;

/* Stack positions are offsets from the stack pointer at entry, so they are mostly negative. */
typedef struct {
  const Decoder *decoder;
  const Code *code;
  Phase phase;
  FrameVerdict verdict;
  bool is_leaf;        /* no call has been seen from within the frame */
  int64_t origin;      /* the stack pointer before the prologue */
  int64_t bottom;      /* and after it */
  int64_t saved;       /* pushes fill the frame down to here */
  int64_t lowest_used; /* in the red zone */
  int64_t probe_end;   /* the stack position last compared with the stack pointer */
  Paths paths;
  Registers registers;
} Walk;

static int64_t lower(int64_t a, int64_t b) { return a < b ? a : b; }

static void fetch(const Walk *walk, size_t pc, Effect *effect) {
  const uint8_t *bytes = walk->code->bytes + pc;
  size_t available = walk->code->size - pc;
  uint8_t padded[DECODER_LOOKAHEAD];
  if (available < sizeof padded) {
    for (size_t i = 0; i < sizeof padded; i++) padded[i] = i < available ? bytes[i] : 0;
    bytes = padded;
  }
  *effect = (Effect){0};
  walk->decoder->decode(bytes, effect);
  if (effect->length > available) effect->flow = FLOW_UNKNOWN;
}

/* One instruction. The functions that return a bool say whether the run goes on. */

static void set_stack_pointer(Walk *walk, int64_t position) {
  registers_set(&walk->registers, walk->decoder->stack_pointer, (Value){VALUE_STACK, position});
  walk->bottom = position;
}

static bool move_stack_pointer(Walk *walk, Value value, bool is_push) {
  if (value.kind != VALUE_STACK || value.number > walk->bottom) {
    if (walk->phase == SEARCHING) walk->verdict = FRAME_UNKNOWN_SIZE;
    return false; /* after a prologue, this is alloca or the epilogue */
  }
  if (value.number == walk->bottom || walk->phase == BUILT) return true;
  if (is_push && walk->saved == walk->bottom) walk->saved = value.number;
  walk->phase = BUILDING;
  set_stack_pointer(walk, value.number);
  return true;
}

static void note_comparison(Walk *walk, const Effect *effect) {
  unsigned sp = walk->decoder->stack_pointer;
  if (effect->left != sp && effect->right != sp) return;
  unsigned other = effect->left == sp ? effect->right : effect->left;
  Value value = registers_operand(&walk->registers, effect, other);
  if (value.kind == VALUE_STACK) walk->probe_end = value.number;
}

static void note_access(Walk *walk, const Effect *effect) {
  const Decoder *decoder = walk->decoder;
  if (effect->base != decoder->stack_pointer && effect->base != decoder->frame_pointer) return;
  Value base = registers_get(&walk->registers, effect->base);
  int64_t position = (int64_t)((uint64_t)base.number + (uint64_t)effect->displacement);
  if (base.kind != VALUE_STACK || position >= walk->bottom) return;
  if (effect->access == ACCESS_NEAR) position = WHOLE_RED_ZONE;
  walk->lowest_used = lower(walk->lowest_used, position);
}

/* Once the frame is built the registers stay as the prologue left them, which holds on every path
 * for the two that still matter, the stack and frame pointers. */
static bool apply(Walk *walk, const Effect *effect) {
  unsigned sp = walk->decoder->stack_pointer;
  if (effect->access != ACCESS_NONE) note_access(walk, effect);
  if (effect->clobbers >> sp & 1) return move_stack_pointer(walk, (Value){VALUE_UNKNOWN, 0}, false);
  if (effect->op == OP_COMPARE) {
    note_comparison(walk, effect);
  } else if (effect->op != OP_NONE && effect->dest == sp) {
    Value value = frameclear_evaluate(&walk->registers, effect);
    if (!move_stack_pointer(walk, value, effect->op == OP_PUSH)) return false;
  } else if (effect->op != OP_NONE && walk->phase != BUILT) {
    registers_set(&walk->registers, effect->dest, frameclear_evaluate(&walk->registers, effect));
  }
  if (walk->phase != BUILT) walk->registers.known &= ~effect->clobbers;
  return true;
}

/* -fstack-clash-protection lowers the stack pointer a page at a time until it equals a register.
 * The branch after the comparison goes back into that loop, or forward out of it. */
static bool controls_probe_loop(const Walk *walk, const Effect *effect) {
  return walk->phase == BUILDING && effect->flow == FLOW_BRANCH && walk->probe_end < walk->origin &&
         walk->probe_end <= walk->bottom;
}

/* A call without a frame is a tail call, or the hook of a function that this one has jumped to. */
static bool transfer(Walk *walk, size_t pc, const Effect *effect) {
  size_t target = pc + (size_t)effect->target;
  if ((effect->flow == FLOW_BRANCH || effect->flow == FLOW_JUMP) && target < walk->code->size)
    paths_add(&walk->paths, target);
  if (effect->flow == FLOW_INDIRECT) walk->paths.incomplete = true;
  if (effect->flow == FLOW_CALL && walk->phase == BUILT) walk->is_leaf = false;
  return effect->flow == FLOW_BRANCH;
}

/* Runs. */

static void restart_search(Walk *walk) {
  walk->phase = SEARCHING;
  walk->is_leaf = true;
  walk->saved = walk->probe_end = walk->origin;
  walk->registers.known = walk->registers.on_stack = 0;
  set_stack_pointer(walk, walk->origin);
}

/* Returns the offset after the run, or if it holds a prologue, of the instruction that ends that.
 */
static size_t walk_run(Walk *walk, size_t pc) {
  for (bool goes_on = true; goes_on && pc < walk->code->size;) {
    Effect effect;
    fetch(walk, pc, &effect);
    if (effect.flow == FLOW_UNKNOWN) {
      if (walk->phase == BUILT)
        walk->lowest_used = WHOLE_RED_ZONE;
      else
        walk->verdict = FRAME_UNKNOWN_INSTRUCTION;
      return pc + 1;
    }
    goes_on = apply(walk, &effect);
    if (controls_probe_loop(walk, &effect)) {
      set_stack_pointer(walk, walk->probe_end);
      walk->probe_end = walk->origin;
      if (effect.target > effect.length) pc += (size_t)effect.target - effect.length;
    } else if (walk->phase == BUILDING && (!goes_on || effect.flow != FLOW_NEXT)) {
      walk->is_leaf = effect.flow != FLOW_CALL;
      return pc;
    } else if (goes_on && effect.flow != FLOW_NEXT) {
      goes_on = transfer(walk, pc, &effect);
    }
    pc += effect.length;
  }
  return pc;
}

static size_t function_end(const Walk *walk) {
  size_t end = walk->code->find_end(walk->code);
  return end > walk->code->entry && end <= walk->code->size ? end : 0;
}

/* The search for a prologue that is not in the first run.
 *
 * It can meet more than one candidate: a jump may be a tail call of a function without the hook,
 * and a swept run may really execute within the frame, and push arguments. The deepest covers all.
 */

typedef struct {
  size_t start; /* of the run with the deepest candidate */
  int64_t bottom;
  bool is_ambiguous;
} Candidates;

static size_t try_run(Walk *walk, size_t start, Candidates *candidates) {
  restart_search(walk);
  size_t end = walk_run(walk, start);
  if (walk->phase == SEARCHING) return end;
  if (candidates->bottom < walk->origin && candidates->bottom != walk->bottom)
    candidates->is_ambiguous = true;
  if (walk->bottom < candidates->bottom) {
    candidates->bottom = walk->bottom;
    candidates->start = start;
  }
  return end;
}

/* A swept run may also be an epilogue, which raises the stack pointer or loads it. That is a
 * failure only if there is no prologue to account for it. */
static void sweep_for_prologue(Walk *walk, Candidates *candidates) {
  size_t end = function_end(walk);
  if (end == 0) walk->verdict = FRAME_UNKNOWN_PATHS;
  for (size_t pc = walk->code->entry; pc < end && walk->verdict != FRAME_UNKNOWN_INSTRUCTION;)
    pc = try_run(walk, pc, candidates);
  if (walk->verdict != FRAME_UNKNOWN_INSTRUCTION && candidates->bottom < walk->origin)
    walk->verdict = FRAME_UNDERSTOOD;
}

static Candidates search_branches(Walk *walk) {
  Candidates candidates = {.bottom = walk->origin};
  int64_t lowest_used = walk->lowest_used;
  for (size_t pc; walk->verdict == FRAME_UNDERSTOOD && paths_take(&walk->paths, &pc);) {
    paths_mark_walked(&walk->paths, pc, try_run(walk, pc, &candidates));
    if (walk->phase == SEARCHING) lowest_used = walk->lowest_used;
    walk->lowest_used = lowest_used;
  }
  if (walk->verdict == FRAME_UNDERSTOOD && walk->paths.incomplete)
    sweep_for_prologue(walk, &candidates);
  /* The red zone is in use without a frame, so the candidate may be another function's. */
  candidates.is_ambiguous |= walk->lowest_used < walk->origin;
  return candidates;
}

/* The red zone. */

static void measure_red_zone(Walk *walk, size_t pc) {
  if (!walk->is_leaf || walk->decoder->red_zone_bytes == 0) return;
  walk->phase = BUILT;
  paths_clear(&walk->paths);
  do paths_mark_walked(&walk->paths, pc, walk_run(walk, pc));
  while (walk->is_leaf && paths_take(&walk->paths, &pc));
  if (!walk->is_leaf || !walk->paths.incomplete) return;

  size_t end = function_end(walk);
  if (end == 0) walk->lowest_used = WHOLE_RED_ZONE;
  for (pc = walk->code->entry; pc < end && walk->is_leaf;) pc = walk_run(walk, pc);
}

static Frame frame_of(const Walk *walk) {
  if (walk->verdict != FRAME_UNDERSTOOD) return (Frame){.verdict = walk->verdict};
  if (walk->bottom < -MAX_FRAME_BYTES) return (Frame){.verdict = FRAME_TOO_LARGE};
  int64_t bottom = walk->bottom;
  if (walk->is_leaf && walk->lowest_used < bottom) {
    int64_t red_zone_end = bottom - walk->decoder->red_zone_bytes;
    bottom = walk->lowest_used > red_zone_end ? walk->lowest_used : red_zone_end;
  }
  return (Frame){FRAME_UNDERSTOOD, (uint32_t)-lower(bottom, 0), (uint32_t)-lower(walk->saved, 0)};
}

static Frame frame_behind_branches(Walk *walk) {
  Candidates candidates = search_branches(walk);
  restart_search(walk);
  if (walk->verdict != FRAME_UNDERSTOOD || candidates.bottom == walk->origin) return frame_of(walk);
  size_t end = walk_run(walk, candidates.start);
  if (candidates.is_ambiguous) {
    walk->saved = walk->origin;
    walk->is_leaf = true;
    walk->lowest_used = WHOLE_RED_ZONE;
  } else {
    measure_red_zone(walk, end);
  }
  return frame_of(walk);
}

Frame frameclear_decode(const Decoder *decoder, const Code *code) {
  if (code->entry >= code->size) return (Frame){.verdict = FRAME_UNKNOWN_INSTRUCTION};
  Walk walk; /* field by field, as zeroing all of it would cost as much as a short walk */
  walk.decoder = decoder;
  walk.code = code;
  walk.verdict = FRAME_UNDERSTOOD;
  walk.origin = walk.lowest_used = 0;
  paths_clear(&walk.paths);

  size_t start = code->entry;
  if (decoder->hook_pop) start += decoder->hook_pop(code, &walk.origin);
  restart_search(&walk);
  size_t end = walk_run(&walk, start);
  if (walk.verdict != FRAME_UNDERSTOOD) return frame_of(&walk);
  if (walk.phase == SEARCHING) {
    paths_mark_walked(&walk.paths, start, end);
    return frame_behind_branches(&walk);
  }
  measure_red_zone(&walk, end);
  return frame_of(&walk);
}
