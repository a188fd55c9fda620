/* Abstract registers: each is unknown, a constant, or an offset from the stack pointer at entry. */
#ifndef FRAMECLEAR_REGISTERS_H
#define FRAMECLEAR_REGISTERS_H

#include "decode/effect.h"

typedef enum { VALUE_UNKNOWN, VALUE_CONSTANT, VALUE_STACK } ValueKind;

typedef struct {
  ValueKind kind;
  int64_t number;
} Value;

/* The kinds are kept as bit sets, so that forgetting any number of registers is one operation. */
typedef struct {
  uint32_t known;
  uint32_t on_stack;
  int64_t numbers[REGISTER_COUNT];
} Registers;

static inline Value registers_get(const Registers *registers, unsigned reg) {
  if (!(registers->known >> reg & 1)) return (Value){VALUE_UNKNOWN, 0};
  ValueKind kind = registers->on_stack >> reg & 1 ? VALUE_STACK : VALUE_CONSTANT;
  return (Value){kind, registers->numbers[reg]};
}

static inline void registers_set(Registers *registers, unsigned reg, Value value) {
  uint32_t bit = 1U << reg;
  registers->known = (registers->known & ~bit) | (value.kind != VALUE_UNKNOWN ? bit : 0);
  registers->on_stack = (registers->on_stack & ~bit) | (value.kind == VALUE_STACK ? bit : 0);
  registers->numbers[reg] = value.number;
}

static inline Value registers_operand(const Registers *registers, const Effect *effect,
                                      unsigned operand) {
  if (operand < REGISTER_COUNT) return registers_get(registers, operand);
  return (Value){VALUE_CONSTANT, operand == OPERAND_IMMEDIATE ? effect->immediate : 0};
}

/* The value that `effect` gives to its destination. */
Value frameclear_evaluate(const Registers *registers, const Effect *effect);

#endif
