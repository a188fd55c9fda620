/* Throwing from C. A thrown exception is pending in its Thread until C code takes it, or returns to
 * Java code, which unwinds. Every throw_ function leaves one pending: the exception that was asked
 * for, or whatever went wrong in making it.
 *
 * Throwing loads classes and makes objects, and those can throw. So this header comes before the
 * rest of the runtime, while faults/exception.c implements it. */
#pragma once

#include "runtime/known/known.h"
#include "runtime/metadata/names.h"
#include "runtime/thread.h"

/* Prepares the errors that must not need Java code or memory. Before it, throwing is fatal. */
bool exception_init(Thread *thread);

static inline bool exception_pending(const Thread *thread) { return thread->exception != NULL; }

/* Returns the pending exception, or NULL, and clears it. */
static inline Object *exception_take(Thread *thread) {
  Object *exception = thread->exception;
  thread->exception = NULL;
  return exception;
}

static inline void throw_object(Thread *thread, Object *exception) {
  thread->exception = exception;
}

/* With no message. */
void throw_new(Thread *thread, KnownClass class);
/* The message is in modified UTF-8. */
void throw_format(Thread *thread, KnownClass class, const char *format, ...) PRINTF_LIKE(3, 4);
/* `message` and `cause` may be NULL. */
void throw_with_cause(Thread *thread, Class *class, const char *message, Object *cause);
/* These two run no Java code, and work with the heap or the stack exhausted. */
void throw_out_of_memory(Thread *thread, const char *message);
void throw_stack_overflow(Thread *thread);

/* With the stock JVM's messages. */
void throw_index_out_of_bounds(Thread *thread, int32_t index, int32_t length);
void throw_class_cast(Thread *thread, const Class *actual, const Class *wanted);
void throw_array_store(Thread *thread, const Class *actual);

/* Throws as throw_format does, and is false: `return fail_with(thread, ...)`. The compilers ask
 * some questions with a NULL thread. Then it is only false, and the message is not even made. */
#define fail_with(thread, ...) \
  ((thread) ? throw_format(thread, __VA_ARGS__) : (void)0, false_value())
static inline bool false_value(void) { return false; }

/* Guards recursion in C whose depth the program chooses. A little of the stack that is set aside
 * for the VM may be used, so that ordinary classes load even while an overflow unwinds. */
static inline bool ensure_stack(Thread *thread) {
  if (LIKELY((uintptr_t)__builtin_frame_address(0) + 16 * KB > thread->overflow_limit)) return true;
  throw_stack_overflow(thread);
  return false;
}
