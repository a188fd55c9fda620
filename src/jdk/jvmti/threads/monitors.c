/* What agents can learn of Java's monitors: who holds them, who waits for them, and when. */
#include "jdk/jvmti/events.h"
#include "jdk/jvmti/threads/targets.h"
#include "runtime/threads/lock_graph.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/thread_list.h"

/* ---- A thread's monitors ---- */

/* HeldMonitor's own depth leaves the hidden frames out. */
static jint depth_of(const Target *target, const HeldMonitor *held) {
  if (held->depth < 0) return -1;
  jint depth = 0;
  DebugStack stack = target_frames(target);
  JavaFrame frame;
  for (bool more = debug_find_frame(&stack, 0, &frame);
       more && (frame.fp != held->frame.fp || frame.scope != held->frame.scope);
       more = frames_next(&frame))
    depth++;
  return depth;
}

/* A monitor that is held several times is listed once, with its newest frame. */
static jvmtiError list_owned(const Target *target, void *context) {
  Scratch *infos = context;
  HeldMonitor held;
  for (bool more = held_monitors_first(&target->stack, &held); more;
       more = held_monitors_next(&held)) {
    const jvmtiMonitorStackDepthInfo *listed = infos->items;
    uint32_t i = 0;
    while (i < infos->count && from_jni(listed[i].monitor) != held.object) i++;
    if (i < infos->count) continue;
    *(jvmtiMonitorStackDepthInfo *)scratch_push(infos, sizeof *listed) =
        (jvmtiMonitorStackDepthInfo){to_jni(target->caller, held.object), depth_of(target, &held)};
  }
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetOwnedMonitorStackDepthInfo(jvmtiEnv *env, jthread handle, jint *count,
                                                        jvmtiMonitorStackDepthInfo **infos) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS_CAPABLE(env, can_get_owned_monitor_stack_depth_info);
  RETURN_UNLESS(count && infos, NULL_POINTER);
  Scratch found = {0};
  RETURN_IF_ERROR(target_inspect(thread, handle, list_owned, &found));
  *count = (jint)found.count;
  *infos = found.items;
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetOwnedMonitorInfo(jvmtiEnv *env, jthread handle, jint *count,
                                              jobject **monitors) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS_CAPABLE(env, can_get_owned_monitor_info);
  RETURN_UNLESS(count && monitors, NULL_POINTER);
  Scratch found = {0};
  RETURN_IF_ERROR(target_inspect(thread, handle, list_owned, &found));
  *count = (jint)found.count;
  *monitors = JVMTI_NEW(jobject, found.count);
  for (jint i = 0; i < *count; i++)
    (*monitors)[i] = ((const jvmtiMonitorStackDepthInfo *)found.items)[i].monitor;
  free(found.items);
  return JVMTI_ERROR_NONE;
}

/* Until JDK 23, JVMTI took a thread that waits to be notified as one that wants the monitor. */
static jvmtiError find_contended(const Target *target, void *monitor) {
  Object *wanted = target->runner ? thread_wanted_monitor(target->runner) : NULL;
  bool is_blocked = thread_status_of(target->java_thread) == STATUS_BLOCKED;
  if (!wanted && (is_blocked || jdk_is(UNTIL_21))) wanted = target->stack.waiting_on;
  *(jobject *)monitor = to_jni(target->caller, wanted);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetCurrentContendedMonitor(jvmtiEnv *env, jthread handle,
                                                     jobject *monitor) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS_CAPABLE(env, can_get_current_contended_monitor);
  RETURN_UNLESS(monitor, NULL_POINTER);
  return target_inspect(thread, handle, find_contended, monitor);
}

/* ---- A monitor's threads ---- */

typedef struct UsageQuery {
  Thread *caller;
  const Object *object;
  jvmtiMonitorUsage *usage;
} UsageQuery;

static void add_thread(Thread *caller, Scratch *handles, const Thread *thread) {
  *(jthread *)scratch_push(handles, sizeof(jthread)) = to_jni(caller, thread->java_thread);
}

/* JVMTI leaves virtual threads out of this. */
static void read_usage(void *context) {
  const UsageQuery *query = context;
  Scratch entering = {0}, waiting = {0};
  jvmtiMonitorUsage usage = {0};
  for (const Thread *thread = NULL; (thread = thread_next(thread));) {
    if (!thread->java_thread || thread_occupant(thread) != thread->java_thread) continue;
    bool is_entering = thread_wanted_monitor(thread) == query->object;
    bool is_waiting = !is_entering && thread->waiting_on == query->object;
    if (is_entering || (is_waiting && jdk_is(UNTIL_21)))
      add_thread(query->caller, &entering, thread);
    if (is_waiting) add_thread(query->caller, &waiting, thread);
    if (!monitor_is_held(thread, query->object)) continue;
    usage.owner = to_jni(query->caller, thread->java_thread);
    for (const uintptr_t *entry = thread->lock_base; entry < thread->lock_top; entry++)
      usage.entry_count += lock_entry_object(*entry) == query->object;
  }
  *query->usage = (jvmtiMonitorUsage){usage.owner,    usage.entry_count,   (jint)entering.count,
                                      entering.items, (jint)waiting.count, waiting.items};
}

static jvmtiError JNICALL GetObjectMonitorUsage(jvmtiEnv *env, jobject handle,
                                                jvmtiMonitorUsage *usage) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS_CAPABLE(env, can_get_monitor_info);
  RETURN_UNLESS(usage, NULL_POINTER);
  RETURN_UNLESS(from_jni(handle), INVALID_OBJECT);
  thread_stop_world(thread, read_usage, &(UsageQuery){thread, from_jni(handle), usage});
  return JVMTI_ERROR_NONE;
}

/* ---- Events ---- */

void agents_post_monitor(Thread *thread, AgentEvent event, Object *object, int64_t detail) {
  if (!thread_is_visible(thread)) return;
  for (Delivery it = delivery_begin(thread, event); delivery_next(&it);) {
    jobject handle = to_jni(thread, object);
    if (event == AGENT_EVENT_MONITOR_WAIT) {
      DELIVER(&it, jvmtiEventMonitorWait, it.jni, it.java_thread, handle, detail);
    } else if (event == AGENT_EVENT_MONITOR_WAITED) {
      DELIVER(&it, jvmtiEventMonitorWaited, it.jni, it.java_thread, handle, (jboolean)detail);
    } else {
      DELIVER(&it, jvmtiEventMonitorContendedEnter, it.jni, it.java_thread, handle);
    }
  }
}

static void on_capabilities_changed(Thread *thread, UNUSED Environment *environment) {
  const jvmtiCapabilities *acquired = &jvmti_acquired.named;
  if (acquired->can_get_owned_monitor_info || acquired->can_get_owned_monitor_stack_depth_info)
    debug_add_needs(thread, NEED_MONITORS);
}

JVMTI_PART(part) {
  part->table->GetOwnedMonitorStackDepthInfo = GetOwnedMonitorStackDepthInfo;
  part->table->GetOwnedMonitorInfo = GetOwnedMonitorInfo;
  part->table->GetCurrentContendedMonitor = GetCurrentContendedMonitor;
  part->table->GetObjectMonitorUsage = GetObjectMonitorUsage;
  jvmtiCapabilities *always = &part->always.named;
  always->can_get_owned_monitor_stack_depth_info = true;
  always->can_get_owned_monitor_info = true;
  always->can_get_current_contended_monitor = true;
  always->can_get_monitor_info = true;
  always->can_generate_monitor_events = true;
  part->capabilities_changed = on_capabilities_changed;
}
