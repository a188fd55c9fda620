/* The passes over a whole graph, but for those of loops/. opt/pipeline.c has their order. Each
 * expects and leaves the blocks in order, and may leave forwarding pointers and unused nodes. */
#pragma once

#include "jit/opt/ir/ir.h"

/* Drops unreachable blocks, joins those that simply follow one another, puts the rest in order, and
 * finds dominators and loops. */
void order_blocks(Graph *graph);
/* Replaces the phis that can have only one value. */
void remove_redundant_phis(Graph *graph);
/* Removes what nothing uses, and all forwarding pointers. */
void remove_dead_nodes(Graph *graph);
/* The same, and then numbers the nodes afresh, in order. */
void finish_graph(Graph *graph);
/* Folds and value-numbers every node again, and removes redundant loads, stores and guards. */
void simplify(Graph *graph);
/* The last simplify. It sets Graph.is_lowered and drops the proofs, so no node may move later. */
void simplify_and_lower(Graph *graph);
/* If-conversion. It expects no forwarding pointers. */
void convert_ifs(Graph *graph);
/* Escape analysis and scalar replacement. It expects no forwarding pointers, and leaves none. */
void replace_scalars(Graph *graph);
/* Removes the locks of objects that stay in one thread. It runs once, after the objects that need
 * no allocation have gone. */
void elide_locks(Graph *graph);
/* Makes one branch of two that test for a range. The graph has been lowered. */
void join_range_tests(Graph *graph);
/* Moves counter updates off the hot paths. It runs last, and only in a counting run. */
void defer_counts(Graph *graph);

/* Ends the process if the graph is malformed. */
void ir_verify(Graph *graph, const char *after_pass);
