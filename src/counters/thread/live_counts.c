#include "counters/thread/live_counts.h"

#include "counters/table/derive.h"
#include "counters/thread/activation.h"
#include "counters/thread/named_sites.h"
#include "runtime/known/known.h"
#include "runtime/objects/strings.h"

#include <stdlib.h>

static Mutex retired_lock = MUTEX(THREAD_TOTALS); /* never held across a safepoint */
static Census retired;

static void stop_frames(const Thread *thread, uint64_t times) {
  Activation a;
  for (bool found = activation_first(thread, &a); found; found = activation_next(&a)) {
    debts_pay(a.ledger, a.base, (Payment){a.owed, NULL}, times);
    if (!plan_is_counted(a.plan)) continue;
    context_add(a.ledger, a.context, plan_event_slot(a.plan, EVENT_STOP, a.bci, NULL), times);
  }
}

static Ledger *begin_reading(const Thread *thread) {
  debts_settle(&thread->activity->ledger);
  stop_frames(thread, 1);
  return &thread->activity->ledger;
}

static void end_reading(const Thread *thread) { stop_frames(thread, -(uint64_t)1); }

ProfileCounts census_own_totals(Thread *thread) {
  ProfileCounts totals = {0};
  Ledger *ledger = begin_reading(thread);
  derive_totals(ledger, ACCOUNT_PROGRAM, &totals);
  derive_totals(ledger, ACCOUNT_OUTSIDE, &totals);
  end_reading(thread);
  return totals;
}

bool census_has_vm_work(const Thread *thread) {
  ProfileCounts totals = {0};
  if (thread->activity) derive_totals(&thread->activity->ledger, ACCOUNT_VM, &totals);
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

static void add_thread(Census *census, const Thread *thread, bool is_finished) {
  ThreadTotals totals = {.name = name_of(&census->arena, thread)};
  Ledger *ledger = begin_reading(thread);
  for (Account account = 0; account < ACCOUNT_MUTED; account++) {
    derive_totals(ledger, account, &totals.banks[account_bank(account)]);
  }
  LIST_PUSH(&census->arena, &census->threads, totals);
  if (is_finished) {
    ledger_absorb(&census->ledger, ledger);
  } else {
    ledger_add(&census->ledger, ledger);
    end_reading(thread);
  }
}

void census_retire(Thread *thread) {
  mutex_lock(&retired_lock);
  if (retired.threads.count == 0) ledger_init(&retired.ledger);
  add_thread(&retired, thread, true);
  mutex_unlock(&retired_lock);
}

static void add_retired(Census *census) {
  for (uint32_t i = 0; i < retired.threads.count; i++) {
    LIST_PUSH(&census->arena, &census->threads, retired.threads.items[i]);
  }
  if (census->finisher) {
    ledger_absorb(&census->ledger, &retired.ledger);
    ledger_free(&retired.ledger);
    retired.threads.count = 0;
  } else {
    ledger_add(&census->ledger, &retired.ledger);
  }
}

static void add_all_threads(void *context) {
  Census *census = context;
  if (retired.threads.count > 0) add_retired(census);
  for (Thread *thread = NULL; (thread = thread_next(thread));) {
    if (thread->activity) add_thread(census, thread, thread == census->finisher);
  }
}

void census_take(Thread *thread, Census *census, bool is_last) {
  *census = (Census){.finisher = is_last ? thread : NULL};
  ledger_init(&census->ledger);
  thread_stop_world(thread, add_all_threads, census);
  census->newest_named = registry_newest_named();
  census->named_site_counts = named_sites_count(&census->arena, census->newest_named);
}

void census_free(Census *census) {
  ledger_free(&census->ledger);
  arena_free(&census->arena);
}
