/* A thread's Java frames, in the parts that the collector traces or passes over as one: see
 * roots/stacks.h. Nearly every stack is a single part.
 *
 * Each older part lies behind a watermark. The oldest frame of the part before has this struct in
 * place of its caller's fp, and stubs.watermark as its return address. That stub goes on to the
 * real caller, and a walk of the stack puts the real links back. Both leave a note here. So nobody
 * has touched the frames behind a watermark that still stands. */
#pragma once

#include "base/base.h"

#include <stdlib.h>

typedef struct StackPart {
  char *fp; /* the links that the watermark has replaced, laid out as in a frame */
  const void *pc;
  char *watermark; /* where they were; NULL once it has been passed */
  struct StackPart *older;
  bool is_dormant; /* its frames need no tracing. For the newest, cleared when it becomes safe */
  /* Of the last time that it was traced. */
  uint32_t frame_count;
  uint32_t pass;    /* when that was */
  uint32_t marking; /* as collection_marking gave it */
} StackPart;

/* For a watermark that has been passed. */
static inline void stack_part_join_older(StackPart *part) {
  StackPart *older = part->older;
  part->older = older->older;
  STORE_RELAXED(&part->is_dormant, false);
  free(older);
}
