/* JNI's access to fields: finding their IDs, and getting and setting them, for each type. */
#include "jdk/jni/table.h"
#include "jdk/jvalue.h"
#include "jdk/reflect/reflect.h"
#include "runtime/class_loading.h"
#include "runtime/objects/objects.h"
#include "runtime/thread_events.h"

/* Unlike resolution, this passes over a field of the wrong kind that hides the wanted one. */
static Field *find_field(const Class *class, const Symbol *name, const Symbol *descriptor,
                         bool is_static) {
  for (; class && name && descriptor; class = class->super) {
    Field *field = is_static ? class_find_field(class, name, descriptor)
                             : class_declared_field(class, name, descriptor);
    if (field && field_is_static(field) == is_static) return field;
  }
  return NULL;
}

static jfieldID field_id(JNIEnv *env, jclass handle, const char *name, const char *descriptor,
                         bool is_static) {
  ENTER_JNI(thread, env); /* ENTER_VM for a function that may throw */
  Class *class = class_from_jni(handle);
  if (!class_initialize(thread, class)) return NULL;
  Field *field = find_field(class, symbol_find(name, strlen(name)),
                            symbol_find(descriptor, strlen(descriptor)), is_static);
  if (field) return (jfieldID)field;
  if (is_static) {
    throw_format(thread, KNOWN_NoSuchFieldError, "%s", name);
  } else {
    throw_format(thread, KNOWN_NoSuchFieldError, "%s.%s %s", class_java_name(class).text, name,
                 descriptor);
  }
  return NULL;
}

static jfieldID GetFieldID(JNIEnv *env, jclass class, const char *name, const char *descriptor) {
  return field_id(env, class, name, descriptor, false);
}

static jfieldID GetStaticFieldID(JNIEnv *env, jclass class, const char *name,
                                 const char *descriptor) {
  return field_id(env, class, name, descriptor, true);
}

static jfieldID FromReflectedField(JNIEnv *env, jobject reflected) {
  ENTER_JNI(thread, env);
  Field *field = reflect_field_of(from_jni(reflected));
  return class_initialize(thread, field->holder) ? (jfieldID)field : NULL;
}

static jobject ToReflectedField(JNIEnv *env, UNUSED jclass class, jfieldID id,
                                UNUSED jboolean is_static) {
  ENTER_JNI(thread, env);
  return to_jni(thread, reflect_new_field(thread, (Field *)id));
}

/* `object` is ignored for a static field. */
static void *field_address(jobject object, const Field *field) {
  return field_is_static(field) ? field_static_address(field)
                                : (char *)from_jni(object) + field->offset;
}

/* Puts the fences around an access that compiled code would. */
static ALWAYS_INLINE void fence_if_volatile(const Field *field, memory_order order) {
  if (field->access & ACC_VOLATILE) atomic_thread_fence(order);
}

static COLD void report_access(Thread *thread, jobject object, const Field *field,
                               const Value *new_value) {
  agents_post_field(thread, (Field *)field, field_is_static(field) ? NULL : from_jni(object),
                    new_value);
}

static jvalue get_field(JNIEnv *env, jobject object, const Field *field, Type type) {
  ENTER_VM(thread, env);
  if (UNLIKELY(agents_watch_fields)) report_access(thread, object, field, NULL);
  Value value = value_load(field_address(object, field), type);
  fence_if_volatile(field, memory_order_acquire);
  return value_to_jni(thread, type, value);
}

static void set_field(JNIEnv *env, jobject object, const Field *field, Type type, jvalue value) {
  ENTER_VM(thread, env);
  /* putfield keeps only this bit too. */
  if (type == TYPE_BOOLEAN) value.z &= 1;
  if (UNLIKELY(agents_watch_fields))
    report_access(thread, object, field, (Value[]){value_from_jni(type, value)});
  fence_if_volatile(field, memory_order_release);
  value_store(field_address(object, field), type, value_from_jni(type, value));
  fence_if_volatile(field, memory_order_seq_cst);
}

#define X(Name, C, type, member)                                                    \
  static C Get##Name##Field(JNIEnv *env, jobject object, jfieldID id) {             \
    return get_field(env, object, (Field *)id, type).member;                        \
  }                                                                                 \
  static void Set##Name##Field(JNIEnv *env, jobject object, jfieldID id, C value) { \
    set_field(env, object, (Field *)id, type, (jvalue){.member = value});           \
  }
JNI_VALUES(X)
#undef X

void jni_add_fields(JniTable *table) {
  table->GetFieldID = GetFieldID;
  table->GetStaticFieldID = GetStaticFieldID;
  table->FromReflectedField = FromReflectedField;
  table->ToReflectedField = ToReflectedField;
#define X(Name, ...)                                                          \
  table->Get##Name##Field = table->GetStatic##Name##Field = Get##Name##Field; \
  table->Set##Name##Field = table->SetStatic##Name##Field = Set##Name##Field;
  JNI_VALUES(X)
#undef X
}
