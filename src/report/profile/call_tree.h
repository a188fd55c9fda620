/* The tree behind flame graphs: calling contexts by method, or, for a profile that has none,
 * packages that hold classes that hold methods. */
#pragma once

#include "report/profile/profile.h"

typedef struct TreeNode {
  struct TreeNode *parent;
  const char *name;
  const Method *method; /* NULL for a package or a class */
  guint index;          /* in the array */
  ProfileCounts self, total;
} TreeNode;

/* An array of TreeNodes, parents first. There may be many roots. */
GPtrArray *call_tree_build(const Profile *profile);

/* The same, shaped for comparing with another profile's. `stand_ins`, which may be NULL, maps
 * methods to those that take their place in the tree. */
GPtrArray *call_tree_build_as(const Profile *profile, bool uses_contexts, GHashTable *stand_ins);
