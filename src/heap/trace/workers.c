/* Starts the GC's helper threads. A busy worker passes tracing tasks to idle ones in packets. */
#include "heap/trace/workers.h"

#include "base/cpu/cpu.h"
#include "base/os/helper_thread.h"
#include "base/os/os.h"
#include "base/stats.h"
#include "base/sync/mutex.h"

#include <pthread.h>
#include <sched.h>

/* The pause cannot end without the collecting thread, so the time to wake it would add to that. */
#define LEADER_WAKEFUL_NS (10 * NS_PER_MS)

enum {
  KEPT_STACK_TASKS = 128 * 1024,
  MIN_SHARED_TASKS = 2,
  MAX_SHARED_TASKS = 2048,
  SPINS_BEFORE_SLEEP = 2000,
  HELPER_STACK_BYTES = 256 * 1024,
};

typedef struct Packet {
  struct Packet *next;
  size_t count;
  Task tasks[];
} Packet;

static struct {
  Mutex lock;
  Condition changed;
  _Atomic uint32_t version; /* counts changes, for those who spin */
  _Atomic int demand;       /* waiting workers, less packets */
  Packet *packets;
  int size;
  int busy_helper_count;
  void (*worker_loop)(int worker);
} workers;

static _Thread_local bool is_busy_helper;

STAT(packets_shared, "heap", "work packets shared");

void tasks_grow(TaskStack *stack, size_t extra_count) {
  size_t count = tasks_count(stack), capacity = 2 * (count + extra_count);
  stack->base = checked_realloc(stack->base, capacity * sizeof(Task));
  stack->top = stack->base + count;
  stack->end = stack->base + capacity;
}

void tasks_shrink(TaskStack *stack) {
  if ((uintptr_t)stack->end - (uintptr_t)stack->base <= KEPT_STACK_TASKS * sizeof(Task)) return;
  free(stack->base);
  *stack = (TaskStack){0};
}

void tasks_move(TaskStack *to, TaskStack *from, size_t count) {
  count = MIN(count, tasks_count(from));
  if (count == 0) return;
  tasks_reserve(to, count);
  from->top -= count;
  memcpy(to->top, from->top, count * sizeof(Task));
  to->top += count;
}

static void *run_helper(void *worker) {
  pthread_setname_np(pthread_self(), "tally-gc");
  workers.worker_loop((int)(intptr_t)worker);
  return NULL;
}

int workers_start(void (*worker_loop)(int worker)) {
  if (workers.size) return workers.size;
  workers.worker_loop = worker_loop;
  workers.size = 1;
  while (workers.size < MIN(os_cpu_count(), MAX_GC_WORKERS) &&
         helper_thread_start(run_helper, (void *)(intptr_t)workers.size, HELPER_STACK_BYTES, NULL))
    workers.size++;
  return workers.size;
}

static void announce_change(void) {
  workers.version++;
  condition_broadcast(&workers.changed);
}

void workers_share(TaskStack *stack) {
  size_t total = tasks_count(stack), count = MIN(total / 2, (size_t)MAX_SHARED_TASKS);
  if (count < MIN_SHARED_TASKS || atomic_load_explicit(&workers.demand, memory_order_relaxed) <= 0)
    return;
  Packet *packet = checked_realloc(NULL, sizeof(Packet) + count * sizeof(Task));
  packet->count = count;
  memcpy(packet->tasks, stack->base, count * sizeof(Task));
  /* Of a deep stack only the top moves down into the gap, which keeps the cost bounded. */
  size_t moved = count < MAX_SHARED_TASKS ? total - count : count;
  memmove(stack->base, stack->top - moved, moved * sizeof(Task));
  stack->top -= count;

  mutex_lock(&workers.lock);
  packet->next = workers.packets;
  workers.packets = packet;
  workers.demand--;
  announce_change();
  mutex_unlock(&workers.lock);
  stat_add(&packets_shared, 1);
}

/* Work usually comes within microseconds, far sooner than a sleeper could be woken. */
static void await_change(int64_t wakeful_ns) {
  uint32_t seen = workers.version;
  mutex_unlock(&workers.lock);
  for (int i = 0; i < SPINS_BEFORE_SLEEP && workers.version == seen; i++) cpu_relax();
  int64_t sleep_ns = os_monotonic_ns() + wakeful_ns;
  while (workers.version == seen && os_monotonic_ns() < sleep_ns) sched_yield();
  mutex_lock(&workers.lock);
  if (workers.version == seen) condition_wait(&workers.changed, &workers.lock, NO_DEADLINE);
}

/* Releases the lock. */
static void take_packet(TaskStack *stack) {
  Packet *packet = workers.packets;
  workers.packets = packet->next;
  mutex_unlock(&workers.lock);
  for (size_t i = 0; i < packet->count; i++) tasks_push(stack, packet->tasks[i]);
  free(packet);
}

void workers_await_tasks(TaskStack *stack) {
  mutex_lock(&workers.lock);
  if (is_busy_helper && --workers.busy_helper_count == 0) announce_change();
  workers.demand++;
  while (!workers.packets) await_change(0);
  workers.busy_helper_count++;
  is_busy_helper = true;
  take_packet(stack);
}

bool workers_await_tasks_or_end(TaskStack *stack) {
  mutex_lock(&workers.lock);
  workers.demand++;
  while (!workers.packets && workers.busy_helper_count > 0) await_change(LEADER_WAKEFUL_NS);
  if (workers.packets) {
    take_packet(stack);
    return true;
  }
  workers.demand--;
  mutex_unlock(&workers.lock);
  return false;
}
