/* Lets simplify.c reuse loaded and stored values. It keeps a short list of known accesses, and
 * drops those that a store or call may overwrite. `fresh` is the newest allocation. */
#include "jit/opt/passes/memory_state.h"

#include "jit/opt/ir/aliasing.h"

static bool is_tracked(Access access) { /* locations are alias classes; fixed ones never change */
  return access.location != LOCATION_ANY && access.location != LOCATION_OFF_HEAP &&
         !location_is_fixed(access.location) && !access.is_ordered;
}

static Overlap overlap_of(const Node *a, const Node *b) {
  return bytes_overlap(bytes_of_access(a), bytes_of_access(b));
}

static bool is_still_zero(const MemoryState *memory, const Node *access) {
  if (access->inputs[0] != memory->fresh || !memory->knows_fresh_stores || access->access.is_raw)
    return false;
  for (uint32_t i = 0; i < memory->fresh_store_count; i++) {
    if (overlap_of(memory->fresh_stores[i], access)) return false;
  }
  return true;
}

Node *memory_value(const MemoryState *memory, Cursor *at, const Node *access) {
  if (!is_tracked(access->access)) return NULL;
  for (uint32_t i = memory->count; i-- > 0;) {
    Node *earlier = memory->accesses[i];
    if (earlier->inputs[0] != access->inputs[0] || earlier->access.type != access->access.type ||
        overlap_of(earlier, access) != OVERLAP_EXACT)
      continue;
    return earlier->op == IR_LOAD ? earlier
                                  : put_narrow(at, earlier->access.type, earlier->inputs[2]);
  }
  return is_still_zero(memory, access) ? zero_constant(at, type_on_stack(access->access.type))
                                       : NULL;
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

static void remember(MemoryState *memory, Node *access) {
  if (!is_tracked(access->access)) return;
  if (memory->count == MEMORY_CAPACITY)
    memmove(memory->accesses, memory->accesses + 1, --memory->count * sizeof(Node *));
  memory->accesses[memory->count++] = access;
}

static void note_fresh_store(MemoryState *memory, const Node *store) {
  for (uint32_t i = 0; i < memory->fresh_store_count; i++) {
    if (memory->fresh_stores[i] == store) return;
  }
  memory->knows_fresh_stores &= memory->fresh_store_count < MAX_FRESH_STORES;
  if (memory->knows_fresh_stores) memory->fresh_stores[memory->fresh_store_count++] = store;
}

static bool outlasts_call(Access access, const Node *call) {
  const Field *field = meta_address(access.field);
  return access.is_final && field->holder != node_constructs(call);
}

void memory_pass_over(MemoryState *memory, Node *node) { /* applies the node's effects */
  if (ir_is(node, IR_SAFEPOINT)) {
    memory->fresh = ir_is_allocation(node) ? node : NULL;
    memory->knows_fresh_stores = memory->fresh != NULL; /* all stores since are in `fresh_stores` */
    memory->fresh_store_count = 0;
  }
  if (node->op == IR_STORE) {
    note_fresh_store(memory, node);
    KEEP_IF(memory, access, !overlap_of(access, node));
  } else if (node_clobbers_memory(node)) {
    memory->knows_fresh_stores = false;
    KEEP_IF(memory, access, outlasts_call(access->access, node));
  } else if (node->op == IR_CALL_LEAF && node->leaf.writes_memory) {
    memory->knows_fresh_stores = false;
    KEEP_IF(memory, access, access->access.location != node->leaf.location);
  }
  if (node->op == IR_LOAD || node->op == IR_STORE) remember(memory, node);
}

static bool knows(const MemoryState *memory, const Node *access) {
  for (uint32_t i = 0; i < memory->count; i++) {
    if (memory->accesses[i] == access) return true;
  }
  return false;
}

void memory_meet(MemoryState *memory, const MemoryState *other) {
  if (memory->fresh != other->fresh) memory->fresh = NULL;
  memory->knows_fresh_stores &= memory->fresh && other->knows_fresh_stores;
  for (uint32_t i = 0; i < other->fresh_store_count; i++)
    note_fresh_store(memory, other->fresh_stores[i]);
  KEEP_IF(memory, access, knows(other, access));
}

void memory_enter_loop(MemoryState *memory, const Writes *writes) {
  memory->fresh = NULL;
  KEEP_IF(memory, access, !writes_affect(writes, access->access));
}

static size_t used_bytes(const MemoryState *memory) {
  return offsetof(MemoryState, accesses) + memory->count * sizeof(Node *);
}

const MemoryState *memory_save(Arena *arena, const MemoryState *memory) {
  return memcpy(arena_alloc(arena, used_bytes(memory)), memory, used_bytes(memory));
}

void memory_restore(MemoryState *memory, const MemoryState *saved) {
  memcpy(memory, saved, used_bytes(saved));
}
