#include "decode/registers.h"

/* No stack pointer is less aligned than this, so aligning it loses at most the rest. */
enum { LEAST_STACK_ALIGNMENT = 8 };

static const Value unknown = {VALUE_UNKNOWN, 0};

/* Arithmetic is unsigned, as the machine's wraps. */
static Value make(ValueKind kind, uint64_t number) { return (Value){kind, (int64_t)number}; }

static Value align_down(uint64_t offset, uint64_t mask) {
  uint64_t alignment = -mask;
  if (alignment == 0 || (alignment & (alignment - 1)) != 0) return unknown;
  if (alignment <= LEAST_STACK_ALIGNMENT) return make(VALUE_STACK, offset & mask);
  return make(VALUE_STACK, offset - (alignment - LEAST_STACK_ALIGNMENT));
}

static Value insert(Value into, unsigned shift, uint64_t bits) {
  if (into.kind != VALUE_CONSTANT) return unknown;
  uint64_t others = (uint64_t)into.number & ~(UINT64_C(0xffff) << shift);
  return make(VALUE_CONSTANT, others | bits << shift);
}

static Value combine(Op op, Value left, uint64_t constant) {
  uint64_t number = (uint64_t)left.number;
  bool on_stack = left.kind == VALUE_STACK;
  if (op == OP_ADD || op == OP_PUSH) return make(left.kind, number + constant);
  if (op == OP_SUB) return make(left.kind, number - constant);
  if (op == OP_AND && on_stack) return align_down(number, constant);
  if (op == OP_AND) return make(left.kind, number & constant);
  if (on_stack && constant != 0) return unknown;
  return make(left.kind, op == OP_OR ? number | constant : number ^ constant);
}

Value frameclear_evaluate(const Registers *registers, const Effect *effect) {
  if (effect->op == OP_INSERT)
    return insert(registers_get(registers, effect->dest), effect->left,
                  (uint64_t)effect->immediate);
  Value left = registers_operand(registers, effect, effect->left);
  Value right = registers_operand(registers, effect, effect->right);
  if (right.kind == VALUE_CONSTANT) return combine(effect->op, left, (uint64_t)right.number);
  if (left.kind == VALUE_CONSTANT && effect->op != OP_SUB)
    return combine(effect->op, right, (uint64_t)left.number);
  return unknown;
}
