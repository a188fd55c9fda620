/* Loader constraints (JVMS 5.3.4): the class names on which two loaders have to agree.
 *
 * A loader that is constrained for a name has an entry in its own arena, so nothing is shared and
 * nothing outlives it. Entries that must agree form a ring while none of their loaders has the
 * class. When one gets it, each entry remembers the class and the ring falls apart. */
#include "runtime/classes/load/constraints.h"

#include "runtime/metadata/names.h"

typedef struct Constraint {
  Loader *loader;
  Class *class;
  struct Constraint *next, *previous;
} Constraint;

static Constraint *constraint_for(Loader *loader, const Symbol *name) {
  Constraint *entry = map_get(&loader->constraints, name);
  if (entry) return entry;
  entry = META_NEW(&loader->lifetime->data, Constraint, 1);
  *entry = (Constraint){loader, NULL, entry, entry};
  map_put(&loader->constraints, &loader->lifetime->data, name, entry);
  return entry;
}

static Class *decided_class(const Loader *loader, const Symbol *name) {
  Class *class = map_get(&loader->classes, name);
  if (class) return class;
  const Constraint *entry = map_get(&loader->constraints, name);
  return entry ? entry->class : NULL;
}

static void decide(Constraint *entry, Class *class) {
  while (!entry->class) {
    Constraint *next = entry->next;
    *entry = (Constraint){entry->loader, class, entry, entry};
    entry->loader->has_weak_links |= !class->lifetime->is_immortal; /* so it will be swept */
    entry = next;
  }
}

static void join(Constraint *a, Constraint *b) {
  /* In step, so that the cost is that of the smaller ring. */
  for (const Constraint *x = a->next, *y = b->next; x != a && y != b; x = x->next, y = y->next)
    if (x == b || y == a) return;
  Constraint *after_a = a->next, *after_b = b->next;
  a->next = after_b;
  after_b->previous = a;
  b->next = after_a;
  after_a->previous = b;
}

static bool impose(const Symbol *name, Loader *a, Loader *b) {
  mutex_lock(&loading_lock);
  Class *in_a = decided_class(a, name), *in_b = decided_class(b, name);
  if (!in_a && !in_b)
    join(constraint_for(a, name), constraint_for(b, name));
  else if (!in_a || !in_b)
    decide(constraint_for(in_a ? b : a, name), in_a ? in_a : in_b);
  mutex_unlock(&loading_lock);
  return !in_a || !in_b || in_a == in_b;
}

/* The next class name in a descriptor, but for those of java.*: there is only one class of each
 * such name, and they are the majority. Moves the cursor to its end. */
static const char *next_name(const char **cursor) {
  for (const char *start; (start = strchr(*cursor, 'L')) && (*cursor = strchr(start, ';'));)
    if (!name_is_reserved(start + 1)) return start + 1;
  return NULL;
}

bool constraints_concern(const Symbol *descriptor) {
  return next_name(&(const char *){descriptor->text});
}

const Symbol *constraints_impose(const Symbol *descriptor, Loader *a, Loader *b) {
  if (a == b) return NULL;
  for (const char *end = descriptor->text, *start; (start = next_name(&end));) {
    const Symbol *name = symbol_intern(start, (size_t)(end - start));
    if (!impose(name, a, b)) return name;
  }
  return NULL;
}

const Class *constraints_check_load(Loader *loader, Class *class) {
  Constraint *entry = map_get(&loader->constraints, class->name);
  if (!entry) return NULL;
  decide(entry, class);
  return entry->class == class ? NULL : entry->class;
}

void constraints_detach(Loader *loader) { /* the loader is being unloaded */
  void *name, *value;
  for (uint32_t at = 0; map_next(&loader->constraints, &at, &name, &value);) {
    Constraint *entry = value;
    entry->previous->next = entry->next;
    entry->next->previous = entry->previous;
  }
}

void constraints_sweep(Loader *loader) { /* forgets the classes that are being unloaded */
  void *name, *value;
  for (uint32_t at = 0; map_next(&loader->constraints, &at, &name, &value);) {
    Constraint *entry = value;
    if (entry->class && entry->class->lifetime->is_dying) entry->class = NULL;
  }
}
