/* Marking cycles with no background thread, so that each test decides where the marker stands. */
#include "mock_host.h"

#include "base/options.h"
#include "heap/policy/background.h"
#include "heap/policy/cycle.h"
#include "heap/space/start_bits.h"

#include <string.h>

#define MAX_BYTES (64 * MB)

enum { LIST_LENGTH = 50000, HIDDEN_ID = 7, HOLDER = ROOT_COUNT - 1, LIST = 0, OTHER = 1 };

static Node *node_in(int root) { return (Node *)self->roots[root]; }
static Reference *reference_in(int root) { return (Reference *)self->roots[root]; }

static int reset(void **state) {
  options.mark_stress = false;
  return mock_reset(state);
}

/* Makes everything old, and begins a marking. From now on each cycle is verified. */
static void begin_cycle(void) {
  options.mark_stress = true;
  heap_collect();
  assert_int_equal(cycle_phase, PHASE_MARKING);
}

static Node *last_of(Object *list) {
  while (left_of(list)) list = left_of(list);
  return (Node *)list;
}

/* Leaves the marker past the holder, but far from a node at the end of a list. Takes that node out
 * of the list, and returns it. */
static Object *snatch_unmarked(void) {
  push_node(&self->roots[OTHER], HIDDEN_ID);
  for (uint32_t i = 0; i < LIST_LENGTH; i++) push_node(&self->roots[LIST], i);
  push_node(&self->roots[HOLDER], 0);
  ref_store(&last_of(self->roots[LIST])->right, self->roots[OTHER]);
  self->weak_roots[0] = self->roots[OTHER];
  self->roots[OTHER] = NULL;
  begin_cycle();
  while (!marks_test(self->roots[HOLDER])) cycle_step();
  assert_false(marks_test(self->weak_roots[0]));
  ref_store(&last_of(self->roots[LIST])->right, NULL);
  return self->weak_roots[0];
}

static void assert_survives(void) {
  for (int i = 0; i < 3; i++) collect_minor(); /* these clean the cards */
  background_finish_cycle();
  assert_non_null(self->weak_roots[0]);
  assert_int_equal(id_of(self->weak_roots[0]), HIDDEN_ID);
}

static void object_that_is_dropped_dies(UNUSED void **state) {
  snatch_unmarked();
  background_finish_cycle();
  assert_null(self->weak_roots[0]);
}

static void object_hides_in_a_marked_one(UNUSED void **state) {
  Object *hidden = snatch_unmarked();
  ref_store(&node_in(HOLDER)->right, hidden);
  assert_survives();
}

static void object_hides_in_a_root(UNUSED void **state) {
  self->roots[OTHER] = snatch_unmarked();
  assert_survives();
}

static void object_hides_in_a_c_frame(UNUSED void **state) {
  self->words[0] = (uintptr_t)snatch_unmarked() + 4;
  assert_survives();
  assert_int_equal((uintptr_t)self->weak_roots[0] + 4, self->words[0]);
}

static void object_hides_in_a_young_one(UNUSED void **state) {
  snatch_unmarked();
  push_node(&self->roots[OTHER], 0);
  node_in(OTHER)->right = ref_encode(self->weak_roots[0]); /* which needs no barrier */
  assert_survives();
}

static void object_hides_in_a_huge_array(UNUSED void **state) {
  snatch_unmarked();
  self->roots[OTHER] = new_array(shapes.refs, MAX_YOUNG_REFS + 1);
  assert_false(block_is_young(block_of(self->roots[OTHER])));
  array_set(self->roots[OTHER], MAX_YOUNG_REFS, self->weak_roots[0]);
  assert_survives();
}

static void refer(int root, const Shape *shape, int referent_root) {
  self->roots[root] = heap_new_instance(&self->allocator, shape);
  ref_store(&reference_in(root)->referent, self->roots[referent_root]);
}

static void referent_that_is_fetched_survives(UNUSED void **state) {
  push_node(&self->roots[LIST], HIDDEN_ID);
  refer(OTHER, shapes.weak, LIST);
  begin_cycle();
  self->roots[LIST] = NULL;
  background_finish_cycle(); /* this one began with the referent in a root */
  while (cycle_step()) {
  }
  self->weak_roots[0] = self->roots[LIST] = ref_load(&reference_in(OTHER)->referent);
  assert_false(marks_test(self->roots[LIST]));
  assert_survives();
  assert_ptr_equal(ref_load(&reference_in(OTHER)->referent), self->roots[LIST]);
  assert_null(pending_references);
}

/* The list takes many steps, and so more than the first pause that tries to end the marking. */
static void references_are_judged_in_order(UNUSED void **state) {
  enum { WEAK = 1, FINAL, PHANTOM };
  for (uint32_t i = 0; i < LIST_LENGTH; i++) push_node(&self->roots[LIST], i);
  refer(WEAK, shapes.weak, LIST);
  refer(FINAL, shapes.final, LIST);
  refer(PHANTOM, shapes.phantom, LIST);
  begin_cycle();
  self->roots[LIST] = NULL;
  background_finish_cycle();
  background_finish_cycle();
  assert_null(ref_load(&reference_in(WEAK)->referent));
  assert_ptr_equal(ref_load(&reference_in(FINAL)->next), self->roots[FINAL]);
  assert_int_equal(last_of(ref_load(&reference_in(FINAL)->referent))->id, 0);
  assert_non_null(ref_load(&reference_in(PHANTOM)->referent));

  ref_store(&reference_in(FINAL)->referent, NULL); /* as the finalizer does */
  background_finish_cycle();
  background_finish_cycle();
  assert_null(ref_load(&reference_in(PHANTOM)->referent));
  assert_ptr_equal(pending_references, self->roots[PHANTOM]);
}

static void sparse_blocks_are_emptied(UNUSED void **state) {
  enum { COUNT = 200000, STRIDE = 8 };
  self->roots[LIST] = new_array(shapes.refs, COUNT);
  for (int32_t i = 0; i < COUNT; i++) {
    Node *node = new_node((uint32_t)i);
    array_set(self->roots[LIST], i, &node->header);
  }
  begin_cycle();
  size_t full_bytes = space_old_bytes();
  for (int32_t i = 0; i < COUNT; i++)
    if (i % STRIDE) array_set(self->roots[LIST], i, NULL);
  background_finish_cycle();
  assert_in_range(space_old_bytes(), 0, full_bytes / 3);
  for (int32_t i = 0; i < COUNT; i += STRIDE)
    assert_int_equal(id_of(array_get(self->roots[LIST], i)), i);
}

static int cycles_ended, full_stops;

static void count_pause(const CollectionRecord *record) {
  if (!record->is_full) return;
  bool ends_marking =
      !strcmp(record->cause, "marking cycle") || !strcmp(record->cause, "nursery full");
  cycles_ended += ends_marking;
  full_stops += !ends_marking && cycles_ended > 0;
}

/* Nothing marks but the thread that allocates. */
static void allocation_pays_for_marking(UNUSED void **state) {
  enum { NODES_PER_ROOT = MAX_BYTES / 5 * 2 / ROOT_COUNT / sizeof(Node) };
  heap_add_collection_listener(count_pause);
  for (int round = 0; round < 8 * ROOT_COUNT; round++) {
    self->roots[round % ROOT_COUNT] = NULL;
    for (uint32_t i = 0; i < NODES_PER_ROOT; i++)
      assert_true(push_node(&self->roots[round % ROOT_COUNT], i));
  }
  assert_true(cycles_ended >= 4);
  assert_int_equal(full_stops, 0);

  size_t live_bytes = (size_t)ROOT_COUNT * NODES_PER_ROOT * sizeof(Node);
  while (push_node(&self->roots[0], 0)) live_bytes += sizeof(Node);
  assert_in_range(live_bytes, MAX_BYTES - 2 * MB, MAX_BYTES);
}

int main(void) {
  mock_init((HeapSettings){.max_bytes = MAX_BYTES, .pause_goal_ms = 1});
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(object_that_is_dropped_dies, reset),
      cmocka_unit_test_setup(object_hides_in_a_marked_one, reset),
      cmocka_unit_test_setup(object_hides_in_a_root, reset),
      cmocka_unit_test_setup(object_hides_in_a_c_frame, reset),
      cmocka_unit_test_setup(object_hides_in_a_young_one, reset),
      cmocka_unit_test_setup(object_hides_in_a_huge_array, reset),
      cmocka_unit_test_setup(referent_that_is_fetched_survives, reset),
      cmocka_unit_test_setup(references_are_judged_in_order, reset),
      cmocka_unit_test_setup(sparse_blocks_are_emptied, reset),
      cmocka_unit_test_setup(allocation_pays_for_marking, reset),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
