/* Adds classes to a loader's table by name, which publishes them, or throws the LinkageError. */
#include "runtime/classes/load/dictionary.h"

#include "runtime/classes/layout/hierarchy.h"
#include "runtime/classes/load/constraints.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/classes/load/mirror.h"
#include "runtime/classes/modules/describe.h"
#include "runtime/exception.h"

void dictionary_register(Class *class) {
  mirror_set_module(class);
  lifetime_add_class(class);
  hierarchy_add(class);
}

static COLD void reject_duplicate(Thread *thread, const Loader *loader, const Class *present) {
  throw_format(thread, KNOWN_LinkageError,
               "loader %s attempted duplicate %s definition for %s. (%s)",
               loader_describe(loader).text, name_of_kind(present), class_java_name(present).text,
               name_place_and_parent(present).text);
}

static COLD void reject_violation(Thread *thread, const Loader *loader, const Class *class,
                                  const Class *required) {
  throw_format(
      thread, KNOWN_LinkageError,
      "loader constraint violation: loader %s wants to load %s %s. A different %s with the "
      "same name was previously loaded by %s. (%s)",
      loader_describe(loader).text, name_of_kind(class), class_java_name(class).text,
      name_of_kind(required), loader_describe(required->loader).text,
      name_place_and_parent(required).text);
}

/* With `may_race`, an earlier class of that name is the result. A NULL `thread` can't throw. */
Class *dictionary_add(Thread *thread, Loader *loader, Class *class, bool may_race) {
  bool is_new = class->loader == loader; /* defined by it, and not just initiated */
  Ref *slot = NULL;
  if (class->mirror && (is_new || !class->lifetime->is_immortal)) {
    slot = lifetime_keep(thread, loader->lifetime, class->mirror); /* the loader keeps it alive */
    if (!slot) return NULL;
  }
  mutex_lock(&loading_lock);
  Class *present = map_get(&loader->classes, class->name);
  const Class *required = present ? NULL : constraints_check_load(loader, class);
  if (!present && !required) {
    if (is_new) dictionary_register(class);
    map_put(&loader->classes, &loader->lifetime->data, class->name, class);
  }
  mutex_unlock(&loading_lock);
  if (!present && !required) return class;

  if (slot) ref_store(slot, NULL);
  if (present && (may_race || present == class)) return present;
  if (thread && present) reject_duplicate(thread, loader, present);
  if (thread && required) reject_violation(thread, loader, class, required);
  return NULL;
}
