/* Linking a class (JVMS 5.4); class_loading.h declares its entry. Layout and vtables are done at
 * loading and resolution is lazy, so all that is left are verification and the loader constraints
 * of overriding. They change nothing but those constraints, so threads may race through them. */
#include "runtime/class_events.h"
#include "runtime/classes/layout/hierarchy.h"
#include "runtime/classes/layout/methods.h"
#include "runtime/classes/link/verification.h"
#include "runtime/classes/load/built_in.h"
#include "runtime/classes/load/constraints.h"
#include "runtime/classes/modules/describe.h"
#include "runtime/exception.h"
#include "runtime/metadata/class_links.h"
#include "runtime/metadata/members.h"
#include "runtime/metadata/subtypes.h"
#include "runtime/select.h"

static bool verify(Thread *thread, Class *class) {
  if (class->links->is_trusted) return true; /* exempt, as the JDK's own classes are */
  if (!verification_run(thread, class)) return false;
  /* A security manager that comes later must not refuse the classes that the verifier loaded. */
  if (!has_security_manager()) STORE_RELAXED(&class->links->last_unchecked_step, STEP_VERIFICATION);
  return true;
}

static COLD bool reject_override(Thread *thread, const Method *method, const Class *super,
                                 const Symbol *type) {
  const Class *class = method->holder;
  return fail_with(
      thread, KNOWN_LinkageError,
      "loader constraint violation for class %s: when selecting overriding method '%s' "
      "the class loader %s of the selected method's type %s, and the class loader %s for "
      "its super type %s have different Class objects for the type %s used in the "
      "signature (%s; %s)",
      class_java_name(class).text, method_java_name(method).text,
      loader_describe(class->loader).text, class_java_name(class).text,
      loader_describe(super->loader).text, class_java_name(super).text, name_with_dots(type).text,
      name_place_and_parent(class).text, name_place_and_parent(super).text);
}

/* JVMS 5.4.2: a method and what it overrides must mean the same by their descriptor. */
static bool constrain_override(Thread *thread, const Class *class, const Method *method) {
  for (const Method *inherited = NULL; (inherited = next_overridden(class, method, inherited));) {
    const Class *super = inherited->holder;
    const Symbol *type = constraints_impose(method->descriptor, class->loader, super->loader);
    if (type)
      return reject_override(thread, method, super, type); /* the loaders differ on `type` */
  }
  return true;
}

static COLD bool reject_implementation(Thread *thread, const Class *class, const Method *method,
                                       const Class *holder, const Symbol *type) {
  const Class *interface = method->holder;
  return fail_with(
      thread, KNOWN_LinkageError,
      "loader constraint violation in interface itable initialization for class %s: when "
      "selecting method '%s' the class loader %s for super interface %s, and the class "
      "loader %s of the selected method's %s, %s have different Class objects for the "
      "type %s used in the signature (%s; %s)",
      class_java_name(class).text, method_java_name(method).text,
      loader_describe(interface->loader).text, class_java_name(interface).text,
      loader_describe(holder->loader).text, name_of_kind(holder), class_java_name(holder).text,
      name_with_dots(type).text, name_place_and_parent(interface).text,
      name_place_and_parent(holder).text);
}

static bool constrain_implementation(Thread *thread, Class *class, Method *method) {
  const Method *selected = select_method_now(class, method);
  if (!selected) return true;
  const Class *interface = method->holder, *holder = selected->holder;
  const Symbol *type = constraints_impose(method->descriptor, interface->loader, holder->loader);
  if (!type) return true;
  /* To the stock JVM, the superclass has the interface's method, and this one overrides it. */
  if (holder == class && class_is_subtype(class->super, interface))
    return reject_override(thread, selected, interface, type);
  return reject_implementation(thread, class, method, holder, type);
}

static bool needs_constraints(const Method *method) {
  return method_is_virtual(method) && constraints_concern(method->descriptor);
}

/* Whether the superclass has dealt with the interface. Only the class's own methods can be selected
 * in place of those that it selects, and they need no constraint within their own loader. */
static bool inherits_constraints(const Class *class, const Class *interface) {
  return class->interface_count == 0 && interface->loader == class->loader;
}

static bool constrain_loaders(Thread *thread, Class *class) {
  if (class->loader->kind == LOADER_BOOT || class_is_interface(class)) return true;
  for (Method *method = class->methods; method < class->methods + class->method_count; method++)
    if (needs_constraints(method) && !constrain_override(thread, class, method)) return false;
  const Class *interface;
  for (uint32_t at = 0; (interface = next_superinterface(class, &at));) {
    if (inherits_constraints(class, interface)) continue;
    for (uint32_t i = 0; i < interface->method_count; i++) {
      Method *method = &interface->methods[i];
      if (needs_constraints(method) && !constrain_implementation(thread, class, method))
        return false;
    }
  }
  return true;
}

/* False if another thread was first. */
static bool mark_linked(Class *class) {
  uint8_t state = CLASS_LOADED;
  return __atomic_compare_exchange_n(&class->state, &state, CLASS_LINKED, false, __ATOMIC_RELEASE,
                                     __ATOMIC_RELAXED);
}

bool class_link(Thread *thread, Class *class) {
  if (LIKELY(LOAD_ACQUIRE(&class->state) != CLASS_LOADED)) return true;
  if (!ensure_stack(thread) || (class->super && !class_link(thread, class->super))) return false;
  for (uint32_t i = 0; i < class->interface_count; i++)
    if (!class_link(thread, class->interfaces[i])) return false;
  if (!verify(thread, class) || !constrain_loaders(thread, class)) return false;
  hierarchy_notify_compilers(thread, class);
  if (UNLIKELY(LOAD_RELAXED(&agents_watch_classes)) && class->file) {
    agents_prepare_class(thread, class, mark_linked);
  } else {
    mark_linked(class);
  }
  return true;
}
