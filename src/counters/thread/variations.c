/* Records the places where a program does something that can make its counts differ between runs.
 */
#include "counters/thread/activation.h"
#include "counters/thread/events.h"
#include "runtime/known/known.h"
#include "runtime/objects/objects.h"

/* A native method has no line to name. */
static bool is_programs(const Method *method) {
  return !(method->access & ACC_NATIVE) && !class_is_from_jdk(method->holder);
}

/* A frame, and the method that it has called or NULL. */
typedef struct Caller {
  JavaFrame frame;
  const Method *called;
} Caller;

/* The program's newest frame, from `newest` on. If all are the JDK's, as in javac, it is
 * only the method and bci of `newest`, since that depends on the whole stack. */
static Caller find_programs_frame(Caller newest) {
  Caller caller = newest;
  while (!is_programs(caller.frame.method)) {
    caller.called = caller.frame.method;
    if (!frames_next(&caller.frame))
      return (Caller){{.method = newest.frame.method, .bci = newest.frame.bci}, newest.called};
  }
  return caller;
}

static CounterSlot slot_of(ProfileVariation kind, Caller caller) {
  DOES_NOT_COLLECT;
  return plan_event_slot(plan_for(caller.frame.method), EVENT_VARIATION + kind,
                         (Bci){caller.frame.bci}, caller.called);
}

static void note_variation(Thread *thread, CounterSlot slot) {
  if (slot != NO_SLOT) thread->counters->table.flat[BANK_PROGRAM].bank[slot]++;
}

/* Goes to the caller, if there is one, and returns the method that it has called. */
static const Method *step_out(JavaFrame *frame) {
  JavaFrame callee = *frame;
  if (frames_next(frame)) return callee.method;
  *frame = callee;
  return NULL;
}

void accounting_note_variation(Thread *thread, ProfileVariation kind) {
  Activation a;
  JavaFrame frame;
  if (!thread->counters || !activation_first(thread, &a) || a.context->bank_kind != BANK_PROGRAM ||
      !frames_first(thread, &frame))
    return;
  const Method *called = is_programs(frame.method) ? NULL : step_out(&frame);
  note_variation(thread, slot_of(kind, find_programs_frame((Caller){frame, called})));
}

/* `path` is a String or a UnixPath. */
static bool is_random_device(const Object *path) {
  static const char *const devices[] = {"/dev/random", "/dev/urandom"};
  bool is_string = known_is(object_class(path), KNOWN_String);
  const Object *bytes = known_get(path, is_string ? KNOWN_String_value : KNOWN_UnixPath_path);
  for (size_t i = 0; i < COUNT_OF(devices); i++) {
    size_t length = strlen(devices[i]);
    if ((size_t)array_length(bytes) == length &&
        memcmp(ELEMENTS(char, bytes), devices[i], length) == 0)
      return true;
  }
  return false;
}

static KnownVariation *known_variation(const Thread *thread, CallKey call) {
  return &thread->counters->known.variations[known_site_index(call)];
}

static CounterSlot find_slot_of_call(const Thread *thread, const CountPlan *callee) {
  Caller caller;
  if (!frames_first(thread, &caller.frame)) return NO_SLOT;
  caller.called = step_out(&caller.frame);
  bool is_known_by_call = frames_made_newest_call(thread, &caller.frame);
  CountRule rule = plan_for(caller.frame.method)->rule;
  CounterSlot slot = NO_SLOT;
  if (!rule.keeps_statistics && !(callee->rule.is_native && rule.keeps_deadlines)) {
    caller = find_programs_frame(caller);
    slot = slot_of(callee->rule.variation, caller);
  }
  if (is_known_by_call && frames_made_newest_call(thread, &caller.frame)) {
    CallKey call = frames_newest_call(thread);
    *known_variation(thread, call) = (KnownVariation){call, callee, slot};
  }
  return slot;
}

void events_note_varying_call(Thread *thread, const CountPlan *plan, const uintptr_t *arguments) {
  if (plan->rule.opens_file && !is_random_device((const Object *)arguments[1])) return;
  if (current_context(thread)->bank_kind != BANK_PROGRAM) return;
  CallKey call = frames_newest_call(thread);
  const KnownVariation *known = known_variation(thread, call);
  bool is_known = known->call == call && known->callee == plan;
  note_variation(thread, is_known ? known->slot : find_slot_of_call(thread, plan));
}
