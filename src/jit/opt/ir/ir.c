/* Making and editing the optimizer's nodes, frame states and blocks, and the tree of dominators. */
#include "jit/opt/ir/ir.h"

#include "jit/opt/ir/node_table.h"

const OperationInfo ir_operations[IR_OPERATION_COUNT] = {
#define X(name, flags) {#name, flags},
    IR_OPERATIONS(X)
#undef X
};

/* ---- Nodes ---- */

Node *ir_new(Graph *graph, Operation op, Type type, uint32_t input_count) {
  Node *node = arena_alloc(graph->arena, sizeof(Node) + input_count * sizeof(Node *));
  node->op = (uint8_t)op;
  node->type = (uint8_t)type;
  node->input_count = (uint16_t)input_count;
  node->id = graph->node_count++;
  node->inputs = (Node **)(node + 1);
  return node;
}

Node *ir_new_with(Graph *graph, Operation op, Type type, Node *const *inputs, uint32_t count) {
  Node *node = ir_new(graph, op, type, count);
  for (uint32_t i = 0; i < count; i++) node->inputs[i] = inputs[i];
  return node;
}

Node *ir_copy(Graph *graph, const Node *node) {
  Node *copy = ir_new_with(graph, node->op, node->type, node->inputs, node->input_count);
  memcpy(copy->payload, node->payload, sizeof copy->payload);
  copy->dependence = node->dependence;
  copy->state = node->state;
  copy->facts = node->facts;
  return copy;
}

Node *ir_constant(Graph *graph, Type type, int64_t bits) {
  if (type == TYPE_INT || type == TYPE_FLOAT) bits = (int32_t)bits;
  if (!graph->constants) graph->constants = ARENA_NEW(graph->arena, NodeTable, 1);
  Node like = {.op = IR_CONSTANT, .type = (uint8_t)type, .payload = {(uint64_t)bits, 0}};
  Node *node = node_table_find(graph->constants, &like, NULL);
  if (!node) {
    node = ir_new(graph, IR_CONSTANT, type, 0);
    node->bits = bits;
    node_table_add(graph->constants, graph->arena, node);
  }
  return node;
}

Node *ir_word(Graph *graph, const void *address) {
  return ir_constant(graph, TYPE_WORD, (int64_t)(uintptr_t)address);
}

void ir_append(IrBlock *block, Node *node) {
  node->block = block;
  node->previous = block->last;
  node->next = NULL;
  *(block->last ? &block->last->next : &block->first) = node;
  block->last = node;
}

void ir_insert_before(Node *next, Node *node) {
  node->block = next->block;
  node->previous = next->previous;
  node->next = next;
  *(next->previous ? &next->previous->next : &next->block->first) = node;
  next->previous = node;
}

void ir_remove(Node *node) {
  *(node->previous ? &node->previous->next : &node->block->first) = node->next;
  *(node->next ? &node->next->previous : &node->block->last) = node->previous;
  node->block = NULL;
}

void ir_replace(Node *node, Node *by) {
  ir_remove(node);
  node->replacement = by; /* its users find that when they next read their inputs */
}

void ir_become(Node *node, Operation op) {
  node->op = (uint8_t)op;
  node->input_count = 0;
}

/* ---- States ---- */

static size_t state_bytes(uint32_t slot_count) {
  return sizeof(FrameState) +
         state_value_count(&(FrameState){.slot_count = slot_count}) * sizeof(Node *);
}

FrameState *ir_new_state(Graph *graph, uint32_t slot_count) {
  FrameState *state = arena_alloc(graph->arena, state_bytes(slot_count));
  state->slot_count = slot_count;
  return state;
}

FrameState *ir_copy_state(Graph *graph, const FrameState *state) {
  FrameState *copy = ir_new_state(graph, state->slot_count);
  memcpy(copy, state, state_bytes(state->slot_count));
  copy->mark = 0;
  return copy;
}

/* ---- Blocks ---- */

IrBlock *ir_new_block(Graph *graph) {
  IrBlock *block = ARENA_NEW(graph->arena, IrBlock, 1);
  block->id = graph->blocks.count;
  block->skip = block;
  LIST_PUSH(graph->arena, &graph->blocks, block);
  return block;
}

void ir_add_edge(Graph *graph, IrBlock *from, IrBlock *to) {
  LIST_PUSH(graph->arena, &from->successors, to);
  LIST_PUSH(graph->arena, &to->predecessors, from);
}

uint32_t ir_predecessor_index(const IrBlock *block, const IrBlock *predecessor) {
  for (uint32_t i = 0; i < block->predecessors.count; i++) {
    if (block->predecessors.items[i] == predecessor) return i;
  }
  UNREACHABLE("b%u does not lead to b%u", predecessor->id, block->id);
}

static void close_gap(void *pointers, uint32_t count, uint32_t index) {
  void **items = pointers;
  memmove(items + index, items + index + 1, (count - index - 1) * sizeof(void *));
}

void ir_remove_edge(IrBlock *from, IrBlock *to) {
  uint32_t index = ir_predecessor_index(to, from);
  close_gap(to->predecessors.items, to->predecessors.count--, index);
  FOR_EACH_PHI(phi, to) close_gap(phi->inputs, phi->input_count--, index);
  for (index = 0; from->successors.items[index] != to;) index++;
  close_gap(from->successors.items, from->successors.count--, index);
}

/* The lengths of the skips form a skew-binary number (Myers, "An applicative random-access stack").
 * They need no renumbering as the tree grows, so dominance can be asked while a graph is built. */
void ir_set_dominator(IrBlock *block, IrBlock *dominator) {
  IrBlock *far = dominator->skip;
  bool are_equal = dominator->depth - far->depth == far->depth - far->skip->depth;
  block->dominator = dominator;
  block->depth = dominator->depth + 1;
  block->skip = are_equal ? far->skip : dominator;
}

static IrBlock *ancestor_at(const IrBlock *block, uint32_t depth) {
  while (block->depth > depth) block = block->skip->depth >= depth ? block->skip : block->dominator;
  return (IrBlock *)block;
}

bool ir_dominates(const IrBlock *dominator, const IrBlock *block) {
  return ancestor_at(block, dominator->depth) == dominator;
}

IrBlock *ir_common_dominator(IrBlock *a, IrBlock *b) {
  a = ancestor_at(a, b->depth);
  b = ancestor_at(b, a->depth);
  while (a != b) {
    bool may_skip = a->skip != b->skip;
    a = may_skip ? a->skip : a->dominator;
    b = may_skip ? b->skip : b->dominator;
  }
  return a;
}

bool ir_is_supported(Operation op, Type type) {
  if (op == IR_LOAD || op == IR_STORE) return masm_has(EXTRA_UNALIGNED_ACCESS, type);
  return op < IR_ROTATE_RIGHT || op > IR_REVERSE_BYTES || masm_has(ir_extra(op), type);
}
