/* Vectorizes a loop: turns its body into a VectorKernel, a list of SIMD steps that runs ahead of
 * the scalar loop. A stream is an array that is loaded or stored at consecutive indices.
 *
 * Steps keep the order of the body, so a vector of iterations differs from the scalar ones only if
 * two streams, one of them stored to, are in the same array and less than a vector apart. That is
 * tested when the loop runs. Floating sums are left alone, as their order matters. */
#include "jit/opt/loops/vectorize.h"

#include "base/stats.h"

STAT(loops_vectorized, "optimizer", "loops vectorized");

typedef struct Stream {
  Node *array, *index;
  bool is_stored;
} Stream;

/* Until registers are assigned, a step's operands are values: a scalar's index, or FIRST_RESULT
 * plus that of the step which made it. */
enum {
  FIRST_RESULT = MAX_VECTOR_REGS,
  VALUE_COUNT = FIRST_RESULT + MAX_VECTOR_STEPS,
  NO_VALUE = UINT8_MAX
};

typedef struct Vectorizer {
  Cursor *at;
  const VectorUnit *unit;
  const Loop *loop;
  Node *variable;
  Node *sum; /* the one other phi, if any */
  VectorKernel kernel;
  Stream streams[MAX_STREAMS];
  Node *values[VALUE_COUNT];
} Vectorizer;

static bool is_shift(Operation op) { return op >= IR_SHIFT_LEFT && op <= IR_SHIFT_RIGHT_UNSIGNED; }

/* Whether it is the loop's variable plus something invariant. */
static bool is_index(const Vectorizer *v, Node *node) {
  if (node == v->variable) return true;
  if (loop_is_invariant(v->loop, node) || (node->op != IR_ADD && node->op != IR_SUBTRACT))
    return false;
  uint32_t moving = node->op == IR_ADD && loop_is_invariant(v->loop, ir_input(node, 0));
  return loop_is_invariant(v->loop, ir_input(node, !moving)) && is_index(v, ir_input(node, moving));
}

static Node *index_at(const Vectorizer *v, Node *node, Node *variable) {
  if (node == v->variable) return variable;
  if (loop_is_invariant(v->loop, node)) return node;
  Node *left = index_at(v, node->inputs[0], variable);
  return put_binary(v->at, node->op, left, index_at(v, node->inputs[1], variable));
}

static uint8_t value_of(Vectorizer *v, Node *node) {
  /* A narrowing is nothing to lanes that are no wider. */
  while (node->op == IR_NARROW &&
         type_size_shift(node->small_type) >= type_size_shift(v->kernel.type))
    node = ir_input(node, 0);
  for (uint32_t i = v->sum != NULL; i < VALUE_COUNT; i++) {
    if (v->values[i] == node) return (uint8_t)i;
  }
  if (!loop_is_invariant(v->loop, node) || v->kernel.scalar_count == MAX_VECTOR_REGS)
    return NO_VALUE;
  v->values[v->kernel.scalar_count] = node;
  return v->kernel.scalar_count++;
}

static uint8_t stream_of(Vectorizer *v, Node *node) {
  Access access = node->access;
  Node *array = ir_input(node, 0), *index = ir_input(node, 1);
  Type type = v->kernel.type;
  bool fits = type_size_shift(access.type) == type_size_shift(type) ||
              (node->op == IR_LOAD && type == TYPE_INT);
  if (!fits || type_on_stack(access.type) != type_on_stack(type) || access.is_raw ||
      access.is_ordered || access.offset != sizeof(Array) || array->type != TYPE_REFERENCE ||
      !loop_is_invariant(v->loop, array) || !index || !is_index(v, index))
    return NO_VALUE;
  uint8_t i = 0;
  while (i < v->kernel.stream_count &&
         (v->streams[i].array != array || v->streams[i].index != index))
    i++;
  if (i == MAX_STREAMS) return NO_VALUE;
  v->kernel.stream_count += i == v->kernel.stream_count;
  v->kernel.streams[i] = access;
  v->streams[i] = (Stream){array, index, v->streams[i].is_stored || node->op == IR_STORE};
  return i;
}

static bool add_step(Vectorizer *v, Node *result, VectorStep step) {
  if (step.left == NO_VALUE || step.right == NO_VALUE || v->kernel.step_count == MAX_VECTOR_STEPS)
    return false;
  v->values[FIRST_RESULT + v->kernel.step_count] = result;
  v->kernel.steps[v->kernel.step_count++] = step;
  return true;
}

static uint8_t lane_operation(const Node *node) {
  switch (node->op) {
  case IR_ADD ... IR_XOR: return ir_arithmetic(node);
  case IR_MIN: return LANES_MIN;
  case IR_MAX: return LANES_MAX;
  case IR_SQRT: return LANES_SQRT;
  default: return NO_VALUE;
  }
}

static bool add_reduction(Vectorizer *v, Node *node, uint8_t op) {
  if (!ir_is(node, IR_COMMUTES) || op == ARITH_MULTIPLY || node->type != v->kernel.type ||
      type_is_floating(node->type))
    return false;
  uint32_t own = ir_input(node, 1) == v->sum;
  if (ir_input(node, own) != v->sum) return false;
  int64_t identity = op == ARITH_AND   ? -1
                     : op == LANES_MIN ? INT32_MAX
                     : op == LANES_MAX ? INT32_MIN
                                       : 0;
  v->values[0] = ir_constant(v->at->graph, node->type, identity);
  v->kernel.reduction = op;
  return add_step(v, NULL, (VectorStep){STEP_COMPUTE, op, 0, 0, value_of(v, ir_input(node, !own))});
}

static bool add_operation(Vectorizer *v, Node *node) {
  uint8_t op = lane_operation(node);
  if (op == NO_VALUE || node->type != type_on_stack(v->kernel.type) ||
      !v->unit->has(op, v->kernel.type))
    return false;
  if (v->sum && node == ir_input(v->sum, 1)) return add_reduction(v, node, op);
  Node *right = ir_input(node, node->input_count - 1U);
  VectorStep step = {STEP_COMPUTE, op, NO_VALUE, value_of(v, ir_input(node, 0)), 0};
  if (is_shift(node->op)) {
    step.kind = STEP_SHIFT;
    step.right = ir_is_constant(right) ? right->bits & 63 : NO_VALUE;
  } else {
    step.right = value_of(v, right);
  }
  return add_step(v, node, step);
}

static bool is_constant_count(Node *node) {
  return node->op == IR_COUNT && ir_is_constant(ir_input(node, 0));
}

static bool add_node(Vectorizer *v, Node *node) {
  switch (node->op) {
  case IR_PROOF: /* the kernel runs only iterations that the loop would */
  case IR_JUMP: return true;
  case IR_NARROW: return value_of(v, node) != NO_VALUE;
  case IR_LOAD:
    return add_step(v, node, (VectorStep){STEP_LOAD, 0, NO_VALUE, 0, stream_of(v, node)});
  case IR_STORE:
    return add_step(
        v, NULL,
        (VectorStep){STEP_STORE, 0, 0, value_of(v, ir_input(node, 2)), stream_of(v, node)});
  default: return is_constant_count(node) || is_index(v, node) || add_operation(v, node);
  }
}

/* Translates the body into steps. The lanes get the type of what is stored or summed. */
static bool translate(Vectorizer *v, const Node *test) {
  const IrBlock *header = v->loop->header, *body = v->loop->last;
  if (body->id != header->id + 1) return false;
  FOR_EACH_NODE(node, header) {
    bool makes_no_step = node->op == IR_POLL || node->op == IR_PROOF || is_constant_count(node);
    if (node == v->variable || node == test || makes_no_step) continue;
    if (node->op != IR_PHI || v->sum) return false;
    v->sum = node;
    v->kernel.type = node->type;
    v->kernel.scalar_count = 1;
  }
  FOR_EACH_NODE(node, body) {
    if (node->op == IR_STORE)
      v->kernel.type = node->access.type == TYPE_BOOLEAN ? TYPE_BYTE : node->access.type;
  }
  if (!v->kernel.type || v->kernel.type == TYPE_REFERENCE) return false;
  FOR_EACH_NODE(node, body) {
    if (!add_node(v, node)) return false;
  }
  return !v->sum || v->values[0];
}

/* A scalar keeps its register. A result has one until its last use. */
static bool assign_registers(VectorKernel *kernel) {
  uint8_t last_uses[VALUE_COUNT] = {0}, regs[VALUE_COUNT];
  for (uint8_t i = 0; i < kernel->step_count; i++) {
    if (kernel->steps[i].kind != STEP_LOAD) last_uses[kernel->steps[i].left] = i;
    if (kernel->steps[i].kind == STEP_COMPUTE) last_uses[kernel->steps[i].right] = i;
  }
  uint8_t busy_until[MAX_VECTOR_REGS] = {0};
  kernel->reg_count = kernel->scalar_count;
  for (uint32_t i = 0; i < VALUE_COUNT; i++) regs[i] = (uint8_t)i;
  for (uint8_t i = 0; i < kernel->step_count; i++) {
    VectorStep *step = &kernel->steps[i];
    step->left = regs[step->left];
    if (step->kind == STEP_COMPUTE) step->right = regs[step->right];
    if (step->to != NO_VALUE) continue;
    uint8_t reg = kernel->scalar_count;
    while (reg < MAX_VECTOR_REGS && busy_until[reg] > i) reg++;
    if (reg == MAX_VECTOR_REGS) return false;
    busy_until[reg] = last_uses[FIRST_RESULT + i];
    step->to = regs[FIRST_RESULT + i] = reg;
    kernel->reg_count = (uint8_t)MAX(kernel->reg_count, reg + 1);
  }
  return true;
}

/* `count`, or 0 if the streams get in each other's way. */
static Node *unless_overlapping(const Vectorizer *v, Node *count, Node *const *firsts,
                                int32_t lanes) {
  Cursor *at = v->at;
  for (uint32_t i = 0; i < v->kernel.stream_count; i++) {
    for (uint32_t j = 0; j < i; j++) {
      const Stream *a = &v->streams[i], *b = &v->streams[j];
      if ((!a->is_stored && !b->is_stored) || a->index == b->index ||
          v->kernel.streams[i].location != v->kernel.streams[j].location)
        continue;
      Node *gap = put_with_constant(at, IR_ADD, put_binary(at, IR_SUBTRACT, firsts[i], firsts[j]),
                                    lanes - 1);
      Node *if_same = put_select(at, predicate(gap, IF_BELOW, int_constant(at, 2 * lanes - 1)),
                                 int_constant(at, 0), count);
      count = put_select(at, predicate(a->array, IF_EQUAL, b->array), if_same, count);
    }
  }
  return count;
}

/* In a counting run: what the block would have counted in so many iterations. */
static void count_iterations(Cursor *at, const IrBlock *block, Node *iterations) {
  FOR_EACH_NODE(node, block) {
    if (node->op != IR_COUNT) continue;
    Node *count = ir_copy(at->graph, node);
    count->inputs[0] = put_binary(at, IR_MULTIPLY, put_unary(at, IR_CONVERT, TYPE_LONG, iterations),
                                  node->inputs[0]);
    put_as_is(at, count);
  }
}

void vectorize_ahead(Cursor *at, const Loop *loop, const CountedLoop *counted, Node *trips,
                     Node **values) {
  Vectorizer *v = ARENA_NEW(at->graph->arena, Vectorizer, 1);
  *v = (Vectorizer){
      .at = at, .unit = masm_vector_unit(), .loop = loop, .variable = counted->variable};
  VectorKernel *kernel = &v->kernel;
  if (!v->unit || counted->stride != 1 || !translate(v, counted->test) || !assign_registers(kernel))
    return;
  int32_t lanes = (int32_t)(v->unit->size_bytes >> type_size_shift(kernel->type));
  if (loop_trips(loop) < (float)lanes) return;

  Node **variable = &values[v->variable->id], *firsts[MAX_STREAMS];
  Node *node = ir_new(at->graph, IR_VECTOR_LOOP, v->sum ? kernel->type : TYPE_VOID,
                      1U + 2 * kernel->stream_count + kernel->scalar_count);
  Node **input = node->inputs + 1;
  for (uint32_t i = 0; i < kernel->stream_count; i++) {
    *input++ = v->streams[i].array;
    *input++ = firsts[i] = index_at(v, v->streams[i].index, *variable);
  }
  for (uint32_t i = 0; i < kernel->scalar_count; i++) *input++ = v->values[i];
  node->inputs[0] =
      unless_overlapping(v, put_with_constant(at, IR_AND, trips, -lanes), firsts, lanes);
  node->kernel = kernel;
  put_as_is(at, node);
  count_iterations(at, loop->header, node->inputs[0]);
  count_iterations(at, loop->last, node->inputs[0]);
  *variable = put_binary(at, IR_ADD, *variable, node->inputs[0]);
  if (v->sum) values[v->sum->id] = put_binary(at, v->sum->inputs[1]->op, values[v->sum->id], node);
  stat_add(&loops_vectorized, 1);
}
