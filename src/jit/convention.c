#include "jit/convention.h"

uint32_t convention_types(const Signature *signature, bool has_receiver, Type *types) {
  uint32_t count = 0;
  if (has_receiver) types[count++] = TYPE_REFERENCE;
  for (uint32_t i = 0; i < signature->parameter_count; i++) {
    types[count++] = type_on_stack(signature->parameters[i]);
  }
  return count;
}

static bool is_read(const Move *moves, uint32_t count, Reg reg) {
  for (uint32_t i = 0; i < count; i++) {
    if (moves[i].from.reg == reg) return true;
  }
  return false;
}

/* Makes every move whose destination is no longer needed, and returns how many remain. */
static uint32_t emit_unblocked(Masm *m, Move *moves, uint32_t count) {
  for (uint32_t i = 0; i < count;) {
    Move move = moves[i];
    if (move.to.kind == OPERAND_MEMORY) {
      masm_store(m, move.type, move.to.address, move.from);
    } else if (move.to.reg == move.from.reg || !is_read(moves, count, move.to.reg)) {
      masm_move(m, move.type, move.to.reg, move.from);
    } else {
      i++;
      continue;
    }
    moves[i] = moves[--count];
  }
  return count;
}

void emit_moves(Masm *m, Move *moves, uint32_t count) {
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
