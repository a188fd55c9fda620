#include "runtime/classes/load/loader.h"

#include "runtime/classes/find/boot_path.h"
#include "runtime/classes/find/image.h"
#include "runtime/classes/find/jdk_library.h"
#include "runtime/classes/link/pool_cache.h"
#include "runtime/classes/link/verification.h"
#include "runtime/classes/load/arrays.h"
#include "runtime/classes/load/built_in.h"
#include "runtime/classes/load/define.h"
#include "runtime/classes/load/dictionary.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/classes/modules/packages.h"
#include "runtime/metadata/names.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/monitor.h"

#include <stdlib.h>
#include <string.h>

/* The elements of a loader's root. */
enum { ROOT_CONSTANTS, ROOT_CLASS_LOADER, ROOT_LENGTH };

PERSISTENT static Loader *boot_loader;
PERSISTENT static Loader *built_in_loaders[LOADER_APPLICATION + 1];

/* ---- Loaders ---- */

Loader *loader_boot(void) { return boot_loader; }

Loader *loader_built_in(LoaderKind kind) { return built_in_loaders[kind]; }

Object *loader_object(const Loader *loader) {
  return loader == boot_loader ? NULL : array_get(loader->lifetime->root, ROOT_CLASS_LOADER);
}

static Loader *new_loader(LoaderKind kind) {
  Lifetime *lifetime = lifetime_new(kind <= LOADER_APPLICATION);
  Loader *loader = lifetime->loader = META_NEW(&lifetime->data, Loader, 1);
  loader->lifetime = lifetime;
  loader->unnamed.loader = loader;
  loader->kind = kind;
  if (loader_is_built_in(loader) && !built_in_loaders[kind]) built_in_loaders[kind] = loader;
  return loader;
}

static LoaderKind kind_of(const Class *class) {
  if (known_is(class, KNOWN_DelegatingClassLoader)) return LOADER_REFLECTION;
  if (class->loader != boot_loader) return LOADER_CUSTOM;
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
  Object *root = parent ? fixed_array_new(thread, ROOT_LENGTH) : NULL;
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
  if (!class_loader) return boot_loader;
  Loader *loader = meta_address(LOAD_ACQUIRE(loader_slot(class_loader)));
  return LIKELY(loader) ? loader : attach_loader(thread, class_loader);
}

static void give_late_mirrors(Thread *thread, Class *class) {
  for (; class; class = class->array_class) define_late_mirror(thread, class);
}

void loader_resume(const char *java_home) { jdk_library_init(java_home); }

void loader_bootstrap(Thread *thread, const char *java_home, const char *append_path,
                      const char *const *patches, uint32_t patch_count) {
  loader_resume(java_home);
  boot_path_init(append_path, patches, patch_count);
  boot_loader = new_loader(LOADER_BOOT);
  packages_bootstrap(boot_loader);
  const KnownClass first[] = {KNOWN_Object, KNOWN_Cloneable, KNOWN_String, KNOWN_Class};
  for (size_t i = 0; i < COUNT_OF(first); i++) known_class(thread, first[i]);
  arrays_bootstrap();

  Lifetime *lifetime = boot_loader->lifetime;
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

/* A class that a thread is asking for, of a loader that is not parallel capable. The loader's
 * monitor guards its list of them. */
typedef struct Question {
  const Thread *thread;
  const Symbol *name;
  bool is_awaited;
  struct Question *next;
} Question;

/* The first question of this thread or, with NULL, of any; about this name or, with NULL, any. */
static Question *find_question(const Loader *loader, const Thread *thread, const Symbol *name) {
  Question *asked = loader->questions;
  while (asked && ((thread && asked->thread != thread) || (name && asked->name != name)))
    asked = asked->next;
  return asked;
}

/* Another thread can be asking only if the loader has let go of its monitor by waiting, as some do
 * to avoid deadlocks. The stock JVM then wakes it and awaits its answer, so that the class is not
 * defined twice. A thread that is itself in the middle of a question could be what the other waits
 * for, so it goes on. */
static void await_other_threads(Thread *thread, Loader *loader, const Symbol *name) {
  for (Question *asked; (asked = find_question(loader, NULL, name));) {
    if (!asked->is_awaited) monitor_notify(thread, loader_object(loader), true);
    if (find_question(loader, thread, NULL)) return;
    asked->is_awaited = true;
    monitor_await(thread, loader_object(loader));
  }
}

static Class *ask_serial_loader(Thread *thread, Loader *loader, const Symbol *name) {
  Question question = {.thread = thread, .name = name, .next = loader->questions};
  loader->questions = &question;
  Class *class = call_load_class(thread, loader, name);
  Question **link = &loader->questions;
  while (*link != &question) link = &(*link)->next;
  *link = question.next;
  if (question.is_awaited) monitor_notify(thread, loader_object(loader), true);
  return class;
}

/* Such a loader may not answer by asking the VM the same, as on the stock JVM. */
static Class *load_serially(Thread *thread, Loader *loader, const Symbol *name) {
  bool is_circular = find_question(loader, thread, name) != NULL;
  if (!is_circular) await_other_threads(thread, loader, name);
  Class *class = map_get(&loader->classes, name);
  if (class || !is_circular) return class ? class : ask_serial_loader(thread, loader, name);
  refuse(thread, KNOWN_ClassCircularityError, "%s", name->text);
  return NULL;
}

static Class *load_through_java(Thread *thread, Loader *loader, Symbol *name) {
  if (!loader->is_serial) return call_load_class(thread, loader, name);
  Object *class_loader = loader_object(loader);
  monitor_enter(thread, class_loader);
  Class *class = load_serially(thread, loader, name);
  monitor_exit(thread, class_loader);
  return class;
}

/* NULL with nothing pending if it takes Java code to tell. */
static Class *load_without_java(Thread *thread, Loader *loader, Symbol *name) {
  if (!loader_is_built_in(loader)) return NULL;
  Loader *owner = loader == boot_loader ? loader : built_in_owner(loader, name);
  if (!owner) return loaders_are_supervised() ? NULL : built_in_define(thread, loader, name);
  Class *class = map_get(&owner->classes, name);
  if (!class) class = built_in_define(thread, owner, name);
  return class && class->loader != loader ? dictionary_add(thread, loader, class, true) : class;
}

static bool is_direct_subtype(const Class *user, const Class *class) {
  for (uint32_t i = 0; i < user->interface_count; i++) {
    if (user->interfaces[i] == class) return true;
  }
  return user->super == class;
}

static bool has_used(const Class *user, const Class *class) {
  if (user->links->was_defined_unsupervised && is_direct_subtype(user, class)) return true;
  for (uint32_t index = 1; index < user->file->pool_count; index++) {
    if (pool_tag(user->file, index) == CONSTANT_Class &&
        pool_cache_get(user, pool_key(index)) == class)
      return true;
  }
  return LOAD_RELAXED(&user->links->was_verified_unsupervised) &&
         verification_has_loaded(user, class);
}

/* The stock JVM checks a class once for each protection domain. So a domain keeps what it used
 * before there was a security manager. */
static bool domain_has_used(const Loader *loader, const Object *domain, const Class *class) {
  mutex_lock(&loading_lock);
  const Class *user = loader->lifetime->classes;
  while (user && !(user->file && class_domain_now(user) == domain && has_used(user, class)))
    user = lifetime_next_class(user);
  mutex_unlock(&loading_lock);
  return user != NULL;
}

bool loader_check_package_access(Thread *thread, Loader *loader, Class *class, const Class *from) {
  if (loader == boot_loader || !from || !loaders_are_supervised()) return true;
  while (class->component) class = class->component;
  Object *domain = class_is_primitive(class) ? NULL : class_domain(thread, from);
  /* A domain may always use its own classes. */
  if (!domain || class_domain(thread, class) == domain) return !exception_pending(thread);
  if (exception_pending(thread)) return false;
  known_call(thread, KNOWN_ClassLoader_checkPackageAccess, loader_object(loader), class->mirror,
             domain);
  if (exception_pending(thread) && domain_has_used(loader, domain, class)) exception_take(thread);
  return !exception_pending(thread);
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

bool class_is_in_named_module(const Class *class) { return class->package->module->name; }

Class *loader_find_visible(Loader *loader, const Symbol *name) {
  if (loader->kind == LOADER_REFLECTION) loader = loader->parent;
  if (name->text[0] == '[') {
    ArrayName array = split_array_name(name);
    Class *element = array.element ? loader_find_visible(loader, array.element) : array.primitive;
    return existing_array(element, array.dimensions);
  }
  Class *class = map_get(&loader->classes, name);
  if (class || loader == boot_loader) return class;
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
  if (class || loader == boot_loader || exception_pending(thread)) return class;
  return load_through_java(thread, loader, name);
}

Class *loader_find_own(Thread *thread, Loader *loader, Symbol *name, bool is_about_to_search) {
  Class *class = loader_find_loaded(loader, name);
  if (class || !loader_is_built_in(loader)) return class;
  const Package *package = package_find(loader, name);
  bool is_of_module = package && package->module->name;
  return is_of_module || is_about_to_search ? built_in_define(thread, loader, name) : NULL;
}

static COLD void report_missing(Thread *thread, const Symbol *name) {
  const Class *not_found = known_class_now(KNOWN_ClassNotFoundException);
  if (exception_pending(thread) && !(not_found && object_is_instance(thread->exception, not_found)))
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
