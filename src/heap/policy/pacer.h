/* The pacer decides when to collect, which kind of collection to run, and how large to let the heap
 * grow. Its figures change only while the world is stopped. */
#pragma once

#include "heap/trace/collection.h"

typedef enum CollectionCause {
  CAUSE_NURSERY_FULL, /* the only two that are minor */
  CAUSE_STRESS,
  CAUSE_FULL_STRESS,
  CAUSE_OLD_GROWTH,
  CAUSE_METADATA_GROWTH,
  CAUSE_METADATA_EXHAUSTION,
  CAUSE_EXPLICIT,
  CAUSE_FRAGMENTATION, /* follows an explicit one that left much waste */
  CAUSE_COMPACTION,    /* the blocks are running out long before the bytes */
  CAUSE_SLIDING,       /* the free blocks are too scattered */
  CAUSE_EXHAUSTION,
  CAUSE_SNAPSHOT,
} CollectionCause;

typedef struct Pacer {
  HeapSettings settings;
  int64_t started_ns;
  size_t free_bytes;           /* of the heap's limit, after the last collection */
  size_t block_limit_bytes;    /* a little above the heap's, for what dense blocks leave empty */
  size_t nursery_bytes;        /* eden is collected at this size */
  size_t old_limit_bytes;      /* a full collection is due when the old blocks reach this */
  size_t metadata_limit_bytes; /* or when metadata reaches this, as classes may have died */
} Pacer;

extern Pacer pacer;

/* Clamps the settings to what the address space allows. */
void pacer_init(HeapSettings settings);
CollectionPlan pacer_plan(CollectionCause cause, int64_t now_ns);
/* How many more bytes of blocks the program may take. */
size_t pacer_block_room_bytes(void);
/* Resizes the generations after a collection that took `busy_ns` of the collecting thread's CPU. */
void pacer_update(const CollectionPlan *plan, const CollectionOutcome *outcome, int64_t busy_ns);
/* How much may be resident before the next full collection. */
size_t pacer_resident_bytes(void);
