/* The pending list: References that the collector has cleared, for the JDK's Reference Handler. It
 * grows only while the world is stopped, and is only ever taken whole, so it needs no lock. */
#include "runtime/roots/references.h"

#include "runtime/objects/known_calls.h"
#include "runtime/threads/safepoint.h"

#include <limits.h>

static Object *pending;
static _Atomic uint32_t additions;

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
  while (!references_are_pending()) {
    uint32_t seen = atomic_load(&additions);
    VmSegment segment;
    thread_begin_safe(thread, &segment); /* collections may run meanwhile */
    futex_wait(&additions, seen, NO_DEADLINE);
    thread_end_safe(thread, &segment);
  }
}

void host_add_pending_references(Object *first, Object *last) {
  known_set(last, KNOWN_Reference_discovered, pending);
  pending = first;
  atomic_fetch_add(&additions, 1);
  futex_wake(&additions, INT_MAX);
}

void references_trace_roots(Collection *collection) { collection_trace(collection, &pending); }
