/* The optimizer's machine code for arithmetic, conversions, comparisons and SELECTs. use_* and
 * take_* allocate registers. A "folded" input is emitted as part of the node that uses it. */
#include "jit/backend/generator.h"

/* Many instructions overwrite their left operand, which is then best the one that can be spared. */
static bool is_better_swapped(const Generator *g, const Node *node) {
  const Node *left = node->inputs[0];
  const Node *right = node->inputs[1];
  if (!ir_is(node, IR_COMMUTES) || is_folded(g, right) || variable(g, right)->reg == NO_REG)
    return false;
  return variable(g, left)->reg == NO_REG || (dies_here(g, right) && !dies_here(g, left));
}

static void emit_shifted_add(Generator *g, Node *node, Node *shift) {
  Reg left = use_reg(g, node->inputs[0]);
  Reg right = use_reg(g, shift->inputs[0]);
  masm_add_shifted(masm_of(g), node->type, take_result(g, left), left, right,
                   (uint32_t)shift->inputs[1]->bits);
}

static void emit_unsigned_load(Generator *g, Node *load) {
  Operand byte = use_operand(g, load);
  masm_move(masm_of(g), TYPE_BOOLEAN, take_result(g, NO_REG), byte);
}

void emit_arithmetic(Generator *g, Node *node) {
  if (node->op == IR_AND && is_folded(g, node->inputs[0])) {
    emit_unsigned_load(g, node->inputs[0]);
    return;
  }
  if (is_folded(g, node->inputs[1]) && node->inputs[1]->op == IR_SHIFT_LEFT) {
    emit_shifted_add(g, node, node->inputs[1]);
    return;
  }

  bool is_swapped = is_better_swapped(g, node);
  Reg left = use_reg(g, node->inputs[is_swapped]);
  Operand right = use_operand(g, node->inputs[!is_swapped]);
  masm_arithmetic(masm_of(g), ir_arithmetic(node), node->type, take_result(g, left), left, right);
}

void emit_extra(Generator *g, Node *node) {
  Masm *m = masm_of(g);
  Reg left = use_reg(g, node->inputs[0]);
  if (node->op == IR_FUSED_MULTIPLY_ADD) {
    Reg right = use_reg(g, node->inputs[1]);
    Reg addend = use_reg(g, node->inputs[2]);
    masm_fused_multiply_add(m, node->type, take_result(g, addend), left, right, addend);
    return;
  }
  Operand right = node->input_count > 1 ? use_any(g, node->inputs[1]) : constant(0);
  masm_extra(m, ir_extra(node->op), node->inputs[0]->type, take_result(g, left), left, right);
}

void emit_unary(Generator *g, Node *node) {
  Masm *m = masm_of(g);
  Type from_type = node->inputs[0]->type;
  Reg from = use_reg(g, node->inputs[0]);
  Reg to = take_result(g, from);
  switch (node->op) {
  case IR_NEGATE: masm_negate(m, node->type, to, from); break;
  case IR_CONVERT: masm_convert(m, node->type, to, from_type, from); break;
  case IR_NARROW: masm_convert(m, node->small_type, to, TYPE_INT, from); break;
  default: masm_move(m, node->type, to, in_reg(from)); break;
  }
}

void emit_compare(Generator *g, Node *node) {
  Reg left = use_reg(g, node->inputs[0]);
  Operand right = use_any(g, node->inputs[1]);
  masm_compare(masm_of(g), node->inputs[0]->type, take_result(g, left), left, right,
               node->unordered);
}

static void choose(Generator *g, const ReadyTest *test, Operand if_true, Operand if_false) {
  Masm *m = masm_of(g);
  Type type = g->node->type; /* a test that `loads_class` of an object branches on null */
  if (test->kind == CONDITION_COMPARE && !test->loads_class && !type_is_floating(type)) {
    Choice choice = {test->comparison, test->type, type,    test->left,
                     test->right,      if_true,    if_false};
    masm_select(m, take_result(g, if_false.reg), &choice);
    return;
  }
  Reg to = take_fresh_result(g); /* none of the operands' registers */
  Label done = masm_label(m);
  masm_move(m, type, to, if_false);
  branch_if(g, test, false, done);
  masm_move(m, type, to, if_true);
  masm_bind(m, done);
}

void emit_select(Generator *g, Node *node) {
  ReadyTest test = prepare_test(g, node); /* of inputs 0 and 1 */
  Operand if_true = use_any(g, node->inputs[2]);
  choose(g, &test, if_true, use_any(g, node->inputs[3]));
}

void emit_is_subtype(Generator *g, Node *node) {
  ReadyTest test = prepare_subtype_test(g, node);
  choose(g, &test, constant(1), constant(0));
}
