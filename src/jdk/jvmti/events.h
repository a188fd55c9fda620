/* Delivering an event to the agents that have enabled it:
 *
 *   for (Delivery it = delivery_begin(thread, AGENT_EVENT_CLASS_LOAD); delivery_next(&it);) {
 *     jclass handle = class_to_jni(thread, class);
 *     DELIVER(&it, jvmtiEventClassLoad, it.jni, it.java_thread, handle);
 *   }
 *
 * Each round is for one environment, and has its own frame of local handles. The loop must run to
 * its end. An exception that was pending is set aside meanwhile, and one that a callback leaves is
 * dropped. */
#pragma once

#include "jdk/jvmti/environment.h"

typedef struct Delivery {
  Thread *thread;
  AgentEvent event;
  /* The java.lang.Thread for which the event must be enabled: at first event_thread. */
  Object *subject;
  /* If the event is for one environment alone, this is set before the first round. */
  Environment *only;

  /* Of this round. */
  Environment *environment;
  void *callback;
  JNIEnv *jni;
  jthread java_thread; /* the subject */

  Object *exception;
  LocalHandles handles;
  VmSegment segment;
} Delivery;

/* The java.lang.Thread that agents see the caller as, which may be virtual; NULL if it has none. */
static inline Object *event_thread(const Thread *thread) {
  return thread->mounted_thread ? thread->mounted_thread : thread->java_thread;
}

Delivery delivery_begin(Thread *thread, AgentEvent event);
bool delivery_next(Delivery *delivery);

/* Calls the round's callback, of the given type, with its jvmtiEnv and the other arguments. The
 * thread is safe while those are evaluated, so they must be handles that have been made before. */
#define DELIVER(delivery, Callback, ...)                                                          \
  do {                                                                                            \
    thread_begin_safe((delivery)->thread, &(delivery)->segment);                                  \
    ((Callback)(delivery)->callback)(environment_handle((delivery)->environment), ##__VA_ARGS__); \
    thread_end_safe((delivery)->thread, &(delivery)->segment);                                    \
  } while (0)

/* The callback to which the environment wants the event sent now, or NULL. `java_thread` may be
 * NULL, for an event that belongs to no thread. This takes no lock and cannot collect, so it serves
 * for what is posted inside a collection. */
void *event_callback(const Environment *environment, AgentEvent event, const Object *java_thread);
/* Whether any environment wants the event for this java.lang.Thread. */
bool event_is_wanted_for(AgentEvent event, const Object *java_thread);

/* The events that some environment wants for every thread: a part of wanted_agent_events. */
extern AgentEvents events_wanted_for_all;

/* Brings wanted_agent_events up to date, and tells the parts. `thread` may be NULL. */
void events_recompute(Thread *thread);

/* Whether the module system is up. Until then, only agents with can_generate_early_vmstart have
 * left the primordial phase. */
extern bool events_are_past_early_start;
jvmtiPhase events_phase_of(const Environment *environment);
