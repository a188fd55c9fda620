/* Making the exceptions that C code throws, which runtime/exception.h declares. Most run their
 * constructor. OutOfMemoryError and StackOverflowError are made without any Java code, and there
 * are spare errors for when the heap is full. */
#include "runtime/exception.h"
#include "runtime/accounting.h"
#include "runtime/class_loading.h"
#include "runtime/classes/modules/describe.h"
#include "runtime/faults/error_actions.h"
#include "runtime/objects/handles.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/strings.h"
#include "runtime/thread_events.h"
#include "runtime/threads/scoped_values.h"
#include "runtime/threads/stack_trace.h"

#include <unistd.h>

/* When the heap is full, the first few errors still get a short stack trace. The last is shared by
 * all that follow, and has none. */
enum { SPARE_ERRORS = 4, SPARE_TRACE_FRAMES = 32 };

static PERSISTENT Handle spare_errors[SPARE_ERRORS];
static PERSISTENT bool can_throw;
static _Atomic uint32_t spares_used;

bool exception_init(Thread *thread) {
  Class *overflow = known_class(thread, KNOWN_StackOverflowError);
  if (!overflow || !class_initialize(thread, overflow)) return false;
  Object *message = string_from_text(thread, "Java heap space");
  for (int i = 0; i < SPARE_ERRORS; i++) {
    Object *error = known_allocate(thread, KNOWN_OutOfMemoryError);
    if (!error) return false;
    known_set(error, KNOWN_Throwable_detailMessage, message);
    if (i < SPARE_ERRORS - 1) stack_reserve_trace(thread, error, SPARE_TRACE_FRAMES);
    spare_errors[i] = handle_new_global(error);
  }
  can_throw = true;
  return true;
}

static void require_exceptions(const char *class_name, const char *message) {
  if (!can_throw) fatal("cannot start: %s: %s", class_name, message ? message : "(no message)");
}

static COLD void report_no_constructor(Thread *thread, const Class *class, bool takes_message) {
  throw_format(thread, KNOWN_NoSuchMethodError, "%s: method 'void <init>(%s)' not found",
               class_java_name(class).text, takes_message ? "java.lang.String" : "");
}

static Object *construct(Thread *thread, Class *class, const char *message) {
  Object *text = message ? string_from_text(thread, message) : NULL;
  Object *exception = exception_pending(thread) ? NULL : object_instantiate(thread, class);
  if (!exception) return NULL;
  Symbol *descriptor = message ? SYMBOL("(Ljava/lang/String;)V") : SYMBOL("()V");
  Method *constructor = class_declared_method(class, SYMBOL("<init>"), descriptor);
  if (!constructor) {
    report_no_constructor(thread, class, message != NULL);
    return NULL;
  }
  accounting_call_as_vm(thread, constructor,
                        (Value[]){object_value(exception), object_value(text)});
  return exception_pending(thread) ? NULL : exception;
}

void throw_with_cause(Thread *thread, Class *class, const char *message, Object *cause) {
  require_exceptions(class->name->text, message);
  exception_take(thread);
  Object *exception = construct(thread, class, message);
  if (!exception) return;
  if (cause) known_set(exception, KNOWN_Throwable_cause, cause);
  throw_object(thread, exception);
}

static void throw_known(Thread *thread, KnownClass known, const char *message) {
  /* Loading the exception's class may be the very thing that fails. */
  if (message) require_exceptions("error", message);
  exception_take(thread);
  Class *class = known_class(thread, known);
  if (class) throw_with_cause(thread, class, message, NULL);
}

void throw_new(Thread *thread, KnownClass class) { throw_known(thread, class, NULL); }

void throw_format(Thread *thread, KnownClass class, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *message = checked_vformat(format, arguments);
  va_end(arguments);
  throw_known(thread, class, message);
  free(message);
}

/* ---- Errors that need no Java code ---- */

static Object *take_spare_error(Thread *thread) {
  uint32_t index = atomic_load(&spares_used);
  while (index < SPARE_ERRORS - 1 && !atomic_compare_exchange_weak(&spares_used, &index, index + 1))
    continue;
  Object *error = handle_get(spare_errors[index]);
  if (index < SPARE_ERRORS - 1) stack_fill_in_reserved_trace(thread, error);
  return error;
}

/* Goes to the heap directly, as the functions of objects.h would come back here when it is full. */
static Object *new_ascii_string(Thread *thread, const char *text) {
  size_t length = strlen(text);
  const Shape *bytes_shape = &class_primitive_array(TYPE_BYTE)->shape;
  Object *bytes = heap_new_array(&thread->allocator, bytes_shape, (int32_t)length);
  if (!bytes) return NULL;
  memcpy(ELEMENTS(char, bytes), text, length);
  Object *string = heap_new_instance(&thread->allocator, &known_class_now(KNOWN_String)->shape);
  if (string) known_set(string, KNOWN_String_value, bytes);
  return string;
}

static void throw_unconstructed(Thread *thread, KnownClass class, const char *message) {
  exception_take(thread);
  scoped_values_forget(thread);
  Object *error = heap_new_instance(&thread->allocator, &known_class_now(class)->shape);
  Object *text = error && message ? new_ascii_string(thread, message) : NULL;
  if (!error || (message && !text)) {
    throw_object(thread, take_spare_error(thread));
    return;
  }
  known_set(error, KNOWN_Throwable_detailMessage, text);
  stack_fill_in_trace(thread, error);
  throw_object(thread, error);
}

void throw_out_of_memory(Thread *thread, const char *message) {
  require_exceptions("java.lang.OutOfMemoryError", message);
  error_actions_out_of_memory(thread, message);
  if (agents_want(AGENT_EVENT_RESOURCE_EXHAUSTED)) {
    bool is_of_heap = strcmp(message, "Java heap space") == 0;
    agents_post_exhaustion(thread, is_of_heap ? EXHAUSTED_HEAP : EXHAUSTED_OTHER, message);
  }
  accounting_note_variation(thread, PROFILE_VARIATION_EXHAUSTION); /* counts may now vary */
  throw_unconstructed(thread, KNOWN_OutOfMemoryError, message);
}

void throw_stack_overflow(Thread *thread) {
  require_exceptions("java.lang.StackOverflowError", "the stack is too small");
  accounting_note_variation(thread, PROFILE_VARIATION_STACK_OVERFLOW);
  throw_unconstructed(thread, KNOWN_StackOverflowError, NULL);
}

/* ---- The stock JVM's messages ---- */

void throw_index_out_of_bounds(Thread *thread, int32_t index, int32_t length) {
  throw_format(thread, KNOWN_ArrayIndexOutOfBoundsException, "Index %d out of bounds for length %d",
               index, length);
}

void throw_class_cast(Thread *thread, const Class *actual, const Class *wanted) {
  throw_format(thread, KNOWN_ClassCastException, "class %s cannot be cast to class %s (%s)",
               class_java_name(actual).text, class_java_name(wanted).text,
               class_describe_places(actual, wanted).text);
}

void throw_array_store(Thread *thread, const Class *actual) {
  throw_format(thread, KNOWN_ArrayStoreException, "%s", class_java_name(actual).text);
}
