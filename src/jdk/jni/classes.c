/* JNI's functions for finding classes and their methods, and for binding native methods. */
#include "jdk/jni/table.h"
#include "jdk/reflect/reflect.h"
#include "runtime/class_events.h"
#include "runtime/classes/load/define.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/classes/load/loader.h"
#include "runtime/classes/modules/packages.h"
#include "runtime/execution.h"
#include "runtime/objects/known_calls.h"

/* The loader of the native method that calls; in JNI_OnLoad, that of the class that loads the
 * library; and for a thread with no Java frames, the system loader. */
static Loader *calling_loader(Thread *thread) {
  JavaFrame frame;
  if (!frames_first(thread, &frame)) {
    Object *system = known_call(thread, KNOWN_ClassLoader_getSystemClassLoader).object;
    return system ? loader_of(thread, system) : NULL;
  }
  const Class *caller = frame.method->holder;
  if (caller->loader != loader_boot() ||
      caller->name != SYMBOL("jdk/internal/loader/NativeLibraries"))
    return caller->loader;
  Object *mirror = known_call(thread, KNOWN_NativeLibraries_getFromClass).object;
  if (exception_pending(thread)) return NULL;
  return mirror ? mirror_class(mirror)->loader : caller->loader;
}

static Symbol *class_name_symbol(Thread *thread, const char *name) {
  size_t length = name ? strlen(name) : 0;
  if (!name) {
    throw_format(thread, KNOWN_NoClassDefFoundError, "No class name given");
  } else if (loader_check_name_length(thread, name) && metadata_ensure_room(thread)) {
    /* The stock JVM takes a descriptor for a name, and libraries have come to pass one. */
    bool is_descriptor = name[0] == 'L' && name[length - 1] == ';';
    return is_descriptor ? symbol_intern(name + 1, length - 2) : symbol_intern(name, length);
  }
  return NULL;
}

static jclass FindClass(JNIEnv *env, const char *name) {
  ENTER_JNI(thread, env); /* ENTER_VM for a function that may throw */
  Symbol *symbol = class_name_symbol(thread, name);
  Loader *loader = symbol ? calling_loader(thread) : NULL;
  Class *class = loader ? loader_load(thread, loader, symbol) : NULL;
  return class && class_initialize(thread, class) ? class_to_jni(thread, class) : NULL;
}

static jclass DefineClass(JNIEnv *env, const char *name, jobject class_loader, const jbyte *bytes,
                          jsize length) {
  ENTER_JNI(thread, env);
  Loader *loader = loader_of(thread, from_jni(class_loader));
  if (!loader) return NULL;
  ClassSource source = {name, (const uint8_t *)bytes, .length = (size_t)MAX(length, 0)};
  return class_to_jni(thread, loader_define(thread, loader, source));
}

static jclass GetSuperclass(JNIEnv *env, jclass handle) {
  ENTER_VM(thread, env);
  const Class *class = class_from_jni(handle);
  return class_is_interface(class) ? NULL : class_to_jni(thread, class->super);
}

static jboolean IsAssignableFrom(JNIEnv *env, jclass from, jclass to) {
  ENTER_VM(thread, env);
  const Class *class = class_from_jni(from), *super = class_from_jni(to);
  return class == super || class_is_subtype(class, super);
}

static jclass GetObjectClass(JNIEnv *env, jobject object) {
  ENTER_VM(thread, env);
  return class_to_jni(thread, object_class(from_jni(object)));
}

static jboolean IsInstanceOf(JNIEnv *env, jobject object, jclass class) {
  ENTER_VM(thread, env);
  return !from_jni(object) || object_is_instance(from_jni(object), class_from_jni(class));
}

static jobject GetModule(JNIEnv *env, jclass class) {
  ENTER_JNI(thread, env);
  const Object *mirror = from_jni(class);
  if (!mirror) {
    throw_format(thread, KNOWN_NullPointerException, "class is null");
  } else if (object_class(mirror) != known_class_now(KNOWN_Class)) {
    throw_format(thread, KNOWN_IllegalArgumentException, "Invalid class");
  } else {
    return to_jni(thread, module_object(class_module(mirror_class(mirror))));
  }
  return NULL;
}

/* ---- Methods ---- */

static Method *find_method(const Class *class, const char *name, const char *descriptor) {
  const Symbol *name_symbol = symbol_find(name, strlen(name));
  const Symbol *descriptor_symbol = symbol_find(descriptor, strlen(descriptor));
  if (!name_symbol || !descriptor_symbol || class_is_primitive(class)) return NULL;
  /* Constructors and initializers are not inherited. */
  if (name[0] == '<') return class_declared_method(class, name_symbol, descriptor_symbol);
  return class_find_method(class, name_symbol, descriptor_symbol);
}

static jmethodID method_id(JNIEnv *env, jclass handle, const char *name, const char *descriptor,
                           bool is_static) {
  ENTER_JNI(thread, env);
  Class *class = class_from_jni(handle);
  if (!name) name = "<init>";
  if (!class_initialize(thread, class)) return NULL;
  Method *method = find_method(class, name, descriptor);
  if (method && method_is_static(method) == is_static) return (jmethodID)method;
  /* The stock JVM gives the short message when no class has ever used these words. */
  if (!symbol_find(name, strlen(name)) || !symbol_find(descriptor, strlen(descriptor))) {
    throw_format(thread, KNOWN_NoSuchMethodError, "%s", name);
  } else {
    throw_format(thread, KNOWN_NoSuchMethodError, "%s%s%s%s.%s%s", is_static ? "static " : "",
                 class->file ? "L" : "", class->name->text, class->file ? ";" : "", name,
                 descriptor);
  }
  return NULL;
}

static jmethodID GetMethodID(JNIEnv *env, jclass class, const char *name, const char *descriptor) {
  return method_id(env, class, name, descriptor, false);
}

static jmethodID GetStaticMethodID(JNIEnv *env, jclass class, const char *name,
                                   const char *descriptor) {
  return method_id(env, class, name, descriptor, true);
}

static jmethodID FromReflectedMethod(JNIEnv *env, jobject executable) {
  ENTER_JNI(thread, env);
  Method *method = reflect_method_of(from_jni(executable));
  return class_initialize(thread, method->holder) ? (jmethodID)method : NULL;
}

static jobject ToReflectedMethod(JNIEnv *env, UNUSED jclass class, jmethodID id,
                                 UNUSED jboolean is_static) {
  ENTER_JNI(thread, env);
  return to_jni(thread, reflect_new_executable(thread, (Method *)id));
}

static jint RegisterNatives(JNIEnv *env, jclass handle, const JNINativeMethod *natives,
                            jint count) {
  ENTER_JNI(thread, env);
  const Class *class = class_from_jni(handle);
  for (const JNINativeMethod *native = natives; native < natives + count; native++) {
    Method *method = find_method(class, native->name, native->signature);
    Method *wrapped = method ? agents_find_wrapped_native(method) : NULL;
    if (!method) {
      throw_format(thread, KNOWN_NoSuchMethodError, "Method %s.%s%s not found",
                   class_java_name(class).text, native->name, native->signature);
    } else if (!wrapped) {
      throw_format(thread, KNOWN_NoSuchMethodError, "Method '%s' is not declared as native",
                   method_java_name(method).text);
    } else {
      native_bind(wrapped, native->fnPtr);
      continue;
    }
    return JNI_ERR;
  }
  return JNI_OK;
}

static jint UnregisterNatives(JNIEnv *env, jclass handle) {
  ENTER_VM(thread, env);
  Class *class = class_from_jni(handle);
  for (uint32_t i = 0; i < class->method_count; i++)
    if (class->methods[i].access & ACC_NATIVE) native_bind(&class->methods[i], NULL);
  return JNI_OK;
}

void jni_add_classes(JniTable *table) {
  table->FindClass = FindClass;
  table->DefineClass = DefineClass;
  table->GetSuperclass = GetSuperclass;
  table->IsAssignableFrom = IsAssignableFrom;
  table->GetObjectClass = GetObjectClass;
  table->IsInstanceOf = IsInstanceOf;
  table->GetModule = GetModule;
  table->GetMethodID = GetMethodID;
  table->GetStaticMethodID = GetStaticMethodID;
  table->FromReflectedMethod = FromReflectedMethod;
  table->ToReflectedMethod = ToReflectedMethod;
  table->RegisterNatives = RegisterNatives;
  table->UnregisterNatives = UnregisterNatives;
}
