/* JNI's access to arrays. A critical section pins the array, and so never holds up a collection.
 * The other functions copy, as their buffers may be released by another thread, or never. */
#include "base/spare_memory.h"
#include "jdk/jni/table.h"
#include "runtime/class_loading.h"
#include "runtime/objects/objects.h"

static jsize GetArrayLength(JNIEnv *env, jarray array) {
  ENTER_VM(thread, env);
  return array_length(from_jni(array));
}

/* ---- Arrays of references ---- */

static jobjectArray NewObjectArray(JNIEnv *env, jsize length, jclass handle, jobject initial) {
  ENTER_JNI(thread, env); /* ENTER_VM for a function that may throw */
  Class *component = class_from_jni(handle);
  if (!class_initialize(thread, (Class *)class_element(component))) return NULL;
  Object *array = array_new_of(thread, component, length);
  for (jsize i = 0; array && initial && i < length; i++) array_set(array, i, from_jni(initial));
  return to_jni(thread, array);
}

static bool check_index(Thread *thread, const Object *array, jsize index) {
  if ((uint32_t)index < (uint32_t)array_length(array)) return true;
  throw_index_out_of_bounds(thread, index, array_length(array));
  return false;
}

static jobject GetObjectArrayElement(JNIEnv *env, jobjectArray handle, jsize index) {
  ENTER_JNI(thread, env);
  const Object *array = from_jni(handle);
  return check_index(thread, array, index) ? to_jni(thread, array_get(array, index)) : NULL;
}

static void SetObjectArrayElement(JNIEnv *env, jobjectArray handle, jsize index, jobject given) {
  ENTER_JNI(thread, env);
  Object *array = from_jni(handle), *value = from_jni(given);
  const Class *component = object_class(array)->component;
  if (!check_index(thread, array, index)) return;
  if (value && !object_is_instance(value, component)) {
    Name type = class_source_name(component);
    int element_length = (int)strcspn(type.text, "[");
    throw_format(thread, KNOWN_ArrayStoreException, "type mismatch: can not store %s to %.*s[%d]%s",
                 class_java_name(object_class(value)).text, element_length, type.text, index,
                 type.text + element_length);
    return;
  }
  array_set(array, index, value);
}

/* ---- Arrays of primitives ---- */

static size_t bytes_in(const Object *array, jsize count) {
  return (size_t)count << object_shape(array)->element_shift;
}

static jarray new_array(JNIEnv *env, Type type, jsize length) {
  ENTER_JNI(thread, env);
  return to_jni(thread, array_new(thread, class_primitive_array(type), length));
}

static void *get_elements(JNIEnv *env, jarray handle, jboolean *is_copy) {
  ENTER_JNI(thread, env);
  const Object *array = from_jni(handle);
  size_t size_bytes = bytes_in(array, array_length(array));
  void *copy = optional_malloc(size_bytes);
  if (!copy) {
    throw_format(thread, KNOWN_OutOfMemoryError, "no native memory for a copy of the array");
    return NULL;
  }
  report_copy(is_copy, true);
  return memcpy(copy, ELEMENTS(char, array), size_bytes);
}

static void release_elements(JNIEnv *env, jarray handle, void *copy, jint mode) {
  ENTER_VM(thread, env);
  Object *array = from_jni(handle);
  if (mode != JNI_ABORT) memcpy(ELEMENTS(char, array), copy, bytes_in(array, array_length(array)));
  if (mode != JNI_COMMIT) free(copy);
}

/* Returns the address of element `start`, or throws if the region is out of bounds. */
static char *region_start(Thread *thread, Object *array, jsize start, jsize count) {
  if (count < 0) {
    throw_format(thread, KNOWN_ArrayIndexOutOfBoundsException, "Length %d is negative", count);
  } else if (start < 0 || start > array_length(array) - count) {
    throw_format(thread, KNOWN_ArrayIndexOutOfBoundsException,
                 "Array region %d..%lld out of bounds for length %d", start,
                 (long long)start + count, array_length(array));
  } else {
    return ELEMENTS(char, array) + bytes_in(array, start);
  }
  return NULL;
}

static void get_region(JNIEnv *env, jarray handle, jsize start, jsize count, void *out) {
  ENTER_JNI(thread, env);
  const char *region = region_start(thread, from_jni(handle), start, count);
  if (region && count) memcpy(out, region, bytes_in(from_jni(handle), count));
}

static void set_region(JNIEnv *env, jarray handle, jsize start, jsize count, const void *values) {
  ENTER_JNI(thread, env);
  char *region = region_start(thread, from_jni(handle), start, count);
  if (region && count) memcpy(region, values, bytes_in(from_jni(handle), count));
}

static void *GetPrimitiveArrayCritical(JNIEnv *env, jarray array, jboolean *is_copy) {
  ENTER_VM(thread, env);
  handle_pin(thread, from_jni(array));
  report_copy(is_copy, false);
  return ELEMENTS(char, from_jni(array));
}

static void ReleasePrimitiveArrayCritical(JNIEnv *env, jarray array, UNUSED void *elements,
                                          UNUSED jint mode) {
  ENTER_VM(thread, env);
  handle_unpin(thread, from_jni(array));
}

// NOLINTBEGIN(bugprone-macro-parentheses): C is a type.
#define X(Name, C, type, member)                                                            \
  static jarray New##Name##Array(JNIEnv *env, jsize length) {                               \
    return new_array(env, type, length);                                                    \
  }                                                                                         \
  static C *Get##Name##ArrayElements(JNIEnv *env, jarray array, jboolean *is_copy) {        \
    return get_elements(env, array, is_copy);                                               \
  }                                                                                         \
  static void Release##Name##ArrayElements(JNIEnv *env, jarray array, C *copy, jint mode) { \
    release_elements(env, array, copy, mode);                                               \
  }                                                                                         \
  static void Get##Name##ArrayRegion(JNIEnv *env, jarray array, jsize start, jsize count,   \
                                     C *out) {                                              \
    get_region(env, array, start, count, out);                                              \
  }                                                                                         \
  static void Set##Name##ArrayRegion(JNIEnv *env, jarray array, jsize start, jsize count,   \
                                     const C *values) {                                     \
    set_region(env, array, start, count, values);                                           \
  }
JNI_PRIMITIVES(X)
#undef X
// NOLINTEND(bugprone-macro-parentheses)

void jni_add_arrays(JniTable *table) {
  table->GetArrayLength = GetArrayLength;
  table->NewObjectArray = NewObjectArray;
  table->GetObjectArrayElement = GetObjectArrayElement;
  table->SetObjectArrayElement = SetObjectArrayElement;
  table->GetPrimitiveArrayCritical = GetPrimitiveArrayCritical;
  table->ReleasePrimitiveArrayCritical = ReleasePrimitiveArrayCritical;
#define X(Name, ...)                                                  \
  table->New##Name##Array = New##Name##Array;                         \
  table->Get##Name##ArrayElements = Get##Name##ArrayElements;         \
  table->Release##Name##ArrayElements = Release##Name##ArrayElements; \
  table->Get##Name##ArrayRegion = Get##Name##ArrayRegion;             \
  table->Set##Name##ArrayRegion = Set##Name##ArrayRegion;
  JNI_PRIMITIVES(X)
#undef X
}
