/* Defragmentation in short pauses. When a marking begins, sparse old blocks are chosen as
 * candidates, in groups of a few. Each group has a remembered set: the cards with slots that point
 * into it. The marker fills the sets, as it sees every live slot. From the end of the marking,
 * minor collections add the slots that change. After the sweep each of them empties a few groups,
 * by dirtying their cards and condemning their blocks.
 *
 * Invariant, once the marking has ended: if an old slot points into a candidate from another block,
 * its card is dirty or in the candidate's set. A set may hold stale cards, as scanning one is
 * harmless whatever has become of its block. */
#pragma once

#include "heap/trace/collection.h"
#include "heap/trace/workers.h"

/* Which blocks are worth emptying, by the bytes that they hold. */
typedef struct CandidateLimits {
  uint32_t before_marking_bytes, after_marking_bytes;
  size_t block_count;
} CandidateLimits;

/* The world is stopped. */
void candidates_begin(CandidateLimits limits);
/* Looks at some more blocks, and returns false once all have been seen. Any running thread may call
 * it, and must get false before it scans an object. */
bool candidates_choose_more(void);
/* Files the slots on the stack under the candidates that they point into, and empties it. */
void candidates_remember(TaskStack *slots);
/* The marking has ended, and the world is stopped. */
void candidates_watch(void);
/* For the sweep, which knows what a candidate holds. It ceases to be one if that is nothing or too
 * much, if too many slots point into its group, or if it must be held in place. */
void candidates_review(Block *block);

/* Whether any group is left. */
bool candidates_remain(void);
/* For a minor collection. Takes groups until their work reaches `work`, dirties their cards, and
 * has `condemn` called for their blocks. Returns the work, which is in bytes of copying. */
size_t candidates_take(size_t work, void (*condemn)(Block *block, void *context), void *context);
/* Forgets all candidates, and offers their holes. That is after the sweep, or for a full
 * collection. */
void candidates_drop(void);

/* For the verifier: whether the slot's card is in the set of the candidate that it points into. */
bool candidates_know(const Ref *slot);
