/* Keeps the subclass lists, sole implementors and overridden marks by which calls are optimized. */
#include "runtime/classes/layout/hierarchy.h"

#include "runtime/execution.h"
#include "runtime/metadata/class_links.h"
#include "runtime/metadata/subtypes.h"

/* The next two functions write only what changes, to leave the pages of a snapshot shared. */
static void mark_overridden(const Class *class) {
  const Class *super = class->super;
  for (uint32_t i = 0; i < super->vtable_length; i++) {
    if (class->vtable[i] == super->vtable[i]) continue;
    Method *method = meta_address(super->vtable[i]);
    if (!method->is_overridden) method->is_overridden = true;
  }
}

/* An interface's `sole_implementor` is NULL for none, and the interface itself for several. */
static void mark_implemented(Class *class) {
  if (class->supertype_set == class->super->supertype_set) return; /* it adds no interface */
  Class *interface;
  for (uint32_t at = 0; (interface = next_superinterface(class, &at));) {
    if (interface->sole_implementor == interface || class_is_subtype(class->super, interface))
      continue;
    bool is_first = !interface->sole_implementor && !class_is_array(class);
    interface->sole_implementor = is_first ? class : interface;
  }
}

void hierarchy_add(Class *class) {
  if (!class->super || class_is_interface(class)) return;
  mutex_lock(&class_hierarchy_lock);
  mark_implemented(class);
  if (!class_is_array(class)) {
    mark_overridden(class);
    class->next_sibling = class->super->first_subclass;
    class->super->first_subclass = class;
    class->links->is_listed = true;
  }
  mutex_unlock(&class_hierarchy_lock);
}

void hierarchy_notify_compilers(Thread *thread, Class *class) {
  if (!class->file || LOAD_ACQUIRE(&class->links->compilers_are_notified)) return;
  execution_class_added(thread, class);
  STORE_RELEASE(&class->links->compilers_are_notified, true);
}

void hierarchy_remove(Class *class) {
  Class *interface;
  for (uint32_t at = 0; (interface = next_superinterface(class, &at));)
    if (interface->sole_implementor == class) interface->sole_implementor = NULL;
  if (!class->links->is_listed) return;
  /* All the dying siblings go at once, so that no list is walked twice. */
  for (Class **link = &class->super->first_subclass; *link;) {
    Class *sibling = *link;
    if (sibling->lifetime->is_dying) { /* it is being unloaded */
      sibling->links->is_listed = false;
      *link = sibling->next_sibling;
    } else {
      link = &sibling->next_sibling;
    }
  }
}
