#include "counters/activity.h"

#include "base/options.h"
#include "base/os.h"
#include "counters/derive.h"
#include "runtime/execution.h"
#include "runtime/known/known.h"
#include "runtime/strings.h"

#include <stdlib.h>

/* More than any stack has activations. */
#define CONTEXT_STACK_BYTES (256 * MB)

enum { FIRST_SEED = 1 };

static Mutex ended_lock; /* never held across a safepoint */
static Census ended;     /* of the threads that have ended */
static bool program_has_begun;

static Context *current_context(const Thread *thread) { return *thread->context_top; }

static void set_top(Thread *thread, Context **top) {
  thread->context_top = top;
  thread->counter_bank = (*top)->bank;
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
  bool is_vm = thread->activity && current_context(thread)->account == ACCOUNT_VM;
  return is_vm ? &thread->activity->vm_hash_state : &thread->hash_state;
}

/* ---- A thread's life ---- */

void accounting_attach(Thread *thread) {
  if (!options.count) return;
  Activity *activity = thread->activity = checked_calloc(1, sizeof *activity);
  ledger_init(&activity->ledger);
  activity->contexts = os_reserve(CONTEXT_STACK_BYTES);
  if (!activity->contexts) fatal("no address space for a thread's counters");
  bool is_later = LOAD_ACQUIRE(&program_has_begun);
  set_outermost(thread, is_later ? program_account() : ACCOUNT_VM);
  set_seed(thread, mix(FIRST_SEED, is_later));
}

void activity_begin_program(Thread *thread) {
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

Value accounting_call_as_vm(Thread *thread, Method *method, const Value *arguments) {
  Activity *activity = thread->activity;
  if (!activity) return execution_call(thread, method, arguments);
  VmWork work = {activity->vm_work, thread->anchor, thread->context_top};
  activity->vm_work = &work;
  thread->context_top[1] = &activity->ledger.flat[ACCOUNT_VM];
  set_top(thread, thread->context_top + 1);
  Value result = execution_call(thread, method, arguments);
  set_top(thread, work.context_top);
  activity->vm_work = work.older;
  return result;
}

Context *activity_callee(Thread *thread, const CountPlan *plan) {
  return ledger_callee(&thread->activity->ledger, current_context(thread), plan);
}

/* ---- Exceptions ---- */

static void add_here(Thread *thread, Slot slot, uint64_t amount) {
  context_add(&thread->activity->ledger, current_context(thread), slot, amount);
}

/* An exception is thrown where counted code first meets it. An athrow says so by itself. */
static void count_exception(Thread *thread, CountPlan *plan, uint32_t bci) {
  if (!plan_is_counted(plan) || current_context(thread)->account == ACCOUNT_MUTED) return;
  add_here(thread, plan_event_slot(plan, EVENT_STOP, bci, NULL), 1);
  if (!thread->activity->has_counted_throw && plan->code.bytes[bci] != OP_athrow) {
    add_here(thread, plan_event_slot(plan, EVENT_THROW, bci, NULL), 1);
  }
  thread->activity->has_counted_throw = true;
}

void activity_pass_exception(Thread *thread, const Method *method, uint32_t bci) {
  if (!thread->activity) return;
  CountPlan *plan = plan_of(method);
  count_exception(thread, plan, bci);
  if (plan->holds_context) set_top(thread, thread->context_top - 1);
}

void activity_catch_exception(Thread *thread, const Method *method, uint32_t bci,
                              uint32_t handler_bci) {
  if (!thread->activity) return;
  CountPlan *plan = plan_of(method);
  count_exception(thread, plan, bci);
  if (plan_is_counted(plan)) add_here(thread, plan_inlet_slot(plan, handler_bci), 1);
  activity_end_exception(thread);
}

void activity_end_exception(Thread *thread) {
  if (thread->activity) thread->activity->has_counted_throw = false;
}

/* ---- Objects that the runtime makes ---- */

static void count_objects(Thread *thread, const JavaFrame *site, const Object *object,
                          bool is_tree) {
  Slot slot =
      plan_event_slot(plan_of(site->method), EVENT_ALLOCATION, site->bci, object_class(object));
  add_here(thread, slot, 1);
  add_here(thread, slot + 1, object_size_bytes(object));
  if (!is_tree || object_shape(object)->kind != SHAPE_REFERENCE_ARRAY) return;
  for (int32_t i = 0; i < array_length(object) && array_get(object, i); i++) {
    count_objects(thread, site, array_get(object, i), true);
  }
}

static Object *count_at_newest_site(Thread *thread, Object *object, bool is_tree) {
  JavaFrame frame;
  bool found = object && thread->activity && frames_first(thread, &frame);
  while (found && !plan_is_counted(plan_of(frame.method))) found = frames_next(&frame);
  if (found) count_objects(thread, &frame, object, is_tree);
  return object;
}

Object *activity_count_object(Thread *thread, Object *object) {
  return count_at_newest_site(thread, object, false);
}

Object *activity_count_tree(Thread *thread, Object *tree) {
  return count_at_newest_site(thread, tree, true);
}

/* ---- What varies ---- */

/* Blames the program's newest frame, for the method of the JDK that it called. */
static void note_variation(Thread *thread, ProfileVariation kind, JavaFrame frame) {
  const Method *called = NULL;
  for (JavaFrame older = frame; class_is_from_jdk(older.method->holder);) {
    const Method *callee = older.method;
    if (!frames_next(&older)) break;
    /* If the program is a tool of the JDK, the caller of the varying method takes the blame. */
    if (!called || !class_is_from_jdk(older.method->holder)) {
      called = callee;
      frame = older;
    }
  }
  Slot slot = plan_event_slot(plan_of(frame.method), EVENT_VARIATION + kind, frame.bci, called);
  thread->activity->ledger.flat[ACCOUNT_PROGRAM].bank[slot]++;
}

static bool find_program_frame(const Thread *thread, JavaFrame *frame) {
  return thread->activity && current_context(thread)->account == ACCOUNT_PROGRAM &&
         frames_first(thread, frame);
}

void accounting_note_variation(Thread *thread, ProfileVariation kind) {
  JavaFrame frame;
  if (find_program_frame(thread, &frame)) note_variation(thread, kind, frame);
}

void activity_note_varying_call(Thread *thread, const CountPlan *plan) {
  JavaFrame frame;
  if (!find_program_frame(thread, &frame)) return;
  JavaFrame caller = frame;
  if (frames_next(&caller) && rule_keeps_statistics(caller.method->holder)) return;
  note_variation(thread, plan->rule.variation, frame);
}

/* ---- Reading ---- */

/* Counts each of the thread's frames as stopped where it is, or with -1 takes that back. */
static void stop_frames(Thread *thread, int amount) {
  Context **top = thread->context_top;
  const VmWork *work = thread->activity->vm_work;
  JavaFrame frame;
  for (bool found = frames_first(thread, &frame); found; found = frames_next(&frame)) {
    for (; work && work->anchor == frame.callee_fp; work = work->older) top = work->context_top;
    CountPlan *plan = plan_of(frame.method);
    if (plan_is_counted(plan)) {
      Slot slot = plan_event_slot(plan, EVENT_STOP, frame.bci, NULL);
      context_add(&thread->activity->ledger, *top, slot, (uint64_t)(int64_t)amount);
    }
    top -= plan->holds_context;
  }
}

ProfileCounts activity_totals(Thread *thread, ProfileBank bank) {
  stop_frames(thread, 1);
  ProfileCounts totals = derive_totals(&thread->activity->ledger, bank);
  stop_frames(thread, -1);
  return totals;
}

static void add_thread(Census *census, Thread *thread) {
  const Object *name =
      thread->java_thread ? known_get(thread->java_thread, KNOWN_Thread_name) : NULL;
  char *text = name ? string_to_text(name) : checked_strdup("VM");
  ThreadTotals totals = {.name = arena_format(&census->ledger.arena, "%s", text)};
  free(text);
  stop_frames(thread, 1);
  for (ProfileBank bank = 0; bank < PROFILE_BANK_COUNT; bank++) {
    totals.banks[bank] = derive_totals(&thread->activity->ledger, bank);
  }
  ledger_add(&census->ledger, &thread->activity->ledger);
  stop_frames(thread, -1);
  LIST_PUSH(&census->ledger.arena, &census->threads, totals);
}

void accounting_detach(Thread *thread) {
  Activity *activity = thread->activity;
  if (!activity) return;
  mutex_lock(&ended_lock);
  if (ended.threads.count == 0) ledger_init(&ended.ledger);
  add_thread(&ended, thread);
  mutex_unlock(&ended_lock);
  thread->activity = NULL;
  ledger_free(&activity->ledger);
  os_release(activity->contexts, CONTEXT_STACK_BYTES);
  free(activity);
}

static void add_all_threads(void *context) {
  Census *census = context;
  if (ended.threads.count > 0) ledger_add(&census->ledger, &ended.ledger);
  for (uint32_t i = 0; i < ended.threads.count; i++) {
    LIST_PUSH(&census->ledger.arena, &census->threads, ended.threads.items[i]);
  }
  for (Thread *thread = NULL; (thread = thread_next(thread));) {
    if (thread->activity) add_thread(census, thread);
  }
}

void activity_take_census(Thread *thread, Census *census) {
  *census = (Census){0};
  ledger_init(&census->ledger);
  thread_stop_world(thread, add_all_threads, census);
}
