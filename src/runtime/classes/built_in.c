/* The boot loader has no Java code. The platform and application loaders have, but for a package of
 * one of the JDK's modules its effect is known: the class comes from the image, and is defined by
 * that module's loader with that module's protection domain. The VM does that itself, which saves
 * starting Java's reader of the image, and copying and verifying the JDK's own classes. A counting
 * run treats the class path likewise, for the reason in origins.h. */
#include "runtime/classes/built_in.h"

#include "runtime/classes/application_path.h"
#include "runtime/classes/boot_path.h"
#include "runtime/classes/define.h"
#include "runtime/classes/image.h"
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

static ClassSource own_source(const Symbol *name, const uint8_t *bytes, size_t length,
                              const char *place, Origin *origin) {
  return (ClassSource){name->text, bytes, length, NULL, place, true, origin};
}

static Class *define_from_path(Thread *thread, const Symbol *module, const Symbol *name,
                               const char **origin) {
  PathClass found = boot_path_find(thread, module, name);
  if (!found.file.bytes) return NULL;
  *origin = found.path;
  ClassSource source = own_source(name, found.file.bytes, found.file.length, found.path, NULL);
  Class *class = define_found_class(thread, loader_boot(), source, BYTES_BORROWED);
  free(found.file.bytes);
  return class;
}

static Class *define_from_image(Thread *thread, const Module *module, const Symbol *name,
                                const char *origin) {
  ImageClass found = image_find(module->name, name);
  if (!found.bytes) return NULL;
  ClassSource source = own_source(name, found.bytes, found.length, origin, module->origin);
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

static void give_origin(Module *module) {
  mutex_lock(&loading_lock);
  if (!module->origin) {
    Origin *origin = META_NEW(&immortal_arena, Origin, 1);
    *origin = (Origin){.location = module->location, .is_module = true};
    STORE_RELEASE(&module->origin, origin);
  }
  mutex_unlock(&loading_lock);
}

static Class *define_module_class(Thread *thread, Module *module, const Symbol *name) {
  if (!LOAD_ACQUIRE(&module->origin)) {
    if (!module_is_in_image(module) || boot_path_patches(module->name)) return NULL;
    give_origin(module);
  }
  return define_from_image(thread, module, name, module->location->text);
}

/* Whether the package can take a class from `origin` with no seal or signature to check. */
static bool admits(Package *package, Origin *origin) {
  mutex_lock(&loading_lock);
  if (!package->first_origin && !package->is_left_to_java) package->first_origin = origin;
  Origin *first = package->is_left_to_java ? NULL : package->first_origin;
  mutex_unlock(&loading_lock);
  return first && (first == origin || !(first->may_seal || origin->may_seal));
}

/* The loader's own checks compare a class with the others of its package, so it must hear of them.
 */
static void leave_to_java(Thread *thread, Package *package, const Symbol *name) {
  mutex_lock(&loading_lock);
  package->is_left_to_java = true;
  Origin *first = package->first_origin;
  mutex_unlock(&loading_lock);
  if (!first || !origin_introduce(thread, first, package)) return;
  Object *dotted = string_from_text(thread, name_with_dots(name).text);
  Object *loader = loader_object(package->module->loader);
  if (dotted) known_call(thread, KNOWN_ClassLoader_checkCerts, loader, dotted, NULL);
}

static Class *define_from_class_path(Thread *thread, Loader *loader, const Symbol *name) {
  if (loader != loader_built_in(LOADER_APPLICATION) || name_is_reserved(name->text) ||
      loaders_are_supervised() || built_in_owner(loader, name))
    return NULL;
  PathFind found = application_path_find(thread, name);
  if (!found.file.bytes && !found.takes_java) return NULL;
  Package *package = package_for(loader, name);
  Class *class = NULL;
  if (found.file.bytes && admits(package, found.origin)) {
    ClassSource source =
        own_source(name, found.file.bytes, found.file.length, found.path, found.origin);
    class = define_found_class(thread, loader, source, BYTES_BORROWED);
  } else {
    leave_to_java(thread, package, name);
  }
  free(found.file.bytes);
  return class;
}

Class *built_in_define(Thread *thread, Loader *loader, const Symbol *name) {
  if (loader->kind == LOADER_BOOT) return define_boot_class(thread, loader, name);
  Package *package = package_find(loader, name);
  return package && package->module->name ? define_module_class(thread, package->module, name)
                                          : define_from_class_path(thread, loader, name);
}
