/* The natives of java.lang.reflect.Array. The hot ones are also "direct": called without JNI. */
#include "jdk/jvalue.h"
#include "jdk/reflect/reflect.h"
#include "runtime/class_loading.h"
#include "runtime/classes/load/arrays.h"
#include "runtime/frame_clearing.h"
#include "runtime/objects/objects.h"

static bool check_array(Thread *thread, const Object *array) {
  if (!require_non_null(thread, array)) return false;
  if (class_is_array(object_class(array))) return true;
  return fail_with(thread, KNOWN_IllegalArgumentException, "Argument is not an array");
}

static Type element_type(const Object *array) { return object_class(array)->component->type; }

static bool check_primitive_array(Thread *thread, const Object *array) {
  if (!check_array(thread, array)) return false;
  if (element_type(array) != TYPE_REFERENCE) return true;
  return fail_with(thread, KNOWN_IllegalArgumentException,
                   "Argument is not an array of primitive type");
}

static void *element_address(Thread *thread, Object *array, int32_t index) {
  if ((uint32_t)index < (uint32_t)array_length(array))
    return ELEMENTS(char, array) + ((size_t)index << type_size_shift(element_type(array)));
  throw_new(thread, KNOWN_ArrayIndexOutOfBoundsException);
  return NULL;
}

static int32_t get_length(Thread *thread, Object *array) {
  return check_array(thread, array) ? array_length(array) : 0;
}

static Object *get(Thread *thread, Object *array, int32_t index) {
  void *element = check_array(thread, array) ? element_address(thread, array, index) : NULL;
  if (!element) return NULL;
  return value_box(thread, element_type(array), value_load(element, element_type(array)));
}

static void set(Thread *thread, Object *array, int32_t index, Object *object) {
  if (!check_array(thread, array)) return;
  const Class *component = object_class(array)->component;
  void *element = element_address(thread, array, index);
  if (!element) return;
  Value value = object_value(object);
  if (class_is_primitive(component)) {
    if (!reflect_unbox(thread, object, component->type, &value)) return;
  } else if (object && !object_is_instance(object, component)) {
    throw_format(thread, KNOWN_IllegalArgumentException, "array element type mismatch");
    return;
  }
  value_store(element, component->type, value);
}

static Object *new_arrays(Thread *thread, Class *component, const int32_t *lengths, int32_t count) {
  for (int32_t i = 0; i < count; i++) {
    if (lengths[i] >= 0) continue;
    throw_format(thread, KNOWN_NegativeArraySizeException, "%d", lengths[i]);
    return NULL;
  }
  int32_t dimensions = count;
  for (const Class *inner = component; class_is_array(inner); inner = inner->component)
    dimensions++;
  if (component->type == TYPE_VOID || dimensions > MAX_DIMENSIONS) {
    throw_new(thread, KNOWN_IllegalArgumentException);
    return NULL;
  }
  if (count == 1) return array_new_of(thread, component, lengths[0]);
  Class *class = component;
  for (int32_t i = 0; class && i < count; i++) class = class_array_of(thread, class);
  return class ? array_new_multi(thread, class, lengths, (uint32_t)count) : NULL;
}

static Object *new_array(Thread *thread, Object *component, int32_t length) {
  if (!require_non_null(thread, component)) return NULL;
  return new_arrays(thread, mirror_class(component), &length, 1);
}

EXPORT jint JVM_GetArrayLength(JNIEnv *env, jobject array) {
  ENTER_VM(thread, env);
  return get_length(thread, from_jni(array));
}

EXPORT jobject JVM_GetArrayElement(JNIEnv *env, jobject array, jint index) {
  ENTER_VM(thread, env);
  return to_jni(thread, get(thread, from_jni(array), index));
}

EXPORT void JVM_SetArrayElement(JNIEnv *env, jobject array, jint index, jobject value) {
  ENTER_VM(thread, env);
  set(thread, from_jni(array), index, from_jni(value));
}

EXPORT jvalue JVM_GetPrimitiveArrayElement(JNIEnv *env, jobject handle, jint index, jint wanted) {
  ENTER_VM(thread, env);
  Object *array = from_jni(handle);
  if (!check_primitive_array(thread, array)) return (jvalue){0};
  void *element = element_address(thread, array, index);
  if (!element) return (jvalue){0};
  Value value = value_load(element, element_type(array));
  if (!reflect_widen(thread, &value, element_type(array), (Type)wanted)) return (jvalue){0};
  return value_to_jni(thread, (Type)wanted, value);
}

EXPORT void JVM_SetPrimitiveArrayElement(JNIEnv *env, jobject handle, jint index, jvalue given,
                                         unsigned char given_type) {
  ENTER_VM(thread, env);
  Object *array = from_jni(handle);
  if (!check_primitive_array(thread, array)) return;
  void *element = element_address(thread, array, index);
  Value value = value_from_jni(given_type, given);
  if (element && reflect_widen(thread, &value, given_type, element_type(array)))
    value_store(element, element_type(array), value);
}

EXPORT jobject JVM_NewArray(JNIEnv *env, jclass component, jint length) {
  ENTER_VM(thread, env);
  return to_jni(thread, new_array(thread, from_jni(component), length));
}

EXPORT jobject JVM_NewMultiArray(JNIEnv *env, jclass component, jintArray handle) {
  ENTER_VM(thread, env);
  Object *given = from_jni(handle);
  if (!require_non_null(thread, given) || !require_non_null(thread, from_jni(component)))
    return NULL;
  int32_t count = array_length(given);
  if (count == 0 || count > MAX_DIMENSIONS) {
    throw_format(thread, KNOWN_IllegalArgumentException, "Wrong number of dimensions");
    return NULL;
  }
  /* A copy, which no other thread can change once it has been checked. */
  CLEARED_ARRAY(int32_t, lengths, count);
  for (int32_t i = 0; i < count; i++) lengths[i] = ELEMENTS(int32_t, given)[i];
  return to_jni(thread, new_arrays(thread, class_from_jni(component), lengths, count));
}

DIRECT_NATIVES({"java/lang/reflect/Array", "getLength", NULL, get_length},
               {"java/lang/reflect/Array", "get", NULL, get},
               {"java/lang/reflect/Array", "set", NULL, set},
               {"java/lang/reflect/Array", "newArray", NULL, new_array});
