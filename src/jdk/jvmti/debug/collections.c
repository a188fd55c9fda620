/* The agents' part in a collection: its two events, and the sweeping of their tables. */
#include "jdk/jvmti/events.h"
#include "jdk/jvmti/heap/tags.h"
#include "jdk/jvmti/threads/targets.h"
#include "runtime/thread_events.h"

static bool is_collecting;

/* The callback may use nothing that needs the caller to be safe. Both have the same type. */
static void post_in_pause(AgentEvent event) {
  for (Environment *environment = NULL; (environment = environment_next(environment));) {
    jvmtiEventGarbageCollectionStart callback = event_callback(environment, event, NULL);
    if (callback) callback(environment_handle(environment));
  }
}

void agents_begin_collection(void) {
  if (!is_collecting) post_in_pause(AGENT_EVENT_GARBAGE_COLLECTION_START);
  is_collecting = true;
}

void agents_sweep(Collection *collection) {
  tags_sweep(collection);
  thread_records_sweep(collection);
}

void agents_end_pause(void) {
  if (is_collecting) post_in_pause(AGENT_EVENT_GARBAGE_COLLECTION_FINISH);
  is_collecting = false;
}

void agents_after_pause(void) { tags_announce_freed(); }

static jvmtiError JNICALL ForceGarbageCollection(jvmtiEnv *env) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  heap_collect();
  tags_post_freed(thread);
  return JVMTI_ERROR_NONE;
}

static void on_events_changed(UNUSED Thread *thread) {
  if (agents_want(AGENT_EVENT_GARBAGE_COLLECTION_START) ||
      agents_want(AGENT_EVENT_GARBAGE_COLLECTION_FINISH))
    STORE_RELAXED(&agents_join_collections, true);
}

JVMTI_PART(part) {
  part->table->ForceGarbageCollection = ForceGarbageCollection;
  part->always.named.can_generate_garbage_collection_events = true;
  part->events_changed = on_events_changed;
}
