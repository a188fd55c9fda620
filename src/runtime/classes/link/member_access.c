/* Access control for fields and methods (JVMS 5.4.4), and finding the host of a class's nest. With
 * a NULL `thread`, as the compilers pass, no class is loaded. A MAGIC_ACCESSOR is a class that
 * reflection has generated, and may use any member. */
#include "runtime/classes/link/member_access.h"

#include "runtime/classes/link/resolve.h"
#include "runtime/classes/load/loader.h"
#include "runtime/classes/modules/class_access.h"
#include "runtime/classes/modules/describe.h"
#include "runtime/exception.h"
#include "runtime/metadata/class_links.h"

/* The pool index of the host that the class claims, or 0. */
static uint32_t claimed_host(const Class *class) {
  if (class->flags & CLASS_HIDDEN || class->file->major_version < NESTS_VERSION) return 0;
  const uint8_t *body = class_attribute(class, "NestHost").bytes;
  return body ? read_u16(body) : 0;
}

static bool accepts_member(const Class *host, const Class *class) {
  return host->file && host->package == class->package &&
         host->file->major_version >= NESTS_VERSION &&
         class_attribute_lists(host, "NestMembers", class);
}

Class *class_nest_host(Thread *thread, Class *class) {
  Class *host = meta_address(LOAD_ACQUIRE(&class->links->nest_host));
  if (LIKELY(host)) return host;
  uint32_t index = claimed_host(class);
  if (index) host = thread ? resolve_class(thread, class, index) : resolve_class_now(class, index);
  if (index && !host) {
    if (!thread) return NULL;
    if (known_is_instance(thread->exception, KNOWN_VirtualMachineError)) return NULL;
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
