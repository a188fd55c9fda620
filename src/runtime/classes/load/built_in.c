/* Finds classes for the JDK's three built-in loaders (boot, platform and application) without
 * running their Java code: in the JDK's image (lib/modules), the boot path or the class path. */
#include "runtime/classes/load/built_in.h"

#include "base/log/log.h"
#include "base/options.h"
#include "runtime/classes/find/application_path.h"
#include "runtime/classes/find/boot_path.h"
#include "runtime/classes/find/image.h"
#include "runtime/classes/load/define.h"
#include "runtime/classes/load/dormant.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/classes/load/loader.h"
#include "runtime/classes/load/origins.h"
#include "runtime/classes/modules/packages.h"
#include "runtime/exception.h"

bool has_security_manager(void) {
  const Class *system = known_class_now(KNOWN_System);
  return system && jdk_is(UNTIL_21) && known_get(system->mirror, KNOWN_System_security);
}

static atomic_bool are_loaders_instrumented;

void built_in_note_instrumented(const Class *class) {
  if (class->loader != loader_boot()) return;
  const char *name = class->name->text;
  if (starts_with(name, "jdk/internal/loader/") || known_is(class, KNOWN_ClassLoader) ||
      known_is(class, KNOWN_SecureClassLoader))
    are_loaders_instrumented = true;
  if (starts_with(name, "java/lang/invoke/") && strstr(name, "LambdaMetafactory"))
    STORE_RELAXED(&options.spin, false);
}

Loader *built_in_owner(Loader *loader, const Symbol *name) { /* whose module has the class */
  if (!loader_is_built_in(loader) || has_security_manager()) return NULL;
  const Symbol *package_name = package_name_of(name);
  for (; loader && package_name; loader = loader->parent) {
    const Package *package = map_get(&loader->packages, package_name);
    if (package && package->module->name) return loader;
  }
  return NULL;
}

static Class *define_from_path(Thread *thread, const Symbol *module, const Symbol *name,
                               const char **place) {
  PathClass found = boot_path_find(thread, module, name);
  if (!found.file.bytes) return NULL;
  *place = found.path;
  ClassSource source = {name->text, found.file.bytes, found.file.length, .place = found.path};
  Class *class = define_found_class(thread, loader_boot(), source, BYTES_BORROWED);
  free(found.file.bytes);
  return class;
}

static Class *define_from_image(Thread *thread, const Module *module, const Symbol *name,
                                const char *place) {
  ImageClass found = image_find(module->name, name);
  if (!found.bytes) return NULL;
  ClassSource source = {name->text, found.bytes, found.length, NULL, place, module->origin};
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
  const char *place = module->location ? module->location->text : "jrt:/java.base";
  Class *class = define_from_path(thread, module->name, name, &place);
  if (!class && module->name && !exception_pending(thread))
    class = define_from_image(thread, module, name, place);
  if (class && !LOAD_ACQUIRE(&class->package->location))
    STORE_RELEASE(&class->package->location, symbol_from_text(place));
  return class;
}

static void give_origin(Module *module) {
  mutex_lock(&loading_lock);
  if (!module->origin) {
    Origin *origin = META_NEW(&immortal_arena, Origin, 1);
    *origin = (Origin){.location = module->location->text, .is_module = true};
    STORE_RELEASE(&module->origin, origin);
  }
  mutex_unlock(&loading_lock);
}

static Class *define_module_class(Thread *thread, Module *module, const Symbol *name) {
  if (!LOAD_ACQUIRE(&module->origin)) { /* what its classes' URL and domain are made from */
    if (!module_is_in_image(module) || boot_path_patches(module->name)) return NULL;
    give_origin(module);
  }
  return define_from_image(thread, module, name, module->location->text);
}

/* Whether the loader would search the class path for the name. Its parents are asked first, and can
 * have a class that a program has put there. */
static bool is_left_to_class_path(Loader *loader, const Symbol *name) {
  if (loader != loader_built_in(LOADER_APPLICATION) || name_is_reserved(name->text) ||
      has_security_manager() || are_loaders_instrumented || built_in_owner(loader, name))
    return false;
  for (const Loader *parent = loader->parent; parent; parent = parent->parent)
    if (map_get(&parent->classes, name)) return false;
  return true;
}

static Class *define_from_class_path(Thread *thread, Loader *loader, const Symbol *name) {
  if (!is_left_to_class_path(loader, name) || boot_path_has(thread, name)) return NULL;
  PathFind found = application_path_find(thread, name);
  if (!found.origin) return NULL; /* absent, or only the loader's Java code can tell */
  /* A class that the snapshot has need not be inflated, nor even read. */
  size_t length = found.entry.size_bytes;
  const uint8_t *bytes = found.jar ? dormant_bytes(name, length, found.entry.crc) : NULL;
  PathFile file = bytes ? (PathFile){.length = length} : application_path_read(thread, &found);
  if (!bytes) bytes = file.bytes;
  Class *class = NULL;
  if (bytes && origin_check_package(thread, found.origin, package_for(loader, name), name)) {
    bool needs_url = log_is_on(LOG_CLASS_LOAD) || options.count;
    char *url = needs_url ? checked_format("file:%s", found.path) : NULL;
    ClassSource source = {name->text, bytes, file.length, NULL, url, found.origin};
    class = define_found_class(thread, loader, source, BYTES_BORROWED);
    free(url);
  }
  free(file.bytes);
  return class;
}

Class *built_in_define(Thread *thread, Loader *loader, const Symbol *name) {
  if (loader->kind == LOADER_BOOT) return define_boot_class(thread, loader, name);
  Package *package = package_find(loader, name);
  return package && package->module->name ? define_module_class(thread, package->module, name)
                                          : define_from_class_path(thread, loader, name);
}

typedef struct Visit {
  ExtentVisitor *visit;
  void *context;
} Visit;

static void visit_class(Class *class, void *context) {
  if (!(class->flags & CLASS_FROM_IMAGE)) return;
  const Visit *v = context;
  ImageClass found = image_find(class_module(class)->name, class->name);
  v->visit((Extent){(void *)found.bytes, found.length}, v->context);
}

void image_visit_used(ExtentVisitor *visit, void *context) {
  visit(image_index(), context);
  loader_visit_classes(visit_class, &(Visit){visit, context});
}
