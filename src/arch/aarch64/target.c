/* Registers and conventions on AArch64, where C follows AAPCS64. Linux reserves no use for x18. */
#include "arch/aarch64/assembler.h"

#include <capstone/capstone.h>

/* From `first` up to `last`. */
#define RANGE(first, last) (((RegSet)2 << (last)) - ((RegSet)1 << (first)))

enum { C_ARGUMENT_REGS = 8 };

/* Java's arguments are C's, moved along by one: a native method's stub then only adds the first. */
const Target target = {
    .sp = SP,
    .fp = FP,
    .thread = R(28),
    .temps = {R(9), R(10), R(11), R(12)},
    .float_temp = V(30),
    .arguments = {8, {R(1), R(2), R(3), R(4), R(5), R(6), R(7), R(0)}},
    .float_arguments = {8, {V(0), V(1), V(2), V(3), V(4), V(5), V(6), V(7)}},
    .operands = RANGE(R(0), R(8)) | RANGE(R(13), R(15)) | RANGE(R(19), R(27)) | RANGE(V(0), V(29)),
    .c_arguments = {R(0), R(1), R(2), R(3), R(4)},
    .c_result = R(0),
    .c_float_result = V(0),
    .c_preserved = RANGE(R(19), R(27)),
    .disassembler_arch = CS_ARCH_ARM64,
    .disassembler_mode = CS_MODE_ARM,
};

uint32_t target_c_locations(const Type *types, uint32_t count, Operand *locations) {
  uint32_t used[] = {0, 0}; /* general, floating */
  uint32_t stack_bytes = 0;
  for (uint32_t i = 0; i < count; i++) {
    bool is_floating = type_is_floating(types[i]);
    if (used[is_floating] < C_ARGUMENT_REGS) {
      locations[i] = in_reg((Reg)((is_floating ? V(0) : R(0)) + used[is_floating]++));
    } else {
      locations[i] = in_memory(at(SP, stack_bytes));
      stack_bytes += WORD_BYTES;
    }
  }
  return stack_bytes;
}
