/* Makes mirrors: the java.lang.Class object of each class, whose tail holds its static fields. */
#include "runtime/classes/load/mirror.h"

#include "runtime/classes/layout/fields.h"
#include "runtime/classes/load/dormant.h"
#include "runtime/classes/modules/packages.h"
#include "runtime/exception.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/strings.h"

/* The pool index in a field's ConstantValue attribute (JVMS 4.7.2), or 0. */
static uint32_t constant_value_index(const ClassFile *file, uint32_t field_index) {
  Attribute attribute =
      classfile_attribute(file, member_attributes(file->fields[field_index]), "ConstantValue");
  return attribute.bytes ? read_u16(attribute.bytes) : 0;
}

/* Nothing can read a field before its class is initialized, so numbers are set at once. That spares
 * a run from a snapshot the reading of class files. Interning a string can be seen, and waits. */
static void set_number_values(Class *class, Object *mirror) {
  const ClassFile *file = class->file;
  for (uint32_t i = 0; i < class->field_count; i++) {
    Field *field = &class->fields[i];
    uint32_t index = field_is_static(field) ? constant_value_index(file, i) : 0;
    field->has_string_value = index && field->type == TYPE_REFERENCE;
    if (!index || field->has_string_value) continue;
    /* A float or a double has the same bits as the integer that overlays it. */
    value_store((char *)mirror + field->offset, field->type,
                type_slots(field->type) == 2 ? long_value((int64_t)pool_bits64(file, index))
                                             : int_value((int32_t)pool_bits32(file, index)));
  }
}

static Object *allocate(Thread *thread, Class *class) {
  const Shape *shape = &known_class_now(KNOWN_Class)->shape;
  StaticLayout statics = fields_place_statics(class, shape->instance_bytes);
  Object *mirror =
      heap_new_fixed_extended(&thread->allocator, shape, statics.ref_count, statics.mirror_bytes);
  if (!mirror) {
    throw_out_of_memory(thread, "Java heap space");
    return NULL;
  }
  KNOWN_FIELD(MetaRef, mirror, KNOWN_Class_vm_class) = meta_ref(class);
  set_number_values(class, mirror);
  return mirror;
}

bool mirror_create(Thread *thread, Class *class, Object *domain) {
  Object *mirror = class->mirror ?: allocate(thread, class);
  if (!mirror) return false;
  dormant_release_mirror(class);
  known_set(mirror, KNOWN_Class_classLoader, loader_object(class->loader));
  known_set(mirror, KNOWN_Class_protection_domain, domain);
  if (class->component) known_set(mirror, KNOWN_Class_componentType, class->component->mirror);
  class->mirror = mirror;
  class->shape.keep_alive = class->lifetime->is_immortal ? NULL : mirror;
  return true;
}

void mirror_set_module(const Class *class) {
  const Object *module = module_object(class_module(class));
  for (; class && class->mirror; class = class->array_class)
    known_set(class->mirror, KNOWN_Class_module, module);
}

bool mirror_set_string_values(Thread *thread, const Class *class) {
  for (uint32_t i = 0; i < class->field_count; i++) {
    if (!class->fields[i].has_string_value) continue;
    uint32_t text = pool_first(class->file, constant_value_index(class->file, i));
    Object *string = string_from_pool(thread, class->file, text);
    if (!string) return false;
    value_store(field_static_address(&class->fields[i]), TYPE_REFERENCE, object_value(string));
  }
  return true;
}
