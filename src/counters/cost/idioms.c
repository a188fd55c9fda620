/* Recognizes counted loops, vector loops and branches that need not branch. */
#include "counters/cost/idioms.h"

enum {
  MAX_LINEAR_DEPTH = 4,
  MAX_VECTOR_OPERATIONS = 60,
  VECTOR_BYTES = 32,
  DIVISION_STEPS = 16, /* a vector's division or root, against its addition */
  MAX_SELECTED_OPERATIONS = 2,
};

/* ---- Counted loops ---- */

static bool is_sum(const Operation *value) {
  return value->kind == OP_iadd || value->kind == OP_ladd || value->kind == OP_isub ||
         value->kind == OP_lsub;
}

static bool is_invariant(const Operation *value, const NaturalLoop *loop) {
  return value->is_constant || (loop && !loop_holds(loop, value->varies_in));
}

bool idiom_is_step(const Operations *operations, const Operation *sum, const Operation *value) {
  return is_sum(sum) && sum->inputs[0] == value &&
         is_invariant(sum->inputs[1], regions_loop_of(&operations->regions, sum->block));
}

/* The amount by which a counter of the loop changes in each turn, or NULL for any other value. */
static const Operation *stride_of(const Operations *operations, const Operation *phi,
                                  const NaturalLoop *loop) {
  if (phi->kind != OPERATION_PHI || phi->block != loop->header) return NULL;
  const Operation *next = phi->inputs[phi->input_count - 1];
  return next && idiom_is_step(operations, next, phi) ? next->inputs[1] : NULL;
}

/* With `is_unit`, the value has to move by one in each turn. */
static bool is_linear(const Operations *operations, const Operation *value, const NaturalLoop *loop,
                      bool is_unit, int depth) {
  const Operation *stride = stride_of(operations, value, loop);
  if (stride) return !is_unit || (stride->kind == OPERATION_CONSTANT && stride->key == 1);
  bool is_scaled = !is_unit && (value->kind == OP_imul || value->kind == OP_ishl);
  if (depth == MAX_LINEAR_DEPTH || !(is_sum(value) || is_scaled)) return false;
  for (int side = 0; side < 2; side++) {
    const Operation *other = value->inputs[!side];
    if (is_scaled ? other->is_constant : is_invariant(other, loop))
      return is_linear(operations, value->inputs[side], loop, is_unit, depth + 1);
  }
  return false;
}

bool idiom_needs_bounds_check(const Operations *operations, const Operation *access) {
  const NaturalLoop *loop = regions_loop_of(&operations->regions, access->block);
  const Operation *index = access->inputs[1];
  if (is_sum(index) && index->inputs[1]->is_constant) index = index->inputs[0];
  return index->kind != OPERATION_PARAMETER &&
         !(loop && (is_invariant(index, loop) || is_linear(operations, index, loop, false, 0)));
}

bool idiom_is_sweep(const Operations *operations, const Operation *access) {
  const NaturalLoop *loop = regions_loop_of(&operations->regions, access->block);
  const Operation *index = access->inputs[1];
  if (is_sum(index) && index->inputs[1]->is_constant) index = index->inputs[0];
  return loop && is_invariant(access->inputs[0], loop) && index->kind == OPERATION_PHI &&
         is_linear(operations, index, loop, true, 0) && index->inputs[0] &&
         index->inputs[0]->is_constant &&
         regions_dominates(&operations->regions, access->block,
                           loop->header->predecessors[loop->header->predecessor_count - 1]);
}

/* ---- Vector loops ---- */

typedef struct VectorBody {
  const Operation *accesses[MAX_VECTOR_OPERATIONS];
  uint32_t access_count, steps, test_count;
} VectorBody;

static uint32_t element_bytes(const Operation *access) {
  static const uint8_t by_location[] = {4, 8, 4, 8, 0 /* references */, 1, 2, 2};
  return by_location[access->location];
}

/* 0 if no vector instruction does it. */
static uint32_t steps_of_arithmetic(const Operation *operation) {
  if (operation->known) {
    if (operation->known->item == ITEM_ROOT) return DIVISION_STEPS;
    return operation->known->item != ITEM_FUNCTION || idiom_is_square(operation);
  }
  if (operation->kind == OP_fdiv || operation->kind == OP_ddiv) return DIVISION_STEPS;
  return opcode_suits_vectors(operation->kind);
}

static bool add_to_body(const Operations *operations, const NaturalLoop *loop,
                        const Operation *operation, VectorBody *body) {
  if (operation->kind == OPERATION_PHI) return stride_of(operations, operation, loop) != NULL;
  if (operation->formula_steps) {
    body->steps += operation->formula_steps - 1;
    return true;
  }
  if (operation_is_conditional(operation)) return ++body->test_count == 1;
  if (operation_is_arithmetic(operation)) {
    if (!is_linear(operations, operation, loop, true, 0))
      body->steps += steps_of_arithmetic(operation);
    return steps_of_arithmetic(operation) > 0;
  }
  if (!kind_loads_element(operation->kind) && !kind_stores_element(operation->kind)) return false;
  if (body->access_count == MAX_VECTOR_OPERATIONS) return false;
  body->accesses[body->access_count++] = operation;
  body->steps++;
  return element_bytes(operation) > 0 && is_invariant(operation->inputs[0], loop) &&
         is_linear(operations, operation->inputs[1], loop, true, 0);
}

/* Any two arrays of one type may be the same, so a turn may depend on the last unless all the
 * accesses have one index. Returns the size of an element, or 0. */
static uint32_t independent_element_bytes(const VectorBody *body) {
  uint32_t stored_bytes = 0;
  for (uint32_t i = 0; i < body->access_count; i++) {
    const Operation *store = body->accesses[i];
    if (!kind_stores(store->kind)) continue;
    stored_bytes = element_bytes(store);
    for (uint32_t j = 0; j < body->access_count; j++) {
      const Operation *other = body->accesses[j];
      if (element_bytes(other) != stored_bytes ||
          (other->location == store->location && other->inputs[1] != store->inputs[1]))
        return 0;
    }
  }
  return stored_bytes;
}

uint32_t idiom_vector_steps(const Operations *operations, const NaturalLoop *loop) {
  if (loop->block_count > 2) return 0;
  const FlowBlock *header = loop->header;
  const FlowBlock *blocks[] = {header, header->predecessors[header->predecessor_count - 1]};
  VectorBody body = {0};
  for (uint32_t i = 0; i < loop->block_count; i++) {
    FOR_EACH_OPERATION(operation, operations, blocks[i]) {
      if (operation_stays(operations, operation) &&
          !add_to_body(operations, loop, operation, &body))
        return 0;
    }
  }
  uint32_t bytes = body.steps <= MAX_VECTOR_OPERATIONS ? independent_element_bytes(&body) : 0;
  return bytes ? MAX(1U, (body.steps * bytes + VECTOR_BYTES / 2) / VECTOR_BYTES) : 0;
}

/* ---- Branches ---- */

static bool makes_boolean(const Flow *flow, const FlowBlock *block) {
  const uint8_t *bytes = flow->code.bytes;
  if (bytes[block->start] != OP_iconst_0 && bytes[block->start] != OP_iconst_1) return false;
  return block->last == block->start ||
         (block->last == block->start + 1 &&
          (bytes[block->last] == OP_goto || bytes[block->last] == OP_ireturn));
}

static bool is_cheap(const Operation *operation) {
  if (operation_flags(operation) & OPCODE_RETURNS)
    return operation->kind == OP_ireturn || operation->kind == OP_lreturn;
  return operation_is_arithmetic(operation) && !type_is_floating(operation->type) &&
         (operation->kind == OP_i2l || operation->kind == OP_l2i ||
          steps_of_arithmetic(operation) == 1);
}

static bool waits_within_block(const Operations *operations, const Operation *operation) {
  for (uint32_t i = 0; i < operation->input_count; i++) {
    const Operation *input = operation->inputs[i];
    if (input && input->block == operation->block && operation_is_arithmetic(input) &&
        operation_stays(operations, input))
      return true;
  }
  return false;
}

/* Whether the block is worth running whichever way the branch before it goes. A chain of
 * operations is not, even as short a one as adds an int to a long. */
static bool can_run_anyway(const Operations *operations, const FlowBlock *block) {
  uint32_t count = 0;
  FOR_EACH_OPERATION(operation, operations, block) {
    if (!operation_stays(operations, operation)) continue;
    if (!is_cheap(operation)) return false;
    if (!operation_is_arithmetic(operation)) continue;
    if (waits_within_block(operations, operation)) return false;
    count++;
  }
  return block->predecessor_count == 1 && block->successor_count <= 1 &&
         count <= MAX_SELECTED_OPERATIONS;
}

static bool merges_floats(const Operations *operations, const FlowBlock *join) {
  FOR_EACH_OPERATION(phi, operations, join) {
    if (phi->kind == OPERATION_PHI && phi->is_used && type_is_floating(phi->type)) return true;
  }
  return false;
}

static bool is_select(const Operations *operations, const FlowBlock *block) {
  const FlowBlock *joins[2]; /* NULL for a return */
  for (int i = 0; i < 2; i++) {
    const FlowBlock *arm = block->successors[i];
    joins[i] = !can_run_anyway(operations, arm) ? arm
               : arm->successor_count           ? arm->successors[0]
                                                : NULL;
  }
  return joins[0] == joins[1] && !(joins[0] && merges_floats(operations, joins[0]));
}

BranchIdiom idiom_of_branch(const Operations *operations, const Operation *conditional) {
  const Flow *flow = operations->regions.flow;
  const FlowBlock *block = conditional->block;
  if (block->successor_count != 2) return BRANCH_PLAIN;
  for (int i = 0; i < 2; i++)
    if (flow_last_opcode(flow, block->successors[i]) == OP_athrow) return BRANCH_GUARD;
  if (makes_boolean(flow, block->successors[0]) && makes_boolean(flow, block->successors[1]))
    return BRANCH_FLAG;
  if (conditional->kind == OP_ifnull || conditional->kind == OP_ifnonnull) return BRANCH_NULL;
  return is_select(operations, block) ? BRANCH_SELECT : BRANCH_PLAIN;
}
