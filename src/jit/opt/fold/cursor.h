/* A cursor is a place in the graph where nodes are inserted ("put"). Each node is first folded by
 * the rules of this folder, and then value-numbered against the nodes that dominate it. So the
 * parser and the passes share all their rules. A rule must keep the node's type, give something
 * strictly simpler, and preserve Java's exceptions and the program's counts. */
#pragma once

#include "jit/opt/ir/facts.h"
#include "jit/opt/ir/locations.h"
#include "jit/opt/ir/node_table.h"

typedef struct Cursor {
  Graph *graph;
  IrBlock *block;
  Node *before;     /* NULL for the end of the block */
  NodeTable values; /* all that has been put, so cursors move through a graph in order */
} Cursor;

/* Inserts `node`, which must be safe at the cursor. Returns it, or a simpler or earlier equal. */
Node *put(Cursor *at, Node *node);
/* Inserts the node with no folding or numbering. */
void put_as_is(Cursor *at, Node *node);
/* The result has the type of `left`, unless it always is an int. */
Node *put_binary(Cursor *at, Operation op, Node *left, Node *right);
/* The constant has the type of `left`, or is the count of a shift. */
Node *put_with_constant(Cursor *at, Operation op, Node *left, int64_t right);
Node *put_unary(Cursor *at, Operation op, Type type, Node *value);
Node *put_narrow(Cursor *at, Type small_type, Node *value);
Node *put_select(Cursor *at, Predicate p, Node *if_holds, Node *if_not);
/* 1 if `p` holds, else 0. */
Node *put_boolean(Cursor *at, Predicate p);
Node *put_is_instance(Cursor *at, Node *object, Node *class, bool includes_null);
Node *put_load(Cursor *at, Type type, Node *base, Node *index, Access access);
void put_store(Cursor *at, Node *base, Node *index, Access access, Node *value);
/* These load the Class of an object and the length of an array, which must not be null. */
Node *put_class_of(Cursor *at, Node *object);
Node *put_length_of(Cursor *at, Node *array);
/* Loads the component of a Class, which is zero unless it is an array class. */
Node *put_component_of(Cursor *at, Node *class);
Predicate is_array_class(Cursor *at, Node *class);
Node *put_leaf(Cursor *at, Type type, LeafCall leaf, Node *const *arguments, uint32_t count);
/* The Thread as the base of a load or store, and for any other use. */
Node *put_thread(Cursor *at);
Node *put_carrier(Cursor *at);
void put_fence(Cursor *at, Fence fence);
/* The caller has already found that fold_predicate cannot decide `p`. */
void put_guard(Cursor *at, Predicate p, DeoptCause cause, FrameState *state);

static inline Node *int_constant(const Cursor *at, int64_t value) {
  return ir_constant(at->graph, TYPE_INT, value);
}

static inline Node *zero_constant(const Cursor *at, Type type) {
  return ir_constant(at->graph, type, 0);
}

/* ---- The rules. Each returns something simpler, or NULL, and may improve `node` in place. ---- */

Node *fold_constants(Graph *graph, const Node *node);
Node *fold_arithmetic(Cursor *at, Node *node);
Node *fold_division(Cursor *at, Node *node);
Node *fold_load(Cursor *at, Node *node);
Node *fold_unboxing(Node *node);
Node *fold_subtype_test(Cursor *at, Node *node);
Node *fold_instance_test(Cursor *at, Node *node);
Node *fold_select(Cursor *at, Node *node);
void fold_address(Cursor *at, Node *node);
/* Simplifies the test, and decides it if it can. */
Verdict fold_predicate(Cursor *at, Predicate *p);
