/* Builds a NullPointerException's helpful message (JEP 358) from the bytecode that threw it. */
#pragma once

#include "classfile/classfile.h"

/* Returns a text such as: Cannot read field "next" because "this.head" is null. It is in modified
 * UTF-8, and the caller frees it. NULL if the instruction throws no such exception itself. */
char *null_message(const Bytecode *code, uint32_t bci);
