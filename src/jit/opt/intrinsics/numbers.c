/* Intrinsics of Math and of the classes of numbers. */
#include "jit/opt/intrinsics/intrinsics.h"

#include "base/options.h"
#include "jit/deopt/boxes.h"
#include "runtime/arithmetic.h"

#include <math.h>
#include <string.h>

static Node *operation(Builder *b, const Invocation *call, int op) {
  if (!ir_is_supported(op, call->arguments[0]->type)) return NULL;
  Node *node = ir_new(b->graph, op, call->result, call->count);
  memcpy(node->inputs, call->arguments, call->count * sizeof(Node *));
  return put(&b->at, node);
}

/* The product fits if its upper half is only the sign of the lower. Java's own code divides. */
static Node *multiply_exactly(Builder *b, const Invocation *call, UNUSED int variant) {
  Node *left = call->arguments[0], *right = call->arguments[1];
  if (right->type != TYPE_LONG || !ir_is_supported(IR_MULTIPLY_HIGH, TYPE_LONG) || !may_guard(b))
    return NULL;
  Node *product = put_binary(&b->at, IR_MULTIPLY, left, right);
  Node *sign = put_with_constant(&b->at, IR_SHIFT_RIGHT, product, 63);
  require(b, predicate(put_binary(&b->at, IR_MULTIPLY_HIGH, left, right), IF_EQUAL, sign));
  return product;
}

#define X(name) LIBM_##name,
enum { LIBM_FUNCTIONS(X) LIBM_pow };
#undef X

#define X(name) java_##name,
static const void *const libm[] = {LIBM_FUNCTIONS(X) java_power};
#undef X

static Node *call_libm(Builder *b, const Invocation *call, int function) {
  if (options.count) return NULL; /* it uses StrictMath */
  Node *base = call->arguments[0];
  if (function == LIBM_pow && ir_is_value(call->arguments[1], (Value){.d = 2}.j))
    return put_binary(&b->at, IR_MULTIPLY, base, base);
  return put_leaf(&b->at, TYPE_DOUBLE, (LeafCall){.function = libm[function]}, call->arguments,
                  call->count);
}

static Node *box(Builder *b, const Invocation *call, UNUSED int variant) {
  Class *class = call->method->holder;
  Object *cache = box_cache(class);
  if (!cache) return NULL;
  Node *node = ir_new(b->graph, IR_BOX, TYPE_REFERENCE, 3);
  node->inputs[BOX_CLASS] = ir_word(b->graph, class);
  node->inputs[BOX_VALUE] = call->arguments[0];
  node->inputs[BOX_CACHE] = compilation_object(b->compilation, cache);
  node->state = state_before(b);
  put_as_is(&b->at, node);
  facts_add(b->graph, NULL, node, (Fact){.class = class, .is_exact = true, .is_not_null = true});
  return node;
}

#define LIBM_METHOD(name) {"java/lang/Math", #name, call_libm, LIBM_##name},

#define INTEGER_METHODS(class)                                        \
  {class, "bitCount", operation, IR_BIT_COUNT},                       \
      {class, "numberOfLeadingZeros", operation, IR_LEADING_ZEROS},   \
      {class, "numberOfTrailingZeros", operation, IR_TRAILING_ZEROS}, \
      {class, "reverseBytes", operation, IR_REVERSE_BYTES}, {class, "valueOf", box, 0},

const Intrinsic intrinsics_numbers[] = {
    {"java/lang/Math", "abs", operation, IR_ABS},
    {"java/lang/Math", "min", operation, IR_MIN},
    {"java/lang/Math", "max", operation, IR_MAX},
    {"java/lang/Math", "sqrt", operation, IR_SQRT},
    {"java/lang/StrictMath", "sqrt", operation, IR_SQRT},
    {"java/lang/Math", "floor", operation, IR_FLOOR},
    {"java/lang/Math", "ceil", operation, IR_CEIL},
    {"java/lang/Math", "rint", operation, IR_RINT},
    {"java/lang/Math", "fma", operation, IR_FUSED_MULTIPLY_ADD},
    {"java/lang/Math", "multiplyHigh", operation, IR_MULTIPLY_HIGH},
    {"java/lang/Float", "floatToRawIntBits", operation, IR_REINTERPRET},
    {"java/lang/Float", "intBitsToFloat", operation, IR_REINTERPRET},
    {"java/lang/Double", "doubleToRawLongBits", operation, IR_REINTERPRET},
    {"java/lang/Double", "longBitsToDouble", operation, IR_REINTERPRET},
    {"java/lang/Math", "multiplyExact", multiply_exactly, 0},
    LIBM_FUNCTIONS(LIBM_METHOD) LIBM_METHOD(pow) INTEGER_METHODS("java/lang/Integer")
        INTEGER_METHODS("java/lang/Long"){0},
};
