/* The baseline compiler's code for fields, `new`, type tests and monitors. A reference that
 * resolves at once with no side effect is built into the code. Any other is read into the register
 * LINKED from a cell, a word of data that the first execution fills in. */
#include "jit/baseline/compiler.h"
#include "jit/emit/fast_paths.h"
#include "runtime/classes/link/resolve.h"

NOINLINE FLATTEN void load_value(Compiler *c, Type type, Reg to, Address from) {
  if (type == TYPE_REFERENCE) {
    masm_load_ref(masm_of(c), to, from);
  } else {
    masm_move(masm_of(c), type, to, in_memory(from));
  }
}

static NOINLINE FLATTEN void store_reference(Masm *m, Address to, Reg value) {
  masm_store_ref(m, to, in_reg(value));
  masm_mark_card(m, to);
}

ALWAYS_INLINE void store_value(Compiler *c, Type type, Address to, Operand value) {
  if (type != TYPE_REFERENCE) {
    masm_store(masm_of(c), type, to, value);
  } else if (value.kind == OPERAND_CONSTANT) {
    masm_store_ref(masm_of(c), to, value);
  } else {
    store_reference(masm_of(c), to, value.reg);
  }
}

/* A resolved field, or else the cell that will hold its offset or address. */
typedef struct FieldLink {
  const Field *field;
  const LinkCell *cell;
  bool is_static;
} FieldLink;

static ALWAYS_INLINE FieldLink link_field(Compiler *c, Opcode opcode) {
  bool is_static = opcode == OP_getstatic || opcode == OP_putstatic;
  const Field *field = resolve_field_now(c->method, current_pool_index(c), opcode);
  if (!field) return (FieldLink){NULL, emit_link(c), is_static};
  if (is_static) {
    await_initialization(c, field->holder);
    emit_plain_link(c, field->holder->mirror);
  }
  return (FieldLink){field, NULL, is_static};
}

/* Pops the object, if there is one. */
static ALWAYS_INLINE Address field_address(Compiler *c, FieldLink link) {
  if (link.is_static) return at(LINKED, link.field ? link.field->offset : 0);
  Reg object = stack_pop_to_reg(c, TYPE_REFERENCE);
  return link.field ? at(object, link.field->offset) : at_indexed(object, LINKED, 0, 0);
}

static NOINLINE void emit_field_fence(Compiler *c, FieldLink link, Fence fence) {
  Masm *m = masm_of(c);
  Label is_plain = masm_near_label(m);
  if (link.cell) {
    masm_fence(m, FENCE_ACQUIRE); /* the flag was written before the cell's value */
    masm_branch(m, IF_EQUAL, TYPE_CHAR, in_memory(at_fixed(&link.cell->is_volatile)), constant(0),
                is_plain);
  }
  masm_fence(m, fence);
  if (fence == FENCE_FULL) probe_fence(c);
  masm_bind(m, is_plain);
}

static void fence_if_volatile(Compiler *c, FieldLink link, Fence fence) {
  if (masm_needs_fence(fence) && (!link.field || link.field->access & ACC_VOLATILE))
    emit_field_fence(c, link, fence);
}

static void get_field(Compiler *c, FieldLink link, Type type) {
  Address address = field_address(c, link);
  Reg to = link.is_static || type_is_floating(type) ? stack_take_reg(c, type) : address.base;
  load_value(c, type, to, address);
  if (!link.is_static) mark_null_check(c); /* the access faults on null */
  fence_if_volatile(c, link, FENCE_ACQUIRE);
  stack_push(c, type_on_stack(type), in_reg(to));
}

static void put_field(Compiler *c, FieldLink link, Type type) {
  Operand value = stack_pop_direct(c, type_on_stack(type));
  if (type == TYPE_BOOLEAN && value.kind == OPERAND_CONSTANT) {
    value.constant &= 1;
  } else if (type == TYPE_BOOLEAN) {
    masm_arithmetic(masm_of(c), ARITH_AND, TYPE_INT, value.reg, value.reg, constant(1));
  }
  Address address = field_address(c, link);
  fence_if_volatile(c, link, FENCE_RELEASE);
  store_value(c, type, address, value);
  if (!link.is_static) mark_null_check(c);
  fence_if_volatile(c, link, FENCE_FULL);
}

void compile_field(Compiler *c, Opcode opcode) {
  FieldLink link = link_field(c, opcode);
  Type type = link.field ? link.field->type : pool_value_type(c->file, current_pool_index(c));
  if (opcode == OP_getfield || opcode == OP_getstatic) {
    get_field(c, link, type);
  } else {
    put_field(c, link, type);
  }
}

static FLATTEN void allocate(Masm *m, Reg to, const Class *known, Label slow) {
  if (known) {
    emit_new_instance(m, to, meta_constant(known), target.temps, slow);
  } else {
    emit_new_instance(m, to, in_reg(LINKED), target.temps, slow);
  }
}

void compile_new(Compiler *c) {
  const Class *known = resolve_class_now(method_pool(c->method), current_pool_index(c));
  if (known && (known->access & (ACC_ABSTRACT | ACC_INTERFACE))) known = NULL;
  if (c->is_compact && (known || !c->guesses)) { /* a compact method probably runs once */
    call_runtime(c, SLOW_CALL(CALL_slow_new, meta_constant(known)));
    stack_push_copy(c, TYPE_REFERENCE, TEMP);
    return;
  }
  if (known) await_initialization(c, known);
  Operand class = class_operand(c, known);
  /* The cell may be all that tells this thread that another has initialized the class. */
  if (!known) masm_fence(masm_of(c), FENCE_ACQUIRE);
  Reg to = stack_take_reg(c, TYPE_REFERENCE);
  Label slow = masm_label(masm_of(c));
  allocate(masm_of(c), to, known, slow);
  call_on_slow_path(c, slow, SLOW_CALL(CALL_object_allocate, class), to);
  stack_push(c, TYPE_REFERENCE, in_reg(to));
}

/* Null passes a cast, and is no instance, without the class being resolved (JVMS 6.5). */
void compile_type_test(Compiler *c, Opcode opcode) {
  Masm *m = masm_of(c);
  Reg object = stack_pop_to_reg(c, TYPE_REFERENCE);
  stack_push(c, TYPE_REFERENCE, in_reg(object));
  Label done = masm_near_label(m);
  masm_branch(m, IF_EQUAL, TYPE_REFERENCE, in_reg(object), constant(0), done);
  Operand class =
      class_operand(c, resolve_class_now(method_pool(c->method), current_pool_index(c)));
  masm_load_unsigned(m, TEMP, at(object, offsetof(Object, shape)));
  if (opcode == OP_checkcast) {
    Label fails = throw_path(c, SLOW_CALL(CALL_slow_throw_cast, in_reg(object), class));
    emit_subtype_test(m, class, fails);
  } else {
    done.is_near = false; /* the test may come here from its cold part */
    masm_move(m, TYPE_INT, object, constant(0));
    emit_subtype_test(m, class, done);
    masm_move(m, TYPE_INT, object, constant(1));
    stack_push(c, TYPE_INT, stack_pop(c, TYPE_REFERENCE));
  }
  masm_bind(m, done);
}

void compile_monitor(Compiler *c, Opcode opcode) {
  bool enters = opcode == OP_monitorenter;
  Reg object = stack_pop_to_reg(c, TYPE_REFERENCE);
  if (c->state->checks_locks) { /* the method's monitors may be unbalanced */
    call_runtime(
        c, SLOW_CALL(enters ? CALL_frame_locks_enter : CALL_frame_locks_exit, in_reg(object)));
    return;
  }
  Label slow = masm_label(masm_of(c));
  (enters ? emit_lock : emit_unlock)(masm_of(c), object, target.temps, slow);
  mark_null_check(c);
  RuntimeCall function = enters ? CALL_slow_lock : CALL_slow_unlock;
  call_on_slow_path(c, slow, SLOW_CALL(function, in_reg(object)), NO_REG);
}
