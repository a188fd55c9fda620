/* The stack traces of a program's events. They leave out the frames of the recorder itself and,
 * since JDK 25, any on top that the event's @StackFilter names. */
#pragma once

#include "runtime/thread.h"

enum { NO_STACK_FILTER = -1 };

/* Takes two String[]s of the same length, in which a null method stands for all. Returns an id. */
int64_t stack_filters_add(const Object *classes, const Object *methods);
void stack_filters_remove(int64_t id);
/* The constant for the caller's stack, without its newest `skip_count` frames and then those that
 * the filter names. */
int64_t stack_filters_trace(const Thread *thread, int32_t skip_count, int64_t filter_id);
