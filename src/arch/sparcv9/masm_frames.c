/* The macro assembler on SPARC: calls and frames. Java frames take no register window. LINK (%o7)
 * is the address of a call, CALL_BYTES before its return address. LEFT is a scratch register. */
#include "arch/sparcv9/operands.h"

enum { LINKS_BYTES = 2 * WORD_BYTES };

static void jump_and_link(Masm *m, Operand destination, Reg link) {
  Address address = destination.kind == OPERAND_CONSTANT
                        ? at(NO_REG, destination.constant)
                        : at(sparc_register(m, TYPE_WORD, destination, LEFT), 0);
  sparc_jump_and_link(m, address, link);
}

void masm_call(Masm *m, Operand destination) {
  if (destination.kind == OPERAND_CONSTANT) {
    sparc_call(m, meta_address((MetaRef)destination.constant));
  } else {
    jump_and_link(m, destination, LINK);
  }
}

void masm_jump_out(Masm *m, Operand destination) { jump_and_link(m, destination, ZERO); }
void masm_trap(Masm *m) { sparc_emit(m, ILLTRAP); }

/* The links (fp and the return address) are the last two of six words below sp that no signal
 * disturbs. So they are safe before sp moves down here, and after it has moved up in masm_leave. */
void masm_enter(Masm *m, uint32_t frame_bytes) {
  sparc_immediate(m, SPARC_add, LINK, CALL_BYTES, LEFT);
  masm_store(m, TYPE_WORD, at(SP, -LINKS_BYTES), in_reg(FP));
  masm_store(m, TYPE_WORD, at(SP, -WORD_BYTES), in_reg(LEFT));
  masm_address_of(m, FP, at(SP, -LINKS_BYTES));
  masm_address_of(m, SP, at(SP, -LINKS_BYTES - (int64_t)frame_bytes));
}

void masm_leave(Masm *m) {
  masm_move(m, TYPE_WORD, LINK, in_memory(at(FP, WORD_BYTES)));
  masm_address_of(m, SP, at(FP, LINKS_BYTES));
  masm_move(m, TYPE_WORD, FP, in_memory(at(FP, 0)));
  sparc_immediate(m, SPARC_sub, LINK, CALL_BYTES, LINK);
}

void masm_return(Masm *m) { sparc_jump_and_link(m, at(LINK, CALL_BYTES), ZERO); }

/* A new window saves all that C wants preserved. Its %i6 and %i7 stay as they are, for the system
 * to find the older windows by. */
void masm_enter_from_c(Masm *m, uint32_t frame_bytes) {
  int64_t size_bytes = (int64_t)LINKS_BYTES + frame_bytes + SP_OFFSET - STACK_BIAS;
  sparc_operand(m, SPARC_save, SP, constant(-size_bytes), SP);
  masm_address_of(m, FP, at(SP, frame_bytes));
  for (uint32_t i = 0; i < target.c_argument_count; i++)
    masm_move(m, TYPE_WORD, O(i), in_reg(I(i)));
}

void masm_return_to_c(Masm *m) {
  sparc_immediate(m, SPARC_jmpl, I(7), CALL_BYTES, ZERO);
  sparc_op(m, SPARC_restore, O(0), ZERO, O(0)); /* from this window's to the caller's */
  masm_schedule_barrier(m);
}
