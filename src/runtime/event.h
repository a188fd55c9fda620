/* An event is a flag that any thread, or a signal handler, may set, and that its one owner waits
 * for. Parking, sleeping and monitors are built on it. It knows nothing of safepoints, so a thread
 * of the VM calls thread_begin_safe first, lest it hold up collections. */
#pragma once

#include "base/sync/mutex.h"

/* All zero is an event that is not set. */
typedef struct Event {
  _Atomic uint32_t state;
  uint32_t spins;                 /* how long the owner spins before it sleeps */
  struct ScheduleMember *sleeper; /* the owner, while it waits in the schedule: see scheduling.h */
} Event;

void event_set(Event *event);
/* Clears the event, and tells whether it was set. */
bool event_take(Event *event);
/* The same after waiting for the event. May end before the deadline with the event not set. */
bool event_wait(Event *event, int64_t deadline_ns);

/* The deadline `duration` times `unit_ns` from now, or NO_DEADLINE if that is out of range. */
int64_t deadline_after(int64_t duration, int64_t unit_ns);
bool deadline_has_passed(int64_t deadline_ns);
