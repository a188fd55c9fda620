/* Puts the blocks in order: reverse postorder with the likelier successor first, and each loop's
 * blocks together. It also finds dominators, in one sweep as the graph is reducible, and loops. */
#include "jit/opt/passes/passes.h"

enum { UNVISITED = UINT32_MAX };

/* A block is cold if it runs this much less often than its loop or method. */
#define COLD_RATIO 0.002F

typedef struct Visit {
  IrBlock *block;
  uint32_t done_count;
} Visit;

/* What is visited last comes first in the order. */
static IrBlock *next_to_visit(const Visit *visit) {
  IrBlock **successors = visit->block->successors.items;
  uint32_t count = visit->block->successors.count;
  bool prefers_second = count == 2 && successors[1]->frequency > successors[0]->frequency;
  return successors[prefers_second ? visit->done_count : count - 1 - visit->done_count];
}

/* Writes the reachable blocks in postorder, and returns their number. */
static uint32_t search(Graph *graph, IrBlock **postorder) {
  for (uint32_t i = 0; i < graph->blocks.count; i++) graph->blocks.items[i]->id = UNVISITED;
  Visit *stack = ARENA_NEW(graph->arena, Visit, graph->blocks.count);
  uint32_t depth = 1, count = 0;
  stack[0].block = graph->blocks.items[0];
  stack[0].block->id = 0;
  while (depth > 0) {
    Visit *visit = &stack[depth - 1];
    if (visit->done_count == visit->block->successors.count) {
      postorder[count++] = stack[--depth].block;
      continue;
    }
    IrBlock *next = next_to_visit(visit);
    visit->done_count++;
    if (next->id == UNVISITED) {
      next->id = 0;
      stack[depth++] = (Visit){next, 0};
    }
  }
  return count;
}

static void disconnect_unreachable(Graph *graph) {
  for (uint32_t i = 0; i < graph->blocks.count; i++) {
    IrBlock *block = graph->blocks.items[i];
    while (block->id == UNVISITED && block->successors.count > 0)
      ir_remove_edge(block, block->successors.items[0]);
  }
}

static void absorb_successors(IrBlock *block) {
  while (block->last->op == IR_JUMP && block->successors.items[0]->predecessors.count == 1) {
    IrBlock *next = block->successors.items[0];
    ir_remove(block->last);
    FOR_EACH_PHI(phi, next) ir_replace(phi, phi->inputs[0]);
    FOR_EACH_NODE(node, next) ir_append(block, node);
    block->successors = next->successors;
    for (uint32_t i = 0; i < block->successors.count; i++) {
      IrBlock *after = block->successors.items[i];
      after->predecessors.items[ir_predecessor_index(after, next)] = block;
    }
    next->id = UNVISITED;
  }
}

static void find_dominator(IrBlock *block) {
  IrBlock *dominator = NULL;
  for (uint32_t i = 0; i < block->predecessors.count; i++) {
    IrBlock *before = block->predecessors.items[i];
    if (before->id < block->id)
      dominator = dominator ? ir_common_dominator(dominator, before) : before;
  }
  if (dominator) ir_set_dominator(block, dominator);
}

typedef LIST(IrBlock *) Blocks;

/* Inner loops are found first. Walking back from the latches, this one passes over them. */
static void find_loop(Graph *graph, IrBlock *header, Blocks *work) {
  for (uint32_t i = 0; i < header->predecessors.count; i++) {
    IrBlock *latch = header->predecessors.items[i];
    if (latch->id >= header->id) LIST_PUSH(graph->arena, work, latch);
  }
  if (work->count == 0) return;
  Loop *loop = header->loop = ARENA_NEW(graph->arena, Loop, 1);
  loop->header = header;
  while (work->count > 0) {
    IrBlock *block = work->items[--work->count];
    Loop *inner = block->loop;
    while (inner && inner->outer) inner = inner->outer;
    if (inner == loop) continue;
    if (inner) {
      inner->outer = loop;
      loop->has_inner = true;
      LIST_PUSH(graph->arena, work, inner->header->predecessors.items[0]);
      continue;
    }
    block->loop = loop;
    for (uint32_t i = 0; i < block->predecessors.count; i++)
      LIST_PUSH(graph->arena, work, block->predecessors.items[i]);
  }
}

/* The blocks directly in each loop, as lists by the blocks' ids. A header is in the list of the
 * loop around its own. */
typedef struct Nesting {
  IrBlock **next, **first_inside;
} Nesting;

static bool is_cold(const IrBlock *block) {
  if (!block->dominator) return false;
  if (ir_is_header(block)) return block->frequency < COLD_RATIO;
  float usual = block->loop ? block->loop->header->frequency : 1;
  return block->dominator->is_cold || block->frequency < COLD_RATIO * usual ||
         block->last->op == IR_DEOPTIMIZE;
}

static void place(Graph *graph, const Nesting *nesting, IrBlock *block) {
  while (block) {
    uint32_t old_id = block->id;
    block->id = graph->blocks.count;
    graph->blocks.items[graph->blocks.count++] = block;
    block->is_cold = is_cold(block);
    if (ir_is_header(block)) {
      Loop *loop = block->loop;
      loop->depth = loop->outer ? loop->outer->depth + 1 : 1;
      LIST_PUSH(graph->arena, &graph->loops, loop);
      place(graph, nesting, nesting->first_inside[old_id]);
      loop->last = graph->blocks.items[graph->blocks.count - 1];
    }
    block = nesting->next[old_id];
  }
}

static void gather_loops(Graph *graph) {
  uint32_t count = graph->blocks.count;
  Blocks work = {0};
  for (uint32_t i = count; i-- > 0;) find_loop(graph, graph->blocks.items[i], &work);
  Nesting nesting = {ARENA_NEW(graph->arena, IrBlock *, count),
                     ARENA_NEW(graph->arena, IrBlock *, count)};
  IrBlock *outermost = NULL;
  for (uint32_t i = count; i-- > 0;) {
    IrBlock *block = graph->blocks.items[i];
    const Loop *around = ir_is_header(block) ? block->loop->outer : block->loop;
    IrBlock **first = around ? &nesting.first_inside[around->header->id] : &outermost;
    nesting.next[i] = *first;
    *first = block;
  }
  graph->blocks.count = graph->loops.count = 0;
  place(graph, &nesting, outermost);
}

void order_blocks(Graph *graph) {
  IrBlock **postorder = ARENA_NEW(graph->arena, IrBlock *, graph->blocks.count);
  uint32_t count = search(graph, postorder);
  disconnect_unreachable(graph);
  graph->blocks.count = 0;
  while (count-- > 0) {
    IrBlock *block = postorder[count];
    if (block->id == UNVISITED) continue;
    absorb_successors(block);
    block->id = graph->blocks.count;
    block->loop = NULL;
    graph->blocks.items[graph->blocks.count++] = block;
  }
  for (uint32_t i = 0; i < graph->blocks.count; i++) find_dominator(graph->blocks.items[i]);
  gather_loops(graph);
}
