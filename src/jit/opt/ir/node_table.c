/* The optimizer's table for value numbering, which finds an equal node. It is probed linearly. */
#include "jit/opt/ir/node_table.h"

enum { FIRST_CAPACITY = 64 };

static uint32_t hash_of(const Node *node) {
  const uint64_t multiplier = 0x9e3779b97f4a7c15;
  uint64_t hash = (node->payload[0] + ((uint64_t)node->op << 24) + node->type) * multiplier;
  for (uint32_t i = 0; i < node->input_count; i++) {
    if (node->inputs[i]) hash = (hash + node->inputs[i]->id) * multiplier;
  }
  return (uint32_t)(hash >> 32);
}

static bool are_alike(const Node *a, const Node *b) {
  if (a->op != b->op || a->type != b->type || a->payload[0] != b->payload[0] ||
      a->payload[1] != b->payload[1])
    return false;
  for (uint32_t i = 0; i < a->input_count; i++) {
    if (a->inputs[i] != b->inputs[i]) return false;
  }
  return true;
}

Node *node_table_find(const NodeTable *table, const Node *like, const IrBlock *at) {
  if (table->count == 0) return NULL;
  for (uint32_t i = hash_of(like);; i++) {
    Node *node = table->nodes[i & (table->capacity - 1)];
    if (!node) return NULL;
    if (are_alike(node, like) && (!at || ir_dominates(node->block, at))) return node;
  }
}

static void insert(NodeTable *table, Node *node) {
  uint32_t i = hash_of(node);
  while (table->nodes[i & (table->capacity - 1)]) i++;
  table->nodes[i & (table->capacity - 1)] = node;
  table->count++;
}

void node_table_add(NodeTable *table, Arena *arena, Node *node) {
  if (2 * table->count >= table->capacity) {
    NodeTable old = *table;
    uint32_t capacity = MAX(4 * old.capacity, FIRST_CAPACITY);
    *table = (NodeTable){ARENA_NEW(arena, Node *, capacity), 0, capacity};
    for (uint32_t i = 0; i < old.capacity; i++) {
      if (old.nodes[i]) insert(table, old.nodes[i]);
    }
  }
  insert(table, node);
}
