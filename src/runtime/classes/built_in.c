/* The boot loader has no Java code. The platform and application loaders have, but for a package of
 * one of the JDK's modules its effect is known: the class comes from the image, and is defined by
 * that module's loader with that module's protection domain. The VM does that itself, which saves
 * starting Java's reader of the image, and copying and verifying the JDK's own classes. */
#include "runtime/classes/built_in.h"

#include "runtime/classes/boot_path.h"
#include "runtime/classes/define.h"
#include "runtime/classes/image.h"
#include "runtime/classes/lifetime.h"
#include "runtime/classes/names.h"
#include "runtime/classes/packages.h"
#include "runtime/module.h"
#include "runtime/strings.h"

#include <stdlib.h>

bool loaders_are_supervised(void) {
  const Class *system = known_class_now(KNOWN_System);
  return system && known_get(system->mirror, KNOWN_System_security);
}

Loader *built_in_owner(Loader *loader, const Symbol *name) {
  if (!loader_is_built_in(loader) || loaders_are_supervised()) return NULL;
  const Symbol *package_name = package_name_of(name);
  for (; loader && package_name; loader = loader->parent) {
    const Package *package = map_get(&loader->packages, package_name);
    if (package && package->module->name) return loader;
  }
  return NULL;
}

static Class *define_from_path(Thread *thread, const Symbol *module, const Symbol *name,
                               const char **origin) {
  PathClass found = boot_path_find(thread, module, name);
  if (!found.bytes) return NULL;
  *origin = found.origin;
  ClassSource source = {name->text, found.bytes, found.length, NULL, found.origin, true};
  Class *class = define_found_class(thread, loader_boot(), source, BYTES_BORROWED);
  free(found.bytes);
  return class;
}

static Class *define_from_image(Thread *thread, const Module *module, const Symbol *name,
                                const char *origin) {
  ImageClass found = image_find(module->name, name);
  if (!found.bytes) return NULL;
  Object *domain = module->domain ? ref_load(module->domain) : NULL;
  ClassSource source = {name->text, found.bytes, found.length, domain, origin, true};
  if (!found.is_compressed)
    return define_found_class(thread, module->loader, source, BYTES_IN_IMAGE);
  uint8_t *bytes = image_expand(module->name, name, &source.length);
  source.bytes = bytes;
  Class *class = define_found_class(thread, module->loader, source, BYTES_OF_JDK);
  free(bytes);
  return class;
}

/* A package of a named module is looked for only there, and any other only on the appended path. */
static Class *define_boot_class(Thread *thread, Loader *boot, const Symbol *name) {
  const Module *module = packages_java_base();
  if (module_is_defined(module)) {
    const Package *package = package_find(boot, name);
    module = package ? package->module : &boot->unnamed;
  }
  const char *origin = module->location ? module->location->text : "jrt:/java.base";
  Class *class = define_from_path(thread, module->name, name, &origin);
  if (!class && module->name && !exception_pending(thread))
    class = define_from_image(thread, module, name, origin);
  if (class && !class->package->location) class->package->location = symbol_from_text(origin);
  return class;
}

/* The loader keeps one domain for each code source, so threads that race get the same. */
static bool make_domain(Thread *thread, Module *module) {
  Object *location = string_from_text(thread, module->location->text);
  Object *url = location ? known_construct(thread, KNOWN_URL_new, location) : NULL;
  Object *source = url ? known_construct(thread, KNOWN_CodeSource_new, url, NULL) : NULL;
  if (!source) return false;
  Value domain = known_call(thread, KNOWN_SecureClassLoader_getProtectionDomain,
                            loader_object(module->loader), source);
  if (exception_pending(thread)) return false;
  const Ref *slot = lifetime_keep(thread, module->loader->lifetime, domain.object);
  if (slot) STORE_RELEASE(&module->domain, slot);
  return slot;
}

/* What ClassLoader.defineClass would do for the first class of a package. */
static bool introduce_package(Thread *thread, Package *package) {
  Module *module = package->module;
  if (!LOAD_ACQUIRE(&module->domain) && !make_domain(thread, module)) return false;
  Object *name = string_from_text(thread, name_with_dots(package->name).text);
  if (name)
    known_call(thread, KNOWN_ClassLoader_getNamedPackage, loader_object(module->loader), name,
               module_object(module));
  if (exception_pending(thread)) return false;
  STORE_RELEASE(&package->location, module->location);
  return true;
}

Class *built_in_define(Thread *thread, Loader *loader, const Symbol *name) {
  if (loader->kind == LOADER_BOOT) return define_boot_class(thread, loader, name);
  Package *package = package_find(loader, name);
  if (!package) return NULL;
  const Module *module = package->module;
  if (!LOAD_ACQUIRE(&package->location) &&
      (!module_is_in_image(module) || boot_path_patches(module->name) ||
       !image_find(module->name, name).bytes || !introduce_package(thread, package)))
    return NULL;
  return define_from_image(thread, module, name, module->location->text);
}
