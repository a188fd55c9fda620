/* Translates a loop's body into the steps of a VectorKernel, and gives those their registers. Steps
 * keep the order of the body's loads and stores. Floating sums are left alone, as their order
 * matters.
 *
 * A raw access may fault, as when a mapped file has been cut short. The kernel then ends early, and
 * the scalar loop meets the fault again. So such a kernel must change nothing before its last
 * access. */
#include "jit/opt/loops/vectorizer.h"

enum { MAX_LINEAR_DEPTH = 6, MAX_FACTOR = 1 << 6 };

#define NOT_LINEAR INT64_MIN

/* ---- Linear functions of the loop's variables ---- */

/* What the node multiplies its first input by, or 0 if that is not a small constant. */
static int64_t factor_of(Node *node) {
  if (node->op == IR_CONVERT) return node->type == TYPE_LONG && ir_input(node, 0)->type == TYPE_INT;
  if ((node->op != IR_MULTIPLY && node->op != IR_SHIFT_LEFT) || !ir_is_constant(ir_input(node, 1)))
    return 0;
  int64_t bits = node->inputs[1]->bits;
  if (bits < 0 || bits > (node->op == IR_MULTIPLY ? MAX_FACTOR : __builtin_ctz(MAX_FACTOR)))
    return 0;
  return node->op == IR_MULTIPLY ? bits : 1 << bits;
}

/* What each iteration adds to the node, unless an int wraps before it is widened; or NOT_LINEAR. */
static int64_t slope_within(const Vectorizer *v, Node *node, uint32_t depth) {
  if (loop_step_of(v->loop, node)) return loop_step_of(v->loop, node);
  if (loop_is_invariant(v->loop, node)) return 0;
  bool is_sum = node->op == IR_ADD || node->op == IR_SUBTRACT;
  if (depth == 0 || type_is_floating(node->type) || (!is_sum && !factor_of(node)))
    return NOT_LINEAR;
  int64_t left = slope_within(v, ir_input(node, 0), depth - 1);
  int64_t right = is_sum ? slope_within(v, ir_input(node, 1), depth - 1) : 0;
  if (left == NOT_LINEAR || right == NOT_LINEAR || (left && right)) return NOT_LINEAR;
  return node->op == IR_SUBTRACT ? left - right : is_sum ? left + right : left * factor_of(node);
}

static int64_t slope_of(const Vectorizer *v, Node *node) {
  return slope_within(v, node, MAX_LINEAR_DEPTH);
}

/* Whether the node moves by `step` in each iteration, in the one direction of the whole loop. */
static bool moves_by(Vectorizer *v, Node *node, int64_t step) {
  int64_t slope = slope_of(v, node);
  if (!v->direction && (slope == step || slope == -step)) v->direction = (int32_t)(slope / step);
  return v->direction && slope == v->direction * step;
}

/* ---- Steps. Each gives its value, which is NO_VALUE if the step or an operand is impossible. ----
 */

static Type lane_type(const Vectorizer *v, const Node *node) {
  return v->narrow_type == TYPE_VOID ? node->type : v->narrow_type;
}

/* Lanes of ints or floats that share a loop with longs or doubles fill half a register. */
static bool fits_unit(const Vectorizer *v, Type type) {
  uint32_t size_bytes = (uint32_t)v->kernel.lane_count << type_size_shift(type);
  return size_bytes == v->unit->size_bytes ||
         (v->unit->mixed && 2 * size_bytes == v->unit->size_bytes);
}

static uint8_t add_step(Vectorizer *v, VectorStep step) {
  if (step.left == NO_VALUE || step.right == NO_VALUE || step.third == NO_VALUE ||
      !fits_unit(v, step.type) || v->kernel.step_count == MAX_VECTOR_STEPS)
    return NO_VALUE;
  v->kernel.steps[v->kernel.step_count] = step;
  return FIRST_RESULT + v->kernel.step_count++;
}

static uint8_t add_operation(Vectorizer *v, StepKind kind, uint8_t op, Type type, uint8_t left,
                             uint8_t right) {
  if (!v->unit->has(op, type)) return NO_VALUE;
  return add_step(v, (VectorStep){kind, op, type, NO_VALUE, left, right, 0});
}

static uint8_t compute(Vectorizer *v, uint8_t op, Type type, uint8_t left, uint8_t right) {
  return add_operation(v, STEP_COMPUTE, op, type, left, right);
}

static uint8_t shift(Vectorizer *v, uint8_t op, Type type, uint8_t left, int64_t count) {
  return add_operation(v, STEP_SHIFT, op, type, left, count & (type == TYPE_LONG ? 63 : 31));
}

static uint8_t convert(Vectorizer *v, Type to, Type from, uint8_t value) {
  if (!v->unit->mixed || !v->unit->mixed->converts(to, from)) return NO_VALUE;
  return add_step(v, (VectorStep){STEP_CONVERT, from, to, NO_VALUE, value, 0, 0});
}

/* ---- Values ---- */

static uint8_t translate_node(Vectorizer *v, Node *node);

static uint8_t add_scalar(Vectorizer *v, Node *node, bool is_counter) {
  if (v->kernel.scalar_count == MAX_VECTOR_REGS) return NO_VALUE;
  v->kernel.counters |= (uint16_t)(is_counter << v->kernel.scalar_count);
  v->kernel.scalar_types[v->kernel.scalar_count] = (uint8_t)lane_type(v, node);
  v->values[v->kernel.scalar_count] = node;
  return v->kernel.scalar_count++;
}

/* Leaves out the narrowings that keep at least the bits of `type`. */
static Node *low_bits_of(Node *node, Type type) {
  while (node->op == IR_NARROW && type_size_shift(node->small_type) >= type_size_shift(type) &&
         node->small_type != TYPE_BOOLEAN)
    node = ir_input(node, 0);
  return node;
}

static uint8_t value_of(Vectorizer *v, Node *node) {
  if (v->narrow_type != TYPE_VOID) node = low_bits_of(node, v->narrow_type);
  for (uint32_t i = v->sum != NULL; i < VALUE_COUNT; i++) {
    if (v->values[i] == node) return (uint8_t)i;
  }
  if (v->narrow_type != TYPE_VOID && node->type != TYPE_INT) return NO_VALUE;
  if (loop_is_invariant(v->loop, node)) return add_scalar(v, node, false);
  if (lane_type(v, node) == TYPE_INT && moves_by(v, node, 1)) return add_scalar(v, node, true);
  uint8_t value = translate_node(v, node);
  if (value != NO_VALUE) v->values[value] = node;
  return value;
}

static uint8_t constant_value(Vectorizer *v, Type type, int64_t bits) {
  return value_of(v, ir_constant(v->at->graph, type_on_stack(type), bits));
}

/* ---- Arithmetic ---- */

/* NO_VALUE for an operation that is not one step on the lanes of its two inputs. */
static uint8_t lane_operation(const Node *node) {
  switch (node->op) {
  case IR_ADD ... IR_REMAINDER:
  case IR_AND ... IR_XOR: return ir_arithmetic(node);
  case IR_MIN: return LANES_MIN;
  case IR_MAX: return LANES_MAX;
  default: return NO_VALUE;
  }
}

static uint8_t translate_shift(Vectorizer *v, Node *node, Type type, uint8_t value) {
  Node *count = ir_input(node, 1);
  if (ir_is_constant(count)) return shift(v, ir_arithmetic(node), type, value, count->bits);
  uint8_t counts = value_of(v, count);
  counts = compute(v, ARITH_AND, TYPE_INT, counts,
                   constant_value(v, TYPE_INT, type == TYPE_LONG ? 63 : 31));
  if (type == TYPE_LONG) counts = convert(v, TYPE_LONG, TYPE_INT, counts);
  return compute(v, LANES_SHIFT_LEFT + (node->op - IR_SHIFT_LEFT), type, value, counts);
}

static uint8_t translate_rotation(Vectorizer *v, Node *count, Type type, uint8_t value) {
  if (!ir_is_constant(count)) return NO_VALUE;
  uint8_t low = shift(v, ARITH_SHIFT_RIGHT_UNSIGNED, type, value, count->bits);
  return compute(v, ARITH_OR, type, low, shift(v, ARITH_SHIFT_LEFT, type, value, -count->bits));
}

static uint8_t translate_narrowing(Vectorizer *v, Type small_type, uint8_t value) {
  int32_t dropped_bits = 32 - (small_type == TYPE_BOOLEAN ? 1 : 8 << type_size_shift(small_type));
  bool is_signed = small_type == TYPE_BYTE || small_type == TYPE_SHORT;
  return shift(v, is_signed ? ARITH_SHIFT_RIGHT : ARITH_SHIFT_RIGHT_UNSIGNED, TYPE_INT,
               shift(v, ARITH_SHIFT_LEFT, TYPE_INT, value, dropped_bits), dropped_bits);
}

static uint8_t translate_sign(Vectorizer *v, bool negates, Type type, uint8_t value) {
  if (type_is_floating(type)) {
    int64_t sign = type == TYPE_FLOAT ? INT32_MIN : INT64_MIN;
    return compute(v, negates ? ARITH_XOR : ARITH_AND, type == TYPE_FLOAT ? TYPE_INT : TYPE_LONG,
                   value, constant_value(v, type, negates ? sign : ~sign));
  }
  uint8_t negated = compute(v, ARITH_SUBTRACT, type, constant_value(v, type, 0), value);
  return negates ? negated : compute(v, LANES_MAX, type, value, negated);
}

static uint8_t translate_fused(Vectorizer *v, Node *node, uint8_t left) {
  uint8_t right = value_of(v, ir_input(node, 1)), addend = value_of(v, ir_input(node, 2));
  if (!v->unit->multiply_add) return NO_VALUE;
  return add_step(v, (VectorStep){STEP_MULTIPLY_ADD, 0, node->type, NO_VALUE, left, right, addend});
}

/* Whether the low bits of its result depend only on those of its inputs. */
static bool suits_narrow_lanes(const Node *node) {
  return (node->op >= IR_ADD && node->op <= IR_MULTIPLY) || node->op == IR_NEGATE ||
         (node->op >= IR_AND && node->op <= IR_XOR) ||
         (node->op == IR_SHIFT_LEFT && ir_is_constant(node->inputs[1]));
}

static uint8_t translate_node(Vectorizer *v, Node *node) {
  if (!ir_is(node, IR_PURE) || node->input_count == 0 ||
      (v->narrow_type != TYPE_VOID && !suits_narrow_lanes(node)))
    return NO_VALUE;
  Type type = lane_type(v, node);
  uint8_t left = value_of(v, ir_input(node, 0));
  if (left == NO_VALUE || type == TYPE_REFERENCE) return NO_VALUE;
  switch (node->op) {
  case IR_SHIFT_LEFT ... IR_SHIFT_RIGHT_UNSIGNED: return translate_shift(v, node, type, left);
  case IR_ROTATE_RIGHT: return translate_rotation(v, ir_input(node, 1), type, left);
  case IR_NARROW: return translate_narrowing(v, node->small_type, left);
  case IR_NEGATE:
  case IR_ABS: return translate_sign(v, node->op == IR_NEGATE, type, left);
  case IR_SQRT: return compute(v, LANES_SQRT, type, left, left);
  case IR_CONVERT: return convert(v, type, ir_input(node, 0)->type, left);
  case IR_FUSED_MULTIPLY_ADD: return translate_fused(v, node, left);
  default:
    if (lane_operation(node) == NO_VALUE) return NO_VALUE;
    return compute(v, lane_operation(node), type, left, value_of(v, ir_input(node, 1)));
  }
}

static bool add_reduction(Vectorizer *v, Node *node) {
  uint8_t op = lane_operation(node);
  if (op == NO_VALUE || op == ARITH_MULTIPLY || !ir_is(node, IR_COMMUTES) ||
      type_is_floating(node->type) || !v->unit->has(op, node->type) ||
      (uint32_t)v->kernel.lane_count << type_size_shift(node->type) != v->unit->size_bytes)
    return false;
  uint32_t own = ir_input(node, 1) == v->sum;
  if (ir_input(node, own) != v->sum) return false;
  int64_t identity = op == ARITH_AND   ? -1
                     : op == LANES_MIN ? INT32_MAX
                     : op == LANES_MAX ? INT32_MIN
                                       : 0;
  v->values[0] = ir_constant(v->at->graph, node->type, identity);
  v->kernel.scalar_types[0] = node->type;
  v->kernel.reduction = op;
  uint8_t operand = value_of(v, ir_input(node, !own));
  return add_step(v, (VectorStep){STEP_COMPUTE, op, node->type, 0, 0, operand, 0}) != NO_VALUE;
}

/* ---- Loads and stores ---- */

/* Elements below int are extended to, or cut from, ints that fill a register. */
static bool fits_lanes(const Vectorizer *v, const Node *node, Type type) {
  Type element = node->access.type;
  if (node->access.is_ordered || element == TYPE_REFERENCE ||
      type_on_stack(element) != type_on_stack(type))
    return false;
  if (type_size_shift(element) == type_size_shift(type)) return true;
  return type == TYPE_INT && v->kernel.lane_count * sizeof(int32_t) == v->unit->size_bytes &&
         (node->op == IR_LOAD || v->unit->mixed);
}

static bool is_consecutive(Vectorizer *v, Stream stream, Access access) {
  if (!stream.index || stream.base->type != TYPE_REFERENCE ||
      !loop_is_invariant(v->loop, stream.base))
    return false;
  if (access.is_raw)
    return stream.index->type == TYPE_LONG &&
           moves_by(v, stream.index, 1 << type_size_shift(access.type));
  return stream.index->type == TYPE_INT && access.offset == sizeof(Array) &&
         moves_by(v, stream.index, 1);
}

static uint8_t stream_of(Vectorizer *v, Node *node, Type type) {
  Access access = node->access;
  Stream stream = {ir_input(node, 0), ir_input(node, 1), node->op == IR_STORE};
  if (access.is_raw && !stream.index)
    stream = (Stream){zero_constant(v->at, TYPE_REFERENCE), stream.base, stream.is_stored};
  if (!fits_lanes(v, node, type) || !is_consecutive(v, stream, access)) return NO_VALUE;
  uint8_t i = 0;
  while (i < v->kernel.stream_count &&
         (v->streams[i].base != stream.base || v->streams[i].index != stream.index ||
          v->kernel.streams[i].type != access.type || v->kernel.streams[i].offset != access.offset))
    i++;
  if (i == MAX_STREAMS) return NO_VALUE;
  v->kernel.stream_count += i == v->kernel.stream_count;
  v->kernel.may_fault |= access.is_raw;
  access.shift = type_size_shift(access.type);
  v->kernel.streams[i] = access;
  stream.is_stored |= v->streams[i].is_stored;
  v->streams[i] = stream;
  return i;
}

static bool add_load(Vectorizer *v, Node *node) {
  Type type = lane_type(v, node);
  uint8_t value =
      add_step(v, (VectorStep){STEP_LOAD, 0, type, NO_VALUE, 0, stream_of(v, node, type), 0});
  if (value != NO_VALUE) v->values[value] = node;
  return value != NO_VALUE && type_on_stack(type) == node->type;
}

static bool add_store(Vectorizer *v, Node *node) {
  Node *stored = low_bits_of(ir_input(node, 2), node->access.type);
  Type type = lane_type(v, stored);
  uint8_t value = value_of(v, stored);
  return add_step(v, (VectorStep){STEP_STORE, 0, type, 0, value, stream_of(v, node, type), 0}) !=
         NO_VALUE;
}

/* ---- The loop ---- */

static bool is_constant_count(Node *node) {
  return node->op == IR_COUNT && ir_is_constant(ir_input(node, 0));
}

static bool accesses_quantum(const Node *node) {
  return ir_is_access(node) && node->access.location == LOCATION_STEPS;
}

/* Finds what build/steps.c has put in the loop. False unless it subtracts an invariant, once. */
static bool find_quantum(Vectorizer *v) {
  FOR_EACH_NODE(node, v->loop->last) {
    if (node->op != IR_STORE || !accesses_quantum(node)) continue;
    Node *left = ir_input(node, 2);
    if (v->quantum_left || (left->op != IR_SUBTRACT && left->op != IR_ADD) ||
        !accesses_quantum(ir_input(left, 0)) || !loop_is_invariant(v->loop, ir_input(left, 1)))
      return false;
    v->quantum_left = left;
  }
  return true;
}

/* Such nodes are done for all of the kernel's iterations at once. */
static bool keeps_quantum(const Vectorizer *v, const Node *node) {
  return v->quantum_left && (accesses_quantum(node) || node == v->quantum_left ||
                             (node->op == IR_GUARD && node->test.cause.reason == DEOPT_QUANTUM));
}

/* Most linear nodes serve only addresses, and most narrowings only stores. */
static bool gets_lanes_on_demand(const Vectorizer *v, Node *node) {
  return node->op == IR_NARROW || slope_of(v, node) != NOT_LINEAR;
}

static bool is_of_vectors(const Node *node) {
  return node->type == TYPE_VECTOR || node->op == IR_VECTOR ||
         (node->op == IR_STORE && node->access.type == TYPE_VECTOR);
}

static bool add_node(Vectorizer *v, Node *node) {
  if (keeps_quantum(v, node)) return true;
  if (is_of_vectors(node)) return false;
  if (v->sum && node == ir_input(v->sum, 1)) return add_reduction(v, node);
  switch (node->op) {
  case IR_PROOF:      /* the kernel runs only iterations that the loop would */
  case IR_KEEP_ALIVE: /* and has no safepoint */
  case IR_JUMP: return true;
  case IR_LOAD: return add_load(v, node);
  case IR_STORE: return add_store(v, node);
  default:
    return is_constant_count(node) || gets_lanes_on_demand(v, node) ||
           value_of(v, node) != NO_VALUE;
  }
}

static bool find_sum(Vectorizer *v, const Node *test) {
  FOR_EACH_NODE(node, v->loop->header) {
    bool makes_no_step = node->op == IR_POLL || node->op == IR_PROOF || is_constant_count(node);
    if (loop_step_of(v->loop, node) || node == test || makes_no_step) continue;
    if (node->op != IR_PHI || node->type == TYPE_VECTOR || v->sum) return false;
    v->sum = node;
    v->kernel.scalar_count = 1;
  }
  return true;
}

/* The widest values fill a register. */
static uint8_t count_lanes(const Vectorizer *v) {
  if (v->narrow_type != TYPE_VOID)
    return (uint8_t)(v->unit->size_bytes >> type_size_shift(v->narrow_type));
  uint32_t shift = type_size_shift(TYPE_INT);
  FOR_EACH_NODE(node, v->loop->last) {
    Type type = node->op == IR_STORE ? node->access.type : node->type;
    if (type != TYPE_VOID && type != TYPE_REFERENCE && !keeps_quantum(v, node) &&
        !gets_lanes_on_demand(v, node))
      shift = MAX(shift, type_size_shift(type));
  }
  return (uint8_t)(v->unit->size_bytes >> shift);
}

/* Whether a vector of iterations that faults has had no effect. */
static bool changes_nothing_before_last_access(const VectorKernel *kernel) {
  bool has_changed = false;
  for (const VectorStep *step = kernel->steps; step < kernel->steps + kernel->step_count; step++) {
    if (has_changed && (step->kind == STEP_LOAD || step->kind == STEP_STORE)) return false;
    has_changed |= step->to != NO_VALUE; /* a store, or the reduction */
  }
  return true;
}

static bool advance_counters(Vectorizer *v) {
  FOR_EACH_REG(i, (RegSet)v->kernel.counters) {
    uint8_t lanes = constant_value(v, TYPE_INT, v->kernel.lane_count), own = (uint8_t)i;
    if (add_step(v, (VectorStep){STEP_COMPUTE, ARITH_ADD, TYPE_INT, own, own, lanes, 0}) ==
        NO_VALUE)
      return false;
  }
  return true;
}

/* Lists the step's operands that are vectors, and returns how many there are. */
static uint32_t vector_operands(VectorStep *step, uint8_t *operands[static 3]) {
  operands[0] = &step->left;
  operands[1] = &step->right;
  operands[2] = &step->third;
  return step->kind == STEP_MULTIPLY_ADD ? 3
         : step->kind == STEP_COMPUTE    ? 2
                                         : step->kind != STEP_LOAD;
}

/* A scalar keeps its register. A result has one until its last use. */
static bool assign_registers(VectorKernel *kernel) {
  uint8_t last_uses[VALUE_COUNT] = {0}, regs[VALUE_COUNT], *operands[3];
  for (uint8_t i = 0; i < kernel->step_count; i++) {
    for (uint32_t j = vector_operands(&kernel->steps[i], operands); j-- > 0;)
      last_uses[*operands[j]] = i;
  }
  uint8_t busy_until[MAX_VECTOR_REGS] = {0};
  kernel->reg_count = kernel->scalar_count + (kernel->counters != 0); /* for the lanes' numbers */
  for (uint32_t i = 0; i < VALUE_COUNT; i++) regs[i] = (uint8_t)i;
  for (uint8_t i = 0; i < kernel->step_count; i++) {
    VectorStep *step = &kernel->steps[i];
    for (uint32_t j = vector_operands(step, operands); j-- > 0;) *operands[j] = regs[*operands[j]];
    if (step->to != NO_VALUE) continue;
    uint8_t reg = kernel->scalar_count;
    while (reg < MAX_VECTOR_REGS && busy_until[reg] > i) reg++;
    if (reg == MAX_VECTOR_REGS) return false;
    busy_until[reg] = last_uses[FIRST_RESULT + i];
    step->to = regs[FIRST_RESULT + i] = reg;
    kernel->reg_count = (uint8_t)MAX(kernel->reg_count, reg + 1);
  }
  return kernel->reg_count <= MAX_VECTOR_REGS;
}

bool translate_to_steps(Vectorizer *v, const Node *test) {
  if (v->loop->last->id != v->loop->header->id + 1 || !find_sum(v, test) || !find_quantum(v))
    return false;
  if (v->sum && v->narrow_type != TYPE_VOID) return false;
  v->kernel.lane_count = count_lanes(v);
  FOR_EACH_NODE(node, v->loop->last) {
    if (!add_node(v, node)) return false;
  }
  if (!v->direction || (v->sum && !v->values[0])) return false;
  /* The kernel always moves up, so in a loop that moves down it would meet a fault too early. */
  if (v->kernel.may_fault && (v->direction < 0 || !changes_nothing_before_last_access(&v->kernel)))
    return false;
  return advance_counters(v) && assign_registers(&v->kernel);
}
