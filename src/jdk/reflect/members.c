/* The JVM_ functions of reflection that list a class's fields, methods and record components,
 * describe them, and call methods and constructors. */
#include "jdk/entry.h"
#include "jdk/reflect/reflect.h"
#include "runtime/classes/load/loader.h"
#include "runtime/execution.h"
#include "runtime/frame_clearing.h"
#include "runtime/metadata/versions.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/strings.h"
#include "runtime/select.h"

/* ---- Listing ---- */

static bool is_listed(uint16_t access, bool public_only) {
  return !public_only || access & ACC_PUBLIC;
}

EXPORT jobjectArray JVM_GetClassDeclaredFields(JNIEnv *env, jclass handle, jboolean public_only) {
  ENTER_VM(thread, env);
  Class *class = class_from_jni(handle);
  if (!class_link(thread, class)) return NULL;
  int32_t count = 0;
  for (uint32_t i = 0; i < class->field_count; i++)
    count += is_listed(class->fields[i].access, public_only);
  Object *fields = reflect_new_array(thread, KNOWN_Field, count);
  for (int32_t i = 0, filled = 0; filled < count && !exception_pending(thread); i++)
    if (is_listed(class->fields[i].access, public_only))
      array_set(fields, filled++, reflect_new_field(thread, &class->fields[i]));
  return to_jni(thread, fields);
}

static bool lists_method(const Method *method, KnownClass kind, bool public_only) {
  return is_listed(method->access, public_only) &&
         (kind == KNOWN_Constructor ? method->name == SYMBOL("<init>")
                                    : method->name->text[0] != '<');
}

static Object *declared_executables(Thread *thread, Class *class, KnownClass kind,
                                    bool public_only) {
  if (!class_link(thread, class)) return NULL;
  const ClassVersion *version = class_newest_version(class); /* which may change meanwhile */
  Object *keeper = class_keeper(class_newest_pool(class));
  int32_t count = 0;
  for (uint32_t i = 0; i < version_method_count(class, version); i++)
    count += lists_method(version_method(class, version, i), kind, public_only);
  Object *methods = reflect_new_array(thread, kind, count);
  for (int32_t i = 0, filled = 0; filled < count && !exception_pending(thread); i++) {
    const Method *method = version_method(class, version, (uint32_t)i);
    if (lists_method(method, kind, public_only))
      array_set(methods, filled++, reflect_new_executable(thread, method));
  }
  keep_alive(keeper);
  return methods;
}

EXPORT jobjectArray JVM_GetClassDeclaredMethods(JNIEnv *env, jclass class, jboolean public_only) {
  ENTER_VM(thread, env);
  return to_jni(thread,
                declared_executables(thread, class_from_jni(class), KNOWN_Method, public_only));
}

EXPORT jobjectArray JVM_GetClassDeclaredConstructors(JNIEnv *env, jclass class,
                                                     jboolean public_only) {
  ENTER_VM(thread, env);
  return to_jni(
      thread, declared_executables(thread, class_from_jni(class), KNOWN_Constructor, public_only));
}

static Method *record_accessor(const Class *class, const Symbol *name, const Symbol *type) {
  for (uint32_t i = 0; i < class->method_count; i++) {
    Method *method = &class->methods[i];
    const Symbol *descriptor = method->descriptor;
    if (method->name == name && descriptor->text[1] == ')' &&
        symbol_find(descriptor->text + 2, descriptor->length - 2U) == type)
      return method;
  }
  return NULL;
}

/* `info` is a record_component_info (JVMS 4.7.30). */
static Object *new_record_component(Thread *thread, Class *class, Member info) {
  const Symbol *name = pool_utf8(class->file, read_u16(class->file->bytes + info.offset));
  const Symbol *descriptor = pool_utf8(class->file, read_u16(class->file->bytes + info.offset + 2));
  Attributes attributes = {info.offset + 4};
  const char *cursor = descriptor->text;
  Class *type = loader_load_descriptor(thread, class->loader, &cursor);
  Object *out = type ? known_allocate(thread, KNOWN_RecordComponent) : NULL;
  if (!out) return NULL;
  known_set(out, KNOWN_RecordComponent_clazz, class->mirror);
  known_set(out, KNOWN_RecordComponent_type, type->mirror);
  Method *accessor = record_accessor(class_of_pool(class), name, descriptor);
  /* The stock JVM interns this signature, and no other. */
  Object *signature = reflect_generic_signature(thread, class, attributes);
  bool ok =
      reflect_fill(thread, out, KNOWN_RecordComponent_signature,
                   signature ? string_intern(thread, signature) : NULL) &&
      reflect_fill(thread, out, KNOWN_RecordComponent_name, string_from_symbol(thread, name)) &&
      reflect_fill(thread, out, KNOWN_RecordComponent_accessor,
                   accessor ? reflect_new_executable(thread, accessor) : NULL) &&
      reflect_fill(thread, out, KNOWN_RecordComponent_annotations,
                   reflect_attribute_bytes(thread, class, attributes, ANNOTATIONS)) &&
      reflect_fill(thread, out, KNOWN_RecordComponent_typeAnnotations,
                   reflect_attribute_bytes(thread, class, attributes, TYPE_ANNOTATIONS));
  return ok ? out : NULL;
}

static Member next_record_component(const ClassFile *file, Member info) {
  return (Member){classfile_attributes_end(file, (Attributes){info.offset + 4})};
}

EXPORT jobjectArray JVM_GetRecordComponents(JNIEnv *env, jclass handle) {
  ENTER_VM(thread, env);
  Class *class = class_newest_pool(class_from_jni(handle));
  if (!(class->flags & CLASS_RECORD)) return NULL;
  Attribute record = class_attribute(class, "Record");
  int32_t count = read_u16(record.bytes);
  Object *components = reflect_new_array(thread, KNOWN_RecordComponent, count);
  Member info = {(uint32_t)(record.bytes + 2 - class->file->bytes)};
  for (int32_t i = 0; i < count && !exception_pending(thread); i++) {
    array_set(components, i, new_record_component(thread, class, info));
    info = next_record_component(class->file, info);
  }
  return to_jni(thread, components);
}

/* ---- Describing ---- */

EXPORT jbyteArray JVM_GetFieldTypeAnnotations(JNIEnv *env, jobject handle) {
  ENTER_VM(thread, env);
  const Field *field = reflect_field_of(from_jni(handle));
  const Class *class = class_newest_pool(field->holder);
  Attributes attributes = member_attributes(class->file->fields[field - field->holder->fields]);
  return to_jni(thread, reflect_attribute_bytes(thread, class, attributes, TYPE_ANNOTATIONS));
}

EXPORT jbyteArray JVM_GetMethodTypeAnnotations(JNIEnv *env, jobject handle) {
  ENTER_VM(thread, env);
  const Method *method = method_newest(method_running(reflect_method_of(from_jni(handle))));
  Attributes attributes = member_attributes(method_member(method));
  return to_jni(thread,
                reflect_attribute_bytes(thread, method_pool(method), attributes, TYPE_ANNOTATIONS));
}

static Object *new_parameter(Thread *thread, Object *executable, const ClassFile *file,
                             const uint8_t *entry, int32_t index) {
  uint16_t name = read_u16(entry);
  if (name && !reflect_check_pool_entry(thread, file, name, 1U << CONSTANT_Utf8)) return NULL;
  Object *out = known_allocate(thread, KNOWN_Parameter);
  if (!out) return NULL;
  KNOWN_FIELD(int32_t, out, KNOWN_Parameter_modifiers) = read_u16(entry + 2);
  KNOWN_FIELD(int32_t, out, KNOWN_Parameter_index) = index;
  known_set(out, KNOWN_Parameter_executable, executable);
  if (name) known_set(out, KNOWN_Parameter_name, string_from_pool(thread, file, name));
  return out;
}

EXPORT jobjectArray JVM_GetMethodParameters(JNIEnv *env, jobject handle) {
  ENTER_VM(thread, env);
  Object *executable = from_jni(handle);
  const Method *method = method_newest(method_running(reflect_method_of(executable)));
  const ClassFile *file = method_pool(method)->file;
  Attribute list =
      classfile_attribute(file, member_attributes(method_member(method)), "MethodParameters");
  if (list.length == 0) return NULL;
  int32_t count = (int32_t)MIN(list.bytes[0], (list.length - 1) / 4);
  Object *parameters = reflect_new_array(thread, KNOWN_Parameter, count);
  for (int32_t i = 0; i < count && !exception_pending(thread); i++)
    array_set(parameters, i,
              new_parameter(thread, executable, file, list.bytes + 1 + (size_t)4 * i, i));
  return to_jni(thread, parameters);
}

/* ---- Calling ---- */

static bool unpack_arguments(Thread *thread, const Object *types, const Object *arguments,
                             Value *out) {
  if (array_length(types) != (arguments ? array_length(arguments) : 0))
    return fail_with(thread, KNOWN_IllegalArgumentException, "wrong number of arguments");
  for (int32_t i = 0; i < array_length(types); i++) {
    const Class *type = mirror_class(array_get(types, i));
    Object *argument = array_get(arguments, i);
    if (class_is_primitive(type)) {
      if (!reflect_unbox(thread, argument, type->type, &out[i])) return false;
    } else if (argument && !object_is_instance(argument, type)) {
      return fail_with(thread, KNOWN_IllegalArgumentException, "argument type mismatch");
    } else {
      out[i].object = argument;
    }
  }
  return true;
}

static void wrap_exception(Thread *thread) {
  Object *wrapper =
      known_construct(thread, KNOWN_InvocationTargetException_new, exception_take(thread));
  if (wrapper) throw_object(thread, wrapper);
}

/* Calls exactly `method`, and boxes its result. `receiver` is null if it is static. */
static Object *call_boxed(Thread *thread, Method *method, Object *receiver, const Object *types,
                          const Object *arguments) {
  CLEARED_ARRAY(Value, values, 1 + array_length(types)); /* zeroed, as collections scan it */
  values[0].object = receiver;
  if (!unpack_arguments(thread, types, arguments, values + 1)) return NULL;
  Value result = execution_call(thread, method, values + method_is_static(method));
  if (exception_pending(thread)) {
    wrap_exception(thread);
    return NULL;
  }
  return value_box(thread, method_signature(method)->result, result);
}

static Method *dispatch(Thread *thread, Method *method, const Object *receiver) {
  if (!require_non_null(thread, receiver)) return NULL;
  if (!object_is_instance(receiver, method->holder)) {
    throw_format(thread, KNOWN_IllegalArgumentException,
                 "object is not an instance of declaring class");
    return NULL;
  }
  Method *selected = select_method(thread, object_class(receiver), method);
  if (!selected) wrap_exception(thread);
  return selected;
}

EXPORT jobject JVM_InvokeMethod(JNIEnv *env, jobject handle, jobject receiver,
                                jobjectArray arguments) {
  ENTER_VM(thread, env);
  Object *executable = from_jni(handle);
  Method *method = reflect_method_of(executable);
  if (!class_initialize(thread, method->holder)) return NULL;
  if (!method_is_static(method)) method = dispatch(thread, method, from_jni(receiver));
  if (!method) return NULL;
  Object *types = known_get(executable, KNOWN_Method_parameterTypes);
  return to_jni(thread, call_boxed(thread, method, from_jni(receiver), types, from_jni(arguments)));
}

EXPORT jobject JVM_NewInstanceFromConstructor(JNIEnv *env, jobject handle, jobjectArray arguments) {
  ENTER_VM(thread, env);
  Object *executable = from_jni(handle);
  Method *constructor = reflect_method_of(executable);
  if (!class_initialize(thread, constructor->holder)) return NULL;
  Object *object = reflect_instantiate(thread, constructor->holder);
  if (!object) return NULL;
  Object *types = known_get(executable, KNOWN_Constructor_parameterTypes);
  call_boxed(thread, constructor, object, types, from_jni(arguments));
  return to_jni(thread, object);
}
