/* Works out which classes a program is told are loaded ("listed"). A snapshot loads the JDK's
 * classes early, so those count only once this run has initialized them or asked for them by name.
 * Few programs ask, so no list is kept: each question walks the classes, and marks the new ones. */
#include "runtime/classes/load/listing.h"

#include "base/memory/arena.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/classes/modules/packages.h"
#include "runtime/exception.h"
#include "runtime/metadata/subtypes.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/strings.h"

static void mark(const Class *class) {
  class->links->is_in_listing = true;
  class->package->is_in_listing = true;
}

/* A snapshot initializes the hidden classes, and the interfaces, of the lambdas that it links.
 */
static bool is_listed_by_itself(const Class *class) {
  if (LOAD_RELAXED(&class->links->is_asked_for) || !module_is_in_image(class_module(class)))
    return true;
  return LOAD_ACQUIRE(&class->state) > CLASS_LINKED && !class_is_interface(class) &&
         !(class->flags & CLASS_HIDDEN);
}

static void mark_with_supertypes(Class *class, UNUSED void *context) {
  if (!class->file || class->links->is_in_listing || !is_listed_by_itself(class)) return;
  for (const Class *super = class; super; super = super->super) mark(super);
  const Class *interface;
  for (uint32_t at = 0; (interface = next_superinterface(class, &at));) mark(interface);
}

static void count_if_marked(Class *class, void *count) {
  *(uint64_t *)count += class->links->is_in_listing;
}

uint64_t listing_class_count(void) {
  mutex_lock(&loading_lock);
  uint64_t count = loader_class_counts().unloaded;
  loader_visit_classes(mark_with_supertypes, NULL);
  loader_visit_classes(count_if_marked, &count);
  mutex_unlock(&loading_lock);
  return count;
}

const Symbol *listing_package_location(const Symbol *package_name) {
  const Package *package = map_get(&loader_boot()->packages, package_name);
  const Symbol *location = package ? LOAD_ACQUIRE(&package->location) : NULL;
  if (!location) return NULL;
  mutex_lock(&loading_lock);
  if (!package->is_in_listing) loader_visit_classes(mark_with_supertypes, NULL);
  if (!package->is_in_listing) location = NULL;
  mutex_unlock(&loading_lock);
  return location;
}

static int compare_names(const void *left, const void *right) {
  return strcmp((*(const Symbol *const *)left)->text, (*(const Symbol *const *)right)->text);
}

/* The table's own order follows the addresses of the names, which a snapshot would change. */
Object *listing_package_names(Thread *thread) {
  Arena arena = {0};
  LIST(const Symbol *) names = {0};
  void *name, *value;
  mutex_lock(&loading_lock);
  loader_visit_classes(mark_with_supertypes, NULL);
  for (uint32_t at = 0; map_next(&loader_boot()->packages, &at, &name, &value);) {
    const Package *package = value;
    if (package->is_in_listing && LOAD_ACQUIRE(&package->location) && package->name->length)
      LIST_PUSH(&arena, &names, name);
  }
  mutex_unlock(&loading_lock);
  if (names.count) qsort(names.items, names.count, sizeof(Symbol *), compare_names);
  Object *array = array_new_of(thread, known_class_now(KNOWN_String), (int32_t)names.count);
  for (uint32_t i = 0; i < names.count && !exception_pending(thread); i++)
    array_set(array, (int32_t)i, string_from_text(thread, names.items[i]->text));
  arena_free(&arena);
  return exception_pending(thread) ? NULL : array;
}
