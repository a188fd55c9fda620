#include "heap/trace/workers.h"

#include "base/cpu/cpu.h"
#include "base/fault_injection.h"
#include "base/os/os.h"
#include "base/stats.h"
#include "base/sync/mutex.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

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
  _Atomic int demand;       /* waiting members, less packets */
  Packet *packets;
  int size;
  int busy_helper_count;
  void (*serve)(int member);
} crew;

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

static void *run_helper(void *member) {
  pthread_setname_np(pthread_self(), "tally-gc");
  crew.serve((int)(intptr_t)member);
  return NULL;
}

int crew_muster(void (*serve)(int member)) {
  if (crew.size) return crew.size;
  crew.serve = serve;
  crew.size = 1;

  /* Helpers inherit this mask, and so never handle a signal meant for the program. */
  sigset_t blocked, previous;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGSEGV);
  sigdelset(&blocked, SIGBUS);
  pthread_sigmask(SIG_SETMASK, &blocked, &previous);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, HELPER_STACK_BYTES);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  for (pthread_t thread; crew.size < MIN(os_cpu_count(), CREW_MAX_SIZE); crew.size++)
    if (fault_is_injected(RESOURCE_THREADS) ||
        pthread_create(&thread, &attributes, run_helper, (void *)(intptr_t)crew.size))
      break;
  pthread_attr_destroy(&attributes);
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  return crew.size;
}

static void announce_change(void) {
  crew.version++;
  condition_broadcast(&crew.changed);
}

void crew_share(TaskStack *stack) {
  size_t total = tasks_count(stack), count = MIN(total / 2, (size_t)MAX_SHARED_TASKS);
  if (count < MIN_SHARED_TASKS || atomic_load_explicit(&crew.demand, memory_order_relaxed) <= 0)
    return;
  Packet *packet = checked_realloc(NULL, sizeof(Packet) + count * sizeof(Task));
  packet->count = count;
  memcpy(packet->tasks, stack->base, count * sizeof(Task));
  /* Of a deep stack only the top moves down into the gap, which keeps the cost bounded. */
  size_t moved = count < MAX_SHARED_TASKS ? total - count : count;
  memmove(stack->base, stack->top - moved, moved * sizeof(Task));
  stack->top -= count;

  mutex_lock(&crew.lock);
  packet->next = crew.packets;
  crew.packets = packet;
  crew.demand--;
  announce_change();
  mutex_unlock(&crew.lock);
  stat_add(&packets_shared, 1);
}

/* Work usually comes within microseconds, far sooner than a sleeper could be woken. */
static void await_change(void) {
  uint32_t seen = crew.version;
  mutex_unlock(&crew.lock);
  for (int i = 0; i < SPINS_BEFORE_SLEEP && crew.version == seen; i++) cpu_relax();
  mutex_lock(&crew.lock);
  if (crew.version == seen) condition_wait(&crew.changed, &crew.lock, NO_DEADLINE);
}

/* Releases the lock. */
static void take_packet(TaskStack *stack) {
  Packet *packet = crew.packets;
  crew.packets = packet->next;
  mutex_unlock(&crew.lock);
  for (size_t i = 0; i < packet->count; i++) tasks_push(stack, packet->tasks[i]);
  free(packet);
}

void crew_await_tasks(TaskStack *stack) {
  mutex_lock(&crew.lock);
  if (is_busy_helper && --crew.busy_helper_count == 0) announce_change();
  crew.demand++;
  while (!crew.packets) await_change();
  crew.busy_helper_count++;
  is_busy_helper = true;
  take_packet(stack);
}

bool crew_await_tasks_or_end(TaskStack *stack) {
  mutex_lock(&crew.lock);
  crew.demand++;
  while (!crew.packets && crew.busy_helper_count > 0) await_change();
  if (crew.packets) {
    take_packet(stack);
    return true;
  }
  crew.demand--;
  mutex_unlock(&crew.lock);
  return false;
}
