/* Depth first, which puts an object's copy next to its parent's. What waits on the stack is chosen
 * to hide cache misses. For an object to be copied it is the slot, and the object is prefetched
 * meanwhile. An object to be marked needs only its side bit; it then passes through a short queue,
 * prefetched, before it is read.
 *
 * Every collection starts on one thread, without atomic instructions. If it goes on for long it
 * calls in the crew, and switches to a second copy of the same loop that has them. Threads then
 * race to copy an object, and the one whose forwarding header lands first wins. */
#include "heap/tracer.h"

#include "base/stats.h"
#include "heap/crew.h"
#include "heap/holes.h"
#include "heap/references.h"
#include "heap/scan.h"

#include <string.h>

enum {
  SLICE_SLOTS = 64,      /* longer runs of slots are halved */
  QUEUE_LENGTH = 8,      /* marked objects being prefetched */
  TASKS_PER_ROUND = 512, /* between offers to share */
  ROUNDS_ALONE = 48,     /* before helpers are worth waking */
  CACHE_LINE_PAIR = 128,
};

/* A task is an address, with its kind in the low bits; a run's length is above the address. */
enum { TASK_SLOT, TASK_OBJECT, TASK_RUN, TASK_CARDS, TASK_KIND_MASK = 3, TASK_COUNT_SHIFT = 35 };
#define MAX_RUN_SLOTS ((size_t)1 << (63 - TASK_COUNT_SHIFT))

_Static_assert(HEAP_LIMIT <= (Task)1 << TASK_COUNT_SHIFT, "an address fits below the count");

typedef struct Tracer {
  _Alignas(CACHE_LINE_PAIR) TaskStack tasks;
  HoleAllocator young, old;
  size_t aged_bytes, promoted_bytes;
  /* Marked bytes are added to their block when marking moves on to another. */
  uintptr_t marked_block_number;
  size_t marked_bytes;
  TaskStack discovered;
} Tracer;

/* An object's header as one word, which threads can race for. */
typedef union Header {
  uint64_t word;
  struct {
    uint32_t shape, flags;
  };
} Header;

static Tracer tracers[CREW_MAX_SIZE];
static Tracer *const leader = &tracers[0];
static int tracer_count = 1;
static Plan plan;
static int rounds_alone;

STAT(parallel_collections, "heap", "collections in parallel");
STAT(failed_copies, "heap", "objects left in place for lack of room");

/* ---- Finding references ---- */

static ALWAYS_INLINE void mark(Tracer *tracer, Object *object, bool is_parallel) {
  if (starts_test(object)) return;
  if (!is_parallel)
    starts_set(object);
  else if (!starts_claim(object))
    return;
  tasks_push(&tracer->tasks, (Task)(uintptr_t)object | TASK_OBJECT);
}

static ALWAYS_INLINE Object *slot_target(const Ref *slot) {
  return (Object *)((uintptr_t)slot->bits << REF_SHIFT);
}

static ALWAYS_INLINE void visit_slot(Tracer *tracer, Ref *slot, bool is_parallel) {
  Object *target = slot_target(slot);
  Fate fate = fate_of(target);
  if (fate >= FATE_COPY_OLD) {
    __builtin_prefetch(target, 1);
    tasks_push(&tracer->tasks, (Task)(uintptr_t)slot | TASK_SLOT);
  } else if (fate != FATE_NONE) {
    if (UNLIKELY(fate == FATE_MARK_YOUNG)) card_mark(slot);
    mark(tracer, target, is_parallel);
  }
}

/* Backward, so that the first comes off the stack first. */
static ALWAYS_INLINE void visit_slots(Tracer *tracer, Ref *first, size_t count, bool is_parallel) {
  for (Ref *slot = first + count; slot > first;) visit_slot(tracer, --slot, is_parallel);
}

static NOINLINE void defer_run(Tracer *tracer, Ref *first, size_t count) {
  while (count > 0) {
    size_t part = MIN(count, MAX_RUN_SLOTS);
    count -= part;
    tasks_push(&tracer->tasks,
               (Task)part << TASK_COUNT_SHIFT | (uintptr_t)(first + count) | TASK_RUN);
  }
}

static ALWAYS_INLINE void visit_run(Tracer *tracer, Ref *first, size_t count, bool is_parallel) {
  for (; count > SLICE_SLOTS; count /= 2) defer_run(tracer, first + count / 2, count - count / 2);
  visit_slots(tracer, first, count, is_parallel);
}

/* What the rarer kinds of instance have beyond their fields. */
static NOINLINE void scan_extras(Tracer *tracer, Object *object, const Shape *shape) {
  if (shape->kind == SHAPE_EXTENDED) {
    defer_run(tracer, &FIELD_AT(Ref, object, shape->instance_bytes),
              ((ExtendedObject *)object)->tail_ref_count);
  } else if (fate_of(slot_target(referent_slot(object))) != FATE_NONE) {
    if (reference_may_clear(&plan, object, shape))
      tasks_push(&tracer->discovered, (uintptr_t)object);
    else
      visit_slot(tracer, referent_slot(object), true);
  }
}

static ALWAYS_INLINE void scan(Tracer *tracer, Object *object, const Shape *shape,
                               bool is_parallel) {
  if (shape->kind == SHAPE_PRIMITIVE_ARRAY) return;
  if (shape->keeper && plan.is_full) mark(tracer, shape->keeper, is_parallel);
  if (shape->kind == SHAPE_REFERENCE_ARRAY) {
    visit_run(tracer, ELEMENTS(Ref, object), (size_t)array_length(object), is_parallel);
    return;
  }
  if (UNLIKELY(shape->kind != SHAPE_INSTANCE)) scan_extras(tracer, object, shape);
  const RefRun *runs = shape->runs;
  for (uint32_t i = shape->run_count; i-- > 0;)
    visit_slots(tracer, &FIELD_AT(Ref, object, runs[i].offset), runs[i].count, is_parallel);
}

/* ---- Marking ---- */

static ALWAYS_INLINE void flush_marked_bytes(Tracer *tracer, bool is_parallel) {
  if (!tracer->marked_bytes) return;
  Block *block = block_of((void *)(tracer->marked_block_number << BLOCK_SHIFT));
  uint32_t marked_bytes = block->is_large ? 0 : (uint32_t)tracer->marked_bytes;
  if (is_parallel)
    __atomic_fetch_add(&block->used_bytes, marked_bytes, __ATOMIC_RELAXED);
  else
    block->used_bytes += marked_bytes;
  tracer->marked_bytes = 0;
}

static ALWAYS_INLINE void scan_marked(Tracer *tracer, Object *object, bool is_parallel) {
  const Shape *shape = object_shape(object);
  uintptr_t block_number = (uintptr_t)object >> BLOCK_SHIFT;
  if (block_number != tracer->marked_block_number) {
    flush_marked_bytes(tracer, is_parallel);
    tracer->marked_block_number = block_number;
  }
  tracer->marked_bytes += shaped_size_bytes(object, shape);
  scan(tracer, object, shape, is_parallel);
}

/* ---- Copying ---- */

static ALWAYS_INLINE Header load_header(const Object *object) {
  return (Header){__atomic_load_n((const uint64_t *)object, __ATOMIC_RELAXED)};
}

/* Whoever loses needs only the winner's address, so this orders nothing. */
static ALWAYS_INLINE bool replace_header(Object *object, Header *seen, Header header,
                                         bool is_parallel) {
  if (is_parallel)
    return __atomic_compare_exchange_n((uint64_t *)object, &seen->word, header.word, false,
                                       __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  *(uint64_t *)object = header.word;
  return true;
}

static ALWAYS_INLINE Object *settled_address(Object *object, Header header) {
  return header.flags & FLAG_FORWARDED ? slot_target(&(Ref){header.shape}) : object;
}

static NOINLINE Object *leave_in_place(Tracer *tracer, Object *object, Header seen) {
  Header staying = seen;
  staying.flags |= FLAG_STAYS;
  if (!replace_header(object, &seen, staying, true)) return settled_address(object, seen);
  mark(tracer, object, true);
  return object;
}

/* Most objects are a few words. Two pieces that overlap copy those without a loop. */
static ALWAYS_INLINE void copy_words(void *to, const void *from, size_t size_bytes) {
  char *target = __builtin_assume_aligned(to, OBJECT_ALIGNMENT);
  const char *source = __builtin_assume_aligned(from, OBJECT_ALIGNMENT);
  size_bytes = align_down(size_bytes, OBJECT_ALIGNMENT);
  if (LIKELY(size_bytes - 16 <= 16)) {
    memcpy(target, source, 16);
    memcpy(target + size_bytes - 16, source + size_bytes - 16, 16);
  } else if (size_bytes - 32 <= 32) {
    memcpy(target, source, 32);
    memcpy(target + size_bytes - 32, source + size_bytes - 32, 32);
  } else {
    memcpy(target, source, size_bytes);
  }
}

static ALWAYS_INLINE Object *evacuate(Tracer *tracer, Object *object, bool stays_young,
                                      bool is_parallel) {
  Header header = load_header(object);
  if (header.flags & (FLAG_FORWARDED | FLAG_STAYS)) return settled_address(object, header);
  const Shape *shape = meta_address(header.shape);
  size_t size_bytes = shaped_size_bytes(object, shape);
  HoleAllocator *allocator = stays_young ? &tracer->young : &tracer->old;
  Object *copy = holes_allocate(allocator, size_bytes);
  if (UNLIKELY(!copy)) {
    stat_add(&failed_copies, 1);
    return leave_in_place(tracer, object, header);
  }

  copy_words(copy, object, size_bytes);
  Header forwarding = {.shape = ref_encode(copy).bits, .flags = FLAG_FORWARDED};
  if (UNLIKELY(!replace_header(object, &header, forwarding, is_parallel))) {
    holes_undo(allocator, copy, size_bytes);
    return settled_address(object, header);
  }
  starts_set(copy);
  *(stays_young ? &tracer->aged_bytes : &tracer->promoted_bytes) += size_bytes;
  scan(tracer, copy, shape, is_parallel);
  return copy;
}

static ALWAYS_INLINE void update_slot(Tracer *tracer, Ref *slot, bool is_parallel) {
  Object *target = slot_target(slot);
  bool stays_young = fate_of(target) == FATE_COPY_YOUNG;
  *slot = ref_encode(evacuate(tracer, target, stays_young, is_parallel));
  /* Cheaper than asking whether the slot is old. */
  if (stays_young) card_mark(slot);
}

/* ---- Cards ---- */

typedef struct DirtyRange {
  Tracer *tracer;
  char *from, *to;
} DirtyRange;

/* An old Reference holds its referent strongly here; only a full collection clears it. */
static ALWAYS_INLINE void visit_dirty_slots(Ref *first, size_t count, void *context) {
  const DirtyRange *range = context;
  Ref *from = MAX(first, (Ref *)range->from), *to = MIN(first + count, (Ref *)range->to);
  if (from < to) visit_run(range->tracer, from, (size_t)(to - from), true);
}

static void scan_dirty_range(const Block *block, DirtyRange range) {
  if (block->is_large) {
    object_visit_slots(block_large_object(block), visit_dirty_slots, &range);
    return;
  }
  const Object *straddling = starts_previous(range.from);
  FOR_EACH_START(object, straddling ? (char *)straddling : range.from, range.to) {
    object_visit_slots(object, visit_dirty_slots, &range);
  }
}

static NOINLINE void scan_cards(Tracer *tracer, char *memory) {
  Block *block = block_of(memory);
  uint8_t *cards = card_of(memory);
  for (size_t end = CARDS_PER_BLOCK; end > 0; end--) {
    size_t first = end;
    while (first > 0 && cards[first - 1]) cards[--first] = 0;
    if (first == end) continue;
    scan_dirty_range(block,
                     (DirtyRange){tracer, memory + first * CARD_BYTES, memory + end * CARD_BYTES});
    end = first + 1;
  }
  if (block->awaits_scan) block_pool_note_scanned(block);
}

/* ---- The loop ---- */

/* Does a bounded number of tasks. */
static ALWAYS_INLINE void work_round(Tracer *tracer, bool is_parallel) {
  Object *queue[QUEUE_LENGTH];
  unsigned head = 0, tail = 0;
  for (int left = TASKS_PER_ROUND;;) {
    bool has_task = left > 0 && tracer->tasks.top != tracer->tasks.base;
    if (!has_task || tail - head == QUEUE_LENGTH) {
      if (head == tail) return;
      scan_marked(tracer, queue[head++ % QUEUE_LENGTH], is_parallel);
      continue;
    }
    left--;
    Task task = *--tracer->tasks.top;
    if ((task & TASK_KIND_MASK) == TASK_SLOT) {
      update_slot(tracer, (Ref *)task, is_parallel);
    } else if ((task & TASK_KIND_MASK) == TASK_OBJECT) {
      __builtin_prefetch(queue[tail++ % QUEUE_LENGTH] = (Object *)(task - TASK_OBJECT));
    } else if ((task & TASK_KIND_MASK) == TASK_RUN) {
      Ref *first = (Ref *)((task - TASK_RUN) % ((Task)1 << TASK_COUNT_SHIFT));
      visit_run(tracer, first, task >> TASK_COUNT_SHIFT, is_parallel);
    } else {
      scan_cards(tracer, (char *)(task - TASK_CARDS));
    }
  }
}

static NOINLINE void work_round_alone(Tracer *tracer) { work_round(tracer, false); }

static NOINLINE void work_in_crew(Tracer *tracer) {
  while (tasks_count(&tracer->tasks) > 0) {
    crew_share(&tracer->tasks);
    work_round(tracer, true);
  }
}

static void serve(int member) {
  for (;;) {
    crew_await_tasks(&tracers[member].tasks);
    work_in_crew(&tracers[member]);
  }
}

void tracer_drain(void) {
  while (tasks_count(&leader->tasks) > 0) {
    /* A long list is no work for a crew, and leaves the stack shallow. */
    bool is_worth_sharing = rounds_alone++ >= ROUNDS_ALONE && tasks_count(&leader->tasks) >= 4;
    if (is_worth_sharing && (tracer_count = crew_muster(serve)) > 1) {
      stat_add(&parallel_collections, 1);
      do work_in_crew(leader);
      while (crew_await_tasks_or_end(&leader->tasks));
      rounds_alone = 0;
    } else {
      work_round_alone(leader);
    }
  }
}

/* ---- For the collecting thread ---- */

void tracer_begin(const Collection *collection) {
  plan = collection->plan;
  rounds_alone = 0;
  for (Tracer *tracer = tracers; tracer < tracers + CREW_MAX_SIZE; tracer++) {
    tracer->young.pool = &survivor_pool;
    tracer->old.pool = &old_pool;
  }
}

void tracer_pin(Object *object) {
  if (fate_of(object) >= FATE_COPY_OLD)
    leave_in_place(leader, object, load_header(object));
  else
    mark(leader, object, false);
}

Object *tracer_object(Object *object) {
  Fate fate = fate_of(object);
  if (fate >= FATE_COPY_OLD) return evacuate(leader, object, fate == FATE_COPY_YOUNG, false);
  if (fate != FATE_NONE) mark(leader, object, false);
  return object;
}

void tracer_cards(Block *block) {
  block->awaits_scan = block->generation == GENERATION_OLD && !block->is_large;
  tasks_push(&leader->tasks, (Task)(uintptr_t)block_memory(block) | TASK_CARDS);
}

Object *tracer_take_discovered(void) {
  for (Tracer *tracer = tracers; tracer < tracers + tracer_count; tracer++)
    if (tasks_count(&tracer->discovered) > 0) return (Object *)*--tracer->discovered.top;
  return NULL;
}

void tracer_end(Outcome *outcome) {
  for (Tracer *tracer = tracers; tracer < tracers + tracer_count; tracer++) {
    flush_marked_bytes(tracer, false);
    holes_retire(&tracer->young);
    holes_retire(&tracer->old);
    outcome->aged_bytes += tracer->aged_bytes;
    outcome->promoted_bytes += tracer->promoted_bytes;
    tracer->aged_bytes = tracer->promoted_bytes = 0;
    tasks_shrink(&tracer->tasks);
    tasks_shrink(&tracer->discovered);
  }
}
