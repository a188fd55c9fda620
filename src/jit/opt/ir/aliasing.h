/* Whether two accesses can touch the same memory. Every pass that reasons about single loads and
 * stores asks here.
 *
 * Memory is bytes: Unsafe, buffers and VarHandles read and write an array at any width and any
 * offset. So two accesses are independent only if their alias classes (`location`), their objects
 * or their ranges of bytes provably differ. */
#pragma once

#include "jit/opt/ir/ir.h"

/* The bytes from `start` up to `end`, counted from base + (index << shift). */
typedef struct ByteRange {
  const Node *base, *index; /* the index may be NULL */
  int64_t start, end;
  uint16_t location;
  uint8_t shift;
} ByteRange;

typedef enum Overlap {
  OVERLAP_NONE,
  OVERLAP_POSSIBLE, /* or certain, but of only some bytes */
  OVERLAP_EXACT,
} Overlap;

/* The bytes that a load or store touches. Its inputs must have no forwarding pointers. */
ByteRange bytes_of_access(const Node *access);
/* The bytes of a value of `type` at a fixed offset in an object, with LOCATION_ANY. */
ByteRange bytes_in_object(const Node *object, uint32_t offset, Type type);
Overlap bytes_overlap(ByteRange a, ByteRange b);
