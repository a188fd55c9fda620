/* References held outside the heap and the stack. A handle is the address of a slot that the
 * collector updates, and is what JNI calls a jobject. A null object has the NULL handle. None of
 * these can collect. The caller is in the VM, where it may touch the heap. */
#pragma once

#include "runtime/thread.h"

typedef Object **Handle;

static inline Object *handle_get(Handle handle) {
  IF_CHECKED(checked_not_safe());
  return handle ? *handle : NULL;
}

/* A local handle lasts until its frame, a scope as of JNI's PushLocalFrame, is popped. */
Handle handle_new_local(Thread *thread, Object *object);
void handle_delete_local(Thread *thread, Handle handle);
void handle_push_frame(Thread *thread);
/* Does nothing to the frame that a native method was given. */
void handle_pop_frame(Thread *thread);

/* Global handles are in the metadata range, so metadata may hold them. */
Handle handle_new_global(Object *object);
Handle handle_new_weak(Object *object);
void handle_delete(Handle global_or_weak);
bool handle_is_global(Handle handle);
bool handle_is_weak(Handle handle);

/* For -Xcheck:jni, and slow: whether any pointer is a handle of this thread or a global or weak
 * one, and has not been deleted. A native method's arguments are not among these. */
bool handle_is_live(const Thread *thread, Handle handle);

/* Keeps an object alive and in place, for a JNI critical section. Calls nest. */
void handle_pin(Thread *thread, Object *object);
void handle_unpin(Thread *thread, Object *object);

/* Opens the frame of a native method, and closes it with all that the method left pushed. */
static inline LocalHandles handle_begin_call(Thread *thread) {
  LocalHandles caller = thread->locals;
  thread->locals.free = NULL;
  thread->locals.outer = NULL;
  return caller;
}

static inline void handle_end_call(Thread *thread, LocalHandles caller) {
  while (UNLIKELY(thread->locals.outer)) handle_pop_frame(thread);
  thread->locals = caller;
}

/* Frees all that an ended thread had. */
void handle_detach(Thread *thread);

/* The handles' part in a collection: see heap/host.h. */
struct Collection;
void handle_trace_locals(Thread *thread, struct Collection *collection);
void handle_trace_globals(struct Collection *collection);
void handle_sweep_weak(struct Collection *collection);
