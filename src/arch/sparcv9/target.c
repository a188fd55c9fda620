/* Registers and conventions on SPARC, where C follows the SPARC Compliance Definition 2.4. */
#include "arch/sparcv9/assembler.h"

#include <capstone/capstone.h>

#define EVEN_REGS ((RegSet)0x5555555555555555)

enum { C_GENERAL_COUNT = 6, C_FLOATING_COUNT = 16 };

/* %g6 and %g7 are the system's. Java's arguments begin as C's do, moved along by one. */
const Target target = {
    .sp = SP,
    .fp = FP,
    .thread = THREAD,
    .temps = {G(2), G(3), L(1), L(2)}, /* for stubs and fast paths */
    .float_temp = F(28),
    .arguments = {8, {O(1), O(2), O(3), O(4), O(5), O(0), L(3), L(4)}},
    .float_arguments = {8, {F(0), F(2), F(4), F(6), F(8), F(10), F(12), F(14)}},
    .operands =
        REG_RANGE(O(0), O(5)) | REG_RANGE(L(3), I(4)) | (REG_RANGE(F(0), F(26)) & EVEN_REGS),
    .c_arguments = {O(0), O(1), O(2), O(3), O(4)},
    .c_argument_count = 5,
    .c_result = O(0),
    .c_float_result = F(0),
    .c_preserved = REG_RANGE(L(1), I(4)),
    .disassembler_arch = CS_ARCH_SPARC,
    .disassembler_mode = CS_MODE_V9 | CS_MODE_BIG_ENDIAN,
};

/* A parameter's position alone decides where it goes. In memory it is at the end of its word. */
static Operand c_location(Type type, uint32_t index) {
  if (type_is_floating(type) && index < C_FLOATING_COUNT) return in_reg((Reg)F(2 * index));
  if (index < C_GENERAL_COUNT) return in_reg((Reg)O(index));
  int64_t end = (int64_t)(index - C_GENERAL_COUNT + 1) * WORD_BYTES;
  return in_memory(at(SP, end - (1 << size_shift_of(type))));
}

uint32_t target_c_locations(const Type *types, uint32_t count, Operand *locations) {
  for (uint32_t i = 0; i < count; i++) locations[i] = c_location(types[i], i);
  return (MAX(count, C_GENERAL_COUNT) - C_GENERAL_COUNT) * WORD_BYTES;
}

/* C has a float in the odd half of its register, and an int in memory extended to the whole word.
 * The argument registers that it has no use for stay in its window, and so end up on its stack,
 * where a stale reference would pin its object. */
void masm_finish_c_arguments(Masm *m, const Type *types, uint32_t count) {
  for (uint32_t i = 0; i < C_GENERAL_COUNT; i++) {
    if (i >= count || type_is_floating(types[i])) masm_move(m, TYPE_WORD, O(i), constant(0));
  }
  for (uint32_t i = 0; i < count; i++) {
    Operand place = c_location(types[i], i);
    if (types[i] == TYPE_FLOAT && place.kind == OPERAND_REG) {
      masm_move(m, TYPE_FLOAT, place.reg + 1, in_reg(place.reg));
    } else if (types[i] == TYPE_INT && place.kind == OPERAND_MEMORY) {
      masm_move(m, TYPE_INT, LEFT, in_memory(place.address));
      masm_store(m, TYPE_WORD, at(SP, place.address.offset & -WORD_BYTES), in_reg(LEFT));
    }
  }
}
