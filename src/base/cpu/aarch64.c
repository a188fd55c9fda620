#include "base/cpu/cpu.h"

#ifdef __aarch64__

#include <sys/auxv.h>
#include <ucontext.h>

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

void cpu_flush_code(void *start, size_t size_bytes) {
  __builtin___clear_cache((char *)start, (char *)start + size_bytes);
}

uint64_t cpu_features(void) { return getauxval(AT_HWCAP); }

bool cpu_allows_unaligned(void) { return true; }

void cpu_signal_frame(const void *context, void **pc, void **fp) {
  const mcontext_t *machine = &((const ucontext_t *)context)->uc_mcontext;
  *pc = (void *)machine->pc;
  *fp = (void *)machine->regs[29];
}

#endif
