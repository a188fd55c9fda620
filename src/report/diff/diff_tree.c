/* Merges the call trees of two profiles, and sums the changes in each subtree. */
#include "report/diff/diff_tree.h"

#include "report/profile/call_tree.h"

static guint node_hash(const void *pointer) {
  const DiffNode *node = pointer;
  return g_direct_hash(node->parent) * 31 + g_direct_hash(node->name);
}

static gboolean node_equal(const void *left, const void *right) {
  const DiffNode *a = left, *b = right;
  return a->parent == b->parent && a->name == b->name && a->method == b->method;
}

bool diff_tree_has_contexts(const Diff *diff) {
  return diff->old->contexts->len > 0 && diff->new->contexts->len > 0;
}

static void add_side(GPtrArray *nodes, GHashTable *node_set, const Diff *diff, bool is_old) {
  g_autoptr(GPtrArray) tree =
      call_tree_build_as(is_old ? diff->old : diff->new, diff_tree_has_contexts(diff),
                         is_old ? diff->match.new_of_old : NULL);
  g_autofree DiffNode **merged = g_new(DiffNode *, tree->len);
  FOR_EACH_POINTER(TreeNode, from, tree) {
    DiffNode key = {.parent = from->parent ? merged[from->parent->index] : NULL,
                    .name = from->name,
                    .method = from->method,
                    .index = nodes->len};
    DiffNode *node = g_hash_table_lookup(node_set, &key);
    if (!node) {
      node = g_memdup2(&key, sizeof key);
      g_ptr_array_add(nodes, node);
      g_hash_table_add(node_set, node);
    }
    *(is_old ? &node->self.old : &node->self.new) = from->self;
    *(is_old ? &node->total.old : &node->total.new) = from->total;
    merged[from->index] = node;
  }
}

GPtrArray *diff_tree_build(const Diff *diff) {
  GPtrArray *nodes = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GHashTable) node_set = g_hash_table_new(node_hash, node_equal);
  add_side(nodes, node_set, diff, true);
  add_side(nodes, node_set, diff, false);
  for (guint i = nodes->len; i-- > 0;) {
    DiffNode *node = nodes->pdata[i];
    for (int metric = 0; metric < PROFILE_METRIC_COUNT; metric++)
      count_add(&node->churn.of[metric],
                (uint64_t)delta_magnitude(change_delta(&node->self, metric)));
    if (node->parent) counts_add(&node->parent->churn, &node->churn);
  }
  return nodes;
}
