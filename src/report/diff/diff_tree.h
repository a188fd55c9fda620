/* The tree behind a differential flame graph: the call trees of two profiles, laid over each other.
 */
#pragma once

#include "report/diff/diff.h"

typedef struct DiffNode {
  struct DiffNode *parent;
  const char *name;
  const Method *method; /* the new one if there is one; NULL for a package or a class */
  guint index;          /* in the array */
  Change self, total;
  /* The sizes of the changes in this node and all below it, summed without their signs. Unlike the
   * change in `total`, it is not zero where one callee gained what another lost. */
  ProfileCounts churn;
} DiffNode;

/* Whether the tree is of calling contexts, which both profiles must have for that. */
bool diff_tree_has_contexts(const Diff *diff);

/* An array of DiffNodes, parents first. There may be many roots. */
GPtrArray *diff_tree_build(const Diff *diff);
