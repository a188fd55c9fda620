/* Classes, loaders, modules and reflection. */
#include "stand_in.h"

#include <stdlib.h>
#include <string.h>

jclass JVM_FindPrimitiveClass(JNIEnv *, const char *name);
jclass JVM_FindClassFromBootLoader(JNIEnv *, const char *name);
jclass JVM_FindClassFromCaller(JNIEnv *, const char *name, jboolean initialize, jobject loader,
                               jclass caller);
jclass JVM_DefineClassWithSource(JNIEnv *, const char *name, jobject loader, const jbyte *bytes,
                                 jsize length, jobject domain, const char *source);
jclass JVM_LookupDefineClass(JNIEnv *, jclass lookup, const char *name, const jbyte *bytes,
                             jsize length, jobject domain, jboolean initialize, int flags,
                             jobject data);
void JVM_DefineModule(JNIEnv *, jobject module, jboolean is_open, jstring version, jstring location,
                      jobjectArray packages);
void JVM_SetBootLoaderUnnamedModule(JNIEnv *, jobject module);
void JVM_AddReadsModule(JNIEnv *, jobject from, jobject to);
void JVM_AddModuleExports(JNIEnv *, jobject from, jstring package, jobject to);
void JVM_AddModuleExportsToAll(JNIEnv *, jobject from, jstring package);
void JVM_AddModuleExportsToAllUnnamed(JNIEnv *, jobject from, jstring package);
jstring JVM_GetSystemPackage(JNIEnv *, jstring name);
jobject JVM_InvokeMethod(JNIEnv *, jobject method, jobject receiver, jobjectArray arguments);
jobject JVM_NewInstanceFromConstructor(JNIEnv *, jobject constructor, jobjectArray arguments);
jobject JVM_NewMultiArray(JNIEnv *, jclass component, jintArray lengths);
jvalue JVM_GetPrimitiveArrayElement(JNIEnv *, jobject array, jint index, jint type);
void JVM_SetPrimitiveArrayElement(JNIEnv *, jobject array, jint index, jvalue value,
                                  unsigned char type);
jobject JVM_GetProtectionDomain(JNIEnv *, jclass class);

static Text internal_name(JNIEnv *env, jstring name) {
  Text text = text_of(env, name);
  for (char *dot = text.bytes; (dot = strchr(dot, '.'));) *dot = '/';
  return text;
}

/* ---- Class ---- */

EMPTY(java_lang_Class_registerNatives)
BOUND(java_lang_Class_initClassName, JVM_InitClassName);
BOUND(java_lang_Class_getInterfaces0, JVM_GetClassInterfaces);
BOUND(java_lang_Class_getSigners, JVM_GetClassSigners);
BOUND(java_lang_Class_setSigners, JVM_SetClassSigners);
BOUND(java_lang_Class_getEnclosingMethod0, JVM_GetEnclosingMethodInfo);
BOUND(java_lang_Class_getDeclaringClass0, JVM_GetDeclaringClass);
BOUND(java_lang_Class_getSimpleBinaryName0, JVM_GetSimpleBinaryName);
BOUND(java_lang_Class_getGenericSignature0, JVM_GetClassSignature);
BOUND(java_lang_Class_getRawAnnotations, JVM_GetClassAnnotations);
BOUND(java_lang_Class_getRawTypeAnnotations, JVM_GetClassTypeAnnotations);
BOUND(java_lang_Class_getConstantPool, JVM_GetClassConstantPool);
BOUND(java_lang_Class_getDeclaredFields0, JVM_GetClassDeclaredFields);
BOUND(java_lang_Class_getDeclaredMethods0, JVM_GetClassDeclaredMethods);
BOUND(java_lang_Class_getDeclaredConstructors0, JVM_GetClassDeclaredConstructors);
BOUND(java_lang_Class_getDeclaredClasses0, JVM_GetDeclaredClasses);
BOUND(java_lang_Class_getRecordComponents0, JVM_GetRecordComponents);
BOUND(java_lang_Class_getNestHost0, JVM_GetNestHost);
BOUND(java_lang_Class_getNestMembers0, JVM_GetNestMembers);
BOUND(java_lang_Class_getPermittedSubclasses0, JVM_GetPermittedSubclasses);

NATIVE(jobject, java_lang_Class_getProtectionDomain0) { return JVM_GetProtectionDomain(env, self); }

NATIVE(jobject, java_security_AccessController_getProtectionDomain, jclass class) {
  return JVM_GetProtectionDomain(env, class);
}

NATIVE(jclass, java_lang_Class_getPrimitiveClass, jstring name) {
  return JVM_FindPrimitiveClass(env, text_of(env, name).bytes);
}

NATIVE(jclass, java_lang_Class_forName0, jstring name, jboolean initialize, jobject loader,
       jclass caller) {
  if (!name || strchr(text_of(env, name).bytes, '/')) {
    throw_new(env, name ? "java/lang/ClassNotFoundException" : "java/lang/NullPointerException",
              text_of(env, name).bytes);
    return NULL;
  }
  return JVM_FindClassFromCaller(env, internal_name(env, name).bytes, initialize, loader, caller);
}

/* ---- Loaders ---- */

EMPTY(java_lang_ClassLoader_registerNatives)
BOUND(java_lang_ClassLoader_retrieveDirectives, JVM_AssertionStatusDirectives);
BOUND(java_lang_ClassLoader_findLoadedClass0, JVM_FindLoadedClass);
BOUND(jdk_internal_loader_BootLoader_getSystemPackageNames, JVM_GetSystemPackages);

NATIVE(jstring, jdk_internal_loader_BootLoader_getSystemPackageLocation, jstring name) {
  return JVM_GetSystemPackage(env, name);
}

NATIVE(jclass, java_lang_ClassLoader_findBootstrapClass, jstring name) {
  return JVM_FindClassFromBootLoader(env, internal_name(env, name).bytes);
}

/* NULL if the range is not within the array. */
static jbyte *copy_of(JNIEnv *env, jbyteArray array, jint offset, jint length) {
  jbyte *bytes = malloc(length > 0 ? (size_t)length : 1);
  (*env)->GetByteArrayRegion(env, array, offset, length, bytes);
  if (!(*env)->ExceptionCheck(env)) return bytes;
  free(bytes);
  return NULL;
}

NATIVE(jclass, java_lang_ClassLoader_defineClass0, jobject loader, jclass lookup, jstring name,
       jbyteArray array, jint offset, jint length, jobject domain, jboolean initialize, jint flags,
       jobject data) {
  jbyte *bytes = copy_of(env, array, offset, length);
  if (!bytes) return NULL;
  Text text = internal_name(env, name);
  jclass class = JVM_LookupDefineClass(env, lookup, name ? text.bytes : NULL, bytes, length, domain,
                                       initialize, flags, data);
  free(bytes);
  return class;
}

static jclass define(JNIEnv *env, jobject loader, jstring name, const jbyte *bytes, jint length,
                     jobject domain, jstring source) {
  Text text = internal_name(env, name);
  return JVM_DefineClassWithSource(env, name ? text.bytes : NULL, loader, bytes, length, domain,
                                   text_of(env, source).bytes);
}

NATIVE(jclass, java_lang_ClassLoader_defineClass1, jobject loader, jstring name, jbyteArray array,
       jint offset, jint length, jobject domain, jstring source) {
  jbyte *bytes = copy_of(env, array, offset, length);
  if (!bytes) return NULL;
  jclass class = define(env, loader, name, bytes, length, domain, source);
  free(bytes);
  return class;
}

NATIVE(jclass, java_lang_ClassLoader_defineClass2, jobject loader, jstring name, jobject buffer,
       jint offset, jint length, jobject domain, jstring source) {
  const jbyte *bytes = (*env)->GetDirectBufferAddress(env, buffer);
  return define(env, loader, name, bytes + offset, length, domain, source);
}

/* ---- Modules ---- */

NATIVE(void, java_lang_Module_defineModule0, jobject module, jboolean is_open, jstring version,
       jstring location, jobjectArray packages) {
  JVM_DefineModule(env, module, is_open, version, location, packages);
}

NATIVE(void, java_lang_Module_addReads0, jobject from, jobject to) {
  JVM_AddReadsModule(env, from, to);
}

NATIVE(void, java_lang_Module_addExports0, jobject from, jstring package, jobject to) {
  JVM_AddModuleExports(env, from, package, to);
}

NATIVE(void, java_lang_Module_addExportsToAll0, jobject from, jstring package) {
  JVM_AddModuleExportsToAll(env, from, package);
}

NATIVE(void, java_lang_Module_addExportsToAllUnnamed0, jobject from, jstring package) {
  JVM_AddModuleExportsToAllUnnamed(env, from, package);
}

NATIVE(void, jdk_internal_loader_BootLoader_setBootLoaderUnnamedModule0, jobject module) {
  JVM_SetBootLoaderUnnamedModule(env, module);
}

/* ---- Reflection ---- */

BOUND(java_lang_reflect_Executable_getParameters0, JVM_GetMethodParameters);
BOUND(java_lang_reflect_Executable_getTypeAnnotationBytes0, JVM_GetMethodTypeAnnotations);
BOUND(java_lang_reflect_Field_getTypeAnnotationBytes0, JVM_GetFieldTypeAnnotations);
BOUND(jdk_internal_reflect_ConstantPool_getSize0, JVM_ConstantPoolGetSize);
BOUND(jdk_internal_reflect_ConstantPool_getIntAt0, JVM_ConstantPoolGetIntAt);
BOUND(jdk_internal_reflect_ConstantPool_getLongAt0, JVM_ConstantPoolGetLongAt);
BOUND(jdk_internal_reflect_ConstantPool_getFloatAt0, JVM_ConstantPoolGetFloatAt);
BOUND(jdk_internal_reflect_ConstantPool_getDoubleAt0, JVM_ConstantPoolGetDoubleAt);
BOUND(jdk_internal_reflect_ConstantPool_getUTF8At0, JVM_ConstantPoolGetUTF8At);

NATIVE(jobject, jdk_internal_reflect_NativeMethodAccessorImpl_invoke0, jobject method,
       jobject receiver, jobjectArray arguments) {
  return JVM_InvokeMethod(env, method, receiver, arguments);
}

NATIVE(jobject, jdk_internal_reflect_NativeConstructorAccessorImpl_newInstance0,
       jobject constructor, jobjectArray arguments) {
  return JVM_NewInstanceFromConstructor(env, constructor, arguments);
}

NATIVE(jobject, java_lang_reflect_Array_multiNewArray, jclass component, jintArray lengths) {
  return JVM_NewMultiArray(env, component, lengths);
}

/* `code` is the type's operand of `newarray`. */
#define ELEMENT_ACCESSORS(Name, type, member, code)                                        \
  NATIVE(type, java_lang_reflect_Array_get##Name, jobject array, jint index) {             \
    return JVM_GetPrimitiveArrayElement(env, array, index, code).member;                   \
  }                                                                                        \
  NATIVE(void, java_lang_reflect_Array_set##Name, jobject array, jint index, type value) { \
    JVM_SetPrimitiveArrayElement(env, array, index, (jvalue){.member = value}, code);      \
  }

ELEMENT_ACCESSORS(Boolean, jboolean, z, 4)
ELEMENT_ACCESSORS(Char, jchar, c, 5)
ELEMENT_ACCESSORS(Float, jfloat, f, 6)
ELEMENT_ACCESSORS(Double, jdouble, d, 7)
ELEMENT_ACCESSORS(Byte, jbyte, b, 8)
ELEMENT_ACCESSORS(Short, jshort, s, 9)
ELEMENT_ACCESSORS(Int, jint, i, 10)
ELEMENT_ACCESSORS(Long, jlong, j, 11)

EMPTY(java_io_ObjectStreamClass_initNative)

NATIVE(jboolean, java_io_ObjectStreamClass_hasStaticInitializer, jclass class) {
  bool found = (*env)->GetStaticMethodID(env, class, "<clinit>", "()V") != NULL;
  (*env)->ExceptionClear(env);
  return found;
}
