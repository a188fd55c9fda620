/* The passes over loops, and what they share: invariance, the preheader and counted loops. A check
 * that moves before a loop deoptimizes to the loop's start, and stays in the loop when the method
 * is compiled again after that. */
#pragma once

#include "jit/opt/fold/cursor.h"

static inline IrBlock *loop_preheader(const Loop *loop) {
  return loop->header->predecessors.items[0];
}

static inline bool loop_is_invariant(const Loop *loop, const Node *node) {
  return !node || !node->block || !ir_is_in_loop(node->block, loop);
}

/* How often the header runs each time that the loop is entered. */
static inline float loop_trips(const Loop *loop) {
  return loop->header->frequency / MAX(loop_preheader(loop)->frequency, 1e-20F);
}

/* Whether every full iteration passes through `block`. */
bool loop_always_runs(const Loop *loop, const IrBlock *block);

/* The block before a loop, where code goes that is to run once. */
typedef struct Preheader {
  Cursor at;
  const Loop *loop;
  FrameState *state; /* at the loop's start; NULL until a check needs it */
} Preheader;

/* Code put here records value ranges and classes (ir/facts.h) out of order. So call facts_forget
 * first, and again before any later use of them. */
Preheader preheader_of(Graph *graph, const Loop *loop);
/* Whether the check of the bytecode instruction that `cause` names may be made before a loop, where
 * it could fail though the instruction never would. */
bool may_check_early(DeoptCause cause);
void preheader_check(Preheader *preheader, Predicate p, DeoptCause cause);

/* A loop whose variable, an int or a long, moves by a constant until it has passed a limit. */
typedef struct CountedLoop {
  Node *variable; /* a phi */
  Node *limit;    /* invariant */
  int32_t stride;
  bool includes_limit;
  Node *test;      /* a BRANCH out of the loop, or a GUARD */
  bool tests_next; /* the test is of the variable plus the stride */
} CountedLoop;

/* What each iteration adds to `node`, if that is a phi of the header and this a constant; else 0.
 */
int32_t loop_step_of(const Loop *loop, Node *node);
bool loop_is_counted(const Loop *loop, CountedLoop *out);

static inline bool counted_loop_is_long(const CountedLoop *counted) {
  return counted->variable->type == TYPE_LONG;
}

/* As a long: the furthest value that passes the test. With a long limit, that may have wrapped. */
Node *counted_loop_bound(Cursor *at, const CountedLoop *counted);

/* An int or a long, as a long. */
static inline Node *put_widened(Cursor *at, Node *value) {
  return value->type == TYPE_LONG ? value : put_unary(at, IR_CONVERT, TYPE_LONG, value);
}

/* ---- The passes ---- */

void fully_unroll_loops(Graph *graph);
void hoist_invariants(Graph *graph);
void predicate_range_checks(Graph *graph);
void skip_empty_loops(Graph *graph);
/* No input may be a replaced node that only forwards to its replacement. */
void unroll_loops(Graph *graph);
void remove_needless_polls(Graph *graph);
/* This pass comes after the last simplify, from which it would hide the constants. */
void hoist_constants(Graph *graph);
