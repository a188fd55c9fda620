/* Finding classes for the JDK's own loaders without running Java code. */
#pragma once

#include "runtime/metadata/loader_data.h"

/* Defines a class of a built-in loader, if the VM can find it by itself. For the boot loader that
 * is always so. NULL with nothing pending if it has found none. */
Class *built_in_define(Thread *thread, Loader *loader, const Symbol *name);
/* The built-in loader to which `loader` is certain to leave a name, maybe itself; otherwise NULL.
 */
Loader *built_in_owner(Loader *loader, const Symbol *name);
/* Whether there is a security manager, which loaders consult. */
bool has_security_manager(void);

/* Visits the parts of the image that the classes loaded so far depend on: the index and their
 * bytes. */
void image_visit_used(ExtentVisitor *visit, void *context);
