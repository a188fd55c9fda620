/* Making Loaders, calling their Java code, and loading classes and array classes by name. */
#include "runtime/classes/load/loader.h"

#include "runtime/classes/load/arrays.h"
#include "runtime/classes/load/built_in.h"
#include "runtime/classes/load/define.h"
#include "runtime/classes/load/dictionary.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/classes/load/placeholders.h"
#include "runtime/classes/modules/packages.h"
#include "runtime/exception.h"
#include "runtime/objects/known_calls.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/monitor.h"

/* ---- Loaders ---- */

static Loader *new_loader(LoaderKind kind) {
  Lifetime *lifetime = lifetime_new(kind <= LOADER_APPLICATION); /* the JDK's never unload */
  Loader *loader = lifetime->loader = META_NEW(&lifetime->data, Loader, 1);
  loader->lifetime = lifetime;
  loader->unnamed.loader = loader;
  loader->kind = kind;
  if (loader_is_built_in(loader) && !built_in_loaders[kind]) built_in_loaders[kind] = loader;
  return loader;
}

static LoaderKind kind_of(const Class *class) {
  if (known_is(class, KNOWN_DelegatingClassLoader)) return LOADER_REFLECTION;
  if (class->loader != loader_boot()) return LOADER_CUSTOM;
  if (class->name == SYMBOL("jdk/internal/loader/ClassLoaders$PlatformClassLoader"))
    return LOADER_PLATFORM;
  if (class->name == SYMBOL("jdk/internal/loader/ClassLoaders$AppClassLoader"))
    return LOADER_APPLICATION;
  return LOADER_CUSTOM;
}

static MetaRef *loader_slot(Object *class_loader) {
  return &KNOWN_FIELD(MetaRef, class_loader, KNOWN_ClassLoader_vm_loader);
}

static NOINLINE Loader *attach_loader(Thread *thread, Object *class_loader) {
  if (!ensure_stack(thread)) return NULL;
  Loader *parent = loader_of(thread, known_get(class_loader, KNOWN_ClassLoader_parent));
  Object *root = parent ? fixed_array_new(thread, ROOT_LENGTH) : NULL; /* keeps its classes alive */
  if (!root) return NULL;
  mutex_lock(&loading_lock);
  Loader *loader = meta_address(*loader_slot(class_loader));
  if (!loader) {
    loader = new_loader(kind_of(object_class(class_loader)));
    loader->parent = parent;
    loader->is_serial = !known_get(class_loader, KNOWN_ClassLoader_parallelLockMap);
    array_set(root, ROOT_CLASS_LOADER, class_loader);
    known_set(class_loader, KNOWN_ClassLoader_vm_root, root);
    lifetime_start(loader->lifetime, root, ELEMENTS(Ref, root) + ROOT_CONSTANTS);
    STORE_RELEASE(loader_slot(class_loader), meta_ref(loader));
  }
  mutex_unlock(&loading_lock);
  return loader;
}

Loader *loader_of(Thread *thread, Object *class_loader) {
  if (!class_loader) return loader_boot();
  Loader *loader = meta_address(LOAD_ACQUIRE(loader_slot(class_loader)));
  return LIKELY(loader) ? loader : attach_loader(thread, class_loader);
}

static void give_late_mirrors(Thread *thread, Class *class) {
  for (; class; class = class->array_class) define_late_mirror(thread, class);
}

void loader_bootstrap(Thread *thread) {
  Loader *boot = new_loader(LOADER_BOOT);
  packages_bootstrap(boot);
  const KnownClass first[] = {KNOWN_Object, KNOWN_Cloneable, KNOWN_String, KNOWN_Class};
  for (size_t i = 0; i < COUNT_OF(first); i++) known_class(thread, first[i]);
  arrays_bootstrap();

  Lifetime *lifetime = boot->lifetime;
  Object *root = fixed_array_new(thread, ROOT_LENGTH);
  lifetime_start(lifetime, root, ELEMENTS(Ref, root) + ROOT_CONSTANTS);
  for (Class *class = lifetime->classes; class; class = lifetime_next_class(class))
    give_late_mirrors(thread, class);
  for (Type type = TYPE_BOOLEAN; type <= TYPE_VOID; type++)
    if (type != TYPE_REFERENCE) give_late_mirrors(thread, class_primitive(type));
}

/* ---- Java's loaders ---- */

static Object *dotted_name(Thread *thread, const Symbol *name) {
  char *text = checked_strdup(name->text);
  for (char *slash = text; (slash = strchr(slash, '/'));) *slash = '.';
  Object *string = string_from_text(thread, text);
  free(text);
  return string;
}

static Class *call_load_class(Thread *thread, Loader *loader, const Symbol *name) {
  Object *string = dotted_name(thread, name);
  if (!string) return NULL;
  Object *mirror =
      known_call(thread, KNOWN_ClassLoader_loadClass, loader_object(loader), string).object;
  if (!mirror || mirror_class(mirror)->name != name || class_is_primitive(mirror_class(mirror)))
    return NULL;
  Class *class = mirror_class(mirror);
  if (class->loader != loader) class = dictionary_add(thread, loader, class, true);
  keep_alive(mirror);
  return class;
}

/* The caller holds the loader's monitor. So another thread can be in its loadClass only if that has
 * let go of the monitor by waiting, as some do to avoid deadlocks. The stock JVM then wakes that
 * thread and awaits its answer, so that the class is not defined twice. A thread that is itself in
 * this loader's loadClass could be what the other waits for, so it goes on. */
static void await_other_threads(Thread *thread, Loader *loader, const Symbol *name) {
  for (Placeholder *other; (other = placeholder_find(CALLING_LOAD_CLASS, loader, NULL, name));) {
    if (!other->is_awaited) monitor_notify(thread, loader_object(loader), true);
    if (placeholder_find(CALLING_LOAD_CLASS, loader, thread, NULL)) return;
    other->is_awaited = true;
    monitor_await(thread, loader_object(loader));
  }
}

/* As on the stock JVM, a loader that is not parallel capable may not answer by asking the VM for
 * the same class. */
static Class *load_serially(Thread *thread, Loader *loader, const Symbol *name) {
  if (!placeholder_find(CALLING_LOAD_CLASS, loader, thread, name))
    await_other_threads(thread, loader, name);
  Class *class = map_get(&loader->classes, name);
  if (class) return class;
  Placeholder own = {CALLING_LOAD_CLASS, loader, thread, .name = name};
  if (!placeholder_add(&own)) {
    throw_format(thread, KNOWN_ClassCircularityError, "%s", name->text);
    return NULL;
  }
  class = call_load_class(thread, loader, name);
  placeholder_remove(&own);
  if (own.is_awaited) monitor_notify(thread, loader_object(loader), true);
  return class;
}

static Class *load_through_java(Thread *thread, Loader *loader, Symbol *name) {
  if (!loader->is_serial) return call_load_class(thread, loader, name); /* parallel capable */
  Object *class_loader = loader_object(loader);
  monitor_enter(thread, class_loader);
  Class *class = load_serially(thread, loader, name);
  monitor_exit(thread, class_loader);
  return class;
}

/* Returns NULL with nothing pending if only Java code can tell where the class is. */
static Class *load_without_java(Thread *thread, Loader *loader, Symbol *name) {
  if (!loader_is_built_in(loader)) return NULL;
  Loader *owner = loader == loader_boot() ? loader : built_in_owner(loader, name);
  if (!owner) return has_security_manager() ? NULL : built_in_define(thread, loader, name);
  Class *class = map_get(&owner->classes, name);
  if (!class) class = built_in_define(thread, owner, name);
  return class && class->loader != loader ? dictionary_add(thread, loader, class, true) : class;
}

/* ---- Names ---- */

/* An array descriptor taken apart. It names no class if it has neither kind of element. */
typedef struct ArrayName {
  size_t dimensions;
  Class *primitive;
  Symbol *element;
} ArrayName;

static ArrayName split_array_name(const Symbol *name) {
  ArrayName array = {.dimensions = strspn(name->text, "[")};
  const char *rest = name->text + array.dimensions;
  size_t length = name->length - array.dimensions;
  if (array.dimensions > MAX_DIMENSIONS) return array;
  if (length == 1 && strchr("ZCFDBSIJ", *rest))
    array.primitive = class_primitive(type_from_letter(*rest));
  else if (length > 2 && *rest == 'L' && rest[1] != '[' && rest[length - 1] == ';')
    array.element = symbol_intern(rest + 1, length - 2);
  return array;
}

static Class *existing_array(Class *class, size_t dimensions) {
  while (class && dimensions--) class = LOAD_ACQUIRE(&class->array_class);
  return class;
}

static Class *make_array(Thread *thread, Class *class, size_t dimensions) {
  while (class && dimensions--) class = class_array_of(thread, class);
  return class;
}

Class *loader_find_loaded(const Loader *loader, const Symbol *name) {
  if (LIKELY(name->text[0] != '[')) return map_get(&loader->classes, name);
  ArrayName array = split_array_name(name);
  return existing_array(array.element ? map_get(&loader->classes, array.element) : array.primitive,
                        array.dimensions);
}

Class *loader_next_class(const Loader *loader, uint32_t *cursor) {
  void *name = NULL, *class = NULL;
  return map_next(&loader->classes, cursor, &name, &class) ? class : NULL;
}

Class *loader_find_visible(Loader *loader, const Symbol *name) {  /* runs no code */
  if (loader->kind == LOADER_REFLECTION) loader = loader->parent; /* it holds one accessor */
  if (name->text[0] == '[') {
    ArrayName array = split_array_name(name);
    Class *element = array.element ? loader_find_visible(loader, array.element) : array.primitive;
    return existing_array(element, array.dimensions);
  }
  Class *class = map_get(&loader->classes, name);
  if (class || loader == loader_boot()) return class;
  const Loader *owner = built_in_owner(loader, name);
  class = owner && owner != loader ? map_get(&owner->classes, name) : NULL;
  return class ? dictionary_add(NULL, loader, class, true) : NULL;
}

Class *loader_try_load(Thread *thread, Loader *loader, Symbol *name) {
  if (loader->kind == LOADER_REFLECTION) loader = loader->parent;
  if (name->text[0] == '[') {
    ArrayName array = split_array_name(name);
    Class *element =
        array.element ? loader_try_load(thread, loader, array.element) : array.primitive;
    return make_array(thread, element, array.dimensions);
  }
  Class *class = map_get(&loader->classes, name);
  if (LIKELY(class)) return class;
  class = load_without_java(thread, loader, name);
  if (class || loader == loader_boot() || exception_pending(thread)) return class;
  return load_through_java(thread, loader, name);
}

/* For findLoadedClass. A built-in loader defines on the spot what it would go on to find. */
Class *loader_find_own(Thread *thread, Loader *loader, Symbol *name, bool is_about_to_search) {
  Class *class = loader_find_loaded(loader, name);
  if (class || !loader_is_built_in(loader)) return class;
  const Package *package = package_find(loader, name);
  bool is_of_module = package && package->module->name;
  return is_of_module || is_about_to_search ? built_in_define(thread, loader, name) : NULL;
}

static COLD void report_missing(Thread *thread, const Symbol *name) {
  if (exception_pending(thread) &&
      !known_is_instance(thread->exception, KNOWN_ClassNotFoundException))
    return;
  Object *cause = exception_take(thread);
  Class *error = known_class(thread, KNOWN_NoClassDefFoundError);
  if (error) throw_with_cause(thread, error, name->text, cause);
}

Class *loader_load(Thread *thread, Loader *loader, Symbol *name) {
  Class *class = loader_try_load(thread, loader, name);
  if (UNLIKELY(!class)) report_missing(thread, name);
  return class;
}

Class *loader_load_descriptor(Thread *thread, Loader *loader, const char **cursor) {
  const char *start = *cursor, *end = *start == 'V' ? start + 1 : descriptor_skip(start);
  *cursor = end;
  if (*start == '[')
    return loader_load(thread, loader, symbol_intern(start, (size_t)(end - start)));
  if (*start != 'L') return class_primitive(type_from_letter(*start));
  return loader_load(thread, loader, symbol_intern(start + 1, (size_t)(end - start) - 2));
}
