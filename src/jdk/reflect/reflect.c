/* Making Fields, Methods and Constructors. Reflection objects are filled in without running their
 * constructors. Java copies them freely, so nothing is attached to one: its `clazz` and `slot`, an
 * index in the class file, name the member. */
#include "jdk/reflect/reflect.h"

#include "runtime/classes/load/loader.h"
#include "runtime/metadata/versions.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/strings.h"

Object *reflect_attribute_bytes(Thread *thread, const Class *class, Attributes attributes,
                                const char *name) {
  Attribute attribute = classfile_attribute(class->file, attributes, name);
  return attribute.bytes ? array_from_bytes(thread, attribute.bytes, attribute.length) : NULL;
}

Object *reflect_generic_signature(Thread *thread, const Class *class, Attributes attributes) {
  Attribute attribute = classfile_attribute(class->file, attributes, "Signature");
  if (attribute.length < 2) return NULL;
  uint32_t index = read_u16(attribute.bytes), length;
  if (pool_tag(class->file, index) != CONSTANT_Utf8) return NULL;
  const char *text = pool_utf8_bytes(class->file, index, &length);
  return string_from_utf(thread, text, length);
}

Object *reflect_new_array(Thread *thread, KnownClass component, int32_t length) {
  Class *class = known_class(thread, component);
  return class ? array_new_of(thread, class, length) : NULL;
}

bool reflect_check_pool_entry(Thread *thread, const ClassFile *file, int32_t index,
                              uint32_t tag_bits) {
  bool in_bounds = index > 0 && index < file->pool_count;
  if (in_bounds && tag_bits >> pool_tag(file, (uint32_t)index) & 1) return true;
  return fail_with(thread, KNOWN_IllegalArgumentException, "%s",
                   in_bounds ? "Wrong type at constant pool index"
                             : "Constant pool index out of bounds");
}

static Object *load_mirror(Thread *thread, const Class *from, const char **cursor) {
  Class *class = loader_load_descriptor(thread, from->loader, cursor);
  return class ? class->mirror : NULL;
}

/* ---- Fields ---- */

Object *reflect_new_field(Thread *thread, const Field *field) { /* fills stop at an exception */
  const Class *class = class_newest_pool(field->holder);
  int32_t slot = (int32_t)(field - field->holder->fields);
  Attributes attributes = member_attributes(class->file->fields[slot]);
  Object *keeper = class_keeper(class);
  const char *descriptor = field->descriptor->text;
  Object *out = known_allocate(thread, KNOWN_Field);
  if (!out) return NULL;
  known_set(out, KNOWN_Field_clazz, class->mirror);
  KNOWN_FIELD(int32_t, out, KNOWN_Field_slot) = slot;
  KNOWN_FIELD(int32_t, out, KNOWN_Field_modifiers) = field_modifiers(field);
  KNOWN_FIELD(bool, out, KNOWN_Field_trustedFinal) = field_is_trusted_final(field);
  bool ok = reflect_fill(thread, out, KNOWN_Field_name, string_from_symbol(thread, field->name)) &&
            reflect_fill(thread, out, KNOWN_Field_type, load_mirror(thread, class, &descriptor)) &&
            reflect_fill(thread, out, KNOWN_Field_signature,
                         reflect_generic_signature(thread, class, attributes)) &&
            reflect_fill(thread, out, KNOWN_Field_annotations,
                         reflect_attribute_bytes(thread, class, attributes, ANNOTATIONS));
  keep_alive(keeper);
  return ok ? out : NULL;
}

Field *reflect_field_of(const Object *field) {
  Class *class = mirror_class(known_get(field, KNOWN_Field_clazz));
  return &class->fields[KNOWN_FIELD(int32_t, field, KNOWN_Field_slot)];
}

/* ---- Methods and constructors ---- */

/* The fields that Method and Constructor both declare. */
typedef struct ExecutableLayout {
  KnownClass class;
  KnownField holder, slot, modifiers, parameter_types, exception_types;
  KnownField signature, annotations, parameter_annotations;
} ExecutableLayout;

#define EXECUTABLE_LAYOUT(C)                                                           \
  {                                                                                    \
    KNOWN_##C, KNOWN_##C##_clazz, KNOWN_##C##_slot, KNOWN_##C##_modifiers,             \
        KNOWN_##C##_parameterTypes, KNOWN_##C##_exceptionTypes, KNOWN_##C##_signature, \
        KNOWN_##C##_annotations, KNOWN_##C##_parameterAnnotations                      \
  }

static const ExecutableLayout method_layout = EXECUTABLE_LAYOUT(Method);
static const ExecutableLayout constructor_layout = EXECUTABLE_LAYOUT(Constructor);

/* Leaves the cursor at the result type. */
static Object *parameter_types(Thread *thread, const Method *method, const char **cursor) {
  int32_t count = method_signature(method)->parameter_count;
  Object *types = reflect_new_array(thread, KNOWN_Class, count);
  for (int32_t i = 0; i < count && !exception_pending(thread); i++)
    array_set(types, i, load_mirror(thread, method->holder, cursor));
  ++*cursor;
  return types;
}

static Object *exception_types(Thread *thread, Class *class, Attributes attributes) {
  Attribute list = classfile_attribute(class->file, attributes, "Exceptions");
  int32_t count = list.bytes ? read_u16(list.bytes) : 0;
  Object *types = reflect_new_array(thread, KNOWN_Class, count);
  for (int32_t i = 0; types && i < count; i++) {
    Symbol *name = pool_class_name(class->file, read_u16(list.bytes + 2 + (size_t)2 * i));
    Class *type = loader_load(thread, class->loader, name);
    if (!type) return NULL;
    array_set(types, i, type->mirror);
  }
  return types;
}

Object *reflect_new_executable(Thread *thread, const Method *method) {
  bool is_constructor = method->name->text[0] == '<';
  const ExecutableLayout *layout = is_constructor ? &constructor_layout : &method_layout;
  uint32_t slot = method_slot(method);
  method = method_newest(method_running(method));
  Class *class = method_pool(method);
  Object *keeper = class_keeper(class);
  Attributes attributes = member_attributes(method_member(method));
  const char *cursor = method->descriptor->text + 1;
  Object *out = known_allocate(thread, layout->class);
  if (!out) return NULL;
  known_set(out, layout->holder, class->mirror);
  KNOWN_FIELD(int32_t, out, layout->slot) = (int32_t)slot;
  KNOWN_FIELD(int32_t, out, layout->modifiers) = method_modifiers(method);
  bool ok = reflect_fill(thread, out, layout->parameter_types,
                         parameter_types(thread, method, &cursor)) &&
            reflect_fill(thread, out, layout->exception_types,
                         exception_types(thread, class, attributes)) &&
            reflect_fill(thread, out, layout->signature,
                         reflect_generic_signature(thread, class, attributes)) &&
            reflect_fill(thread, out, layout->annotations,
                         reflect_attribute_bytes(thread, class, attributes, ANNOTATIONS)) &&
            reflect_fill(thread, out, layout->parameter_annotations,
                         reflect_attribute_bytes(thread, class, attributes,
                                                 "RuntimeVisibleParameterAnnotations"));
  if (ok && !is_constructor)
    ok = reflect_fill(thread, out, KNOWN_Method_name, string_from_symbol(thread, method->name)) &&
         reflect_fill(thread, out, KNOWN_Method_returnType, load_mirror(thread, class, &cursor)) &&
         reflect_fill(thread, out, KNOWN_Method_annotationDefault,
                      reflect_attribute_bytes(thread, class, attributes, "AnnotationDefault"));
  keep_alive(keeper);
  return ok ? out : NULL;
}

Method *reflect_method_of(const Object *executable) {
  bool is_method = object_class(executable) == known_class_now(KNOWN_Method);
  const ExecutableLayout *layout = is_method ? &method_layout : &constructor_layout;
  Class *class = mirror_class(known_get(executable, layout->holder));
  return class_method_in_slot(class, KNOWN_FIELD(uint32_t, executable, layout->slot));
}

/* ---- Values ---- */

static COLD void refuse_to_instantiate(Thread *thread, Class *class) {
  if (class_is_primitive(class)) {
    throw_new(thread, KNOWN_InstantiationException);
  } else if (class == known_class_now(KNOWN_Class)) {
    throw_format(thread, KNOWN_IllegalAccessException, "java.lang.Class");
  } else {
    throw_format(thread, KNOWN_InstantiationException, "%s", class_java_name(class).text);
  }
}

Object *reflect_instantiate(Thread *thread, Class *class) {
  if (!class_is_primitive(class) && !class_is_array(class) &&
      !(class->access & (ACC_ABSTRACT | ACC_INTERFACE)) && class != known_class_now(KNOWN_Class))
    return object_instantiate(thread, class);
  refuse_to_instantiate(thread, class);
  return NULL;
}

bool reflect_widen(Thread *thread, Value *value, Type from, Type to) {
  if (from == to) return true;
  if (!type_widens(from, to))
    return fail_with(thread, KNOWN_IllegalArgumentException, "argument type mismatch");
  if (from == TYPE_FLOAT) {
    *value = (Value){.d = value->f};
    return true;
  }
  int64_t integer = from == TYPE_LONG ? value->j : value->i;
  if (to == TYPE_LONG) value->j = integer;
  if (to == TYPE_FLOAT) value->f = (float)integer;
  if (to == TYPE_DOUBLE) value->d = (double)integer;
  return true;
}

bool reflect_unbox(Thread *thread, const Object *box, Type to, Value *out) {
  if (box) return reflect_widen(thread, out, value_unbox(box, out), to);
  throw_new(thread, KNOWN_IllegalArgumentException);
  return false;
}
