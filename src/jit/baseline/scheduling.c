/* The baseline compiler's steps and points, for the repeatable schedule: see schedule/steps.h. A
 * run that does not count has no plan, and gets neither. */
#include "base/options.h"
#include "jit/baseline/compiler.h"
#include "jit/emit/steps.h"

static NOINLINE void take_step(Compiler *c, bool is_outside) {
  Label ended = masm_label(masm_of(c));
  emit_step(masm_of(c), ended);
  SlowCall call = {.function = CALL_schedule_end_quantum, .is_outside = is_outside};
  call_on_slow_path(c, ended, &call, NO_REG);
}

void step_on_back_edge(Compiler *c, uint32_t from) {
  if (LIKELY(!c->plan) || !steps_are_taken_in(c->plan)) return;
  Opcode opcode = instruction_opcode(c->bytes, from);
  if (opcode != OP_ret && !(opcode_flags(opcode) & OPCODE_JSR)) take_step(c, false);
}

void step_on_return(Compiler *c) {
  if (c->has_stepping_returns) take_step(c, true);
}

static bool has_points(const Compiler *c) {
  return UNLIKELY(options.schedule) && steps_are_taken_in(c->plan);
}

/* A frame that waits here appears to be at `next_bci`. So if a debugger moves it to hooked code, it
 * goes on with that instruction, and a replay passes the point neither twice nor not at all. */
static NOINLINE void emit_point(Compiler *c, Opcode opcode, uint32_t next_bci) {
  Masm *m = masm_of(c);
  uint32_t bci = c->bci;
  Operand point = constant((int32_t)steps_point_number(c->plan, opcode, (Bci){next_bci}));
  if (c->blocks[next_bci].is_start) stack_store_all(c);
  Label has_rivals = masm_label(m);
  masm_branch(m, IF_NOT_EQUAL, TYPE_INT, in_memory(THREAD_FIELD(rivals)), constant(0), has_rivals);
  c->bci = next_bci;
  call_on_slow_path(c, has_rivals, SLOW_CALL(CALL_schedule_at_point, point), NO_REG);
  c->bci = bci;
}

void point_after_instruction(Compiler *c, Opcode opcode) {
  if (has_points(c) && steps_has_point_after(c->plan, (Bci){c->bci}))
    emit_point(c, opcode, c->next_bci);
}

/* A class initializer, too, starts with a lock that others may wait for. */
void point_after_prologue(Compiler *c) {
  if (has_points(c) &&
      (c->method->access & ACC_SYNCHRONIZED || c->method->name == SYMBOL("<clinit>")))
    emit_point(c, OP_nop, 0);
}
