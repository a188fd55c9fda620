/* The frames of a continuation that has yielded, as freeze.c puts them in the heap and thaw.c takes
 * them back. They are a list of slices, the newest frames first. A slice is an Object[], so the
 * collector needs to know nothing of frames:
 *
 *     a byte[] | the older slice | the references in its frames | what keeps their code alive
 *
 * The byte[] has a SliceHeader and the frames' bytes. The only addresses in those that moving
 * breaks are the references, and the links to callers, which are kept as distances from the end.
 *
 * Resuming makes room on the stack for all the slices, but copies only the first. Its oldest frame
 * gets a return barrier in place of its links. The next slice is copied into the room when that
 * frame returns, or when a walk of the stack asks for its caller. A yield leaves the slices that
 * are still in the heap as they are, so a switch takes no longer for a deep stack.
 *
 *     stubs.call_java | stubs.thaw | room for the older slices | barrier | frames ... */
#pragma once

#include "jit/entry_points.h"

enum { SLICE_BYTES, SLICE_OLDER, SLICE_FIRST_REFERENCE };

typedef struct SliceHeader {
  uint32_t size_bytes;    /* of the frames. If the array has fewer, their words are packed */
  uint32_t older_bytes;   /* of all the older slices' frames */
  uint32_t anchor_offset; /* of the links to the newest frame */
  uint32_t invalidations; /* optimized_invalidation_count when the frames left the stack */
  /* The place of each reference that is not null holds the offset of the one before it. */
  uint32_t reference_count, last_reference_offset;
  /* From the lowest address in use, up to the oldest frame's fp. Its links start the next slice. */
  _Alignas(uintptr_t) char bytes[];
} SliceHeader;

static inline SliceHeader *slice_header(const Object *slice) {
  return ELEMENTS(SliceHeader, array_get(slice, SLICE_BYTES));
}

/* A packed word is a number of 7 bits a byte, as in deopt/records.h. */
static inline uint32_t slice_stored_bytes(const Object *slice) {
  return (uint32_t)array_length(array_get(slice, SLICE_BYTES)) - sizeof(SliceHeader);
}

/* A call of stubs.thaw. Its argument is the room to leave on the stack, below the stub's fp. This
 * is a local of the C that makes the call, so it keeps `next` alive. */
typedef struct Thaw {
  CallImage image;
  const Object *next; /* the newest slice that is not on the stack yet, or NULL */
  void (*on_stack)(Thread *thread);
  Resume resume; /* where the stub goes on; its sp is not used */
} Thaw;

/* A barrier's `fp` is that of stubs.thaw, which is `thaw_fp` below. */
static inline bool is_return_barrier(const char *fp) {
  return ((const FrameLinks *)fp)->pc == stubs.return_barrier;
}

static inline bool has_caller_on_stack(const char *fp) {
  return !is_called_from_c(fp) && !is_return_barrier(fp);
}

static inline Thaw *thaw_at(const char *thaw_fp) {
  return *(Thaw **)(((const FrameLinks *)thaw_fp)->fp + ENTRY_IMAGE_OFFSET);
}

/* For stubs.thaw: copies the first slice, and returns where to go on. */
const Resume *thaw_first_slice(Thread *thread, char *thaw_fp);
/* Replaces the barrier with the next slice, and returns the address that the barrier had. The
 * stack's thread is the caller, or is stopped, though not for a collection. */
char *thaw_next_slice(char *thaw_fp);
