/* Loads, instantiates and calls the JDK's classes and methods that the VM knows by name: those of
 * known/known.h, and those of its tools (named_calls.h). */
#include "runtime/objects/known_calls.h"

#include "runtime/accounting.h"
#include "runtime/class_loading.h"
#include "runtime/exception.h"
#include "runtime/execution.h"
#include "runtime/metadata/loader_data.h"
#include "runtime/objects/named_calls.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/strings.h"
#include "runtime/select.h"

enum { MAX_ARGUMENTS = 16 };

Class *known_class_if_present(Thread *thread, KnownClass class) {
  return known_class_now(class) ?: loader_try_load(thread, loader_boot(), known_name(class));
}

Class *known_class(Thread *thread, KnownClass class) {
  Class *found = known_class_now(class);
  if (LIKELY(found)) return found;
  Object *pending = exception_take(thread); /* callers often ask in order to test its class */
  found = loader_try_load(thread, loader_boot(), known_name(class));
  if (exception_pending(thread)) return NULL;
  if (!found) fatal("unsupported JDK: it has no class %s", known_name(class)->text);
  throw_object(thread, pending);
  return found;
}

Object *known_allocate(Thread *thread, KnownClass class) {
  Class *found = known_class(thread, class);
  return found && class_initialize(thread, found) ? object_allocate(thread, found) : NULL;
}

static Method *load_method(Thread *thread, KnownMethod method) {
  return known_class(thread, known_method_class(method)) ? known_method(method) : NULL;
}

/* `receiver` is ignored for a static method. */
static Value call_with(Thread *thread, bool runs_program, Method *method, Object *receiver,
                       va_list *list) {
  const Signature *signature = method_signature(method);
  ASSERT(signature->parameter_count < MAX_ARGUMENTS, "too many parameters: %s", method->name->text);
  Value arguments[MAX_ARGUMENTS] = {object_value(receiver)};
  Value *next = arguments + !method_is_static(method);
  for (uint32_t i = 0; i < signature->parameter_count; i++, next++) {
    switch (signature->parameters[i]) {
    case TYPE_REFERENCE: next->object = va_arg(*list, Object *); break;
    case TYPE_LONG: next->j = va_arg(*list, int64_t); break;
    case TYPE_FLOAT: next->f = (float)va_arg(*list, double); break;
    case TYPE_DOUBLE: next->d = va_arg(*list, double); break;
    default: next->i = va_arg(*list, int32_t); break;
    }
  }
  /* A profile counts any other call as the VM's work, and not as the program's. */
  return (runs_program ? execution_call : accounting_call_as_vm)(thread, method, arguments);
}

Value known_call(Thread *thread, KnownMethod method, ...) {
  va_list list;
  va_start(list, method);
  Method *target = load_method(thread, method);
  Object *receiver = NULL;
  if (target && method_is_static(target)) {
    if (!class_initialize(thread, target->holder)) target = NULL;
  } else if (target) {
    receiver = va_arg(list, Object *);
    target = select_method(thread, object_class(receiver), target);
  }
  bool runs_program =
      method == KNOWN_Thread_run || method == KNOWN_Thread_dispatchUncaughtException;
  Value result = target ? call_with(thread, runs_program, target, receiver, &list) : long_value(0);
  va_end(list);
  return result;
}

Object *known_construct(Thread *thread, KnownMethod constructor, ...) {
  va_list list;
  va_start(list, constructor);
  Method *method = load_method(thread, constructor);
  Object *object = method ? known_allocate(thread, known_method_class(constructor)) : NULL;
  if (object) call_with(thread, false, method, object, &list);
  va_end(list);
  return exception_pending(thread) ? NULL : object;
}

/* ---- The JDK's tools ---- */

Class *named_class(Thread *thread, const char *class_name) {
  if (exception_pending(thread)) return NULL;
  Class *class = loader_try_load(thread, loader_boot(), symbol_from_text(class_name));
  if (!class && !exception_pending(thread))
    throw_format(thread, KNOWN_NoClassDefFoundError, "%s", class_name);
  return class && class_initialize(thread, class) ? class : NULL;
}

/* `class` is NULL if an exception is pending. */
static Value call_named(Thread *thread, const Class *class, Object *receiver, const char *name,
                        const char *descriptor, va_list *list) {
  if (!class) return long_value(0);
  Method *method = class_find_method(class, symbol_from_text(name), symbol_from_text(descriptor));
  if (method) return call_with(thread, false, method, receiver, list);
  throw_format(thread, KNOWN_NoSuchMethodError, "%s.%s%s", class->name->text, name, descriptor);
  return long_value(0);
}

Value named_call_static(Thread *thread, const char *class_name, const char *name,
                        const char *descriptor, ...) {
  va_list list;
  va_start(list, descriptor);
  Value result = call_named(thread, named_class(thread, class_name), NULL, name, descriptor, &list);
  va_end(list);
  return result;
}

Value named_call(Thread *thread, Object *receiver, const char *name, const char *descriptor, ...) {
  va_list list;
  va_start(list, descriptor);
  const Class *class = exception_pending(thread) ? NULL : object_class(receiver);
  Value result = call_named(thread, class, receiver, name, descriptor, &list);
  va_end(list);
  return result;
}

Object *named_construct(Thread *thread, const char *class_name) {
  Class *class = named_class(thread, class_name);
  Object *object = class ? object_allocate(thread, class) : NULL;
  named_call(thread, object, "<init>", "()V");
  return exception_pending(thread) ? NULL : object;
}

bool named_load_module(Thread *thread, const char *module_name) {
  named_call_static(thread, "jdk/internal/module/Modules", "loadModule",
                    "(Ljava/lang/String;)Ljava/lang/Module;", named_string(thread, module_name));
  return !exception_pending(thread);
}

uint32_t named_offset(const Class *class, const char *name, const char *descriptor) {
  const Field *field =
      class_find_field(class, symbol_from_text(name), symbol_from_text(descriptor));
  return field ? field->offset : 0;
}

Object *named_string(Thread *thread, const char *text) {
  return text && !exception_pending(thread) ? string_from_text(thread, text) : NULL;
}
