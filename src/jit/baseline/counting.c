/* The baseline compiler's counter updates in a counting run. The method's plan says which counter
 * (slot) each edge or allocation adds to. Any other run has no plan, and nothing is emitted. */
#include "jit/emit/counting.h"
#include "jit/baseline/compiler.h"

void count_entry(Compiler *c) {
  if (c->plan) emit_count_entry(masm_of(c), c->plan);
}

void count_exit(Compiler *c) {
  if (c->plan) emit_count_exit(masm_of(c), c->plan);
}

CounterSlot edge_slot(const Compiler *c, uint32_t to) {
  if (!c->plan) return NO_SLOT;
  bool leaves_subroutine = instruction_opcode(c->bytes, c->bci) == OP_ret;
  return leaves_subroutine ? plan_reentry_slot(c->plan, (Bci){to})
                           : plan_edge_slot(c->plan, (Bci){c->bci}, (Bci){to});
}

void count_edge(Compiler *c, uint32_t to) {
  if (UNLIKELY(c->plan)) emit_count(masm_of(c), edge_slot(c, to), constant(1));
}

void count_array(Compiler *c, Reg array, Type element) { /* adds its size in bytes */
  CounterSlot slot = c->plan ? plan_array_slot(c->plan, (Bci){c->bci}) : NO_SLOT;
  if (slot == NO_SLOT) return;
  Masm *m = masm_of(c);
  masm_load_unsigned(m, TEMP, at(array, offsetof(Array, length)));
  masm_address_of(
      m, TEMP,
      at_indexed(NO_REG, TEMP, type_size_shift(element), sizeof(Array) + OBJECT_ALIGNMENT - 1));
  masm_arithmetic(m, ARITH_AND, TYPE_WORD, TEMP, TEMP, constant(-OBJECT_ALIGNMENT));
  emit_count(m, slot, in_reg(TEMP));
}

bool compile_named_count(Compiler *c) { /* inlines an addition to one of tally.jar's counters */
  if (!c->plan || !rule_calls_named_add(c->method, c->bci)) return false;
  Masm *m = masm_of(c);
  Reg amount = stack_pop_to_reg(c, TYPE_LONG);
  Reg counter = stack_pop_to_reg(c, TYPE_INT);
  masm_arithmetic(m, ARITH_AND, TYPE_INT, counter, counter, constant(BANK_SLOTS - 1));
  masm_move(m, TYPE_WORD, TEMP, in_memory(THREAD_FIELD(flat_bank))); /* its array of counters */
  masm_address_of(m, counter, at_indexed(TEMP, counter, 3, 0));
  emit_bumps(m, in_reg(counter), &(CounterBump){NAMED_VALUE, in_reg(amount), NULL}, 1);
  masm_move(m, TYPE_LONG, amount, in_memory(at(counter, 0)));
  stack_push(c, TYPE_LONG, in_reg(amount));
  return true;
}
