/* Run-time packages (JVMS 5.3), and what the module graph says of them: which module has a package,
 * reads another module, or exports to it. Queries take no lock. Names have slashes. */
#pragma once

#include "runtime/metadata/loader_data.h"

/* Until the JDK defines java.base, the boot loader's packages are all taken to be in it. */
void packages_bootstrap(Loader *boot);
Module *packages_java_base(void);
static inline bool module_is_defined(const Module *module) { return LOAD_ACQUIRE(&module->object); }

/* Whether the module is one of the JDK's own, in its usual loader. */
bool module_is_in_image(const Module *module);
/* The java.lang.Module; NULL while the JDK has not defined it yet. */
Object *module_object(const Module *module);
bool module_reads(const Module *module, const Module *other);
bool package_is_exported(const Package *package, const Module *to);

/* The name of a class's package; NULL if no loader has such a package. */
const Symbol *package_name_of(const Symbol *class_name);
/* The package that a class of this name would be in, or NULL if `loader` has no such package. */
Package *package_find(const Loader *loader, const Symbol *class_name);
/* The same, but a missing package is made, in the loader's unnamed module. */
Package *package_for(Loader *loader, const Symbol *class_name);
/* Finds or makes the package called `name`. The caller holds loading_lock. */
Package *package_add(Module *module, Symbol *name);
/* Puts `module` into a set of readers or exports in `owner`. That does not keep it alive. */
void packages_add_weak(Loader *owner, Map *set, const Module *module);
/* Takes the dying modules out of the sets of `loader`. The world is stopped. */
void packages_sweep(Loader *loader);
