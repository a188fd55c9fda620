/* Builds guards, which deoptimize if their test fails, and the frame states that they resume at. */
#include "jit/opt/build/builder.h"

/* ---- States ---- */

FrameState *capture_state(Builder *b, Scope *scope, ResumeMode resume, uint32_t bci,
                          uint32_t depth) {
  uint32_t frame_slots = scope->local_count + depth;
  FrameState *state = ir_new_state(b->graph, frame_slots + scope->profile->state->subroutine_count);
  state->caller = scope->caller_state;
  state->method = scope->method;
  state->site_counts.chain = scope->chain; /* the inlined calls, for a counting run */
  state->bci = (uint16_t)bci;
  state->resume = (uint8_t)resume;
  SlotSet live = live_locals_at(scope->profile, bci);
  for (uint32_t slot = 0; slot < frame_slots; slot++) {
    bool is_live = slot >= scope->local_count || resume == RESUME_ENTRY || slot_set_has(live, slot);
    if (is_live) state->values[slot] = scope->slots[slot];
  }
  for (const SubroutineCall *call = scope->subroutine; call; call = call->outer) {
    Node **hidden = &state->values[frame_slots + call->index];
    if (!*hidden) *hidden = int_constant(&b->at, call->jsr_bci);
  }
  state->values[state->slot_count] = scope->lock;
  return state;
}

FrameState *state_before(Builder *b) { /* resumes at the current instruction */
  Scope *s = b->scope;
  if (!s->state_before) s->state_before = capture_state(b, s, RESUME_AT, s->bci, s->depth_before);
  return s->state_before;
}

FrameState *state_after(Builder *b) { /* resumes as the current instruction ends */
  return capture_state(b, b->scope, RESUME_AFTER, b->scope->bci, b->scope->depth);
}

Node *put_with_state(Builder *b, Operation op, Node *input, FrameState *state) {
  Node *node =
      ir_new_with(b->graph, op, op == IR_NEW ? TYPE_REFERENCE : TYPE_VOID, &input, !!input);
  node->state = state;
  put_as_is(&b->at, node);
  return node;
}

/* ---- Guards ---- */

static DeoptCause current_cause(const Builder *b, DeoptReason reason) {
  return (DeoptCause){meta_ref(b->scope->method), (uint16_t)b->scope->bci, (uint8_t)reason};
}

bool has_failed(const Builder *b, DeoptReason reason) {
  return speculation_has_failed(b->scope->profile->state, (Bci){b->scope->bci}, reason);
}

void put_deoptimize(Builder *b, DeoptReason reason) {
  put_with_state(b, IR_DEOPTIMIZE, NULL, state_before(b))->test.cause = current_cause(b, reason);
  enter_dead_block(b, b->at.block);
}

void guard(Builder *b, Predicate p, DeoptReason reason) {
  Verdict verdict = fold_predicate(&b->at, &p);
  if (verdict == VERDICT_FAILS) put_deoptimize(b, reason);
  if (!verdict) put_guard(&b->at, p, current_cause(b, reason), state_before(b)); /* undecided */
}

/* Moves the cursor to `block`, or to a dead block if that is NULL. */
static void resume_in(Builder *b, IrBlock *block, IrBlock *otherwise_after) {
  b->at.block = block;
  if (!block) enter_dead_block(b, otherwise_after);
}

void check(Builder *b, Predicate p, DeoptReason reason, ThrowCall throw_call) {
  if (!has_failed(b, reason)) { /* once it has deoptimized here, the throw is compiled */
    guard(b, p, reason);
    return;
  }
  Fork fork = fork_on(b, p, 1 - THROW_PROBABILITY);
  if (fork.fails) {
    b->at.block = fork.fails;
    put_failed_check(b, throw_call);
  }
  resume_in(b, fork.holds, fork.fails);
}

void check_not_null(Builder *b, Node *object) {
  if (facts_at(b->at.block, object).is_not_null) return;
  check(b, predicate(object, IF_NOT_EQUAL, null_constant(b)), DEOPT_NULL_CHECK,
        (ThrowCall){.function = CALL_slow_throw_null});
}

/* A class's initializer may run long enough for its code to be optimized. */
void check_initialized(Builder *b, const Class *class) {
  bool is_own = class == current_class(b) && method_is_static(b->scope->method);
  if (is_own || class_is_initialized(class)) return;
  if (LOAD_ACQUIRE(&class->state) != CLASS_INITIALIZING) {
    put_deoptimize(b, DEOPT_UNLINKED);
    return;
  }
  Cursor *at = &b->at;
  Node *base = ir_word(b->graph, class), *thread = put_carrier(at);
  Node *initializer =
      put_load(at, TYPE_WORD, base, NULL,
               access_of_metadata(TYPE_WORD, offsetof(Class, initializer), LOCATION_ANY));
  Paths ready = path_if(b, predicate(initializer, IF_EQUAL, thread), 0.5F, NULL);
  Node *state = put_load(at, TYPE_INT, base, NULL,
                         access_of_metadata(TYPE_BYTE, offsetof(Class, state), LOCATION_ANY));
  guard(b, predicate(state, IF_EQUAL, int_constant(at, CLASS_INITIALIZED)), DEOPT_UNLINKED);
  if (masm_needs_fence(FENCE_ACQUIRE)) put_fence(at, FENCE_ACQUIRE);
  add_path(b, &ready, NULL);
  merge_values(b, &ready, TYPE_VOID);
}
