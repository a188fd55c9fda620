/* The code of a counting run that baseline methods and native stubs share. It carries out what
 * counters/plan.h asks of a tier. */
#pragma once

#include "counters/plan.h"
#include "jit/masm.h"

/* Adds a constant or a word register to a slot of the thread's bank, unless that is NO_SLOT. */
void emit_count(Masm *m, Slot slot, Operand amount);

/* All that the plan asks for on entry. The frame is linked, and the arguments are still where the
 * caller put them, as they are afterwards. Uses the temps. */
void emit_count_entry(Masm *m, const CountPlan *plan);
/* Before a return. Uses the temps. */
void emit_count_exit(Masm *m, const CountPlan *plan);
