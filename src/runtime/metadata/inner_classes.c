/* The entries of InnerClasses, and the modifiers of a class. */
#include "runtime/metadata/inner_classes.h"

enum { ACC_VISIBILITY = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED };

InnerEntry inner_entry(Attribute table, uint32_t index) {
  const uint8_t *at = table.bytes + 2 + (size_t)8 * index;
  return (InnerEntry){read_u16(at), read_u16(at + 2), read_u16(at + 4), read_u16(at + 6)};
}

bool pool_entry_names(const Class *from, uint32_t index, const Class *class) {
  if (index == 0) return false;
  if (from == class && index == from->file->this_class) return true;
  uint32_t length;
  const char *text = pool_utf8_bytes(from->file, pool_first(from->file, index), &length);
  return length == class->name->length && memcmp(text, class->name->text, length) == 0;
}

InnerEntry inner_entry_of(const Class *class) {
  Attribute table = class_attribute(class, "InnerClasses");
  for (uint32_t i = 0; i < attribute_table_count(table); i++)
    if (pool_entry_names(class, inner_entry(table, i).inner, class)) return inner_entry(table, i);
  return (InnerEntry){0};
}

static int32_t modifiers_of(const Class *class) {
  if (class_is_primitive(class)) return ACC_PUBLIC | ACC_ABSTRACT | ACC_FINAL;
  if (class_is_array(class))
    return (modifiers_of(class->component) & ACC_VISIBILITY) | ACC_ABSTRACT | ACC_FINAL;
  enum { FIRST_EXPLICIT_ABSTRACT_VERSION = 50 };
  InnerEntry entry = inner_entry_of(class);
  int32_t access = entry.inner ? entry.access : class->file->access;
  if (access & ACC_INTERFACE && class->file->major_version < FIRST_EXPLICIT_ABSTRACT_VERSION)
    access |= ACC_ABSTRACT;
  return access & (ACC_VISIBILITY | ACC_STATIC | ACC_FINAL | ACC_INTERFACE | ACC_ABSTRACT |
                   ACC_SYNTHETIC | ACC_ANNOTATION | ACC_ENUM);
}

/* Constructor.newInstance asks at every call, and the answer takes a search of InnerClasses. */
int32_t class_modifiers(Class *class) {
  uint32_t complement = LOAD_RELAXED(&class->modifiers); /* so that 0 means not yet known */
  if (UNLIKELY(!complement)) {
    complement = ~(uint32_t)modifiers_of(class);
    STORE_RELAXED(&class->modifiers, complement);
  }
  return (int32_t)~complement;
}
