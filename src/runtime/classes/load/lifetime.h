/* What keeps classes alive, and their unloading. A Lifetime (metadata/class.h) owns the metadata of
 * a loader's classes, or of one weak hidden class. It ends when a full collection finds its root
 * object dead. The lifetimes of the JDK's three loaders are immortal. */
#pragma once

#include "heap/host.h"
#include "runtime/metadata/class_links.h"

/* The Lifetime lies in its own arena. */
Lifetime *lifetime_new(bool is_immortal);
/* Frees a lifetime that has ended, or was never started. */
void lifetime_discard(Lifetime *lifetime);
/* From now on the lifetime lasts as long as the fixed object `root`, whose slot `constants_head` it
 * takes over. The caller holds loading_lock. */
void lifetime_start(Lifetime *lifetime, Object *root, Ref *constants_head);
/* Returns a slot at a fixed address that holds `value` until the lifetime ends. */
Ref *lifetime_keep(Thread *thread, Lifetime *lifetime, Object *value);
/* An Object[] that never moves. */
Object *fixed_array_new(Thread *thread, int32_t length);

static inline Ref *class_add_constant(Thread *thread, Class *class, Object *value) {
  return lifetime_keep(thread, class->lifetime, value);
}

/* Adds a class to its lifetime's list. The caller holds loading_lock. */
void lifetime_add_class(Class *class);

static inline Class *lifetime_next_class(const Class *class) {
  return meta_address(class->links->next_class);
}

/* Visits every class. No other thread may be loading, and `visit` must not run a GC. */
void loader_visit_classes(void (*visit)(Class *class, void *context), void *context);

/* The same for every loader. */
void loader_visit_loaders(void (*visit)(Loader *loader, void *context), void *context);

typedef struct ClassCounts {
  uint64_t unloaded;              /* of those that listing.h counts */
  uint64_t built, built_for_boot; /* from class files, rather than taken from a snapshot */
} ClassCounts;

ClassCounts loader_class_counts(void);

/* Makes sure that about `size_bytes` of metadata can be allocated. If need be it unloads classes,
 * and then throws OutOfMemoryError. */
bool lifetime_make_room(Thread *thread, bool is_immortal, size_t size_bytes);
/* The same, before anything but a class takes metadata that a program could ask for without end. */
bool metadata_ensure_room(Thread *thread);

/* The loaders' part in a collection: see heap/host.h. Sweeping unloads classes. */
void loader_trace_roots(Collection *collection);
void loader_sweep(Collection *collection);
/* Frees the memory of one lifetime that a marking has unloaded. False if there was none. */
bool loader_free_next_unloaded(void);
