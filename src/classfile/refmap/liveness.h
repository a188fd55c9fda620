/* Liveness analysis: which locals may still be read before they are next written. The collector's
 * reference maps need it in the subroutines of `jsr`, and the optimizer uses it to drop dead
 * locals. A long or double is live in its first slot only. What a handler reads is live throughout
 * the blocks that it covers.
 *
 * Inside a subroutine the answer depends on the caller, so it comes in two parts. One is the locals
 * that are read before the subroutine returns. The other is an exit, which lists the locals that
 * are always overwritten before its `ret`: any other local is live if it is live after the caller's
 * `jsr`. An inner subroutine may return straight from an outer one, so there can be several
 * exits. */
#pragma once

#include "classfile/analysis/flow.h"
#include "classfile/refmap/slot_set.h"

typedef struct SubroutineExit {
  const struct SubroutineExit *next; /* by ascending subroutine */
  uint32_t subroutine;
  SlotSet written; /* the locals that every path to its `ret` overwrites */
} SubroutineExit;

typedef struct LiveLocals {
  SlotSet read;                /* the locals that may be read, in a subroutine before it returns */
  const SubroutineExit *exits; /* NULL outside subroutines, and where none can return any more */
} LiveLocals;

typedef struct Liveness Liveness;
typedef struct FrameShapes FrameShapes;

/* For a method without subroutines. Returns NULL and fills `error` if it takes too much time or
 * memory, which takes a contrived method with more than 64 locals. */
Liveness *liveness_of_locals(Arena *arena, const Flow *flow, ClassFileError *error);
/* Like liveness_of_locals, but for any method and for references alone. A local counts as read by
 * `aload`, and also wherever it holds a reference on every path, since a collection then keeps that
 * alive. `shapes`, the result of the forward analysis in frame_shapes.h, says where that is. */
Liveness *liveness_of_references(Arena *arena, const Flow *flow, const FrameShapes *shapes,
                                 ClassFileError *error);

/* The locals that are live on entry to a reachable block. */
SlotSet liveness_at_start(const Liveness *liveness, const FlowBlock *block);
/* Sets `before[bci]` for each instruction of a reachable block. */
void liveness_in_block(const Liveness *liveness, const FlowBlock *block, LiveLocals *before);
