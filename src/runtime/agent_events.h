/* How the runtime tells agents what happens. An agent is a native library that watches the VM
 * through JVMTI; debuggers and Java agents are built on such libraries. src/jdk/jvmti/ implements
 * this header.
 *
 * A run without an agent pays one test of a flag at each place where an event could arise:
 *
 *   if (agents_want(AGENT_EVENT_CLASS_LOAD)) agents_post_class_load(thread, class);
 *
 * Posting runs the agents' code, which may run any Java code and collect. So the caller holds none
 * of the VM's locks. An exception that was pending still is afterwards. */
#pragma once

#include "runtime/runtime.h"

/* JVMTI numbers its events from here. */
enum { FIRST_AGENT_EVENT = 50 };

/* The events, with JVMTI's numbers. */
typedef enum AgentEvent {
  AGENT_EVENT_VM_INIT = FIRST_AGENT_EVENT,
  AGENT_EVENT_VM_DEATH,
  AGENT_EVENT_THREAD_START,
  AGENT_EVENT_THREAD_END,
  AGENT_EVENT_CLASS_FILE_LOAD_HOOK,
  AGENT_EVENT_CLASS_LOAD,
  AGENT_EVENT_CLASS_PREPARE,
  AGENT_EVENT_VM_START,
  AGENT_EVENT_EXCEPTION,
  AGENT_EVENT_EXCEPTION_CATCH,
  AGENT_EVENT_SINGLE_STEP,
  AGENT_EVENT_FRAME_POP,
  AGENT_EVENT_BREAKPOINT,
  AGENT_EVENT_FIELD_ACCESS,
  AGENT_EVENT_FIELD_MODIFICATION,
  AGENT_EVENT_METHOD_ENTRY,
  AGENT_EVENT_METHOD_EXIT,
  AGENT_EVENT_NATIVE_METHOD_BIND,
  AGENT_EVENT_COMPILED_METHOD_LOAD,
  AGENT_EVENT_COMPILED_METHOD_UNLOAD,
  AGENT_EVENT_DYNAMIC_CODE_GENERATED,
  AGENT_EVENT_DATA_DUMP_REQUEST,
  AGENT_EVENT_MONITOR_WAIT = 73,
  AGENT_EVENT_MONITOR_WAITED,
  AGENT_EVENT_MONITOR_CONTENDED_ENTER,
  AGENT_EVENT_MONITOR_CONTENDED_ENTERED,
  AGENT_EVENT_RESOURCE_EXHAUSTED = 80,
  AGENT_EVENT_GARBAGE_COLLECTION_START,
  AGENT_EVENT_GARBAGE_COLLECTION_FINISH,
  AGENT_EVENT_OBJECT_FREE,
  AGENT_EVENT_VM_OBJECT_ALLOC,
  AGENT_EVENT_SAMPLED_OBJECT_ALLOC = 86,
  AGENT_EVENT_VIRTUAL_THREAD_START,
  AGENT_EVENT_VIRTUAL_THREAD_END,
  AGENT_EVENT_LIMIT,
} AgentEvent;

/* A set of events. */
typedef uint64_t AgentEvents;

#define AGENT_EVENT_BIT(event) ((AgentEvents)1 << ((event)-FIRST_AGENT_EVENT))

/* The events that some agent has a callback for, and has enabled for some thread or for all. */
extern AgentEvents wanted_agent_events;

/* Whether any agent has started. From then on, classes must be loaded where it can see that. */
extern bool agents_watch_classes;

static inline bool agents_want(AgentEvent event) {
  return UNLIKELY(LOAD_RELAXED(&wanted_agent_events) & AGENT_EVENT_BIT(event));
}
