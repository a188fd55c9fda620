/* Reads the counts of threads that are still running.
 *
 * Most counts are derived by equations that hold only for calls that have ended. So while a
 * thread's table of counters is read, each live activation is counted as stopped where it is, and
 * the additions that optimized code has put off are made. Both are taken back afterwards. A
 * thread's table is read only by that thread, or while the world is stopped. */
#pragma once

#include "counters/table/counter_table.h"
#include "runtime/thread.h"

typedef struct ThreadTotals {
  const char *name;
  ProfileCounts banks[PROFILE_BANK_COUNT]; /* the program's work, and the VM's */
  /* The main thread has mostly done most of the work. So its totals are not derived, but are left
   * for the profile's writer to fill in, as what the others leave of the sum. */
  bool is_rest;
} ThreadTotals;

/* A copy of the counts of all threads, including those that have ended. */
typedef struct LiveCounts {
  Arena arena;
  CounterTable table;
  const Thread *final_reader; /* the reading thread, if this is the run's last reading */
  LIST(ThreadTotals) threads;
  const NamedCounter *newest_named;
  const uint32_t *named_site_counts; /* by slot */
} LiveCounts;

/* Stops the world, and sums all tables. The last reading uses up the caller's own table, so
 * thread_counters_reset must follow it. */
void live_counts_read(Thread *thread, LiveCounts *live, bool is_last);
void live_counts_free(LiveCounts *live);
/* Keeps the counts of a thread that is ending, which is the caller or has never run. */
void live_counts_retire_thread(Thread *thread);
/* Makes a virtual thread's totals follow it from carrier to carrier, from now on. That slows its
 * yields down. It may collect, and is false if it throws. */
bool live_counts_follow_caller(Thread *thread);
/* Returns all that the caller has counted so far for the program, regardless of --only. For a
 * virtual thread only the differences between two results mean anything. */
ProfileCounts live_counts_of_caller(Thread *thread);
/* Whether a thread that has no Java frames has counted anything as the VM's work. */
bool live_counts_have_vm_work(const Thread *thread);
