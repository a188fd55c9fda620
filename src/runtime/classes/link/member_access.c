#include "runtime/classes/link/member_access.h"

#include "runtime/classes/link/resolve.h"
#include "runtime/classes/load/define_module.h"
#include "runtime/classes/modules/class_access.h"
#include "runtime/metadata/names.h"
#include "runtime/objects/objects.h"

enum { NESTS_VERSION = 55 };

static const Class *element_class(const Class *class) {
  while (class->component) class = class->component;
  return class;
}

bool access_allows_class(const Class *from, const Class *class) {
  if (from->package == class->package || from->flags & CLASS_MAGIC_ACCESSOR) return true;
  if (!(class->access & ACC_PUBLIC)) return false;
  const Module *module = class_module(from);
  if (module == class_module(class) || class_is_primitive(element_class(class))) return true;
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
    return refuse(thread, KNOWN_IllegalAccessError, "%s",
                  access_module_obstacle(thread, from, class).text);
  return refuse(thread, KNOWN_IllegalAccessError, "failed to access class %s from class %s (%s)",
                class_java_name(class).text, class_java_name(from).text,
                class_describe_places(class, from).text);
}

bool access_check_class(Thread *thread, const Class *from, const Class *class) {
  return LIKELY(access_allows_class(from, class)) ||
         reject_class(thread, from, element_class(class));
}

/* ---- Nests and sealed classes ---- */

/* Whether an attribute of `owner` that is a list of classes has the name of `class`. */
static bool is_listed(const Class *owner, const char *attribute, const Class *class) {
  const ClassFile *file = owner->file;
  const uint8_t *list = classfile_attribute(file, file->attributes, attribute).bytes;
  for (size_t i = 1; list && i <= read_u16(list); i++)
    if (pool_utf8_is(file, pool_first(file, read_u16(list + 2 * i)), class->name->text))
      return true;
  return false;
}

bool class_permits(const Class *sealed, const Class *class) {
  return class_module(sealed) == class_module(class) &&
         (class->access & ACC_PUBLIC || sealed->package == class->package) &&
         is_listed(sealed, "PermittedSubclasses", class);
}

/* The pool index of the host that the class claims, or 0. */
static uint32_t claimed_host(const Class *class) {
  const ClassFile *file = class->file;
  if (class->flags & CLASS_HIDDEN || file->major_version < NESTS_VERSION) return 0;
  const uint8_t *body = classfile_attribute(file, file->attributes, "NestHost").bytes;
  return body ? read_u16(body) : 0;
}

static bool accepts_member(const Class *host, const Class *class) {
  return host->file && host->package == class->package &&
         host->file->major_version >= NESTS_VERSION && is_listed(host, "NestMembers", class);
}

/* JVMS 5.4.4: a class whose claim fails is its own host. `thread` may be NULL. */
Class *class_nest_host(Thread *thread, Class *class) {
  Class *host = meta_address(LOAD_ACQUIRE(&class->links->nest_host));
  if (LIKELY(host)) return host;
  uint32_t index = claimed_host(class);
  if (index) host = thread ? resolve_class(thread, class, index) : resolve_class_now(class, index);
  if (index && !host) {
    if (!thread) return NULL;
    if (object_is_instance(thread->exception, known_class_now(KNOWN_VirtualMachineError)))
      return NULL;
    exception_take(thread);
  }
  if (!host || !accepts_member(host, class)) host = class;
  STORE_RELEASE(&class->links->nest_host, meta_ref(host));
  return host;
}

static Name describe_failed_claim(const Class *class) {
  uint32_t index = claimed_host(class);
  if (!index || meta_address(class->links->nest_host) != class) return (Name){""};
  const Symbol *name = pool_class_name(class->file, index);
  const Class *host = loader_find_loaded(class->loader, name);
  if (!host)
    return name_format("Nest host resolution of %s with host %s failed: "
                       "java.lang.NoClassDefFoundError: %s",
                       class_java_name(class).text, name_with_dots(name).text, name->text);
  const char *reason = !host->file ? "host is not an instance class"
                       : host->package != class->package
                           ? "types are in different packages"
                           : "current type is not listed as a nest member";
  return name_format("Type %s (loader: %s) is not a nest member of type %s (loader: %s): %s",
                     class_java_name(class).text, loader_describe(class->loader).text,
                     class_java_name(host).text, loader_describe(host->loader).text, reason);
}

Name access_nest_obstacle(const Class *from, const Class *holder) {
  Name first = describe_failed_claim(from), second = describe_failed_claim(holder);
  if (!*first.text && !*second.text) return first;
  return name_format(", (%s%s%s)", first.text, *first.text && *second.text ? ", " : "",
                     second.text);
}

bool access_allows_member(Thread *thread, Class *from, const Class *named, Class *holder,
                          uint16_t access) {
  if (access & ACC_PUBLIC || from == holder || from->flags & CLASS_MAGIC_ACCESSOR) return true;
  if (access & ACC_PRIVATE) {
    const Class *host = class_nest_host(thread, from);
    return host && host == class_nest_host(thread, holder);
  }
  if (from->package == holder->package) return true;
  if (!(access & ACC_PROTECTED) || !class_is_subtype(from, holder)) return false;
  return access & ACC_STATIC || class_is_subtype(from, named) || class_is_subtype(named, from);
}
