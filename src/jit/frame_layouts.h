/* Where a stopped frame has its references, for freezing it. Decoding a reference map takes much
 * longer than copying the frame, and a program yields from the same few places again and again. So
 * each carrier thread keeps a small cache of decoded maps, by return address. */
#pragma once

#include "base/hash.h"
#include "jit/deopt/optimized.h"
#include "jit/entry_points.h"

enum { FRAME_LAYOUT_BITS = 7 };

typedef struct FrameLayout {
  MetaRef pc; /* 0 in an empty entry, and if another frame at that address could differ */
  uint32_t first_offset, offset_count; /* in Thread.frame_offsets: int32_t, from the frame's fp */
  bool has_stack_arguments;            /* which lie in its caller's frame */
  const Class *unloadable;             /* its method's class, unless that is never unloaded */
  Optimized *optimized;                /* NULL for other kinds of code */
} FrameLayout;

void frame_layout_decode(Thread *thread, char *callee_fp, FrameLayout *out);
/* For each collection, since that is when code is freed. */
void frame_layouts_forget(Thread *thread);
/* Comes before the thread's first use of frame_layout_of. */
void frame_layouts_create(Thread *thread);

/* The layout of the caller of the frame at `callee_fp`, which must be a Java frame on the thread's
 * own stack. The result lasts until the next call or collection. */
static inline const FrameLayout *frame_layout_of(Thread *thread, char *callee_fp) {
  MetaRef pc = meta_ref(((const FrameLinks *)callee_fp)->pc);
  FrameLayout *layout = &thread->frame_layouts[hash_to_bits(pc, FRAME_LAYOUT_BITS)];
  if (UNLIKELY(layout->pc != pc)) frame_layout_decode(thread, callee_fp, layout);
  return layout;
}
