/* Pinning, ageing, and the heap at its limits. */
#include "mock_host.h"

#include "base/options.h"
#include "heap/policy/collector.h"

#include <string.h>

#define MAX_BYTES (32 * MB)

static void assert_list_counts_down(const Object *list, uint32_t count, uint32_t step) {
  for (; list; list = left_of(list), count -= step)
    if (id_of(list) != count) fail_msg("node %u, not %u", id_of(list), count);
  assert_int_equal(count, 0);
}

static void word_pins_only_what_it_points_into(UNUSED void **state) {
  const int32_t lengths[] = {0, 3000, 100000};
  for (size_t i = 0; i < COUNT_OF(lengths); i++) {
    Object *before = new_array(shapes.bytes, 8), *pinned = new_array(shapes.bytes, lengths[i]);
    self->weak_roots[0] = before;
    self->weak_roots[1] = pinned;
    self->weak_roots[2] = new_array(shapes.bytes, 8);
    self->words[0] = (uintptr_t)pinned + object_size_bytes(pinned) - 1;
    for (int age = 0; age < 4; age++) {
      age < 3 ? collect_minor() : heap_collect();
      verify_heap();
      assert_null(self->weak_roots[0]);
      assert_ptr_equal(self->weak_roots[1], pinned);
      assert_null(self->weak_roots[2]);
    }
    self->words[0]++;
    heap_collect();
    assert_null(self->weak_roots[1]);
  }
}

static void one_survival_does_not_promote(UNUSED void **state) {
  self->weak_roots[0] = self->roots[0] = new_array(shapes.bytes, 10);
  self->weak_roots[1] = self->roots[1] = new_array(shapes.bytes, 100000);
  self->words[0] = (uintptr_t)(self->weak_roots[2] = new_array(shapes.bytes, 10));
  collect_minor();
  self->roots[0] = self->roots[1] = NULL;
  self->words[0] = 0;
  collect_minor();
  for (int i = 0; i < 3; i++) assert_null(self->weak_roots[i]);
}

static void counts_allocated_bytes(UNUSED void **state) {
  Allocator *allocator = &self->allocator;
  for (uint32_t i = 0; i < 300000; i++) new_node(i);
  new_array(shapes.bytes, 100000);
  assert_int_equal(allocator->retired_bytes - (uint64_t)(allocator->end - allocator->next),
                   300000 * sizeof(Node) + sizeof(Array) + 100000);
}

static uint32_t fill_heap(Object **list) {
  uint32_t count = 0;
  while (push_node(list, count + 1)) count++;
  return count;
}

static void exhaustion_recovers_again_and_again(UNUSED void **state) {
  for (int round = 0; round < 3; round++) {
    uint32_t count = fill_heap(&self->roots[0]);
    assert_in_range(count * sizeof(Node), MAX_BYTES / 100 * 95, MAX_BYTES);
    assert_null(new_array(shapes.bytes, MB));
    assert_list_counts_down(self->roots[0], count, 1);
    self->roots[0] = NULL;
    assert_non_null(new_array(shapes.bytes, MAX_BYTES / 10 * 9));
  }
}

/* Leaves a third of each block alive, with no whole line free. */
static void thin_out(Object *list) {
  while (id_of(list) % 3 != 0) self->roots[0] = list = left_of(list);
  for (; list; list = left_of(list))
    ref_store(&((Node *)list)->left, left_of(left_of(left_of(list))));
}

static void fragmented_heap_is_compacted(UNUSED void **state) {
  uint32_t count = fill_heap(&self->roots[0]) / 3 * 3;
  thin_out(self->roots[0]);
  assert_non_null(new_array(shapes.bytes, MAX_BYTES / 10 * 6));
  verify_heap();
  assert_list_counts_down(self->roots[0], count, 3);
}

static void copying_survives_a_full_to_space(UNUSED void **state) {
  uint32_t count = fill_heap(&self->roots[0]);
  collector_collect_for(CAUSE_FULL_STRESS, collector_epoch());
  assert_list_counts_down(self->roots[0], count, 1);
}

static void memory_goes_back(UNUSED void **state) {
  fill_heap(&self->roots[0]);
  assert_true(heap_usage().committed_bytes > MAX_BYTES / 10 * 9);
  self->roots[0] = NULL;
  heap_collect();
  assert_int_equal(heap_usage().used_bytes, 0);
  assert_true(heap_usage().committed_bytes <= MAX_BYTES / 3);
}

/* Many paths lead to each node, so that threads race to copy and to mark it. */
static void shared_nodes_are_copied_once(UNUSED void **state) {
  enum { COUNT = 200000, ARRAYS = 4 };
  for (int i = 0; i < ARRAYS; i++) self->roots[i] = new_array(shapes.refs, COUNT);
  for (int32_t id = 0; id < COUNT; id++) {
    Node *node = new_node((uint32_t)id);
    for (int i = 0; i < ARRAYS; i++) array_set(self->roots[i], id, &node->header);
  }
  for (int round = 0; round < 4; round++) {
    collector_collect_for(round % 2 ? CAUSE_EXPLICIT : CAUSE_FULL_STRESS, collector_epoch());
    assert_int_equal(heap_usage().used_bytes,
                     COUNT * sizeof(Node) + ARRAYS * object_size_bytes(self->roots[0]));
    for (int32_t id = 0; id < COUNT; id++)
      if (id_of(array_get(self->roots[0], id)) != (uint32_t)id) fail_msg("node %d", id);
    for (int i = 1; i < ARRAYS; i++)
      assert_int_equal(
          memcmp(ELEMENTS(Ref, self->roots[i]), ELEMENTS(Ref, self->roots[0]), COUNT * sizeof(Ref)),
          0);
  }
}

static void refs_move_overlaps_and_dirties(UNUSED void **state) {
  enum { LENGTH = 1000, MOVED = 901 };
  const int32_t shifts[] = {1, -3, 50, 0};
  self->roots[0] = new_array(shapes.refs, LENGTH);
  self->roots[1] = new_array(shapes.refs, LENGTH);
  heap_collect();
  Ref *source = ELEMENTS(Ref, self->roots[0]), *target = ELEMENTS(Ref, self->roots[1]);
  for (uint32_t i = 0; i < LENGTH; i++) ref_store(source + i, &new_node(i)->header);
  refs_move(target, source, LENGTH);
  verify_heap();
  for (size_t i = 0; i < COUNT_OF(shifts); i++) {
    refs_move(target + 10 + shifts[i], target + 10, MOVED);
    memmove(source + 10 + shifts[i], source + 10, MOVED * sizeof(Ref));
    assert_memory_equal(target, source, LENGTH * sizeof(Ref));
  }
}

int main(void) {
  options.active_processor_count = 4;
  mock_init((HeapSettings){.max_bytes = MAX_BYTES, .pause_goal_ms = LONG_PAUSE_MS});
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(word_pins_only_what_it_points_into, mock_reset),
      cmocka_unit_test_setup(one_survival_does_not_promote, mock_reset),
      cmocka_unit_test_setup(counts_allocated_bytes, mock_reset),
      cmocka_unit_test_setup(exhaustion_recovers_again_and_again, mock_reset),
      cmocka_unit_test_setup(fragmented_heap_is_compacted, mock_reset),
      cmocka_unit_test_setup(copying_survives_a_full_to_space, mock_reset),
      cmocka_unit_test_setup(memory_goes_back, mock_reset),
      cmocka_unit_test_setup(shared_nodes_are_copied_once, mock_reset),
      cmocka_unit_test_setup(refs_move_overlaps_and_dirties, mock_reset),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
