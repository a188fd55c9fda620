/* Keeping classes alive, and unloading them. A Lifetime is the metadata that is unloaded together.
 *
 * The collector knows nothing of metadata, so every dependency between classes is a reference in
 * the heap:
 *
 *   instance --Shape.keep_alive--> mirror --classLoader--> ClassLoader <--> root --> constants
 *
 * A loader's constants hold the mirror of every class that it has defined or initiated, its
 * modules, and its classes' resolved constants. As all resolution goes through the loader, that
 * covers every class that its classes can name. A weak hidden class is its own lifetime, with its
 * mirror as the root. Roots and constants are fixed, and so old: a minor collection has nothing to
 * do here. */
#include "runtime/classes/load/lifetime.h"

#include "base/log/log.h"
#include "base/options.h"
#include "base/stats.h"
#include "runtime/classes/layout/hierarchy.h"
#include "runtime/classes/load/constraints.h"
#include "runtime/classes/load/loader.h"
#include "runtime/classes/modules/packages.h"
#include "runtime/exception.h"
#include "runtime/execution.h"
#include "runtime/metadata/versions.h"

#include <inttypes.h>

enum { FIRST_CONSTANTS = 4, MOST_CONSTANTS = 1020 };

STAT(classes_unloaded, "classes", "unloaded");

PERSISTENT static Lifetime *lifetimes;
PERSISTENT static ClassCounts counts;

/* Lifetimes that have been detached, and whose memory is still to be freed. */
static Lifetime *unloaded;
static Mutex unloaded_lock;

Lifetime *lifetime_new(bool is_immortal) {
  MetaArena arena = {0};
  Lifetime *lifetime = META_NEW(&arena, Lifetime, 1);
  lifetime->data = arena;
  lifetime->is_immortal = is_immortal;
  return lifetime;
}

void lifetime_discard(Lifetime *lifetime) {
  for (const Class *class = lifetime->classes; class; class = lifetime_next_class(class)) {
    classfile_release_symbols(class->file);
    if (class_history_now(class)) free(class_history_now(class)->base_bytes.start);
  }
  if (lifetime->version) classfile_release_symbols(lifetime->version->pool->file);
  meta_free_arena(&lifetime->cells); /* its second arena, for what the program's run changes */
  MetaArena arena = lifetime->data;
  meta_free_arena(&arena);
}

void lifetime_start(Lifetime *lifetime, Object *root, Ref *constants_head) {
  lifetime->root = root;
  lifetime->constants_head = constants_head;
  lifetime->next = lifetimes;
  lifetimes = lifetime;
}

Object *fixed_array_new(Thread *thread, int32_t length) {
  const Shape *shape = &known_class_now(KNOWN_Object)->array_class->shape;
  Object *array = heap_new_fixed_array(&thread->allocator, shape, length);
  if (!array) throw_out_of_memory(thread, "Java heap space");
  return array;
}

/* Returns a free slot in the newest array of constants. If that is full, `spare` takes its place,
 * or the result is NULL if there is no spare. Element 0 of each array links to the one before. */
static Ref *take_slot(Lifetime *lifetime, Object *spare, int32_t *full_length) {
  mutex_lock(&loading_lock);
  *full_length = lifetime->constants ? array_length(lifetime->constants) : 0;
  bool is_full = lifetime->constant_count == (uint32_t)*full_length;
  if (is_full && spare) {
    array_set(spare, 0, lifetime->constants);
    ref_store(lifetime->constants_head, spare);
    lifetime->constants = spare;
    lifetime->constant_count = 1;
    is_full = false;
  }
  Ref *slot = is_full ? NULL : ELEMENTS(Ref, lifetime->constants) + lifetime->constant_count++;
  mutex_unlock(&loading_lock);
  return slot;
}

Ref *lifetime_keep(Thread *thread, Lifetime *lifetime, Object *value) {
  int32_t length;
  Ref *slot = take_slot(lifetime, NULL, &length);
  if (!slot) {
    Object *root = lifetime->root;
    Object *spare = fixed_array_new(thread, MIN(2 * length + FIRST_CONSTANTS, MOST_CONSTANTS));
    keep_alive(root);
    if (!spare) return NULL;
    slot = take_slot(lifetime, spare, &length);
  }
  ref_store(slot, value);
  return slot;
}

void lifetime_add_class(Class *class) {
  class->links->next_class = meta_ref(class->lifetime->classes);
  class->lifetime->classes = class;
  if (!class->file || class->links->dormant) return;
  counts.built++;
  counts.built_for_boot += class->loader->kind == LOADER_BOOT;
}

bool lifetime_make_room(Thread *thread, bool is_immortal, size_t size_bytes) {
  if (!is_immortal) heap_collect_if_metadata_grew(); /* immortal: never unloaded */
  if (!metaspace_has_room(size_bytes)) heap_collect();
  if (!metaspace_has_room(size_bytes)) heap_collect_clearing_soft_references();
  if (metaspace_has_room(size_bytes)) return true;
  throw_out_of_memory(thread, "Metaspace");
  return false;
}

bool metadata_ensure_room(Thread *thread) {
  return LIKELY(!metaspace_is_exhausted()) || lifetime_make_room(thread, true, 0);
}

ClassCounts loader_class_counts(void) { return counts; }

void loader_visit_classes(void (*visit)(Class *class, void *context), void *context) {
  DOES_NOT_COLLECT;
  for (const Lifetime *lifetime = lifetimes; lifetime; lifetime = lifetime->next)
    for (Class *class = lifetime->classes; class; class = lifetime_next_class(class))
      visit(class, context);
}

void loader_visit_loaders(void (*visit)(Loader *loader, void *context), void *context) {
  DOES_NOT_COLLECT;
  for (const Lifetime *lifetime = lifetimes; lifetime; lifetime = lifetime->next)
    if (lifetime->loader) visit(lifetime->loader, context);
}

void loader_trace_roots(Collection *collection) {
  if (!collection_is_full(collection)) return;
  for (Lifetime *lifetime = lifetimes; lifetime; lifetime = lifetime->next) {
    Object *root = lifetime->root;
    if (lifetime->is_immortal || lifetime->is_pinned) collection_trace(collection, &root);
  }
}

/* Moves the dead lifetimes to a list of their own. */
static Lifetime *take_dying(const Collection *collection) {
  Lifetime *dying = NULL;
  for (Lifetime **link = &lifetimes; *link;) {
    Lifetime *lifetime = *link;
    if (lifetime->is_immortal || collection_survivor(collection, lifetime->root)) {
      link = &lifetime->next;
    } else {
      *link = lifetime->next;
      lifetime->next = dying;
      lifetime->is_dying = true;
      dying = lifetime;
    }
  }
  return dying;
}

static void detach(Lifetime *lifetime) {
  for (Class *class = lifetime->classes; class; class = lifetime_next_class(class)) {
    hierarchy_remove(class);
    class->flags |= CLASS_UNLOADED;
    if (log_is_on(LOG_CLASS_UNLOAD))
      log_info(LOG_CLASS_UNLOAD, "unloading class %s 0x%016" PRIx32, class_java_name(class).text,
               meta_ref(class));
    counts.unloaded +=
        class->file && (class->links->is_asked_for || !module_is_in_image(class_module(class)));
    stat_add(&classes_unloaded, 1);
  }
  if (lifetime->version && !options.count) version_unlist(lifetime->version);
  if (lifetime->loader) constraints_detach(lifetime->loader);
  execution_unload(lifetime);
}

/* Dying lifetimes point at one another, so all are detached before any is freed. */
static void unload(Lifetime *dying) {
  for (Lifetime *lifetime = dying; lifetime; lifetime = lifetime->next) detach(lifetime);
  for (Lifetime *lifetime = lifetimes; lifetime; lifetime = lifetime->next) {
    if (!lifetime->loader || !lifetime->loader->has_weak_links) continue;
    constraints_sweep(lifetime->loader);
    packages_sweep(lifetime->loader);
  }
  /* A counting run frees nothing, as its profile describes the unloaded classes too. */
  while (dying && !options.count) {
    Lifetime *next = dying->next;
    dying->next = unloaded;
    unloaded = dying;
    dying = next;
  }
}

bool loader_free_next_unloaded(void) {
  mutex_lock(&unloaded_lock);
  Lifetime *lifetime = unloaded;
  if (lifetime) unloaded = lifetime->next;
  mutex_unlock(&unloaded_lock);
  if (lifetime) lifetime_discard(lifetime);
  return lifetime != NULL;
}

void loader_sweep(Collection *collection) {
  if (!collection_is_full(collection)) return;
  Lifetime *dying = take_dying(collection);
  if (dying) unload(dying);
  /* After a marking they are freed one by one, while the program runs. */
  while (!collection_marking(collection) && loader_free_next_unloaded()) {
  }
}
