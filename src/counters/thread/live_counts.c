/* Sums the counter tables of all threads for a profile, and keeps the sum of those that have ended
 * ("retired"). A table has a bank of counters for each kind of work, such as the VM's. */
#include "counters/thread/live_counts.h"

#include "base/options.h"
#include "counters/table/derive.h"
#include "counters/thread/activation.h"
#include "counters/thread/named_sites.h"
#include "heap/heap.h"
#include "runtime/known/known.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/continuation.h"
#include "runtime/threads/thread_list.h"

/* The last reading about triples a tree, as it makes the contexts of inlined calls. */
enum { LARGE_TREE_NODES = 1 << 14 };

static Mutex retired_lock = MUTEX(THREAD_TOTALS); /* never held across a safepoint */
static LiveCounts retired;
static bool has_had_last_reading;

/* Counts each of the thread's activations, or those below `end`, as ending where it is, so that the
 * flow equations balance, and adds what optimized code has put off. With `times` of -1 it takes
 * both back. */
static void stop_frames(const Thread *thread, const char *end, uint64_t times) {
  Activation a;
  for (bool found = activation_first(thread, &a); found && (!end || a.frame.fp < end);
       found = activation_next(&a)) {
    pending_flush(a.table, a.base, (CountFlush){a.pending, NULL}, times);
    if (!plan_is_counted(a.plan)) continue;
    context_add(a.table, activation_counters(&a),
                plan_event_slot(a.plan, EVENT_STOP, (Bci){a.bci}, NULL), times);
  }
}

static CounterTable *begin_reading(const Thread *thread, bool is_last) {
  pending_apply_flushes(&thread->counters->table, is_last);
  stop_frames(thread, NULL, 1);
  counter_table_settle(&thread->counters->table);
  return &thread->counters->table;
}

static void end_reading(const Thread *thread) { stop_frames(thread, NULL, -(uint64_t)1); }

static ProfileCounts carrier_totals(Thread *thread) {
  ProfileCounts totals = {0};
  CounterTable *table = begin_reading(thread, false);
  derive_totals(table, BANK_PROGRAM, &totals);
  derive_totals(table, BANK_OUTSIDE, &totals); /* the program's work that --only leaves out */
  end_reading(thread);
  return totals;
}

/* What a virtual thread adds to its carrier's totals to get its own, in a long[]; or NULL. While it
 * has no carrier, that is all of its totals. */
static Object *totals_offset(const Thread *thread) {
  const Object *mounted = thread->mounted_thread;
  return mounted == thread->java_thread ? NULL : known_get(mounted, KNOWN_VirtualThread_vm_totals);
}

bool live_counts_follow_caller(Thread *thread) {
  if (thread->mounted_thread == thread->java_thread || totals_offset(thread)) return true;
  Object *offset = array_new(thread, class_primitive_array(TYPE_LONG), PROFILE_METRIC_COUNT);
  known_set(thread->mounted_thread, KNOWN_VirtualThread_vm_totals, offset);
  return offset != NULL;
}

ProfileCounts live_counts_of_caller(Thread *thread) {
  ProfileCounts totals = carrier_totals(thread);
  if (totals_offset(thread)) counts_add(&totals, ELEMENTS(ProfileCounts, totals_offset(thread)));
  return totals;
}

static void move_totals(Thread *thread, uint64_t times) {
  if (!thread->continuation->is_virtual_thread || !totals_offset(thread)) return;
  ProfileCounts totals = carrier_totals(thread);
  for (int metric = 0; metric < PROFILE_METRIC_COUNT; metric++)
    ELEMENTS(uint64_t, totals_offset(thread))[metric] += times * totals.of[metric];
}

/* A continuation's activations end in the table of the carrier that they leave, and take that back
 * in the next one's. So every table balances by itself, and their sum is as if nothing had moved.
 */
void accounting_suspend(Thread *thread, const char *end) {
  if (!thread->counters) return;
  move_totals(thread, 1);
  stop_frames(thread, end, 1);
}

void accounting_resume(Thread *thread, const char *end) {
  if (!thread->counters) return;
  activation_adopt_frames(thread, end);
  stop_frames(thread, end, -(uint64_t)1);
  move_totals(thread, -(uint64_t)1);
}

bool live_counts_have_vm_work(const Thread *thread) {
  ProfileCounts totals = {0};
  if (thread->counters) derive_totals(&thread->counters->table, BANK_VM, &totals);
  return !counts_are_zero(&totals);
}

static const char *name_of(Arena *arena, const Thread *thread) {
  const Object *name =
      thread->java_thread ? known_get(thread->java_thread, KNOWN_Thread_name) : NULL;
  if (!name) return "VM";
  char *text = string_to_text(name);
  const char *copy = arena_format(arena, "%s", text);
  free(text);
  return copy;
}

static void add_thread(LiveCounts *live, const Thread *thread, bool is_finished) {
  ThreadTotals totals = {.name = name_of(&live->arena, thread),
                         .is_rest = thread->counters->is_main && !options.count_only};
  if (is_finished && thread->counters->table.node_count >= LARGE_TREE_NODES) heap_give_back_spare();
  counter_table_prepare_reading(&thread->counters->table);
  CounterTable *table = begin_reading(thread, is_finished);
  if (!totals.is_rest) {
    for (BankKind bank_kind = 0; bank_kind < bank_kinds_in_use(); bank_kind++)
      derive_totals(table, bank_kind, &totals.banks[profile_bank_of(bank_kind)]);
  }
  LIST_PUSH(&live->arena, &live->threads, totals);
  if (is_finished) {
    counter_table_absorb(&live->table, table);
  } else {
    counter_table_add(&live->table, table);
    end_reading(thread);
  }
}

void live_counts_retire_thread(Thread *thread) {
  mutex_lock(&retired_lock);
  if (!has_had_last_reading) {
    if (retired.threads.count == 0) counter_table_init(&retired.table);
    add_thread(&retired, thread, true);
  }
  mutex_unlock(&retired_lock);
}

static void add_retired(LiveCounts *live) {
  for (uint32_t i = 0; i < retired.threads.count; i++)
    LIST_PUSH(&live->arena, &live->threads, retired.threads.items[i]);
  if (live->final_reader) { /* this is the last reading, so the table can be used up */
    counter_table_absorb(&live->table, &retired.table);
    counter_table_free(&retired.table);
    retired.threads.count = 0;
  } else {
    counter_table_add(&live->table, &retired.table);
  }
}

static void add_all_threads(void *context) {
  LiveCounts *live = context;
  has_had_last_reading = live->final_reader != NULL;
  if (retired.threads.count > 0) add_retired(live);
  for (Thread *thread = NULL; (thread = thread_next(thread));)
    if (thread->counters) add_thread(live, thread, thread == live->final_reader);
}

void live_counts_read(Thread *thread, LiveCounts *live, bool is_last) {
  *live = (LiveCounts){.final_reader = is_last ? thread : NULL};
  counter_table_init(&live->table);
  thread_stop_world(thread, add_all_threads, live);
  live->newest_named = registry_newest_named();
  live->named_site_counts = named_sites_count(&live->arena, live->newest_named);
}

void live_counts_free(LiveCounts *live) {
  counter_table_free(&live->table);
  arena_free(&live->arena);
}
