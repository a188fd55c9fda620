/* The macro assembler's optional operations, in portable forms that a target may override. */
#include "jit/asm/masm_optional.h"

#include "jit/asm/convention.h"
#include "jit/asm/masm_vector.h"

#define WEAK __attribute__((weak))

WEAK size_t masm_call_reach_bytes(void) { return MAX_CODE_RANGE_BYTES; }

WEAK uint32_t target_c_locations(const Type *types, uint32_t count, Operand *locations) {
  ArgumentCursor cursor = {.general_count = target.arguments.count}; /* none of Java's are free */
  for (uint32_t i = 0, used = 0; i < count; i++) {
    bool is_general = !type_is_floating(types[i]) && used < target.c_argument_count;
    locations[i] =
        is_general ? in_reg(target.c_arguments[used++]) : convention_outgoing(&cursor, types[i]);
  }
  return cursor.stack_count * WORD_BYTES;
}

WEAK void masm_finish_c_arguments(UNUSED Masm *m, UNUSED const Type *types, UNUSED uint32_t count) {
}

WEAK void masm_spin_wait(UNUSED Masm *m) {}

WEAK void masm_prefetch(UNUSED Masm *m, UNUSED Address address) {}

WEAK bool masm_has(UNUSED Extra op, UNUSED Type type) { return false; }

WEAK void masm_extra(UNUSED Masm *m, Extra op, Type type, UNUSED Reg to, UNUSED Reg left,
                     UNUSED Operand right) {
  UNREACHABLE("the target has no operation %d on %s", op, type_name(type));
}

WEAK void masm_fused_multiply_add(UNUSED Masm *m, Type type, UNUSED Reg to, UNUSED Reg left,
                                  UNUSED Reg right, UNUSED Reg addend) {
  UNREACHABLE("the target has no fused multiply-add on %s", type_name(type));
}

WEAK bool masm_adds_shifted(UNUSED uint32_t shift) { return false; }

WEAK void masm_add_shifted(UNUSED Masm *m, UNUSED Type type, UNUSED Reg to, UNUSED Reg left,
                           UNUSED Reg right, uint32_t shift) {
  UNREACHABLE("the target can't add with a shift of %u", shift);
}

WEAK bool masm_floating_branch_needs_temp(void) { return true; }

WEAK void masm_branch_floating(Masm *m, Comparison comparison, bool if_unordered, Type type,
                               Reg left, Operand right, Reg temp, Label to) {
  /* A NaN counts as greater or as less, whichever branches as `if_unordered` says. */
  bool holds_if_greater = comparison == IF_GREATER || comparison == IF_GREATER_OR_EQUAL;
  if (comparison <= IF_NOT_EQUAL && if_unordered != (comparison == IF_NOT_EQUAL)) {
    Reg as_greater = temp;
    Label skip = masm_label(m);
    masm_compare(m, type, as_greater, left, right,
                 1); /* the last argument is the result for a NaN */
    masm_branch(m, IF_LESS, TYPE_INT, in_reg(as_greater), constant(0), if_unordered ? skip : to);
    masm_compare(m, type, temp, left, right, -1);
    masm_branch(m, if_unordered ? IF_LESS_OR_EQUAL : IF_GREATER, TYPE_INT, in_reg(temp),
                constant(0), to);
    masm_bind(m, skip);
    return;
  }
  masm_compare(m, type, temp, left, right, holds_if_greater == if_unordered ? 1 : -1);
  masm_branch(m, comparison, TYPE_INT, in_reg(temp), constant(0), to);
}

WEAK void masm_select(Masm *m, Reg to, const Choice *choice) {
  Label holds = masm_near_label(m);
  Label done = masm_near_label(m);
  masm_branch(m, choice->comparison, choice->compared_type, choice->left, choice->right, holds);
  masm_move(m, choice->type, to, choice->if_false);
  masm_jump(m, done);
  masm_bind(m, holds);
  masm_move(m, choice->type, to, choice->if_true);
  masm_bind(m, done);
}

WEAK void masm_atomic_add(Masm *m, Type type, Reg to, Address address, Reg amount, Reg temp) {
  Label again = masm_label_here(m);
  masm_move(m, type, to, in_memory(address));
  masm_arithmetic(m, ARITH_ADD, type, temp, to, in_reg(amount));
  masm_compare_and_swap(m, type, address, to, temp, again);
}

WEAK void masm_atomic_swap(Masm *m, Type type, Reg to, Address address, Reg value) {
  Label again = masm_label_here(m);
  masm_move(m, type, to, in_memory(address));
  masm_compare_and_swap(m, type, address, to, value, again);
}

WEAK const VectorUnit *masm_vector_unit(void) { return NULL; }
