/* The thread that a JVMTI function is about, its target, and what is kept about it. A target is a
 * java.lang.Thread: a platform thread, which may be carrying a virtual one just now, or a virtual
 * thread, which is on a carrier or has its frames in the heap. */
#pragma once

#include "jdk/jvmti/environment.h"
#include "runtime/debugging.h"
#include "runtime/thread_events.h"
#include "runtime/threads/java_stack.h"
#include "runtime/threads/java_thread.h"

/* What agents have to do with one java.lang.Thread. It lasts until that is collected. */
typedef struct ThreadRecord {
  Debuggee debuggee;
  bool is_virtual;
  bool is_suspended;       /* changed only while the thread is stopped, or by itself */
  struct Storage *storage; /* each environment's: see threads.c */
  jvmtiStartFunction body; /* of an agent's own thread, with these arguments: */
  jvmtiEnv *body_environment;
  void *body_argument;
} ThreadRecord;

/* Whether a virtual thread that has no record yet counts as suspended. */
extern bool virtual_threads_are_suspended;

/* These never collect. The first gives NULL if there is no record, and the second makes one. */
ThreadRecord *thread_record_find(const Object *java_thread);
ThreadRecord *thread_record_of(const Object *java_thread);
/* The world is stopped for these. */
void thread_records_visit(void (*visit)(ThreadRecord *record, void *context), void *context);
void thread_records_sweep(const Collection *collection);

/* One environment's pointer for a thread. */
typedef struct Storage {
  const Environment *environment;
  const void *_Atomic value;
  struct Storage *next;
} Storage;

static inline bool is_virtual_thread(const Object *java_thread) {
  return jdk_is(SINCE_21) && known_is_instance(java_thread, KNOWN_VirtualThread);
}

/* By the fields of a platform or virtual thread alone. */
ThreadStatus thread_status_of(const Object *java_thread);
/* Whether it has started and not ended. */
bool thread_is_alive(const Object *java_thread);
/* As jvmti_thread, and the thread must be alive. */
jvmtiError jvmti_live_thread(Thread *thread, jthread handle, Object **java_thread);

/* The java.lang.Thread whose frames are the newest on the thread's stack. While a virtual thread
 * is being mounted or unmounted, that differs from what Thread.currentThread gives. */
Object *thread_occupant(const Thread *thread);
/* Whether agents are told what the caller does: not while it is between two identities, or before
 * its java.lang.Thread is whole. */
bool thread_is_visible(const Thread *thread);
/* Gives a stopped thread, or the caller, the hooks and suspension of this java.lang.Thread. */
void thread_take_on(Thread *thread, const Object *java_thread);
/* Holds or releases such a thread, by whether the one that it has taken on is now suspended. */
void thread_follow_suspension(Thread *thread);

/* A target that is stopped. */
typedef struct Target {
  Thread *caller;
  Object *java_thread;
  JavaStack stack;
  Thread *runner; /* the thread that it occupies, if any */
  bool is_frozen; /* `stack` is a copy of its frames in the heap */
} Target;

/* The frames that agents see. Only the second has a Debuggee, and so makes the thread a record. */
DebugStack target_frames(const Target *target);
DebugStack target_debug_stack(const Target *target);
bool target_is_suspended(const Target *target);
/* What a function that changes a thread's course requires. */
jvmtiError target_check_suspended_or_caller(const Target *target);
/* The thread's JVMTI_THREAD_STATE_ bits. */
jint target_state(const Target *target);

/* It must not collect. */
typedef jvmtiError Inspector(const Target *target, void *context);

/* Stops the thread, which must be alive, and returns what `inspect` does. */
jvmtiError target_inspect(Thread *thread, jthread handle, Inspector *inspect, void *context);
/* The same while the world is stopped. */
jvmtiError target_inspect_stopped(Thread *thread, Object *java_thread, Inspector *inspect,
                                  void *context);

/* A frame's place in its method, as agents are given it. */
static inline jlocation frame_location(const JavaFrame *frame) {
  return frame->method->access & ACC_NATIVE ? -1 : (jlocation)frame->bci;
}

/* The platform threads that are alive, as local handles in memory from JVMTI_NEW. If there is a
 * `group`, only those in it. */
jint threads_list(Thread *thread, const Object *group, jthread **handles);
