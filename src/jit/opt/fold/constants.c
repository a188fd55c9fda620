/* Constant folding: computes an operation whose inputs are all constants, as Java would. */
#include "jit/opt/fold/cursor.h"

#include <math.h>

/* An int comes sign-extended, and is cut to size by ir_constant. */
static bool integer_result(const Node *node, int64_t a, int64_t b, int64_t *result) {
  bool is_int = node->inputs[0]->type == TYPE_INT;
  uint32_t width = is_int ? 32 : 64, count = (uint32_t)b & (width - 1);
  uint64_t bits = is_int ? (uint32_t)a : (uint64_t)a;
  switch (node->op) {
  case IR_ADD: *result = (int64_t)(bits + (uint64_t)b); return true;
  case IR_SUBTRACT: *result = (int64_t)(bits - (uint64_t)b); return true;
  case IR_MULTIPLY: *result = (int64_t)(bits * (uint64_t)b); return true;
  case IR_DIVIDE: *result = b == 0 || b == -1 ? (int64_t)-bits : a / b; return b != 0;
  case IR_REMAINDER: *result = b == 0 || b == -1 ? 0 : a % b; return b != 0;
  case IR_SHIFT_LEFT: *result = (int64_t)(bits << count); return true;
  case IR_SHIFT_RIGHT: *result = a >> count; return true;
  case IR_SHIFT_RIGHT_UNSIGNED: *result = (int64_t)(bits >> count); return true;
  case IR_AND: *result = a & b; return true;
  case IR_OR: *result = a | b; return true;
  case IR_XOR: *result = a ^ b; return true;
  case IR_ROTATE_RIGHT:
    *result = (int64_t)(bits >> count | bits << (-count & (width - 1)));
    return true;
  case IR_MIN: *result = MIN(a, b); return true;
  case IR_MAX: *result = MAX(a, b); return true;
  case IR_NEGATE: *result = (int64_t)-bits; return true;
  case IR_ABS: *result = a < 0 ? (int64_t)-bits : a; return true;
  case IR_BIT_COUNT: *result = __builtin_popcountll(bits); return true;
  case IR_LEADING_ZEROS: *result = bits ? __builtin_clzll(bits) - (64 - width) : width; return true;
  case IR_TRAILING_ZEROS: *result = bits ? (uint32_t)__builtin_ctzll(bits) : width; return true;
  case IR_COMPARE: *result = (a > b) - (a < b); return true;
  case IR_NARROW:
    *result = node->small_type == TYPE_BYTE   ? (int8_t)a
              : node->small_type == TYPE_CHAR ? (uint16_t)a
                                              : (int16_t)a;
    return true;
  case IR_CONVERT:
    *result = node->type == TYPE_FLOAT    ? (Value){.f = (float)a}.i
              : node->type == TYPE_DOUBLE ? (Value){.d = (double)a}.j
                                          : a;
    return true;
  default: return false;
  }
}

static int64_t saturate(Type type, double value) {
  Fact all = fact_of_type(type); /* the type's range */
  if (isnan(value)) return 0;
  return value <= (double)all.min ? all.min : value >= (double)all.max ? all.max : (int64_t)value;
}

/* Floats are computed as doubles: with over twice the precision, rounding twice does no harm. Which
 * NaN an operation gives is left to the processor. */
static Node *floating_result(Graph *graph, const Node *node, double a, double b) {
  double result = NAN;
  switch (node->op) {
  case IR_ADD: result = a + b; break;
  case IR_SUBTRACT: result = a - b; break;
  case IR_MULTIPLY: result = a * b; break;
  case IR_DIVIDE: result = a / b; break;
  case IR_NEGATE: result = -a; break;
  case IR_SQRT: result = a >= 0 ? sqrt(a) : NAN; break;
  case IR_COMPARE:
    return ir_constant(graph, TYPE_INT, isunordered(a, b) ? node->unordered : (a > b) - (a < b));
  case IR_CONVERT:
    if (!type_is_floating(node->type))
      return ir_constant(graph, node->type, saturate(node->type, a));
    result = a;
    break;
  default: break;
  }
  if (isnan(result)) return NULL;
  bool is_float = node->type == TYPE_FLOAT;
  return ir_constant(graph, node->type,
                     is_float ? (Value){.f = (float)result}.i : (Value){.d = result}.j);
}

Node *fold_constants(Graph *graph, const Node *node) {
  const Node *left = node->inputs[0], *right = node->inputs[node->input_count - 1];
  if (!ir_is_constant(left) || !ir_is_constant(right)) return NULL;
  if (node->op == IR_REINTERPRET) return ir_constant(graph, node->type, left->bits);
  if (type_is_floating(left->type))
    return floating_result(graph, node, ir_floating_value(left), ir_floating_value(right));
  int64_t result = 0;
  return integer_result(node, left->bits, right->bits, &result)
             ? ir_constant(graph, node->type, result)
             : NULL;
}
