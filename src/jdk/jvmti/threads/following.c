/* Following threads as they start, mount, unmount and end. Each of these is an event, and the time
 * at which a thread takes on what agents want of the java.lang.Thread that is to run. */
#include "jdk/jvmti/events.h"
#include "jdk/jvmti/threads/targets.h"
#include "runtime/threads/thread_list.h"

#define BIT(name) AGENT_EVENT_BIT(AGENT_EVENT_##name)
/* The events that a thread's hooks produce, and those of its life. */
#define HOOK_EVENTS (BIT(SINGLE_STEP) | BIT(METHOD_ENTRY) | BIT(METHOD_EXIT) | BIT(EXCEPTION_CATCH))
#define LIFE_EVENTS \
  (BIT(THREAD_START) | BIT(THREAD_END) | BIT(VIRTUAL_THREAD_START) | BIT(VIRTUAL_THREAD_END))

/* ---- Hooks ---- */

static uint8_t wanted_reports(const Object *java_thread) {
  if (!java_thread || !agents_want_any(HOOK_EVENTS)) return 0;
  bool wants_calls = event_is_wanted_for(AGENT_EVENT_METHOD_ENTRY, java_thread) ||
                     event_is_wanted_for(AGENT_EVENT_METHOD_EXIT, java_thread);
  return (event_is_wanted_for(AGENT_EVENT_SINGLE_STEP, java_thread) ? HOOK_STEPS : 0) |
         (event_is_wanted_for(AGENT_EVENT_EXCEPTION_CATCH, java_thread) ? HOOK_CATCHES : 0) |
         (wants_calls ? HOOK_CALLS : 0);
}

static bool is_out_of_date(const Thread *thread) {
  uint8_t reports = thread->debuggee ? thread->debuggee->reports : 0;
  return reports != wanted_reports(thread_occupant(thread));
}

static jvmtiError update_reports(const Target *target, UNUSED void *context) {
  DebugStack stack = target_debug_stack(target);
  uint8_t before = stack.debuggee->reports;
  stack.debuggee->reports = wanted_reports(target->java_thread);
  if (stack.debuggee->reports & ~before & HOOK_STEPS)
    stack.debuggee->step_height = debug_frame_count(&stack) - 1;
  debug_refresh(&stack);
  return JVMTI_ERROR_NONE;
}

static void update_all(void *caller) {
  for (const Thread *thread = NULL; (thread = thread_next(thread));)
    if (is_out_of_date(thread))
      target_inspect_stopped(caller, thread_occupant(thread), update_reports, NULL);
}

/* A thread that is not on a stack just now catches up when it is taken on. */
static void on_events_changed(Thread *thread) {
  static _Atomic bool has_had_hooks;
  if (agents_want_any(HOOK_EVENTS | LIFE_EVENTS))
    STORE_RELAXED(&agents_are_following_threads, true);
  if (agents_want_any(HOOK_EVENTS)) has_had_hooks = true;
  bool follows_calls = agents_want_any(HOOK_EVENTS & ~BIT(EXCEPTION_CATCH));
  bool follows_throws = agents_want_any(BIT(EXCEPTION) | BIT(EXCEPTION_CATCH));
  if (!thread) return;
  debug_add_needs(thread, (follows_calls ? NEED_ENTRIES : 0) | (follows_throws ? NEED_THROWS : 0));
  if (has_had_hooks) thread_stop_world(thread, update_all, thread);
}

/* The caller is about to run as `java_thread`. */
static void become(Thread *thread, const Object *java_thread) {
  thread_take_on(thread, java_thread);
  thread_hold(thread);
  thread->debuggee->reports = wanted_reports(java_thread);
  debug_update_own_hooks(thread);
}

/* ---- Events ---- */

/* The callbacks of all four events have the same type. */
static void post(Thread *thread, AgentEvent event) {
  for (Delivery it = delivery_begin(thread, event); delivery_next(&it);)
    DELIVER(&it, jvmtiEventThreadStart, it.jni, it.java_thread);
}

/* The JDK's threads for references get their native threads late, but were alive all along. */
void agents_note_thread_start(Thread *thread) {
  become(thread, thread->java_thread);
  if (!thread->serves_references) post(thread, AGENT_EVENT_THREAD_START);
}

void agents_note_thread_end(Thread *thread) {
  post(thread, AGENT_EVENT_THREAD_END);
  thread_hold(thread);
  if (thread->debuggee) debug_release(thread->debuggee);
  thread->debuggee = NULL;
  thread->hooks = 0;
}

void agents_note_mount(Thread *thread) { become(thread, thread->mounted_thread); }

void agents_note_unmount(Thread *thread) {
  become(thread, thread->java_thread);
  if (thread->hooks) debug_refresh_own(thread);
}

void agents_post_virtual_thread(Thread *thread, AgentEvent event) { post(thread, event); }

void agents_post_dump_request(Thread *thread) {
  for (Delivery it = delivery_begin(thread, AGENT_EVENT_DATA_DUMP_REQUEST); delivery_next(&it);)
    DELIVER(&it, jvmtiEventDataDumpRequest);
}

JVMTI_PART(part) {
  part->always.later.can_support_virtual_threads = jdk_is(SINCE_21);
  part->events_changed = on_events_changed;
}
