/* Builds a method's control-flow graph: cuts it into blocks, links them, and orders them. */
#include "classfile/analysis/flow.h"

/* What is known of a bci before there are blocks. */
enum { IS_INSTRUCTION = 1, STARTS_BLOCK = 2 };

typedef struct Builder {
  Arena *arena;
  Flow *flow;
  const Bytecode *code;
  ClassFileError *error;
  uint8_t *marks; /* by bci, and one for the end */
} Builder;

bool flow_fail(const Bytecode *code, uint32_t bci, ClassFileError *error, const char *cause) {
  return classfile_fail(error, VERIFY_ERROR, "%s in " BYTECODE_NAME_FORMAT " at offset %u", cause,
                        BYTECODE_NAME(code), bci);
}

/* ---- Blocks ---- */

static bool mark_target(Builder *b, uint32_t bci, uint32_t target) {
  if (target >= b->code->length)
    return flow_fail(b->code, bci, b->error, "Illegal target of jump or branch");
  b->marks[target] |= STARTS_BLOCK;
  return true;
}

static bool mark_targets(Builder *b, uint32_t bci, uint32_t flags) {
  if (flags & OPCODE_BRANCHES) return mark_target(b, bci, branch_target(b->code->bytes, bci));
  if (!(flags & OPCODE_SWITCHES)) return true;
  Switch cases = switch_decode(b->code->bytes, bci);
  for (uint32_t i = 0; i < cases.count; i++)
    if (!mark_target(b, bci, switch_target(&cases, i))) return false;
  return mark_target(b, bci, cases.default_target);
}

static bool mark_instructions(Builder *b) {
  const Bytecode *code = b->code;
  for (uint32_t bci = 0, next; bci < code->length; bci = next) {
    if (!instruction_fits(code->bytes, code->length, bci))
      return flow_fail(code, bci, b->error, "Bad instruction");
    next = bci + instruction_length(code->bytes, bci);
    b->marks[bci] |= IS_INSTRUCTION;
    Opcode opcode = instruction_opcode(code->bytes, bci);
    uint32_t flags = opcode_flags(opcode);
    if (flags & (OPCODE_READS | OPCODE_WRITES) &&
        instruction_local(code->bytes, bci) + opcode_local_slots(opcode) > code->max_locals)
      return flow_fail(code, bci, b->error, "Illegal local variable number");
    if (!(flags & (OPCODE_BRANCHES | OPCODE_ENDS_FLOW))) continue;
    b->marks[next] |= STARTS_BLOCK;
    b->flow->has_subroutines |= flags & OPCODE_JSR || opcode == OP_ret;
    if (!mark_targets(b, bci, flags)) return false;
  }
  return true;
}

static bool mark_handlers(Builder *b) {
  const Bytecode *code = b->code;
  for (uint32_t row = 0; row < code->handler_count; row++) {
    Handler handler = bytecode_handler(code, row);
    if (handler.start >= handler.end || handler.end > code->length)
      return flow_fail(code, handler.start, b->error, "Illegal exception table range");
    b->marks[handler.start] |= STARTS_BLOCK;
    b->marks[handler.end] |= STARTS_BLOCK;
    if (!mark_target(b, handler.start, handler.target)) return false;
  }
  return true;
}

static bool make_blocks(Builder *b) {
  Flow *flow = b->flow;
  uint32_t length = b->code->length;
  b->marks[0] |= STARTS_BLOCK;
  for (uint32_t bci = 0; bci < length; bci++) flow->block_count += b->marks[bci] >= STARTS_BLOCK;
  flow->blocks = ARENA_NEW(b->arena, FlowBlock, flow->block_count);
  flow->block_indices = ARENA_NEW(b->arena, uint16_t, length);
  for (uint32_t index = 0, bci = 0; bci < length; index++) {
    if (!(b->marks[bci] & IS_INSTRUCTION))
      return flow_fail(b->code, bci, b->error, "Illegal target of jump or branch");
    FlowBlock *block = &flow->blocks[index];
    block->index = index;
    block->start = bci;
    do {
      if (b->marks[bci]) block->last = bci;
      flow->block_indices[bci++] = (uint16_t)index;
    } while (bci < length && !(b->marks[bci] & STARTS_BLOCK));
    block->end = bci;
  }
  return true;
}

/* ---- Edges ---- */

/* Code that nothing reaches may run off the end of the method, and so has no next block. */
static void add_successor(const Flow *flow, FlowBlock *block, uint32_t bci) {
  if (bci == flow->code.length) return;
  block->successors[block->successor_count++] = flow_block_at(flow, bci);
}

static void find_successors(Builder *b, FlowBlock *block) {
  const uint8_t *bytes = b->code->bytes;
  uint32_t flags = opcode_flags(flow_last_opcode(b->flow, block));
  if (flags & OPCODE_SWITCHES) {
    Switch cases = switch_decode(bytes, block->last);
    block->successors = ARENA_NEW(b->arena, FlowBlock *, cases.count + 1);
    for (uint32_t i = 0; i < cases.count; i++)
      add_successor(b->flow, block, switch_target(&cases, i));
    add_successor(b->flow, block, cases.default_target);
    return;
  }
  block->successors = ARENA_NEW(b->arena, FlowBlock *, 2);
  if (!(flags & OPCODE_ENDS_FLOW)) add_successor(b->flow, block, block->end);
  if (flags & OPCODE_BRANCHES) add_successor(b->flow, block, branch_target(bytes, block->last));
  if (flags & OPCODE_JSR) add_successor(b->flow, block, block->end);
}

static void add_to_group(Builder *b, HandlerGroup **group, uint32_t row) {
  if (!*group) *group = ARENA_NEW(b->arena, HandlerGroup, 1);
  LIST_PUSH(b->arena, &(*group)->handlers, (uint16_t)row);
}

/* A handler group holds exception handlers that a range of blocks shares. The groups are the
 * occupied nodes of a segment tree over the blocks, in which node n has children 2n and 2n+1. */
static void make_handler_groups(Builder *b) {
  Flow *flow = b->flow;
  uint32_t first_leaf = flow->block_count;
  HandlerGroup **tree = ARENA_NEW(b->arena, HandlerGroup *, 2 * first_leaf);
  for (uint32_t row = 0; row < b->code->handler_count; row++) {
    Handler handler = bytecode_handler(b->code, row);
    flow_handler_block(flow, row)->is_handler = true;
    uint32_t low = first_leaf + flow->block_indices[handler.start];
    uint32_t high = first_leaf + flow->block_indices[handler.end - 1] + 1;
    for (; low < high; low /= 2, high /= 2) {
      if (low % 2) add_to_group(b, &tree[low++], row);
      if (high % 2) add_to_group(b, &tree[--high], row);
    }
  }
  flow->handler_groups = ARENA_NEW(b->arena, HandlerGroup *, 2 * first_leaf);
  for (uint32_t node = 1; node < 2 * first_leaf; node++) {
    if (tree[node]) {
      tree[node]->outer = tree[node / 2];
      tree[node]->index = flow->handler_group_count;
      flow->handler_groups[flow->handler_group_count++] = tree[node];
    } else {
      tree[node] = tree[node / 2];
    }
  }
  for (uint32_t i = 0; i < flow->block_count; i++)
    flow->blocks[i].handler_group = tree[first_leaf + i];
}

static int compare_rows(const void *a, const void *b) {
  return *(const uint16_t *)a - *(const uint16_t *)b;
}

uint32_t flow_handlers(const FlowBlock *block, uint16_t *rows) {
  uint32_t count = 0;
  for (const HandlerGroup *group = block->handler_group; group; group = group->outer) {
    for (uint32_t i = 0; i < group->handlers.count; i++) rows[count++] = group->handlers.items[i];
  }
  if (count > 1) qsort(rows, count, sizeof *rows, compare_rows);
  return count;
}

/* ---- Order ---- */

typedef struct Visit {
  FlowBlock *block;
  const HandlerGroup *group;
  uint32_t successors_left;
} Visit;

/* What is visited last comes first in reverse postorder. So handlers are taken before successors,
 * and successors from the last, which keeps the order close to the bytecode's. `handlers_taken` is
 * by handler group: what one block has followed, no other needs to. */
static FlowBlock *next_to_visit(const Flow *flow, Visit *visit, uint32_t *handlers_taken) {
  for (; visit->group; visit->group = visit->group->outer) {
    uint32_t *taken = &handlers_taken[visit->group->index];
    if (*taken < visit->group->handlers.count)
      return flow_handler_block(flow, visit->group->handlers.items[(*taken)++]);
  }
  return visit->successors_left ? visit->block->successors[--visit->successors_left] : NULL;
}

static Visit begin_visit(FlowBlock *block) {
  block->is_reachable = true;
  return (Visit){block, block->handler_group, block->successor_count};
}

static void order_blocks(Builder *b) {
  Flow *flow = b->flow;
  Visit *path = ARENA_NEW(b->arena, Visit, flow->block_count);
  uint32_t *handlers_taken = ARENA_NEW(b->arena, uint32_t, flow->handler_group_count);
  flow->order = ARENA_NEW(b->arena, FlowBlock *, flow->block_count) + flow->block_count;
  path[0] = begin_visit(flow->blocks);
  for (uint32_t depth = 1; depth > 0;) {
    FlowBlock *next = next_to_visit(flow, &path[depth - 1], handlers_taken);
    if (!next) {
      *--flow->order = path[--depth].block;
      flow->reachable_count++;
    } else if (!next->is_reachable) {
      path[depth++] = begin_visit(next);
    }
  }
  for (uint32_t rank = 0; rank < flow->reachable_count; rank++) flow->order[rank]->rank = rank;
}

static void note_edge(Flow *flow, uint32_t from_rank, FlowBlock *to) {
  if (to->rank <= from_rank) flow->has_loops = to->is_loop_header = true;
}

static void find_loop_headers(Builder *b) {
  Flow *flow = b->flow;
  bool *is_seen = ARENA_NEW(b->arena, bool, flow->handler_group_count);
  for (uint32_t rank = flow->reachable_count; rank-- > 0;) {
    const FlowBlock *block = flow->order[rank];
    for (uint32_t i = 0; i < block->successor_count; i++)
      note_edge(flow, rank, block->successors[i]);
    /* Of the blocks that share a group, only the latest in the order needs to be looked at. */
    for (const HandlerGroup *group = block->handler_group; group && !is_seen[group->index];
         group = group->outer) {
      is_seen[group->index] = true;
      for (uint32_t i = 0; i < group->handlers.count; i++)
        note_edge(flow, rank, flow_handler_block(flow, group->handlers.items[i]));
    }
  }
}

static void find_predecessors(Builder *b) {
  Flow *flow = b->flow;
  uint32_t *counts = ARENA_NEW(b->arena, uint32_t, flow->block_count);
  for (uint32_t rank = 0; rank < flow->reachable_count; rank++) {
    const FlowBlock *block = flow->order[rank];
    for (uint32_t i = 0; i < block->successor_count; i++) counts[block->successors[i]->index]++;
  }
  for (uint32_t rank = 0; rank < flow->reachable_count; rank++) {
    FlowBlock *block = flow->order[rank];
    for (uint32_t i = 0; i < block->successor_count; i++) {
      FlowBlock *to = block->successors[i];
      if (!to->predecessors) to->predecessors = ARENA_NEW(b->arena, FlowBlock *, counts[to->index]);
      to->predecessors[to->predecessor_count++] = block;
    }
  }
}

Flow *flow_build(Arena *arena, const Bytecode *code, ClassFileError *error) {
  Flow *flow = ARENA_NEW(arena, Flow, 1);
  flow->code = *code;
  Builder b = {arena, flow, code, error, ARENA_NEW(arena, uint8_t, code->length + 1)};
  if (!mark_instructions(&b) || !mark_handlers(&b) || !make_blocks(&b)) return NULL;
  for (uint32_t i = 0; i < flow->block_count; i++) find_successors(&b, &flow->blocks[i]);
  if (code->handler_count > 0) make_handler_groups(&b);
  order_blocks(&b);
  find_loop_headers(&b);
  find_predecessors(&b);
  return flow;
}
