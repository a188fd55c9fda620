/* Locks, options and statistics. */
#include "base/options.h"
#include "base/os/os.h"
#include "base/stats.h"
#include "base/sync/mutex.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { PLAYER_COUNT = 3, TURN_COUNT = 300 };

static Mutex turn_lock;
static Condition turn_changed;
static intptr_t turn;

static void *take_turns(void *player) {
  for (int i = 0; i < TURN_COUNT; i++) {
    mutex_lock(&turn_lock);
    while (turn % PLAYER_COUNT != (intptr_t)player)
      condition_wait(&turn_changed, &turn_lock, NO_DEADLINE);
    turn++;
    condition_broadcast(&turn_changed);
    mutex_unlock(&turn_lock);
  }
  return NULL;
}

static void no_wake_up_is_lost(UNUSED void **state) {
  pthread_t threads[PLAYER_COUNT];
  for (intptr_t i = 0; i < PLAYER_COUNT; i++)
    pthread_create(&threads[i], NULL, take_turns, (void *)i);
  for (int i = 0; i < PLAYER_COUNT; i++) pthread_join(threads[i], NULL);
  assert_int_equal(turn, PLAYER_COUNT * TURN_COUNT);
}

static void wait_times_out_holding_the_lock(UNUSED void **state) {
  mutex_lock(&turn_lock);
  assert_false(condition_wait(&turn_changed, &turn_lock, os_monotonic_ns() + 1000000));
  assert_false(mutex_try_lock(&turn_lock));
  mutex_unlock(&turn_lock);
}

static void options_are_applied(UNUSED void **state) {
  assert_null(options_parse("gc-stress=12,stats,print=maps,print-only=java.util.Hash*.get"));
  assert_int_equal(options.gc_stress, 12);
  assert_true(options.stats);
  assert_true(options_prints("maps", "java/util/HashMap", "get"));
  assert_false(options_prints("maps", "java/util/HashMap", "put"));
  assert_false(options_prints("code", "java/util/HashMap", "get"));
  assert_null(options_parse("print=code,print-only=*.put"));
  assert_true(options_prints("code", "java/util/HashMap", "get"));
  assert_true(options_prints("maps", "java/util/HashMap", "put"));
  assert_null(options_parse("stats=off"));
  assert_false(options.stats);
}

static void bad_options_are_named(UNUSED void **state) {
  const char *const cases[][2] = {
      {"stats,nonsense", "unknown option -Xtally:nonsense"},
      {"gc-stress", "gc-stress needs a value"},
      {"gc-stress=-1", "gc-stress takes a whole number, not '-1'"},
      {"gc-stress=99999999999999999999", "takes a smaller number"},
      {"stats=yes", "takes on or off"},
      {"print=map", "not 'map'"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    char *message = (char *)options_parse(cases[i][0]);
    assert_non_null(strstr(message, cases[i][1]));
    free(message);
  }
}

STAT(pears, "~fruit", "pears");
STAT(apples, "~fruit", "apples");

static void report_basket(FILE *out) { fputs("basket\n", out); }

static void stats_are_sorted(UNUSED void **state) {
  char *text;
  size_t length;
  FILE *out = open_memstream(&text, &length);
  stat_add(&pears, 2);
  stat_add(&apples, 3);
  stats_add_reporter("basket", report_basket);
  stats_print(out);
  fclose(out);
  assert_non_null(strstr(text, "~fruit: apples: 3\n~fruit: pears: 2\nbasket\n"));
  free(text);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(no_wake_up_is_lost),  cmocka_unit_test(wait_times_out_holding_the_lock),
      cmocka_unit_test(options_are_applied), cmocka_unit_test(bad_options_are_named),
      cmocka_unit_test(stats_are_sorted),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
