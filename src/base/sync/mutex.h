/* Locks and condition variables made of one futex word. All zero is their resting state, so they
 * may sit in metadata. They know nothing of safepoints: see runtime/thread.h for those that do. */
#pragma once

#include "base/sync/checked.h"
#include "base/sync/lock_ranks.h"

typedef struct Mutex {
  _Atomic uint32_t state;
#if CHECKED
  _Atomic uint32_t rank; /* a LockRank */
#endif
} Mutex;

/* A lock's rank is LEAF, unless it is initialized with MUTEX or given one with mutex_set_rank. */
// clang-format off
#if CHECKED
#define MUTEX(name) {.rank = RANK_##name}
static inline LockRank mutex_rank(const Mutex *mutex) {
  return atomic_load_explicit(&mutex->rank, memory_order_relaxed);
}
static inline void mutex_set_rank(Mutex *mutex, LockRank rank) {
  atomic_store_explicit(&mutex->rank, rank, memory_order_relaxed);
}
#else
#define MUTEX(name) {0}
static inline LockRank mutex_rank(UNUSED const Mutex *mutex) { return RANK_LEAF; }
static inline void mutex_set_rank(UNUSED Mutex *mutex, UNUSED LockRank rank) {}
#endif
// clang-format on

typedef struct Condition {
  _Atomic uint32_t sequence;
} Condition;

#define NO_DEADLINE INT64_MAX

void mutex_lock(Mutex *mutex);
bool mutex_try_lock(Mutex *mutex);
void mutex_unlock(Mutex *mutex);

/* Deadlines are values of os_monotonic_ns. Waits may end early, and give false on a time-out. */
bool condition_wait(Condition *condition, Mutex *mutex, int64_t deadline_ns);
void condition_signal(Condition *condition);
void condition_broadcast(Condition *condition);

/* Sleeps if `word` still holds `expected`. */
bool futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline_ns);
void futex_wake(_Atomic uint32_t *word, int thread_count);
