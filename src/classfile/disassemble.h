/* Bytecode as text, free of addresses. Any code of a parsed class is safe to print. */
#pragma once

#include "classfile/classfile.h"

#include <stdio.h>

/* The method as -Xtally:print=bytecode shows it. */
void bytecode_print(FILE *out, const Bytecode *code);
/* One instruction, which must pass instruction_fits, with no line end. */
void bytecode_print_instruction(FILE *out, const Bytecode *code, uint32_t bci);
