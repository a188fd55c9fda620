/* Registers and conventions on AArch64, where C follows AAPCS64. Linux reserves no use for x18. */
#include "arch/aarch64/assembler.h"

#include <capstone/capstone.h>

/* Java's arguments are C's, moved along by one: a native method's stub then only adds the first. */
const Target target = {
    .sp = SP,
    .fp = FP,
    .thread = R(28),
    .temps = {R(9), R(10), R(11), R(12)}, /* for stubs and fast paths */
    .float_temp = V(30),
    .arguments = {8, {R(1), R(2), R(3), R(4), R(5), R(6), R(7), R(0)}},
    .float_arguments = {8, {V(0), V(1), V(2), V(3), V(4), V(5), V(6), V(7)}},
    .operands = REG_RANGE(R(0), R(8)) | REG_RANGE(R(13), R(15)) | REG_RANGE(R(19), R(27)) |
                REG_RANGE(V(0), V(29)),
    .c_arguments = {R(0), R(1), R(2), R(3), R(4), R(5), R(6), R(7)},
    .c_argument_count = 8,
    .c_result = R(0),
    .c_float_result = V(0),
    .c_preserved = REG_RANGE(R(19), R(27)), /* across a call of C */
    .disassembler_arch = CS_ARCH_ARM64,
    .disassembler_mode = CS_MODE_ARM,
};
