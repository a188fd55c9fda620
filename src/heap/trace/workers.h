/* The threads of a collection, and how they share its work. Each has a private stack of tasks, and
 * hands over the older half of it when another has nothing to do. A helper takes part only by
 * taking such a packet, so one that gets no processor delays nobody. */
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

/* Starts the helpers, the first time, and gives the crew's size with the leader, who is member 0.
 * Each helper runs `serve`, which never returns. */
int workers_start(void (*worker_loop)(int worker));
/* Hands over some of the tasks, if a member is idle. */
void workers_share(TaskStack *stack);
/* For a helper whose stack is empty: waits for more. */
void workers_await_tasks(TaskStack *stack);
/* The same for the leader; false once every member is out of work. */
bool workers_await_tasks_or_end(TaskStack *stack);
