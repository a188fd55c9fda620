/* Recognizes the linear functions of a loop's variables, such as the index of a stream. */
#include "jit/opt/loops/vectorizer.h"

enum { MAX_LINEAR_DEPTH = 6, MAX_FACTOR = 1 << 6 };

#define NOT_LINEAR INT64_MIN

/* What the node multiplies its first input by, or 0 if that is not a small constant. */
static int64_t factor_of(Node *node) {
  if (node->op == IR_CONVERT) return node->type == TYPE_LONG && ir_input(node, 0)->type == TYPE_INT;
  if ((node->op != IR_MULTIPLY && node->op != IR_SHIFT_LEFT) || !ir_is_constant(ir_input(node, 1)))
    return 0;
  int64_t bits = node->inputs[1]->bits;
  if (bits < 0 || bits > (node->op == IR_MULTIPLY ? MAX_FACTOR : __builtin_ctz(MAX_FACTOR)))
    return 0;
  return node->op == IR_MULTIPLY ? bits : 1 << bits;
}

/* What each iteration adds to the node, unless an int wraps before it is widened; or NOT_LINEAR. */
static int64_t slope_within(const Vectorizer *v, Node *node, uint32_t depth) {
  if (loop_step_of(v->loop, node)) return loop_step_of(v->loop, node);
  if (loop_is_invariant(v->loop, node)) return 0;
  bool is_sum = node->op == IR_ADD || node->op == IR_SUBTRACT;
  if (depth == 0 || type_is_floating(node->type) || (!is_sum && !factor_of(node)))
    return NOT_LINEAR;
  int64_t left = slope_within(v, ir_input(node, 0), depth - 1);
  int64_t right = is_sum ? slope_within(v, ir_input(node, 1), depth - 1) : 0;
  if (left == NOT_LINEAR || right == NOT_LINEAR || (left && right)) return NOT_LINEAR;
  return node->op == IR_SUBTRACT ? left - right : is_sum ? left + right : left * factor_of(node);
}

bool is_linear(const Vectorizer *v, Node *node) {
  return slope_within(v, node, MAX_LINEAR_DEPTH) != NOT_LINEAR;
}

bool moves_by(Vectorizer *v, Node *node, int64_t step) {
  int64_t slope = slope_within(v, node, MAX_LINEAR_DEPTH);
  if (!v->direction && (slope == step || slope == -step)) v->direction = (int32_t)(slope / step);
  return v->direction && slope == v->direction * step;
}
