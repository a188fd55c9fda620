/* In the checked build, asserts the rules for thread states and the order of locks. A "running"
 * thread may touch the heap, and a "safe" one lets collections go on. Locks must be taken in
 * falling rank, and only those from RANK_THREAD_LIST up may be held across a safepoint. */
#include "base/sync/checked.h"

#include "base/sync/mutex.h"

enum { MAX_HELD_LOCKS = 16 };

static _Thread_local struct {
  CheckedState state;
  const char *scope; /* the innermost function that has promised not to collect */
  uint32_t held_count;
  struct {
    const Mutex *mutex;
    LockRank rank;
  } held[MAX_HELD_LOCKS]; /* in falling rank */
} self;

#define X(name, description) #name,
static const char *const rank_names[] = {LOCK_RANKS(X)};
#undef X

static void check_holds_only_from(LockRank lowest, const char *action) {
  if (self.held_count == 0) return;
  LockRank held = self.held[self.held_count - 1].rank;
  ASSERT(held >= lowest, "a thread that holds a lock of rank %s %s", rank_names[held], action);
}

/* ---- Thread states ---- */

void checked_transition(CheckedState state) {
  if (state == CHECKED_SAFE) checked_may_stop();
  ASSERT(state != CHECKED_RUNNING || self.state != CHECKED_RUNNING,
         "a running thread becomes running");
  check_holds_only_from(RANK_THREAD_LIST, "changes its state");
  self.state = state;
}

void checked_not_safe(void) {
  ASSERT(self.state != CHECKED_SAFE, "a safe thread does what only a running one may");
}

/* ---- Collections ---- */

void checked_may_stop(void) {
  checked_not_safe();
  ASSERT(!self.scope, "%s must not run a GC, but may", self.scope);
  check_holds_only_from(RANK_THREAD_LIST, "may wait for a safepoint");
}

void checked_may_collect(void) {
  checked_may_stop();
  check_holds_only_from(RANK_THREAD_LIST + 1, "may collect");
}

const char *checked_begin_scope(const char *function) {
  const char *outer = self.scope;
  self.scope = function;
  return outer;
}

void checked_end_scope(const char *const *outer) { self.scope = *outer; }

/* ---- Locks ---- */

void checked_before_lock(const Mutex *mutex, bool may_block) {
  LockRank rank = mutex_rank(mutex);
  if (rank == RANK_FOREIGN) return; /* a lock of the JDK's C code, which keeps no order */
  if (self.held_count > 0) {
    LockRank held = self.held[self.held_count - 1].rank;
    ASSERT(rank < held, "a thread that holds a lock of rank %s takes one of rank %s",
           rank_names[held], rank_names[rank]);
  }
  ASSERT(!may_block || rank < RANK_THREAD_LIST || self.state != CHECKED_RUNNING,
         "a running thread takes a lock of rank %s without thread_lock", rank_names[rank]);
}

void checked_after_lock(const Mutex *mutex) {
  if (mutex_rank(mutex) == RANK_FOREIGN) return;
  ASSERT(self.held_count < MAX_HELD_LOCKS, "%u locks are held", self.held_count);
  self.held[self.held_count].mutex = mutex;
  self.held[self.held_count++].rank = mutex_rank(mutex);
}

void checked_before_unlock(const Mutex *mutex) {
  if (mutex_rank(mutex) == RANK_FOREIGN) return;
  uint32_t i = 0;
  while (i < self.held_count && self.held[i].mutex != mutex) i++;
  ASSERT(i < self.held_count, "a thread releases a lock of rank %s that it does not hold",
         rank_names[mutex_rank(mutex)]);
  for (self.held_count--; i < self.held_count; i++) self.held[i] = self.held[i + 1];
}
