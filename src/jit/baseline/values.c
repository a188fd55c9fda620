/* The baseline compiler's code for constants, locals, arithmetic and conversions. */
#include "jit/baseline/compiler.h"
#include "runtime/classes/link/resolve.h"
#include "runtime/invoke/constants.h"

void compile_small_constant(Compiler *c, Opcode opcode) {
  stack_push(c, first_pushed(opcode), constant(instruction_constant(c->bytes, c->bci)));
}

static void load_mirror(Compiler *c, uint32_t index) {
  const Class *class = resolve_class_now(method_pool(c->method), index);
  if (!class) emit_plain_link(c, NULL); /* into the register LINKED */
  Reg to = stack_take_reg(c, TYPE_REFERENCE);
  masm_move(masm_of(c), TYPE_REFERENCE, to,
            in_memory(class ? at_fixed(&class->mirror) : at(LINKED, offsetof(Class, mirror))));
  stack_push(c, TYPE_REFERENCE, in_reg(to));
}

/* A box has one field, which is the first after the header. */
static void load_resolved(Compiler *c, Type type) {
  uint32_t index = current_pool_index(c);
  const Ref *slot = resolve_constant_now(method_pool(c->method), index);
  if (!slot && pool_tag(c->file, index) == CONSTANT_String) {
    emit_string_link(c, index);
  } else {
    emit_plain_link(c, slot); /* either way, LINKED gets the address of the constant's reference */
  }
  Reg to = stack_take_reg(c, type);
  if (type == TYPE_REFERENCE) {
    masm_load_ref(masm_of(c), to, at(LINKED, 0));
  } else {
    masm_load_ref(masm_of(c), LINKED, at(LINKED, 0));
    masm_move(masm_of(c), type, to, in_memory(at(LINKED, sizeof(Object))));
  }
  stack_push(c, type_on_stack(type), in_reg(to));
}

void compile_ldc(Compiler *c) {
  uint32_t index = current_pool_index(c);
  Type type = pool_value_type(c->file, index);
  switch (pool_tag(c->file, index)) {
  case CONSTANT_Integer:
  case CONSTANT_Float: stack_push(c, type, constant((int32_t)pool_bits32(c->file, index))); break;
  case CONSTANT_Long:
  case CONSTANT_Double: stack_push(c, type, constant((int64_t)pool_bits64(c->file, index))); break;
  case CONSTANT_Class: load_mirror(c, index); break;
  default: load_resolved(c, type); break;
  }
}

NOINLINE FLATTEN void compile_load_reference(Compiler *c, uint32_t local) {
  Reg reg = stack_take_reg(c, TYPE_REFERENCE);
  masm_move(masm_of(c), TYPE_REFERENCE, reg, in_memory(local_slot(c, local)));
  stack_push(c, TYPE_REFERENCE, in_reg(reg));
}

void compile_load(Compiler *c, Opcode opcode) {
  stack_push(c, first_pushed(opcode),
             in_memory(local_slot(c, instruction_local(c->bytes, c->bci))));
}

void compile_store(Compiler *c, Opcode opcode) {
  Type type = first_popped(opcode);
  uint32_t local = instruction_local(c->bytes, c->bci);
  Operand value = stack_pop(c, type);
  stack_before_local_changes(c, local);
  store_slot(c, type, local_slot(c, local), value);
}

void compile_iinc(Compiler *c) {
  uint32_t local = instruction_local(c->bytes, c->bci);
  stack_before_local_changes(c, local);
  masm_add_to_memory(masm_of(c), TYPE_INT, local_slot(c, local),
                     instruction_increment(c->bytes, c->bci));
}

static void floating_remainder(Compiler *c, Type type, Reg left, Operand right) {
  RuntimeCall function =
      type == TYPE_FLOAT ? CALL_slow_float_remainder : CALL_slow_double_remainder;
  masm_move(masm_of(c), type, TEMP, in_reg(left));
  masm_move(masm_of(c), type, LINKED, right);
  call_runtime(c, SLOW_CALL(function, in_reg(TEMP), in_reg(LINKED)));
  stack_push_copy(c, type, TEMP);
}

static void check_divisor(Compiler *c, Type type, Operand divisor) {
  if (divisor.kind == OPERAND_CONSTANT && divisor.constant != 0) return;
  Label is_zero = throw_path(c, &(SlowCall){.function = CALL_slow_throw_division});
  if (divisor.kind == OPERAND_CONSTANT) {
    masm_jump(masm_of(c), is_zero);
  } else {
    masm_branch(masm_of(c), IF_EQUAL, type, divisor, constant(0), is_zero);
  }
}

void compile_arithmetic(Compiler *c, Opcode opcode) {
  Arithmetic op = arithmetic_of(opcode);
  Type type = first_pushed(opcode);
  bool is_shift = op >= ARITH_SHIFT_LEFT && op <= ARITH_SHIFT_RIGHT_UNSIGNED;
  Operand right = stack_pop(c, is_shift ? TYPE_INT : type);
  Reg left = stack_pop_to_reg(c, type);
  if (op == ARITH_REMAINDER && type_is_floating(type)) {
    floating_remainder(c, type, left, right);
    return;
  }
  if ((op == ARITH_DIVIDE || op == ARITH_REMAINDER) && !type_is_floating(type))
    check_divisor(c, type, right);
  masm_of(c)->live = c->on_stack; /* the registers that the operation must preserve */
  masm_arithmetic(masm_of(c), op, type, left, left, right);
  stack_push(c, type, in_reg(left));
}

void compile_negate(Compiler *c, Opcode opcode) {
  Type type = first_pushed(opcode);
  Reg reg = stack_pop_to_reg(c, type);
  masm_negate(masm_of(c), type, reg, reg);
  stack_push(c, type, in_reg(reg));
}

/* A register for a result of `type`, which may be that of the operand. */
static Reg result_reg(Compiler *c, Type type, Reg operand) {
  return type_is_floating(type) == reg_is_float(operand) ? operand : stack_take_reg(c, type);
}

void compile_convert(Compiler *c, Opcode opcode) {
  Type from_type = first_popped(opcode);
  Type to_type = conversion_result_type(opcode);
  Reg from = stack_pop_to_reg(c, from_type);
  Reg to = result_reg(c, to_type, from);
  masm_convert(masm_of(c), to_type, to, from_type, from);
  stack_push(c, type_on_stack(to_type), in_reg(to));
}

void compile_compare(Compiler *c, Opcode opcode) {
  if (opcode == OP_lcmp && compile_long_if(c)) return; /* fused with the branch after it */
  Type type = first_popped(opcode);
  Operand right = stack_pop(c, type);
  Reg left = stack_pop_to_reg(c, type);
  Reg to = result_reg(c, TYPE_INT, left);
  masm_compare(masm_of(c), type, to, left, right,
               opcode == OP_fcmpg || opcode == OP_dcmpg ? 1 : -1);
  stack_push(c, TYPE_INT, in_reg(to));
}
