/* Making, launching and removing threads. A thread's stack, from its low end:
 *
 *     guard | room for C | reserved | Java frames ... | the C that started it
 *                                   ^ overflow_limit
 *
 * C code does not check the limit. The room below it is for whatever the deepest Java frame calls:
 * a native method, the class loader, the compiler, the collector. The reserved part is for the
 * JDK's lock code (safepoint.c). */
#include "runtime/threads/thread_list.h"

#include "base/fault_injection.h"
#include "base/os/os.h"
#include "base/spare_memory.h"
#include "base/stats.h"
#include "runtime/accounting.h"
#include "runtime/execution.h"
#include "runtime/objects/handles.h"
#include "runtime/scheduling.h"
#include "runtime/threads/monitor.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#define FULL_ROOM_BYTES (256 * KB)
/* What the stock JVM leaves, and so all that native code counts on. */
#define LEAST_ROOM_BYTES (96 * KB)
#define SIGNAL_STACK_BYTES (64 * KB)
#define LEAST_JAVA_BYTES (64 * KB)

STAT(threads_launched, "threads", "native threads started");

_Thread_local Thread *current_thread;
Mutex thread_list_lock = MUTEX(THREAD_LIST);
size_t thread_default_stack_bytes = 1 * MB;
const void *thread_jni_functions;
static uint64_t ended_allocated_bytes;

static Thread *first_thread, *last_thread;
static Thread *removed_threads; /* freed when the world is next stopped */
static Condition thread_removed;
static PERSISTENT uint32_t threads_made;

Thread *thread_next(const Thread *previous) { return previous ? previous->next : first_thread; }

size_t thread_stack_bytes(size_t java_bytes) {
  /* A baseline frame can be larger than the frame of the stock JVM's compilers. */
  size_t frame_bytes = 2 * MIN(MAX(java_bytes, LEAST_JAVA_BYTES), 4 * GB);
  return align_up(frame_bytes + FULL_ROOM_BYTES, os_page_bytes());
}

static void lock_list(Thread *caller) {
  if (caller) {
    thread_lock(caller, &thread_list_lock);
  } else {
    mutex_lock(&thread_list_lock);
  }
}

Thread *thread_new(Thread *creator) {
  /* Cache lines of its own, as compiled code writes to it all the time. */
  Thread *thread = checked_aligned_alloc(64, sizeof *thread);
  *thread =
      (Thread){.jni_functions = thread_jni_functions, .state = THREAD_SAFE, .is_daemon = true};
  monitor_attach(thread);
  execution_attach(thread);

  lock_list(creator);
  thread->hash_state = ++threads_made * 0x9e3779b9U; /* the seed of its identity hashes */
  accounting_attach(thread);
  thread->previous = last_thread;
  *(last_thread ? &last_thread->next : &first_thread) = thread;
  last_thread = thread;
  mutex_unlock(&thread_list_lock);
  return thread;
}

static void find_own_stack(Thread *thread) {
  pthread_attr_t attributes;
  void *low = NULL;
  size_t size_bytes = 0;
  int error = 0;
  while ((error = pthread_getattr_np(pthread_self(), &attributes)) == ENOMEM)
    spare_memory_release();
  if (error || pthread_attr_getstack(&attributes, &low, &size_bytes) != 0)
    fatal("cannot find the bounds of a thread's stack");
  pthread_attr_destroy(&attributes);
  thread->stack_high = (char *)low + size_bytes;
  /* With no limit set, the first thread's stack is reported to reach down to the next mapping. */
  if (thread->os_id == getpid())
    size_bytes = MIN(size_bytes, MAX(thread_stack_bytes(thread_default_stack_bytes), 8 * MB));
  thread->stack_low = thread->stack_high - size_bytes;
}

/* Signal handlers get a stack of their own, so that they can report an overflow of the real one. */
static void add_signal_stack(Thread *thread) {
  /* Never touched unless a signal comes. A foreign thread that has its own keeps that. */
  stack_t ours = {.ss_sp = malloc(SIGNAL_STACK_BYTES), .ss_size = SIGNAL_STACK_BYTES};
  stack_t before;
  if (!ours.ss_sp || sigaltstack(&ours, &before) != 0) {
    free(ours.ss_sp);
  } else if (before.ss_flags & SS_DISABLE) {
    thread->signal_stack = ours.ss_sp;
  } else {
    sigaltstack(&before, NULL);
    free(ours.ss_sp);
  }
}

static void free_signal_stack(Thread *thread) {
  if (!thread->signal_stack) return;
  sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
  free(thread->signal_stack);
}

static void bind_to_caller(Thread *thread) {
  current_thread = thread;
  thread->os_thread = pthread_self();
  STORE_RELEASE(&thread->os_id, gettid());
  find_own_stack(thread);
  /* Somebody else's thread may have a small stack, and must still be able to run Java. */
  size_t size_bytes = (size_t)(thread->stack_high - thread->stack_low);
  size_t room_bytes = MIN(MAX(size_bytes / 4, LEAST_ROOM_BYTES), FULL_ROOM_BYTES);
  thread->overflow_limit = (uintptr_t)thread->stack_low + MIN(room_bytes, size_bytes / 2);
  uintptr_t untouched = 0; /* another thread may already have raised the limit, to stop this one */
  atomic_compare_exchange_strong(&thread->stack_limit, &untouched, thread_normal_limit(thread));
  add_signal_stack(thread);
}

Thread *thread_adopt_caller(void) {
  Thread *thread = thread_new(NULL);
  bind_to_caller(thread);
  return thread;
}

void thread_remove(Thread *caller, Thread *thread) {
  if (thread == caller) free_signal_stack(thread);
  lock_list(caller);
  accounting_detach(thread);
  heap_retire(&thread->allocator);
  ended_allocated_bytes += thread_allocated_bytes(thread);
  handle_detach(thread);
  monitor_detach(thread);
  while (thread->newest_frames.older) stack_part_join_older(&thread->newest_frames);
  free(thread->trace.items);
  free(thread->frame_offsets.items);
  free(thread->frame_layouts);
  free(thread->frame_image.items);
  *(thread->previous ? &thread->previous->next : &first_thread) = thread->next;
  *(thread->next ? &thread->next->previous : &last_thread) = thread->previous;
  thread->next = removed_threads;
  removed_threads = thread;
  if (thread == caller) {
    IF_CHECKED(checked_transition(CHECKED_DETACHED));
    current_thread = NULL;
  }
  if (!thread->is_daemon) schedule_broadcast(&thread_removed);
  schedule_leave(thread);
  mutex_unlock(&thread_list_lock);
}

uint64_t thread_total_allocated_bytes(void) {
  uint64_t total_bytes = ended_allocated_bytes;
  for (const Thread *thread = first_thread; thread; thread = thread->next)
    total_bytes += thread_allocated_bytes(thread);
  return total_bytes;
}

void thread_free_removed(void) {
  while (removed_threads) {
    Thread *thread = removed_threads;
    removed_threads = thread->next;
    free(thread);
  }
}

static bool others_are_daemons(const Thread *thread) {
  for (const Thread *other = first_thread; other; other = other->next)
    if (other != thread && !LOAD_ACQUIRE(&other->is_daemon)) return false;
  return true;
}

void thread_await_non_daemons(Thread *thread) {
  thread_lock(thread, &thread_list_lock);
  while (!others_are_daemons(thread))
    thread_wait(thread, &thread_removed, &thread_list_lock, NO_DEADLINE);
  mutex_unlock(&thread_list_lock);
}

static void *thread_main(void *argument) {
  Thread *thread = argument;
  cpu_swap_float_mode(JAVA_FLOAT_MODE); /* in place of its creator's */
  bind_to_caller(thread);
  thread_enter_vm(thread, __builtin_dwarf_cfa());
  if (thread->service_name) pthread_setname_np(pthread_self(), thread->service_name);
  thread->run(thread);
  thread_remove(thread, thread);
  return NULL;
}

bool thread_launch(Thread *thread, size_t stack_bytes, void (*run)(Thread *thread)) {
  if (!spare_memory_refill() || fault_is_injected(RESOURCE_THREADS) ||
      fault_is_injected(RESOURCE_ADDRESSES))
    return false;
  thread->run = run;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t os_thread;
  bool started = pthread_attr_setstacksize(&attributes, stack_bytes) == 0 &&
                 pthread_create(&os_thread, &attributes, thread_main, thread) == 0;
  pthread_attr_destroy(&attributes);
  stat_add(&threads_launched, started);
  return started;
}

bool thread_start_service(const char *name, void (*run)(Thread *thread)) {
  Thread *thread = thread_new(current_thread);
  thread->service_name = name;
  if (thread_launch(thread, thread_stack_bytes(1 * MB), run)) return true;
  thread_remove(current_thread, thread);
  return false;
}
