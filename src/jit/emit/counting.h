/* The code of a counting run that the tiers share. It carries out what counters/plan/plan.h asks of
 * a tier. None of it is among the machine instructions that --instructions counts. */
#pragma once

#include "counters/table/pending.h"
#include "jit/asm/masm.h"

/* masm_count, where the flags are not needed. */
void emit_bumps(Masm *m, Operand bank, const CounterBump *bumps, uint32_t count);
/* Adds a constant or a word register to a slot of the thread's bank, unless that is NO_SLOT. */
void emit_count(Masm *m, CounterSlot slot, Operand amount);

/* All that the plan asks for on entry. The frame is linked, and the arguments are still where the
 * caller put them, as they are afterwards. Uses the temps. */
void emit_count_entry(Masm *m, const CountPlan *plan);
/* Before a return. Uses the temps. */
void emit_count_exit(Masm *m, const CountPlan *plan);

/* For optimized code. These keep the argument registers and use the temps, but for the first temp
 * and the result of a call when leaving. */
void emit_enter_chain(Masm *m, const CallChain *chain);
void emit_leave_chain(Masm *m, const CallChain *chain);
/* Stores the bank that has the plan's counters. */
void emit_find_flushes(Masm *m, const FlushPlan *plan, Address to);
