/* Emits the counter updates of a counting run that both compilers and the native stubs need, as a
 * method's CountPlan (counters/plan/plan.h) asks. --instructions does not count this code. A bank
 * is an array of counters. A context supplies one; --stacks has a context for each call path. */
#pragma once

#include "counters/table/pending.h"
#include "jit/asm/masm.h"

/* Emits masm_count at a place where the condition codes are not live. */
void emit_bumps(Masm *m, Operand bank, const CounterBump *bumps, uint32_t count);

/* All that the plan asks for on entry. The frame is linked, and the arguments are still where the
 * caller put them, as they are afterwards. Stores the method's bank at `kept_bank`, unless that is
 * NULL. Uses the temps. */
void emit_count_entry(Masm *m, const CountPlan *plan, const Address *kept_bank);
/* Emits what the plan asks for before a return. Uses the temps. */
void emit_count_exit(Masm *m, const CountPlan *plan);
/* Makes the call's account the current context. Keeps only the argument registers. */
void emit_enter_account(Masm *m, const CountedCall *call);

/* Optimized code enters and leaves the contexts of its inlined calls around a real call. Entering
 * keeps the argument registers, and leaving keeps the call's result. Both use the temps. */
void emit_enter_chain(Masm *m, const CallChain *chain, Address bank, CounterSlot cell);
void emit_leave_chain(Masm *m, const CallChain *chain);
/* Stores the bank that has the plan's counters. */
void emit_find_flushes(Masm *m, const FlushPlan *plan, Address to);

/* For stubs. Searches the current context's links for the subject in the first temp, whose key is
 * `addend` more than its number at `number_offset`. Leaves what it finds in the second temp. */
void emit_link_search(Masm *m, size_t number_offset, uint32_t addend, Label absent);
/* Notes that the current context, an account with no bank, is about to be searched for counters.
 * Branches once, when that has earned it a bank. */
void emit_count_search(Masm *m, Label is_due);
/* These go on from a context in the second temp. One replaces it there with its bank. The other
 * puts it in the place of the current context, which is of the same kind. */
void emit_take_bank(Masm *m);
void emit_replace_context(Masm *m);
