/* The checked build (`make CHECKED=1`) asserts what the comments promise about thread states,
 * collections and locks, where that is too slow for the release build. It keeps that state for each
 * thread. In the release build CHECKED is 0, and nothing in this file leaves any code. */
#pragma once

#include "base/base.h"

/* ---- Thread states: a running thread may touch the heap; a safe one lets collections run ---- */

typedef enum CheckedState { CHECKED_DETACHED, CHECKED_RUNNING, CHECKED_SAFE } CheckedState;

/* Notes the calling thread's next state, and checks that it may go there from the one it is in. */
void checked_transition(CheckedState state);
/* Asserts that the caller, which is about to touch the heap, is not in the safe state. */
void checked_not_safe(void);

/* ---- Collections ---- */

/* Asserts that the caller may wait here for another thread's collection, even if none is due. */
void checked_may_stop(void);
/* Asserts that the caller is allowed to start a collection here, as an allocation may. */
void checked_may_collect(void);

/* Promises not to start or wait for a collection until the end of the enclosing block. */
#if CHECKED
#define DOES_NOT_COLLECT                                                        \
  UNUSED __attribute__((cleanup(checked_end_scope))) const char *outer_scope_ = \
      checked_begin_scope(__func__)
#else
#define DOES_NOT_COLLECT (void)0
#endif

const char *checked_begin_scope(const char *function);
void checked_end_scope(const char *const *outer);

/* ---- Locks: see lock_ranks.h ---- */

struct Mutex;
/* `may_block` is false for an attempt that gives up at once. */
void checked_before_lock(const struct Mutex *mutex, bool may_block);
void checked_after_lock(const struct Mutex *mutex);
void checked_before_unlock(const struct Mutex *mutex);
