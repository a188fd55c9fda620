/* The garbage-collected heap, as the rest of the VM uses it. The collector is generational, and
 * moves objects in short pauses. It marks a large old generation while the program runs. It knows
 * nothing of classes or threads but their Shape and what it asks through host.h. Any thread may
 * call these functions. The sub-folders implement them:
 *
 *   space/   the heap's blocks, and allocation within them
 *   trace/   one collection, in a pause
 *   mark/    marking and sweeping beside the program
 *   policy/  allocation for the program, and when to collect */
#pragma once

#include "heap/object.h"

/* A thread's allocation buffer. It is already zeroed, so compiled code bumps `next` and writes the
 * shape and the length. All zero is a valid, empty buffer. */
typedef struct Allocator {
  char *next;
  char *end;
  uint64_t retired_bytes; /* all that the thread has allocated, plus this buffer's rest */
  uint32_t buffer_bytes;  /* the size of this buffer; the next is larger */
  /* While this is set, a full heap goes past its limit instead of refusing. Deoptimization sets it
   * for objects that the program has made already, and that the optimizer had kept out of the
   * heap. */
  bool may_exceed_limit;
} Allocator;

enum { DEFAULT_PAUSE_GOAL_MS = 10 };

typedef struct HeapSettings {
  size_t initial_bytes; /* -Xms, or 0 */
  size_t max_bytes;
  bool has_default_max; /* so it may be lowered, if the process lacks the address space */
  /* References are cleared only by heap_collect or for lack of memory, so that what a program does
   * never depends on when collections happen. */
  bool repeatable_references;
  uint32_t pause_goal_ms; /* 0 for the default */
} HeapSettings;

/* The offsets of the fields of java.lang.ref.Reference and SoftReference. */
typedef struct ReferenceLayout {
  uint32_t referent, discovered, next, timestamp;
  int64_t *clock;
} ReferenceLayout;

/* Call this once the address ranges (base/os/address_space.h) have been reserved. */
void heap_init(HeapSettings settings);
/* Called before the first Reference is allocated. */
void heap_set_reference_layout(ReferenceLayout layout);

/* These may run a GC. They return a zeroed object with its header filled in, or NULL if there is no
 * room even with all soft references cleared. `length` is not negative. */
Object *heap_new_instance(Allocator *allocator, const Shape *shape);
Object *heap_new_array(Allocator *allocator, const Shape *shape, int32_t length);
/* A fixed object is old from birth and never moves, so metadata and compiled code may point at or
 * into it. It is still collected. */
Object *heap_new_fixed_array(Allocator *allocator, const Shape *shape, int32_t length);
Object *heap_new_fixed_extended(Allocator *allocator, const Shape *shape, uint32_t tail_ref_count,
                                uint32_t size_bytes);
/* Cuts a primitive array that no other thread knows to `length`, and takes the rest back. False,
 * with nothing done, unless it is the last object in the buffer. */
bool heap_shorten_array(Allocator *allocator, Object *array, int32_t length);
/* Gives up the rest of a buffer: at a thread's exit, and for every thread before a collection. */
void heap_retire(Allocator *allocator);
/* As refs_move, for a part of a long copy. It takes longer, but leaves less for the next pause. */
void heap_move_many_refs(Ref *to, const Ref *from, size_t count);

/* Gives the free blocks back to the system, for when the VM is about to need much other memory. */
void heap_give_back_spare(void);

/* A full collection, as for System.gc(). */
void heap_collect(void);
/* The same for a tool. Logs and beans name `cause`, which must last. */
void heap_collect_because(const char *cause);
/* Collections for the sake of class metadata, of which dead classes take far more than of the heap.
 * The second is the last resort, as soft references may be all that keeps a loader alive. */
void heap_collect_if_metadata_grew(void);
void heap_collect_clearing_soft_references(void);

/* Visits every object, some dead ones among them. The world is stopped. */
typedef void ObjectVisitor(Object *object, void *context);
void heap_walk(ObjectVisitor *visit, void *context);

typedef struct CollectionRecord {
  uint64_t id;     /* the number of collections before it */
  uint64_t number; /* among those of its kind, from 1 */
  bool is_full;    /* it has freed old objects too: a full collection, or the end of a marking */
  int64_t start_ns, end_ns; /* by os_monotonic_ns */
  size_t eden_bytes;        /* before it, as every collection leaves eden empty */
  size_t held_before_bytes, held_after_bytes;
  size_t survivor_before_bytes, survivor_after_bytes; /* the parts of those that are still young */
  const char *cause;
} CollectionRecord;

typedef struct HeapUsage {
  size_t used_bytes, committed_bytes, max_bytes;
  uint64_t minor_count, full_count;
  int64_t minor_ns, full_ns, longest_pause_ns;
  CollectionRecord last_minor, last_full;
  size_t held_bytes;     /* the part of used_bytes that has survived a collection */
  size_t survivor_bytes; /* the part of that which is still young */
  size_t peak_old_bytes, peak_survivor_bytes, peak_eden_bytes;
  size_t nursery_bytes, old_limit_bytes; /* a minor and a full collection are due at these sizes */
} HeapUsage;

HeapUsage heap_usage(void);
typedef enum HeapPart { HEAP_EDEN, HEAP_SURVIVORS, HEAP_OLD } HeapPart;
void heap_reset_peak(HeapPart part);

/* From now on `listener` is called at the end of each collection, while the world is stopped. */
typedef void CollectionListener(const CollectionRecord *record);
void heap_add_collection_listener(CollectionListener *listener);
/* Unless it is NULL, this is told of each object that starts an allocation buffer or fits in none.
 * That is a sample of all objects, by their size. It must not allocate. */
typedef void AllocationSampler(Allocator *allocator, const Object *object);
extern AllocationSampler *_Atomic heap_allocation_sampler;
