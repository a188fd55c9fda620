/* Decides whether two accesses may overlap, by alias class (location), object and bytes. */
#include "jit/opt/ir/aliasing.h"

#include "jit/opt/ir/locations.h"

ByteRange bytes_in_object(const Node *object, uint32_t offset, Type type) {
  return (ByteRange){object, NULL, offset, offset + (1U << type_size_shift(type)), LOCATION_ANY, 0};
}

static uint32_t size_bytes_of(const Node *node) {
  if (node->access.type != TYPE_VECTOR) return 1U << type_size_shift(node->access.type);
  return ir_mask_of(node) ? MAX_VECTOR_BYTES : 1U << node->access.vector_shift;
}

/* The constant part of an int index goes into the offset, so that a[i] and a[i + 1] compare. Each
 * index is within its array, so the sum that wraps is the same int as the one that does not. */
ByteRange bytes_of_access(const Node *access) {
  const Node *index = access->inputs[1];
  uint8_t shift = index ? access->access.shift : 0;
  int64_t start = access->access.offset;
  if (index && index->op == IR_ADD && index->type == TYPE_INT && ir_is_constant(index->inputs[1])) {
    start += index->inputs[1]->bits * (1 << shift);
    index = index->inputs[0];
  }
  return (ByteRange){access->inputs[0],       index, start, start + size_bytes_of(access),
                     access->access.location, shift};
}

static bool is_older_than_allocations(const Node *node) {
  return node->op == IR_PARAMETER || node->op == IR_OBJECT; /* an OBJECT is a constant */
}

/* A parameter may be null, and then its offset is an address outside the heap. */
static bool are_distinct_objects(const Node *a, const Node *b) {
  if (a == b) return false;
  if (ir_is_allocation(a)) return ir_is_allocation(b) || is_older_than_allocations(b);
  if (ir_is_allocation(b)) return is_older_than_allocations(a);
  return a->op == IR_OBJECT && b->op == IR_OBJECT;
}

Overlap bytes_overlap(ByteRange a, ByteRange b) {
  bool are_located = a.location != LOCATION_ANY && b.location != LOCATION_ANY;
  if ((are_located && a.location != b.location) || are_distinct_objects(a.base, b.base))
    return OVERLAP_NONE;
  /* Two objects are the same or lie apart, so offsets in them can be compared. Addresses can't. */
  bool have_one_origin = a.base == b.base || are_located;
  if (!have_one_origin || a.index != b.index || a.shift != b.shift) return OVERLAP_POSSIBLE;
  if (a.end <= b.start || b.end <= a.start) return OVERLAP_NONE;
  bool is_exact = a.base == b.base && a.start == b.start && a.end == b.end;
  return is_exact ? OVERLAP_EXACT : OVERLAP_POSSIBLE;
}
