/* Loading JNI libraries. */
#include "stand_in.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>

NATIVE(jstring, java_lang_System_mapLibraryName, jstring name) {
  char file_name[PATH_MAX + sizeof "lib.so"];
  snprintf(file_name, sizeof file_name, "lib%s.so", text_of(env, name).bytes);
  return (*env)->NewStringUTF(env, file_name);
}

NATIVE(jstring, jdk_internal_loader_NativeLibraries_findBuiltinLib, jstring name) { return NULL; }

NATIVE(jboolean, jdk_internal_loader_NativeLibraries_load, jobject library, jstring path,
       jboolean is_built_in, jboolean is_jni, jboolean must_exist) {
  void *handle = dlopen(text_of(env, path).bytes, RTLD_LAZY);
  if (!handle) {
    if (must_exist) throw_new(env, "java/lang/UnsatisfiedLinkError", dlerror());
    return false;
  }
  jint (*on_load)(JavaVM *, void *) = dlsym(handle, "JNI_OnLoad");
  JavaVM *vm = NULL;
  (*env)->GetJavaVM(env, &vm);
  jint version = on_load ? on_load(vm, NULL) : JNI_VERSION_1_1;
  if ((*env)->ExceptionCheck(env)) return false;
  (*env)->SetIntField(env, library, field_of(env, library, "jniVersion", "I"), version);
  (*env)->SetLongField(env, library, field_of(env, library, "handle", "J"), (intptr_t)handle);
  return true;
}

NATIVE(jlong, jdk_internal_loader_NativeLibraries_findEntry0, jobject library, jstring name) {
  jlong handle = (*env)->GetLongField(env, library, field_of(env, library, "handle", "J"));
  return (intptr_t)dlsym((void *)(intptr_t)handle, text_of(env, name).bytes);
}
