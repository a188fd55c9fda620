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

/* Records the variation at the program's newest frame, with the method that it called. */
static void note_variation(Thread *thread, ProfileVariation kind, JavaFrame frame) {
  DOES_NOT_COLLECT;
  const Method *called = NULL;
  for (JavaFrame older = frame; !is_programs(older.method);) {
    const Method *callee = older.method;
    if (!frames_next(&older)) break;
    /* If all frames are the JDK's, as in javac, it is recorded at the varying method's caller. */
    if (!called || is_programs(older.method)) {
      called = callee;
      frame = older;
    }
  }
  CounterSlot slot =
      plan_event_slot(plan_for(frame.method), EVENT_VARIATION + kind, (Bci){frame.bci}, called);
  thread->counters->table.flat[BANK_PROGRAM].bank[slot]++;
}

void accounting_note_variation(Thread *thread, ProfileVariation kind) {
  Activation a;
  JavaFrame frame;
  if (thread->counters && activation_first(thread, &a) && a.context->bank_kind == BANK_PROGRAM &&
      frames_first(thread, &frame))
    note_variation(thread, kind, frame);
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
  JavaFrame caller = frame;
  if (frames_next(&caller) && rule_keeps_statistics(caller.method->holder)) return;
  if (plan->rule.is_native && rule_keeps_deadlines(caller.method->holder)) return;
  note_variation(thread, plan->rule.variation, frame);
}
