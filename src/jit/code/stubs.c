/* The table of stubs, and the sequence by which generated code calls C. Code in a snapshot must
 * work wherever libjvm.so is loaded, so it adds an offset to the thread's `vm_base`, an address in
 * that library. A snapshot keeps what is PERSISTENT. */
#include "jit/code/stubs.h"

#include "runtime/execution.h"

PERSISTENT Stubs stubs;
PERSISTENT const void *execution_first_entry; /* the entry of every method that has no code yet */

const char *stubs_vm_base(void) { return (const char *)&stubs; }

void emit_c_call(Masm *m, const void *function) {
  /* C would save these on its stack, where a stale reference in one would pin its object. */
  FOR_EACH_REG(reg, target.c_preserved) masm_move(m, TYPE_WORD, (Reg)reg, constant(0));
  Reg address = target.temps[0];
  masm_move(m, TYPE_WORD, address, in_memory(THREAD_FIELD(vm_base)));
  masm_arithmetic(m, ARITH_ADD, TYPE_WORD, address, address,
                  constant((const char *)function - stubs_vm_base()));
  masm_call(m, in_reg(address));
}
