/* The VM's record of a thread. Only the thread itself uses its record, unless a member says
 * otherwise or the thread is stopped.
 *
 * A running thread is in Java code or the VM, and may touch the heap. A safe one is in native code
 * or blocked, and may not; the world stops without waiting for it. threads/safepoint.h has the
 * transitions. A thread's stack alternates:
 *
 *     foreign C | VM | Java frames | VM | Java frames | native method | VM (JNI) ...
 *
 * Java frames are scanned exactly, from `anchor`. The VM's stretches are scanned conservatively:
 * each is recorded as a VmSegment when control leaves it. Foreign C is not scanned. */
#pragma once

#include "base/cpu/cpu.h"
#include "heap/heap.h"
#include "runtime/event.h"
#include "runtime/runtime.h"
#include "runtime/stack_part.h"

#include <pthread.h>

typedef enum ThreadState { THREAD_RUNNING, THREAD_SAFE } ThreadState;

/* The requests that another thread can make of this one, as bits of `attention`. */
enum {
  ATTENTION_STOP = 1 << 0,    /* a safepoint or a handshake */
  ATTENTION_SUSPEND = 1 << 1, /* Thread.suspend, or the VM's end */
  ATTENTION_THROW = 1 << 2,   /* Thread.stop */
  ATTENTION_HOLD = 1 << 3,    /* a debugger has suspended the java.lang.Thread that it runs */
  ATTENTION_TURN = 1 << 4,    /* it has lost its turn on the repeatable schedule */
};

/* A stretch of the VM's C frames that has called out or blocked. This record lies inside it. */
typedef struct VmSegment {
  SavedRegisters registers;
  char *low;
  char *base; /* its high end */
  struct VmSegment *older;
} VmSegment;

/* An entry of the lock stack is an object's address, with this bit if the thread held it already.
 * The entry below the first is a zero. The stack lists every lock held, inflated or not. */
enum { LOCK_ENTRY_RECURSIVE = 1 };

/* An object's FLAGS_LOCK_MASK bits. Compiled code changes only between the first two. An inflated
 * lock is held, and other threads may be queued for it: see monitor.c. */
enum { LOCK_FREE = 0, LOCK_HELD = 1, LOCK_INFLATED = 2 };

/* The innermost frame of a thread's local handles: see handles.c. */
typedef struct LocalHandles {
  Object **top;
  Object **free;
  struct LocalHandles *outer; /* the frame before, if handle_push_frame made this one */
} LocalHandles;

/* A growable array in C memory. All zero is an empty one. */
typedef struct Scratch {
  void *items;
  uint32_t count, capacity;
} Scratch;

/* Makes room for one more item, and returns its address. */
static inline void *scratch_push(Scratch *scratch, size_t item_bytes) {
  if (UNLIKELY(scratch->count == scratch->capacity)) {
    scratch->capacity = MAX(2 * scratch->capacity, 16U);
    scratch->items = checked_realloc(scratch->items, scratch->capacity * item_bytes);
  }
  return (char *)scratch->items + scratch->count++ * item_bytes;
}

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
  uint64_t *counter_bank; /* in a counting run: the current context's array of counters, or NULL */
  uint64_t *flat_bank;    /* the one that has every counter of that kind of work */
  struct CountContext **context_top; /* the top of a stack whose entries supply those two */
  struct ThreadCounters *counters;   /* see counters/thread/thread_counters.h */
  const char *vm_base;               /* generated code finds C functions from here */
  uint32_t sample_state;             /* of sampled profiling */
  const void *jni_functions;         /* the address of this field is the thread's JNIEnv */
  uint32_t resume_points;            /* for -Xtally:deopt-stress */
  int32_t vector_shortfall;          /* see VectorKernel */
  Object *mounted_thread;    /* what Thread.currentThread gives: java_thread, or a virtual thread */
  struct Debuggee *debuggee; /* of the java.lang.Thread that it runs, or NULL: see debugging.h */
  uint32_t hooks;            /* what that asks of hooked code */
  uint32_t rivals;           /* with the next, for the repeatable schedule: see schedule/steps.h */
  int64_t steps_left;

  /* ---- The rest is the runtime's own. ---- */
  _Atomic uint32_t state;     /* a ThreadState */
  _Atomic uint32_t attention; /* ATTENTION_ bits */
  StackPart newest_frames;
  VmSegment *segments;
  char *entry_base;         /* the high end of the newest stretch entered from foreign C */
  uintptr_t overflow_limit; /* stack_limit when nobody wants attention */
  LocalHandles locals;
  struct LocalBlock *first_block;
  uintptr_t *lock_base;
  struct FrameLock *frame_locks;     /* see jit/baseline/frame_locks.h */
  struct Continuation *continuation; /* the innermost that it runs: see continuation.h */
  uint32_t hash_state;               /* the sequence of identity hashes */
  uint32_t callback_depth;           /* how many callbacks of agents it is in */
  uint32_t lock_spins;               /* how long it tries for a held lock before it queues */
  struct ScheduleMember
      *member;  /* its place in the repeatable schedule, or NULL: see scheduling.h */
  Event permit; /* of park and unpark */
  Event wakeup; /* ends a sleep, or a wait in a monitor's queue */

  Object *blocked_on;         /* the monitor that it is queued to enter */
  Object *waiting_on;         /* the monitor that it has let go in wait, until it holds it again */
  Object *async_exception;    /* for ATTENTION_THROW */
  Object *reported_exception; /* the one whose throw agents were last told of */
  uint64_t next_sample_bytes; /* how much it will have allocated at the agents' next sample */
  uint64_t blocked_count;     /* how often it queued for a monitor */
  uint64_t waited_count;      /* how often it waited, slept or parked */
  int64_t blocked_ns, waited_ns;  /* for how long, while thread_times_waits was on */
  const char *unchecked_jni_call; /* for -Xcheck:jni: it may have thrown, and nobody has asked */
  Scratch pins;                   /* the objects of its JNI critical sections */
  Scratch frame_image;            /* the frames that a deoptimized frame becomes */
  Scratch trace;                  /* the frames of the stack trace being taken */
  Scratch frame_offsets;          /* with the next, a cache: see jit/frame_layouts.h */
  struct FrameLayout *frame_layouts;
  uint32_t freeze_count; /* of continuations that have left it */

  Thread *next, *previous;
  char *stack_low, *stack_high;
  void *signal_stack;
  void (*run)(Thread *thread); /* as given to thread_launch */
  /* For an agent's own thread, which Java code does not see: what it runs in place of Java code. */
  void (*agent_body)(Thread *thread);
  const char *service_name; /* as given to thread_start_service, or NULL */
  pthread_t os_thread;
  int32_t os_id;          /* the kernel's; 0 until the thread runs */
  bool serves_references; /* it is the JDK's reference handler, finalizer or common cleaner */
  _Atomic bool is_held;   /* it is asleep at a poll, or waits for a condition in the VM */
  bool is_daemon;         /* it does not keep the VM alive */
};

extern _Thread_local Thread *current_thread;
