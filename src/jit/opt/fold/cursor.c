/* Inserts ("puts") nodes at a place in the graph, after simplifying and value-numbering them. */
#include "jit/opt/fold/cursor.h"

#include "base/jdk_version.h"
#include "jit/opt/fold/proofs.h"

static Node *fold(Cursor *at, Node *node) {
  switch (node->op) {
  case IR_ADD ... IR_COMPARE: return fold_constants(at->graph, node) ?: fold_arithmetic(at, node);
  case IR_SELECT: return fold_select(at, node);
  case IR_IS_SUBTYPE: return fold_subtype_test(at, node);
  case IR_IS_INSTANCE: return fold_instance_test(at, node);
  case IR_VECTOR_UNBOX: return fold_unboxing(node);
  case IR_LOAD: fold_address(at, node); return fold_load(at, node);
  case IR_STORE: fold_address(at, node); return NULL;
  default: return NULL;
  }
}

void put_as_is(Cursor *at, Node *node) {
  if (at->before) { /* else at the end of the block */
    ir_insert_before(at->before, node);
  } else {
    ir_append(at->block, node);
  }
}

Node *put(Cursor *at, Node *node) { /* a fixed location is memory that never changes */
  Node *simpler = fold(at, node);
  if (simpler) return simpler;
  bool is_numbered = ir_is(node, IR_PURE) || node->op == IR_PROOF ||
                     (node->op == IR_LOAD && location_is_fixed(node->access.location));
  Node *earlier = is_numbered ? node_table_find(&at->values, node, at->block) : NULL;
  if (!earlier) {
    proof_attach(at, node); /* ties it to a PROOF node, which marks where its checks have passed */
    put_as_is(at, node);
    if (is_numbered) node_table_add(&at->values, at->graph->arena, node);
  }
  Node *result = earlier ?: node;
  if (node->op == IR_PROOF) {
    proof_learn(at, result);
  } else if (is_numbered || node->op == IR_LOAD) {
    facts_add(at->graph, at->block, result, facts_derive(at->block, node));
  }
  return result;
}

Node *put_binary(Cursor *at, Operation op, Node *left, Node *right) {
  return put(at, IR_NODE(at->graph, op, op == IR_IS_SUBTYPE ? TYPE_INT : left->type, left, right));
}

Node *put_with_constant(Cursor *at, Operation op, Node *left, int64_t right) {
  bool is_shift = (op >= IR_SHIFT_LEFT && op <= IR_SHIFT_RIGHT_UNSIGNED) || op == IR_ROTATE_RIGHT;
  return put_binary(at, op, left, ir_constant(at->graph, is_shift ? TYPE_INT : left->type, right));
}

Node *put_unary(Cursor *at, Operation op, Type type, Node *value) {
  return put(at, IR_NODE(at->graph, op, type, value));
}

Node *put_narrow(Cursor *at, Type small_type, Node *value) {
  if (small_type == type_on_stack(small_type)) return value;
  if (small_type == TYPE_BOOLEAN) {
    bool is_boolean =
        value->op == IR_LOAD && value->access.type == TYPE_BOOLEAN && !value->access.is_raw;
    return is_boolean ? value : put_with_constant(at, IR_AND, value, 1);
  }
  Node *node = IR_NODE(at->graph, IR_NARROW, TYPE_INT, value);
  node->small_type = (uint8_t)small_type;
  return put(at, node);
}

Node *put_select(Cursor *at, Predicate p, Node *if_holds, Node *if_not) {
  Node *node = IR_NODE(at->graph, IR_SELECT, if_holds->type, p.left, p.right, if_holds, if_not);
  predicate_apply(p, node);
  return put(at, node);
}

Node *put_is_instance(Cursor *at, Node *object, Node *class, bool includes_null) {
  Node *node = IR_NODE(at->graph, IR_IS_INSTANCE, TYPE_INT, object, class);
  node->includes_null = includes_null;
  return put(at, node);
}

Node *put_boolean(Cursor *at, Predicate p) {
  return put_select(at, p, int_constant(at, 1), int_constant(at, 0));
}

Node *put_load(Cursor *at, Type type, Node *base, Node *index, Access access) {
  Node *node = IR_NODE(at->graph, IR_LOAD, type, base, index);
  node->access = access;
  return put(at, node);
}

void put_store(Cursor *at, Node *base, Node *index, Access access, Node *value) {
  Node *node = IR_NODE(at->graph, IR_STORE, TYPE_VOID, base, index, value);
  node->access = access;
  node->access.needs_barrier = access.type == TYPE_REFERENCE && !ir_is_constant(value);
  put(at, node);
}

Node *put_class_of(Cursor *at, Node *object) {
  return put_load(at, TYPE_WORD, object, NULL,
                  access_of_metadata(TYPE_INT, offsetof(Object, shape), LOCATION_CLASS));
}

Node *put_length_of(Cursor *at, Node *array) {
  return put_load(at, TYPE_INT, array, NULL,
                  access_of_metadata(TYPE_INT, offsetof(Array, length), LOCATION_LENGTH));
}

Node *put_component_of(Cursor *at, Node *class) {
  return put_load(at, TYPE_WORD, class, NULL,
                  access_of_metadata(TYPE_WORD, offsetof(Class, component), LOCATION_FIXED));
}

Node *put_leaf(Cursor *at, Type type, LeafCall leaf, Node *const *arguments, uint32_t count) {
  Node *node = ir_new_with(at->graph, IR_CALL_LEAF, type, arguments, count);
  node->leaf = leaf;
  put_as_is(at, node);
  return node;
}

void put_fence(Cursor *at, Fence fence) {
  Node *node = ir_new(at->graph, IR_FENCE, TYPE_VOID, 0);
  node->fence = (uint8_t)fence;
  put_as_is(at, node);
}

void put_guard(Cursor *at, Predicate p, DeoptCause cause, FrameState *state) {
  Node *node = ir_new(at->graph, IR_GUARD, TYPE_VOID, 2);
  predicate_apply(p, node);
  node->test.cause = cause;
  node->state = state;
  put_as_is(at, node);
  facts_learn(at->graph, at->block, p);
}

Node *put_thread(Cursor *at) { return put(at, ir_new(at->graph, IR_THREAD, TYPE_WORD, 0)); }
Node *put_carrier(Cursor *at) { return put(at, ir_new(at->graph, IR_CARRIER, TYPE_WORD, 0)); }

Predicate is_array_class(Cursor *at, Node *class) {
  return predicate(put_component_of(at, class), IF_NOT_EQUAL, zero_constant(at, TYPE_WORD));
}
