/* Argument types, and the parallel moves that put arguments in place. */
#include "jit/asm/convention.h"

uint32_t convention_types(const Signature *signature, bool has_receiver, Type *types) {
  uint32_t count = has_receiver + (uint32_t)signature->parameter_count;
  for (uint32_t i = 0; i < count; i++) types[i] = convention_type(signature, has_receiver, i);
  return count;
}

/* Makes every move whose destination no other reads, and returns how many remain. */
static uint32_t emit_unblocked(Masm *m, Move *moves, uint32_t count) {
  RegSet read = 0;
  for (uint32_t i = 0; i < count; i++) read |= operand_reg_set(moves[i].from);
  uint32_t remaining = 0;
  for (const Move *move = moves; move < moves + count; move++) {
    if (move->to.kind == OPERAND_MEMORY) {
      masm_store(m, move->type, move->to.address, move->from);
    } else if (!(read & reg_bit(move->to.reg))) {
      masm_move(m, move->type, move->to.reg, move->from);
    } else if (move->to.reg != move->from.reg) {
      moves[remaining++] = *move;
    }
  }
  return remaining;
}

NOINLINE void emit_moves(Masm *m, Move *moves, uint32_t count) {
  while (count > 0) {
    uint32_t remaining = emit_unblocked(m, moves, count);
    if (remaining == count) {
      /* Only cycles are left. Setting one value aside opens its cycle. */
      Reg spare = reg_is_float(moves->from.reg) ? target.float_temp : target.temps[3];
      masm_move(m, moves->type, spare, moves->from);
      moves->from = in_reg(spare);
    }
    count = remaining;
  }
}
