/* Sets up and ends a thread's counters, and gives it repeatable identity hashes. It also keeps the
 * thread's stack of contexts, whose top selects the bank (array of counters) that code adds to. The
 * accounting_ functions are hooks that the runtime calls. */
#include "counters/thread/thread_counters.h"

#include "base/options.h"
#include "base/os/os.h"
#include "counters/machine/probes.h"
#include "counters/thread/live_counts.h"

/* More than any stack has activations. */
#define CONTEXT_STACK_BYTES (256 * MB)
/* It also makes the word below the first entry readable, for a KnownAllocation. */
enum { CONTEXT_STACK_OFFSET = 2 * STAGGER_BYTES };

enum { BOOT_SEED = 1, MAIN_SEED, ATTACHED_SEED, RESUMED_SEED };

static bool program_has_begun;

static void set_top(Thread *thread, CountContext **top) {
  thread->context_top = top;
  thread->counter_bank = (*top)->bank;
  thread->flat_bank = context_at(*top, (*top)->flat_bank_distance);
}

static void set_outermost(Thread *thread, BankKind bank_kind) {
  ThreadCounters *counters = thread->counters;
  counters->contexts[0] = &counters->table.flat[bank_kind];
  set_top(thread, counters->contexts);
}

/* With --only, the program counts in BANK_OUTSIDE until it enters a selected method. */
static BankKind program_bank_kind(void) { return options.count_only ? BANK_OUTSIDE : BANK_PROGRAM; }

/* ---- Identity hashes ---- */

/* Spreads its arguments over all bits. The result is never 0, at which xorshift would stay. */
static uint32_t mix(uint32_t seed, uint32_t index) {
  uint64_t product = ((uint64_t)seed << 32 | index) * 0x9e3779b97f4a7c15U;
  return (uint32_t)((product ^ product >> 29) * 0xbf58476d1ce4e5b9U >> 32) | 1;
}

/* A thread's seed follows from who started it, and so not from the order in which threads ran. */
static void set_seed(Thread *thread, uint32_t seed) {
  thread->counters->seed = seed;
  thread->hash_state = seed;
  thread->counters->vm_hash_state = mix(seed, 0);
  if (!options.count_cost) return;
  probes_begin(thread->counters->table.flat[BANK_PROGRAM].bank, true, seed);
  probes_begin(thread->counters->table.flat[BANK_OUTSIDE].bank, false, seed);
}

uint32_t *accounting_hash_state(Thread *thread) {
  bool is_vm = thread->counters && current_context(thread)->bank_kind == BANK_VM;
  return is_vm ? &thread->counters->vm_hash_state : &thread->hash_state;
}

/* ---- A thread's life ---- */

void accounting_attach(Thread *thread) {
  if (!options.count) return;
  ThreadCounters *counters = thread->counters = checked_calloc(1, sizeof *counters);
  counter_table_init(&counters->table);
  char *stack = os_reserve(CONTEXT_STACK_BYTES);
  if (!stack) fatal_no_memory("a thread's counters");
  counters->contexts = (CountContext **)(stack + CONTEXT_STACK_OFFSET);
  bool is_later = LOAD_ACQUIRE(&program_has_begun);
  set_outermost(thread, is_later ? program_bank_kind() : BANK_VM);
  set_seed(thread, mix(is_later ? ATTACHED_SEED : BOOT_SEED, 0));
}

void thread_counters_reset(Thread *thread) {
  ThreadCounters *counters = thread->counters;
  thread->hash_state = mix(RESUMED_SEED, 0);
  if (!counters) return;
  CounterTable old = counters->table;
  counter_table_init(&counters->table);
  for (CountContext **context = counters->contexts; context <= thread->context_top; context++)
    *context = &counters->table.flat[(*context)->bank_kind];
  counter_table_free(&old);
  counters->known = (KnownSites){0};
  set_top(thread, thread->context_top);
  set_seed(thread, thread->hash_state);
}

void thread_counters_begin_program(Thread *thread) {
  set_seed(thread, mix(MAIN_SEED, 0));
  thread->counters->started_count = 0;
  thread->counters->is_main = true;
  STORE_RELEASE(&program_has_begun, true);
  set_outermost(thread, program_bank_kind());
}

void accounting_start(Thread *creator, Thread *started) {
  if (!creator->counters) return;
  /* The JDK runs its cleaners and other housekeeping in these. */
  if (object_class(started->java_thread)->name == SYMBOL("jdk/internal/misc/InnocuousThread"))
    set_outermost(started, BANK_VM);
  set_seed(started, mix(creator->counters->seed, ++creator->counters->started_count));
}

void accounting_detach(Thread *thread) {
  ThreadCounters *counters = thread->counters;
  if (!counters) return;
  live_counts_retire_thread(thread);
  thread->counters = NULL;
  counter_table_free(&counters->table);
  os_release((char *)counters->contexts - CONTEXT_STACK_OFFSET, CONTEXT_STACK_BYTES);
  free(counters);
}

/* ---- Contexts ---- */

void context_push(Thread *thread, CountContext *context) {
  thread->context_top[1] = context;
  set_top(thread, thread->context_top + 1);
}

void context_pop(Thread *thread) { set_top(thread, thread->context_top - 1); }

/* Such a call may interrupt the unwinding of an exception, to load a handler's class. */
Value accounting_call_as_vm(Thread *thread, Method *method, const Value *arguments) {
  ThreadCounters *counters = thread->counters;
  if (!counters) return execution_call(thread, method, arguments);
  VmWork work = {counters->vm_work, thread->anchor, thread->context_top};
  bool has_counted_throw = counters->has_counted_throw;
  counters->vm_work = &work;
  counters->has_counted_throw = false;
  context_push(thread, &counters->table.flat[BANK_VM]);
  Value result = execution_call(thread, method, arguments);
  context_pop(thread);
  counters->vm_work = work.older;
  counters->has_counted_throw = has_counted_throw;
  return result;
}

/* The frames below start from a flat context, which is the root of the tree of calls. */
void accounting_run_continuation(Thread *thread, uint8_t *bank, void (*run)(Thread *thread)) {
  ThreadCounters *counters = thread->counters;
  if (!counters) {
    run(thread);
    return;
  }
  if (!*bank) *bank = (uint8_t)(1 + current_context(thread)->bank_kind);
  VmWork work = {counters->vm_work, thread->anchor, thread->context_top};
  counters->vm_work = &work;
  context_push(thread, &counters->table.flat[*bank - 1]);
  run(thread);
  set_top(thread, work.context_top);
  counters->vm_work = work.older;
}

CountContext *thread_counters_find_callee(Thread *thread, const CountPlan *plan) {
  DOES_NOT_COLLECT;
  return counter_table_callee(&thread->counters->table, current_context(thread), plan);
}

CountContext *thread_counters_find_account(Thread *thread, const CountedCall *call) {
  return counter_table_account(&thread->counters->table, current_context(thread), call);
}

/* The lookup may have given the current account a bank. */
static void *with_fresh_bank(Thread *thread, void *found) {
  thread->counter_bank = current_context(thread)->bank;
  return found;
}

CountContext *thread_counters_find_counters(Thread *thread, const CountPlan *plan) {
  return with_fresh_bank(
      thread, counter_table_counters(&thread->counters->table, current_context(thread), plan));
}

CountContext *thread_counters_find_chain(Thread *thread, const CallChain *chain) {
  return pending_context(&thread->counters->table, current_context(thread), chain);
}

uint64_t *thread_counters_find_flushes(Thread *thread, const FlushPlan *plan) {
  return with_fresh_bank(
      thread, pending_link_flushes(&thread->counters->table, current_context(thread), plan));
}
