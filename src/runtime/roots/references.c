/* The pending list: References that the collector has cleared, for the JDK's Reference Handler. It
 * grows only while the world is stopped, and is only ever taken whole, so it needs no lock. */
#include "runtime/roots/references.h"

#include "runtime/objects/known_calls.h"
#include "runtime/scheduling.h"
#include "runtime/threads/park.h"

static Object *pending;
static Event has_grown;

bool references_init(Thread *thread) {
  Class *soft = known_class(thread, KNOWN_SoftReference);
  if (!soft) return false;
  heap_set_reference_layout((ReferenceLayout){
      .referent = known_offset(KNOWN_Reference_referent),
      .discovered = known_offset(KNOWN_Reference_discovered),
      .next = known_offset(KNOWN_Reference_next),
      .timestamp = known_offset(KNOWN_SoftReference_timestamp),
      .clock = &KNOWN_FIELD(int64_t, soft->mirror, KNOWN_SoftReference_clock),
  });
  return true;
}

bool references_are_pending(void) { return LOAD_ACQUIRE(&pending) != NULL; }

Object *references_take_pending(void) {
  return __atomic_exchange_n(&pending, NULL, __ATOMIC_ACQ_REL);
}

void references_await_pending(Thread *thread) {
  while (!references_are_pending()) thread_await_event(thread, &has_grown, NO_DEADLINE);
}

void host_add_pending_references(Object *first, Object *last) {
  known_set(last, KNOWN_Reference_discovered, pending);
  pending = first;
  schedule_set_event(&has_grown);
}

void references_trace_roots(Collection *collection) { collection_trace(collection, &pending); }
