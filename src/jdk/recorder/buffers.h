/* Where events wait to be written. The VM adds its own straight to `buffers_events`. Java code
 * encodes a program's through an EventWriter, into a buffer of its thread's, with no lock. The
 * finished events in those buffers are moved to the same place when one is full, and before each
 * write. All callers are running. */
#pragma once

#include "jdk/recorder/constants.h"

/* Guarded by recorder_lock. */
extern Output buffers_events;

/* Events, with all the constants that they name and that no earlier batch of the epoch has had. */
typedef struct Batch {
  Output events, constants;
} Batch;

/* Takes all that waits. To end the epoch it stops the world. */
Batch buffers_take(Thread *thread, bool ends_epoch);
void batch_free(Batch *batch);
size_t buffers_waiting_bytes(void);

/* ---- The natives of EventWriter ---- */

/* The caller's EventWriter, or NULL if it has none yet. */
Object *buffers_writer(Thread *thread);
Object *buffers_new_writer(Thread *thread);
/* Makes room for `wanted_bytes` more, after the `used_bytes` of an unfinished event. */
void buffers_make_room(Object *writer, size_t used_bytes, size_t wanted_bytes);
/* Finishes an event that ends at `end`, and returns that. If the epoch has ended since the event
 * was begun, it returns the event's start instead, and Java code writes it again. */
uint8_t *buffers_commit(Thread *thread, uint8_t *end);
/* For the end of the calling thread. */
void buffers_release(void);

/* An excluded thread emits no events: one that reads a stream would otherwise feed itself. */
void buffers_exclude(const Object *java_thread, bool is_excluded);
/* The caller holds recorder_lock. */
bool buffers_is_excluded(const Object *java_thread);
