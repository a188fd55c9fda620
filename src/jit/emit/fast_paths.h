/* Emits the inline fast paths of allocation, locking and subtype tests, for both compilers. Each
 * goes in the hot section and may clobber the four `temps`. Where it needs the runtime, it branches
 * to `slow` with nothing changed. */
#pragma once

#include "jit/asm/masm.h"
#include "runtime/metadata/class.h"

/* `class` is a constant, or the second temp. Leaves the object in `to`, which is no temp. */
void emit_new_instance(Masm *m, Reg to, Operand class, const Reg *temps, Label slow);
/* The same for an array. `length` is a constant or a register, and may be `to`. */
void emit_new_array(Masm *m, Reg to, Operand class, Type element, Operand length, const Reg *temps,
                    Label slow);

/* For a null object, these fault or go to `slow`. */
void emit_lock(Masm *m, Reg object, const Reg *temps, Label slow);
void emit_unlock(Masm *m, Reg object, const Reg *temps, Label slow);

/* Tests the Class in target.temps[0]. `super` is a constant, or temps[1], which is kept. */
void emit_subtype_test(Masm *m, Operand super, Label is_not);
