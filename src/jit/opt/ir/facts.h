/* What is known of values: the range of a number, the class of a reference, how two values compare.
 *
 * A fact hangs on its node, and holds in the blocks that a certain one dominates. The builder and
 * the passes go through the graph in order and note facts as they meet them, so a fact is never
 * seen from a point before its cause. For the same reason each pass starts by forgetting all facts
 * but the lasting ones, which hold wherever the node does. */
#pragma once

#include "jit/opt/ir/ir.h"

typedef struct Fact {
  struct Fact *next;
  const IrBlock *from; /* NULL if it holds wherever the node does */
  union {
    struct { /* an int or long */
      int64_t min, max;
    };
    struct {        /* a reference */
      Class *class; /* of which it is an instance unless null; NULL if unknown */
      bool is_exact, is_not_null;
      uint8_t stable_depth; /* how many dimensions of a constant array are @Stable */
    };
  };
  /* If there is an `other`, the fact is only that comparing with it has one of these outcomes. */
  Node *other;
  uint8_t outcomes;
} Fact;

/* A comparison of two values. */
typedef struct Predicate {
  Node *left, *right;
  uint8_t comparison; /* a Comparison */
  bool holds_if_unordered;
} Predicate;

typedef enum Verdict { VERDICT_UNKNOWN, VERDICT_HOLDS, VERDICT_FAILS } Verdict;

static inline Predicate predicate(Node *left, Comparison comparison, Node *right) {
  return (Predicate){left, right, (uint8_t)comparison, false};
}

/* The test that a GUARD, BRANCH or SELECT makes. */
static inline Predicate predicate_of(Node *node) {
  return (Predicate){ir_input(node, 0), ir_input(node, 1), node->test.comparison,
                     node->test.holds_if_unordered};
}

static inline void predicate_apply(Predicate p, Node *node) {
  node->inputs[0] = p.left;
  node->inputs[1] = p.right;
  node->test.comparison = p.comparison;
  node->test.holds_if_unordered = p.holds_if_unordered;
}

static inline Predicate predicate_negate(Predicate p) {
  return (Predicate){p.left, p.right, (uint8_t)comparison_negate(p.comparison),
                     type_is_floating(p.left->type) && !p.holds_if_unordered};
}

/* The same test, with its sides exchanged. */
Predicate predicate_mirror(Predicate p);

/* The whole range of an integer type, small ones included; nothing for the others. */
Fact fact_of_type(Type type);
/* What is known of a value of which either `a` or `b` holds, as at a phi. */
Fact fact_either(Type type, Fact a, Fact b);
Fact facts_at(const IrBlock *at, const Node *node);
/* Adds to what is known in the blocks that `from` dominates or, if that is NULL, for good. */
void facts_add(Graph *graph, const IrBlock *from, Node *node, Fact fact);
/* Notes that `p` holds from here on. */
void facts_learn(Graph *graph, const IrBlock *from, Predicate p);
Verdict facts_decide(const IrBlock *at, Predicate p);
/* What follows for a new node from the facts of its inputs. */
Fact facts_derive(const IrBlock *at, const Node *node);
void facts_forget(Graph *graph);

/* The object whose Class `node` is, or NULL. */
Node *facts_object_of_class(const Node *node);

static inline Class *constant_class(const Node *node) {
  return ir_is_constant(node) ? meta_address((MetaRef)node->bits) : NULL;
}
