/* The forward analysis behind the collector's maps of frames. For each instruction it finds the
 * frame's shape: how deep the operand stack is, and which stack slots and locals hold a reference
 * on every path.
 *
 * On the way it finds the subroutines, which of them each `ret` returns from, and so which code can
 * really run: what follows a `jsr` runs only if the subroutine returns. It reads nothing but the
 * method's class file, and allocates only in the caller's arena. */
#pragma once

#include "classfile/analysis/flow.h"
#include "classfile/refmap/slot_set.h"

/* The operand stack, whose slots are numbered from the bottom. */
typedef struct StackShape {
  SlotSet references; /* on every path: a slot about which paths disagree is never used again */
  uint32_t depth;
} StackShape;

typedef struct Subroutine {
  const FlowBlock *entry;
  LIST(const FlowBlock *) callers; /* the blocks that end in a jsr to it */
} Subroutine;

enum { NO_SUBROUTINE = UINT16_MAX };

typedef struct BlockShape {
  bool is_reached;
  uint16_t enters, returns_from; /* the subroutine that it starts, and ends; or NO_SUBROUTINE */
} BlockShape;

typedef struct FrameShapes {
  BlockShape *blocks; /* by block index */
  StackShape *before; /* by bci, in the blocks that are reached */
  /* By bci: the locals that hold a reference on every path. A `ret` counts as leading to all the
   * callers of its subroutine, so a reference that only some of them have is left out. */
  SlotSet *held;
  LIST(Subroutine) subroutines;
} FrameShapes;

/* Types are not checked. Returns NULL and fills `error` if the stack's depth is wrong, an operand
 * makes no sense, a `ret` has no return address, or the analysis passes its limit. */
FrameShapes *frame_shapes_build(Arena *arena, const Flow *flow, ClassFileError *error);
