/* Counter tables, their calling-context trees, and the flushes of optimized code. */
#include "base/options.h"
#include "counters/table/pending.h"

#include <setjmp.h>

#include <cmocka.h>

enum { SLOTS = 3 };

static CountPlan *outer, *inner;
static CounterTable table;

/* Contexts name their plans in 32 bits. */
static CountPlan *new_plan(void) {
  CountPlan *plan = META_NEW(&immortal_arena, CountPlan, 1);
  *plan = (CountPlan){.number = plan_new_number(),
                      .enters_context = options.count_stacks,
                      .holds_context = options.count_stacks,
                      .first_slot = registry_reserve(SLOTS),
                      .slot_count = SLOTS};
  return plan;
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
  CountContext *in_outer = counter_table_callee(&table, root, outer);
  CountContext *in_inner = counter_table_callee(&table, in_outer, inner);
  assert_ptr_equal(context_parent(in_inner), in_outer);
  assert_ptr_equal(counter_table_callee(&table, in_inner, outer), in_outer);
  assert_ptr_not_equal(counter_table_callee(&table, root, inner), in_inner);
  assert_int_equal(table.node_count, 3);
  counter_table_free(&table);
}

static void the_vms_work_has_a_bank_of_its_own(UNUSED void **state) {
  CountContext *root = start(true);
  outer->rule.is_vm_work = true;
  CountContext *in_outer = counter_table_callee(&table, root, outer);
  assert_ptr_equal(in_outer, &table.flat[BANK_VM]);
  assert_ptr_equal(counter_table_callee(&table, in_outer, inner), in_outer);
  inner = new_plan();
  inner->rule.is_own_initializer = true;
  assert_ptr_equal(context_parent(counter_table_callee(&table, in_outer, inner)), root);
  counter_table_free(&table);
}

static void sums_match_contexts_by_their_chains(UNUSED void **state) {
  CountContext *root = start(true);
  options.count_only = &(OptionTexts){.text = "*"};
  CounterSlot event = registry_reserve(1);
  CountContext *nested =
      counter_table_callee(&table, counter_table_callee(&table, root, outer), inner);
  context_add(&table, nested, inner->first_slot, 5);
  context_add(&table, nested, event, 2);
  context_add(&table, counter_table_callee(&table, root, inner), inner->first_slot, 100);
  context_add(&table, &table.flat[BANK_OUTSIDE], outer->first_slot, 7);

  CounterTable sum;
  counter_table_init(&sum);
  counter_table_add(&sum, &table);
  counter_table_absorb(&sum, &table);
  root = &sum.flat[BANK_PROGRAM];
  nested = context_follow(context_follow(root, outer->number), inner->number);
  assert_int_equal(context_read(nested, inner->first_slot), 10);
  assert_int_equal(context_read(nested, event), 4);
  assert_int_equal(context_read(&sum.flat[BANK_VM], outer->first_slot), 14);
  counter_table_flatten(&sum, NULL, root);
  assert_int_equal(context_read(root, inner->first_slot), 210);
  counter_table_free(&sum);
  counter_table_free(&table);
  options.count_only = NULL;
}

static void links_are_found_however_their_keys_collide(UNUSED void **state) {
  CountContext *root = start(true);
  for (uint32_t stride = 1; stride <= 4096; stride *= 8) {
    CountContext *context = context_new_method(&table.space, root, outer);
    for (uint32_t i = 1; i <= 300; i++) {
      context_link(&table.space, context, i * stride + 6, root->bank + i);
      assert_null(context_follow(context, (i + 1) * stride + 6));
    }
    assert_int_equal(context_link_count(context), 300);
    for (uint32_t i = 1; i <= 300; i++)
      assert_ptr_equal(context_follow(context, i * stride + 6), root->bank + i);
  }
  counter_table_free(&table);
}

static void an_account_that_gets_a_bank_keeps_its_counts(UNUSED void **state) {
  CountContext *root = start(false);
  CounterSlot event = registry_reserve(1);
  CountedCall *call = META_NEW(&immortal_arena, CountedCall, 1);
  *call = (CountedCall){outer, plan_new_number(), 0};
  CountContext *account = counter_table_account(&table, root, call);
  CountContext *early = counter_table_counters(&table, account, inner);
  context_add(&table, early, event, 2);
  while (!account->bank) counter_table_counters(&table, account, new_plan());
  context_add(&table, early, inner->first_slot, 5);
  context_add(&table, counter_table_counters(&table, account, inner), inner->first_slot, 1);
  counter_table_settle(&table);
  counter_table_settle(&table);
  assert_int_equal(context_read(account, inner->first_slot), 6);
  assert_int_equal(context_read(account, event), 2);
  outer->rule.is_users = true;
  assert_ptr_equal(counter_table_counters(&table, account, outer), root);
  counter_table_free(&table);
}

static void busy_accounts_get_banks_up_to_a_limit(UNUSED void **state) {
  CountContext *root = start(false);
  for (uint32_t i = 0; i <= MAX_BANKS_FOR_SEARCHES; i++) {
    CountedCall *call = META_NEW(&immortal_arena, CountedCall, 1);
    *call = (CountedCall){outer, plan_new_number(), i};
    CountContext *account = counter_table_account(&table, root, call);
    assert_ptr_not_equal(counter_table_counters(&table, account, inner), account);
    ((Account *)account)->searches = SEARCHES_FOR_A_BANK;
    assert_int_equal(counter_table_counters(&table, account, inner) == account,
                     i < MAX_BANKS_FOR_SEARCHES);
  }
  counter_table_free(&table);
}

/* `outer` runs 3 times, and in each run takes a branch that calls the inlined `inner` 4 times in
 * place of counting its own second slot. The code adds only to the counters of two flushes. */
static void run_optimized_code(CountContext *root) {
  const CallChain *in_outer = pending_extend_chain(NULL, 0, outer);
  const CallChain *in_inner = pending_extend_chain(in_outer, 9, inner);
  const PendingCount *at_entry = pending_add(NULL, in_outer, outer->first_slot, 1);
  const PendingCount *likely = pending_add(at_entry, in_outer, outer->first_slot + 1, 1);
  const PendingCount *unlikely = pending_add(at_entry, in_inner, inner->first_slot, 4);
  const FlushPlan *plan =
      pending_plan_flushes((CountFlush[]){{unlikely, likely}, {likely, NULL}}, 2, 0);
  uint64_t *counters = pending_link_flushes(&table, root, plan) + plan->first_slot;
  counters[0] = counters[1] = 3;
  pending_apply_flushes(&table, false);
  assert_int_equal(counters[0] | counters[1], 0);
}

static void a_flush_stands_for_the_difference_of_two_lists(UNUSED void **state) {
  CountContext *root = start(false);
  run_optimized_code(root);
  assert_int_equal(context_read(root, outer->first_slot), 3);
  assert_int_equal(context_read(root, outer->first_slot + 1), 0);
  assert_int_equal(context_read(root, inner->first_slot), 12);
  counter_table_free(&table);
}

static void a_flush_counts_in_the_contexts_of_inlined_calls(UNUSED void **state) {
  CountContext *root = start(true);
  run_optimized_code(root);
  CountContext *in_outer = context_follow(root, outer->number);
  assert_int_equal(context_read(in_outer, outer->first_slot), 3);
  assert_int_equal(context_read(context_follow(in_outer, inner->number), inner->first_slot), 12);
  assert_int_equal(context_read(root, inner->first_slot), 0);
  counter_table_free(&table);
}

int main(void) {
  address_space_reserve(0, 0);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_recursive_call_returns_to_its_context),
      cmocka_unit_test(the_vms_work_has_a_bank_of_its_own),
      cmocka_unit_test(sums_match_contexts_by_their_chains),
      cmocka_unit_test(links_are_found_however_their_keys_collide),
      cmocka_unit_test(an_account_that_gets_a_bank_keeps_its_counts),
      cmocka_unit_test(busy_accounts_get_banks_up_to_a_limit),
      cmocka_unit_test(a_flush_stands_for_the_difference_of_two_lists),
      cmocka_unit_test(a_flush_counts_in_the_contexts_of_inlined_calls),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
