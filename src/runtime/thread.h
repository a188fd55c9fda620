/* Threads, and their passage between Java code, the VM and everything else.
 *
 * A running thread is in Java code or the VM, and may touch the heap. A safe one is in native code
 * or blocked, and may not; the world stops without waiting for it. A thread's stack alternates:
 *
 *     foreign C | VM | Java frames | VM | Java frames | native method | VM (JNI) ...
 *
 * Java frames are scanned exactly, from `anchor`. The VM's stretches are scanned conservatively:
 * each is recorded as a VmSegment when control leaves it. Foreign C is not scanned. */
#pragma once

#include "base/cpu/cpu.h"
#include "base/mutex.h"
#include "heap/heap.h"
#include "runtime/runtime.h"

typedef enum ThreadState { THREAD_RUNNING, THREAD_SAFE } ThreadState;

/* A stretch of the VM's C frames that has called out or blocked. This record is at its low end. */
typedef struct VmSegment {
  SavedRegisters registers;
  char *base; /* its high end */
  struct VmSegment *older;
} VmSegment;

/* An entry of the lock stack is an object's address, with this bit if the thread held it already.
 * The entry below the first is a zero. The stack lists every lock held, inflated or not. */
enum { LOCK_ENTRY_RECURSIVE = 1 };

/* An object's FLAGS_LOCK_MASK bits. Compiled code changes only between the first two. */
enum { LOCK_FREE = 0, LOCK_HELD = 1, LOCK_INFLATED = 2 };

struct Thread {
  /* ---- Compiled code uses these; the busiest come first, for short displacements. ---- */
  Allocator allocator;
  /* Compiled code calls thread_poll when its stack pointer is below this. Another thread raises it
   * to UINTPTR_MAX to get attention. */
  _Atomic uintptr_t stack_limit;
  /* The frame pointer of the stub through which Java code last left for C, or NULL if the thread
   * has no Java frames. Meaningless while it runs Java code. */
  char *anchor;
  Object *exception;   /* pending */
  uintptr_t *lock_top; /* the first free entry */
  uintptr_t *lock_end;
  Object *java_thread;
  uint64_t *counter_bank;
  void *const *runtime_calls; /* the C functions that generated code calls; see execution_attach */
  uint32_t sample_state;      /* of sampled profiling */
  const void *jni_functions;  /* the address of this field is the thread's JNIEnv */

  /* ---- The rest is the runtime's own. ---- */
  _Atomic uint32_t state; /* a ThreadState */
  VmSegment *segments;
  char *entry_base;         /* the high end of the newest stretch entered from foreign C */
  uintptr_t overflow_limit; /* stack_limit when nobody wants attention */
};

extern _Thread_local Thread *current_thread;

/* Where compiled code goes when it finds the stack pointer below stack_limit. Serves safepoints,
 * handshakes and Thread.stop; throws StackOverflowError if `needed_sp` is too low. */
void thread_poll(Thread *thread, uintptr_t needed_sp);

/* Brackets a call to Java code, so that the caller's C frames stay roots. `segment` is a local of
 * the caller. Neither can collect. */
void thread_push_segment(Thread *thread, VmSegment *segment);
void thread_pop_segment(Thread *thread, VmSegment *segment);

/* Brackets what may block, or a call to foreign C: the same, and the thread is safe in between. */
void thread_begin_safe(Thread *thread, VmSegment *segment);
void thread_end_safe(Thread *thread, VmSegment *segment);

/* Takes a mutex, being safe while it waits. A mutex that is held across a safepoint must always be
 * taken this way. */
void thread_lock(Thread *thread, Mutex *mutex);
bool thread_wait(Thread *thread, Condition *condition, Mutex *mutex, int64_t deadline_ns);

/* Brackets a call from foreign C into the VM. `base` is above all of the VM's frames. jdk/entry.h
 * wraps these. */
char *thread_enter_vm(Thread *thread, char *base);
void thread_leave_vm(Thread *thread, char *older_base);

/* Runs `work` with every other thread stopped. */
void thread_stop_world(Thread *thread, void (*work)(void *context), void *context);
/* Runs `work` while `target`, which may be the caller, is stopped or safe. False if it has ended.
 */
bool thread_handshake(Thread *thread, Thread *target, void (*work)(Thread *target, void *context),
                      void *context);
/* Iterates over all threads, from NULL to NULL, while the world is stopped. */
Thread *thread_next(const Thread *previous);

/* Starts a thread of the VM's own, which Java code never sees. `run` is called running. */
bool thread_start_service(const char *name, void (*run)(Thread *thread));
