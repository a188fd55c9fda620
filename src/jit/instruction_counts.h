/* Counting machine instructions, for --instructions.
 *
 * A block of machine code starts at each label, and after each conditional branch and each site.
 * There the assembler puts one counter operation for all the classes of instruction. Its amounts
 * are not known until the block has been assembled, so they are patched in at the end. Counter
 * operations themselves are left out. */
#pragma once

#include "jit/masm.h"
#include "runtime/class.h"

/* Does nothing unless the run counts instructions. Whatever has been emitted so far is straight
 * code, and part of the first block. Each block counts at the bci that `bci` then holds. */
void instruction_counts_begin(Masm *m, const Method *method, const uint32_t *bci);
/* Leaves out what has been emitted since `start`. */
void instruction_counts_skip(Masm *m, Position start);
/* When all is emitted. */
void instruction_counts_end(Masm *m);
