/* Prints bytecode as text that is free of addresses. Any code of a parsed class is safe to print,
 * verified or not. */
#pragma once

#include "classfile/classfile.h"

/* The method as -Xtally:print=bytecode shows it. */
void bytecode_print(FILE *out, const Bytecode *code);
