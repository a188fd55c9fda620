/* Which events each environment wants, for all threads or for some, and their delivery. */
#include "jdk/jvmti/events.h"

#include "runtime/scheduling.h"
#include "runtime/threads/java_thread.h"

/* The events that an environment has enabled for one thread. The list is read without a lock, so an
 * entry is never freed; it is used again once its thread has been collected. */
typedef struct ThreadEvents {
  Handle java_thread; /* weak */
  AgentEvents enabled;
  struct ThreadEvents *next;
} ThreadEvents;

#define BIT(name) AGENT_EVENT_BIT(AGENT_EVENT_##name)

/* These cannot be enabled for one thread. */
#define GLOBAL_EVENTS                                                                             \
  (BIT(VM_INIT) | BIT(VM_START) | BIT(VM_DEATH) | BIT(THREAD_START) | BIT(VIRTUAL_THREAD_START) | \
   BIT(COMPILED_METHOD_LOAD) | BIT(COMPILED_METHOD_UNLOAD) | BIT(DYNAMIC_CODE_GENERATED) |        \
   BIT(DATA_DUMP_REQUEST))
/* The events that are sent before the start phase, and those that are sent before the live one. */
#define PRIMORDIAL_EVENTS \
  (BIT(CLASS_FILE_LOAD_HOOK) | BIT(NATIVE_METHOD_BIND) | BIT(DYNAMIC_CODE_GENERATED))
#define START_EVENTS                                                                           \
  (PRIMORDIAL_EVENTS | BIT(VM_START) | BIT(THREAD_START) | BIT(THREAD_END) | BIT(CLASS_LOAD) | \
   BIT(CLASS_PREPARE))

AgentEvents events_wanted_for_all;
bool events_are_past_early_start;

/* ---- Who wants what ---- */

jvmtiPhase events_phase_of(const Environment *environment) {
  jvmtiPhase phase = jvmti_phase;
  bool has_started =
      events_are_past_early_start || environment->capabilities.named.can_generate_early_vmstart;
  return phase == JVMTI_PHASE_START && !has_started ? JVMTI_PHASE_PRIMORDIAL : phase;
}

static AgentEvents events_of_phase(jvmtiPhase phase) {
  switch (phase) {
  case JVMTI_PHASE_PRIMORDIAL: return PRIMORDIAL_EVENTS;
  case JVMTI_PHASE_START: return START_EVENTS;
  case JVMTI_PHASE_LIVE: return ~(AgentEvents)0;
  default: return 0;
  }
}

static ThreadEvents *find_thread_events(const Environment *environment, const Object *java_thread) {
  ThreadEvents *entry = LOAD_ACQUIRE(&environment->thread_events);
  while (entry && *LOAD_ACQUIRE(&entry->java_thread) != java_thread) entry = entry->next;
  return entry;
}

void *event_callback(const Environment *environment, AgentEvent event, const Object *java_thread) {
  AgentEvents bit = AGENT_EVENT_BIT(event);
  if (!(events_of_phase(events_phase_of(environment)) & bit)) return NULL;
  if (!(LOAD_RELAXED(&environment->enabled) & bit)) {
    const ThreadEvents *own = java_thread ? find_thread_events(environment, java_thread) : NULL;
    if (!own || !(LOAD_RELAXED(&own->enabled) & bit)) return NULL;
  }
  return LOAD_RELAXED(&environment->callbacks[event - FIRST_AGENT_EVENT]);
}

bool event_is_wanted_for(AgentEvent event, const Object *java_thread) {
  for (Environment *environment = NULL; (environment = environment_next(environment));)
    if (event_callback(environment, event, java_thread)) return true;
  return false;
}

static AgentEvents events_with_callbacks(const Environment *environment) {
  AgentEvents events = 0;
  for (int event = FIRST_AGENT_EVENT; event < AGENT_EVENT_LIMIT; event++)
    if (environment->callbacks[event - FIRST_AGENT_EVENT]) events |= AGENT_EVENT_BIT(event);
  return events;
}

void events_recompute(Thread *thread) {
  AgentEvents for_all = 0, for_some = 0;
  mutex_lock(&environment_lock);
  for (Environment *environment = NULL; (environment = environment_next(environment));) {
    AgentEvents possible =
        events_with_callbacks(environment) & events_of_phase(events_phase_of(environment));
    for_all |= environment->enabled & possible;
    for (const ThreadEvents *entry = environment->thread_events; entry; entry = entry->next)
      if (!thread || *entry->java_thread) for_some |= entry->enabled & possible;
  }
  STORE_RELAXED(&events_wanted_for_all, for_all);
  STORE_RELAXED(&wanted_agent_events, for_all | for_some);
  mutex_unlock(&environment_lock);
  for (const JvmtiPart *part = NULL; (part = jvmti_next_part(part));)
    if (part->events_changed) part->events_changed(thread);
}

/* ---- Delivery ---- */

Delivery delivery_begin(Thread *thread, AgentEvent event) {
  return (Delivery){.thread = thread,
                    .event = event,
                    .subject = event_thread(thread),
                    .jni = thread_env(thread),
                    .exception = exception_take(thread)};
}

bool delivery_next(Delivery *it) {
  Thread *thread = it->thread;
  if (it->environment) {
    handle_end_call(thread, it->handles);
    exception_take(thread);
    thread->callback_depth--;
    schedule_note_callback(thread);
    /* A debugger suspends a thread in its callback, and expects it to stay at the event. */
    if (it->event != AGENT_EVENT_VM_DEATH) thread_hold(thread);
  }
  while ((it->environment = environment_next(it->environment))) {
    if (it->only && it->environment != it->only) continue;
    it->callback = event_callback(it->environment, it->event, it->subject);
    if (!it->callback) continue;
    thread->callback_depth++;
    schedule_note_callback(thread);
    it->handles = handle_begin_call(thread);
    it->java_thread = to_jni(thread, it->subject);
    return true;
  }
  thread->exception = it->exception;
  return false;
}

/* ---- Functions ---- */

static bool is_event(int event) {
  if (event >= AGENT_EVENT_VIRTUAL_THREAD_START)
    return event < AGENT_EVENT_LIMIT && jdk_is(SINCE_21);
  return (event >= AGENT_EVENT_VM_INIT && event <= AGENT_EVENT_DATA_DUMP_REQUEST) ||
         (event >= AGENT_EVENT_MONITOR_WAIT && event <= AGENT_EVENT_MONITOR_CONTENDED_ENTERED) ||
         (event >= AGENT_EVENT_RESOURCE_EXHAUSTED && event <= AGENT_EVENT_VM_OBJECT_ALLOC) ||
         event == AGENT_EVENT_SAMPLED_OBJECT_ALLOC;
}

static bool may_enable(const Environment *environment, AgentEvent event) {
  const jvmtiCapabilities *has = &environment->capabilities.named;
  switch (event) {
  case AGENT_EVENT_EXCEPTION:
  case AGENT_EVENT_EXCEPTION_CATCH: return has->can_generate_exception_events;
  case AGENT_EVENT_SINGLE_STEP: return has->can_generate_single_step_events;
  case AGENT_EVENT_FRAME_POP: return has->can_generate_frame_pop_events;
  case AGENT_EVENT_BREAKPOINT: return has->can_generate_breakpoint_events;
  case AGENT_EVENT_FIELD_ACCESS: return has->can_generate_field_access_events;
  case AGENT_EVENT_FIELD_MODIFICATION: return has->can_generate_field_modification_events;
  case AGENT_EVENT_METHOD_ENTRY: return has->can_generate_method_entry_events;
  case AGENT_EVENT_METHOD_EXIT: return has->can_generate_method_exit_events;
  case AGENT_EVENT_NATIVE_METHOD_BIND: return has->can_generate_native_method_bind_events;
  case AGENT_EVENT_COMPILED_METHOD_LOAD:
  case AGENT_EVENT_COMPILED_METHOD_UNLOAD: return has->can_generate_compiled_method_load_events;
  case AGENT_EVENT_MONITOR_WAIT:
  case AGENT_EVENT_MONITOR_WAITED:
  case AGENT_EVENT_MONITOR_CONTENDED_ENTER:
  case AGENT_EVENT_MONITOR_CONTENDED_ENTERED: return has->can_generate_monitor_events;
  case AGENT_EVENT_GARBAGE_COLLECTION_START:
  case AGENT_EVENT_GARBAGE_COLLECTION_FINISH: return has->can_generate_garbage_collection_events;
  case AGENT_EVENT_OBJECT_FREE: return has->can_generate_object_free_events;
  case AGENT_EVENT_VM_OBJECT_ALLOC: return has->can_generate_vm_object_alloc_events;
  case AGENT_EVENT_SAMPLED_OBJECT_ALLOC: return has->can_generate_sampled_object_alloc_events;
  case AGENT_EVENT_VIRTUAL_THREAD_START:
  case AGENT_EVENT_VIRTUAL_THREAD_END:
    return environment->capabilities.later.can_support_virtual_threads;
  default: return true;
  }
}

/* Finds or makes a thread's entry. The caller holds environment_lock. */
static ThreadEvents *thread_events(Environment *environment, Object *java_thread) {
  ThreadEvents *entry = find_thread_events(environment, java_thread);
  if (entry) return entry;
  entry = find_thread_events(environment, NULL);
  if (entry) {
    STORE_RELAXED(&entry->enabled, 0);
    Handle unused = entry->java_thread;
    STORE_RELEASE(&entry->java_thread, handle_new_weak(java_thread));
    handle_delete(unused);
    return entry;
  }
  entry = checked_calloc(1, sizeof *entry);
  *entry = (ThreadEvents){handle_new_weak(java_thread), 0, environment->thread_events};
  STORE_RELEASE(&environment->thread_events, entry);
  return entry;
}

static jvmtiError find_live_thread(Thread *thread, jthread handle, Object **java_thread) {
  RETURN_UNLESS(thread, UNATTACHED_THREAD);
  RETURN_IF_ERROR(jvmti_thread(thread, handle, java_thread));
  RETURN_UNLESS(java_thread_owner(*java_thread) ||
                    (jdk_is(SINCE_21) && known_is_instance(*java_thread, KNOWN_VirtualThread)),
                THREAD_NOT_ALIVE);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL SetEventNotificationMode(jvmtiEnv *env, jvmtiEventMode mode,
                                                   jvmtiEvent type, jthread handle, ...) {
  ENTER_JVMTI_FROM_ANY_THREAD(thread, env, IN_ONLOAD_OR_LIVE);
  Environment *environment = environment_of(env);
  Object *java_thread = NULL;
  if (handle) RETURN_IF_ERROR(find_live_thread(thread, handle, &java_thread));
  RETURN_UNLESS(is_event(type), INVALID_EVENT_TYPE);
  AgentEvents bit = AGENT_EVENT_BIT(type);
  RETURN_UNLESS(!handle || !(bit & GLOBAL_EVENTS), ILLEGAL_ARGUMENT);
  RETURN_UNLESS(mode == JVMTI_ENABLE || mode == JVMTI_DISABLE, ILLEGAL_ARGUMENT);
  bool enables = mode == JVMTI_ENABLE;
  RETURN_UNLESS(!enables || may_enable(environment, (AgentEvent)type), MUST_POSSESS_CAPABILITY);

  mutex_lock(&environment_lock);
  if (enables || !handle || find_thread_events(environment, java_thread)) {
    AgentEvents *set =
        handle ? &thread_events(environment, java_thread)->enabled : &environment->enabled;
    STORE_RELAXED(set, enables ? *set | bit : *set & ~bit);
  }
  if (enables && bit == BIT(CLASS_FILE_LOAD_HOOK)) environment->has_seen_class_files = true;
  mutex_unlock(&environment_lock);
  events_recompute(thread);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL SetEventCallbacks(jvmtiEnv *env, const jvmtiEventCallbacks *callbacks,
                                            jint size_bytes) {
  ENTER_JVMTI_FROM_ANY_THREAD(thread, env, IN_ONLOAD_OR_LIVE);
  RETURN_UNLESS(size_bytes >= 0, ILLEGAL_ARGUMENT);
  Environment *environment = environment_of(env);
  size_t given_count = callbacks ? (size_t)size_bytes / sizeof(void *) : 0;
  mutex_lock(&environment_lock);
  for (size_t i = 0; i < COUNT_OF(environment->callbacks); i++)
    STORE_RELAXED(&environment->callbacks[i], i < given_count ? ((void **)callbacks)[i] : NULL);
  mutex_unlock(&environment_lock);
  events_recompute(thread);
  return JVMTI_ERROR_NONE;
}

JVMTI_PART(part) {
  part->table->SetEventNotificationMode = SetEventNotificationMode;
  part->table->SetEventCallbacks = SetEventCallbacks;
}
