/* Monitors, on the VM's real threads but without a JDK. The objects are plain C variables, and the
 * linker sends the calls of throw_format here. */
#include "runtime/known/known.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/park.h"
#include "runtime/threads/thread_list.h"

#include <sched.h>
#include <setjmp.h>

#include <cmocka.h>

enum { WORKER_COUNT = 4, OBJECT_COUNT = 1024, NOTHING = KNOWN_CLASS_COUNT };

/* The fields of java.lang.Thread that monitors use. */
typedef struct JavaThread {
  Object header;
  Thread *owner;
  int32_t status;
  bool is_interrupted;
} JavaThread;

typedef struct Worker {
  JavaThread java;
  void (*job)(Thread *thread, Object *object);
  Object *object;
  atomic_bool is_done;
} Worker;

static _Alignas(8) Object objects[OBJECT_COUNT];
static Object *const lock = &objects[0];
static Worker workers[WORKER_COUNT];
static JavaThread main_java;
static Thread *self;

static _Atomic int thrown = NOTHING;

void record_throw(Thread *thread, KnownClass class, ...) __asm__("__wrap_throw_format");
void record_throw(UNUSED Thread *thread, KnownClass class, ...) { thrown = (int)class; }

static int take_thrown(void) { return atomic_exchange(&thrown, NOTHING); }

/* ---- Threads ---- */

static uint32_t lock_bits(const Object *object) { return object->flags & FLAGS_LOCK_MASK; }

static void pair(Thread *thread, JavaThread *java) {
  *java = (JavaThread){.owner = thread, .status = STATUS_RUNNABLE};
  thread->java_thread = &java->header;
}

static void run_worker(Thread *thread) {
  Worker *worker = CONTAINER_OF(thread->java_thread, Worker, java.header);
  worker->job(thread, worker->object);
  worker->is_done = true;
}

static void start(Worker *worker, void (*job)(Thread *thread, Object *object), Object *object) {
  *worker = (Worker){.job = job, .object = object};
  Thread *thread = thread_new(self);
  pair(thread, &worker->java);
  assert_true(thread_launch(thread, thread_stack_bytes(0), run_worker));
}

static ThreadStatus status_of(const Worker *worker) {
  return java_thread_status(&worker->java.header);
}

static void await_status(const Worker *worker, ThreadStatus status) {
  while (status_of(worker) != status) sched_yield();
}

static void join(const Worker *worker) {
  while (!worker->is_done) sched_yield();
}

/* ---- One thread ---- */

static void only_the_last_exit_frees_the_lock(UNUSED void **state) {
  enum { DEPTH = 100 }; /* more than the lock stack has room for at first */
  for (int i = 0; i < DEPTH; i++) monitor_enter(self, lock);
  for (int i = 0; i < DEPTH; i++) {
    assert_int_equal(lock_bits(lock), LOCK_HELD);
    assert_ptr_equal(monitor_owner(lock), self);
    monitor_exit(self, lock);
  }
  assert_false(monitor_is_held(self, lock));
  assert_null(monitor_owner(lock));
}

static void monitors_may_be_left_in_any_order(UNUSED void **state) {
  for (int i = 0; i < 3; i++) monitor_enter(self, &objects[i]);
  monitor_exit(self, &objects[1]);
  assert_true(monitor_is_held(self, &objects[0]));
  assert_int_equal(lock_bits(&objects[1]), LOCK_FREE);
  assert_true(monitor_is_held(self, &objects[2]));
  monitor_enter(self, &objects[0]);
  monitor_exit_all(self);
}

static void locking_keeps_the_identity_hash(UNUSED void **state) {
  const uint32_t hash_bits = 0x12345U << FLAGS_HASH_SHIFT;
  lock->flags = hash_bits;
  monitor_enter(self, lock);
  assert_int_equal(lock->flags, hash_bits | LOCK_HELD);
  monitor_exit(self, lock);
  assert_int_equal(lock->flags, hash_bits);
}

static void only_the_owner_may_exit_wait_or_notify(UNUSED void **state) {
  monitor_exit(self, lock);
  assert_int_equal(take_thrown(), KNOWN_IllegalMonitorStateException);
  monitor_wait(self, lock, 1);
  assert_int_equal(take_thrown(), KNOWN_IllegalMonitorStateException);
  monitor_notify(self, lock, true);
  assert_int_equal(take_thrown(), KNOWN_IllegalMonitorStateException);
}

static void a_timed_wait_returns_with_the_lock(UNUSED void **state) {
  monitor_enter(self, lock);
  monitor_wait(self, lock, -1);
  assert_int_equal(take_thrown(), KNOWN_IllegalArgumentException);
  uint64_t waits_before = self->waited_count;
  monitor_wait(self, lock, 1);
  assert_int_equal(self->waited_count, waits_before + 1);
  assert_true(monitor_is_held(self, lock));
  monitor_exit(self, lock);
}

/* ---- Contention ---- */

static void pass_through(Thread *thread, Object *object) {
  monitor_enter(thread, object);
  monitor_exit(thread, object);
}

static void contention_inflates_the_lock_until_all_have_passed(UNUSED void **state) {
  monitor_enter(self, lock);
  for (int i = 0; i < WORKER_COUNT; i++) {
    start(&workers[i], pass_through, lock);
    await_status(&workers[i], STATUS_BLOCKED);
    assert_int_equal(lock_bits(lock), LOCK_INFLATED);
  }
  monitor_exit(self, lock);
  for (int i = 0; i < WORKER_COUNT; i++) join(&workers[i]);
}

enum { ROUNDS = 5000 };
static volatile int guarded_count;

static void count_under_the_lock(Thread *thread, Object *object) {
  for (int i = 0; i < ROUNDS; i++) {
    monitor_enter(thread, object);
    int seen = guarded_count;
    if (i % 500 == 0) sched_yield();
    guarded_count = seen + 1;
    monitor_exit(thread, object);
  }
}

static void threads_exclude_one_another(UNUSED void **state) {
  for (int i = 0; i < WORKER_COUNT; i++) start(&workers[i], count_under_the_lock, lock);
  for (int i = 0; i < WORKER_COUNT; i++) join(&workers[i]);
  assert_int_equal(guarded_count, WORKER_COUNT * ROUNDS);
}

/* ---- Waiting ---- */

/* If waiting lost the depth of recursion, the second exit would throw. */
static void wait_two_deep(Thread *thread, Object *object) {
  monitor_enter(thread, object);
  monitor_enter(thread, object);
  monitor_await(thread, object);
  monitor_exit(thread, object);
  monitor_exit(thread, object);
}

static void start_waiting(Worker *worker) {
  start(worker, wait_two_deep, lock);
  await_status(worker, STATUS_WAITING);
  pass_through(self, lock);
}

static void notify_takes_the_oldest_waiter_and_notify_all_the_rest(UNUSED void **state) {
  for (int i = 0; i < WORKER_COUNT; i++) start_waiting(&workers[i]);
  monitor_enter(self, lock);
  monitor_notify(self, lock, false);
  assert_int_equal(status_of(&workers[0]), STATUS_BLOCKED);
  monitor_exit(self, lock);
  join(&workers[0]);

  monitor_enter(self, lock);
  for (int i = 1; i < WORKER_COUNT; i++) assert_int_equal(status_of(&workers[i]), STATUS_WAITING);
  monitor_notify(self, lock, true);
  for (int i = 1; i < WORKER_COUNT; i++) assert_int_equal(status_of(&workers[i]), STATUS_BLOCKED);
  monitor_exit(self, lock);
  for (int i = 1; i < WORKER_COUNT; i++) join(&workers[i]);
}

/* There are more objects than stripes in the table of queues, so some share the lock's. */
static void a_waiter_ignores_other_objects_but_not_an_interrupt(UNUSED void **state) {
  Worker *worker = &workers[0];
  start_waiting(worker);
  for (Object *other = lock + 1; other < objects + OBJECT_COUNT; other++) {
    monitor_enter(self, other);
    monitor_notify(self, other, true);
    monitor_exit(self, other);
  }
  assert_int_equal(status_of(worker), STATUS_WAITING);
  STORE_RELEASE(&worker->java.is_interrupted, true);
  thread_interrupt(&worker->java.header);
  join(worker);
  assert_true(worker->java.is_interrupted);
}

/* Every test leaves all locks free, and no exception that it has not taken. */
static int check_all_is_free(UNUSED void **state) {
  for (int i = 0; i < OBJECT_COUNT; i++) assert_int_equal(lock_bits(&objects[i]), LOCK_FREE);
  assert_ptr_equal(self->lock_top, self->lock_base);
  assert_int_equal(take_thrown(), NOTHING);
  return 0;
}

#define TEST(name) cmocka_unit_test_teardown(name, check_all_is_free)

int main(void) {
  known_offsets[KNOWN_Thread_eetop] = offsetof(JavaThread, owner);
  known_offsets[KNOWN_Thread_threadStatus] = offsetof(JavaThread, status);
  known_offsets[KNOWN_Thread_interrupted] = offsetof(JavaThread, is_interrupted);
  self = thread_adopt_caller();
  thread_enter_vm(self, __builtin_dwarf_cfa());
  pair(self, &main_java);
  const struct CMUnitTest tests[] = {
      TEST(only_the_last_exit_frees_the_lock),
      TEST(monitors_may_be_left_in_any_order),
      TEST(locking_keeps_the_identity_hash),
      TEST(only_the_owner_may_exit_wait_or_notify),
      TEST(a_timed_wait_returns_with_the_lock),
      TEST(contention_inflates_the_lock_until_all_have_passed),
      TEST(threads_exclude_one_another),
      TEST(notify_takes_the_oldest_waiter_and_notify_all_the_rest),
      TEST(a_waiter_ignores_other_objects_but_not_an_interrupt),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
