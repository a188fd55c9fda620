/* Emits the steps of the repeatable schedule (schedule/steps.h) for baseline code and native stubs.
 * --instructions does not count this code. Both use the temps. */
#pragma once

#include "jit/asm/masm.h"
#include "schedule/steps.h"

/* Takes one step, and goes to `ended` if that was past the end of the quantum. */
void emit_step(Masm *m, Label ended);
/* Takes the steps of a native call, as far as the quantum has any left. */
void emit_native_steps(Masm *m);
