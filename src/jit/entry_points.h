/* What the files directly in jit/ share. They implement runtime/execution.h and the C side of the
 * stubs, which have to know every kind of code. So no other folder of jit/ includes this. */
#pragma once

#include "jit/code/frames.h"

void stubs_generate(void);
/* The C function behind a runtime call. */
const void *stubs_function(RuntimeCall call);
/* For the unwind stub: finds where the pending exception lands. */
void frames_unwind(Thread *thread, Resume *resume);
/* Emits the body of stubs.trap, which optimized code calls for every slow path. */
void trap_generate_stub(Masm *m);
/* Whether `pc`, which has faulted, is in the access that the next site records: a null check or, at
 * any address, an access to memory outside the heap. Any other fault is a bug of the compiler. */
bool trap_expects_fault(const Code *code, const Site *site, const void *pc, bool is_of_null);
