/* Counter tables, their calling-context trees, and the flushes of optimized code. */
#include "base/options.h"
#include "counters/table/pending.h"

#include <setjmp.h>

#include <cmocka.h>

enum { SLOTS = 3 };

static CountPlan outer, inner;
static CounterTable table;

static CountPlan new_plan(void) {
  return (CountPlan){.number = plan_new_number(),
                     .enters_context = options.count_stacks,
                     .holds_context = options.count_stacks,
                     .first_slot = registry_reserve(SLOTS),
                     .slot_count = SLOTS};
}

/* Returns the root of an empty table. */
static CountContext *start(bool counts_stacks) {
  options.count_stacks = counts_stacks;
  outer = new_plan();
  inner = new_plan();
  counter_table_init(&table);
  return &table.flat[BANK_PROGRAM];
}

static void a_recursive_call_returns_to_its_context(UNUSED void **state) {
  CountContext *root = start(true);
  CountContext *in_outer = counter_table_callee(&table, root, &outer);
  CountContext *in_inner = counter_table_callee(&table, in_outer, &inner);
  assert_ptr_equal(in_inner->parent, in_outer);
  assert_ptr_equal(counter_table_callee(&table, in_inner, &outer), in_outer);
  assert_ptr_not_equal(counter_table_callee(&table, root, &inner), in_inner);
  assert_int_equal(table.tree.count, 3);
  counter_table_free(&table);
}

static void the_vms_work_has_a_bank_of_its_own(UNUSED void **state) {
  CountContext *root = start(true);
  outer.rule.is_vm_work = true;
  CountContext *in_outer = counter_table_callee(&table, root, &outer);
  assert_ptr_equal(in_outer, &table.flat[BANK_VM]);
  assert_ptr_equal(counter_table_callee(&table, in_outer, &inner), in_outer);
  inner = new_plan();
  inner.rule.is_own_initializer = true;
  assert_ptr_equal(counter_table_callee(&table, in_outer, &inner)->parent, root);
  counter_table_free(&table);
}

static void sums_match_contexts_by_their_chains(UNUSED void **state) {
  CountContext *root = start(true);
  CounterSlot event = registry_reserve(1);
  CountContext *nested =
      counter_table_callee(&table, counter_table_callee(&table, root, &outer), &inner);
  context_add(&table, nested, inner.first_slot, 5);
  context_add(&table, nested, event, 2);
  context_add(&table, counter_table_callee(&table, root, &inner), inner.first_slot, 100);
  context_add(&table, &table.flat[BANK_OUTSIDE], outer.first_slot, 7);

  CounterTable sum;
  counter_table_init(&sum);
  counter_table_add(&sum, &table);
  counter_table_absorb(&sum, &table);
  root = &sum.flat[BANK_PROGRAM];
  nested = context_follow(context_follow(root, outer.number), inner.number);
  assert_int_equal(context_read(nested, inner.first_slot), 10);
  assert_int_equal(context_read(nested, event), 4);
  assert_int_equal(context_read(&sum.flat[BANK_VM], outer.first_slot), 14);
  counter_table_flatten(&sum, NULL, root);
  assert_int_equal(context_read(root, inner.first_slot), 210);
  counter_table_free(&sum);
  counter_table_free(&table);
}

/* `outer` runs 3 times, and in each run takes a branch that calls the inlined `inner` 4 times in
 * place of counting its own second slot. The code adds only to the counters of two flushes. */
static void run_optimized_code(CountContext *root) {
  const CallChain *in_outer = pending_extend_chain(NULL, 0, &outer);
  const CallChain *in_inner = pending_extend_chain(in_outer, 9, &inner);
  const PendingCount *at_entry = pending_add(NULL, in_outer, outer.first_slot, 1);
  const PendingCount *likely = pending_add(at_entry, in_outer, outer.first_slot + 1, 1);
  const PendingCount *unlikely = pending_add(at_entry, in_inner, inner.first_slot, 4);
  const FlushPlan *plan =
      pending_plan_flushes((CountFlush[]){{unlikely, likely}, {likely, NULL}}, 2);
  uint64_t *counters = pending_link_flushes(&table, root, plan)->bank + plan->first_slot;
  counters[0] = counters[1] = 3;
  pending_apply_flushes(&table);
  assert_int_equal(counters[0] | counters[1], 0);
}

static void a_flush_stands_for_the_difference_of_two_lists(UNUSED void **state) {
  CountContext *root = start(false);
  run_optimized_code(root);
  assert_int_equal(context_read(root, outer.first_slot), 3);
  assert_int_equal(context_read(root, outer.first_slot + 1), 0);
  assert_int_equal(context_read(root, inner.first_slot), 12);
  counter_table_free(&table);
}

static void a_flush_counts_in_the_contexts_of_inlined_calls(UNUSED void **state) {
  CountContext *root = start(true);
  run_optimized_code(root);
  CountContext *in_outer = context_follow(root, outer.number);
  assert_int_equal(context_read(in_outer, outer.first_slot), 3);
  assert_int_equal(context_read(context_follow(in_outer, inner.number), inner.first_slot), 12);
  assert_int_equal(context_read(root, inner.first_slot), 0);
  counter_table_free(&table);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_recursive_call_returns_to_its_context),
      cmocka_unit_test(the_vms_work_has_a_bank_of_its_own),
      cmocka_unit_test(sums_match_contexts_by_their_chains),
      cmocka_unit_test(a_flush_stands_for_the_difference_of_two_lists),
      cmocka_unit_test(a_flush_counts_in_the_contexts_of_inlined_calls),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
