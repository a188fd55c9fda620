/* Finding the intrinsic or the leaf for a method. */
#include "jit/opt/intrinsics/intrinsics.h"

#include "jit/routines/routines.h"
#include "runtime/classes/load/loader.h"

#include <string.h>

Node *put_declining_leaf(Builder *b, const Invocation *call, LeafCall leaf) {
  Node *result = put_leaf(&b->at, TYPE_INT, leaf, call->arguments, call->count);
  require(b, predicate(result, IF_NOT_EQUAL, int_constant(&b->at, LEAF_DECLINED)));
  return result;
}

static const Intrinsic *find(const Method *method) {
  static const Intrinsic *const lists[] = {intrinsics_objects, intrinsics_arrays,
                                           intrinsics_numbers};
  for (uint32_t i = 0; i < COUNT_OF(lists); i++) {
    for (const Intrinsic *entry = lists[i]; entry->name; entry++) {
      if (strcmp(entry->name, method->name->text) == 0 &&
          strcmp(entry->class, method->holder->name->text) == 0)
        return entry;
    }
  }
  return NULL;
}

/* The JDK does not mark Math's `min` and `max` of longs. */
static bool is_worth_looking_up(const Method *method) {
  return method->holder->loader == loader_boot() &&
         ((method->annotations & (ANNOTATION_INTRINSIC_CANDIDATE | ANNOTATION_FORCE_INLINE)) ||
          (method->access & ACC_NATIVE) || method->holder->name == SYMBOL("java/lang/Math"));
}

Node *build_intrinsic(Builder *b, const Invocation *call) {
  const Method *method = call->method;
  const Leaf *leaf = leaf_find(method);
  if (leaf) {
    LeafCall function = {leaf->function, leaf->writes_memory, LOCATION_ANY};
    return may_guard(b) ? put_declining_leaf(b, call, function) : NULL;
  }
  if (!is_worth_looking_up(method)) return NULL;
  const Intrinsic *intrinsic = find(method);
  if (intrinsic) return intrinsic->build(b, call, intrinsic->variant);
  bool is_unsafe = method->holder->name == SYMBOL("jdk/internal/misc/Unsafe");
  return is_unsafe ? build_unsafe_access(b, call) : NULL;
}
