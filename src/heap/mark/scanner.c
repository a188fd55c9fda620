/* Marking beside the program. In a large heap both an object and its mark bit miss the cache. So an
 * object is pushed without a look at either, and passes through a short queue in which both are
 * prefetched. A rescan does look first, as nearly all that it meets is marked.
 *
 * The program stores to slots meanwhile. Whichever value the marker reads, the store leaves a dirty
 * card. Nothing else that is read here changes outside a pause. */
#include "heap/mark/scanner.h"

#include "heap/scan.h"
#include "heap/space/cards.h"
#include "heap/space/rescans.h"
#include "heap/space/start_bits.h"
#include "heap/trace/references.h"

enum {
  STEP_TASKS = 2048,
  QUEUE_LENGTH = 16,
  SLICE_SLOTS = 256,   /* longer arrays are halved */
  SLOTS_PER_TASK = 16, /* for the length of a step, scanning so many slots counts as a task */
  TASKS_PER_CARD = CARD_BYTES / sizeof(Ref) / SLOTS_PER_TASK,
};

/* ---- Slots ---- */

/* The target may have been born old since the last pause, and its header must be seen. */
static ALWAYS_INLINE Object *load_slot(const Ref *slot) {
  return ref_decode((Ref){LOAD_ACQUIRE(&slot->bits)});
}

static ALWAYS_INLINE bool holds_old(Scanner *scanner, Ref *slot, const Object *target) {
  BlockState state = state_of(target);
  if (UNLIKELY(state == STATE_CANDIDATE) && ((uintptr_t)slot ^ (uintptr_t)target) >= BLOCK_BYTES)
    tasks_push(&scanner->remembered, (uintptr_t)slot);
  return state >= STATE_OLD;
}

static ALWAYS_INLINE void visit_slot(Scanner *scanner, Ref *slot, bool looks_first) {
  const Object *target = load_slot(slot);
  if (holds_old(scanner, slot, target) && !(looks_first && marks_test(target)))
    tasks_push(&scanner->tasks, (uintptr_t)target | MARK_OBJECT);
}

/* Backward, so that the first comes off the stack first. */
static ALWAYS_INLINE void visit_slots(Scanner *scanner, Ref *first, size_t count,
                                      bool looks_first) {
  for (Ref *slot = first + count; slot > first;) visit_slot(scanner, --slot, looks_first);
}

static ALWAYS_INLINE void visit_masked(Scanner *scanner, Object *object, uint64_t slot_mask,
                                       bool looks_first) {
  while (slot_mask > 1) { /* bit n is a reference at offset 4n, and bit 0 marks the mask as valid */
    unsigned index = 63 ^ (unsigned)__builtin_clzl(slot_mask);
    slot_mask ^= UINT64_C(1) << index;
    visit_slot(scanner, (Ref *)object + index, looks_first);
  }
}

static void visit_referent(Scanner *scanner, Object *reference) {
  Ref *slot = referent_slot(reference);
  const Object *referent = load_slot(slot);
  if (!holds_old(scanner, slot, referent) || marks_test(referent)) return;
  if (reference_may_clear(scanner->plan, reference, object_shape(reference)))
    tasks_push(&scanner->discovered, (uintptr_t)reference | MARK_REFERENT);
  else
    tasks_push(&scanner->tasks, (uintptr_t)referent | MARK_OBJECT);
}

static size_t visit_elements(Scanner *scanner, Ref *first, size_t count) {
  for (; count > SLICE_SLOTS; count /= 2)
    tasks_push_slots(&scanner->tasks, MARK_ELEMENTS, first + count / 2, count - count / 2);
  visit_slots(scanner, first, count, false);
  return count;
}

/* ---- Objects ---- */

static void flush_entry(Scanner *scanner, size_t index) {
  if (scanner->cache[index].marked_bytes == 0) return;
  uintptr_t memory = (uintptr_t)scanner->cache[index].block_number << BLOCK_SHIFT;
  atomic_fetch_add_explicit(&block_notes(block_of((void *)memory))->marked_bytes,
                            scanner->cache[index].marked_bytes, memory_order_relaxed);
  scanner->cache[index].marked_bytes = 0;
}

static ALWAYS_INLINE void count_in_block(Scanner *scanner, const void *address, size_t size_bytes) {
  uint32_t number = (uint32_t)((uintptr_t)address >> BLOCK_SHIFT);
  size_t index = number % SCANNER_CACHE_SIZE;
  if (scanner->cache[index].block_number != number) {
    flush_entry(scanner, index);
    scanner->cache[index].block_number = number;
  }
  scanner->cache[index].marked_bytes += (uint32_t)size_bytes;
}

/* A packed object counts in each block that it lies in. A large one's mark bit says enough. */
static void count_any_size(Scanner *scanner, const Object *object, size_t size_bytes) {
  scanner->marked_bytes += size_bytes;
  if (size_bytes > LARGE_OBJECT_BYTES && block_of(object)->is_large) return;
  for (const char *from = (const char *)object; size_bytes > 0;) {
    size_t part_bytes = MIN(size_bytes, BLOCK_BYTES - (uintptr_t)from % BLOCK_BYTES);
    count_in_block(scanner, from, part_bytes);
    from += part_bytes;
    size_bytes -= part_bytes;
  }
}

typedef struct Visit {
  Scanner *scanner;
  Object *object;
  CardRun run; /* of a rescan */
} Visit;

static bool is_referent(Object *object, const Ref *slot) {
  return shape_is_reference(object_shape(object)) && slot == referent_slot(object);
}

static ALWAYS_INLINE void scan_run(Ref *first, size_t count, void *context) {
  const Visit *visit = context;
  if (count == 1 && is_referent(visit->object, first))
    visit_referent(visit->scanner, visit->object);
  else
    visit_elements(visit->scanner, first, count);
}

static ALWAYS_INLINE void scan_object(Scanner *scanner, Object *object) {
  const Shape *shape = object_shape(object);
  uint64_t slot_mask = shape->slot_mask;
  if (UNLIKELY(shape->keep_alive != NULL) && !marks_test(shape->keep_alive))
    tasks_push(&scanner->tasks, (uintptr_t)shape->keep_alive | MARK_OBJECT);
  if (UNLIKELY(!slot_mask)) {
    count_any_size(scanner, object, object_padded_bytes(object));
    object_visit_slots(object, scan_run, &(Visit){scanner, object, {0}});
    return;
  }
  size_t size_bytes = padded_bytes(shape->instance_bytes);
  scanner->marked_bytes += size_bytes;
  count_in_block(scanner, object, size_bytes);
  visit_masked(scanner, object, slot_mask, false);
}

/* ---- Rescans ---- */

static ALWAYS_INLINE void rescan_run(Ref *first, size_t count, void *context) {
  const Visit *visit = context;
  Ref *from = MAX(first, (Ref *)visit->run.from), *to = MIN(first + count, (Ref *)visit->run.to);
  if (from >= to) return;
  if (count == 1 && is_referent(visit->object, first))
    visit_referent(visit->scanner, visit->object);
  else
    visit_slots(visit->scanner, from, (size_t)(to - from), true);
}

static NOINLINE void rescan_part(Scanner *scanner, Object *object, CardRun run) {
  object_visit_slots(object, rescan_run, &(Visit){scanner, object, run});
}

/* A slot beyond the cards does no harm, and a small object has few. */
static ALWAYS_INLINE void rescan_object(Scanner *scanner, Object *object, CardRun run) {
  uint64_t slot_mask = object_shape(object)->slot_mask;
  if (LIKELY(slot_mask))
    visit_masked(scanner, object, slot_mask, true);
  else
    rescan_part(scanner, object, run);
}

/* The last marked object that starts before `address` and may have a part in its block, or NULL. */
static Object *marked_before(const Block *block, const char *address) {
  for (const char *line = address; !block->is_large && line > block_memory(block);) {
    line -= LINE_BYTES;
    uint32_t bits = LOAD_ACQUIRE(marks_word(line));
    if (bits) return (Object *)(line + (size_t)(31 - __builtin_clz(bits)) * OBJECT_ALIGNMENT);
  }
  Object *leading = block_leading_object(block);
  return leading && marks_test(leading) ? leading : NULL;
}

/* An object without a mark is passed over. If it gets one, all of it is scanned then. */
static void rescan_cards(Scanner *scanner, const Block *block, CardRun run) {
  Object *straddling = marked_before(block, run.from);
  if (straddling) rescan_object(scanner, straddling, run);
  for (char *line = run.from; !block->is_large && line < run.to; line += LINE_BYTES)
    for (uint32_t bits = LOAD_ACQUIRE(marks_word(line)); bits; bits &= bits - 1)
      rescan_object(scanner, (Object *)(line + (size_t)__builtin_ctz(bits) * OBJECT_ALIGNMENT),
                    run);
}

static void prefetch_next_rescan(const TaskStack *tasks) {
  if (tasks_count(tasks) == 0 || (tasks->top[-1] & TASK_KIND_MASK) != MARK_RESCAN) return;
  const char *next = task_address(tasks->top[-1]);
  cards_prefetch(next, block_notes(block_of(next))->rescan_cards, space.marks);
}

static size_t rescan_block(Scanner *scanner, const Block *block) {
  uint64_t cards = rescans_take_cards(block);
  size_t card_count = (size_t)__builtin_popcountl(cards);
  prefetch_next_rescan(&scanner->tasks);
  uint64_t unfetched = cards;
  for (CardRun run; cards_next_run(block, &cards, &run);) {
    unfetched = cards_prefetch(block_memory(block), unfetched & cards, space.marks);
    rescan_cards(scanner, block, run);
  }
  scanner->rescanned_bytes += card_count * CARD_BYTES;
  return card_count;
}

/* ---- The loop ---- */

/* Returns how many tasks it counts as. */
static NOINLINE size_t do_bulk_task(Scanner *scanner, Task task) {
  void *address = task_address(task);
  switch (task & TASK_KIND_MASK) {
  case MARK_ELEMENTS: return visit_elements(scanner, address, task_length(task)) / SLOTS_PER_TASK;
  case MARK_RESCAN: return rescan_block(scanner, block_of(address)) * TASKS_PER_CARD;
  default: visit_referent(scanner, address); return 1;
  }
}

void scanner_run(Scanner *scanner) {
  Object *queue[QUEUE_LENGTH];
  size_t head = 0, tail = 0;
  for (size_t done = 0;;) {
    if (LIKELY(done < STEP_TASKS && scanner->tasks.top != scanner->tasks.base)) {
      Task task = *--scanner->tasks.top;
      done++;
      if (UNLIKELY((task & TASK_KIND_MASK) != MARK_OBJECT)) {
        done += do_bulk_task(scanner, task);
        continue;
      }
      prefetch(queue[tail++ % QUEUE_LENGTH] = (Object *)task);
      prefetch_to_write(marks_word((Object *)task));
      if (tail - head < QUEUE_LENGTH) continue;
    } else if (head == tail) {
      break;
    }
    Object *object = queue[head++ % QUEUE_LENGTH];
    if (marks_claim(object)) scan_object(scanner, object);
  }
  for (size_t i = 0; i < SCANNER_CACHE_SIZE; i++) flush_entry(scanner, i);
}
