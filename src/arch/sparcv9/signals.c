/* Enters a stub from a signal handler on SPARC. Unlike the other files, it needs such a host. */
#include "arch/sparcv9/assembler.h"

#ifdef __sparc__

#include <signal.h>

/* Linux passes a sigcontext here, not a ucontext. No access in a delay slot can fault. The stub is
 * given a return address (LINK + CALL_BYTES) one byte into the faulting instruction, by which the
 * VM finds that instruction as it would a call. */
void target_call_from_signal(void *context, const void *stub) {
  struct sigcontext *machine = context;
  machine->sigc_regs.u_regs[LINK] = machine->sigc_regs.tpc + 1 - CALL_BYTES;
  machine->sigc_regs.tpc = (uintptr_t)stub;
  machine->sigc_regs.tnpc = (uintptr_t)stub + INSTRUCTION_BYTES;
}

#endif
