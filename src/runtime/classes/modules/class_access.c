/* Which classes a class may name (JVMS 5.4.4), and which a sealed class permits to extend it. A
 * MAGIC_ACCESSOR is a class that reflection has generated, and is exempt. */
#include "runtime/classes/modules/class_access.h"

#include "runtime/classes/modules/describe.h"
#include "runtime/classes/modules/packages.h"
#include "runtime/exception.h"
#include "runtime/objects/objects.h"

bool access_allows_class(const Class *from, const Class *class) {
  if (from->package == class->package || from->flags & CLASS_MAGIC_ACCESSOR) return true;
  if (!(class->access & ACC_PUBLIC)) return false;
  const Module *module = class_module(from);
  if (module == class_module(class) || class_is_primitive(class_element(class))) return true;
  return module_reads(module, class_module(class)) && package_is_exported(class->package, module);
}

static Name name_of_module(Thread *thread, const Module *module) {
  if (module->name) return name_format("module %s", module->name->text);
  return name_format("unnamed module @0x%x", object_identity_hash(thread, module_object(module)));
}

Name access_module_obstacle(Thread *thread, const Class *from, const Class *class) {
  Name own = name_of_module(thread, class_module(from));
  Name other = name_of_module(thread, class_module(class));
  Name reason = module_reads(class_module(from), class_module(class))
                    ? name_format("%s does not export %s to %s", other.text,
                                  name_with_dots(class->package->name).text, own.text)
                    : name_format("%s does not read %s", own.text, other.text);
  return name_format("class %s (in %s) cannot access class %s (in %s) because %s",
                     class_java_name(from).text, own.text, class_java_name(class).text, other.text,
                     reason.text);
}

static COLD bool reject_class(Thread *thread, const Class *from, const Class *class) {
  if (class->access & ACC_PUBLIC)
    return fail_with(thread, KNOWN_IllegalAccessError, "%s",
                     access_module_obstacle(thread, from, class).text);
  return fail_with(thread, KNOWN_IllegalAccessError, "failed to access class %s from class %s (%s)",
                   class_java_name(class).text, class_java_name(from).text,
                   class_describe_places(class, from).text);
}

bool access_check_class(Thread *thread, const Class *from, const Class *class) {
  return LIKELY(access_allows_class(from, class)) ||
         reject_class(thread, from, class_element(class));
}

bool class_attribute_lists(const Class *owner, const char *attribute, const Class *class) {
  const ClassFile *file = owner->file;
  const uint8_t *list = class_attribute(owner, attribute).bytes;
  for (size_t i = 1; list && i <= read_u16(list); i++)
    if (pool_utf8_is(file, pool_first(file, read_u16(list + 2 * i)), class->name->text))
      return true;
  return false;
}

bool class_permits(const Class *sealed, const Class *class) {
  return class_module(sealed) == class_module(class) &&
         (class->access & ACC_PUBLIC || sealed->package == class->package) &&
         class_attribute_lists(sealed, "PermittedSubclasses", class);
}
