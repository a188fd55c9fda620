/* Each loader's table of packages, and the queries of the module graph. */
#include "runtime/classes/modules/packages.h"

#include "runtime/known/known.h"

PERSISTENT static Module *java_base;

void packages_bootstrap(Loader *boot) {
  java_base = META_NEW(&boot->lifetime->data, Module, 1);
  java_base->name = SYMBOL("java.base");
  java_base->loader = boot;
}

Module *packages_java_base(void) { return java_base; }

bool module_is_in_image(const Module *module) {
  return loader_is_built_in(module->loader) && module->location &&
         !strncmp(module->location->text, "jrt:/", strlen("jrt:/"));
}

static size_t package_name_length(const Symbol *class_name) {
  const char *slash = memrchr(class_name->text, '/', class_name->length);
  return slash ? (size_t)(slash - class_name->text) : 0;
}

const Symbol *package_name_of(const Symbol *class_name) {
  return symbol_find(class_name->text, package_name_length(class_name));
}

Package *package_find(const Loader *loader, const Symbol *class_name) {
  const Symbol *name = package_name_of(class_name);
  return name ? map_get(&loader->packages, name) : NULL;
}

Package *package_add(Module *module, Symbol *name) {
  Loader *loader = module->loader;
  Package *package = map_get(&loader->packages, name);
  if (package) return package;
  package = META_NEW(&loader->lifetime->data, Package, 1);
  package->name = name;
  package->module = module;
  map_put(&loader->packages, &loader->lifetime->data, name, package);
  return package;
}

Package *package_for(Loader *loader, const Symbol *class_name) {
  Symbol *name = symbol_intern(class_name->text, package_name_length(class_name));
  Package *package = map_get(&loader->packages, name);
  if (LIKELY(package)) return package;
  mutex_lock(&loading_lock);
  bool is_early = loader == java_base->loader && !module_is_defined(java_base);
  package = package_add(is_early ? java_base : &loader->unnamed, name);
  mutex_unlock(&loading_lock);
  return package;
}

void packages_add_weak(Loader *owner, Map *set, const Module *module) { /* keeps nothing alive */
  mutex_lock(&loading_lock);
  map_put(set, &owner->lifetime->data, module, module);
  owner->has_weak_links |= module->loader != owner && !module->loader->lifetime->is_immortal;
  mutex_unlock(&loading_lock);
}

static void sweep_set(Map *set) {
  void *key, *value;
  for (uint32_t at = 0; map_next(set, &at, &key, &value);)
    if (((Module *)value)->loader->lifetime->is_dying) map_put(set, NULL, key, NULL);
}

void packages_sweep(Loader *loader) { /* forgets the modules that are being unloaded */
  void *name, *value;
  for (uint32_t at = 0; map_next(&loader->modules, &at, &name, &value);)
    sweep_set(&((Module *)value)->reads);
  for (uint32_t at = 0; map_next(&loader->packages, &at, &name, &value);)
    sweep_set(&((Package *)value)->exported_to);
}

Object *module_object(const Module *module) {
  if (module_is_defined(module)) return ref_load(module->object);
  Object *class_loader = loader_object(module->loader);
  return class_loader ? known_get(class_loader, KNOWN_ClassLoader_unnamedModule) : NULL;
}

bool module_reads(const Module *module, const Module *other) {
  if (module == other || !module->name || other == java_base) return true;
  return (!other->name && module->reads_all_unnamed) || map_get(&module->reads, other);
}

bool package_is_exported(const Package *package, const Module *to) {
  const Module *module = package->module;
  if (module == to || !module->name || module->is_open || package->is_exported_to_all) return true;
  return (!to->name && package->is_exported_to_unnamed) || map_get(&package->exported_to, to);
}
