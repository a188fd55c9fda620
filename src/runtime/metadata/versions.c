/* Making a class's history, and finding its methods once redefinition may have changed the set. */
#include "runtime/metadata/versions.h"

static ClassHistory *new_history(Class *class) {
  MetaArena *arena = &class->lifetime->cells;
  ClassVersion *first = META_NEW(arena, ClassVersion, 1);
  *first = (ClassVersion){.pool = class,
                          .methods = META_NEW(arena, Method *, class->method_count),
                          .has_histories = true};
  ClassHistory *history = META_NEW(arena, ClassHistory, 1);
  *history = (ClassHistory){.class = class,
                            .newest = first,
                            .versions = first,
                            .methods = META_NEW(arena, MethodHistory, class->method_count)};
  for (uint32_t i = 0; i < class->method_count; i++) {
    Method *method = first->methods[i] = &class->methods[i];
    history->methods[i] =
        (MethodHistory){.declared = method, .running = method, .newest = method, .slot = i};
  }
  return history;
}

ClassHistory *class_history(Class *class) {
  if (class_history_now(class)) return class_history_now(class);
  mutex_lock(&loading_lock);
  if (!class->links->history) STORE_RELEASE(&class->links->history, meta_ref(new_history(class)));
  mutex_unlock(&loading_lock);
  return class_history_now(class);
}

static bool is_made_from(const ClassVersion *version, Extent bytes) {
  const ClassFile *file = version->pool->file;
  return !version->pool->lifetime->is_dying && file->length == bytes.size_bytes &&
         memcmp(file->bytes, bytes.start, file->length) == 0;
}

ClassVersion *class_find_version(Class *class, Extent bytes) {
  ClassVersion *version = class_history(class)->versions;
  while (version && !is_made_from(version, bytes)) version = version->next;
  return version;
}

void version_unlist(const ClassVersion *version) {
  ClassVersion **link = &class_history_now(version->pool)->versions;
  while (*link && *link != version) link = &(*link)->next;
  if (*link) *link = version->next;
}

void class_keep_base_bytes(Class *class, Extent bytes) {
  Extent *kept = &class_history(class)->base_bytes;
  void *copy = bytes.size_bytes ? checked_realloc(NULL, bytes.size_bytes) : NULL;
  if (copy) memcpy(copy, bytes.start, bytes.size_bytes); /* which may be the kept ones */
  free(kept->start);
  *kept = (Extent){copy, bytes.size_bytes};
}

uint32_t method_slot(const Method *method) {
  return method->is_version ? method_history(method)->slot : method->index;
}

static const MethodHistory *first_added(const Class *class) {
  return class_is_redefined(class) ? LOAD_ACQUIRE(&class_history_now(class)->added) : NULL;
}

Method *class_method_in_slot(const Class *class, uint32_t slot) {
  if (LIKELY(slot < class->method_count)) return &class->methods[slot];
  const MethodHistory *added = first_added(class);
  while (added && added->slot != slot) added = added->next_added;
  ASSERT(added, "%s has no method in slot %u", class->name->text, slot);
  return added->declared;
}

Method *class_added_method(const Class *class, const Symbol *name, const Symbol *descriptor) {
  for (const MethodHistory *added = first_added(class); added; added = added->next_added)
    if (added->declared->name == name && added->declared->descriptor == descriptor)
      return added->declared;
  return NULL;
}
