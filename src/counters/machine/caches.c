/* Eight-way caches. L1 evicts its oldest line, so a hit changes nothing and compiled code can skip
 * it. The others evict by a fixed random sequence, so that cost rises smoothly as data outgrows
 * them. What a miss costs depends on whether a prefetcher could have seen it coming, and on whether
 * it can overlap others. */
#include "counters/machine/caches.h"

#include "counters/machine/placement.h"

enum { NO_LINE = INT32_MAX, STREAM_REACH_LINES = 2 };

typedef enum Level { LEVEL_L2, LEVEL_L3, LEVEL_RAM, LEVEL_L1 } Level;

void caches_init(Caches *caches) { caches->filter[0] = NO_LINE; }

typedef uint64_t Halves __attribute__((vector_size(16)));
typedef uint32_t FourLines __attribute__((vector_size(16), aligned(4)));

static bool l1_has(const Caches *caches, uint32_t line) {
  const FourLines *set = (const FourLines *)caches->l1[line % L1_SETS];
  Halves equal = (Halves)((set[0] == line) | (set[1] == line));
  return equal[0] | equal[1];
}

static void l1_add(Caches *caches, uint32_t line) {
  uint32_t *oldest = &caches->l1[line % L1_SETS][caches->l1_next[line % L1_SETS]++ % WAYS];
  uint32_t *filtered = &caches->filter[*oldest % FILTER_LINES];
  *filtered = *filtered == *oldest ? NO_LINE : *filtered;
  *oldest = caches->filter[line % FILTER_LINES] = line;
}

/* No tag is 0, which marks an empty way. */
static uint16_t tag_of(uint32_t line, uint32_t set_count) {
  return (uint16_t)(line / set_count << 1 | 1);
}

static ALWAYS_INLINE bool outer_access(Caches *caches, SetTags *sets, uint32_t set_count,
                                       uint32_t line) {
  SetTags *set = &sets[line % set_count];
  Halves equal = (Halves)(*set == tag_of(line, set_count));
  if (equal[0] | equal[1]) return true;
  caches->random = caches->random * 747796405 + 1;
  ((uint16_t *)set)[caches->random / (UINT32_MAX / WAYS + 1)] = tag_of(line, set_count);
  return false;
}

/* New lines come in order, and take the ways in turn. */
static ALWAYS_INLINE void outer_add_new(SetTags *sets, uint32_t set_count, uint32_t line) {
  ((uint16_t *)&sets[line % set_count])[line / set_count % WAYS] = tag_of(line, set_count);
}

static Level find_line(Caches *caches, uint32_t line) {
  if (l1_has(caches, line)) {
    caches->filter[line % FILTER_LINES] = line;
    return LEVEL_L1;
  }
  l1_add(caches, line);
  if (outer_access(caches, caches->l2, L2_SETS, line)) return LEVEL_L2;
  return outer_access(caches, caches->l3, L3_SETS, line) ? LEVEL_L3 : LEVEL_RAM;
}

static bool is_near(uint32_t line, uint32_t other) {
  return line - other + STREAM_REACH_LINES <= 2 * STREAM_REACH_LINES;
}

static bool is_chased(const Visit *visit, uint32_t line) {
  return visit->probe->is_chase || line == word_line(visit->machine->followed, 0);
}

/* The item of a miss that goes to L2. Those of the other levels follow it. */
static CostItem classify_miss(const Visit *visit, AccessState *site, uint32_t line) {
  uint32_t *stream = &visit->machine->caches.streams[(line >> PAGE_LINES_SHIFT) % STREAM_COUNT];
  uint32_t stride = line - site->last_miss;
  CostItem item = ITEM_POINTER_L2;
  if (is_near(line, *stream) || is_near(line, site->last_miss)) {
    item = ITEM_STREAM_L2;
  } else if (stride - site->stride + 1 <= 2) {
    item = ITEM_STRIDE_L2;
  } else if (is_chased(visit, line)) {
    item = ITEM_CHASE_L2;
  } else if (visit->kind == PROBE_ELEMENT) {
    item = ITEM_RANDOM_L2;
  }
  *stream = site->last_miss = line;
  site->stride = stride;
  return item;
}

void caches_access(const Visit *visit, AccessState *site, uint32_t line) {
  Level level = find_line(&visit->machine->caches, line);
  if (level != LEVEL_L1)
    visit_pay_in(visit, PART_MEMORY, classify_miss(visit, site, line) + level, 1);
}

/* Of more than L3 holds, only the end could stay. */
void caches_fill(Caches *caches, uint32_t first_line, uint32_t last_line) {
  first_line = last_line - MIN(last_line - first_line, (uint32_t)L3_SETS * WAYS);
  if (caches_filter_has(caches, first_line) || l1_has(caches, first_line))
    first_line++; /* the last object ended in it */
  for (uint32_t line = first_line; line <= last_line; line++) {
    l1_add(caches, line);
    outer_add_new(caches->l2, L2_SETS, line);
    outer_add_new(caches->l3, L3_SETS, line);
  }
}
