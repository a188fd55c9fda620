#include "counters/thread/thread_counters.h"

#include "base/options.h"
#include "base/os/os.h"
#include "counters/thread/live_counts.h"

#include <stdlib.h>

/* More than any stack has activations. */
#define CONTEXT_STACK_BYTES (256 * MB)

enum { BOOT_SEED = 1, MAIN_SEED, ATTACHED_SEED };

static bool program_has_begun;

static void set_top(Thread *thread, Context **top) {
  thread->context_top = top;
  thread->counter_bank = (*top)->bank;
  thread->flat_bank = (*top)->flat_bank;
}

static void set_outermost(Thread *thread, Account account) {
  Activity *activity = thread->activity;
  activity->contexts[0] = &activity->ledger.flat[account];
  set_top(thread, activity->contexts);
}

static Account program_account(void) {
  return options.count_only ? ACCOUNT_OUTSIDE : ACCOUNT_PROGRAM;
}

/* ---- Identity hashes ---- */

/* Spreads its arguments over all bits, and is never 0, at which xorshift would stay. */
static uint32_t mix(uint32_t seed, uint32_t index) {
  uint64_t product = ((uint64_t)seed << 32 | index) * 0x9e3779b97f4a7c15U;
  return (uint32_t)((product ^ product >> 29) * 0xbf58476d1ce4e5b9U >> 32) | 1;
}

/* A thread's seed follows from who started it, and so not from the order in which threads ran. */
static void set_seed(Thread *thread, uint32_t seed) {
  thread->activity->seed = seed;
  thread->hash_state = seed;
  thread->activity->vm_hash_state = mix(seed, 0);
}

uint32_t *accounting_hash_state(Thread *thread) {
  bool is_vm = thread->activity && activity_context(thread)->account == ACCOUNT_VM;
  return is_vm ? &thread->activity->vm_hash_state : &thread->hash_state;
}

/* ---- A thread's life ---- */

void accounting_attach(Thread *thread) {
  if (!options.count) return;
  Activity *activity = thread->activity = checked_calloc(1, sizeof *activity);
  ledger_init(&activity->ledger);
  activity->contexts = os_reserve(CONTEXT_STACK_BYTES);
  if (!activity->contexts) fatal_no_memory("a thread's counters");
  bool is_later = LOAD_ACQUIRE(&program_has_begun);
  set_outermost(thread, is_later ? program_account() : ACCOUNT_VM);
  set_seed(thread, mix(is_later ? ATTACHED_SEED : BOOT_SEED, 0));
}

void activity_forget(Thread *thread) {
  Activity *activity = thread->activity;
  if (!activity) return;
  for (Context **context = activity->contexts; context <= thread->context_top; context++)
    *context = &activity->ledger.flat[(*context)->account];
  ledger_free(&activity->ledger);
  ledger_init(&activity->ledger);
  set_top(thread, thread->context_top);
}

void activity_begin_program(Thread *thread) {
  set_seed(thread, mix(MAIN_SEED, 0));
  thread->activity->started_count = 0;
  STORE_RELEASE(&program_has_begun, true);
  set_outermost(thread, program_account());
}

void accounting_start(Thread *creator, Thread *started) {
  if (!creator->activity) return;
  /* The JDK runs its cleaners and other housekeeping in these. */
  if (object_class(started->java_thread)->name == SYMBOL("jdk/internal/misc/InnocuousThread")) {
    set_outermost(started, ACCOUNT_VM);
  }
  set_seed(started, mix(creator->activity->seed, ++creator->activity->started_count));
}

void accounting_detach(Thread *thread) {
  Activity *activity = thread->activity;
  if (!activity) return;
  census_retire(thread);
  thread->activity = NULL;
  ledger_free(&activity->ledger);
  os_release(activity->contexts, CONTEXT_STACK_BYTES);
  free(activity);
}

/* ---- Contexts ---- */

void activity_push_context(Thread *thread, Context *context) {
  thread->context_top[1] = context;
  set_top(thread, thread->context_top + 1);
}

void activity_pop_context(Thread *thread) { set_top(thread, thread->context_top - 1); }

/* It may interrupt the unwinding of an exception, to load a handler's class. */
Value accounting_call_as_vm(Thread *thread, Method *method, const Value *arguments) {
  Activity *activity = thread->activity;
  if (!activity) return execution_call(thread, method, arguments);
  VmWork work = {activity->vm_work, thread->anchor, thread->context_top};
  bool has_counted_throw = activity->has_counted_throw;
  activity->vm_work = &work;
  activity->has_counted_throw = false;
  activity_push_context(thread, &activity->ledger.flat[ACCOUNT_VM]);
  Value result = execution_call(thread, method, arguments);
  activity_pop_context(thread);
  activity->vm_work = work.older;
  activity->has_counted_throw = has_counted_throw;
  return result;
}

Context *activity_find_callee(Thread *thread, const CountPlan *plan) {
  DOES_NOT_COLLECT;
  return ledger_callee(&thread->activity->ledger, activity_context(thread), plan);
}

Context *activity_find_chain(Thread *thread, const CallChain *chain) {
  return debts_link_chain(&thread->activity->ledger, activity_context(thread), chain);
}

Context *activity_find_payments(Thread *thread, const PaymentPlan *plan) {
  return debts_link_payments(&thread->activity->ledger, activity_context(thread), plan);
}
