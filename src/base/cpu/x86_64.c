/* What the VM's C code needs of an x86-64 processor: registers, fences, code flushes, FP mode. */
#include "base/cpu/cpu.h"

#ifdef __x86_64__

#include <sys/platform/x86.h>
#include <ucontext.h>

/* In assembly, so that no prologue moves a register into a frame that is about to vanish. */
__asm__(".pushsection .text\n"
        ".globl cpu_capture_registers\n"
        ".hidden cpu_capture_registers\n"
        ".type cpu_capture_registers, @function\n"
        "cpu_capture_registers:\n"
        "  movq %rbx, 0(%rdi)\n"
        "  movq %rbp, 8(%rdi)\n"
        "  movq %r12, 16(%rdi)\n"
        "  movq %r13, 24(%rdi)\n"
        "  movq %r14, 32(%rdi)\n"
        "  movq %r15, 40(%rdi)\n"
        "  xorps %xmm0, %xmm0\n"
        "  movups %xmm0, 48(%rdi)\n"
        "  movups %xmm0, 64(%rdi)\n"
        "  movups %xmm0, 80(%rdi)\n"
        "  ret\n"
        ".size cpu_capture_registers, . - cpu_capture_registers\n"
        ".popsection");

_Static_assert(sizeof(SavedRegisters) == 96, "the assembly fills it exactly");

void cpu_relax(void) { __builtin_ia32_pause(); }

/* A locked instruction is a full fence. */
void cpu_fence_after_atomic(void) {}

/* Instruction fetch is coherent with stores. */
void cpu_flush_code(UNUSED void *start, UNUSED size_t size_bytes) {}

/* Uses what the C library has already found out, as cpuid is slow under a hypervisor. */
uint64_t cpu_features(void) {
  const struct cpuid_feature *basic = __x86_get_cpuid_feature_leaf(CPUID_INDEX_1);
  const struct cpuid_feature *extended = __x86_get_cpuid_feature_leaf(CPUID_INDEX_7);
  return (uint64_t)basic->active_array[2] << 32 | extended->active_array[1]; /* ECX and EBX */
}

bool cpu_allows_unaligned(void) { return true; }

/* MXCSR has six flags of exceptions that have happened, and then the mode. In Java's, only the bits
 * that mask those exceptions are set (SDM volume 1, section 10.2.3). */
enum { MXCSR_FLAGS = 0x3f, MXCSR_MASKS = 0x1f80 };

FloatMode cpu_float_mode(void) {
  return (FloatMode){(__builtin_ia32_stmxcsr() & ~(uint32_t)MXCSR_FLAGS) ^ MXCSR_MASKS};
}

void cpu_set_float_mode(FloatMode mode) {
  __builtin_ia32_ldmxcsr((__builtin_ia32_stmxcsr() & MXCSR_FLAGS) |
                         ((uint32_t)mode.bits ^ MXCSR_MASKS));
}

void cpu_signal_frame(const void *context, void **pc, void **fp) {
  const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
  *pc = (void *)registers[REG_RIP];
  *fp = (void *)registers[REG_RBP];
}

void cpu_signal_jump(void *context, const void *pc) {
  ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP] = (greg_t)pc;
}

#endif
