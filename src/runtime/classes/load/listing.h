/* Which classes and packages a program is told are loaded.
 *
 * A snapshot has loaded many of the JDK's classes ahead of need (JVMS 5.4), and a program must not
 * be able to tell. So, with or without a snapshot, a class of the JDK is listed only once the run
 * has initialized it, has asked for it or for its name, or lists a subtype of it. Every other class
 * is listed from its definition. */
#pragma once

#include "runtime/metadata/class_links.h"

/* Says that Java code has been given the class by its name, or the name by its class. */
static inline void listing_add(const Class *class) {
  if (!LOAD_RELAXED(&class->links->is_asked_for)) STORE_RELAXED(&class->links->is_asked_for, true);
}

/* How many classes have been listed, including those that were unloaded since. */
uint64_t listing_class_count(void);
/* Where the boot loader found the classes of a package, or NULL if none of them is listed. */
const Symbol *listing_package_location(const Symbol *package_name);
/* The names of all packages that have such a location, as a String[]. */
Object *listing_package_names(Thread *thread);
