/* The check that a security manager adds to the resolution of a class:
 * ClassLoader.checkPackageAccess. Without a security manager it does nothing. */
#pragma once

#include "runtime/runtime.h"

/* Asks `loader` whether the protection domain of `from`, which may be NULL, may use `class`. */
bool loader_check_package_access(Thread *thread, Loader *loader, const Class *class,
                                 const Class *from);
