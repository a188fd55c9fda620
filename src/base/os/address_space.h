/* The address space. Metadata, code and the heap each have a range at a low address, so that a
 * metadata or code address fits in 32 bits, and a reference is an address divided by 8. For a
 * heap too large to end below 32 GB it is divided by 16, 32 or 64, and objects are aligned to that.
 *
 * Each range has a preferred place. What one process wrote out from those places is valid, with no
 * relocation, in the next that gets them. They keep clear of non-PIE executables (below) and of
 * valgrind's tools (0x58000000).
 *
 * What lives in these ranges points only into these ranges, never at C code or malloc's memory. */
#pragma once

#include "base/os/range.h"
#include "base/snapshot_hooks.h"

#define MAX_METADATA_RANGE_BYTES (768 * MB)
#define MAX_CODE_RANGE_BYTES (256 * MB)
#define META_LIMIT ((uintptr_t)4 * GB) /* the card table lies below this too */
#define MAX_HEAP_BYTES (128 * GB)

#define PREFERRED_METADATA_BASE ((uintptr_t)0x20000000)
#define PREFERRED_CARD_BIAS ((intptr_t)0x50000000)
#define PREFERRED_CODE_BASE ((uintptr_t)0x60000000)
#define PREFERRED_HEAP_BASE ((uintptr_t)0x70000000)
/* Where the JDK's lib/modules is mapped, which boot classes point into. */
#define PREFERRED_IMAGE_BASE ((uintptr_t)32 * GB)

enum { CARD_SHIFT = 9, MIN_REF_SHIFT = 3, MAX_REF_SHIFT = 6 };

typedef struct AddressSpace {
  Range metadata, code, heap, cards;
  intptr_t card_bias; /* the card of an address is at this plus address >> CARD_SHIFT */
  uint32_t ref_shift; /* a reference is an address shifted right by this */
  bool is_preferred;  /* all four are at their preferred places */
} AddressSpace;

/* The places and sizes are constant once address_space_reserve has chosen them. */
extern AddressSpace address_space;

/* The largest heap whose references need no more than this shift. */
size_t address_space_largest_heap_bytes(uint32_t ref_shift);
/* Reserves the ranges, for a heap whose limit is `heap_bytes`. If there is too little room it
 * lowers that limit, but not below `least_heap_bytes`, and returns what it has become. Failure is
 * fatal. */
size_t address_space_reserve(size_t heap_bytes, size_t least_heap_bytes);

static inline bool is_in_metadata(uintptr_t address) {
  return range_contains(&address_space.metadata, address);
}

static inline bool is_in_code(uintptr_t address) {
  return range_contains(&address_space.code, address);
}

/* A pointer to metadata or code, in 32 bits: the address itself, or 0. It is not a Ref
 * (heap/object.h), which is an object's address shifted right. */
typedef uint32_t MetaRef;

static inline MetaRef meta_ref(const void *address) { return (MetaRef)(uintptr_t)address; }
static inline void *meta_address(MetaRef ref) { return (void *)(uintptr_t)ref; }

/* A stretch of memory. */
typedef struct Extent {
  void *start;
  size_t size_bytes;
} Extent;

typedef void ExtentVisitor(Extent extent, void *context);
