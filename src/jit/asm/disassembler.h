/* Decodes machine code with Capstone, for printing code and for counting instructions. The library
 * is opened when it is first needed, and its absence is then fatal. Any thread may call this. */
#pragma once

#include "base/base.h"

typedef struct MachineInstruction {
  uint32_t offset, size_bytes;
  const char *mnemonic, *operands;
} MachineInstruction;

/* Calls `visit` for each instruction, until that returns false. */
void disassemble(const uint8_t *code, uint32_t size_bytes,
                 bool (*visit)(const MachineInstruction *instruction, void *context),
                 void *context);
