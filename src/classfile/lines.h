#pragma once

#include "classfile/classfile.h"

/* bytecode_line for every bci at once. `lines` starts as zeros, which stay where it is unknown. */
void bytecode_lines(const Bytecode *code, uint16_t *lines);
