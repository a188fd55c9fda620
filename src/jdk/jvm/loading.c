/* The JVM_ functions through which Class, ClassLoader and Module find and define classes and
 * modules. libjava's native methods call them. */
#include "jdk/entry.h"
#include "runtime/classes/link/member_access.h"
#include "runtime/classes/link/package_access.h"
#include "runtime/classes/load/define.h"
#include "runtime/classes/load/define_module.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/classes/load/listing.h"
#include "runtime/classes/load/loader.h"
#include "runtime/classes/load/origins.h"
#include "runtime/classes/modules/packages.h"
#include "runtime/exception.h"
#include "runtime/execution.h"
#include "runtime/objects/strings.h"

/* The flags of MethodHandles.Lookup's definitions. */
enum { DEFINE_NESTMATE = 1, DEFINE_HIDDEN = 2, DEFINE_STRONG = 4, DEFINE_PRIVILEGED = 8 };

/* ---- Finding ---- */

EXPORT jclass JVM_FindPrimitiveClass(JNIEnv *env, const char *name) {
  ENTER_VM(thread, env);
  for (Type type = TYPE_BOOLEAN; type <= TYPE_VOID; type++)
    if (type != TYPE_REFERENCE && !strcmp(name, type_name(type)))
      return class_to_jni(thread, class_primitive(type));
  throw_format(thread, KNOWN_ClassNotFoundException, "%s", name);
  return NULL;
}

static Class *try_load(Thread *thread, Loader *loader, const char *name) {
  if (!name || strlen(name) > SYMBOL_MAX_LENGTH) return NULL;
  Symbol *symbol = symbol_acquire(name, strlen(name));
  Class *class = loader_try_load(thread, loader, symbol);
  symbol_release(symbol);
  return class;
}

EXPORT jclass JVM_FindClassFromBootLoader(JNIEnv *env, const char *name) {
  ENTER_VM(thread, env);
  Class *class = try_load(thread, loader_boot(), name);
  if (class) listing_add(class); /* the program may now be told that it is loaded */
  return class_to_jni(thread, class);
}

/* Checks that `caller`, which may be NULL, may use the class, and initializes it if asked to. */
static jclass deliver(Thread *thread, Class *class, bool initialize, Loader *loader,
                      const Class *caller) {
  if (!class || !loader_check_package_access(thread, loader, class, caller)) return NULL;
  return initialize && !class_initialize(thread, class) ? NULL : class_to_jni(thread, class);
}

EXPORT jclass JVM_FindClassFromCaller(JNIEnv *env, const char *name, jboolean initialize,
                                      jobject class_loader, jclass caller) {
  ENTER_VM(thread, env);
  Loader *loader = loader_of(thread, from_jni(class_loader));
  Class *class = loader && metadata_ensure_room(thread) ? try_load(thread, loader, name) : NULL;
  if (!class && !exception_pending(thread))
    throw_format(thread, KNOWN_ClassNotFoundException, "%s", name);
  if (class && !class_ensure_package(thread, class)) return NULL;
  return deliver(thread, class, initialize, loader, caller ? class_from_jni(caller) : NULL);
}

EXPORT jclass JVM_FindClassFromClass(JNIEnv *env, const char *name, jboolean initialize,
                                     jclass from) {
  ENTER_VM(thread, env);
  Class *referrer = class_from_jni(from);
  bool is_self = !strcmp(name, pool_class_name(referrer->file, referrer->file->this_class)->text);
  Class *class = is_self ? referrer : loader_load(thread, referrer->loader, symbol_from_text(name));
  return deliver(thread, class, initialize, referrer->loader, referrer);
}

/* The symbol for a name with dots or slashes, which the caller releases; NULL if it is too long. */
static Symbol *internal_name(const Object *string) {
  char *text = string_to_internal_name(string);
  Symbol *name = strlen(text) <= SYMBOL_MAX_LENGTH ? symbol_acquire(text, strlen(text)) : NULL;
  free(text);
  return name;
}

/* Whether one of the JDK's loaders has called findLoadedClass as its first step in loading. */
static bool is_about_to_search(const Thread *thread) {
  JavaFrame frame;
  bool has_frame = frames_first(thread, &frame);
  while (has_frame && known_is(frame.method->holder, KNOWN_ClassLoader))
    has_frame = frames_next(&frame);
  return has_frame && known_is(frame.method->holder, KNOWN_BuiltinClassLoader);
}

EXPORT jclass JVM_FindLoadedClass(JNIEnv *env, jobject class_loader, jstring dotted_name) {
  ENTER_VM(thread, env);
  Loader *loader = loader_of(thread, from_jni(class_loader));
  Symbol *name = loader && dotted_name ? internal_name(from_jni(dotted_name)) : NULL;
  if (!name) return NULL;
  bool is_application = loader == loader_built_in(LOADER_APPLICATION);
  Class *class =
      loader_find_own(thread, loader, name, is_application && is_about_to_search(thread));
  symbol_release(name);
  return class && class_ensure_package(thread, class) ? class_to_jni(thread, class) : NULL;
}

/* ---- Defining ---- */

EXPORT jclass JVM_DefineClassWithSource(JNIEnv *env, const char *name, jobject class_loader,
                                        const jbyte *bytes, jsize length, jobject domain,
                                        const char *origin) {
  ENTER_VM(thread, env);
  Loader *loader = loader_of(thread, from_jni(class_loader));
  ClassSource source = {name, (const uint8_t *)bytes, (size_t)length, from_jni(domain), origin,
                        NULL};
  return loader ? class_to_jni(thread, loader_define(thread, loader, source)) : NULL;
}

EXPORT jclass JVM_DefineClass(JNIEnv *env, const char *name, jobject class_loader,
                              const jbyte *bytes, jsize length, jobject domain) {
  return JVM_DefineClassWithSource(env, name, class_loader, bytes, length, domain, NULL);
}

static Class *define_for_lookup(Thread *thread, Class *lookup, ClassSource source, int32_t flags,
                                Object *class_data) {
  if (!(flags & DEFINE_HIDDEN)) return loader_define(thread, lookup->loader, source);
  HiddenOptions hidden = {.class_data = class_data,
                          .is_strong = flags & DEFINE_STRONG,
                          .is_privileged = flags & DEFINE_PRIVILEGED};
  if (flags & DEFINE_NESTMATE) {
    hidden.nest_host = class_nest_host(thread, lookup);
    if (!hidden.nest_host) return NULL;
  }
  return loader_define_hidden(thread, lookup->loader, source, hidden);
}

EXPORT jclass JVM_LookupDefineClass(JNIEnv *env, jclass lookup_class, const char *name,
                                    const jbyte *bytes, jsize length, jobject domain,
                                    jboolean initialize, int flags, jobject class_data) {
  ENTER_VM(thread, env);
  Class *lookup = class_from_jni(lookup_class);
  Name origin = class_java_name(lookup);
  ClassSource source = {name, (const uint8_t *)bytes, (size_t)length, from_jni(domain), origin.text,
                        NULL};
  Class *class = define_for_lookup(thread, lookup, source, flags, from_jni(class_data));
  if (!class) return NULL;
  jclass result = class_to_jni(thread, class);
  return (initialize ? class_initialize(thread, class) : class_link(thread, class)) ? result : NULL;
}

/* ---- Modules and packages ---- */

EXPORT void JVM_DefineModule(JNIEnv *env, jobject module, jboolean is_open, jstring version,
                             jstring location, jobjectArray packages) {
  ENTER_VM(thread, env);
  module_define(thread, from_jni(module), is_open, from_jni(version), from_jni(location),
                from_jni(packages));
}

EXPORT void JVM_SetBootLoaderUnnamedModule(JNIEnv *env, jobject module) {
  ENTER_VM(thread, env);
  module_define_boot_unnamed(thread, from_jni(module));
}

EXPORT void JVM_AddReadsModule(JNIEnv *env, jobject from, jobject to) {
  ENTER_VM(thread, env);
  module_add_reads(thread, from_jni(from), from_jni(to));
}

EXPORT void JVM_AddModuleExports(JNIEnv *env, jobject from, jstring package, jobject to) {
  ENTER_VM(thread, env);
  module_add_exports(thread, from_jni(from), from_jni(package), EXPORT_TO_ONE, from_jni(to));
}

EXPORT void JVM_AddModuleExportsToAll(JNIEnv *env, jobject from, jstring package) {
  ENTER_VM(thread, env);
  module_add_exports(thread, from_jni(from), from_jni(package), EXPORT_TO_ALL, NULL);
}

EXPORT void JVM_AddModuleExportsToAllUnnamed(JNIEnv *env, jobject from, jstring package) {
  ENTER_VM(thread, env);
  module_add_exports(thread, from_jni(from), from_jni(package), EXPORT_TO_ALL_UNNAMED, NULL);
}

EXPORT jstring JVM_GetSystemPackage(JNIEnv *env, jstring package_name) {
  ENTER_VM(thread, env);
  Symbol *name = internal_name(from_jni(package_name));
  if (!name) return NULL;
  const Symbol *location = listing_package_location(name);
  symbol_release(name);
  return location ? to_jni(thread, string_from_text(thread, location->text)) : NULL;
}

EXPORT jobjectArray JVM_GetSystemPackages(JNIEnv *env) {
  ENTER_VM(thread, env);
  return to_jni(thread, listing_package_names(thread));
}
