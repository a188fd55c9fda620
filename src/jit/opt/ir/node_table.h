/* A set of nodes, searched by what they compute. */
#pragma once

#include "jit/opt/ir/ir.h"

/* All zero is an empty table. */
typedef struct NodeTable {
  Node **nodes;
  uint32_t count, capacity;
} NodeTable;

/* A node with the operation, type, inputs and payload of `like`, that is available in `at`. */
Node *node_table_find(const NodeTable *table, const Node *like, const IrBlock *at);
void node_table_add(NodeTable *table, Arena *arena, Node *node);
