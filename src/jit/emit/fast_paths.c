/* Bump allocation, thin locks on the thread's lock stack, and subtype tests by the display. */
#include "jit/emit/fast_paths.h"

#include "jit/code/stubs.h"

/* No allocation buffer holds a longer array, and its size can't overflow. */
enum { MAX_INLINE_LENGTH = 1 << 20 };

static const Class *constant_class(Operand class) { return meta_address((MetaRef) class.constant); }

/* Takes `size` bytes from the thread's buffer for an object at `object`. */
static void bump(Masm *m, Reg object, Operand size, Operand class, Reg end, Label slow) {
  masm_move(m, TYPE_WORD, object, in_memory(THREAD_FIELD(allocator.next)));
  masm_arithmetic(m, ARITH_ADD, TYPE_WORD, end, object, size);
  masm_branch(m, IF_ABOVE, TYPE_WORD, in_reg(end), in_memory(THREAD_FIELD(allocator.end)), slow);
  masm_store(m, TYPE_WORD, THREAD_FIELD(allocator.next), in_reg(end));
  masm_store(m, TYPE_INT, at(object, offsetof(Object, shape)), class);
}

/* Computes `size` as if it were an address, and rounds it up as padded_bytes does. */
static void pad(Masm *m, Reg to, Address size) {
  int32_t alignment = (int32_t)heap_alignment();
  size.offset += alignment - 1;
  masm_address_of(m, to, size);
  masm_arithmetic(m, ARITH_AND, TYPE_WORD, to, to, constant(-alignment));
}

void emit_new_instance(Masm *m, Reg to, Operand class, const Reg *temps, Label slow) {
  Operand size = in_reg(temps[0]);
  if (class.kind == OPERAND_CONSTANT) {
    size = constant((int64_t)padded_bytes(constant_class(class)->shape.instance_bytes));
  } else {
    masm_load_unsigned(m, size.reg, at(class.reg, offsetof(Class, shape.instance_bytes)));
    if (heap_alignment() > OBJECT_ALIGNMENT) pad(m, size.reg, at(size.reg, 0));
  }
  bump(m, to, size, class, temps[0], slow);
  masm_fence(m, FENCE_STORES); /* a racing reader must never see an object without its header */
}

static Operand array_size(Masm *m, Type element, Operand length, Reg temp, Label slow) {
  uint32_t shift = type_size_shift(element);
  if (length.kind == OPERAND_CONSTANT) {
    if (length.constant < 0 || length.constant > MAX_INLINE_LENGTH) masm_jump(m, slow);
    uintptr_t element_bytes = (uintptr_t)(uint32_t)length.constant << shift;
    return constant((int64_t)padded_bytes(sizeof(Array) + element_bytes));
  }
  masm_branch(m, IF_ABOVE, TYPE_INT, length, constant(MAX_INLINE_LENGTH), slow);
  pad(m, temp, at_indexed(NO_REG, length.reg, shift, sizeof(Array)));
  return in_reg(temp);
}

void emit_new_array(Masm *m, Reg to, Operand class, Type element, Operand length, const Reg *temps,
                    Label slow) {
  Reg array = length.reg == to ? temps[2] : to;
  bump(m, array, array_size(m, element, length, temps[0], slow), class, temps[0], slow);
  masm_store(m, TYPE_INT, at(array, offsetof(Array, length)), length);
  masm_move(m, TYPE_WORD, to, in_reg(array));
  masm_fence(m, FENCE_STORES);
}

void emit_lock(Masm *m, Reg object, const Reg *temps, Label slow) {
  Reg top = temps[0];
  Reg flags = temps[1];
  Reg entry = temps[2];
  Address flags_at = at(object, offsetof(Object, flags));
  Label is_held = masm_label(m);
  Label push = masm_label(m);
  masm_move(m, TYPE_WORD, top, in_memory(THREAD_FIELD(lock_top)));
  masm_branch(m, IF_ABOVE_OR_EQUAL, TYPE_WORD, in_reg(top), in_memory(THREAD_FIELD(lock_end)),
              slow);
  masm_move(m, TYPE_INT, flags, in_memory(flags_at));
  masm_branch_bits(m, IF_NOT_EQUAL, TYPE_INT, in_reg(flags), FLAGS_LOCK_MASK, is_held);
  masm_arithmetic(m, ARITH_ADD, TYPE_INT, entry, flags, constant(LOCK_HELD));
  masm_compare_and_swap(m, TYPE_INT, flags_at, flags, entry, slow);
  masm_move(m, TYPE_WORD, entry, in_reg(object));
  masm_bind(m, push);
  masm_store(m, TYPE_WORD, at(top, 0), in_reg(entry));
  masm_add_to_memory(m, TYPE_WORD, THREAD_FIELD(lock_top), WORD_BYTES);

  masm_bind_cold(m, is_held); /* recursion is quick only on the object that was locked last */
  Reg newest = flags;
  masm_move(m, TYPE_WORD, newest, in_memory(at(top, -WORD_BYTES)));
  masm_arithmetic(m, ARITH_OR, TYPE_WORD, newest, newest, constant(LOCK_ENTRY_RECURSIVE));
  masm_arithmetic(m, ARITH_ADD, TYPE_WORD, entry, object, constant(LOCK_ENTRY_RECURSIVE));
  masm_branch(m, IF_EQUAL, TYPE_WORD, in_reg(newest), in_reg(entry), push);
  masm_jump(m, slow);
  masm_end_cold(m);
}

void emit_unlock(Masm *m, Reg object, const Reg *temps, Label slow) {
  Reg newest = temps[0];
  Reg flags = temps[1];
  Reg freed = temps[2];
  Address flags_at = at(object, offsetof(Object, flags));
  Label is_not_outermost = masm_label(m);
  Label pop = masm_label(m);
  masm_move(m, TYPE_WORD, newest, in_memory(THREAD_FIELD(lock_top)));
  masm_move(m, TYPE_WORD, newest, in_memory(at(newest, -WORD_BYTES)));
  masm_branch(m, IF_NOT_EQUAL, TYPE_WORD, in_reg(newest), in_reg(object), is_not_outermost);
  masm_move(m, TYPE_INT, flags, in_memory(flags_at));
  masm_arithmetic(m, ARITH_XOR, TYPE_INT, freed, flags, constant(LOCK_HELD));
  masm_branch_bits(m, IF_NOT_EQUAL, TYPE_INT, in_reg(freed), FLAGS_LOCK_MASK, slow);
  masm_compare_and_swap(m, TYPE_INT, flags_at, flags, freed, slow);
  masm_bind(m, pop);
  masm_add_to_memory(m, TYPE_WORD, THREAD_FIELD(lock_top), -WORD_BYTES);

  masm_bind_cold(m, is_not_outermost);
  masm_arithmetic(m, ARITH_XOR, TYPE_WORD, newest, newest, constant(LOCK_ENTRY_RECURSIVE));
  masm_branch(m, IF_EQUAL, TYPE_WORD, in_reg(newest), in_reg(object), pop);
  masm_jump(m, slow);
  masm_end_cold(m);
}

static void search_supertypes(Masm *m, Comparison with_zero, Label label) {
  masm_call(m, meta_constant(stubs.search_supertypes));
  masm_branch(m, with_zero, TYPE_WORD, in_reg(target.temps[0]), constant(0), label);
}

static void test_known_super(Masm *m, const Class *super, Label is_not) {
  if (class_is_in_display(super)) { /* every subclass lists it, at its check_offset */
    masm_branch(m, IF_NOT_EQUAL, TYPE_INT, in_memory(at(target.temps[0], super->check_offset)),
                meta_constant(super), is_not);
  } else {
    masm_move(m, TYPE_WORD, target.temps[1], meta_constant(super));
    search_supertypes(m, IF_EQUAL, is_not);
  }
}

void emit_subtype_test(Masm *m, Operand super, Label is_not) {
  if (super.kind == OPERAND_CONSTANT) {
    test_known_super(m, constant_class(super), is_not);
    return;
  }
  Reg offset = target.temps[2];
  Label search = masm_label(m);
  Label is = masm_label(m);
  masm_load_unsigned(m, offset, at(super.reg, offsetof(Class, check_offset)));
  masm_branch(m, IF_NOT_EQUAL, TYPE_INT, in_memory(at_indexed(target.temps[0], offset, 0, 0)),
              super, search);
  masm_bind(m, is);

  masm_bind_cold(m, search); /* a `check_offset` of `never` means that `super` is in no display */
  masm_branch(m, IF_NOT_EQUAL, TYPE_INT, in_reg(offset), constant(offsetof(Class, never)), is_not);
  search_supertypes(m, IF_NOT_EQUAL, is);
  masm_jump(m, is_not);
  masm_end_cold(m);
}
