/* Counting machine instructions, for --instructions.
 *
 * A block of machine code starts at each label, and after each conditional branch and call site.
 * There the assembler puts one counter operation for all the classes of instruction. Its amounts
 * are not known until the block has been assembled, so they are patched in at the end. The code
 * that counts is left out. */
#pragma once

#include "jit/asm/masm.h"
#include "runtime/metadata/class.h"

/* Does nothing unless the run counts instructions. Whatever has been emitted so far is straight
 * code, and part of the first block. Each block counts at the bci that `bci` then holds. */
void instruction_counts_begin(Masm *m, const Method *method, const uint32_t *bci);
/* Straight code that is emitted between these two calls is not counted. Pairs can nest. */
InstructionCounts *instruction_counts_pause(Masm *m);
void instruction_counts_resume(Masm *m, InstructionCounts *paused);
/* Patches in the amounts, once all the code has been emitted. */
void instruction_counts_end(Masm *m);
