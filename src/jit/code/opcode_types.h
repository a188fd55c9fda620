/* What both compilers read from an opcode: the types that it works on, and its operation. */
#pragma once

#include "classfile/opcodes.h"
#include "jit/asm/masm.h"

/* The type that a letter of the bytecode table stands for. */
static inline Type type_of_letter(char letter) {
  static const uint8_t types['Z' + 1] = {['A'] = TYPE_REFERENCE,
                                         ['D'] = TYPE_DOUBLE,
                                         ['F'] = TYPE_FLOAT,
                                         ['I'] = TYPE_INT,
                                         ['J'] = TYPE_LONG};
  return types[(uint8_t)letter];
}

/* The type of the leftmost operand, which lies deepest in the stack. */
static inline Type first_popped(Opcode opcode) {
  return type_of_letter(opcode_table[opcode].pops[0]);
}

static inline Type first_pushed(Opcode opcode) {
  return type_of_letter(opcode_table[opcode].pushes[0]);
}

/* `opcode` is an array load or store. */
static inline Type array_element_type(Opcode opcode) {
  static const Type types[] = {TYPE_INT,       TYPE_LONG, TYPE_FLOAT, TYPE_DOUBLE,
                               TYPE_REFERENCE, TYPE_BYTE, TYPE_CHAR,  TYPE_SHORT};
  return types[opcode - (opcode >= OP_iastore ? OP_iastore : OP_iaload)];
}

static inline Type conversion_result_type(Opcode opcode) {
  static const Type small_types[] = {TYPE_BYTE, TYPE_CHAR, TYPE_SHORT};
  return opcode >= OP_i2b ? small_types[opcode - OP_i2b] : first_pushed(opcode);
}

/* `opcode` is a conditional branch. */
static inline Comparison comparison_of(Opcode opcode) {
  return opcode >= OP_ifnull ? opcode - OP_ifnull : (opcode - OP_ifeq) % 6;
}

static inline Arithmetic arithmetic_of(Opcode opcode) {
  _Static_assert(OP_drem - OP_iadd == 4 * ARITH_REMAINDER + 3, "four types of each, in this order");
  _Static_assert(OP_lxor - OP_ishl == 2 * (ARITH_XOR - ARITH_SHIFT_LEFT) + 1, "then two of each");
  return opcode <= OP_drem ? (opcode - OP_iadd) / 4 : ARITH_SHIFT_LEFT + (opcode - OP_ishl) / 2;
}
