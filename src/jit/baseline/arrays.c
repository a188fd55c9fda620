/* The baseline compiler's code for array instructions. TEMP and LINKED are scratch registers. */
#include "jit/baseline/compiler.h"
#include "jit/emit/fast_paths.h"
#include "runtime/classes/link/resolve.h"

static FLATTEN void check_index(Masm *m, Reg array, Operand index, Label outside) {
  Operand length = in_memory(at(array, offsetof(Array, length)));
  if (index.kind == OPERAND_REG) {
    masm_branch(m, IF_ABOVE_OR_EQUAL, TYPE_INT, in_reg(index.reg), length, outside);
  } else {
    masm_branch(m, IF_BELOW_OR_EQUAL, TYPE_INT, length, constant((uint16_t)index.constant),
                outside);
  }
}

/* Pops an array and an index, and checks both. */
static Address checked_element(Compiler *c, Type type) {
  uint32_t shift = type_size_shift(type);
  Operand index = stack_pop_direct(c, TYPE_INT); /* a register or a constant */
  if (index.kind == OPERAND_CONSTANT && index.constant != (uint16_t)index.constant) {
    stack_push(c, TYPE_INT, index);
    index = in_reg(stack_pop_to_reg(c, TYPE_INT));
  }
  Reg array = stack_pop_to_reg(c, TYPE_REFERENCE);
  Label outside = throw_path(c, SLOW_CALL(CALL_slow_throw_bounds, in_reg(array), index));
  check_index(masm_of(c), array, index, outside);
  mark_null_check(c); /* reading the length faults on null */
  return index.kind == OPERAND_CONSTANT
             ? at(array, (int64_t)sizeof(Array) + (index.constant << shift))
             : at_indexed(array, index.reg, shift, sizeof(Array));
}

void compile_array_load(Compiler *c, Opcode opcode) {
  Type type = array_element_type(opcode);
  Address element = checked_element(c, type);
  Reg to = type_is_floating(type) ? stack_take_reg(c, type) : element.base;
  load_value(c, type, to, element);
  stack_push(c, type_on_stack(type), in_reg(to));
}

static FLATTEN void check_store(Compiler *c, Reg array, Reg value) {
  Masm *m = masm_of(c);
  Label is_null = masm_near_label(m);
  masm_branch(m, IF_EQUAL, TYPE_REFERENCE, in_reg(value), constant(0), is_null);
  masm_load_unsigned(m, TEMP, at(value, offsetof(Object, shape)));
  masm_load_unsigned(m, LINKED, at(array, offsetof(Object, shape)));
  masm_move(m, TYPE_WORD, LINKED, in_memory(at(LINKED, offsetof(Class, component))));
  emit_subtype_test(m, in_reg(LINKED),
                    throw_path(c, SLOW_CALL(CALL_slow_throw_store, in_reg(value))));
  masm_bind(m, is_null);
}

/* bastore serves boolean arrays too, which keep only the lowest bit. */
static Operand narrow_if_boolean(Compiler *c, Reg array, Operand value) {
  Masm *m = masm_of(c);
  if (value.kind == OPERAND_CONSTANT && value.constant == (value.constant & 1)) return value;
  Label is_byte = masm_near_label(m);
  masm_move(m, TYPE_INT, TEMP, value);
  masm_branch(m, IF_NOT_EQUAL, TYPE_INT, in_memory(at(array, offsetof(Object, shape))),
              meta_constant(class_primitive_array(TYPE_BOOLEAN)), is_byte);
  masm_arithmetic(m, ARITH_AND, TYPE_INT, TEMP, TEMP, constant(1));
  masm_bind(m, is_byte);
  return in_reg(TEMP);
}

static void store_by_call(Compiler *c) {
  Operand value = stack_pop(c, TYPE_REFERENCE);
  Operand index = stack_pop_direct(c, TYPE_INT);
  Operand array = stack_pop(c, TYPE_REFERENCE);
  call_runtime(c, SLOW_CALL(CALL_slow_store_element, array, index, value));
}

void compile_array_store(Compiler *c, Opcode opcode) {
  if (c->is_compact && opcode == OP_aastore) { /* the method probably runs once */
    store_by_call(c);
    return;
  }
  Type type = array_element_type(opcode);
  Operand value = stack_pop_direct(c, type_on_stack(type));
  Address element = checked_element(c, type);
  if (type == TYPE_REFERENCE && value.kind == OPERAND_REG) check_store(c, element.base, value.reg);
  if (type == TYPE_BYTE) value = narrow_if_boolean(c, element.base, value);
  store_value(c, type, element, value);
}

void compile_array_length(Compiler *c) {
  Reg reg = stack_pop_to_reg(c, TYPE_REFERENCE);
  masm_move(masm_of(c), TYPE_INT, reg, in_memory(at(reg, offsetof(Array, length))));
  mark_null_check(c);
  stack_push(c, TYPE_INT, in_reg(reg));
}

/* NULL if the array class has yet to be made. */
static const Class *known_array_class(const Compiler *c, Type element) {
  if (element != TYPE_REFERENCE) return class_primitive_array(element);
  const Class *component = resolve_class_now(method_pool(c->method), current_pool_index(c));
  return component ? LOAD_ACQUIRE(&component->array_class) : NULL;
}

void compile_new_array(Compiler *c, Opcode opcode) {
  Type element = opcode == OP_newarray ? c->bytes[c->bci + 1] : TYPE_REFERENCE;
  Operand class = class_operand(c, known_array_class(c, element));
  Operand length = stack_pop_direct(c, TYPE_INT);
  Reg to = length.kind == OPERAND_REG ? length.reg : stack_take_reg(c, TYPE_REFERENCE);
  Label slow = masm_label(masm_of(c));
  emit_new_array(masm_of(c), to, class, element, length, target.temps, slow);
  call_on_slow_path(c, slow, SLOW_CALL(CALL_array_new, class, length), to);
  count_array(c, to, element);
  stack_push(c, TYPE_REFERENCE, in_reg(to));
}

void compile_new_multi(Compiler *c) {
  stack_store_all(c);
  stack_reset(c, c->depth - c->bytes[c->bci + 3]);
  masm_address_of(masm_of(c), TEMP, stack_slot(c, c->depth));
  call_runtime(c, SLOW_CALL(CALL_slow_new_multi, in_reg(TEMP)));
  stack_push_copy(c, TYPE_REFERENCE, TEMP);
}
