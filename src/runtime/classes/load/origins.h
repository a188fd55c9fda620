/* Protection domains and Package objects for the classes that the VM finds by itself (built_in.h).
 *
 * When one of the JDK's loaders defines a class, its Java code also makes those two objects. The VM
 * records only the class's Origin, and puts off making the domain until the program could tell the
 * difference. For the JDK's own modules it puts off the Package too. So such a class is loaded
 * without a trace in the heap, and it does not matter to the program, or to its counts, whether
 * that was done for a snapshot. */
#pragma once

#include "runtime/metadata/class_links.h"

/* Comes before a class of the class path is defined. Has the loader's own code define the Package,
 * or check its seal and its signers. */
bool origin_check_package(Thread *thread, Origin *origin, Package *package,
                          const Symbol *class_name);
/* Makes sure that the class is listed as loaded, and that its Java loader knows of its package. */
bool class_ensure_package(Thread *thread, const Class *class);
/* The ProtectionDomain of the classes that `loader` gets from an origin. */
Object *origin_domain(Thread *thread, Origin *origin, const Loader *loader);
/* The class's ProtectionDomain; NULL with nothing pending if it has none. */
Object *class_domain(Thread *thread, const Class *class);
/* The same where no Java code may run. It is NULL while the domain is due to be made. */
Object *class_domain_now(const Class *class);
bool class_domain_is_deferred(const Class *class);
