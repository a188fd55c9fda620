/* Reading the counts of running threads. Each frame is counted as stopped where it is, with its
 * debts paid, for just as long as that takes. */
#pragma once

#include "counters/table/counter_table.h"
#include "runtime/thread.h"

typedef struct ThreadTotals {
  const char *name;
  ProfileCounts banks[PROFILE_BANK_COUNT];
} ThreadTotals;

/* The counts of all threads, those that have ended too. */
typedef struct LiveCounts {
  Arena arena;
  CounterTable table;
  const Thread *final_reader; /* who takes it, if it is the last */
  LIST(ThreadTotals) threads;
  const NamedCounter *newest_named;
  const uint32_t *named_site_counts; /* by slot */
} LiveCounts;

/* Stops the world for it. The last one uses up the caller's ledger: see thread_counters_reset. */
void live_counts_read(Thread *thread, LiveCounts *live, bool is_last);
void live_counts_free(LiveCounts *live);
/* Keeps the counts of a thread that is ending, which is the caller or has never run. */
void live_counts_retire_thread(Thread *thread);
/* All that the caller has done so far for the program, within the region of --only or not. */
ProfileCounts live_counts_of_caller(Thread *thread);
/* Whether a thread without Java frames has counted any. */
bool live_counts_have_vm_work(const Thread *thread);
