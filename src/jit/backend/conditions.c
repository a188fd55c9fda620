/* The optimizer's machine code for conditions, with the loads, masks and subtype tests folded into
 * them. prepare_* takes a test's registers and gives a ReadyTest for branch_if. */
#include "jit/backend/generator.h"

static ReadyTest prepare_class_test(Generator *g, Reg class, Operand super) {
  const Class *known =
      super.kind == OPERAND_CONSTANT ? meta_address((MetaRef)super.constant) : NULL;
  if (known && class_is_leaf(known)) { /* it can have no subclass */
    return (ReadyTest){.kind = CONDITION_COMPARE,
                       .comparison = IF_EQUAL,
                       .type = TYPE_INT,
                       .left = in_reg(class),
                       .right = super};
  }
  if (known && class_is_in_display(known)) { /* subclasses list it at a fixed offset */
    return (ReadyTest){.kind = CONDITION_COMPARE,
                       .comparison = IF_EQUAL,
                       .type = TYPE_INT,
                       .left = in_memory(at(class, known->check_offset)),
                       .right = super};
  }
  ReadyTest test = {
      .kind = CONDITION_SUBTYPE, .comparison = IF_NOT_EQUAL, .left = in_reg(class), .right = super};
  for (uint32_t i = 0; i < COUNT_OF(test.temps); i++) test.temps[i] = take_temp(g, TYPE_WORD);
  return test;
}

ReadyTest prepare_subtype_test(Generator *g, Node *node) {
  Reg subject = use_reg(g, node->inputs[0]);
  Operand super = use_direct(g, node->inputs[1]);
  if (node->op == IR_IS_SUBTYPE) return prepare_class_test(g, subject, super);
  ReadyTest test = prepare_class_test(g, take_temp(g, TYPE_WORD), super);
  test.loads_class = true;
  test.holds_if_null = node->includes_null;
  test.object = subject;
  return test;
}

static ReadyTest prepare_comparison(Generator *g, Node *left, Node *right, ReadyTest test) {
  if (is_folded(g, left)) { /* a load that is made as part of the comparison */
    test.load = left;
    test.type = left->access.type == TYPE_REFERENCE && !left->access.is_pointer ? TYPE_INT
                                                                                : left->access.type;
    test.left = use_operand(g, left);
    test.right = use_direct(g, right);
  } else if (ir_is_constant(right) && !is_rematerialized(left)) {
    test.left = use_any(g, left);
    test.right = constant(right->bits);
  } else {
    test.load = is_folded(g, right) ? right : NULL;
    bool is_mirrored = ir_is_constant(left) && !is_rematerialized(right);
    test.left = is_mirrored ? constant(left->bits) : in_reg(use_reg(g, left));
    test.right = use_operand(g, right);
  }
  return test;
}

ReadyTest prepare_test(Generator *g, Node *node) {
  Node *left = node->inputs[0];
  Node *right = node->inputs[1];
  ReadyTest test = {.comparison = node->test.comparison,
                    .type = left->type,
                    .holds_if_unordered = node->test.holds_if_unordered};
  if (type_is_floating(left->type)) {
    test.kind = CONDITION_FLOATING;
    test.load = is_folded(g, right) ? right : NULL;
    test.left = in_reg(use_reg(g, left));
    test.right = use_operand(g, right);
    test.temps[0] = masm_floating_branch_needs_temp() ? take_temp(g, TYPE_INT) : NO_REG;
  } else if (is_folded(g, left) && (left->op == IR_IS_SUBTYPE || left->op == IR_IS_INSTANCE)) {
    test = prepare_subtype_test(g, left);
    if (node->test.comparison == IF_EQUAL) {
      test.comparison = comparison_negate(test.comparison);
      test.holds_if_null = !test.holds_if_null;
    }
  } else if (is_folded(g, left) && left->op == IR_AND) {
    test.kind = CONDITION_BITS;
    test.left = in_reg(use_reg(g, left->inputs[0]));
    test.right = constant(left->inputs[1]->bits);
  } else {
    test = prepare_comparison(g, left, right, test);
  }
  return test;
}

/* A test that is expected to pass keeps all but its first probe out of line. */
static void begin_search(Masm *m, Operand entry, Operand super, Label is, bool expects_it) {
  Label search = masm_label(m);
  masm_branch(m, expects_it ? IF_NOT_EQUAL : IF_EQUAL, TYPE_INT, entry, super,
              expects_it ? search : is);
  if (expects_it) masm_bind_cold(m, search);
}

/* Probes the class's hash set of supertypes. An unknown `super` is first sought at its
 * `check_offset` in the class, which settles the matter unless that is the offset of `never`. */
static void branch_on_subtype(Masm *m, const ReadyTest *test, bool if_it_is, Label label) {
  Reg class = test->left.reg;
  Operand super = test->right;
  Reg index = test->temps[0];
  Reg set = test->temps[1];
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

static void branch_on_operands(Generator *g, const ReadyTest *test, bool holds, Label label) {
  Masm *m = masm_of(g);
  Comparison comparison = holds ? test->comparison : comparison_negate(test->comparison);
  Position start = masm_position(m);
  switch (test->kind) {
  case CONDITION_COMPARE:
    masm_branch(m, comparison, test->type, test->left, test->right, label);
    break;
  case CONDITION_FLOATING:
    masm_branch_floating(m, comparison, test->holds_if_unordered == holds, test->type,
                         test->left.reg, test->right, test->temps[0], label);
    break;
  case CONDITION_BITS:
    masm_branch_bits(m, comparison, test->type, test->left, (int32_t)test->right.constant, label);
    break;
  case CONDITION_SUBTYPE: branch_on_subtype(m, test, comparison == IF_NOT_EQUAL, label); break;
  }
  if (test->load) mark_null_guard(g, test->load, start);
}

void branch_if(Generator *g, const ReadyTest *test, bool holds, Label label) {
  if (!test->loads_class) {
    branch_on_operands(g, test, holds, label);
    return;
  }
  Masm *m = masm_of(g);
  Label done = masm_label(m);
  Reg class = test->left.kind == OPERAND_REG ? test->left.reg : test->left.address.base;
  masm_branch(m, IF_EQUAL, TYPE_REFERENCE, in_reg(test->object), constant(0),
              test->holds_if_null == holds ? label : done);
  masm_load_unsigned(m, class, at(test->object, offsetof(Object, shape)));
  branch_on_operands(g, test, holds, label);
  masm_bind(m, done);
}
