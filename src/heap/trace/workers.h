/* The GC worker threads, and how they share a collection's work. Worker 0 is the collecting thread,
 * the leader; the others are its helpers. Each has a private stack of tasks, and hands over the
 * older half of it, as a packet, when another has nothing to do. A helper takes part only by taking
 * such a packet, so one that gets no processor delays nobody. */
#pragma once

#include "base/base.h"

enum { MAX_GC_WORKERS = 16 };

typedef uint64_t Task;

/* All zero is an empty stack. */
typedef struct TaskStack {
  Task *top, *end, *base;
} TaskStack;

void tasks_grow(TaskStack *stack, size_t extra_count);
/* Frees an empty stack's memory, if there is much of it. */
void tasks_shrink(TaskStack *stack);

static inline size_t tasks_count(const TaskStack *stack) {
  return ((uintptr_t)stack->top - (uintptr_t)stack->base) / sizeof(Task);
}

static inline void tasks_reserve(TaskStack *stack, size_t extra_count) {
  if (UNLIKELY((uintptr_t)stack->end - (uintptr_t)stack->top < extra_count * sizeof(Task)))
    tasks_grow(stack, extra_count);
}

static inline void tasks_push(TaskStack *stack, Task task) {
  tasks_reserve(stack, 1);
  *stack->top++ = task;
}

/* Starts the helpers, the first time, and returns the number of workers. Each helper runs
 * `worker_loop`, which never returns. */
int workers_start(void (*worker_loop)(int worker));
/* Hands over some of the tasks, if a worker is idle. */
void workers_share(TaskStack *stack);
/* For a helper whose stack is empty: waits for more. */
void workers_await_tasks(TaskStack *stack);
/* The same for the leader. Returns false once every worker is out of work. */
bool workers_await_tasks_or_end(TaskStack *stack);
