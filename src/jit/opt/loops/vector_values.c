/* Translates the values of a loop into vectors, with a lane for each of consecutive iterations.
 * Both sides of a condition are computed, and blended. A floating sum is left alone, as its order
 * matters. */
#include "jit/opt/loops/vectorizer.h"

static bool is_narrow(const Vectorizer *v) { return v->narrow_type != TYPE_VOID; }
static bool is_in_body(const Vectorizer *v, const Node *node) {
  return !loop_is_invariant(v->loop, node) && node->block != v->loop->header;
}

/* The range of a node is noted for the kernel's own block, and so is seen nowhere else. */
Translation *translation_of(Vectorizer *v, Node *node) {
  for (uint32_t i = 0; i < v->translations.count; i++) {
    if (v->translations.items[i]->node == node) return v->translations.items[i];
  }
  Graph *graph = v->body.graph;
  Translation *it = ARENA_NEW(graph->arena, Translation, 1);
  *it = (Translation){.node = node, .has_sum = node == v->sum};
  LIST_PUSH(graph->arena, &v->translations, it);
  if (!is_in_body(v, node)) return it;
  for (uint32_t i = 0; i < node->input_count; i++)
    it->has_sum |= ir_input(node, i) && translation_of(v, node->inputs[i])->has_sum;
  if (is_narrow(v) && node->type == TYPE_INT)
    facts_add(graph, v->body.block, node, facts_derive(v->body.block, node));
  return it;
}

Node *low_bits_of(Node *node, Type type) {
  while (node->op == IR_NARROW && type_size_shift(node->small_type) >= type_size_shift(type) &&
         node->small_type != TYPE_BOOLEAN)
    node = ir_input(node, 0);
  return node;
}

/* ---- Narrow lanes. Sums, products and left shifts need no more bits than they give. ---- */

/* How a lane is to be read as the whole of its node's value, for the other operations. */
typedef enum Reading { READ_NEITHER, READ_SIGNED, READ_UNSIGNED, READ_EITHER } Reading;

static Reading reading_of(Vectorizer *v, Node *node) {
  if (!is_narrow(v)) return READ_SIGNED;
  translation_of(v, node);
  Fact range = facts_at(v->body.block, node), lane = fact_of_type(v->narrow_type);
  return (range.min >= lane.min && range.max <= lane.max ? READ_SIGNED : 0) |
         (range.min >= 0 && range.max <= lane.max - lane.min ? READ_UNSIGNED : 0);
}

static Node *shift_by(Lanes l, Arithmetic op, Node *vector, uint32_t count) {
  if (count >= lane_bits(l) && op != ARITH_SHIFT_RIGHT) return lanes_constant(l, 0);
  return lanes_shift(l, op, vector, int_constant(l.at, MIN(count, lane_bits(l) - 1)));
}

/* An unsigned shift of a negative int brings in zeros only above the lane, unless it is far. */
static Node *shift_narrow(Vectorizer *v, Node *node, Node *vector, uint32_t count) {
  Lanes l = lanes_for(v, node->type);
  Reading reading = reading_of(v, node->inputs[0]);
  if (node->op == IR_SHIFT_LEFT) return shift_by(l, ARITH_SHIFT_LEFT, vector, count);
  if (reading & READ_UNSIGNED) return shift_by(l, ARITH_SHIFT_RIGHT_UNSIGNED, vector, count);
  bool keeps_sign = node->op == IR_SHIFT_RIGHT || count + lane_bits(l) <= 32;
  return reading && keeps_sign ? shift_by(l, ARITH_SHIFT_RIGHT, vector, count) : NULL;
}

/* ---- Conditions ---- */

/* A mask as wide as `l`, of the lanes in which the test holds. */
static Node *mask_of_test(Vectorizer *v, Lanes l, Predicate p) {
  static const uint8_t unsigned_forms[] = {IF_EQUAL,          IF_NOT_EQUAL, IF_BELOW,
                                           IF_ABOVE_OR_EQUAL, IF_ABOVE,     IF_BELOW_OR_EQUAL};
  if (p.holds_if_unordered && type_is_floating(p.left->type))
    return lanes_not(l, mask_of_test(v, l, predicate_negate(p)));
  Node *left = vector_of(v, p.left), *right = vector_of(v, p.right);
  Reading reading = reading_of(v, p.left) & reading_of(v, p.right);
  if (!left || !right || !reading) return NULL;
  Lanes compared = lanes_for(v, p.left->type);
  if (reading == READ_UNSIGNED && p.comparison < IF_BELOW)
    p.comparison = unsigned_forms[p.comparison];
  Node *mask = p.comparison == IF_NOT_EQUAL && type_is_floating(compared.type)
                   ? lanes_bitwise(l, ARITH_OR, lanes_compare(compared, IF_GREATER, left, right),
                                   lanes_primitive(compared, LANES_GREATER, right, left))
                   : lanes_compare(compared, p.comparison, left, right);
  return lanes_convert(integer_lanes(compared), integer_like(l.type), mask);
}

/* Of the lanes that pass through `block`, among those that come to `top`, which dominates it. */
static Node *mask_of_block(Vectorizer *v, Lanes l, const IrBlock *block, const IrBlock *top) {
  if (block == top) return lanes_constant(l, -1);
  IrBlock *from = block->predecessors.items[0];
  Node *mask = mask_of_block(v, l, from, top);
  for (uint32_t i = 1; i < block->predecessors.count; i++)
    mask = lanes_bitwise(l, ARITH_OR, mask, mask_of_block(v, l, block->predecessors.items[i], top));
  if (from->last->op != IR_BRANCH) return mask;
  Predicate p = predicate_of(from->last);
  return lanes_bitwise(
      l, ARITH_AND, mask,
      mask_of_test(v, l, from->successors.items[0] == block ? p : predicate_negate(p)));
}

typedef Node *Translator(Vectorizer *v, Node *node);

/* Of a SELECT, or of a phi within the body. */
static Node *choose(Vectorizer *v, Node *node, Translator *translate) {
  Lanes l = lanes_for(v, node->type);
  bool is_phi = node->op == IR_PHI;
  Node *chosen = translate(v, ir_input(node, node->input_count - 1));
  for (uint32_t i = is_phi ? 0 : 2; i + 1 < node->input_count; i++) {
    const IrBlock *join = node->block;
    Node *other = translate(v, ir_input(node, i));
    Node *mask = is_phi ? mask_of_block(v, l, join->predecessors.items[i], join->dominator)
                        : mask_of_test(v, l, predicate_of(node));
    chosen = lanes_blend(l, chosen, other, mask);
  }
  return chosen;
}

/* ---- Arithmetic ---- */

static uint32_t lane_operation(Operation op) {
  return op == IR_MIN ? LANES_MIN : op == IR_MAX ? LANES_MAX : op - IR_ADD;
}

static Node *translate_shift(Vectorizer *v, Node *node, Node *vector) {
  Lanes l = lanes_for(v, node->type), ints = lanes_of(l, TYPE_INT);
  int32_t most = node->type == TYPE_LONG ? 63 : 31;
  Node *count = ir_input(node, 1);
  if (is_narrow(v)) {
    bool is_known = ir_is_constant(count) && node->op != IR_ROTATE_RIGHT;
    return is_known ? shift_narrow(v, node, vector, (uint32_t)(count->bits & most)) : NULL;
  }
  if (ir_is_constant(count)) {
    count = int_constant(l.at, count->bits & most);
  } else {
    count = vector_of(v, count);
    count = lanes_convert(ints, l.type,
                          lanes_bitwise(ints, ARITH_AND, count, lanes_constant(ints, most)));
  }
  return node->op == IR_ROTATE_RIGHT ? lanes_rotate(l, false, vector, count)
                                     : lanes_shift(l, ir_arithmetic(node), vector, count);
}

static Node *translate_extreme(Vectorizer *v, Node *node, Node *left) {
  Reading reading = reading_of(v, node->inputs[0]) & reading_of(v, ir_input(node, 1));
  uint32_t op = lane_operation(node->op);
  if (reading == READ_UNSIGNED) op += LANES_MIN_UNSIGNED - LANES_MIN;
  return reading ? lanes_binary(lanes_for(v, node->type), op, left, vector_of(v, node->inputs[1]))
                 : NULL;
}

static Node *translate_narrowing(Lanes l, Type small_type, Node *vector) {
  uint32_t kept_bits = small_type == TYPE_BOOLEAN ? 1 : 8U << type_size_shift(small_type);
  if (small_type != TYPE_BYTE && small_type != TYPE_SHORT)
    return lanes_bitwise(l, ARITH_AND, vector, lanes_constant(l, (1 << kept_bits) - 1));
  uint32_t dropped_bits = lane_bits(l) - kept_bits;
  return shift_by(l, ARITH_SHIFT_RIGHT, shift_by(l, ARITH_SHIFT_LEFT, vector, dropped_bits),
                  dropped_bits);
}

/* These need lanes that are as wide as their nodes. `l` are those of the first input. */
static Node *translate_whole(Vectorizer *v, Lanes l, Node *node, Node *vector) {
  switch (node->op) {
  case IR_DIVIDE: return lanes_primitive(l, ARITH_DIVIDE, vector, vector_of(v, ir_input(node, 1)));
  case IR_FUSED_MULTIPLY_ADD:
    return lanes_multiply_add(l, vector, vector_of(v, ir_input(node, 1)),
                              vector_of(v, ir_input(node, 2)));
  case IR_SQRT: return lanes_unary(l, LANES_SQRT, vector, 0);
  case IR_FLOOR ... IR_RINT: return lanes_unary(l, LANES_ROUND, vector, ir_extra(node->op));
  case IR_BIT_COUNT: return lanes_convert(l, TYPE_INT, lanes_bit_count(l, vector));
  case IR_REVERSE_BYTES: return lanes_reverse_bytes(l, vector);
  case IR_CONVERT: return lanes_convert(l, node->type, vector);
  case IR_REINTERPRET: return vector;
  default: return NULL;
  }
}

static Node *translate_node(Vectorizer *v, Node *node) {
  if (node->op == IR_SELECT || (node->op == IR_PHI && is_in_body(v, node)))
    return choose(v, node, vector_of);
  Node *vector =
      ir_is(node, IR_PURE) && node->input_count > 0 ? vector_of(v, ir_input(node, 0)) : NULL;
  if (!vector) return NULL;
  Lanes l = lanes_for(v, node->inputs[0]->type);
  switch (node->op) {
  case IR_ADD ... IR_MULTIPLY:
  case IR_AND ... IR_XOR:
    return lanes_binary(l, ir_arithmetic(node), vector, vector_of(v, ir_input(node, 1)));
  case IR_SHIFT_LEFT ... IR_SHIFT_RIGHT_UNSIGNED:
  case IR_ROTATE_RIGHT: return translate_shift(v, node, vector);
  case IR_MIN ... IR_MAX: return translate_extreme(v, node, vector);
  case IR_NEGATE: return lanes_negate(l, vector);
  case IR_ABS: return reading_of(v, node->inputs[0]) & READ_SIGNED ? lanes_abs(l, vector) : NULL;
  case IR_NARROW: return translate_narrowing(l, node->small_type, vector);
  default: return is_narrow(v) ? NULL : translate_whole(v, l, node, vector);
  }
}

/* ---- Variables ---- */

/* Its second input, the next value, comes later. */
static Node *put_phi(Vectorizer *v, Node *first) {
  Node *phi = IR_NODE(v->body.graph, IR_PHI, TYPE_VECTOR, first, NULL);
  put_as_is(&v->body, phi);
  return phi;
}

/* It starts from the scalar that the node has in the kernel's first iteration. */
static Node *put_counter(Vectorizer *v, Lanes l, Node *node) {
  Node *start = IR_NODE(v->body.graph, IR_VECTOR, TYPE_VECTOR, node);
  start->lanes = (LaneWork){.op = LANES_BROADCAST, .type = l.type};
  put_as_is(&v->body, start);
  Node *phi = put_phi(v, lanes_binary(l, ARITH_ADD, start, lanes_numbered(l)));
  phi->lanes.type = l.type;
  LIST_PUSH(v->body.graph->arena, &v->counters, phi);
  return phi;
}

static Node *translate(Vectorizer *v, Node *node) {
  Lanes l = lanes_for(v, node->type);
  if (node->type >= TYPE_REFERENCE || (is_narrow(v) && node->type != TYPE_INT) ||
      lanes_bytes(l) > masm_vector_unit()->size_bytes)
    return NULL;
  if (loop_is_invariant(v->loop, node)) return lanes_broadcast(l, node);
  /* A long is not linear if it has an int within it that wraps. */
  bool may_count = node->type == TYPE_INT || node->op == IR_PHI;
  return may_count && moves_by(v, node, 1) ? put_counter(v, l, node) : translate_node(v, node);
}

Node *vector_of(Vectorizer *v, Node *node) {
  if (is_narrow(v)) node = low_bits_of(node, v->narrow_type);
  Translation *it = translation_of(v, node);
  if (!it->vector && !it->is_tried && !it->has_sum) it->vector = translate(v, node);
  it->is_tried = true;
  return it->vector;
}

/* ---- The sum ---- */

static bool has_sum(Vectorizer *v, Node *node, uint32_t input) {
  return translation_of(v, ir_input(node, input))->has_sum;
}

/* The operation of the last step towards the sum's next value, on any path; else IR_PHI. */
static Operation find_reduction(Vectorizer *v, Node *node) {
  if (node->op != IR_SELECT && node->op != IR_PHI)
    return node->op == IR_SUBTRACT ? IR_ADD : node->op;
  Operation op = IR_PHI;
  for (uint32_t i = node->op == IR_PHI ? 0 : 2;
       i < node->input_count && op == IR_PHI && is_in_body(v, node); i++)
    op = find_reduction(v, ir_input(node, i));
  return op;
}

/* The vector that has to be combined with the sum to give `node`, or NULL. */
static Node *part_of_sum(Vectorizer *v, Node *node) {
  Lanes l = lanes_for(v, node->type);
  if (node == v->sum) return lanes_constant(l, v->kernel.identity);
  if (!translation_of(v, node)->has_sum) return NULL;
  if (node->op == IR_SELECT || node->op == IR_PHI) return choose(v, node, part_of_sum);
  bool subtracts = node->op == IR_SUBTRACT && v->reduction == IR_ADD && has_sum(v, node, 0);
  if (node->op != v->reduction && !subtracts) return NULL;
  uint32_t own = !has_sum(v, node, 0);
  Node *term = vector_of(v, ir_input(node, !own));
  if (node->inputs[own] == v->sum && !subtracts) return term;
  return lanes_binary(l, lane_operation(node->op), part_of_sum(v, node->inputs[own]), term);
}

/* The next value is the last node so far, as it takes the phi's register. */
static bool close_phi(Vectorizer *v, Node *phi, Node *next) {
  if (next) put_as_is(&v->body, phi->inputs[1] = ir_copy(v->body.graph, next));
  return next != NULL;
}

static Node *add_sum(Vectorizer *v) {
  Lanes l = lanes_for(v, v->sum->type);
  Operation op = v->reduction = find_reduction(v, ir_input(v->sum, 1));
  if ((op != IR_ADD && (op < IR_AND || op > IR_XOR) && op != IR_MIN && op != IR_MAX) ||
      lanes_bytes(l) > masm_vector_unit()->size_bytes)
    return NULL;
  v->kernel.identity = lanes_identity(l, lane_operation(op));
  Node *part = part_of_sum(v, v->sum->inputs[1]);
  Node *phi = put_phi(v, lanes_constant(l, v->kernel.identity));
  return close_phi(v, phi, lanes_binary(l, lane_operation(op), phi, part)) ? phi : NULL;
}

bool update_variables(Vectorizer *v) {
  Node *sum = v->sum ? add_sum(v) : NULL;
  for (uint32_t i = 0; i < v->counters.count; i++) {
    Node *phi = v->counters.items[i];
    Lanes l = lanes_for(v, phi->lanes.type);
    close_phi(v, phi, lanes_binary(l, ARITH_ADD, phi, lanes_constant(l, l.count)));
  }
  v->loop_last = v->body.block->last;
  if (!v->sum) return v->has_store;
  return sum && lanes_reduce(lanes_for(v, v->sum->type), lane_operation(v->reduction), sum, NULL);
}
