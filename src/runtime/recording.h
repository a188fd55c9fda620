/* What the runtime tells the flight recorder, which implements all of this in jdk/recorder/. A run
 * that makes no recording pays one test of a flag at each place:
 *
 *   int64_t start_ns = recording_begin_wait();
 *   ...
 *   if (start_ns) recording_note_sleep(thread, start_ns, duration_ms);
 *
 * The caller is running, and holds no lock that comes after THREAD_LIST. */
#pragma once

#include "base/os/os.h"
#include "runtime/runtime.h"

/* Whether a program or a tool has made the recorder, and whether that is recording now. */
extern _Atomic bool recorder_exists, recording_is_on;

/* The time by os_monotonic_ns, or 0 if nothing is being recorded. */
static inline int64_t recording_begin_wait(void) {
  return UNLIKELY(atomic_load_explicit(&recording_is_on, memory_order_relaxed)) ? os_monotonic_ns()
                                                                                : 0;
}

/* ---- Threads. None of these can collect. ---- */

void recording_note_sleep(const Thread *thread, int64_t start_ns, int64_t duration_ms);
/* `is_absolute` and `time` are as Unsafe.park has them. */
void recording_note_park(const Thread *thread, int64_t start_ns, bool is_absolute, int64_t time);
/* JDK 25's postPinnedEvent: the park that has just ended was a virtual thread's that could not
 * leave its carrier. `operation` is a String. */
void recording_note_pinned(const Thread *thread, const Object *operation);
void recording_note_monitor_enter(const Thread *thread, int64_t start_ns, const Object *monitor);
void recording_note_monitor_wait(const Thread *thread, int64_t start_ns, const Object *monitor,
                                 int64_t timeout_ms, bool was_notified);
/* While recording: the caller is giving up a monitor that others are queued for, or notifying. */
void recording_note_handover(const Object *monitor, bool notifies);
/* While recording. */
void recording_note_thread_start(const Thread *thread, const Object *started);
/* If the recorder exists: the calling thread will run no more Java code. */
void recording_note_thread_end(const Thread *thread);

/* ---- Classes ---- */

/* Whether the class, whose superclass has been loaded, is a subclass of the JDK's base of events.
 */
static inline bool class_is_event(const Class *class) {
  const Class *super = class->super;
  if (!super || !super->super) return false;
  const Class *below_object = meta_address(super->display[1]);
  return starts_with(below_object->name->text, "jdk/internal/event/Event") &&
         below_object->name == SYMBOL("jdk/internal/event/Event");
}

/* Whether recording_adapt_class may have to change the class that is being defined. */
static inline bool recording_may_adapt(const Class *draft) {
  return UNLIKELY(class_is_event(draft) || starts_with(draft->name->text, "jdk/jfr/"));
}

/* Returns a class file with the members that the recorder needs, for the caller to free. It is
 * empty if `bytes`, a file for that class, will do as it is, or is malformed. Can't collect. */
Extent recording_adapt_class(const Class *class, Extent bytes);
/* An agent has redefined an event class, which takes the JDK's code out of it. This puts that back,
 * if it was there. It runs Java code, and leaves no exception. */
void recording_restore_class(Thread *thread, Class *class);
/* If the recorder exists: an event class is about to run its initializer. This runs Java code, and
 * may throw. */
void recording_register_class(Thread *thread, Class *class);
