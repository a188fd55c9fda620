/* Locks and statistics. */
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
      cmocka_unit_test(no_wake_up_is_lost),
      cmocka_unit_test(wait_times_out_holding_the_lock),

      cmocka_unit_test(stats_are_sorted),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
