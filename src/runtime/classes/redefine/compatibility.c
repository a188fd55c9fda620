/* What a new class file must have in common with the one that it replaces. The checks come in the
 * order of the stock JVM's, so that a file with several faults is refused for the same one. */
#include "classfile/analysis/equivalence.h"
#include "runtime/classes/redefine/redefine.h"
#include "runtime/metadata/inner_classes.h"

bool redefinition_may_add_methods;

static bool have_same_supertypes(const ClassFile *old, const ClassFile *new) {
  if (old->interface_count != new->interface_count) return false;
  for (uint32_t i = 0; i < old->interface_count; i++) {
    if (!constants_are_equivalent(old, classfile_interface(old, i), new,
                                  classfile_interface(new, i)))
      return false;
  }
  return constants_are_equivalent(old, old->super_class, new, new->super_class);
}

/* ---- Attributes ---- */

static uint32_t first_index(Attribute attribute) {
  return attribute.length >= 2 ? read_u16(attribute.bytes) : 0;
}

static bool lists_all(const ClassFile *a, Attribute list, const ClassFile *b, Attribute wanted) {
  for (size_t i = 1; i <= attribute_table_count(wanted); i++) {
    size_t at = attribute_table_count(list);
    while (at > 0 && !constants_are_equivalent(a, read_u16(list.bytes + 2 * at), b,
                                               read_u16(wanted.bytes + 2 * i)))
      at--;
    if (at == 0) return false;
  }
  return true;
}

/* The classes may come in another order. */
static bool have_same_class_list(const ClassFile *old, const ClassFile *new, uint32_t version,
                                 const char *name) {
  Attribute a = classfile_attribute_since(old, version, name),
            b = classfile_attribute_since(new, version, name);
  return attribute_table_count(a) == attribute_table_count(b) && lists_all(old, a, new, b) &&
         lists_all(new, b, old, a);
}

static const uint8_t *skip_record_component(const ClassFile *file, const uint8_t *at) {
  Attributes attributes = {(uint32_t)(at + 4 - file->bytes)};
  return file->bytes + classfile_attributes_end(file, attributes);
}

/* The pool index of a component's generic signature, or 0. */
static uint32_t component_signature(const ClassFile *file, const uint8_t *component) {
  Attributes attributes = {(uint32_t)(component + 4 - file->bytes)};
  return first_index(classfile_attribute(file, attributes, "Signature"));
}

static bool have_same_components(const ClassFile *old, const ClassFile *new) {
  Attribute a = classfile_attribute_since(old, RECORDS_VERSION, "Record");
  Attribute b = classfile_attribute_since(new, RECORDS_VERSION, "Record");
  if (!a.bytes || !b.bytes) return !a.bytes && !b.bytes;
  if (attribute_table_count(a) != attribute_table_count(b)) return false;
  const uint8_t *left = a.bytes + 2, *right = b.bytes + 2;
  for (uint32_t i = 0; i < attribute_table_count(a); i++) {
    if (!constants_are_equivalent(old, read_u16(left), new, read_u16(right)) ||
        !constants_are_equivalent(old, read_u16(left + 2), new, read_u16(right + 2)) ||
        !constants_are_equivalent(old, component_signature(old, left), new,
                                  component_signature(new, right)))
      return false;
    left = skip_record_component(old, left);
    right = skip_record_component(new, right);
  }
  return true;
}

static bool have_same_attributes(const ClassFile *old, const ClassFile *new) {
  return constants_are_equivalent(
             old, first_index(classfile_attribute_since(old, NESTS_VERSION, "NestHost")), new,
             first_index(classfile_attribute_since(new, NESTS_VERSION, "NestHost"))) &&
         have_same_class_list(old, new, NESTS_VERSION, "NestMembers") &&
         have_same_components(old, new) &&
         have_same_class_list(old, new, SEALED_VERSION, "PermittedSubclasses");
}

/* ---- Members ---- */

static bool has_same_fields(const Class *class, const ClassFile *file) {
  if (class->field_count != file->field_count) return false;
  for (uint32_t i = 0; i < file->field_count; i++) {
    const Field *field = &class->fields[i];
    Member member = file->fields[i];
    if (field->name != member_name(file, member) ||
        field->descriptor != member_descriptor(file, member) ||
        member_access(class->file, class->file->fields[i]) != member_access(file, member))
      return false;
  }
  return true;
}

/* Such a method is in no vtable. */
static bool may_come_and_go(uint16_t access) {
  return redefinition_may_add_methods && access & ACC_PRIVATE && access & (ACC_STATIC | ACC_FINAL);
}

/* A method may become native, or cease to be, as agents wrap native methods. */
static Refusal check_methods(const Class *class, const ClassFile *file, bool *is_kept) {
  for (uint32_t i = 0; i < file->method_count; i++) {
    Member member = file->methods[i];
    uint16_t access = member_method_access(file, member);
    const Method *method =
        class_declared_method(class, member_name(file, member), member_descriptor(file, member));
    if ((!method || method_is_deleted(method)) && !may_come_and_go(access))
      return REFUSAL_METHOD_ADDED;
    if (!method) continue;
    if ((method->access ^ access) & ~ACC_NATIVE) return REFUSAL_METHOD_MODIFIERS_CHANGED;
    if (method_slot(method) < class->method_count) is_kept[method_slot(method)] = true;
  }
  for (uint32_t i = 0; i < class->method_count; i++)
    if (!is_kept[i] && !may_come_and_go(class->methods[i].access)) return REFUSAL_METHOD_DELETED;
  return REFUSAL_NONE;
}

Refusal redefinition_check(const Class *class, const ClassFile *file) {
  const ClassFile *old = class->file;
  if (pool_class_name(file, file->this_class) != class->name) return REFUSAL_WRONG_NAME;
  if (!have_same_supertypes(old, file)) return REFUSAL_HIERARCHY_CHANGED;
  if (old->access != file->access) return REFUSAL_MODIFIERS_CHANGED;
  if (!have_same_attributes(old, file)) return REFUSAL_ATTRIBUTE_CHANGED;
  if (!has_same_fields(class, file)) return REFUSAL_FIELDS_CHANGED;
  bool *is_kept = checked_calloc(class->method_count + 1U, sizeof(bool));
  Refusal refusal = check_methods(class, file, is_kept);
  free(is_kept);
  return refusal;
}
