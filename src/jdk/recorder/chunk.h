/* The chunk that is being recorded. The JDK says which file each goes to, or that it stays in
 * memory, where only the newest events are kept. It may read a chunk while that grows, so after
 * each flush the file is a whole recording.
 *
 * These may wait for the disk, and those that end a chunk stop the world. */
#pragma once

#include "base/os/uptime.h"
#include "runtime/thread.h"

/* The clock of events. A tick is a nanosecond. */
static inline int64_t chunk_ticks(int64_t monotonic_ns) { return monotonic_ns - uptime_start_ns; }

/* A chunk on disk is due to end at this size, and one in memory keeps about this much. */
extern _Atomic int64_t chunk_max_file_bytes, chunk_max_memory_bytes;

/* Stores the description of all types, which is written to each chunk. Takes over `description`. */
void chunk_set_metadata(Thread *thread, uint8_t *description, size_t size_bytes);
/* Ends the chunk, if one is being recorded, and goes on in `path`, or in memory if that is NULL.
 * What was recorded in memory goes to that file too. Takes over `path`. */
void chunk_set_output(Thread *thread, char *path);
void chunk_begin_recording(Thread *thread);
void chunk_end_recording(Thread *thread);
/* Tells readers of the stream that no chunk will follow this one. */
void chunk_mark_final(void);

/* Writes all that waits, and has readers of the stream see it. */
void chunk_flush(Thread *thread);
/* Writes or drops what waits if that is much, so that memory stays bounded. */
void chunk_relieve(Thread *thread);

bool chunk_is_full(void);
/* When the chunk began, by the wall clock. */
int64_t chunk_start_wall_ns(void);
