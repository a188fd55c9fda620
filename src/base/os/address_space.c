/* Chooses and reserves the address ranges for metadata, code, the heap and its card table. Each has
 * a preferred place, which start-up snapshots need.
 *
 * Nearly every process gets the preferred places at full size, at the first attempt. Otherwise the
 * free gaps are read from /proc/self/maps, and smaller and smaller sizes are tried, each at the
 * preferred places and then in the gaps. What goes first is the heap's spare address space, which
 * only saves the collector work; then a part of the room for metadata and code; then, unless the
 * user chose it, a part of the heap. */
#include "base/os/address_space.h"

#include "base/options.h"

#include <inttypes.h>
#include <sys/resource.h>

/* Low addresses stay unmapped, so that an access through null faults. */
#define LOWEST_ADDRESS (32 * MB)
/* Below this an address is a signed 32-bit immediate, which gives the shortest code. */
#define SHORT_ADDRESS_LIMIT ((uintptr_t)2 * GB)
#define ALIGNMENT (2 * MB)
/* What is left of `ulimit -v`, at the least, for the JDK's libraries, stacks and malloc. */
#define NATIVE_BYTES (48 * MB)
/* What a start needs of `ulimit -d`. Below it, the JDK would fail at one step or another. */
#define MIN_DATA_BYTES (88 * MB)
#define MIN_CODE_BYTES (40 * MB)
#define MIN_DEFAULT_HEAP_BYTES (16 * MB)

enum {
  MAX_GAPS = 32,
  MAX_HALVINGS = 4,
  /* A heap of the default size gives way before metadata and code are halved more often. */
  MILD_HALVINGS = 2,
  HEAP_TABLE_DIVISOR = 48, /* the collector's tables take less than this part of the heap's range */
};

AddressSpace address_space = {.ref_shift = MIN_REF_SHIFT};

typedef struct Gap {
  uintptr_t start, end;
} Gap;

/* The addresses that the process has left. */
typedef struct FreeSpace {
  Gap gaps[MAX_GAPS]; /* below the heap's highest address; each starts at a multiple of ALIGNMENT */
  int gap_count;
  size_t budget_bytes; /* under `ulimit -v`, or SIZE_MAX */
} FreeSpace;

/* ---- Sizes ---- */

static uintptr_t heap_limit(uint32_t ref_shift) { return (uintptr_t)4 * GB << ref_shift; }

/* A larger heap has a card table too large for its preferred place. It leaves the low addresses to
 * that, and to metadata and code. */
static size_t largest_range_bytes(uint32_t ref_shift) {
  return heap_limit(ref_shift) - (ref_shift == MIN_REF_SHIFT ? PREFERRED_HEAP_BASE : META_LIMIT);
}

size_t address_space_largest_heap_bytes(uint32_t ref_shift) {
  return MIN(largest_range_bytes(ref_shift) / 16 * 15, MAX_HEAP_BYTES); /* the rest is for copies */
}

static uint32_t ref_shift_for(size_t heap_bytes) {
  uint32_t shift = MIN_REF_SHIFT;
  while (shift < MAX_REF_SHIFT && heap_bytes > address_space_largest_heap_bytes(shift)) shift++;
  return shift;
}

/* At its smallest the heap's range is the heap, and a tenth more for partly empty blocks and
 * copies. At full size there is twice the heap again, so that a large array finds a run of free
 * blocks without a compaction. */
static size_t heap_range_bytes(size_t heap_bytes, int halvings) {
  size_t spare_bytes = halvings < MAX_HALVINGS ? 2 * heap_bytes >> halvings : 0;
  size_t size_bytes = heap_bytes + heap_bytes / 10 + 8 * MB + spare_bytes;
  return MIN(align_up(size_bytes, ALIGNMENT), largest_range_bytes(ref_shift_for(heap_bytes)));
}

static AddressSpace sizes_for(size_t heap_bytes, int heap_halvings, int meta_halvings) {
  size_t range_bytes = heap_range_bytes(heap_bytes, heap_halvings);
  return (AddressSpace){
      .metadata = {.size_bytes = MAX_METADATA_RANGE_BYTES >> meta_halvings},
      .code = {.size_bytes = MAX(MAX_CODE_RANGE_BYTES >> meta_halvings, MIN_CODE_BYTES),
               .is_executable = true},
      .heap = {.size_bytes = range_bytes},
      .cards = {.size_bytes = range_bytes >> CARD_SHIFT},
      .ref_shift = ref_shift_for(heap_bytes),
  };
}

static size_t total_bytes(AddressSpace sizes) {
  return sizes.metadata.size_bytes + sizes.code.size_bytes + sizes.heap.size_bytes +
         sizes.heap.size_bytes / HEAP_TABLE_DIVISOR;
}

static size_t least_bytes(size_t heap_bytes) {
  return total_bytes(sizes_for(heap_bytes, MAX_HALVINGS, MAX_HALVINGS)) + NATIVE_BYTES;
}

/* Of what the budget has beyond the least, half is left to the program's threads and mappings. */
static bool fits_budget(const FreeSpace *vacant, AddressSpace sizes, size_t heap_bytes) {
  size_t least = least_bytes(heap_bytes);
  return least <= vacant->budget_bytes &&
         total_bytes(sizes) + NATIVE_BYTES - least <= (vacant->budget_bytes - least) / 2;
}

/* ---- Places ---- */

static bool reserve_all(AddressSpace space) {
  Range *ranges[] = {&space.metadata, &space.code, &space.heap, &space.cards};
  size_t count = 0;
  while (count < COUNT_OF(ranges) && range_reserve(ranges[count])) count++;
  if (count == COUNT_OF(ranges)) {
    address_space = space;
    return true;
  }
  while (count > 0) range_release(ranges[--count]);
  return false;
}

static bool reserve_preferred(AddressSpace space) {
  space.metadata.start = PREFERRED_METADATA_BASE;
  space.code.start = PREFERRED_CODE_BASE;
  space.heap.start = PREFERRED_HEAP_BASE;
  space.card_bias = PREFERRED_CARD_BIAS; /* plus address >> CARD_SHIFT gives a card */
  space.cards.start = PREFERRED_CARD_BIAS + (PREFERRED_HEAP_BASE >> CARD_SHIFT);
  space.is_preferred = true;
  /* That option forbids the lowest 2 GB. */
  return space.ref_shift == MIN_REF_SHIFT && !options.high_addresses && reserve_all(space);
}

static void add_gap(FreeSpace *vacant, uintptr_t start, uintptr_t end) {
  if (start < end && vacant->gap_count < MAX_GAPS)
    vacant->gaps[vacant->gap_count++] = (Gap){start, end};
}

/* Takes the highest place below `limit`, which leaves a `brk` heap the most room to grow. */
static bool place_below(FreeSpace *vacant, Range *range, uintptr_t limit) {
  Gap *best = NULL;
  for (Gap *gap = vacant->gaps; gap < vacant->gaps + vacant->gap_count; gap++) {
    bool fits = gap->start + range->size_bytes <= MIN(gap->end, limit);
    if (fits && (!best || gap->start > best->start)) best = gap;
  }
  if (!best) return false;
  Gap whole = *best;
  range->start = best->end = align_down(MIN(whole.end, limit) - range->size_bytes, ALIGNMENT);
  add_gap(vacant, limit, whole.end);
  return true;
}

static bool place_low(FreeSpace *vacant, Range *range) {
  return place_below(vacant, range, SHORT_ADDRESS_LIMIT) || place_below(vacant, range, META_LIMIT);
}

static bool reserve_in_gaps(FreeSpace vacant, AddressSpace space) {
  if (!place_below(&vacant, &space.heap, heap_limit(space.ref_shift)) ||
      !place_low(&vacant, &space.metadata) || !place_low(&vacant, &space.code) ||
      !place_low(&vacant, &space.cards))
    return false;
  space.card_bias = (intptr_t)space.cards.start - (intptr_t)(space.heap.start >> CARD_SHIFT);
  return reserve_all(space);
}

static bool reserve_largest(const FreeSpace *vacant, size_t heap_bytes, int most_meta_halvings) {
  for (int meta_halvings = 0; meta_halvings <= most_meta_halvings; meta_halvings++) {
    for (int heap_halvings = 0; heap_halvings <= MAX_HALVINGS; heap_halvings++) {
      AddressSpace sizes = sizes_for(heap_bytes, heap_halvings, meta_halvings);
      if (fits_budget(vacant, sizes, heap_bytes) &&
          (reserve_preferred(sizes) || reserve_in_gaps(*vacant, sizes)))
        return true;
    }
  }
  return false;
}

/* ---- What the process has left ---- */

static void add_usable_part(FreeSpace *vacant, uintptr_t start, uintptr_t end) {
  uintptr_t lowest = options.high_addresses ? SHORT_ADDRESS_LIMIT : LOWEST_ADDRESS;
  uintptr_t limit = heap_limit(MAX_REF_SHIFT);
  if (start < limit) add_gap(vacant, align_up(MAX(start, lowest), ALIGNMENT), MIN(end, limit));
}

/* Without /proc all seems free, and it is the attempts to reserve that fail. */
static FreeSpace find_free_space(rlim_t limit_bytes) {
  FreeSpace vacant = {0};
  uintptr_t free_from = 0;
  size_t used_bytes = 0;
  FILE *maps = fopen("/proc/self/maps", "re");
  // NOLINTNEXTLINE(cert-err34-c): the kernel prints addresses, which cannot overflow
  for (Gap used;
       maps && fscanf(maps, "%" SCNxPTR "-%" SCNxPTR "%*[^\n]", &used.start, &used.end) == 2;) {
    add_usable_part(&vacant, free_from, used.start);
    free_from = used.end;
    used_bytes += used.end - used.start;
  }
  if (maps) (void)fclose(maps);
  add_usable_part(&vacant, free_from, UINTPTR_MAX);
  vacant.budget_bytes =
      limit_bytes == RLIM_INFINITY ? SIZE_MAX : limit_bytes - MIN(used_bytes, limit_bytes);
  return vacant;
}

static _Noreturn void fail(const FreeSpace *vacant, size_t heap_bytes) {
  if (least_bytes(heap_bytes) > vacant->budget_bytes)
    fatal("a heap of %zu MB takes %zu MB of address space with the rest of the VM, and ulimit -v "
          "leaves %zu MB: raise that limit%s",
          heap_bytes / MB, least_bytes(heap_bytes) / MB, vacant->budget_bytes / MB,
          heap_bytes > MIN_DEFAULT_HEAP_BYTES ? ", or lower -Xmx" : "");
  AddressSpace least = sizes_for(heap_bytes, MAX_HALVINGS, MAX_HALVINGS);
  fatal("the process has no free addresses for %zu MB of heap below %zu GB, and %zu MB of classes "
        "and code below 4 GB: lower -Xmx, or create the VM before the host maps memory there",
        least.heap.size_bytes / MB, (size_t)heap_limit(least.ref_shift) / GB,
        (least.metadata.size_bytes + least.code.size_bytes) / MB);
}

static rlim_t limit_on(int resource) {
  struct rlimit limit;
  return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

size_t address_space_reserve(size_t heap_bytes, size_t least_heap_bytes) {
  rlim_t data_bytes = limit_on(RLIMIT_DATA), limit_bytes = limit_on(RLIMIT_AS);
  if (data_bytes < MIN_DATA_BYTES)
    fatal("the VM needs %zu MB of writable memory to start, and ulimit -d is %zu MB: raise that "
          "limit",
          MIN_DATA_BYTES / MB, (size_t)data_bytes / MB);
  if (limit_bytes == RLIM_INFINITY && reserve_preferred(sizes_for(heap_bytes, 0, 0)))
    return heap_bytes;

  FreeSpace vacant = find_free_space(limit_bytes);
  least_heap_bytes = MIN(MAX(least_heap_bytes, MIN_DEFAULT_HEAP_BYTES), heap_bytes);
  /* The stock JVM's default heap is at most half of the limit too. */
  heap_bytes = MAX(MIN(heap_bytes, align_down(limit_bytes / 2, ALIGNMENT)), least_heap_bytes);
  while (heap_bytes > least_heap_bytes) {
    /* Metadata and code need not be larger than half of the heap. */
    bool is_small =
        heap_bytes / 2 < (MAX_METADATA_RANGE_BYTES + MAX_CODE_RANGE_BYTES) >> MILD_HALVINGS;
    if (reserve_largest(&vacant, heap_bytes, is_small ? MAX_HALVINGS : MILD_HALVINGS))
      return heap_bytes;
    heap_bytes = MAX(align_down(heap_bytes / 8 * 7, ALIGNMENT), least_heap_bytes);
  }
  if (!reserve_largest(&vacant, heap_bytes, MAX_HALVINGS)) fail(&vacant, heap_bytes);
  return heap_bytes;
}
