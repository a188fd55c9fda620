#include "jit/opt/memory.h"

#include <string.h>

static bool is_allocation(const Node *node) {
  return node->op == IR_NEW || node->op == IR_NEW_ARRAY;
}

static int32_t end_of(Access access) { return access.offset + (1 << type_size_shift(access.type)); }

static bool is_tracked(Access access) {
  return access.location != LOCATION_ANY && !location_is_fixed(access.location) &&
         !access.is_ordered;
}

static bool is_same_place(const Node *a, const Node *b) {
  return a->inputs[0] == b->inputs[0] && a->inputs[1] == b->inputs[1] &&
         a->access.offset == b->access.offset && a->access.location == b->access.location &&
         a->access.type == b->access.type && a->access.shift == b->access.shift;
}

static bool is_older_than_any(const Node *node) {
  return node->op == IR_PARAMETER || node->op == IR_OBJECT;
}

static bool are_distinct_objects(const Node *a, const Node *b) {
  if (a == b) return false;
  if (is_allocation(a)) return is_allocation(b) || is_older_than_any(b);
  return is_allocation(b) ? is_older_than_any(a) : a->op == IR_OBJECT && b->op == IR_OBJECT;
}

/* An index without its constant part, which is added to the offset. */
static const Node *split_index(const Node *access, int64_t *offset) {
  const Node *index = access->inputs[1];
  *offset = access->access.offset;
  if (!index || index->op != IR_ADD || index->type != TYPE_INT || !ir_is_constant(index->inputs[1]))
    return index;
  *offset += index->inputs[1]->bits * (1 << access->access.shift);
  return index->inputs[0];
}

static bool may_overlap(const Node *a, const Node *b) {
  if (a->access.location != b->access.location || are_distinct_objects(a->inputs[0], b->inputs[0]))
    return false;
  int64_t a_offset = 0, b_offset = 0;
  if (split_index(a, &a_offset) != split_index(b, &b_offset) || a->access.shift != b->access.shift)
    return true;
  return a_offset < b_offset + (1 << type_size_shift(b->access.type)) &&
         b_offset < a_offset + (1 << type_size_shift(a->access.type));
}

/* The bits of `written` that an access to the fresh object touches; all, if that is not known. */
static uint64_t bits_of(const Memory *memory, const Node *node) {
  Access access = node->access;
  bool is_known = node->inputs[0] == memory->fresh && !node->inputs[1] && access.offset >= 0 &&
                  end_of(access) <= 256;
  return is_known ? 1ULL << (access.offset / 4) | 1ULL << ((end_of(access) - 1) / 4) : UINT64_MAX;
}

Node *memory_value(const Memory *memory, Cursor *at, const Node *access) {
  if (!is_tracked(access->access)) return NULL;
  for (uint32_t i = memory->count; i-- > 0;) {
    Node *earlier = memory->accesses[i];
    if (!is_same_place(earlier, access)) continue;
    return earlier->op == IR_LOAD ? earlier
                                  : put_narrow(at, earlier->access.type, earlier->inputs[2]);
  }
  bool is_zero = access->inputs[0] == memory->fresh && !access->access.is_raw &&
                 !(memory->written & bits_of(memory, access));
  return is_zero ? zero_constant(at, type_on_stack(access->access.type)) : NULL;
}

#define KEEP_IF(memory, access, condition)                       \
  do {                                                           \
    uint32_t kept_count = 0;                                     \
    for (uint32_t index = 0; index < (memory)->count; index++) { \
      Node *access = (memory)->accesses[index];                  \
      if (condition) (memory)->accesses[kept_count++] = access;  \
    }                                                            \
    (memory)->count = kept_count;                                \
  } while (0)

static void remember(Memory *memory, Node *access) {
  if (!is_tracked(access->access)) return;
  if (memory->count == MEMORY_CAPACITY) {
    memmove(memory->accesses, memory->accesses + 1, --memory->count * sizeof(Node *));
  }
  memory->accesses[memory->count++] = access;
}

void memory_pass_over(Memory *memory, Node *node) {
  if (ir_is(node, IR_STOPS)) {
    memory->fresh = is_allocation(node) ? node : NULL;
    memory->written = 0;
  }
  if (node_clobbers_memory(node)) {
    memory->written = UINT64_MAX;
    KEEP_IF(memory, access, access->access.is_final);
  } else if (node->op == IR_STORE) {
    memory->written |= bits_of(memory, node);
    KEEP_IF(memory, access, !may_overlap(access, node));
  } else if (node->op == IR_CALL_LEAF && node->leaf.writes_memory) {
    memory->written = UINT64_MAX;
    KEEP_IF(memory, access, access->access.location != node->leaf.location);
  }
  if (node->op == IR_LOAD || node->op == IR_STORE) remember(memory, node);
}

static bool knows(const Memory *memory, const Node *access) {
  for (uint32_t i = 0; i < memory->count; i++) {
    if (memory->accesses[i] == access) return true;
  }
  return false;
}

void memory_meet(Memory *memory, const Memory *other) {
  if (memory->fresh != other->fresh) memory->fresh = NULL;
  memory->written |= other->written;
  KEEP_IF(memory, access, knows(other, access));
}

void memory_enter_loop(Memory *memory, const Writes *writes) {
  memory->fresh = NULL;
  KEEP_IF(memory, access, !writes_affect(writes, access->access));
}

static size_t used_bytes(const Memory *memory) {
  return offsetof(Memory, accesses) + memory->count * sizeof(Node *);
}

const Memory *memory_save(Arena *arena, const Memory *memory) {
  return memcpy(arena_alloc(arena, used_bytes(memory)), memory, used_bytes(memory));
}

void memory_restore(Memory *memory, const Memory *saved) {
  memcpy(memory, saved, used_bytes(saved));
}
