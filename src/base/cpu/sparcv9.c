/* What the VM's C code needs of a SPARC V9 processor: registers, fences, code flushes, FP mode. */
#include "base/cpu/cpu.h"

#ifdef __sparc__

#include <signal.h>
#include <sys/auxv.h>

enum { STACK_BIAS = 2047, JAVA_FP_INDEX = 13 /* %i5 */, SP_INDEX = 14 };

/* Callers keep their values in register windows, and `flushw` writes all windows but the current
 * one to their frames, so it runs in a window of its own. They land at the bottom of each frame:
 * a scan must start at the caller's stack pointer, not at `out`. */
void cpu_capture_registers(SavedRegisters *out) {
  __asm__ volatile("save %%sp, -176, %%sp\n flushw\n restore" : : : "memory");
  *out = (SavedRegisters){0};
}

void cpu_relax(void) { __asm__ volatile("rd %%ccr, %%g0" : : : "memory"); }

/* The C compiler already follows an atomic store with `membar #StoreLoad`. */
void cpu_fence_after_atomic(void) {}

/* `flush` covers one doubleword. */
void cpu_flush_code(void *start, size_t size_bytes) {
  for (uintptr_t at = align_down((uintptr_t)start, 8); at < (uintptr_t)start + size_bytes; at += 8)
    __asm__ volatile("flush %0" : : "r"(at) : "memory");
}

uint64_t cpu_features(void) { return getauxval(AT_HWCAP); }

bool cpu_allows_unaligned(void) { return false; }

/* FSR's fields for the rounding direction, the enabled traps and the nonstandard mode. */
#define FSR_MODE UINT64_C(0xcfc00000)

static uint64_t read_fsr(void) {
  uint64_t fsr;
  __asm__ volatile("stx %%fsr, %0" : "=m"(fsr));
  return fsr;
}

FloatMode cpu_float_mode(void) { return (FloatMode){read_fsr() & FSR_MODE}; }

void cpu_set_float_mode(FloatMode mode) {
  uint64_t fsr = (read_fsr() & ~FSR_MODE) | mode.bits;
  __asm__ volatile("ldx %0, %%fsr" : : "m"(fsr));
}

/* Linux passes a sigcontext here, not a ucontext. It holds the globals and outs; Java's frame
 * pointer is in the window that the kernel has spilled at the stack pointer. */
void cpu_signal_frame(const void *context, void **pc, void **fp) {
  const struct sigcontext *machine = context;
  const uintptr_t *window = (uintptr_t *)(machine->sigc_regs.u_regs[SP_INDEX] + STACK_BIAS);
  *pc = (void *)machine->sigc_regs.tpc;
  *fp = (void *)window[JAVA_FP_INDEX];
}

void cpu_signal_jump(void *context, const void *pc) {
  struct sigcontext *machine = context;
  machine->sigc_regs.tpc = (uintptr_t)pc;
  machine->sigc_regs.tnpc = (uintptr_t)pc + sizeof(uint32_t);
}

#endif
