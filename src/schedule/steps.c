/* Says which instructions are steps and points, and switches the taking of steps on. */
#include "schedule/steps.h"

#include "base/options.h"
#include "counters/thread/thread_counters.h"
#include "runtime/known/intrinsics.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/thread_list.h"

static _Atomic bool has_begun;

/* ---- Steps ---- */

bool steps_are_taken_in(const CountPlan *plan) {
  return plan && options.takes_turns && plan_is_counted(plan);
}

bool steps_include_returns(const CountPlan *plan) {
  return plan->calls_namesake && steps_are_taken_in(plan) && plan->method->name != SYMBOL("<init>");
}

/* The optimizer replaces an intrinsic's call, and caches change what java.lang.invoke calls. */
bool steps_include_native(const CountPlan *plan, bool is_direct) {
  if (!plan || !options.takes_turns) return false;
  if (is_direct) return plan->rule.variation == PROFILE_VARIATION_CLOCK;
  return plan->rule.treatment == TREAT_OPAQUE && intrinsic_of(plan->method) == NO_INTRINSIC;
}

bool steps_have_begun(void) { return has_begun; }

void steps_weigh(const Thread *thread) {
  const CountContext *flat = thread->counters->table.flat;
  flat[BANK_PROGRAM].bank[STEP_SLOT] = flat[BANK_OUTSIDE].bank[STEP_SLOT] =
      has_begun && thread->callback_depth == 0;
}

bool steps_count_now(const Thread *thread) { return thread->flat_bank[STEP_SLOT] != 0; }

static void begin_in_stopped_world(UNUSED void *context) {
  if (atomic_exchange(&has_begun, true)) return;
  for (const Thread *thread = NULL; (thread = thread_next(thread));)
    if (thread->member) steps_weigh(thread);
  execution_methods_replaced(true); /* which gives up all optimized code */
}

void steps_begin(Thread *thread) {
  if (!has_begun) thread_stop_world(thread, begin_in_stopped_world, NULL);
}

/* ---- Points ---- */

/* Each point that is left out makes the others likelier to be chosen. What these tests go by is in
 * the method's own class file, as what else is known depends on the caches. */

static bool names_own_class(const CountPlan *plan, uint32_t member) {
  const ClassFile *file = plan->code.file;
  return pool_class_name(file, pool_first(file, member)) == plan->method->holder->name;
}

static bool is_own_final_field(const CountPlan *plan, uint32_t member) {
  const ClassFile *file = plan->code.file;
  const Field *field = class_declared_field(plan->method->holder, pool_member_name(file, member),
                                            pool_member_descriptor(file, member));
  return field && field->access & ACC_FINAL && names_own_class(plan, member);
}

/* A point after a call stands for those of the JDK's code, which are seldom chosen, and for the
 * unlocking of a synchronized method. */
static bool is_idle_call(const CountPlan *plan, uint32_t member) {
  static const char *const unshared[] = {UNSHARED_CLASSES};
  const ClassFile *file = plan->code.file;
  const Symbol *name = pool_member_name(file, member);
  const Symbol *class_name = pool_class_name(file, pool_first(file, member));
  for (size_t i = 0; i < COUNT_OF(unshared); i++)
    if (strcmp(class_name->text, unshared[i]) == 0) return true;
  const Method *callee =
      class_declared_method(plan->method->holder, name, pool_member_descriptor(file, member));
  return name == SYMBOL("<init>") ||
         (callee && names_own_class(plan, member) &&
          !(callee->access & (ACC_SYNCHRONIZED | ACC_NATIVE | ACC_ABSTRACT)));
}

bool steps_has_point_after(const CountPlan *plan, Bci bci) {
  const uint8_t *bytes = plan->code.bytes;
  if (strstr(plan->method->holder->name->text, "$$Lambda")) return false;
  switch (bytes[bci.value]) {
  case OP_iaload ... OP_saload:
  case OP_iastore ... OP_sastore:
  case OP_monitorenter ... OP_monitorexit: return true;
  case OP_getstatic ... OP_putfield:
    return !is_own_final_field(plan, instruction_pool_index(bytes, bci.value));
  case OP_invokevirtual ... OP_invokeinterface:
    return !is_idle_call(plan, instruction_pool_index(bytes, bci.value));
  default: return false;
  }
}

/* The class's name is left out, as that of a hidden class differs between runs. */
uint32_t steps_point_number(const CountPlan *plan, Opcode opcode, Bci bci) {
  const Method *method = plan->method;
  uint32_t hash = (method->name->hash * 31 + method->descriptor->hash) * 31 + plan->code.length;
  bool writes = opcode == OP_putfield || opcode == OP_putstatic ||
                (opcode >= OP_iastore && opcode <= OP_sastore);
  return (hash * 31 + bci.value) << POINT_FLAG_BITS | (writes ? POINT_WRITES : 0) |
         (class_is_from_jdk(method->holder) ? 0 : POINT_IS_OWN);
}
