/* How the JDK enters the VM. A thread is "running" while it may touch the heap, and "safe" while
 * collections may go on without it. There are two ways in.
 *
 * Foreign C code calls a JVM_ or JNI function while its thread is safe, and names objects by
 * handles. Such a function starts with ENTER_VM, before it touches the heap.
 *
 * Compiled code calls a direct native, a C function that stands in for a Java method. The thread
 * stays running, and objects are plain pointers. */
#pragma once

#include "runtime/known/known.h"
#include "runtime/objects/handles.h"
#include "runtime/threads/safepoint.h"

#include <jni.h>

/* For the JVM_ and JNI_ functions. */
#define EXPORT __attribute__((visibility("default")))

static inline Thread *env_thread(JNIEnv *env) { return CONTAINER_OF(env, Thread, jni_functions); }
static inline JNIEnv *thread_env(Thread *thread) { return (JNIEnv *)&thread->jni_functions; }

typedef struct VmEntry {
  Thread *thread;
  char *older_base;
} VmEntry;

static inline void vm_entry_end(VmEntry *entry) {
  thread_leave_vm(entry->thread, entry->older_base);
}

/* Declares `name` as the Thread, and keeps it running until the enclosing function returns:
 *
 *   EXPORT jint JVM_IHashCode(JNIEnv *env, jobject object) {
 *     ENTER_VM(thread, env);
 *     return object_identity_hash(thread, from_jni(object));
 *   } */
#define ENTER_VM(name, env)                     \
  UNUSED Thread *const name = env_thread(env);  \
  UNUSED __attribute__((cleanup(vm_entry_end))) \
  VmEntry vm_entry_ = {name, thread_enter_vm(name, __builtin_dwarf_cfa())}

static inline Object *from_jni(jobject handle) { return handle_get((Handle)handle); }
static inline Class *class_from_jni(jclass handle) { return mirror_class(from_jni(handle)); }

static inline jobject to_jni(Thread *thread, Object *object) {
  return (jobject)handle_new_local(thread, object);
}

static inline jclass class_to_jni(Thread *thread, const Class *class) {
  return class ? to_jni(thread, class->mirror) : NULL;
}

/* A method that the VM implements itself: see native_find_direct. */
typedef struct DirectNative {
  const char *class_name;
  const char *name;
  const char *descriptor; /* NULL if the name is enough */
  const void *function;
} DirectNative;

/* Lists a file's direct natives: DIRECT_NATIVES({"java/lang/Object", "hashCode", NULL, hash}, ...).
 * The linker joins the lists of all files. */
#define DIRECT_NATIVES(...)                  \
  static const DirectNative direct_natives[] \
      __attribute__((section("tally_natives"), used, aligned(8))) = {__VA_ARGS__}

/* Exports a JVM_ function that libjava links to, but that only such a method would have reached. */
#define REPLACED_BY_DIRECT_NATIVE(name) \
  EXPORT void name(void) { UNREACHABLE(#name " has a direct native in its place"); }

/* For a native method with nothing to do, such as the `registerNatives` of direct natives. */
void native_do_nothing(void);

/* Binds a native method to a JNI function, as RegisterNatives does. A NULL function unbinds it. */
void native_bind(Method *method, const void *function);
/* After a snapshot is mapped: has libjava, or the JDK's other libraries, set up their variables. */
bool native_repeat_initializers(Thread *thread, bool in_libjava);
/* Decodes a path or an option, which are in the platform's encoding. */
Object *native_platform_string(Thread *thread, const char *text);
/* Returns an export of libjava, or NULL. */
void *native_libjava_symbol(const char *name);

/* Opens libjava, where the boot loader's natives are looked for. */
void native_libraries_init(const char *java_home);
