/* Takes execution samples. A thread is stopped by a handshake, so its sample shows the poll that it
 * reached next: at a method's entry, or at the back edge of a loop. The others run on meanwhile. */
#include "jdk/recorder/sampler.h"

#include "jdk/recorder/chunk.h"
#include "jdk/recorder/vm_events.h"
#include "runtime/recording.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/thread_list.h"

enum { RELIEF_PERIOD_MS = 100 };

/* The threads take turns, so that the cost of sampling does not grow with their number. */
typedef struct Sampling {
  VmEvent event;
  int threads_per_round;
  int64_t due_ns;
  int64_t last_id; /* of the thread that was sampled last */
} Sampling;

static Event wakeup;

static bool is_runnable(const Thread *thread) {
  const Object *java_thread = LOAD_ACQUIRE(&thread->java_thread);
  return java_thread && java_thread_status(java_thread) == STATUS_RUNNABLE;
}

/* The candidate with the lowest id above `after_id`, or NULL. One that is safe though runnable is
 * in native code. */
static Thread *next_candidate(Thread *thread, VmEvent event, int64_t after_id, int64_t *id) {
  ThreadState wanted = event == EVENT_ExecutionSample ? THREAD_RUNNING : THREAD_SAFE;
  Thread *found = NULL;
  thread_lock(thread, &thread_list_lock);
  for (Thread *other = NULL; (other = thread_next(other));) {
    if (other->state != wanted || !is_runnable(other) || other->service_name) continue;
    int64_t other_id = java_thread_id(other->java_thread);
    if (other_id <= after_id || (found && other_id >= *id)) continue;
    found = other;
    *id = other_id;
  }
  mutex_unlock(&thread_list_lock);
  return found;
}

static void sample_stopped(Thread *target, void *context) {
  const Sampling *sampling = context;
  JavaFrame frame;
  if (!is_runnable(target) || !frames_first(target, &frame)) return;
  if (sampling->event == EVENT_NativeMethodSample && !(frame.method->access & ACC_NATIVE)) return;
  int64_t now_ns = os_monotonic_ns();
  vm_event_emit((Emission){sampling->event, target, now_ns, now_ns},
                FIELD_VALUES({"state", .text = "STATE_RUNNABLE"}));
}

/* Goes on from the last thread sampled, and round to that one at most. */
static void sample_round(Thread *thread, Sampling *sampling) {
  int64_t first_id = sampling->last_id, after_id = first_id, id = 0;
  bool has_wrapped = false;
  for (int left = sampling->threads_per_round; left > 0;) {
    Thread *target = next_candidate(thread, sampling->event, after_id, &id);
    if (has_wrapped && (!target || id > first_id)) break;
    has_wrapped |= !target;
    after_id = target ? id : 0;
    if (!target) continue;
    thread_handshake(thread, target, sample_stopped, sampling);
    sampling->last_id = id;
    left--;
  }
}

/* Returns when it is next due. */
static int64_t sample_if_due(Thread *thread, Sampling *sampling) {
  const EventSettings *settings = vm_event_settings(sampling->event);
  int64_t period_ns = settings ? settings->period_ns : 0, now_ns = os_monotonic_ns();
  if (!period_ns) return NO_DEADLINE;
  if (now_ns >= sampling->due_ns) sample_round(thread, sampling);
  if (now_ns >= sampling->due_ns || sampling->due_ns > now_ns + period_ns)
    sampling->due_ns = now_ns + period_ns;
  return sampling->due_ns;
}

static void run_sampler(Thread *thread) {
  Sampling in_java = {EVENT_ExecutionSample, .threads_per_round = 5};
  Sampling in_native = {EVENT_NativeMethodSample, .threads_per_round = 1};
  for (;;) {
    chunk_relieve(thread);
    int64_t due_ns = recording_is_on ? deadline_after(RELIEF_PERIOD_MS, NS_PER_MS) : NO_DEADLINE;
    int64_t java_due_ns = sample_if_due(thread, &in_java);
    int64_t native_due_ns = sample_if_due(thread, &in_native);
    VmSegment segment;
    thread_begin_safe(thread, &segment);
    event_wait(&wakeup, MIN(due_ns, MIN(java_due_ns, native_due_ns)));
    thread_end_safe(thread, &segment);
  }
}

bool sampler_start(void) { return thread_start_service("JFR Sampler", run_sampler); }

void sampler_wake(void) { event_set(&wakeup); }
