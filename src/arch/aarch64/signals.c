/* Enters a stub from a signal handler on AArch64. Unlike the other files, it needs such a host. */
#include "arch/aarch64/assembler.h"

#ifdef __aarch64__

#include <ucontext.h>

/* Code that may fault has entered its frame, so lr is free. */
void target_call_from_signal(void *context, const void *stub) {
  mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
  machine->regs[LR] = machine->pc + INSTRUCTION_BYTES; /* as if the fault were a call */
  machine->pc = (uintptr_t)stub;
}

#endif
