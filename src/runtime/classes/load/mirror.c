/* Making mirrors and filling in their fields. */
#include "runtime/classes/load/mirror.h"

#include "runtime/classes/layout/fields.h"
#include "runtime/classes/load/dormant.h"
#include "runtime/classes/modules/packages.h"
#include "runtime/exception.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/strings.h"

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

static Value constant_value(Thread *thread, const ClassFile *file, uint32_t index, Type type) {
  if (type == TYPE_REFERENCE)
    return object_value(string_from_pool(thread, file, pool_first(file, index)));
  /* A float or a double has the same bits as the integer that overlays it. */
  if (type_slots(type) == 2) return long_value((int64_t)pool_bits64(file, index));
  return int_value((int32_t)pool_bits32(file, index));
}

bool mirror_set_constant_values(Thread *thread, const Class *class) {
  const ClassFile *file = class->file;
  for (uint32_t i = 0; i < class->field_count; i++) {
    const Field *field = &class->fields[i];
    if (!field_is_static(field)) continue;
    Attribute attribute =
        classfile_attribute(file, member_attributes(file->fields[i]), "ConstantValue");
    if (!attribute.bytes) continue;
    Value value = constant_value(thread, file, read_u16(attribute.bytes), field->type);
    if (exception_pending(thread)) return false;
    value_store(field_static_address(field), field->type, value);
  }
  return true;
}
