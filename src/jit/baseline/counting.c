/* The baseline compiler's counter updates in a counting run. The method's plan says which counter
 * (slot) each edge or allocation adds to. Any other run has no plan, and nothing is emitted. */
#include "jit/emit/counting.h"
#include "jit/baseline/compiler.h"
#include "runtime/classes/link/resolve.h"

static Address kept_bank(const Compiler *c) {
  return at(target.fp, baseline_bank_offset(c->method));
}

Operand count_bank(const Compiler *c) { return in_memory(kept_bank(c)); }

void count_in_slot(Compiler *c, CounterSlot slot, Operand amount) {
  if (slot != NO_SLOT) emit_bumps(masm_of(c), count_bank(c), &(CounterBump){slot, amount, NULL}, 1);
}

void count_entry(Compiler *c) {
  if (!c->plan) return;
  Address bank = kept_bank(c);
  bool counts_in_body = plan_is_counted(c->plan) && c->plan->slot_count > 1;
  emit_count_entry(masm_of(c), c->plan, counts_in_body ? &bank : NULL);
}

void count_invoke(Compiler *c, Opcode opcode) {
  const CountedCall *call = c->plan ? plan_call_at(c->plan, (Bci){c->bci}) : NULL;
  if (!call) return;
  bool names_class = opcode != OP_invokedynamic && opcode != OP_invokeinterface;
  const Method *callee =
      names_class ? resolve_method_now(method_pool(c->method), current_pool_index(c), opcode)
                  : NULL;
  if (callee && rule_stays_in_users_code(callee, opcode == OP_invokevirtual)) return;
  stack_store_for_call(c);
  emit_enter_account(masm_of(c), call);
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
  if (LIKELY(!c->plan)) return;
  count_in_slot(c, edge_slot(c, to), constant(1));
  probe_edge(c, to);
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
  count_in_slot(c, slot, in_reg(TEMP));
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
