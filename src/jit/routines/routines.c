#include "jit/routines/routines.h"

#include "runtime/classes/load/loader.h"

#include <string.h>

static bool matches(const Leaf *leaf, const Method *method) {
  return leaf->name[0] == method->name->text[0] && strcmp(leaf->name, method->name->text) == 0 &&
         strcmp(leaf->class_name, method->holder->name->text) == 0 &&
         (!leaf->descriptor || strcmp(leaf->descriptor, method->descriptor->text) == 0);
}

const Leaf *leaf_find_in(const Leaf *list, const Method *method) {
  while (list->name && !matches(list, method)) list++;
  return list->name ? list : NULL;
}

__attribute__((weak)) const Leaf *target_leaf_find(UNUSED const Method *method) { return NULL; }

const Leaf *leaf_find(const Method *method) {
  static const Leaf *const lists[] = {search_leaves, transcoding_leaves, array_leaves};
  bool is_candidate =
      (method->annotations & ANNOTATION_INTRINSIC_CANDIDATE) || method->name == SYMBOL("hashCode");
  if (!is_candidate || method->holder->loader != loader_boot()) return NULL;
  const Leaf *leaf = target_leaf_find(method);
  for (uint32_t i = 0; !leaf && i < COUNT_OF(lists); i++) leaf = leaf_find_in(lists[i], method);
  return leaf;
}
