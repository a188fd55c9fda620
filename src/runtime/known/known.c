#include "runtime/known/known.h"

#include "runtime/accounting.h"
#include "runtime/classes/link/resolve.h"
#include "runtime/classes/load/loader.h"
#include "runtime/exception.h"
#include "runtime/execution.h"
#include "runtime/objects/objects.h"

#include <stdarg.h>

enum { MAX_ARGUMENTS = 16 };

typedef struct KnownMember {
  KnownClass class;
  const char *name;
  const char *descriptor;
} KnownMember;

static const char *const class_texts[] = {
#define X(class, package) package "/" #class,
    KNOWN_CLASSES(X)
#undef X
};

static const KnownMember field_list[] = {
#define X(class, field, descriptor) {KNOWN_##class, #field, descriptor},
    KNOWN_FIELDS(X) INJECTED_FIELDS(X)
#undef X
};

static const KnownField injected_list[] = {
#define X(class, field, descriptor) KNOWN_##class##_##field,
    INJECTED_FIELDS(X)
#undef X
};

static const KnownMember method_list[] = {
#define X(class, id, name, descriptor) {KNOWN_##class, name, descriptor},
    KNOWN_METHODS(X)
#undef X
};

/* Threads that race to fill an entry all store the same value. */
PERSISTENT static Symbol *names[KNOWN_CLASS_COUNT];
PERSISTENT static Class *classes[KNOWN_CLASS_COUNT];
PERSISTENT static Method *methods[KNOWN_METHOD_COUNT];
PERSISTENT uint32_t known_offsets[KNOWN_FIELD_COUNT];

static _Noreturn void missing_member(const KnownMember *member) {
  fatal("unsupported JDK: %s has no member %s %s", class_texts[member->class], member->name,
        member->descriptor);
}

Symbol *known_name(KnownClass class) { return symbol_cached(&names[class], class_texts[class]); }

bool known_is(const Class *class, KnownClass known) {
  return class->name == known_name(known) && class->loader == loader_boot();
}

Class *known_class_now(KnownClass class) {
  Class *found = LOAD_ACQUIRE(&classes[class]);
  if (LIKELY(found)) return found;
  found = loader_find_loaded(loader_boot(), known_name(class));
  if (found) STORE_RELEASE(&classes[class], found);
  return found;
}

Class *known_class_if_present(Thread *thread, KnownClass class) {
  return known_class_now(class) ?: loader_try_load(thread, loader_boot(), known_name(class));
}

Class *known_class(Thread *thread, KnownClass class) {
  Class *found = known_class_now(class);
  if (LIKELY(found)) return found;
  Object *pending = exception_take(thread); /* callers often ask in order to test its class */
  found = loader_try_load(thread, loader_boot(), known_name(class));
  if (exception_pending(thread)) return NULL;
  if (!found) fatal("unsupported JDK: it has no class %s", class_texts[class]);
  throw_object(thread, pending);
  return found;
}

Object *known_allocate(Thread *thread, KnownClass class) {
  Class *found = known_class(thread, class);
  return found && class_initialize(thread, found) ? object_allocate(thread, found) : NULL;
}

uint32_t known_injected_fields(const Class *class, InjectedField out[MAX_INJECTED_FIELDS]) {
  uint32_t count = 0;
  for (size_t i = 0; i < COUNT_OF(injected_list); i++) {
    const KnownMember *member = &field_list[injected_list[i]];
    if (!known_is(class, member->class)) continue;
    ASSERT(count < MAX_INJECTED_FIELDS, "too many fields injected into %s", class->name->text);
    out[count++] = (InjectedField){injected_list[i], type_from_letter(member->descriptor[0])};
  }
  return count;
}

uint32_t known_find_offset(KnownField field) {
  const KnownMember *member = &field_list[field];
  const Class *class = known_class_now(member->class);
  ASSERT(class, "%s is not loaded, for its field %s", class_texts[member->class], member->name);
  const Field *found =
      class_find_field(class, symbol_from_text(member->name), symbol_from_text(member->descriptor));
  if (!found) missing_member(member);
  STORE_RELAXED(&known_offsets[field], found->offset);
  return found->offset;
}

Method *known_method(Thread *thread, KnownMethod method) {
  Method *found = LOAD_ACQUIRE(&methods[method]);
  if (LIKELY(found)) return found;
  const KnownMember *member = &method_list[method];
  const Class *class = known_class(thread, member->class);
  if (!class) return NULL;
  found = class_find_method(class, symbol_from_text(member->name),
                            symbol_from_text(member->descriptor));
  if (!found) missing_member(member);
  STORE_RELEASE(&methods[method], found);
  return found;
}

/* `receiver` is ignored for a static method. */
static Value call_with(Thread *thread, KnownMethod known, Method *method, Object *receiver,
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
  bool runs_program = known == KNOWN_Thread_run || known == KNOWN_Thread_dispatchUncaughtException;
  return (runs_program ? execution_call : accounting_call_as_vm)(thread, method, arguments);
}

Value known_call(Thread *thread, KnownMethod method, ...) {
  va_list list;
  va_start(list, method);
  Method *target = known_method(thread, method);
  Object *receiver = NULL;
  if (target && method_is_static(target)) {
    if (!class_initialize(thread, target->holder)) target = NULL;
  } else if (target) {
    receiver = va_arg(list, Object *);
    target = select_method(thread, object_class(receiver), target);
  }
  Value result = target ? call_with(thread, method, target, receiver, &list) : long_value(0);
  va_end(list);
  return result;
}

Object *known_construct(Thread *thread, KnownMethod constructor, ...) {
  va_list list;
  va_start(list, constructor);
  Method *method = known_method(thread, constructor);
  Object *object = method ? known_allocate(thread, method_list[constructor].class) : NULL;
  if (object) call_with(thread, constructor, method, object, &list);
  va_end(list);
  return exception_pending(thread) ? NULL : object;
}
