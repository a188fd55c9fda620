/* The pacer decides when to collect, which kind of collection to run, and how large to let the heap
 * grow. Its figures change only while the world is stopped. */
#pragma once

#include "heap/trace/collection.h"

typedef enum CollectionCause {
  CAUSE_NURSERY_FULL,
  CAUSE_CYCLE_BEGIN, /* a marking cycle is wanted before the nursery is full */
  CAUSE_CYCLE_STEP,  /* one that is under way needs a pause to go on */
  CAUSE_STRESS,      /* the last of those that are minor */
  CAUSE_FULL_STRESS,
  CAUSE_OLD_GROWTH,
  CAUSE_METADATA_GROWTH,
  CAUSE_METADATA_EXHAUSTION,
  CAUSE_EXPLICIT,
  CAUSE_IDLE,
  CAUSE_FRAGMENTATION, /* follows an explicit one that left much waste */
  CAUSE_COMPACTION,    /* the blocks are running out long before the bytes */
  CAUSE_SLIDING,       /* the free blocks are too scattered */
  CAUSE_EXHAUSTION,
  CAUSE_SNAPSHOT,
} CollectionCause;

typedef struct Pacer {
  HeapSettings settings;
  int64_t started_ns;
  int64_t pause_target_ns;     /* what pauses are planned for: less than the goal, as they vary */
  size_t free_bytes;           /* of the heap's limit, after the last collection */
  size_t block_limit_bytes;    /* a little above the heap's, for what dense blocks leave empty */
  size_t nursery_bytes;        /* eden is collected at this size */
  size_t copy_reserve_bytes;   /* of spare blocks, which eden leaves for the next pause */
  size_t old_limit_bytes;      /* the old blocks are collected before they pass this */
  size_t metadata_limit_bytes; /* or when metadata reaches this, as classes may have died */
} Pacer;

extern Pacer pacer;

void pacer_init(HeapSettings settings);
CollectionPlan pacer_plan(CollectionCause cause, int64_t now_ns);
/* How many more bytes of blocks the program may take. */
size_t pacer_block_room_bytes(void);
/* Resizes the generations after a collection that took `busy_ns` of the collecting thread's CPU. */
void pacer_update(const CollectionPlan *plan, const CollectionOutcome *outcome, size_t eden_bytes,
                  int64_t busy_ns);
/* How much may be resident before the next full collection. */
size_t pacer_resident_bytes(void);

/* If so, the old generation needs no marking cycle. */
bool pacer_full_fits_goal(void);
/* Whether a marking must begin now to end in time, if `more_bytes` are about to become old. */
bool pacer_marking_is_due(size_t more_bytes);
/* The same, by the bytes of the old objects alone. */
bool pacer_objects_have_grown(size_t more_bytes);
/* By how much the old generation may grow during a marking that begins now. */
size_t pacer_runway_bytes(void);
/* A marking has found `live_bytes` in `busy_ns` of work, while the old generation grew by
 * `grown_bytes`. */
void pacer_note_marking(size_t live_bytes, size_t grown_bytes, int64_t busy_ns);
/* These phases of a cycle have ended, so limits are set anew for what they have freed. */
void pacer_note_sweep(void);
void pacer_note_evacuation(void);
/* How much work on candidates (trace/candidates.h) fits in a pause that collects so much eden. */
size_t pacer_candidate_work(size_t eden_bytes);
