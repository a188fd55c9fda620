/* The little that the VM's C code needs of the processor: its registers, fences, instruction cache
 * and floating-point mode. Each target implements this in one file of this folder. */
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
/* Follows a sequentially consistent store or exchange of a Java variable. C promises only that the
 * next atomic load will not pass it, but generated code reads a volatile with a plain load. */
void cpu_fence_after_atomic(void);
/* Makes freshly written instructions visible to instruction fetch. */
void cpu_flush_code(void *start, size_t size_bytes);
/* A number that differs between processors for which the compilers may emit different code. */
uint64_t cpu_features(void);
/* Whether loads and stores may be unaligned. */
bool cpu_allows_unaligned(void);
/* The thread's rounding direction, handling of subnormal numbers and floating-point traps. Zero is
 * Java's: round to nearest, keep subnormal numbers, and trap nothing (JVMS 2.8). */
typedef struct FloatMode {
  uint64_t bits;
} FloatMode;

#define JAVA_FLOAT_MODE ((FloatMode){0})

FloatMode cpu_float_mode(void);
void cpu_set_float_mode(FloatMode mode);

/* Returns the mode before. Setting the mode may stall the processor, so it is read first. */
static inline FloatMode cpu_swap_float_mode(FloatMode mode) {
  FloatMode before = cpu_float_mode();
  if (UNLIKELY(before.bits != mode.bits)) cpu_set_float_mode(mode);
  return before;
}

/* The pc and frame pointer of the code that a signal interrupted. */
void cpu_signal_frame(const void *context, void **pc, void **fp);
/* Makes that code go on at `pc` when the handler returns. */
void cpu_signal_jump(void *context, const void *pc);
