/* Registers and conventions on x86-64, where C follows the System V ABI. */
#include "arch/x86_64/assembler.h"

#include <capstone/capstone.h>
#include <ucontext.h>

#define BIT(reg) ((RegSet)1 << (reg))

/* Java's arguments are C's, moved along by one: a native method's stub then only adds the first. */
const Target target = {
    .sp = RSP,
    .fp = RBP,
    .thread = R15,
    .temps = {RAX, RBX, R10, R14}, /* for stubs and fast paths */
    .float_temp = XMM(14),
    .arguments = {6, {RSI, RDX, RCX, R8, R9, RDI}},
    .float_arguments = {8, {XMM(0), XMM(1), XMM(2), XMM(3), XMM(4), XMM(5), XMM(6), XMM(7)}},
    .operands = BIT(RSI) | BIT(RDX) | BIT(RCX) | BIT(R8) | BIT(R9) | BIT(RDI) | BIT(R12) |
                BIT(R13) | (BIT(XMM(14)) - BIT(XMM(0))),
    .c_arguments = {RDI, RSI, RDX, RCX, R8, R9},
    .c_argument_count = 6,
    .c_result = RAX,
    .c_float_result = XMM(0),
    .c_preserved = BIT(RBX) | BIT(R12) | BIT(R13) | BIT(R14),
    .disassembler_arch = CS_ARCH_X86,
    .disassembler_mode = CS_MODE_64,
};

static bool is_compare_and_swap(const uint8_t *instruction) {
  enum { LOCK = 0xf0, REX = 0x40 };
  if (*instruction++ != LOCK) return false;
  if ((*instruction & 0xf0) == REX) instruction++;
  return instruction[0] == 0x0f && instruction[1] == 0xb1;
}

/* The kernel put the signal's own frame below the red zone, so the word under sp is free. */
void target_call_from_signal(void *context, const void *stub) {
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  /* masm_compare_and_swap has borrowed rax, and keeps its value in r11. */
  if (is_compare_and_swap((const uint8_t *)registers[REG_RIP]))
    registers[REG_RAX] = registers[REG_R11];
  registers[REG_RSP] -= WORD_BYTES;
  *(greg_t *)registers[REG_RSP] = registers[REG_RIP] + 1; /* returns just past the fault's start */
  registers[REG_RIP] = (greg_t)stub;
}
