/* The JVM_ functions through which libverify, the JDK's verifier of old class files, reads a class.
 * In their names, Ix is an index among the class's methods or fields, and CP its constant pool.
 * libverify has checked each index, and each constant's tag, before it asks. The texts are symbols,
 * which need no releasing. */
#include "jdk/entry.h"

typedef struct TableEntry {
  jint start, end, target, catch_type;
} TableEntry;

/* Metadata does not move, so the caller may read it once it is safe again. */
static const Class *class_of(JNIEnv *env, jclass class) {
  ENTER_VM(thread, env);
  return class_from_jni(class);
}

static const ClassFile *file_of(JNIEnv *env, jclass class) { return class_of(env, class)->file; }

static const Method *method_of(JNIEnv *env, jclass class, jint index) {
  return &class_of(env, class)->methods[index];
}

/* Returns all zero for a method that has no bytecode. */
static Bytecode code_of(JNIEnv *env, jclass class, jint index) {
  Bytecode code;
  return method_bytecode(method_of(env, class, index), &code) ? code : (Bytecode){0};
}

EXPORT void JVM_ReleaseUTF(UNUSED const char *text) {}

/* ---- The class ---- */

/* The name as the class's own constants spell it, which for a hidden class is not its real name. */
EXPORT const char *JVM_GetClassNameUTF(JNIEnv *env, jclass class) {
  const ClassFile *file = file_of(env, class);
  return (file ? pool_class_name(file, file->this_class) : class_of(env, class)->name)->text;
}

EXPORT jint JVM_GetClassFieldsCount(JNIEnv *env, jclass class) {
  return class_of(env, class)->field_count;
}

EXPORT jint JVM_GetClassMethodsCount(JNIEnv *env, jclass class) {
  return class_of(env, class)->method_count;
}

EXPORT jboolean JVM_IsSameClassPackage(JNIEnv *env, jclass a, jclass b) {
  return class_same_package(class_of(env, a), class_of(env, b));
}

EXPORT jint JVM_GetFieldIxModifiers(JNIEnv *env, jclass class, jint index) {
  return class_of(env, class)->fields[index].access;
}

/* ---- Methods ---- */

EXPORT jint JVM_GetMethodIxModifiers(JNIEnv *env, jclass class, jint index) {
  return method_of(env, class, index)->access;
}

EXPORT const char *JVM_GetMethodIxNameUTF(JNIEnv *env, jclass class, jint index) {
  return method_of(env, class, index)->name->text;
}

EXPORT const char *JVM_GetMethodIxSignatureUTF(JNIEnv *env, jclass class, jint index) {
  return method_of(env, class, index)->descriptor->text;
}

EXPORT jboolean JVM_IsConstructorIx(JNIEnv *env, jclass class, jint index) {
  return method_of(env, class, index)->name == SYMBOL("<init>");
}

EXPORT jboolean JVM_IsVMGeneratedMethodIx(JNIEnv *env, jclass class, jint index) {
  return method_of(env, class, index)->kind != METHOD_DECLARED;
}

EXPORT jint JVM_GetMethodIxArgsSize(JNIEnv *env, jclass class, jint index) {
  const Method *method = method_of(env, class, index);
  return method_signature(method)->slot_count + !method_is_static(method);
}

EXPORT jint JVM_GetMethodIxLocalsCount(JNIEnv *env, jclass class, jint index) {
  return code_of(env, class, index).max_locals;
}

EXPORT jint JVM_GetMethodIxMaxStack(JNIEnv *env, jclass class, jint index) {
  return code_of(env, class, index).max_stack;
}

EXPORT jint JVM_GetMethodIxByteCodeLength(JNIEnv *env, jclass class, jint index) {
  return (jint)code_of(env, class, index).length;
}

EXPORT void JVM_GetMethodIxByteCode(JNIEnv *env, jclass class, jint index, unsigned char *out) {
  Bytecode code = code_of(env, class, index);
  if (code.length) memcpy(out, code.bytes, code.length);
}

EXPORT jint JVM_GetMethodIxExceptionTableLength(JNIEnv *env, jclass class, jint index) {
  return code_of(env, class, index).handler_count;
}

EXPORT void JVM_GetMethodIxExceptionTableEntry(JNIEnv *env, jclass class, jint index, jint entry,
                                               TableEntry *out) {
  Bytecode code = code_of(env, class, index);
  Handler handler = bytecode_handler(&code, (uint32_t)entry);
  *out = (TableEntry){handler.start, handler.end, handler.target, handler.catch_type};
}

/* The body of the Exceptions attribute, or NULL. */
static const uint8_t *thrown_classes(JNIEnv *env, jclass class, jint index) {
  const Method *method = method_of(env, class, index);
  Attributes attributes = member_attributes(method_member(method));
  return classfile_attribute(method->holder->file, attributes, "Exceptions").bytes;
}

EXPORT jint JVM_GetMethodIxExceptionsCount(JNIEnv *env, jclass class, jint index) {
  const uint8_t *list = thrown_classes(env, class, index);
  return list ? read_u16(list) : 0;
}

EXPORT void JVM_GetMethodIxExceptionIndexes(JNIEnv *env, jclass class, jint index, uint16_t *out) {
  const uint8_t *list = thrown_classes(env, class, index);
  for (size_t i = 0; list && i < read_u16(list); i++) out[i] = read_u16(list + 2 + 2 * i);
}

/* ---- Constants ---- */

EXPORT jint JVM_GetClassCPEntriesCount(JNIEnv *env, jclass class) {
  const ClassFile *file = file_of(env, class);
  return file ? file->pool_count : 0;
}

EXPORT void JVM_GetClassCPTypes(JNIEnv *env, jclass class, unsigned char *out) {
  const ClassFile *file = file_of(env, class);
  for (uint32_t i = 0; file && i < file->pool_count; i++) out[i] = pool_tag(file, i);
}

EXPORT const char *JVM_GetCPClassNameUTF(JNIEnv *env, jclass class, jint index) {
  return pool_class_name(file_of(env, class), (uint32_t)index)->text;
}

EXPORT const char *JVM_GetCPMethodClassNameUTF(JNIEnv *env, jclass class, jint index) {
  return JVM_GetCPClassNameUTF(env, class, pool_first(file_of(env, class), (uint32_t)index));
}

EXPORT const char *JVM_GetCPMethodNameUTF(JNIEnv *env, jclass class, jint index) {
  return pool_member_name(file_of(env, class), (uint32_t)index)->text;
}

EXPORT const char *JVM_GetCPMethodSignatureUTF(JNIEnv *env, jclass class, jint index) {
  return pool_member_descriptor(file_of(env, class), (uint32_t)index)->text;
}

/* A Fieldref has the same form as a Methodref. */
#define SAME_AS(function) __attribute__((alias(#function)))
EXPORT const char *JVM_GetCPFieldClassNameUTF(JNIEnv *env, jclass class, jint index)
    SAME_AS(JVM_GetCPMethodClassNameUTF);
EXPORT const char *JVM_GetCPFieldNameUTF(JNIEnv *env, jclass class, jint index)
    SAME_AS(JVM_GetCPMethodNameUTF);
EXPORT const char *JVM_GetCPFieldSignatureUTF(JNIEnv *env, jclass class, jint index)
    SAME_AS(JVM_GetCPMethodSignatureUTF);

/* These two give -1 unless `holder` itself declares the member. */
EXPORT jint JVM_GetCPFieldModifiers(JNIEnv *env, jclass class, jint index, jclass holder) {
  const ClassFile *file = file_of(env, class);
  const Field *field =
      class_declared_field(class_of(env, holder), pool_member_name(file, (uint32_t)index),
                           pool_member_descriptor(file, (uint32_t)index));
  return field ? field->access : -1;
}

EXPORT jint JVM_GetCPMethodModifiers(JNIEnv *env, jclass class, jint index, jclass holder) {
  const ClassFile *file = file_of(env, class);
  const Method *method =
      class_declared_method(class_of(env, holder), pool_member_name(file, (uint32_t)index),
                            pool_member_descriptor(file, (uint32_t)index));
  return method ? method->access : -1;
}
