/* Makes mirrors: the java.lang.Class object of each class, whose tail holds its static fields. */
#include "runtime/classes/load/mirror.h"

#include "base/memory/arena.h"
#include "runtime/classes/layout/fields.h"
#include "runtime/classes/load/dormant.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/classes/modules/packages.h"
#include "runtime/exception.h"
#include "runtime/metadata/inner_classes.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/strings.h"

/* A static field whose ConstantValue attribute is a string. A class's list ends with offset 0. */
typedef struct StringValue {
  uint32_t offset, text_index;
} StringValue;

/* Reads the ConstantValue attributes (JVMS 4.7.2). Nothing can read a field before its class is
 * initialized, so numbers are set at once. Interning a string can be seen, so strings are only
 * listed. A run from a snapshot then initializes a class without reading its class file. */
static void read_constant_values(Class *class, Object *mirror) {
  const ClassFile *file = class->file;
  Arena arena = {0};
  LIST(StringValue) strings = {0};
  for (uint32_t i = 0; i < class->field_count; i++) {
    const Field *field = &class->fields[i];
    if (!field_is_static(field)) continue;
    Attribute value =
        classfile_attribute(file, member_attributes(file->fields[i]), "ConstantValue");
    if (!value.bytes) continue;
    uint32_t index = read_u16(value.bytes);
    if (field->type == TYPE_REFERENCE) {
      LIST_PUSH(&arena, &strings, (StringValue){field->offset, pool_first(file, index)});
    } else {
      /* A float or a double has the same bits as the integer that overlays it. */
      value_store((char *)mirror + field->offset, field->type,
                  type_slots(field->type) == 2 ? long_value((int64_t)pool_bits64(file, index))
                                               : int_value((int32_t)pool_bits32(file, index)));
    }
  }
  if (!strings.count) return;
  LIST_PUSH(&arena, &strings, (StringValue){0});
  class->links->string_values =
      meta_copy(&class->lifetime->data, strings.items, strings.count * sizeof(StringValue));
  arena_free(&arena);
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
  if (jdk_is(JDK_25)) {
    KNOWN_FIELD(uint16_t, mirror, KNOWN_Class_modifiers) = (uint16_t)class_modifiers(class);
    KNOWN_FIELD(bool, mirror, KNOWN_Class_primitive) = class_is_primitive(class);
  }
  read_constant_values(class, mirror);
  return mirror;
}

bool mirror_create(Thread *thread, Class *class, Object *domain) {
  Object *mirror = class->mirror ?: allocate(thread, class); /* a snapshot may have made it */
  if (!mirror) return false;
  dormant_release_mirror(class); /* the snapshot need no longer keep it alive */
  known_set(mirror, KNOWN_Class_classLoader, loader_object(class->loader));
  known_set(mirror, KNOWN_Class_protection_domain, domain);
  if (class->component) known_set(mirror, KNOWN_Class_componentType, class->component->mirror);
  class->mirror = mirror;
  class->shape.keep_alive = class->lifetime->is_immortal ? NULL : mirror; /* by each instance */
  return true;
}

void mirror_set_module(const Class *class) {
  const Object *module = module_object(class_module(class));
  for (; class && class->mirror; class = class->array_class)
    known_set(class->mirror, KNOWN_Class_module, module);
}

bool mirror_set_string_values(Thread *thread, const Class *class) {
  for (const StringValue *it = class->links->string_values; it && it->offset; it++) {
    Object *string = string_from_pool(thread, class->file, it->text_index);
    if (!string) return false;
    value_store((char *)class->mirror + it->offset, TYPE_REFERENCE, object_value(string));
  }
  return true;
}

/* A text that has become a Symbol is read from there, and not from the JDK's image. */
static void make_symbols_of_strings(Class *class, UNUSED void *context) {
  for (const StringValue *it = class->links->string_values; it && it->offset; it++)
    pool_utf8(class->file, it->text_index);
}

SNAPSHOT_HOOK(SNAPSHOT_SAVING) { loader_visit_classes(make_symbols_of_strings, NULL); }
