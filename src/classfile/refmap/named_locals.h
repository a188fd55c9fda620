/* The local variables that a debugger can name at an instruction: those that the method's
 * LocalVariableTable has in scope there, and the parameters, which need no table. The table is not
 * verified, so its types can't be trusted to agree with the code. */
#pragma once

#include "classfile/classfile.h"
#include "classfile/refmap/slot_set.h"

typedef struct NamedLocal {
  Type type; /* as the operand stack would hold it; TYPE_VOID if the slot has no name there */
  const char *descriptor; /* it need not end in a NUL; NULL for `this` without a table */
} NamedLocal;

bool named_locals_have_table(const Bytecode *code);
NamedLocal named_local_at(const Bytecode *code, uint32_t bci, uint32_t slot);
/* Returns `set` with the first slot of each variable added. */
SlotSet named_locals_add(Arena *arena, const Bytecode *code, uint32_t bci, SlotSet set);
