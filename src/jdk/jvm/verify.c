/* The JVM_ functions through which libverify, the JDK's verifier of old class files, reads a class.
 * In their names, Ix is an index among the class's methods or fields, and CP its constant pool.
 * libverify has checked each index, and each constant's tag, before it asks. The texts are symbols,
 * which need no releasing. */
#include "jdk/entry.h"
#include "runtime/classes/link/verification.h"

typedef struct TableEntry {
  jint start, end, target, catch_type;
} TableEntry;

/* Metadata does not move, so the caller may read it after leaving the VM. */
static const Class *class_of(JNIEnv *env, jclass class) {
  ENTER_VM(thread, env);
  return class_from_jni(class);
}

static const ClassFile *file_of(JNIEnv *env, jclass handle) {
  const Class *class = class_of(env, handle);
  const ClassVersion *version = verification_version_of(class);
  return (version ? version->pool : class)->file;
}

static const Method *method_of(JNIEnv *env, jclass handle, jint index) {
  const Class *class = class_of(env, handle);
  const ClassVersion *version = verification_version_of(class);
  return version ? version->methods[index] : &class->methods[index];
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
  const ClassFile *file = file_of(env, class);
  return file ? file->method_count : 0;
}

EXPORT jboolean JVM_IsSameClassPackage(JNIEnv *env, jclass a, jclass b) {
  return class_same_package(class_of(env, a), class_of(env, b));
}

EXPORT jint JVM_GetFieldIxModifiers(JNIEnv *env, jclass class, jint index) {
  return class_of(env, class)->fields[index].access;
}

/* ---- Methods ---- */

/* All zero for a method that has no bytecode. */
static Bytecode code_of(const Method *method) {
  Bytecode code;
  return method_bytecode(method, &code) ? code : (Bytecode){0};
}

/* The body of the Exceptions attribute, or NULL. */
static const uint8_t *thrown_classes(const Method *method) {
  Attributes attributes = member_attributes(method_member(method));
  return classfile_attribute(method_pool(method)->file, attributes, "Exceptions").bytes;
}

/* Defines a function of a class and an index from an expression of `method`. */
#define METHOD_QUERY(Result, name, expression)                \
  EXPORT Result name(JNIEnv *env, jclass class, jint index) { \
    const Method *method = method_of(env, class, index);      \
    return expression;                                        \
  }

METHOD_QUERY(jint, JVM_GetMethodIxModifiers, method->access)
METHOD_QUERY(const char *, JVM_GetMethodIxNameUTF, method->name->text)
METHOD_QUERY(const char *, JVM_GetMethodIxSignatureUTF, method->descriptor->text)
METHOD_QUERY(jboolean, JVM_IsConstructorIx, method->name == SYMBOL("<init>"))
METHOD_QUERY(jboolean, JVM_IsVMGeneratedMethodIx, method->kind != METHOD_DECLARED)
METHOD_QUERY(jint, JVM_GetMethodIxArgsSize,
             method_signature(method)->slot_count + !method_is_static(method))
METHOD_QUERY(jint, JVM_GetMethodIxLocalsCount, code_of(method).max_locals)
METHOD_QUERY(jint, JVM_GetMethodIxMaxStack, code_of(method).max_stack)
METHOD_QUERY(jint, JVM_GetMethodIxByteCodeLength, (jint)code_of(method).length)
METHOD_QUERY(jint, JVM_GetMethodIxExceptionTableLength, code_of(method).handler_count)
METHOD_QUERY(jint, JVM_GetMethodIxExceptionsCount,
             thrown_classes(method) ? read_u16(thrown_classes(method)) : 0)

EXPORT void JVM_GetMethodIxByteCode(JNIEnv *env, jclass class, jint index, unsigned char *out) {
  Bytecode code = code_of(method_of(env, class, index));
  if (code.length) memcpy(out, code.bytes, code.length);
}

EXPORT void JVM_GetMethodIxExceptionTableEntry(JNIEnv *env, jclass class, jint index, jint entry,
                                               TableEntry *out) {
  Bytecode code = code_of(method_of(env, class, index));
  Handler handler = bytecode_handler(&code, (uint32_t)entry);
  *out = (TableEntry){handler.start, handler.end, handler.target, handler.catch_type};
}

EXPORT void JVM_GetMethodIxExceptionIndexes(JNIEnv *env, jclass class, jint index, uint16_t *out) {
  const uint8_t *list = thrown_classes(method_of(env, class, index));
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

/* Defines a function that gives a text of a constant from an expression of `file` and `index`. */
#define POOL_TEXT(name, symbol)                                        \
  EXPORT const char *name(JNIEnv *env, jclass class, uint32_t index) { \
    const ClassFile *file = file_of(env, class);                       \
    return (symbol)->text;                                             \
  }

POOL_TEXT(JVM_GetCPClassNameUTF, pool_class_name(file, index))
POOL_TEXT(JVM_GetCPFieldClassNameUTF, pool_class_name(file, pool_first(file, index)))
POOL_TEXT(JVM_GetCPFieldNameUTF, pool_member_name(file, index))
POOL_TEXT(JVM_GetCPFieldSignatureUTF, pool_member_descriptor(file, index))
POOL_TEXT(JVM_GetCPMethodClassNameUTF, pool_class_name(file, pool_first(file, index)))
POOL_TEXT(JVM_GetCPMethodNameUTF, pool_member_name(file, index))
POOL_TEXT(JVM_GetCPMethodSignatureUTF, pool_member_descriptor(file, index))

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
