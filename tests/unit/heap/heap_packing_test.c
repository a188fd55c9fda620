/* Live data fits the heap's limit whatever the sizes of its objects, and takes little more memory.
 * The heap's range has next to nothing to spare, as under `ulimit -v`. */
#include "mock_host.h"

#include "base/options.h"
#include "heap/policy/collector.h"

#define MAX_BYTES (48 * MB)
#define MOST_BYTES (MAX_BYTES / 100 * 97)

enum { SLOT_COUNT = 100000, SEED = 14 };

/* Root 0 is a table of byte arrays. Each holds its slot's number at both ends. */
static struct {
  int32_t count;
  size_t live_bytes;
  uint64_t random;
} table;

static uint32_t below(uint32_t bound) {
  table.random = table.random * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(table.random >> 33) % bound;
}

static int start_table(void **state) {
  mock_reset(state);
  self->roots[0] = new_array(shapes.refs, SLOT_COUNT);
  table.count = 0;
  table.live_bytes = object_size_bytes(self->roots[0]);
  table.random = SEED;
  return 0;
}

static void drop(int32_t slot) {
  const Object *array = array_get(self->roots[0], slot);
  if (array) table.live_bytes -= object_size_bytes(array);
  array_set(self->roots[0], slot, NULL);
}

static void put(int32_t slot, int32_t length) {
  Object *array = new_array(shapes.bytes, length);
  ASSERT(array, "no room for %d bytes beside %zu", length, table.live_bytes);
  ELEMENTS(uint8_t, array)[0] = ELEMENTS(uint8_t, array)[length - 1] = (uint8_t)slot;
  array_set(self->roots[0], slot, array);
  table.live_bytes += object_size_bytes(array);
  assert_in_range(space.resident_count * BLOCK_BYTES, 0, MAX_BYTES / 100 * 113);
}

static void fill(int32_t length) {
  while (table.live_bytes + (size_t)length < MOST_BYTES) put(table.count++, length);
}

static void check_table(void) {
  verify_heap();
  for (int32_t slot = 0; slot < table.count; slot++) {
    const Object *array = array_get(self->roots[0], slot);
    if (!array) continue;
    assert_int_equal(ELEMENTS(uint8_t, array)[0], (uint8_t)slot);
    assert_int_equal(ELEMENTS(uint8_t, array)[array_length(array) - 1], (uint8_t)slot);
  }
}

/* Each is just too large for one more to fit in a block, or in a run of blocks. */
static void every_size_fills_the_heap(void **state) {
  const int32_t lengths[] = {505, 1010, 2040, 4096, 8192, 11000, 16384, 32768, 65536, 300000, MB};
  for (size_t i = 0; i < COUNT_OF(lengths); i++) {
    start_table(state);
    fill(lengths[i]);
    check_table();
  }
}

static void gaps_between_packed_objects_are_won_back(UNUSED void **state) {
  for (int32_t length = 11000; length < 400000; length = length * 2 + 5000) {
    fill(length);
    check_table();
    for (int32_t slot = 0; slot < table.count; slot++)
      if (below(2)) drop(slot);
  }
}

static void random_sizes_replace_each_other(UNUSED void **state) {
  table.count = 4000;
  for (int step = 0; step < 12000; step++) {
    int32_t slot = (int32_t)below(table.count), length = (int32_t)(1 + below(256 << below(11)));
    drop(slot);
    if (table.live_bytes + (size_t)length < MOST_BYTES) put(slot, length);
    if (step % 2000 == 0) check_table();
  }
}

static void large_array_gets_a_run_among_scattered_blocks(UNUSED void **state) {
  const int32_t length = BLOCK_BYTES / 4 - sizeof(Array);
  fill(length);
  heap_collect();
  for (int32_t slot = 0; slot < table.count; slot++)
    if ((uintptr_t)array_get(self->roots[0], slot) / BLOCK_BYTES % 2) drop(slot);
  put(table.count++, (int32_t)(MOST_BYTES - table.live_bytes));
  check_table();
}

/* An interior pointer and a dirty card each have to find an object from a block that it only
 * reaches into. */
static void packed_object_is_found_from_its_last_block(UNUSED void **state) {
  const int32_t length = BLOCK_BYTES / sizeof(Ref) + 100;
  for (int i = 1; i <= 2; i++) self->roots[i] = new_array(shapes.refs, length);
  heap_collect();
  collector_collect_for(CAUSE_COMPACTION, collector_epoch());
  Object *packed = self->roots[2];
  assert_false(block_of(packed)->is_large);

  array_set(packed, length - 1, &new_node(7)->header);
  collect_minor();
  self->roots[2] = NULL;
  self->words[0] = (uintptr_t)(ELEMENTS(Ref, packed) + length - 1);
  collector_collect_for(CAUSE_FULL_STRESS, collector_epoch());
  assert_int_equal(id_of(array_get(packed, length - 1)), 7);
}

static void the_limit_still_holds(UNUSED void **state) {
  for (Object *array; (array = new_array(shapes.bytes, 11000));) {
    array_set(self->roots[0], table.count++, array);
    table.live_bytes += object_size_bytes(array);
  }
  assert_in_range(table.live_bytes, MOST_BYTES, MAX_BYTES);
}

int main(void) {
  options.active_processor_count = 4;
  address_space_reserve(MAX_BYTES / 3, MAX_BYTES / 3);
  mock_init((HeapSettings){.max_bytes = MAX_BYTES, .pause_goal_ms = LONG_PAUSE_MS});
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_size_fills_the_heap),
      cmocka_unit_test_setup(gaps_between_packed_objects_are_won_back, start_table),
      cmocka_unit_test_setup(random_sizes_replace_each_other, start_table),
      cmocka_unit_test_setup(large_array_gets_a_run_among_scattered_blocks, start_table),
      cmocka_unit_test_setup(packed_object_is_found_from_its_last_block, start_table),
      cmocka_unit_test_setup(the_limit_still_holds, start_table),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
