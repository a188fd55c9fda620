/* Parses branches, switches, subroutines and returns. An edge never taken becomes a guard. */
#include "jit/opt/parse/parser.h"

enum { NOT_TAKEN, TAKEN };

#define NEVER_SEEN 1e-6F /* the probability of an edge that was never taken */

static void follow_from(Builder *b, IrBlock *block, uint32_t successor) {
  b->at.block = block;
  follow_edge(b, successor);
}

/* A test of a three-way comparison resumes at the comparison, whose result is then never needed. */
static void resume_at_comparison(Builder *b, Node *value) {
  Scope *s = b->scope;
  if (value->op != IR_COMPARE || s->bci == s->region->block->flow->start ||
      s->previous_bci != s->bci - 1)
    return;
  Opcode previous = s->bytes[s->previous_bci];
  if (previous < OP_lcmp || previous > OP_dcmpg) return;
  uint32_t depth = s->depth;
  push(b, value->inputs[0]);
  push(b, value->inputs[1]);
  s->state_before = capture_state(b, s, RESUME_AT, s->previous_bci, s->depth);
  s->depth = depth;
}

/* The test that ends a counted loop stays a branch even if the loop has never ended, as in code for
 * on-stack replacement: only a loop of that shape can be unrolled. */
static bool may_count_loop(const Builder *b, Predicate p) {
  const IrBlock *block = b->at.block;
  return b->scope->region->block->is_header && block->state && p.left->type == TYPE_INT &&
         p.comparison > IF_NOT_EQUAL && p.left->op == IR_PHI && p.left->block == block;
}

static void expect(Builder *b, Predicate p) {
  if (!may_count_loop(b, p)) {
    guard(b, p, DEOPT_UNREACHED);
    return;
  }
  Fork fork = fork_on(b, p, 1 - NEVER_SEEN);
  b->at.block = fork.fails;
  if (fork.fails) put_deoptimize(b, DEOPT_UNREACHED);
  b->at.block = fork.holds;
}

void parse_if(Builder *b, Opcode opcode) {
  bool is_binary = opcode_table[opcode].pop_count == 2;
  Node *right = is_binary ? pop(b) : NULL, *left = pop(b);
  Predicate p = predicate(left, comparison_of(opcode), right ?: zero_constant(&b->at, left->type));
  const float *probabilities = b->scope->region->block->probabilities; /* 0 for a pruned edge */
  if (probabilities[TAKEN] == 0 || probabilities[NOT_TAKEN] == 0) {
    bool is_taken = probabilities[TAKEN] > 0;
    if (!is_binary) resume_at_comparison(b, left);
    expect(b, is_taken ? p : predicate_negate(p));
    follow_edge(b, is_taken);
    return;
  }
  Fork fork =
      fork_on(b, p, probabilities[TAKEN] / (probabilities[TAKEN] + probabilities[NOT_TAKEN]));
  follow_from(b, fork.fails, NOT_TAKEN);
  follow_from(b, fork.holds, TAKEN);
}

/* ---- Switches ---- */

static void follow_case(Builder *b, uint32_t successor) {
  if (b->scope->region->block->probabilities[successor] == 0) put_deoptimize(b, DEOPT_UNREACHED);
  follow_edge(b, successor);
}

/* The cases that lead to one block, or all those that are left out. */
typedef struct Arm {
  const FlowBlock *target;
  uint32_t successor; /* any of them */
  float probability;
} Arm;

typedef LIST(Arm) Arms;

static uint32_t add_to_arm(Builder *b, Arms *arms, uint32_t successor) {
  const ProfiledBlock *block = b->scope->region->block;
  float probability = block->probabilities[successor];
  const FlowBlock *target = probability > 0 ? block->flow->successors[successor] : NULL;
  uint32_t index = 0;
  while (index < arms->count && arms->items[index].target != target) index++;
  if (index == arms->count) LIST_PUSH(b->graph->arena, arms, (Arm){target, successor, 0});
  arms->items[index].probability += probability;
  return index;
}

void parse_switch(Builder *b) {
  Switch cases = switch_decode(b->scope->bytes, b->scope->bci);
  Node *key = pop(b);
  Fact range = facts_at(b->at.block, key);
  Arms arms = {0};
  add_to_arm(b, &arms, cases.count);
  SwitchCase *items = ARENA_NEW(b->graph->arena, SwitchCase, cases.count);
  uint32_t count = 0;
  for (uint32_t i = 0; i < cases.count; i++) {
    int32_t value = switch_key(&cases, i);
    uint32_t arm = value >= range.min && value <= range.max ? add_to_arm(b, &arms, i) : 0;
    if (arm > 0) items[count++] = (SwitchCase){value, arm};
  }
  if (range.min == range.max || count == 0) {
    follow_case(b, arms.items[arms.count - 1].successor);
    return;
  }
  IrBlock *from = b->at.block;
  for (uint32_t i = 0; i < arms.count; i++) new_successor(b, arms.items[i].probability);
  Node *node = end_block(b, IR_SWITCH, key);
  node->cases.items = items;
  node->cases.count = count;
  for (uint32_t i = 0; i < arms.count; i++) {
    b->at.block = from->successors.items[i];
    follow_case(b, arms.items[i].successor);
  }
}

/* ---- Subroutines ----
 *
 * Control that leaves one other than by its ret stays in the copy of the scope. */

static const RefMaps *maps_of(const Scope *s) { return LOAD_ACQUIRE(&s->profile->state->maps); }

static bool is_in_progress(const Scope *s) {
  const SubroutineCall *call = s->subroutine;
  while (call && call->jsr_bci != s->bci) call = call->outer;
  return call != NULL;
}

void parse_jsr(Builder *b) {
  Scope *s = b->scope, copy = *s; /* a Scope is the abstract frame of one activation */
  uint32_t entry = branch_target(s->bytes, s->bci), next = s->region->block->flow->end;
  SubroutineCall call = {
      s->subroutine, refmap_subroutine_index(maps_of(s), (Bci){entry}), s->bci, {0}};
  if (is_in_progress(s)) b->compilation->bailout = BAILOUT_SUBROUTINES;
  put_edge_count(b, s->bci, entry);
  copy.subroutine = &call;
  b->scope = &copy;
  push(b, int_constant(&b->at, s->bci));
  start_order_at(b, entry);
  if (!b->compilation->bailout) parse_regions(b);
  b->scope = s;
  s->returns = copy.returns;
  for (uint32_t i = 0; i < call.returns.count; i++) {
    merge_frames(b, &(Paths){&call.returns.items[i], 1, 1});
    put_ret_count(b, next);
    go_to(b, s, profiled_block_at(s->profile, next));
  }
  b->at.block = NULL;
}

void parse_ret(Builder *b) {
  Scope *s = b->scope;
  SubroutineCall *call = s->subroutine;
  while (call && call->index != refmap_returns_from(maps_of(s), (Bci){s->bci})) call = call->outer;
  if (!call) b->compilation->bailout = BAILOUT_SUBROUTINES;
  add_frame_path(b, call ? &call->returns : &(Paths){0}, s);
}

/* ---- Returns ---- */

static bool has_final_field(const Class *class) {
  for (uint32_t i = 0; i < class->field_count; i++) {
    if ((class->fields[i].access & (ACC_FINAL | ACC_STATIC)) == ACC_FINAL) return true;
  }
  return false;
}

void parse_return(Builder *b) {
  Scope *s = b->scope;
  put_return_step(b);
  Type type = method_signature(s->method)->result;
  Node *value = type == TYPE_VOID ? NULL : put_narrow(&b->at, type, pop(b));
  if (s->lock) put_with_state(b, IR_UNLOCK, s->lock, state_before(b));
  /* Final fields are frozen here (JLS 17.5.1). */
  if (masm_needs_fence(FENCE_STORES) && s->method->name == SYMBOL("<init>") &&
      has_final_field(s->method->holder))
    put_fence(&b->at, FENCE_STORES);
  if (s->caller) { /* it is inlined */
    add_path(b, &s->returns, value);
  } else {
    end_block(b, IR_RETURN, value);
  }
}
