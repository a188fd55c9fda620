/* The little that C code needs of the processor. Each target implements it in this folder. */
#pragma once

#include "base/base.h"

/* Room for the callee-saved general registers of any target; unused words are zero. */
typedef struct SavedRegisters {
  uintptr_t words[12];
} SavedRegisters;

/* Puts every value that the callers hold in registers into `out` or onto the stack. */
void cpu_capture_registers(SavedRegisters *out);
/* A hint inside a spin loop. */
void cpu_relax(void);
/* Makes freshly written instructions visible to instruction fetch. */
void cpu_flush_code(void *start, size_t size_bytes);
/* A number that differs between processors for which the compilers may emit different code. */
uint64_t cpu_features(void);
/* Whether loads and stores may be unaligned. */
bool cpu_allows_unaligned(void);
/* The pc and frame pointer of the code that a signal interrupted. */
void cpu_signal_frame(const void *context, void **pc, void **fp);
