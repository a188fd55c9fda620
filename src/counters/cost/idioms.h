/* The shapes of code that an optimizer treats specially: counted loops, vector loops, and branches
 * that need not branch. Like operations.h, these are estimates from one method's own code. */
#pragma once

#include "counters/cost/operations.h"

/* Whether `sum` is `value` plus or less something that its loop does not change. Such a step holds
 * nothing up, as an unrolled loop takes several at once. */
bool idiom_is_step(const Operations *operations, const Operation *sum, const Operation *value);
/* It does not if the index follows a loop's counter. A parameter is taken to be a caller's. */
bool idiom_needs_bounds_check(const Operations *operations, const Operation *access);

/* Whether the access goes up one array by single steps from a constant index, in every turn. */
bool idiom_is_sweep(const Operations *operations, const Operation *access);

/* What one turn of the loop costs as a part of a vector, in steps; 0 if it stays scalar. */
uint32_t idiom_vector_steps(const Operations *operations, const NaturalLoop *loop);

typedef enum BranchIdiom {
  BRANCH_PLAIN,
  BRANCH_NULL,   /* a test for null, which often merges with a check that is made anyway */
  BRANCH_GUARD,  /* one way throws */
  BRANCH_FLAG,   /* it only makes a boolean, and merges with the branch that tests that */
  BRANCH_SELECT, /* a conditional move does for it */
} BranchIdiom;

BranchIdiom idiom_of_branch(const Operations *operations, const Operation *conditional);

/* For a constant that is written in the code: whether it is a power of two, plus `offset`. */
static inline bool idiom_is_power_of_two(const Operation *value, int offset) {
  uint64_t number = (uint64_t)value->key - (uint64_t)offset;
  return value->kind == OPERATION_CONSTANT && (number & (number - 1)) == 0;
}

/* Whether a call of Math.pow is a square. */
static inline bool idiom_is_square(const Operation *call) {
  const int64_t two = INT64_C(0x4000000000000000);
  return call->known->role == ROLE_POWER && call->inputs[1]->kind == OPERATION_CONSTANT &&
         call->inputs[1]->key == two;
}
