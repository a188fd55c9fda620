/* Builds a flame graph's tree from a profile's calling contexts, or else by package and class. */
#include "report/profile/call_tree.h"

typedef struct {
  GPtrArray *nodes;
  GHashTable *node_set;
  GHashTable *stand_ins; /* may be NULL */
} Builder;

static const Method *shown_as(const Builder *builder, const Method *method) {
  const Method *stand_in =
      builder->stand_ins ? g_hash_table_lookup(builder->stand_ins, method) : NULL;
  return stand_in ? stand_in : method;
}

static guint node_hash(const void *pointer) {
  const TreeNode *node = pointer;
  return g_direct_hash(node->parent) * 31 + g_direct_hash(node->name);
}

static gboolean node_equal(const void *left, const void *right) {
  const TreeNode *a = left, *b = right;
  return a->parent == b->parent && a->name == b->name && a->method == b->method;
}

static TreeNode *child_of(Builder *builder, TreeNode *parent, const char *name,
                          const Method *method) {
  TreeNode key = {.parent = parent, .name = name, .method = method, .index = builder->nodes->len};
  TreeNode *node = g_hash_table_lookup(builder->node_set, &key);
  if (node) return node;
  node = g_memdup2(&key, sizeof key);
  g_ptr_array_add(builder->nodes, node);
  g_hash_table_add(builder->node_set, node);
  return node;
}

static void add_contexts(Builder *builder, const Profile *profile) {
  g_autoptr(GHashTable) node_of_context = g_hash_table_new(NULL, NULL);
  FOR_EACH_POINTER(Context, context, profile->contexts) {
    if (counts_are_zero(&context->total)) continue;
    TreeNode *parent = g_hash_table_lookup(node_of_context, context->parent);
    const Method *shown = shown_as(builder, context->method);
    TreeNode *node = child_of(builder, parent, shown->short_name, shown);
    counts_add(&node->self, &context->self);
    g_hash_table_insert(node_of_context, context, node);
  }
}

static void add_methods(Builder *builder, const Profile *profile) {
  FOR_EACH_POINTER(Method, method, profile->methods) {
    if (counts_are_zero(&method->counts)) continue;
    const Method *shown = shown_as(builder, method);
    TreeNode *package = child_of(builder, NULL, shown->package, NULL);
    TreeNode *class = child_of(builder, package, shown->class_name, NULL);
    child_of(builder, class, shown->short_name, shown)->self = method->counts;
  }
}

GPtrArray *call_tree_build(const Profile *profile) {
  return call_tree_build_as(profile, profile->contexts->len > 0, NULL);
}

GPtrArray *call_tree_build_as(const Profile *profile, bool uses_contexts, GHashTable *stand_ins) {
  g_autoptr(GHashTable) node_set = g_hash_table_new(node_hash, node_equal);
  Builder builder = {g_ptr_array_new_with_free_func(g_free), node_set, stand_ins};
  if (uses_contexts)
    add_contexts(&builder, profile);
  else
    add_methods(&builder, profile);
  for (guint i = builder.nodes->len; i-- > 0;) {
    TreeNode *node = builder.nodes->pdata[i];
    counts_add(&node->total, &node->self);
    if (node->parent) counts_add(&node->parent->total, &node->total);
  }
  return builder.nodes;
}
