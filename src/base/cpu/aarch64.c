/* What the VM's C code needs of an AArch64 processor: registers, fences, code flushes, FP mode. */
#include "base/cpu/cpu.h"

#ifdef __aarch64__

#include <linux/membarrier.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

/* In assembly, so that no prologue moves a register into a frame that is about to vanish. */
__asm__(".pushsection .text\n"
        ".balign 4\n"
        ".globl cpu_capture_registers\n"
        ".hidden cpu_capture_registers\n"
        ".type cpu_capture_registers, %function\n"
        "cpu_capture_registers:\n"
        "  stp x19, x20, [x0]\n"
        "  stp x21, x22, [x0, 16]\n"
        "  stp x23, x24, [x0, 32]\n"
        "  stp x25, x26, [x0, 48]\n"
        "  stp x27, x28, [x0, 64]\n"
        "  stp x29, xzr, [x0, 80]\n"
        "  ret\n"
        ".size cpu_capture_registers, . - cpu_capture_registers\n"
        ".popsection");

_Static_assert(sizeof(SavedRegisters) == 96, "the assembly fills it exactly");

void cpu_relax(void) { __asm__ volatile("yield"); }

/* `stlr` and `stlxr` stay before a later `ldar`, but not before an `ldr`. */
void cpu_fence_after_atomic(void) { atomic_thread_fence(memory_order_seq_cst); }

/* This is quick while the process has one thread, and later waits for every core to reschedule. */
__attribute__((constructor)) static void register_for_barriers(void) {
  syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0);
}

/* Cache maintenance reaches all cores, but each may still hold instructions that it has already
 * fetched, until it runs `isb` or returns from an exception. So the kernel interrupts those that
 * are running our other threads. Linux has done that since 4.16. */
void cpu_flush_code(void *start, size_t size_bytes) {
  __builtin___clear_cache((char *)start, (char *)start + size_bytes);
  syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0);
}

uint64_t cpu_features(void) { return getauxval(AT_HWCAP); }

bool cpu_allows_unaligned(void) { return true; }

/* FPCR holds nothing but the mode. */
FloatMode cpu_float_mode(void) {
  FloatMode mode;
  __asm__ volatile("mrs %0, fpcr" : "=r"(mode.bits));
  return mode;
}

void cpu_set_float_mode(FloatMode mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode.bits)); }

void cpu_signal_frame(const void *context, void **pc, void **fp) {
  const mcontext_t *machine = &((const ucontext_t *)context)->uc_mcontext;
  *pc = (void *)machine->pc;
  *fp = (void *)machine->regs[29];
}

void cpu_signal_jump(void *context, const void *pc) {
  ((ucontext_t *)context)->uc_mcontext.pc = (uintptr_t)pc;
}

#endif
