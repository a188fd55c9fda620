/* Method selection, and the stock JVM's errors where there is no method to run. */
#include "runtime/select.h"

#include "runtime/exception.h"
#include "runtime/metadata/members.h"

static const char *modifiers(const Method *method) {
  return method->access & ACC_ABSTRACT  ? "abstract "
         : method->access & ACC_PRIVATE ? "private "
                                        : "";
}

/* `receiver` and `selected` may be NULL. */
static COLD void reject_abstract(Thread *thread, const Class *receiver, const Method *resolved,
                                 const Method *selected) {
  Name start = {"Missing implementation of"}, end = {""};
  if (receiver)
    start = name_format("Receiver class %s does not define or inherit an implementation of the",
                        class_java_name(receiver).text);
  if (selected && selected != resolved)
    end = name_format(" Selected method is '%s%s'.", modifiers(selected),
                      method_java_name(selected).text);
  throw_format(thread, KNOWN_AbstractMethodError, "%s resolved method '%s%s' of %s %s.%s",
               start.text, modifiers(resolved),
               name_of_method(NULL, resolved->name, resolved->descriptor).text,
               name_of_kind(resolved->holder), class_java_name(resolved->holder).text, end.text);
}

static COLD void reject_method(Thread *thread, KnownClass error, const Class *class,
                               const Method *method) {
  fail_with(thread, error, "'%s'", name_of_method(class, method->name, method->descriptor).text);
}

void throw_abstract_method(Thread *thread, const Class *receiver, const Method *method) {
  reject_abstract(thread, receiver, method, NULL);
}

/* The one default method, or else any abstract one. NULL, and an error, if it has a `rival`. */
static Method *select_default(Thread *thread, const Class *class, Method *resolved) {
  InterfaceMethods found = members_most_specific(class, resolved->name, resolved->descriptor);
  if (!found.rival) return found.concrete ? found.concrete : found.any ? found.any : resolved;
  const char *first = found.rival->holder->name->text, *second = found.concrete->holder->name->text;
  bool is_ordered = strcmp(first, second) < 0;
  fail_with(thread, KNOWN_IncompatibleClassChangeError, "Conflicting default methods: %s.%s %s.%s",
            is_ordered ? first : second, resolved->name->text, is_ordered ? second : first,
            resolved->name->text);
  return NULL;
}

static Method *select_for_interface(Thread *thread, const Class *receiver, Method *resolved) {
  Method *method = members_find_inherited(receiver, resolved->name, resolved->descriptor,
                                          ACC_STATIC | ACC_PRIVATE);
  if (!method) return select_default(thread, receiver, resolved);
  if (method->access & ACC_PUBLIC) return method;
  reject_method(thread, KNOWN_IllegalAccessError, receiver, method);
  return NULL;
}

static COLD bool reject_receiver(Thread *thread, const Class *receiver, const Method *resolved) {
  return fail_with(thread, KNOWN_IncompatibleClassChangeError,
                   "Class %s does not implement the requested interface %s",
                   class_java_name(receiver).text, class_java_name(resolved->holder).text);
}

/* With a NULL `thread`, as the compilers pass, a failure throws nothing. */
Method *select_method(Thread *thread, Class *receiver, Method *resolved) {
  if (UNLIKELY(!class_is_subtype(receiver, resolved->holder))) {
    reject_receiver(thread, receiver, resolved);
    return NULL;
  }
  Method *selected = resolved;
  if (resolved->vtable_index != NO_VTABLE_INDEX && !class_is_interface(receiver))
    selected = meta_address(receiver->vtable[resolved->vtable_index]);
  else if (class_is_interface(resolved->holder) && method_is_virtual(resolved))
    selected = select_for_interface(thread, receiver, resolved);
  if (!selected || !(selected->access & ACC_ABSTRACT)) return selected;
  if (thread)
    reject_abstract(thread, receiver, resolved,
                    class_is_interface(selected->holder) ? NULL : selected);
  return NULL;
}

Method *select_method_now(Class *receiver, Method *resolved) {
  return select_method(NULL, receiver, resolved);
}

Method *select_special(Thread *thread, const Class *caller, const Class *named, Method *resolved) {
  if (resolved->name->text[0] == '<') return resolved;
  bool is_super_call =
      caller && caller != named && !class_is_interface(named) && class_is_subtype(caller, named);
  const Class *start = is_super_call ? caller->super : named;
  Method *selected =
      members_find_inherited(start, resolved->name, resolved->descriptor, ACC_STATIC);
  if (!selected) selected = select_default(thread, start, resolved);
  if (!selected || !(selected->access & ACC_ABSTRACT)) return selected;
  reject_method(thread, KNOWN_AbstractMethodError, named, resolved);
  return NULL;
}
