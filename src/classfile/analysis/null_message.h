/* The messages of the NullPointerExceptions that instructions throw (JEP 358). */
#pragma once

#include "classfile/classfile.h"

/* As in: Cannot read field "next" because "this.head" is null. The text is in modified UTF-8, and
 * the caller frees it. NULL if the instruction throws no such exception itself. */
char *null_message(const Bytecode *code, uint32_t bci);
