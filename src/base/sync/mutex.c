/* Mutexes and condition variables on Linux's futexes. */
#include "base/sync/mutex.h"

#include "base/cpu/cpu.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { UNLOCKED, LOCKED, CONTENDED };
enum { SPIN_COUNT = 50 };

bool futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline_ns) {
  if (deadline_ns <= 0) return false;
  struct timespec deadline = {deadline_ns / NS_PER_SECOND, deadline_ns % NS_PER_SECOND};
  /* Only the bit-set form takes an absolute time, on the monotonic clock. */
  long result =
      syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected,
              deadline_ns == NO_DEADLINE ? NULL : &deadline, NULL, FUTEX_BITSET_MATCH_ANY);
  return result == 0 || errno != ETIMEDOUT;
}

void futex_wake(_Atomic uint32_t *word, int thread_count) {
  syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, thread_count);
}

static bool try_lock(Mutex *mutex) {
  uint32_t expected = UNLOCKED;
  return atomic_compare_exchange_strong_explicit(&mutex->state, &expected, LOCKED,
                                                 memory_order_acquire, memory_order_relaxed);
}

static NOINLINE void lock_contended(Mutex *mutex) {
  for (int i = 0; i < SPIN_COUNT; i++) {
    cpu_relax();
    bool looks_free = atomic_load_explicit(&mutex->state, memory_order_relaxed) == UNLOCKED;
    if (looks_free && try_lock(mutex)) return;
  }
  while (atomic_exchange_explicit(&mutex->state, CONTENDED, memory_order_acquire) != UNLOCKED)
    futex_wait(&mutex->state, CONTENDED, NO_DEADLINE);
}

bool mutex_try_lock(Mutex *mutex) {
  IF_CHECKED(checked_before_lock(mutex, false));
  if (!try_lock(mutex)) return false;
  IF_CHECKED(checked_after_lock(mutex));
  return true;
}

void mutex_lock(Mutex *mutex) {
  IF_CHECKED(checked_before_lock(mutex, true));
  if (UNLIKELY(!try_lock(mutex))) lock_contended(mutex);
  IF_CHECKED(checked_after_lock(mutex));
}

void mutex_unlock(Mutex *mutex) {
  IF_CHECKED(checked_before_unlock(mutex));
  if (atomic_exchange_explicit(&mutex->state, UNLOCKED, memory_order_release) == CONTENDED)
    futex_wake(&mutex->state, 1);
}

/* A condition's lowest bit says that someone may be waiting, so that signalling nobody needs no
 * system call. The other bits count signals. */
enum { HAS_WAITERS = 1, ONE_SIGNAL = 2 };

bool condition_wait(Condition *condition, Mutex *mutex, int64_t deadline_ns) {
  uint32_t sequence = atomic_fetch_or(&condition->sequence, HAS_WAITERS) | HAS_WAITERS;
  mutex_unlock(mutex);
  bool in_time = futex_wait(&condition->sequence, sequence, deadline_ns);
  mutex_lock(mutex);
  return in_time;
}

void condition_signal(Condition *condition) {
  if (atomic_fetch_add(&condition->sequence, ONE_SIGNAL) & HAS_WAITERS)
    futex_wake(&condition->sequence, 1);
}

void condition_broadcast(Condition *condition) {
  uint32_t sequence = atomic_load(&condition->sequence);
  while (sequence & HAS_WAITERS) {
    if (atomic_compare_exchange_weak(&condition->sequence, &sequence,
                                     sequence - HAS_WAITERS + ONE_SIGNAL)) {
      futex_wake(&condition->sequence, INT_MAX);
      return;
    }
  }
}
