/* Each kind of check of the checked build catches a fault of its kind, and lets the proper use by.
 */
#include "base/sync/mutex.h"
#include "snapshot/check_pointers.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

static Mutex leaf, other_leaf, loading = MUTEX(LOADING), threads = MUTEX(THREAD_LIST);

/* Runs `steps` in a child, on a running thread. `complaint` is NULL if they must pass. */
static void expect(void (*steps)(void), const char *complaint) {
  int ends[2];
  assert_int_equal(pipe(ends), 0);
  pid_t child = fork();
  if (child == 0) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    dup2(ends[1], STDERR_FILENO);
    checked_transition(CHECKED_RUNNING);
    steps();
    _exit(0);
  }
  close(ends[1]);
  char text[1024] = "";
  int status = 0;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_true(read(ends[0], text, sizeof text - 1) >= 0);
  close(ends[0]);
  assert_int_equal(status == 0, complaint == NULL);
  if (complaint && !strstr(text, complaint)) fail_msg("'%s' lacks '%s'", text, complaint);
}

static void lock_in_order(void) {
  mutex_lock(&loading);
  mutex_lock(&leaf);
  mutex_unlock(&loading);
  mutex_unlock(&leaf);
  checked_may_collect();
}

static void lock_out_of_order(void) {
  mutex_lock(&leaf);
  mutex_lock(&loading);
}

static void lock_two_of_a_rank(void) {
  mutex_lock(&leaf);
  mutex_try_lock(&other_leaf);
}

static void block_while_running(void) { mutex_lock(&threads); }
static void unlock_unheld(void) { mutex_unlock(&leaf); }

static void locks_keep_their_order(UNUSED void **state) {
  expect(lock_in_order, NULL);
  expect(lock_out_of_order, "rank LEAF takes one of rank LOADING");
  expect(lock_two_of_a_rank, "rank LEAF takes one of rank LEAF");
  expect(block_while_running, "without thread_lock");
  expect(unlock_unheld, "does not hold");
}

static void collect_after_scope(void) {
  { DOES_NOT_COLLECT; }
  checked_may_collect();
}

static void collect_in_scope(void) {
  DOES_NOT_COLLECT;
  checked_may_collect();
}

static void become_safe_with_lock(void) {
  mutex_lock(&loading);
  checked_transition(CHECKED_SAFE);
}

static void collect_with_thread_list(void) {
  mutex_try_lock(&threads);
  checked_may_stop();
  checked_may_collect();
}

static void collections_keep_to_their_places(UNUSED void **state) {
  expect(collect_after_scope, NULL);
  expect(collect_in_scope, "collect_in_scope must not run a GC");
  expect(become_safe_with_lock, "rank LOADING may wait for a safepoint");
  expect(collect_with_thread_list, "rank THREAD_LIST may collect");
}

static void run_twice(void) { checked_transition(CHECKED_RUNNING); }

static void touch_heap_while_safe(void) {
  checked_transition(CHECKED_SAFE);
  checked_not_safe();
}

static void states_alternate(UNUSED void **state) {
  expect(run_twice, "a running thread becomes running");
  expect(touch_heap_while_safe, "a safe thread");
}

static void snapshots_hold_no_pointer_into_the_process(UNUSED void **state) {
  void *block = malloc(1);
  const void *pointers[] = {block, &leaf, &block, (void *)run_twice};
  uintptr_t words[] = {PREFERRED_METADATA_BASE, PREFERRED_HEAP_BASE, PREFERRED_IMAGE_BASE + 8, -1};
  const char *finding = NULL;
  snapshot_check_pointers((Extent){words, sizeof words}, &finding);
  assert_null(finding);
  for (size_t i = 0; i < COUNT_OF(pointers); i++, finding = NULL) {
    words[1] = (uintptr_t)pointers[i];
    snapshot_check_pointers((Extent){words, sizeof words}, &finding);
    assert_non_null(finding);
  }
  free(block);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(locks_keep_their_order),
      cmocka_unit_test(collections_keep_to_their_places),
      cmocka_unit_test(states_alternate),
      cmocka_unit_test(snapshots_hold_no_pointer_into_the_process),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
