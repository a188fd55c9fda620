/* The JVM_ functions of jdk.internal.reflect.ConstantPool, through which annotations read their
 * values. The `constantPoolOop` that Java code passes to each is the class's mirror. */
#include "jdk/entry.h"
#include "jdk/reflect/reflect.h"
#include "runtime/classes/link/resolve.h"
#include "runtime/metadata/versions.h"
#include "runtime/objects/known_calls.h"
#include "runtime/objects/strings.h"

#define TAG(name) (1U << CONSTANT_##name)

enum {
  METHOD_TAGS = TAG(Methodref) | TAG(InterfaceMethodref),
  MEMBER_TAGS = METHOD_TAGS | TAG(Fieldref),
};

EXPORT jobject JVM_GetClassConstantPool(JNIEnv *env, jclass class) {
  ENTER_VM(thread, env);
  Object *pool = class_from_jni(class)->file ? known_allocate(thread, KNOWN_ConstantPool) : NULL;
  if (pool) known_set(pool, KNOWN_ConstantPool_constantPoolOop, from_jni(class));
  return to_jni(thread, pool);
}

EXPORT jint JVM_ConstantPoolGetSize(JNIEnv *env, UNUSED jobject pool, jobject class) {
  ENTER_VM(thread, env);
  return class_newest_pool(class_from_jni(class))->file->pool_count;
}

/* An entry whose tag has been checked. */
typedef struct Entry {
  Class *class;
  const ClassFile *file;
  uint32_t index;
} Entry;

static Class *class_at(Thread *thread, Entry entry, uint32_t index, bool may_load) {
  return may_load ? resolve_class(thread, entry.class, index)
                  : resolve_class_now(entry.class, index);
}

static jobject member_at(Thread *thread, Entry entry, bool may_load) {
  Class *class = class_at(thread, entry, pool_first(entry.file, entry.index), may_load);
  if (!class) return NULL;
  Symbol *name = pool_member_name(entry.file, entry.index);
  Symbol *descriptor = pool_member_descriptor(entry.file, entry.index);
  bool is_field = pool_tag(entry.file, entry.index) == CONSTANT_Fieldref;
  const Field *field = is_field ? class_find_field(class, name, descriptor) : NULL;
  const Method *method = is_field ? NULL : class_find_method(class, name, descriptor);
  if (field) return to_jni(thread, reflect_new_field(thread, field));
  if (method) return to_jni(thread, reflect_new_executable(thread, method));
  throw_format(thread, KNOWN_RuntimeException, "Unable to look up %s in target class",
               is_field ? "field" : "method");
  return NULL;
}

static jobjectArray texts_at(Thread *thread, Entry entry, const uint16_t *indices, int32_t count) {
  Object *texts = reflect_new_array(thread, KNOWN_String, count);
  for (int32_t i = 0; i < count && !exception_pending(thread); i++)
    array_set(texts, i, string_from_pool(thread, entry.file, indices[i]));
  return to_jni(thread, texts);
}

static uint16_t first(Entry entry) { return pool_first(entry.file, entry.index); }
static uint16_t second(Entry entry) { return pool_second(entry.file, entry.index); }

static jobjectArray member_info(Thread *thread, Entry entry) {
  uint16_t indices[] = {pool_first(entry.file, first(entry)), pool_first(entry.file, second(entry)),
                        pool_second(entry.file, second(entry))};
  return texts_at(thread, entry, indices, COUNT_OF(indices));
}

static jobjectArray name_and_type_info(Thread *thread, Entry entry) {
  uint16_t indices[] = {first(entry), second(entry)};
  return texts_at(thread, entry, indices, COUNT_OF(indices));
}

static Value bits32(Entry entry) {
  return int_value((int32_t)pool_bits32(entry.file, entry.index));
}
static Value bits64(Entry entry) {
  return long_value((int64_t)pool_bits64(entry.file, entry.index));
}

/* Defines JVM_ConstantPoolGet<name> from an expression of `thread` and `entry`. */
#define POOL_GETTER(Result, name, tags, expression)                                         \
  EXPORT Result JVM_ConstantPoolGet##name(JNIEnv *env, UNUSED jobject pool, jobject handle, \
                                          jint index) {                                     \
    ENTER_VM(thread, env);                                                                  \
    Class *class = class_newest_pool(class_from_jni(handle));                               \
    if (!reflect_check_pool_entry(thread, class->file, index, tags)) return 0;              \
    Entry entry = {class, class->file, (uint32_t)index};                                    \
    return expression;                                                                      \
  }

POOL_GETTER(jbyte, TagAt, UINT32_MAX, (jbyte)pool_tag(entry.file, entry.index))
POOL_GETTER(jint, IntAt, TAG(Integer), bits32(entry).i)
POOL_GETTER(jfloat, FloatAt, TAG(Float), bits32(entry).f)
POOL_GETTER(jlong, LongAt, TAG(Long), bits64(entry).j)
POOL_GETTER(jdouble, DoubleAt, TAG(Double), bits64(entry).d)
POOL_GETTER(jstring, UTF8At, TAG(Utf8),
            to_jni(thread, string_from_pool(thread, entry.file, entry.index)))
POOL_GETTER(jstring, StringAt, TAG(String),
            to_jni(thread, string_from_pool(thread, entry.file, first(entry))))
POOL_GETTER(jclass, ClassAt, TAG(Class),
            class_to_jni(thread, class_at(thread, entry, entry.index, true)))
POOL_GETTER(jclass, ClassAtIfLoaded, TAG(Class),
            class_to_jni(thread, class_at(thread, entry, entry.index, false)))
POOL_GETTER(jobject, MethodAt, METHOD_TAGS, member_at(thread, entry, true))
POOL_GETTER(jobject, MethodAtIfLoaded, METHOD_TAGS, member_at(thread, entry, false))
POOL_GETTER(jobject, FieldAt, TAG(Fieldref), member_at(thread, entry, true))
POOL_GETTER(jobject, FieldAtIfLoaded, TAG(Fieldref), member_at(thread, entry, false))
POOL_GETTER(jint, ClassRefIndexAt, MEMBER_TAGS, first(entry))
POOL_GETTER(jint, NameAndTypeRefIndexAt, MEMBER_TAGS | TAG(InvokeDynamic), second(entry))
POOL_GETTER(jobjectArray, MemberRefInfoAt, MEMBER_TAGS, member_info(thread, entry))
POOL_GETTER(jobjectArray, NameAndTypeRefInfoAt, TAG(NameAndType), name_and_type_info(thread, entry))
