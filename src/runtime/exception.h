/* Throwing from C. Every function leaves an exception pending: the one asked for, or whatever went
 * wrong in making it. */
#pragma once

#include "runtime/known/known.h"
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
