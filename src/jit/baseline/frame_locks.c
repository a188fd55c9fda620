/* Enforces structured locking (JVMS 2.11.10) on methods that may be unbalanced, by a list of the
 * monitors that a thread's frames hold. A synchronized method's own is in its frame's lock slot
 * instead. The body may exit that one too, which empties the slot until it enters another. */
#include "jit/baseline/frame_locks.h"

#include "jit/baseline/baseline.h"
#include "runtime/exception.h"
#include "runtime/objects/handles.h"
#include "runtime/threads/monitor.h"

/* A thread's list has the newest first, so those of the newest frame lead it. */
typedef struct FrameLock {
  const char *fp;
  Handle object;
  struct FrameLock *older;
} FrameLock;

static JavaFrame newest_frame(const Thread *thread) {
  JavaFrame frame;
  frames_first(thread, &frame);
  return frame;
}

static bool has_empty_slot(const JavaFrame *frame) {
  Object **slot = baseline_lock_slot(frame);
  return slot && !*slot;
}

static bool is_of(const FrameLock *lock, const JavaFrame *frame) {
  return lock && lock->fp == frame->fp;
}

static void leave(Thread *thread, FrameLock **link) {
  FrameLock *lock = *link;
  *link = lock->older;
  monitor_exit(thread, handle_get(lock->object));
  handle_delete(lock->object);
  free(lock);
}

void frame_locks_enter(Thread *thread, Object *object) {
  if (!object) {
    throw_new(thread, KNOWN_NullPointerException);
    return;
  }
  monitor_enter(thread, object);
  JavaFrame frame = newest_frame(thread);
  if (has_empty_slot(&frame)) {
    *baseline_lock_slot(&frame) = object;
    return;
  }
  FrameLock *lock = checked_calloc(1, sizeof *lock);
  *lock = (FrameLock){frame.fp, handle_new_global(object), thread->frame_locks};
  thread->frame_locks = lock;
}

void frame_locks_exit(Thread *thread, Object *object) {
  JavaFrame frame = newest_frame(thread);
  FrameLock **link = &thread->frame_locks;
  while (is_of(*link, &frame) && handle_get((*link)->object) != object) link = &(*link)->older;
  Object **slot = baseline_lock_slot(&frame);
  if (!object) {
    throw_new(thread, KNOWN_NullPointerException);
  } else if (is_of(*link, &frame)) {
    leave(thread, link);
  } else if (slot && *slot == object) {
    *slot = NULL;
    monitor_exit(thread, object);
  } else {
    throw_new(thread, KNOWN_IllegalMonitorStateException);
  }
}

bool frame_locks_are_balanced(const Thread *thread, const JavaFrame *frame) {
  return !is_of(thread->frame_locks, frame) && !has_empty_slot(frame);
}

void frame_locks_check(Thread *thread) {
  JavaFrame frame = newest_frame(thread);
  if (!frame_locks_are_balanced(thread, &frame))
    throw_new(thread, KNOWN_IllegalMonitorStateException);
}

/* A thread that is being stopped goes on being stopped, as on the stock JVM. */
void frame_locks_abandon(Thread *thread, const JavaFrame *frame) {
  while (is_of(thread->frame_locks, frame)) leave(thread, &thread->frame_locks);
  const Class *thread_death = known_class_now(KNOWN_ThreadDeath);
  if (!thread_death || !object_is_instance(thread->exception, thread_death))
    throw_new(thread, KNOWN_IllegalMonitorStateException);
}
