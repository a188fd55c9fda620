/* The address space. Metadata, code and the heap each have a range at a fixed, low address, so
 *  - a metadata or code address fits in 32 bits, and a reference is an address divided by 8;
 *  - what one process wrote out is valid, with no relocation, in the next that maps it.
 * The gaps keep clear of non-PIE executables (below) and of valgrind's tools (0x58000000).
 *
 * What lives in these ranges points only into these ranges, never at C code or malloc's memory. */
#pragma once

#include "base/base.h"

#define METADATA_BASE ((uintptr_t)0x20000000)
#define METADATA_BYTES (768 * MB)
#define CARD_TABLE_BASE ((uintptr_t)0x50000000) /* indexed by address >> CARD_SHIFT */
#define CODE_BASE ((uintptr_t)0x60000000)
#define CODE_BYTES (256 * MB)
#define HEAP_BASE ((uintptr_t)0x70000000)
#define HEAP_LIMIT ((uintptr_t)32 * GB)
#define IMAGE_BASE HEAP_LIMIT /* the JDK's lib/modules, which boot classes point into */

/* An address in the metadata or code range, or 0. */
typedef uint32_t MetaRef;

static inline MetaRef meta_ref(const void *address) { return (MetaRef)(uintptr_t)address; }
static inline void *meta_address(MetaRef ref) { return (void *)(uintptr_t)ref; }

/* Marks a global that describes the content of the ranges, and so is saved and restored with them.
 * It obeys their rule about pointers. Every other global starts afresh in each process. */
#define PERSISTENT __attribute__((section("tally_persistent")))

/* A stretch of memory. */
typedef struct Extent {
  void *start;
  size_t size_bytes;
} Extent;

typedef void ExtentVisitor(Extent extent, void *context);
