/* The verifier's types of a frame's locals. One byte of a stack map can repeat 65,535 of them, so
 * they are copy-on-write trees that share what they have in common, and comparing two skips what
 * they share. A method with up to 16 locals has just a leaf. */
#pragma once

#include "base/memory/arena.h"
#include "classfile/verify/vtype.h"

/* NULL is all VTYPE_TOP. */
typedef struct Locals Locals;

/* What the frames of one method have in common. */
typedef struct LocalsSpace {
  Arena *arena;
  uint32_t height;
  uint32_t generation; /* nodes of older ones may be shared, and are copied before a change */
  size_t steps;        /* nodes compared or searched */
} LocalsSpace;

LocalsSpace locals_space(Arena *arena, uint32_t max_locals);
VType locals_get(const LocalsSpace *space, const Locals *locals, uint32_t index);
/* These two return the new tree. The old one is lost, unless it was frozen. */
Locals *locals_set(LocalsSpace *space, Locals *locals, uint32_t index, VType type);
Locals *locals_initialize(LocalsSpace *space, Locals *locals, VType uninitialized, VType type);
/* Makes all trees so far immutable. */
static inline void locals_freeze(LocalsSpace *space) { space->generation++; }

/* Whether `accepts` holds wherever the two trees differ and `to` is not top. Calls
 * locals_freeze. */
typedef bool LocalTest(void *context, uint32_t index, VType to, VType from);
bool locals_accept(LocalsSpace *space, Locals *to, const Locals *from, LocalTest *accepts,
                   void *context);
