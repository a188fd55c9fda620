/* The collector's tracing loop, which marks or copies each reachable object, as the Fate of its
 * block says. It goes depth first, which puts an object's copy next to its parent's. The tasks on
 * its stack are chosen to hide cache misses. For an object to be copied the task is the slot, and
 * the object is prefetched meanwhile. An object to be marked needs only its mark bit; it then
 * passes through a short queue, prefetched, before it is read.
 *
 * Every collection starts on one thread, without atomic instructions. If it goes on for long it
 * wakes the GC workers, and switches to a second copy of the same loop that has them. Threads then
 * race to copy an object, and the one whose forwarding header lands first wins. */
#include "heap/trace/tracer.h"

#include "base/stats.h"
#include "heap/scan.h"
#include "heap/space/cards.h"
#include "heap/space/holes.h"
#include "heap/space/packer.h"
#include "heap/space/rescans.h"
#include "heap/trace/candidates.h"
#include "heap/trace/references.h"
#include "heap/trace/workers.h"

enum {
  SLICE_SLOTS = 64,       /* longer runs of slots are halved */
  QUEUE_LENGTH = 8,       /* marked objects being prefetched */
  MARKED_CACHE_SIZE = 64, /* blocks whose marked bytes a thread adds up on its own */
  TASKS_PER_ROUND = 512,  /* between offers to share */
  ROUNDS_ALONE = 48,      /* before helpers are worth waking */
  BULK_TASK_WEIGHT = 8,   /* a block's cards count as so many tasks of a round */
  SEARCH_BLOCKS = 2048,   /* whose cards one task searches */
  MIN_SHARED_SEARCHES = 16,
  CACHE_LINE_PAIR = 128,
  /* The quick paths push without looking, as room for all that they can push is made ahead. */
  MAX_PUSHES_PER_SCAN = SLICE_SLOTS + 1,
  MAX_PUSHES_PER_ROUND = (TASKS_PER_ROUND + QUEUE_LENGTH) * MAX_PUSHES_PER_SCAN,
};

/* TASK_CARDS scans a block's dirty cards. With a length, it searches so many blocks for some. */
enum { TASK_SLOT, TASK_OBJECT, TASK_RUN, TASK_CARDS };

_Static_assert(32 + MAX_REF_SHIFT <= TASK_LENGTH_SHIFT, "an address fits below the length");

typedef struct MarkedBytes {
  uint32_t block_number;
  uint32_t marked_bytes;
} MarkedBytes;

typedef struct Tracer {
  _Alignas(CACHE_LINE_PAIR) TaskStack tasks;
  HoleAllocator young, old;
  TaskStack discovered;
  TaskStack dirty_blocks; /* the TASK_CARDS that its searches have found */
  TaskStack remembered;   /* slots that point into candidates */
  MarkedBytes marked[MARKED_CACHE_SIZE];
} Tracer;

/* A Tracer as the inner loops hold it: in registers, with a copy of its stack's top. */
typedef struct Walk {
  Tracer *tracer;
  Task *top;
  const uint8_t *fates;
  bool is_parallel;
} Walk;

/* An object's header as one word, which threads can race for. */
typedef union Header {
  uint64_t word;
  struct {
    uint32_t shape, flags;
  };
} Header;

static Tracer tracers[MAX_GC_WORKERS];
static Tracer *const leader = &tracers[0];
static int tracer_count = 1;
static CollectionPlan plan;
static size_t max_unpacked_bytes; /* larger copies are packed end to end, across blocks */
static int rounds_alone;

STAT(parallel_collections, "heap", "times that helper threads joined a collection");
STAT(failed_copies, "heap", "objects left in place for lack of room");

static ALWAYS_INLINE Walk begin_walk(Tracer *tracer, bool is_parallel) {
  tasks_reserve(&tracer->tasks, MAX_PUSHES_PER_ROUND);
  return (Walk){tracer, tracer->tasks.top, space.fates, is_parallel};
}

static ALWAYS_INLINE Tracer *end_walk(const Walk *walk) {
  walk->tracer->tasks.top = walk->top;
  return walk->tracer;
}

/* After a slow path, which may have moved the stack. */
static ALWAYS_INLINE void resume_walk(Walk *walk) {
  *walk = begin_walk(walk->tracer, walk->is_parallel);
}

/* ---- Finding references ---- */

static ALWAYS_INLINE void mark(Walk *walk, Object *object) {
  if (walk->is_parallel ? !starts_test(object) && starts_claim(object) : starts_claim_alone(object))
    *walk->top++ = (Task)(uintptr_t)object | TASK_OBJECT;
}

static ALWAYS_INLINE Object *slot_target(const Ref *slot) {
  return (Object *)((uintptr_t)slot->bits << ref_shift());
}

static ALWAYS_INLINE Fate target_fate(const Walk *walk, const Object *target) {
  return walk->fates[(uintptr_t)target >> BLOCK_SHIFT];
}

static COLD void remember(Tracer *tracer, Ref *slot) {
  tasks_push(&tracer->remembered, (uintptr_t)slot);
}

static ALWAYS_INLINE void visit_slot(Walk *walk, Ref *slot) {
  Object *target = slot_target(slot);
  Fate fate = target_fate(walk, target);
  if (fate == FATE_NONE) return; /* its block is not being collected */
  if (fate >= FATE_COPY_OLD) {   /* either of the two fates that copy */
    prefetch_to_write(target);
    *walk->top++ = (Task)(uintptr_t)slot | TASK_SLOT;
  } else if (UNLIKELY(fate == FATE_REMEMBER)) {
    remember(walk->tracer, slot);
  } else {
    if (UNLIKELY(fate == FATE_MARK_YOUNG)) card_mark(slot);
    mark(walk, target);
  }
}

/* Slots are visited backward, so that the first comes off the stack first. */
static ALWAYS_INLINE void visit_slice(Walk *walk, Ref *first, size_t count) {
  for (Ref *slot = first + count; slot > first;) visit_slot(walk, --slot);
}

static ALWAYS_INLINE void visit_masked(Walk *walk, Object *object, uint64_t slot_mask) {
  while (slot_mask > 1) { /* bit n is a reference at offset 4n, and bit 0 marks the mask as valid */
    unsigned index = 63 ^ (unsigned)__builtin_clzl(slot_mask);
    slot_mask ^= UINT64_C(1) << index;
    visit_slot(walk, (Ref *)object + index);
  }
}

static void defer_run(Tracer *tracer, Ref *first, size_t count) {
  tasks_push_slots(&tracer->tasks, TASK_RUN, first, count);
}

static ALWAYS_INLINE void visit_run(Tracer *tracer, Ref *first, size_t count, bool is_parallel) {
  for (; count > SLICE_SLOTS; count /= 2) defer_run(tracer, first + count / 2, count - count / 2);
  Walk walk = begin_walk(tracer, is_parallel);
  visit_slice(&walk, first, count);
  end_walk(&walk);
}

/* Whether the trace passes over this Reference's referent, for now. */
static bool discover(Tracer *tracer, Object *reference, const Shape *shape) {
  if (!is_condemned(slot_target(referent_slot(reference))) ||
      !reference_may_clear(&plan, reference, shape))
    return false;
  tasks_push(&tracer->discovered, (uintptr_t)reference);
  return true;
}

static NOINLINE void scan_slowly(Tracer *tracer, Object *object, const Shape *shape) {
  if (shape->kind == SHAPE_REFERENCE_ARRAY)
    defer_run(tracer, ELEMENTS(Ref, object), (size_t)array_length(object));
  else if (shape->kind == SHAPE_EXTENDED)
    defer_run(tracer, &FIELD_AT(Ref, object, shape->instance_bytes),
              ((ExtendedObject *)object)->tail_ref_count);
  else if (shape_is_reference(shape) && !discover(tracer, object, shape))
    defer_run(tracer, referent_slot(object), 1);
  for (uint32_t i = shape->run_count; i-- > 0;)
    defer_run(tracer, &FIELD_AT(Ref, object, shape->runs[i].offset), shape->runs[i].count);
}

static ALWAYS_INLINE void scan(Walk *walk, Object *object, const Shape *shape, uint64_t slot_mask) {
  if (UNLIKELY(shape->keep_alive != NULL) && plan.is_full) mark(walk, shape->keep_alive);
  if (LIKELY(slot_mask)) { /* a small plain instance */
    visit_masked(walk, object, slot_mask);
  } else if (shape->kind == SHAPE_REFERENCE_ARRAY && array_length(object) <= SLICE_SLOTS) {
    visit_slice(walk, ELEMENTS(Ref, object), (size_t)array_length(object));
  } else if (shape->kind != SHAPE_PRIMITIVE_ARRAY) {
    scan_slowly(end_walk(walk), object, shape);
    resume_walk(walk);
  }
}

/* ---- Marking ---- */

static void flush_marked_bytes(MarkedBytes *entry) {
  if (entry->marked_bytes == 0) return;
  Block *block = block_of((void *)((uintptr_t)entry->block_number << BLOCK_SHIFT));
  __atomic_fetch_add(&block->used_bytes, entry->marked_bytes, __ATOMIC_RELAXED);
  entry->marked_bytes = 0;
}

static ALWAYS_INLINE void count_marked(Walk *walk, const Object *object, uint32_t size_bytes) {
  if (!walk->is_parallel) {
    block_of(object)->used_bytes += size_bytes;
    return;
  }
  uint32_t block_number = (uint32_t)((uintptr_t)object >> BLOCK_SHIFT);
  MarkedBytes *entry = &walk->tracer->marked[block_number % MARKED_CACHE_SIZE];
  if (entry->block_number != block_number) {
    flush_marked_bytes(entry);
    entry->block_number = block_number;
  }
  entry->marked_bytes += size_bytes;
}

static ALWAYS_INLINE void scan_marked(Walk *walk, Object *object) {
  const Shape *shape = object_shape(object);
  uint64_t slot_mask = shape->slot_mask;
  if (LIKELY(slot_mask)) {
    count_marked(walk, object, (uint32_t)padded_bytes(shape->instance_bytes));
  } else if (!block_of(object)->is_large) {
    size_t size_bytes = padded_bytes(shaped_size_bytes(object, shape));
    if (UNLIKELY(crosses_blocks(object, size_bytes)))
      packer_count(object, size_bytes);
    else
      count_marked(walk, object, (uint32_t)size_bytes);
  }
  scan(walk, object, shape, slot_mask);
}

/* ---- Copying ---- */

static ALWAYS_INLINE Header load_header(const Object *object) {
  return (Header){__atomic_load_n((const uint64_t *)object, __ATOMIC_RELAXED)};
}

/* A thread that loses the race needs only the winner's address, so the exchange can be relaxed. */
static ALWAYS_INLINE bool replace_header(const Walk *walk, Object *object, Header seen,
                                         Header header) {
  if (walk->is_parallel)
    return __atomic_compare_exchange_n((uint64_t *)object, &seen.word, header.word, false,
                                       __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  *(uint64_t *)object = header.word;
  return true;
}

static ALWAYS_INLINE Object *final_address(Object *object, Header header) {
  return header.flags & FLAG_FORWARDED ? slot_target(&(Ref){header.shape}) : object;
}

static ALWAYS_INLINE Object *leave_in_place(Walk *walk, Object *object, Header seen) {
  Header staying = seen;
  staying.flags |= FLAG_STAYS;
  if (!replace_header(walk, object, seen, staying))
    return final_address(object, load_header(object));
  mark(walk, object);
  return object;
}

/* Most objects are a few words. Two pieces that overlap copy those without a loop. */
static ALWAYS_INLINE void copy_words(void *to, const void *from, size_t size_bytes) {
  char *target = __builtin_assume_aligned(to, OBJECT_ALIGNMENT);
  const char *source = __builtin_assume_aligned(from, OBJECT_ALIGNMENT);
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

static ALWAYS_INLINE Object *evacuate(Walk *walk, Object *object, HoleAllocator *allocator) {
  Header header = load_header(object);
  if (header.flags & (FLAG_FORWARDED | FLAG_STAYS)) return final_address(object, header);
  const Shape *shape = meta_address(header.shape);
  uint64_t slot_mask = shape->slot_mask;
  size_t size_bytes =
      padded_bytes(LIKELY(slot_mask) ? shape->instance_bytes : shaped_size_bytes(object, shape));
  bool is_packed = UNLIKELY(!slot_mask && size_bytes > max_unpacked_bytes);
  Object *copy = is_packed ? packer_allocate(size_bytes) : holes_allocate(allocator, size_bytes);
  if (UNLIKELY(!copy)) {
    stat_add(&failed_copies, 1);
    return leave_in_place(walk, object, header);
  }

  copy_words(copy, object, size_bytes);
  Header forwarding = {.shape = ref_encode(copy).bits, .flags = FLAG_FORWARDED};
  if (UNLIKELY(!replace_header(walk, object, header, forwarding))) {
    if (!is_packed) holes_undo(allocator, copy, size_bytes);
    return final_address(object, load_header(object));
  }
  starts_set(copy);
  if (is_packed) packer_count(copy, size_bytes);
  scan(walk, copy, shape, slot_mask);
  return copy;
}

static ALWAYS_INLINE void update_slot(Walk *walk, Ref *slot) {
  Object *target = slot_target(slot);
  HoleAllocator *allocator = &walk->tracer->old;
  if (target_fate(walk, target) == FATE_COPY_YOUNG) {
    allocator = &walk->tracer->young;
    card_mark(slot); /* cheaper than asking whether the slot is old */
  }
  *slot = ref_encode(evacuate(walk, target, allocator));
}

/* ---- Cards ---- */

static bool has_holes(const Block *block) {
  return block->generation == GENERATION_OLD && !block->is_large;
}

typedef struct DirtyRange {
  Tracer *tracer;
  char *from, *to;
} DirtyRange;

/* An old Reference holds its referent strongly here; a marking or a full collection clears it. */
static ALWAYS_INLINE void visit_dirty_slots(Ref *first, size_t count, void *context) {
  const DirtyRange *range = context;
  Ref *from = MAX(first, (Ref *)range->from), *to = MIN(first + count, (Ref *)range->to);
  if (from < to) visit_run(range->tracer, from, (size_t)(to - from), true);
}

static NOINLINE void scan_dirty_part(Object *object, DirtyRange range) {
  object_visit_slots(object, visit_dirty_slots, &range);
}

/* Scans the objects that start in a line. Most are small, and lie wholly in the range. */
static ALWAYS_INLINE void scan_dirty_line(char *line, DirtyRange range) {
  Walk walk = begin_walk(range.tracer, true);
  for (uint32_t bits = *starts_word(line); bits; bits &= bits - 1) {
    Object *object = (Object *)(line + (size_t)__builtin_ctz(bits) * OBJECT_ALIGNMENT);
    const Shape *shape = object_shape(object);
    if (LIKELY(shape->slot_mask && (char *)object + shape->instance_bytes <= range.to)) {
      visit_masked(&walk, object, shape->slot_mask);
    } else if (shape->kind != SHAPE_PRIMITIVE_ARRAY) {
      end_walk(&walk);
      scan_dirty_part(object, range);
      resume_walk(&walk);
    }
  }
  end_walk(&walk);
}

static void scan_dirty_range(const Block *block, DirtyRange range) {
  Object *straddling = starts_nearest(range.from);
  if (straddling && (block->is_large || (char *)straddling < range.from))
    scan_dirty_part(straddling, range);
  for (char *line = range.from; !block->is_large && line < range.to; line += LINE_BYTES)
    scan_dirty_line(line, range);
}

/* Tasks for cards lie together. The next one's memory is fetched while this one is done, and the
 * cards of the one after that. */
static void prefetch_next_cards(const TaskStack *tasks) {
  if (tasks_count(tasks) < 2 || (tasks->top[-1] & tasks->top[-2] & TASK_KIND_MASK) != TASK_CARDS)
    return;
  const char *next = task_address(tasks->top[-1]), *later = task_address(tasks->top[-2]);
  cards_prefetch(next, cards_dirty(next), space.starts);
  prefetch_to_write(card_of(later));
  prefetch_to_write(block_of(later));
  if (space.is_marking) prefetch_to_write(block_notes(block_of(later)));
}

static NOINLINE void scan_cards(Tracer *tracer, char *memory) {
  Block *block = block_of(memory);
  uint64_t dirty = cards_dirty(memory);
  memset(card_of(memory), 0, CARDS_PER_BLOCK);
  prefetch_next_cards(&tracer->tasks);
  if (space.is_marking) rescans_add(block, dirty);
  uint64_t unfetched = dirty;
  for (CardRun run; cards_next_run(block, &dirty, &run);) {
    unfetched = cards_prefetch(memory, unfetched & dirty, space.starts);
    scan_dirty_range(block, (DirtyRange){tracer, run.from, run.to});
  }
  if (has_holes(block)) block_pool_note_scanned(block);
}

static NOINLINE void search_cards(Tracer *tracer, char *first, size_t block_count) {
  for (char *memory = first; memory < first + block_count * BLOCK_BYTES; memory += BLOCK_BYTES) {
    if (state_of(memory) < STATE_OLD || !cards_any_dirty(memory) || is_condemned(memory)) continue;
    Block *block = block_of(memory);
    if (has_holes(block)) /* no copy may go there yet */
      atomic_store_explicit(&block->card_scan, SCAN_AWAITED, memory_order_relaxed);
    tasks_push(&tracer->dirty_blocks, (uintptr_t)memory | TASK_CARDS);
  }
}

/* ---- The loop ---- */

/* Returns how many more tasks it counts as. */
static ALWAYS_INLINE int do_bulk_task(Walk *walk, Task task) {
  Tracer *tracer = end_walk(walk);
  char *address = task_address(task);
  size_t count = task_length(task);
  int weight = 0;
  if ((task & TASK_KIND_MASK) == TASK_RUN) {
    visit_run(tracer, (Ref *)address, count, walk->is_parallel);
  } else if (count == 0) {
    scan_cards(tracer, address);
    weight = BULK_TASK_WEIGHT;
  } else {
    search_cards(tracer, address, count);
    weight = TASKS_PER_ROUND;
  }
  resume_walk(walk);
  return weight;
}

/* Does a bounded number of tasks. */
static ALWAYS_INLINE void work_round(Tracer *tracer, bool is_parallel) {
  Walk walk = begin_walk(tracer, is_parallel);
  Object *queue[QUEUE_LENGTH];
  size_t head = 0, tail = 0;
  for (int left = TASKS_PER_ROUND;;) {
    if (LIKELY(left > 0 && walk.top != tracer->tasks.base)) {
      Task task = *--walk.top;
      left--;
      if ((task & TASK_KIND_MASK) == TASK_SLOT) {
        update_slot(&walk, (Ref *)task);
        continue;
      }
      if (UNLIKELY((task & TASK_KIND_MASK) != TASK_OBJECT)) {
        left -= do_bulk_task(&walk, task);
        continue;
      }
      prefetch(queue[tail++ % QUEUE_LENGTH] = (Object *)(task - TASK_OBJECT));
      if (tail - head < QUEUE_LENGTH) continue;
    } else if (head == tail) {
      break;
    }
    scan_marked(&walk, queue[head++ % QUEUE_LENGTH]);
  }
  end_walk(&walk);
}

static NOINLINE void work_round_alone(Tracer *tracer) { work_round(tracer, false); }

static NOINLINE void work_in_parallel(Tracer *tracer) {
  while (tasks_count(&tracer->tasks) > 0) {
    workers_share(&tracer->tasks);
    work_round(tracer, true);
  }
}

static void worker_loop(int worker) {
  for (;;) {
    workers_await_tasks(&tracers[worker].tasks);
    work_in_parallel(&tracers[worker]);
  }
}

void tracer_drain(void) {
  while (tasks_count(&leader->tasks) > 0) {
    /* A long linked list leaves the stack shallow, and cannot be traced in parallel. */
    bool is_worth_sharing = rounds_alone++ >= ROUNDS_ALONE && tasks_count(&leader->tasks) >= 4;
    if (is_worth_sharing && (tracer_count = workers_start(worker_loop)) > 1) {
      stat_add(&parallel_collections, 1);
      do work_in_parallel(leader);
      while (workers_await_tasks_or_end(&leader->tasks));
      rounds_alone = 0;
    } else {
      work_round_alone(leader);
    }
  }
}

/* ---- For the collecting thread ---- */

void tracer_begin(const Collection *collection) {
  plan = collection->plan;
  max_unpacked_bytes = plan.packs ? MAX_UNPACKED_BYTES : BLOCK_BYTES;
  rounds_alone = 0;
  for (Tracer *tracer = tracers; tracer < tracers + MAX_GC_WORKERS; tracer++) {
    tracer->young.pool = &survivor_pool;
    tracer->old.pool = &old_pool;
  }
}

void tracer_pin(Object *object) {
  Walk walk = begin_walk(leader, false);
  if (fate_of(object) >= FATE_COPY_OLD)
    leave_in_place(&walk, object, load_header(object));
  else if (is_condemned(object))
    mark(&walk, object);
  end_walk(&walk);
}

Object *tracer_object(Object *object) {
  Walk walk = begin_walk(leader, false);
  Fate fate = fate_of(object);
  if (fate >= FATE_COPY_OLD)
    object = evacuate(&walk, object, fate == FATE_COPY_YOUNG ? &leader->young : &leader->old);
  else if (is_condemned(object))
    mark(&walk, object);
  end_walk(&walk);
  return object;
}

void tracer_find_dirty_cards(void) {
  for (Block *first = space.blocks; first < space.end; first += SEARCH_BLOCKS) {
    size_t count = (size_t)MIN(space.end - first, SEARCH_BLOCKS);
    tasks_push(&leader->tasks, task_new(block_memory(first), TASK_CARDS, count));
  }
  bool is_long = tasks_count(&leader->tasks) >= MIN_SHARED_SEARCHES;
  rounds_alone = is_long ? ROUNDS_ALONE : 0;
  tracer_drain();
  rounds_alone = is_long ? ROUNDS_ALONE : 0; /* helpers that are awake are worth using at once */
  for (Tracer *tracer = tracers; tracer < tracers + tracer_count; tracer++)
    tasks_move(&leader->tasks, &tracer->dirty_blocks, SIZE_MAX);
}

Object *tracer_take_discovered(void) {
  for (Tracer *tracer = tracers; tracer < tracers + tracer_count; tracer++)
    if (tasks_count(&tracer->discovered) > 0) return (Object *)*--tracer->discovered.top;
  return NULL;
}

void tracer_end(CollectionOutcome *outcome) {
  for (Tracer *tracer = tracers; tracer < tracers + tracer_count; tracer++) {
    for (int i = 0; i < MARKED_CACHE_SIZE; i++) flush_marked_bytes(&tracer->marked[i]);
    outcome->aged_bytes += holes_retire(&tracer->young);
    outcome->promoted_bytes += holes_retire(&tracer->old);
    tasks_shrink(&tracer->tasks);
    tasks_shrink(&tracer->discovered);
  }
}

void tracer_hand_over_remembered(void) {
  for (Tracer *tracer = tracers; tracer < tracers + tracer_count; tracer++)
    candidates_remember(&tracer->remembered);
}
