/* The GC worker threads, and how they share a collection's work. Worker 0 is the collecting thread,
 * the leader; the others are its helpers. Each has a private stack of tasks, and hands over the
 * older half of it, as a packet, when another has nothing to do. A helper takes part only by taking
 * such a packet, so one that gets no processor delays nobody. */
#pragma once

#include "base/base.h"

enum { MAX_GC_WORKERS = 16 };

/* An address in the heap, with a kind in its low bits. Some kinds have a length above it. */
typedef uint64_t Task;

enum { TASK_KIND_MASK = 3, TASK_LENGTH_SHIFT = 38 };
#define MAX_TASK_LENGTH ((size_t)1 << (63 - TASK_LENGTH_SHIFT))

static inline Task task_new(const void *address, unsigned kind, size_t length) {
  return (Task)length << TASK_LENGTH_SHIFT | (uintptr_t)address | kind;
}

static inline void *task_address(Task task) {
  return (void *)(task % ((Task)1 << TASK_LENGTH_SHIFT) & ~(Task)TASK_KIND_MASK);
}

static inline size_t task_length(Task task) { return task >> TASK_LENGTH_SHIFT; }

/* All zero is an empty stack. */
typedef struct TaskStack {
  Task *top, *end, *base;
} TaskStack;

void tasks_grow(TaskStack *stack, size_t extra_count);
/* Frees an empty stack's memory, if there is much of it. */
void tasks_shrink(TaskStack *stack);

/* Moves up to `count` tasks from the top of one stack to that of another, in their order. */
void tasks_move(TaskStack *to, TaskStack *from, size_t count);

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

/* Pushes a run of 4-byte slots as tasks of this kind, so that the first comes off the stack first.
 */
static inline void tasks_push_slots(TaskStack *stack, unsigned kind, const void *first,
                                    size_t count) {
  while (count > 0) {
    size_t part = MIN(count, MAX_TASK_LENGTH);
    count -= part;
    tasks_push(stack, task_new((const uint32_t *)first + count, kind, part));
  }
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
