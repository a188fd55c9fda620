/* What the runtime tells agents of threads, monitors and memory, beside runtime/agent_events.h.
 * jdk/jvmti/ implements this header. Each function runs the agents' code unless it says otherwise,
 * and is called only if the flag or the event that its comment names is on. */
#pragma once

#include "heap/host.h"
#include "runtime/agent_events.h"

static inline bool agents_want_any(AgentEvents events) {
  return UNLIKELY(LOAD_RELAXED(&wanted_agent_events) & events);
}

/* ---- Threads: if agents_follow_threads ---- */

/* Set once an agent has taken an interest in any thread, and never cleared. */
extern bool agents_are_following_threads;

static inline bool agents_follow_threads(void) {
  return UNLIKELY(LOAD_RELAXED(&agents_are_following_threads));
}

/* The caller's java.lang.Thread is about to run, or has finished. */
void agents_note_thread_start(Thread *thread);
void agents_note_thread_end(Thread *thread);
/* The caller is about to enter its virtual thread's continuation, or has come back from that. These
 * wait while the thread that is to go on is suspended. */
void agents_note_mount(Thread *thread);
void agents_note_unmount(Thread *thread);
/* Inside the continuation. `event` is the start or the end of a virtual thread. */
void agents_post_virtual_thread(Thread *thread, AgentEvent event);

/* ---- Monitors: if agents_watch_monitors ---- */

static inline bool agents_watch_monitors(void) {
  return agents_want_any(AGENT_EVENT_BIT(AGENT_EVENT_MONITOR_WAIT) |
                         AGENT_EVENT_BIT(AGENT_EVENT_MONITOR_WAITED) |
                         AGENT_EVENT_BIT(AGENT_EVENT_MONITOR_CONTENDED_ENTER) |
                         AGENT_EVENT_BIT(AGENT_EVENT_MONITOR_CONTENDED_ENTERED));
}

/* `detail` is the timeout of a wait that begins, and whether one that has ended timed out. */
void agents_post_monitor(Thread *thread, AgentEvent event, Object *object, int64_t detail);

/* ---- Fields: if agents_watch_fields ---- */

/* Whether any field has a watch. It changes while the world is stopped. */
extern bool agents_watch_fields;

/* The class's methods are about to be able to run. Runs no agent's code. */
void agents_note_linked(Thread *thread, Class *class);
/* For an access by the newest frame's instruction or JNI call, before it is made. `object` is NULL
 * for a static field, and `new_value` for a read. */
void agents_post_field(Thread *thread, Field *field, Object *object, const Value *new_value);

/* ---- Memory ---- */

static inline bool agents_watch_allocation(void) {
  return agents_want_any(AGENT_EVENT_BIT(AGENT_EVENT_VM_OBJECT_ALLOC) |
                         AGENT_EVENT_BIT(AGENT_EVENT_SAMPLED_OBJECT_ALLOC));
}

/* For each object that the runtime allocates. Afterwards it can still be filled with no barrier. */
void agents_note_allocation(Thread *thread, Object *object);

/* What has run out, by JVMTI's bits. */
typedef enum Exhaustion {
  EXHAUSTED_OTHER = 0x1,
  EXHAUSTED_HEAP = 0x3,
  EXHAUSTED_THREADS = 0x5,
} Exhaustion;

/* If AGENT_EVENT_RESOURCE_EXHAUSTED is wanted: an OutOfMemoryError is about to be thrown. */
void agents_post_exhaustion(Thread *thread, Exhaustion what, const char *message);
/* For SIGQUIT, and a diagnostic command. */
void agents_post_dump_request(Thread *thread);

/* Set once an agent needs to take part in collections, and never cleared. */
extern bool agents_join_collections;

/* These three come while the world is stopped, and can't collect. A pause may turn out to need no
 * collection, and then only the third comes. */
void agents_begin_collection(void);
void agents_sweep(Collection *collection);
void agents_end_pause(void);
/* The world is running again. */
void agents_after_pause(void);
