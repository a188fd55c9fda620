/* Hands out model addresses by bumping a pointer, which wraps after 16 GB. */
#include "counters/machine/placement.h"

#include "counters/machine/caches.h"

#define HALF_WORDS (UINT32_C(1) << 31)

enum {
  LINE_WORDS = LINE_BYTES / OBJECT_ALIGNMENT,
  /* Addresses that differ by a multiple of this fall into the same sets. */
  PERIOD_WORDS = L3_SETS * LINE_WORDS,
  ALIGNED_WORDS = 1024 / OBJECT_ALIGNMENT, /* an object this large starts a line */
  NEIGHBOUR_WORDS = 512 / OBJECT_ALIGNMENT,
  MIN_GAP_LINES = 3,
  GAP_CHOICES = 32,
  MAX_ESCAPE_DEPTH = 8,
};

void placement_init(Placement *placement, bool is_program, uint32_t seed) {
  uint32_t start = MAX(seed % (HALF_WORDS / PERIOD_WORDS), 1U) * PERIOD_WORDS;
  *placement = (Placement){.newborn = 1, .lowest = is_program ? HALF_WORDS : 0, .next = start};
}

void placement_reset(Placement *placement) {
  uint32_t start = (uint32_t)align_up(placement->next, PERIOD_WORDS);
  *placement = (Placement){.newborn = placement->newborn,
                           .lowest = placement->lowest,
                           .next = start,
                           .start = start,
                           .has_been_reset = true};
}

static uint32_t place(Machine *machine, Object *object, uint64_t size_bytes) {
  Placement *placement = &machine->placement;
  uint32_t words = (uint32_t)MIN(size_bytes / OBJECT_ALIGNMENT, HALF_WORDS / 2);
  if (words >= ALIGNED_WORDS) placement->next = (uint32_t)align_up(placement->next, LINE_WORDS);
  if (placement->next >= HALF_WORDS - words - 1) placement->next = PERIOD_WORDS;
  uint32_t word = placement->lowest + placement->next + 1;
  placement->next += words;
  model_word_set(object, word);
  caches_fill(&machine->caches, word_line(word, 0),
              word_line(word, (uint64_t)words * OBJECT_ALIGNMENT - 1));
  return word;
}

static void allocate(const Visit *visit, Object *object, int depth);

static void escape(const Visit *visit, Object *object, int depth) {
  if (!word_is_unborn(model_word(object))) return;
  Visit copy = *visit;
  allocate(&copy, object, depth);
}

static void escape_all(const Visit *visit, const Ref *refs, uint32_t count, int depth) {
  for (uint32_t i = 0; i < count; i++)
    if (refs[i].bits) escape(visit, ref_load(&refs[i]), depth);
}

static NOINLINE FLATTEN void allocate(const Visit *visit, Object *object, int depth) {
  const Shape *shape = object_shape(object);
  size_t size_bytes = object_counted_bytes(object);
  place(visit->machine, object, size_bytes);
  visit_pay(visit, shape->kind >= SHAPE_REFERENCE_ARRAY ? ITEM_ARRAY : ITEM_OBJECT, 1);
  visit_pay(visit, ITEM_ALLOCATED_8_BYTES, size_bytes / OBJECT_ALIGNMENT);
  if (depth == MAX_ESCAPE_DEPTH) return;
  if (shape->kind == SHAPE_REFERENCE_ARRAY && array_length(object) <= MAX_UNBORN_LENGTH)
    escape_all(visit, ELEMENTS(Ref, object), (uint32_t)array_length(object), depth + 1);
  for (uint32_t i = 0; i < shape->run_count; i++)
    escape_all(visit, &FIELD_AT(Ref, object, shape->runs[i].offset), shape->runs[i].count,
               depth + 1);
}

void placement_escape(const Visit *visit, Object *object) {
  if (object) escape(visit, object, 0);
}

static bool is_stranger(const Placement *placement, uint32_t word) {
  if (!placement->has_been_reset) return word < placement->lowest;
  return word - 1 - placement->lowest - placement->start >= placement->next - placement->start;
}

/* Of a stranger's address only this much counts: whether it lay beside one of the last few. If so
 * it does again, and if not it goes where no prefetcher would look. */
static void make_room_for_stranger(Placement *placement, uint32_t word) {
  uint32_t *neighbour = NULL;
  for (uint32_t *recent = placement->strangers; recent < placement->strangers + RECENT_STRANGERS;
       recent++)
    if (word - *recent + NEIGHBOUR_WORDS <= 2 * NEIGHBOUR_WORDS) neighbour = recent;
  if (!neighbour) {
    neighbour = &placement->strangers[++placement->stranger_count % RECENT_STRANGERS];
    uint32_t gap_lines =
        MIN_GAP_LINES + machine_hash(machine_hash(placement->stranger_count)) % GAP_CHOICES;
    placement->next = (uint32_t)align_up(placement->next, LINE_WORDS) + gap_lines * LINE_WORDS;
  }
  *neighbour = word;
}

static NOINLINE uint32_t place_at_first_access(const Visit *visit, Object *object, uint32_t word) {
  if (word_is_unborn(word)) {
    allocate(visit, object, 0);
    return model_word(object);
  }
  if (word) make_room_for_stranger(&visit->machine->placement, word);
  /* A mirror's size depends on nothing that matters here. */
  bool is_mirror = object_shape(object)->kind == SHAPE_EXTENDED;
  return place(visit->machine, object, is_mirror ? LINE_BYTES : object_counted_bytes(object));
}

uint32_t placement_locate(const Visit *visit, Object *object) {
  uint32_t word = model_word(object);
  if (word > UNBORN_WORDS && !is_stranger(&visit->machine->placement, word)) return word;
  Visit copy = *visit;
  return place_at_first_access(&copy, object, word);
}
