/* Parses the instructions for constants, locals, the operand stack, arithmetic and conversions. */
#include "jit/opt/parse/parser.h"
#include "runtime/arithmetic.h"
#include "runtime/invoke/constants.h"

#include <math.h>

void parse_constant(Builder *b, Opcode opcode) {
  push(b, ir_constant(b->graph, first_pushed(opcode),
                      instruction_constant(b->scope->bytes, b->scope->bci)));
}

/* The node for a constant of the pool, or NULL if the constant is unresolved. */
static Node *pool_constant(Builder *b, uint32_t index) {
  Class *pool = current_pool(b);
  Type type = pool_value_type(pool->file, index);
  switch (pool_tag(pool->file, index)) {
  case CONSTANT_Integer:
  case CONSTANT_Float: return ir_constant(b->graph, type, pool_bits32(pool->file, index));
  case CONSTANT_Long:
  case CONSTANT_Double: return ir_constant(b->graph, type, (int64_t)pool_bits64(pool->file, index));
  case CONSTANT_Class: {
    const Class *class = resolve_class_now(pool, index);
    return class ? compilation_object(b->compilation, class->mirror) : NULL;
  }
  default: break;
  }
  const Ref *slot = resolve_constant_now(pool, index);
  if (!slot || type == TYPE_REFERENCE)
    return slot ? compilation_object(b->compilation, ref_load(slot)) : NULL;
  Value value = {0};
  value_unbox(ref_load(slot), &value);
  return ir_constant(b->graph, type_on_stack(type), type_slots(type) == 2 ? value.j : value.i);
}

void parse_ldc(Builder *b) {
  Node *value = pool_constant(b, current_index(b));
  if (value) {
    push(b, value);
  } else {
    put_deoptimize(b, DEOPT_UNLINKED);
  }
}

void parse_local(Builder *b, Opcode opcode) {
  Scope *s = b->scope;
  Node **local = &s->slots[instruction_local(s->bytes, s->bci)];
  if (opcode == OP_iinc) {
    *local = put_with_constant(&b->at, IR_ADD, *local, instruction_increment(s->bytes, s->bci));
  } else if (opcode < OP_istore) {
    push(b, *local);
  } else {
    *local = pop(b);
  }
}

void parse_shuffle(Builder *b, Opcode opcode) {
  Scope *s = b->scope;
  const OpcodeInfo *info = &opcode_table[opcode];
  s->depth -= info->pop_count;
  Node **top = &s->slots[s->local_count + s->depth], *popped[sizeof info->pops];
  for (uint32_t i = 0; i < info->pop_count; i++) popped[i] = top[i];
  for (uint32_t i = 0; i < info->push_count; i++) top[i] = popped[info->pushes[i] - info->pops[0]];
  s->depth += info->push_count;
}

static Node *floating_remainder(Builder *b, Node *left, Node *right) {
  const void *function =
      left->type == TYPE_FLOAT ? (const void *)java_float_remainder : java_remainder;
  return put_leaf(&b->at, left->type, (LeafCall){.function = function}, (Node *[]){left, right}, 2);
}

void parse_arithmetic(Builder *b, Opcode opcode) {
  Node *right = pop(b);
  if (opcode >= OP_ineg && opcode <= OP_dneg) {
    push(b, put_unary(&b->at, IR_NEGATE, right->type, right));
    return;
  }
  Node *left = pop(b);
  Operation op = IR_ADD + arithmetic_of(opcode);
  bool is_floating = type_is_floating(left->type);
  if ((op == IR_DIVIDE || op == IR_REMAINDER) && !is_floating) {
    check(b, predicate(right, IF_NOT_EQUAL, zero_constant(&b->at, right->type)), DEOPT_DIVISION,
          (ThrowCall){.function = CALL_slow_throw_division});
  }
  push(b, op == IR_REMAINDER && is_floating ? floating_remainder(b, left, right)
                                            : put_binary(&b->at, op, left, right));
}

void parse_conversion(Builder *b, Opcode opcode) {
  Node *value = pop(b);
  if (opcode < OP_i2b) {
    push(b, put_unary(&b->at, IR_CONVERT, first_pushed(opcode), value));
  } else if (opcode < OP_lcmp) {
    push(b, put_narrow(&b->at, conversion_result_type(opcode), value));
  } else {
    Node *compare = IR_NODE(b->graph, IR_COMPARE, TYPE_INT, pop(b), value);
    compare->unordered = opcode == OP_fcmpg || opcode == OP_dcmpg ? 1 : -1;
    push(b, put(&b->at, compare));
  }
}
