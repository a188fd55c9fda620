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

/* Records the variation at the program's newest frame, with the method that it called. If all
 * frames are the JDK's, as in javac, it is recorded at `frame`, which has called `called`. */
static void note_variation(Thread *thread, ProfileVariation kind, JavaFrame frame,
                           const Method *called) {
  DOES_NOT_COLLECT;
  const Method *method = frame.method;
  uint32_t bci = frame.bci;
  for (bool is_found = is_programs(method); !is_found;) {
    const Method *callee = frame.method;
    if (!frames_next(&frame)) break;
    is_found = is_programs(frame.method);
    if (!is_found) continue;
    method = frame.method;
    bci = frame.bci;
    called = callee;
  }
  CounterSlot slot = plan_event_slot(plan_for(method), EVENT_VARIATION + kind, (Bci){bci}, called);
  thread->counters->table.flat[BANK_PROGRAM].bank[slot]++;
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
  note_variation(thread, kind, frame, called);
}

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

void events_note_varying_call(Thread *thread, const CountPlan *plan) {
  if (plan->rule.opens_file && !is_random_device(thread->counters->opened_path)) return;
  JavaFrame frame;
  if (current_context(thread)->bank_kind != BANK_PROGRAM || !frames_first(thread, &frame)) return;
  const Method *called = step_out(&frame);
  CountRule caller = plan_for(frame.method)->rule;
  if (caller.keeps_statistics || (plan->rule.is_native && caller.keeps_deadlines)) return;
  note_variation(thread, plan->rule.variation, frame, called);
}
