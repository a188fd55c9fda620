/* Emits the subtraction of steps from what is left of a thread's quantum. */
#include "jit/emit/steps.h"

#include "jit/asm/instruction_counts.h"
#include "jit/code/stubs.h"

#define LEFT (target.temps[0])
#define WEIGHT (target.temps[1])

static void subtract_steps(Masm *m, uint32_t shift) {
  masm_move(m, TYPE_WORD, WEIGHT, in_memory(THREAD_FIELD(flat_bank)));
  masm_move(m, TYPE_LONG, WEIGHT, in_memory(at(WEIGHT, STEP_SLOT * sizeof(uint64_t))));
  if (shift) masm_arithmetic(m, ARITH_SHIFT_LEFT, TYPE_LONG, WEIGHT, WEIGHT, constant(shift));
  masm_move(m, TYPE_LONG, LEFT, in_memory(THREAD_FIELD(steps_left)));
  masm_arithmetic(m, ARITH_SUBTRACT, TYPE_LONG, LEFT, LEFT, in_reg(WEIGHT));
}

void emit_step(Masm *m, Label ended) {
  InstructionCounts *paused = instruction_counts_pause(m);
  subtract_steps(m, 0);
  masm_store(m, TYPE_LONG, THREAD_FIELD(steps_left), in_reg(LEFT));
  masm_branch(m, IF_LESS, TYPE_LONG, in_reg(LEFT), constant(0), ended);
  instruction_counts_resume(m, paused);
}

void emit_native_steps(Masm *m) {
  InstructionCounts *paused = instruction_counts_pause(m);
  subtract_steps(m, NATIVE_STEPS_SHIFT);
  masm_move_if(m, IF_LESS, TYPE_LONG, in_reg(LEFT), constant(0), LEFT, constant(0));
  masm_store(m, TYPE_LONG, THREAD_FIELD(steps_left), in_reg(LEFT));
  instruction_counts_resume(m, paused);
}
