/* Building vtables. A method takes over the slot of every method that it overrides. It shares one
 * of those as its own only if all that can override the one can override the other; otherwise it
 * gets a new slot. A draft is a temporary Class, used until the vtable's length is known. */
#include "runtime/classes/layout/methods.h"

#include "runtime/exception.h"
#include "runtime/execution.h"
#include "runtime/metadata/class_links.h"
#include "runtime/metadata/members.h"

enum { TRANSITIVE_OVERRIDING_VERSION = 51 };

static bool is_open_to_all_packages(const Method *method) {
  return method->access & (ACC_PUBLIC | ACC_PROTECTED);
}

static bool is_accessible(const Class *class, const Method *method) {
  return is_open_to_all_packages(method) || class->package == method->holder->package;
}

/* In the stock JVM, a class file from before Java 7 overrides only what its superclass selects. So
 * a package-private method of another package shields every method that it has overridden. */
static bool is_shielded(const Class *class, const Method *inherited) {
  return class->file->major_version < TRANSITIVE_OVERRIDING_VERSION && !class_is_interface(class) &&
         inherited->vtable_index != NO_VTABLE_INDEX &&
         !is_accessible(class, meta_address(class->super->vtable[inherited->vtable_index]));
}

/* A package-private method is overridden from another package only by way of a method of its own
 * package that has widened the access. */
static bool can_override(const Class *class, const Method *inherited) {
  const Class *owner = inherited->holder;
  if (is_shielded(class, inherited)) return false;
  if (is_accessible(class, inherited)) return true;
  for (const Class *between = class->super; between != owner; between = between->super) {
    if (between->package != owner->package) continue;
    const Method *method = class_declared_method(between, inherited->name, inherited->descriptor);
    if (method && method_is_virtual(method) && is_open_to_all_packages(method)) return true;
  }
  return false;
}

const Method *next_overridden(const Class *class, const Method *method, const Method *previous) {
  for (const Class *super = (previous ? previous->holder : class)->super; super;
       super = super->super) {
    const Method *inherited = class_declared_method(super, method->name, method->descriptor);
    if (inherited && method_is_virtual(inherited) && can_override(class, inherited))
      return inherited;
  }
  return NULL;
}

static COLD bool reject_override(Thread *thread, const Class *class, const Method *inherited) {
  return fail_with(thread, KNOWN_IncompatibleClassChangeError, "class %s overrides final method %s",
                   class_java_name(class).text, method_full_name(inherited).text);
}

static bool assign_slot(Thread *thread, Class *draft, Method *method) {
  const Method *nearest = next_overridden(draft, method, NULL);
  if (nearest && nearest->access & ACC_FINAL) return reject_override(thread, draft, nearest);
  if (nearest &&
      (is_open_to_all_packages(method) ||
       (!is_open_to_all_packages(nearest) && nearest->holder->package == draft->package))) {
    method->vtable_index = nearest->vtable_index;
  } else if (nearest || !((method->access | draft->access) & ACC_FINAL)) {
    method->vtable_index = (int32_t)draft->vtable_length++;
  }
  /* Only package-private methods can be overridden together without overriding one another. */
  if (!nearest || !draft->super->links->has_package_slots) return true;
  for (const Method *next = nearest; (next = next_overridden(draft, method, next));)
    if (next->access & ACC_FINAL) return reject_override(thread, draft, next);
  return true;
}

bool finalizers_are_ignored;

static void note_finalizer(Class *draft, Member member) {
  Bytecode code;
  bool is_empty = classfile_bytecode(draft->file, member, &code) && code.length == 1 &&
                  code.bytes[0] == OP_return;
  draft->flags = is_empty || finalizers_are_ignored ? draft->flags & ~CLASS_HAS_FINALIZER
                                                    : draft->flags | CLASS_HAS_FINALIZER;
}

void method_declare(Method *method, const Class *class, uint32_t index) {
  const ClassFile *file = class->file;
  Member member = file->methods[index];
  method->entry = execution_first_entry; /* until the method has code */
  method->name = member_name(file, member);
  method->descriptor = member_descriptor(file, member);
  method->vtable_index = NO_VTABLE_INDEX;
  method->access = member_method_access(file, member);
  method->index = (uint16_t)index;
  if (class->flags & CLASS_PRIVILEGED || class->links->kind.is_trusted)
    method->annotations = (uint16_t)classfile_vm_annotations(file, member_attributes(member));
}

bool methods_plan(Thread *thread, Class *draft) {
  const ClassFile *file = draft->file;
  ClassLinks *links = draft->links;
  bool is_interface = class_is_interface(draft);
  draft->method_count = file->method_count;
  draft->methods = META_NEW(&draft->lifetime->data, Method, file->method_count);
  if (draft->super && !is_interface) {
    draft->vtable_length = draft->super->vtable_length;
    links->has_package_slots = draft->super->links->has_package_slots; /* package-private ones */
  }
  for (uint32_t i = 0; i < file->method_count; i++) {
    Method *method = &draft->methods[i];
    method_declare(method, draft, i);
    if (is_interface && !(method->access & (ACC_ABSTRACT | ACC_STATIC)))
      links->declares_defaults = true;
    if (!method_is_virtual(method)) continue;
    if (is_interface) {
      const Method *inherited = next_overridden(draft, method, NULL);
      if (inherited && inherited->access & ACC_FINAL)
        return reject_override(thread, draft, inherited);
      method->is_overridden = true; /* so no call of it is taken for a direct one */
      continue;
    }
    if (!assign_slot(thread, draft, method)) return false;
    links->has_package_slots |= !is_open_to_all_packages(method);
    if (method->name == SYMBOL("finalize") && method->descriptor == SYMBOL("()V"))
      note_finalizer(draft, file->methods[i]);
  }
  return true;
}

void methods_install(Class *class) {
  const Class *super = class->super;
  if (super && class->vtable_length)
    memcpy(class->vtable, super->vtable, super->vtable_length * sizeof(MetaRef));
  for (uint32_t i = 0; i < class->method_count; i++) {
    Method *method = &class->methods[i];
    method->holder = class;
    if (method->vtable_index == NO_VTABLE_INDEX) continue;
    class->vtable[method->vtable_index] = meta_ref(method);
    if (!super) continue;
    bool is_new = (uint32_t)method->vtable_index >= super->vtable_length;
    if (is_new ? is_open_to_all_packages(method) : !super->links->has_package_slots) continue;
    for (const Method *next = NULL; (next = next_overridden(class, method, next));)
      class->vtable[next->vtable_index] = meta_ref(method);
  }
}
