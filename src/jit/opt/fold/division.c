/* Division by a constant, as multiplication by its inverse: Granlund and Montgomery, "Division by
 * invariant integers using multiplication", section 5. That hides the result's range, so it waits
 * for the last pass. */
#include "jit/opt/fold/cursor.h"

/* The quotient by a divisor above 2 that is no power of two, rounded down. */
static Node *floor_quotient(Cursor *at, Node *dividend, uint64_t divisor) {
  uint32_t log = 64 - (uint32_t)__builtin_clzll(divisor);
  if (dividend->type == TYPE_INT) {
    int64_t inverse = (int64_t)((1ULL << (31 + log)) / divisor + 1);
    Node *wide = put_unary(at, IR_CONVERT, TYPE_LONG, dividend);
    wide = put_with_constant(at, IR_MULTIPLY, wide, inverse);
    return put_unary(at, IR_CONVERT, TYPE_INT,
                     put_with_constant(at, IR_SHIFT_RIGHT, wide, 31 + log));
  }
  /* As a long, the 64-bit inverse is 2^64 too small. Adding the dividend makes up for that. */
  int64_t inverse = (int64_t)(uint64_t)(((unsigned __int128)1 << (63 + log)) / divisor + 1);
  Node *high = put_with_constant(at, IR_MULTIPLY_HIGH, dividend, inverse);
  return put_with_constant(at, IR_SHIFT_RIGHT, put_binary(at, IR_ADD, high, dividend), log - 1);
}

/* NULL if the target has no better way than to divide. */
static Node *quotient(Cursor *at, Node *dividend, uint64_t divisor) {
  uint32_t width = 8U << type_size_shift(dividend->type);
  bool is_power = !(divisor & (divisor - 1));
  if (!is_power && width == 64 && !ir_is_supported(IR_MULTIPLY_HIGH, TYPE_LONG)) return NULL;
  Node *sign = facts_at(at->block, dividend).min >= 0
                   ? zero_constant(at, dividend->type)
                   : put_with_constant(at, IR_SHIFT_RIGHT, dividend, width - 1);
  if (!is_power) return put_binary(at, IR_SUBTRACT, floor_quotient(at, dividend, divisor), sign);
  uint32_t log = (uint32_t)__builtin_ctzll(divisor);
  Node *bias = put_with_constant(at, IR_SHIFT_RIGHT_UNSIGNED, sign, width - log);
  return put_with_constant(at, IR_SHIFT_RIGHT, put_binary(at, IR_ADD, dividend, bias), log);
}

Node *fold_division(Cursor *at, Node *node) {
  Node *dividend = node->inputs[0];
  int64_t divisor = node->inputs[1]->bits;
  if (divisor == 0 || divisor == fact_of_type(node->type).min) return NULL;
  uint64_t magnitude = (uint64_t)(divisor < 0 ? -divisor : divisor);
  bool is_mask = !(magnitude & (magnitude - 1)) && facts_at(at->block, dividend).min >= 0;
  if (node->op == IR_REMAINDER && (is_mask || magnitude == 1))
    return put_with_constant(at, IR_AND, dividend, (int64_t)magnitude - 1);
  if (!is_mask && magnitude != 1 && !at->graph->is_lowered) return NULL; /* not yet the last pass */
  Node *result = magnitude == 1 ? dividend : quotient(at, dividend, magnitude);
  if (!result) return NULL;
  if (node->op == IR_DIVIDE)
    return divisor < 0 ? put_unary(at, IR_NEGATE, node->type, result) : result;
  return put_binary(at, IR_SUBTRACT, dividend,
                    put_with_constant(at, IR_MULTIPLY, result, (int64_t)magnitude));
}
