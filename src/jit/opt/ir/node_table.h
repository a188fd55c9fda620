/* The hash table for value numbering: a set of nodes that is searched by operation, type, inputs
 * and payload. Nodes are never removed, and must not change while they are in it. */
#pragma once

#include "jit/opt/ir/ir.h"

/* All zero is an empty table. */
typedef struct NodeTable {
  Node **nodes;
  uint32_t count, capacity;
} NodeTable;

/* Finds a node equal to `like` whose block dominates `at`. If `at` is NULL, any block will do. */
Node *node_table_find(const NodeTable *table, const Node *like, const IrBlock *at);
void node_table_add(NodeTable *table, Arena *arena, Node *node);
