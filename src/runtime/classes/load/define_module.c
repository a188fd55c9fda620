/* Defining modules, and what they read and export. java.lang.Module has checked the names and the
 * graph before it gets here, so only what it cannot know is checked: the packages that loaders
 * already have. */
#include "runtime/classes/load/define_module.h"

#include "runtime/classes/load/lifetime.h"
#include "runtime/classes/load/loader.h"
#include "runtime/classes/load/mirror.h"
#include "runtime/classes/modules/packages.h"
#include "runtime/exception.h"
#include "runtime/objects/strings.h"

static Symbol *symbol_or_null(const Object *string) {
  return string ? string_to_symbol(string) : NULL;
}

/* Returns the name with slashes, or NULL if the string is null or too long to be a name. */
static Symbol *package_symbol(const Object *dotted_name) {
  if (!dotted_name) return NULL;
  char *text = string_to_internal_name(dotted_name);
  Symbol *name = strlen(text) <= SYMBOL_MAX_LENGTH ? symbol_from_text(text) : NULL;
  free(text);
  return name;
}

static Module *module_of(Thread *thread, const Object *object, const char *role) {
  if (!object) {
    throw_format(thread, KNOWN_NullPointerException, "%s is null", role);
    return NULL;
  }
  Module *module = meta_address(KNOWN_FIELD(MetaRef, object, KNOWN_Module_vm_module));
  if (module) return module;
  if (known_get(object, KNOWN_Module_name)) {
    throw_format(thread, KNOWN_IllegalArgumentException, "%s is not valid", role);
    return NULL;
  }
  Loader *loader = loader_of(thread, known_get(object, KNOWN_Module_loader));
  return loader ? &loader->unnamed : NULL;
}

/* The classes loaded so far have been waiting for this Module object. */
static void adopt_early_classes(void) {
  for (Class *class = loader_boot()->lifetime->classes; class; class = lifetime_next_class(class))
    mirror_set_module(class);
  for (Type type = TYPE_BOOLEAN; type <= TYPE_VOID; type++)
    if (type != TYPE_REFERENCE) mirror_set_module(class_primitive(type));
}

typedef struct PackageNames {
  Symbol **items;
  int32_t count;
} PackageNames;

static const Package *find_taken_package(const Module *module, PackageNames names) {
  for (int32_t i = 0; i < names.count; i++) {
    const Package *package = map_get(&module->loader->packages, names.items[i]);
    if (package && package->module != module) return package;
  }
  return NULL;
}

static COLD void reject_package(Thread *thread, const Module *module, const Package *taken) {
  const Symbol *owner = taken->module->name;
  Name place =
      owner ? name_format("another module, %s,", owner->text) : (Name){"the unnamed module"};
  throw_format(thread, KNOWN_IllegalStateException,
               "Package %s for module %s is already in %s defined to the class loader",
               name_with_dots(taken->name).text, module->name->text, place.text);
}

static void install(Thread *thread, Module *module, Object *object, PackageNames names) {
  Loader *loader = module->loader;
  const Ref *slot = lifetime_keep(thread, loader->lifetime, object); /* as long as the loader */
  if (!slot) return;
  mutex_lock(&loading_lock);
  bool is_duplicate = map_get(&loader->modules, module->name);
  const Package *taken = find_taken_package(module, names);
  if (!is_duplicate && !taken) {
    KNOWN_FIELD(MetaRef, object, KNOWN_Module_vm_module) = meta_ref(module);
    STORE_RELEASE(&module->object, slot);
    map_put(&loader->modules, &loader->lifetime->data, module->name, module);
    for (int32_t i = 0; i < names.count; i++) package_add(module, names.items[i]);
    if (module == packages_java_base()) adopt_early_classes();
  }
  mutex_unlock(&loading_lock);
  if (is_duplicate)
    throw_format(thread, KNOWN_IllegalStateException, "Module %s is already defined",
                 module->name->text);
  else if (taken)
    reject_package(thread, module, taken);
}

static bool read_package_names(Thread *thread, const Module *module, const Object *strings,
                               PackageNames names) {
  for (int32_t i = 0; i < names.count; i++) {
    Symbol *name = names.items[i] = package_symbol(array_get(strings, i));
    if (!name) return fail_with(thread, KNOWN_IllegalArgumentException, "Bad package name");
    if (module->loader->kind > LOADER_PLATFORM &&
        (name == SYMBOL("java") || name_is_reserved(name->text)))
      return fail_with(thread, KNOWN_IllegalArgumentException,
                       "Class loader (instance of): %s tried to define prohibited package name: %s",
                       class_java_name(object_class(loader_object(module->loader))).text,
                       name_with_dots(name).text);
  }
  return true;
}

void module_define(Thread *thread, Object *module, bool is_open, Object *version, Object *location,
                   Object *package_names) {
  Symbol *name = symbol_or_null(known_get(module, KNOWN_Module_name));
  if (!name) {
    throw_format(thread, KNOWN_IllegalArgumentException, "Null module name");
    return;
  }
  Loader *loader = loader_of(thread, known_get(module, KNOWN_Module_loader));
  if (!loader) return;
  Module *record = packages_java_base(); /* the first one defined; boot has made its record */
  if (module_is_defined(record)) record = META_NEW(&loader->lifetime->data, Module, 1);
  *record = (Module){.name = name,
                     .version = symbol_or_null(version),
                     .location = symbol_or_null(location),
                     .loader = loader,
                     .is_open = is_open};
  PackageNames names = {.count = package_names ? array_length(package_names) : 0};
  names.items = checked_calloc((size_t)names.count + 1, sizeof(Symbol *));
  if (read_package_names(thread, record, package_names, names))
    install(thread, record, module, names);
  free(names.items);
}

void module_define_boot_unnamed(Thread *thread, Object *module) {
  Loader *boot = loader_boot();
  STORE_RELEASE(&boot->unnamed.object, lifetime_keep(thread, boot->lifetime, module));
}

void module_add_reads(Thread *thread, Object *from, Object *to) {
  Module *reader = module_of(thread, from, "from_module");
  if (!reader || !reader->name) return;
  if (!to) {
    reader->reads_all_unnamed = true;
    return;
  }
  const Module *other = module_of(thread, to, "to_module");
  if (other && other != packages_java_base())
    packages_add_weak(reader->loader, &reader->reads, other);
}

void module_add_exports(Thread *thread, Object *from, Object *package_name, ExportTarget target,
                        Object *to) {
  Module *module = module_of(thread, from, "from_module");
  if (!module || !module->name || module->is_open) return;
  const Symbol *name = package_symbol(package_name);
  Package *package = name ? map_get(&module->loader->packages, name) : NULL;
  if (!package || package->module != module) {
    throw_format(thread, KNOWN_IllegalArgumentException, "Package %s not found in from_module %s",
                 name ? name->text : "", module->name->text);
  } else if (target == EXPORT_TO_ALL) {
    package->is_exported_to_all = true;
  } else if (target == EXPORT_TO_ALL_UNNAMED) {
    package->is_exported_to_unnamed = true;
  } else {
    const Module *friend = module_of(thread, to, "to_module");
    if (friend) packages_add_weak(module->loader, &package->exported_to, friend);
  }
}
