/* Finding classes for the JDK's own three loaders without running Java code.
 *
 * The boot loader has no Java code. The platform and application loaders have, but for a package of
 * one of the JDK's modules its effect is known: the class comes from the image, and is defined by
 * that module's loader with that module's protection domain. The VM does that itself, which saves
 * starting Java's reader of the image, and copying and verifying the JDK's own classes. The class
 * path is treated likewise, wherever application_path.h can tell what Java code would find. */
#pragma once

#include "runtime/metadata/loader_data.h"

/* Defines a class of a built-in loader, if the VM can find it by itself. For the boot loader that
 * is always so. NULL with nothing pending if it has found none. */
Class *built_in_define(Thread *thread, Loader *loader, const Symbol *name);
/* The built-in loader to which `loader` is certain to delegate a name, maybe itself; or NULL. */
Loader *built_in_owner(Loader *loader, const Symbol *name);
/* A loader's Java code consults the security manager, so none is skipped once there is one. */
bool has_security_manager(void);

/* Says that an agent has changed a class. If that is code of the JDK whose work the VM does by
 * itself, the VM leaves the work to it from now on. */
void built_in_note_instrumented(const Class *class);

/* Visits the image's index, and the bytes of the classes that have been loaded from it. */
void image_visit_used(ExtentVisitor *visit, void *context);
