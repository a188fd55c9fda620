/* One collection. The heap is generational. A minor collection condemns the young blocks, which
 * means that only their live objects are kept, and finds the references to them from old objects
 * through the card table. A full collection condemns all blocks.
 *
 * Invariant: between collections, if an old object's slot holds a young object, the slot's card is
 * dirty. Young objects' cards mean nothing.
 *
 * Both kinds are the same trace. Each block has a Fate, which says what happens to its live
 * objects:
 *
 *               minor                      full
 *   eden        copy, stay young           copy, become old
 *   survivor    copy, become old           copy, become old
 *   old         a few candidates: copy     mark; copy if the block is sparse
 *   fixed       -                          mark
 *
 * While nearly all young objects survive, as when a program builds up its data, they are marked
 * too, and their blocks become old. That saves the copy, and the room for it.
 *
 * Large objects are marked where others are copied, unless a compaction packs them. An object that
 * can't be copied, because it is pinned or there is no room, stays; its block then joins the
 * generation that it was bound for, with everything around it free. So a collection never fails. */
#pragma once

#include "heap/host.h"
#include "heap/space/space.h"

/* Ordered so that the tracer's tests are single comparisons. */
typedef enum Fate {
  FATE_NONE, /* not condemned; the same goes for null, and for the blocks that take the copies */
  FATE_REMEMBER, /* not condemned yet, but slots that point here are recorded: see candidates.h */
  FATE_MARK_OLD,
  FATE_MARK_YOUNG,
  FATE_COPY_OLD,
  FATE_COPY_YOUNG,
} Fate;

/* A large object has the Fate of its first block. */
static inline Fate fate_of(const void *address) {
  return space.fates[(uintptr_t)address >> BLOCK_SHIFT];
}

static inline void block_set_fate(const Block *block, Fate fate) {
  space.fates[block_number(block)] = fate;
}

static inline bool is_condemned(const void *address) { return fate_of(address) >= FATE_MARK_OLD; }

typedef enum ReferenceClearing {
  CLEAR_NOTHING,
  CLEAR_WEAK,       /* and final and phantom references */
  CLEAR_STALE_SOFT, /* those, and soft references that have long been unused */
  CLEAR_ALL,
} ReferenceClearing;

enum {
  /* Blocks that are fuller than this gain nothing worth a copy. */
  DENSE_BYTES = BLOCK_BYTES / 32 * 31,
  /* Objects up to this size fill a block more densely than that without being packed. */
  MAX_UNPACKED_BYTES = BLOCK_BYTES / 64,
};

/* What a collection is to do. The pacer (heap/policy/pacer.h) decides it. */
typedef struct CollectionPlan {
  bool is_full;
  bool sizes_nursery; /* the program has set it off, so it shows what the nursery costs */
  bool promotes_eden;
  bool promotes_in_place;
  size_t candidate_work; /* how much of the candidates a minor collection empties */
  ReferenceClearing clearing;
  bool keeps_interned;         /* strings that only their table holds */
  int64_t clock_ms;            /* since the start, for SoftReference.clock */
  int64_t soft_lifetime_ms;    /* a soft reference unused for longer is stale */
  uint32_t sparse_bytes;       /* old blocks that hold no more than this are worth emptying */
  size_t evacuation_bytes;     /* but only as many as hold this in all, sparsest first */
  size_t occupied_limit_bytes; /* copies stop here */
  bool packs;                  /* see space/packer.h; this moves large objects too */
  size_t packed_run_bytes;     /* what is packed goes into runs of this length */
  Block *window, *window_end;  /* if set, the old blocks to empty are these, however dense */
  bool poisons;                /* overwrites freed memory, so that a stale pointer shows */
} CollectionPlan;

/* What a collection found and did. */
typedef struct CollectionOutcome {
  size_t young_bytes;        /* young objects before it, without large ones */
  size_t kept_bytes;         /* the part of young_bytes that survived in place */
  size_t aged_bytes;         /* copied, and still young */
  size_t promoted_bytes;     /* copied into old blocks */
  size_t moved_old_bytes;    /* the part of that which a minor collection took from candidates */
  size_t candidate_work;     /* that was done */
  int64_t fixed_ns;          /* spent on roots, tables and the search for cards */
  size_t live_bytes;         /* everything that is left, dead old objects included if minor */
  size_t sparse_waste_bytes; /* free space in old blocks that are at most half full */
} CollectionOutcome;

struct Collection {
  CollectionPlan plan;
  CollectionOutcome outcome;
  /* If this is set, the collection moves nothing, and hands each root to it. */
  ObjectVisitor *observe;
  uint32_t marking;    /* see collection_marking. Unless it is 0, the mark bits say what lives */
  int64_t deadline_ns; /* of an observer, for roots that can wait */
  void *context;
};

/* Runs a collection. The world is stopped, and no allocator has a buffer. */
CollectionOutcome collection_run(CollectionPlan plan);
