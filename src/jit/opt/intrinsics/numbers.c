/* The optimizer's intrinsics for Math and for boxing. NULL leaves the call as it is. */
#include "base/options.h"
#include "jit/deopt/boxes.h"
#include "jit/opt/intrinsics/intrinsics.h"
#include "runtime/arithmetic.h"

#include <math.h>

Node *intrinsic_node(Builder *b, const Invocation *call, Operation op) {
  if (!ir_is_supported(op, call->arguments[0]->type)) return NULL;
  return put(&b->at, ir_new_with(b->graph, op, call->result, call->arguments, call->count));
}

/* The product fits if its upper half is only the sign of the lower. Else `require` deoptimizes, and
 * `may_guard` is false from then on. Java's own code divides. */
Node *intrinsic_multiply_exact(Builder *b, const Invocation *call) {
  Node *left = call->arguments[0], *right = call->arguments[1];
  if (right->type != TYPE_LONG || !ir_is_supported(IR_MULTIPLY_HIGH, TYPE_LONG) || !may_guard(b))
    return NULL;
  Node *product = put_binary(&b->at, IR_MULTIPLY, left, right);
  Node *sign = put_with_constant(&b->at, IR_SHIFT_RIGHT, product, 63);
  require(b, predicate(put_binary(&b->at, IR_MULTIPLY_HIGH, left, right), IF_EQUAL, sign));
  return product;
}

Node *intrinsic_libm(Builder *b, const Invocation *call, const void *function) {
  if (options.count) return NULL; /* a counting run uses StrictMath */
  return put_leaf(&b->at, TYPE_DOUBLE, (LeafCall){.function = function}, call->arguments,
                  call->count);
}

Node *intrinsic_pow(Builder *b, const Invocation *call) {
  Node *base = call->arguments[0];
  bool squares = !options.count && ir_is_value(call->arguments[1], (Value){.d = 2}.j);
  return squares ? put_binary(&b->at, IR_MULTIPLY, base, base)
                 : intrinsic_libm(b, call, java_power);
}

/* Only Integer and Long have an IR_BOX. The parser inlines the other classes' valueOf. */
Node *intrinsic_box(Builder *b, const Invocation *call) {
  Class *class = call->method->holder;
  Type type = box_field(class)->type;
  Object *cache = type == TYPE_INT || type == TYPE_LONG ? box_cache(class) : NULL;
  if (!cache) return NULL;
  Node *node = IR_NODE(b->graph, IR_BOX, TYPE_REFERENCE, ir_word(b->graph, class),
                       call->arguments[0], compilation_object(b->compilation, cache));
  node->state = state_before(b);
  put_as_is(&b->at, node);
  facts_add(b->graph, NULL, node, (Fact){.class = class, .is_exact = true, .is_not_null = true});
  return node;
}
