/* Comparing parts of two class files by what they mean, whatever the order of their constant pools.
 * Redefinition uses this to tell which methods have really changed. */
#pragma once

#include "classfile/classfile.h"

/* Whether two constants are the same. The index 0, which stands for none, equals only itself. */
bool constants_are_equivalent(const ClassFile *a, uint32_t a_index, const ClassFile *b,
                              uint32_t b_index);
/* Whether two methods have the same instructions at the same offsets, and the same handlers and
 * frame size. Their tables of lines and variables may differ. */
bool bytecodes_are_equivalent(const Bytecode *a, const Bytecode *b);
