#include "mock_host.h"

#include "heap/policy/pacer.h"

static Reference *reference_in(int root) { return (Reference *)self->roots[root]; }
static Object *referent_in(int root) { return ref_load(&reference_in(root)->referent); }

/* Puts in `root` a reference to what the last root holds. */
static void refer(int root, const Shape *shape) {
  self->roots[root] = heap_new_instance(&self->allocator, shape);
  ref_store(&reference_in(root)->referent, self->roots[ROOT_COUNT - 1]);
}

static Object **const subject = &mutators[0].roots[ROOT_COUNT - 1];

static int take_pending_count(void) {
  int count = 0;
  for (Reference *reference; (reference = (Reference *)pending_references); count++) {
    pending_references = ref_load(&reference->discovered);
    ref_store(&reference->discovered, NULL);
  }
  return count;
}

static void weak_follows_then_clears_in_minor(UNUSED void **state) {
  push_node(subject, 7);
  refer(0, shapes.weak);
  collect_minor();
  assert_ptr_equal(referent_in(0), *subject);
  *subject = NULL;
  collect_minor();
  assert_null(referent_in(0));
  assert_ptr_equal(pending_references, self->roots[0]);
  heap_collect();
  assert_int_equal(take_pending_count(), 1);
}

static void old_reference_to_young_referent(UNUSED void **state) {
  refer(0, shapes.weak);
  collect_minor();
  push_node(subject, 7);
  ref_store(&reference_in(0)->referent, *subject);
  for (int i = 0; i < 3; i++) {
    collect_minor();
    verify_heap();
    assert_ptr_equal(referent_in(0), *subject);
  }
  *subject = NULL;
  heap_collect();
  assert_null(referent_in(0));
}

static void dead_reference_is_not_pending(UNUSED void **state) {
  push_node(subject, 7);
  refer(0, shapes.weak);
  *subject = self->roots[0] = NULL;
  heap_collect();
  assert_null(pending_references);
}

static void soft_lasts_until_exhaustion(UNUSED void **state) {
  push_node(subject, 7);
  refer(0, shapes.soft);
  refer(1, shapes.weak);
  *subject = NULL;
  heap_collect();
  assert_int_equal(id_of(referent_in(0)), 7);
  assert_ptr_equal(referent_in(1), referent_in(0));
  assert_null(new_array(shapes.bytes, INT32_MAX));
  assert_null(referent_in(0));
  assert_int_equal(take_pending_count(), 2);
}

static void stale_soft_is_cleared(UNUSED void **state) {
  push_node(subject, 7);
  refer(0, shapes.soft);
  reference_in(0)->timestamp = -1000000000;
  *subject = NULL;
  heap_collect();
  assert_null(referent_in(0));
}

static void weak_then_final_then_phantom(UNUSED void **state) {
  push_node(subject, 1);
  refer(0, shapes.phantom);
  refer(1, shapes.final);
  push_node(subject, 2);
  refer(2, shapes.final);
  refer(3, shapes.weak);
  self->weak_roots[0] = *subject;
  *subject = NULL;
  heap_collect();
  assert_int_equal(take_pending_count(), 3);
  assert_null(referent_in(3));
  assert_ptr_equal(ref_load(&reference_in(2)->next), self->roots[2]);
  assert_ptr_equal(left_of(referent_in(2)), referent_in(1));
  assert_ptr_equal(referent_in(0), referent_in(1));
  assert_ptr_equal(self->weak_roots[0], referent_in(2));

  heap_collect();
  assert_int_equal(take_pending_count(), 0);
  assert_int_equal(id_of(referent_in(2)), 2);

  self->roots[1] = self->roots[2] = NULL;
  heap_collect();
  assert_int_equal(take_pending_count(), 1);
  assert_null(referent_in(0));
  assert_null(self->weak_roots[0]);
}

static void weak_inside_finalizable_is_settled(UNUSED void **state) {
  push_node(subject, 1);
  refer(0, shapes.weak);
  *subject = self->roots[0];
  refer(0, shapes.final);
  *subject = NULL;
  collect_minor();
  verify_heap();
  assert_null(ref_load(&((Reference *)referent_in(0))->referent));
}

static void repeatable_references_wait_for_a_request(UNUSED void **state) {
  pacer.settings.repeatable_references = true;
  push_node(subject, 7);
  refer(0, shapes.weak);
  *subject = NULL;
  for (uint64_t before = heap_usage().full_count; heap_usage().full_count == before;)
    for (int i = 0; i < 1000; i++) assert_true(push_node(&self->roots[1], 0));
  assert_int_equal(id_of(referent_in(0)), 7);
  heap_collect();
  assert_null(referent_in(0));
  pacer.settings.repeatable_references = false;
}

static void instance_keeps_its_class_alive(UNUSED void **state) {
  shapes.node->keep_alive = self->weak_roots[0] =
      heap_new_fixed_array(&self->allocator, shapes.refs, 1);
  push_node(subject, 7);
  heap_collect();
  heap_collect();
  assert_ptr_equal(self->weak_roots[0], shapes.node->keep_alive);
  *subject = NULL;
  heap_collect();
  assert_null(self->weak_roots[0]);
  shapes.node->keep_alive = NULL;
}

int main(void) {
  mock_init((HeapSettings){.max_bytes = 32 * MB, .pause_goal_ms = LONG_PAUSE_MS});
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(weak_follows_then_clears_in_minor, mock_reset),
      cmocka_unit_test_setup(old_reference_to_young_referent, mock_reset),
      cmocka_unit_test_setup(dead_reference_is_not_pending, mock_reset),
      cmocka_unit_test_setup(soft_lasts_until_exhaustion, mock_reset),
      cmocka_unit_test_setup(stale_soft_is_cleared, mock_reset),
      cmocka_unit_test_setup(weak_then_final_then_phantom, mock_reset),
      cmocka_unit_test_setup(weak_inside_finalizable_is_settled, mock_reset),
      cmocka_unit_test_setup(repeatable_references_wait_for_a_request, mock_reset),
      cmocka_unit_test_setup(instance_keeps_its_class_alive, mock_reset),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
