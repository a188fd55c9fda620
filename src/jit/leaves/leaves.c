#include "jit/leaves/leaves.h"

#include "runtime/loader.h"

#include <string.h>

static bool matches(const Leaf *leaf, const Method *method) {
  return leaf->name[0] == method->name->text[0] && strcmp(leaf->name, method->name->text) == 0 &&
         strcmp(leaf->class_name, method->holder->name->text) == 0 &&
         (!leaf->descriptor || strcmp(leaf->descriptor, method->descriptor->text) == 0);
}

const Leaf *leaf_find(const Method *method) {
  static const Leaf *const lists[] = {search_leaves, transcoding_leaves, array_leaves};
  if (!method_is_static(method) || method->holder->loader != loader_boot()) return NULL;
  for (uint32_t i = 0; i < COUNT_OF(lists); i++) {
    for (const Leaf *leaf = lists[i]; leaf->name; leaf++) {
      if (matches(leaf, method)) return leaf;
    }
  }
  return NULL;
}
