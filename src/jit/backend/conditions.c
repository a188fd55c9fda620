/* Tests, with whatever has been folded into them. */
#include "jit/backend/generator.h"

static Predicate prepare_class_test(Generator *g, Reg class, Operand super) {
  const Class *known =
      super.kind == OPERAND_CONSTANT ? meta_address((MetaRef)super.constant) : NULL;
  if (known && class_is_leaf(known)) {
    return (Predicate){.kind = CONDITION_COMPARE,
                       .comparison = IF_EQUAL,
                       .type = TYPE_INT,
                       .left = in_reg(class),
                       .right = super};
  }
  if (known && class_is_in_display(known)) {
    return (Predicate){.kind = CONDITION_COMPARE,
                       .comparison = IF_EQUAL,
                       .type = TYPE_INT,
                       .left = in_memory(at(class, known->check_offset)),
                       .right = super};
  }
  Predicate predicate = {
      .kind = CONDITION_SUBTYPE, .comparison = IF_NOT_EQUAL, .left = in_reg(class), .right = super};
  for (uint32_t i = 0; i < COUNT_OF(predicate.temps); i++)
    predicate.temps[i] = take_temp(g, TYPE_WORD);
  return predicate;
}

Predicate prepare_subtype_test(Generator *g, Node *test) {
  Reg subject = use_reg(g, test->inputs[0]);
  Operand super = use_direct(g, test->inputs[1]);
  if (test->op == IR_IS_SUBTYPE) return prepare_class_test(g, subject, super);
  Predicate predicate = prepare_class_test(g, take_temp(g, TYPE_WORD), super);
  predicate.loads_class = true;
  predicate.holds_if_null = test->includes_null;
  predicate.object = subject;
  return predicate;
}

static Predicate prepare_comparison(Generator *g, Node *left, Node *right, Predicate predicate) {
  if (is_folded(g, left)) {
    predicate.load = left;
    predicate.type = left->access.type == TYPE_REFERENCE && !left->access.is_pointer
                         ? TYPE_INT
                         : left->access.type;
    predicate.left = use_operand(g, left);
    predicate.right = use_direct(g, right);
  } else if (ir_is_constant(right) && !is_remade(left)) {
    predicate.left = use_any(g, left);
    predicate.right = constant(right->bits);
  } else {
    predicate.load = is_folded(g, right) ? right : NULL;
    bool is_mirrored = ir_is_constant(left) && !is_remade(right);
    predicate.left = is_mirrored ? constant(left->bits) : in_reg(use_reg(g, left));
    predicate.right = use_operand(g, right);
  }
  return predicate;
}

Predicate prepare_test(Generator *g, Node *node) {
  Node *left = node->inputs[0];
  Node *right = node->inputs[1];
  Predicate predicate = {.comparison = node->test.comparison,
                         .type = left->type,
                         .holds_if_unordered = node->test.holds_if_unordered};
  if (type_is_floating(left->type)) {
    predicate.kind = CONDITION_FLOATING;
    predicate.load = is_folded(g, right) ? right : NULL;
    predicate.left = in_reg(use_reg(g, left));
    predicate.right = use_operand(g, right);
    predicate.temps[0] = masm_floating_branch_needs_temp() ? take_temp(g, TYPE_INT) : NO_REG;
  } else if (is_folded(g, left) && (left->op == IR_IS_SUBTYPE || left->op == IR_IS_INSTANCE)) {
    predicate = prepare_subtype_test(g, left);
    if (node->test.comparison == IF_EQUAL) {
      predicate.comparison = comparison_negate(predicate.comparison);
      predicate.holds_if_null = !predicate.holds_if_null;
    }
  } else if (is_folded(g, left) && left->op == IR_AND) {
    predicate.kind = CONDITION_BITS;
    predicate.left = in_reg(use_reg(g, left->inputs[0]));
    predicate.right = constant(left->inputs[1]->bits);
  } else {
    predicate = prepare_comparison(g, left, right, predicate);
  }
  return predicate;
}

/* A test that is expected to pass keeps all but its first probe out of line. */
static void begin_search(Masm *m, Operand entry, Operand super, Label is, bool expects_it) {
  Label search = masm_label(m);
  masm_branch(m, expects_it ? IF_NOT_EQUAL : IF_EQUAL, TYPE_INT, entry, super,
              expects_it ? search : is);
  if (expects_it) masm_begin_cold(m);
  masm_bind(m, search);
}

/* Looks in the class's set of supertypes, as Class explains. */
static void branch_on_subtype(Masm *m, const Predicate *predicate, bool if_it_is, Label label) {
  Reg class = predicate->left.reg;
  Operand super = predicate->right;
  Reg index = predicate->temps[0];
  Reg set = predicate->temps[1];
  Operand entry = in_memory(at_indexed(set, index, 2, 0));
  Label done = masm_label(m);
  Label probe = masm_label(m);
  Label is = if_it_is ? label : done;
  Label is_not = if_it_is ? done : label;
  bool is_known = super.kind == OPERAND_CONSTANT;
  if (is_known) {
    masm_move(m, TYPE_INT, index,
              constant((int32_t)((const Class *)meta_address((MetaRef)super.constant))->hash));
  } else {
    masm_load_unsigned(m, index, at(super.reg, offsetof(Class, check_offset)));
    begin_search(m, in_memory(at_indexed(class, index, 0, 0)), super, is, !if_it_is);
    masm_branch(m, IF_NOT_EQUAL, TYPE_INT, in_reg(index), constant(offsetof(Class, never)), is_not);
    masm_load_unsigned(m, index, at(super.reg, offsetof(Class, hash)));
  }
  masm_load_unsigned(m, set, at(class, offsetof(Class, supertype_set)));
  masm_bind(m, probe);
  masm_arithmetic(m, ARITH_AND, TYPE_INT, index, index,
                  in_memory(at(class, offsetof(Class, supertype_mask))));
  begin_search(m, entry, super, is, is_known && !if_it_is);
  masm_move(m, TYPE_INT, set, entry);
  masm_arithmetic(m, ARITH_ADD, TYPE_INT, index, index, constant(1));
  Label absent = masm_near_label(m);
  masm_branch(m, IF_EQUAL, TYPE_INT, in_reg(set), constant(0), absent);
  masm_load_unsigned(m, set, at(class, offsetof(Class, supertype_set)));
  masm_jump(m, probe);
  masm_bind(m, absent);
  masm_branch(m, IF_EQUAL, TYPE_WORD, in_reg(class), super, is);
  if (!if_it_is) {
    masm_jump(m, is_not);
    masm_end_cold(m);
  }
  masm_bind(m, done);
}

static void branch_on_operands(Generator *g, const Predicate *predicate, bool holds, Label label) {
  Masm *m = masm_of(g);
  Comparison comparison = holds ? predicate->comparison : comparison_negate(predicate->comparison);
  switch (predicate->kind) {
  case CONDITION_COMPARE:
    masm_branch(m, comparison, predicate->type, predicate->left, predicate->right, label);
    break;
  case CONDITION_FLOATING:
    masm_branch_floating(m, comparison, predicate->holds_if_unordered == holds, predicate->type,
                         predicate->left.reg, predicate->right, predicate->temps[0], label);
    break;
  case CONDITION_BITS:
    masm_branch_bits(m, comparison, predicate->type, predicate->left,
                     (int32_t)predicate->right.constant, label);
    break;
  case CONDITION_SUBTYPE: branch_on_subtype(m, predicate, comparison == IF_NOT_EQUAL, label); break;
  }
  if (predicate->load) mark_null_guard(g, predicate->load);
}

void branch_if(Generator *g, const Predicate *predicate, bool holds, Label label) {
  if (!predicate->loads_class) {
    branch_on_operands(g, predicate, holds, label);
    return;
  }
  Masm *m = masm_of(g);
  Label done = masm_label(m);
  Reg class =
      predicate->left.kind == OPERAND_REG ? predicate->left.reg : predicate->left.address.base;
  masm_branch(m, IF_EQUAL, TYPE_REFERENCE, in_reg(predicate->object), constant(0),
              predicate->holds_if_null == holds ? label : done);
  masm_load_unsigned(m, class, at(predicate->object, offsetof(Object, shape)));
  branch_on_operands(g, predicate, holds, label);
  masm_bind(m, done);
}
