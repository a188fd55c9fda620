/* Vectorizes a loop: turns its body into a VectorKernel, a list of SIMD steps that runs ahead of
 * the scalar loop. A stream is memory that is loaded or stored at consecutive places: an array's
 * elements, or the "raw" addresses of Unsafe, on which buffers and memory segments rest.
 *
 * Steps keep the order of the body, so a vector of iterations differs from the scalar ones only if
 * two streams, one of them stored to, are less than a vector apart. That is tested when the loop
 * runs. Floating sums are left alone, as their order matters.
 *
 * A raw access may fault, as when a mapped file has been cut short. The kernel then ends early, and
 * the scalar loop meets the fault again. So such a kernel must change nothing before its last
 * access.
 */
#include "jit/opt/loops/vectorize.h"

#include "base/stats.h"

STAT(loops_vectorized, "optimizer", "loops vectorized");

typedef struct Stream {
  Node *base;  /* a reference; null if `index` is an address */
  Node *index; /* an int that counts elements, or if the stream is raw a long that counts bytes */
  bool is_stored;
} Stream;

/* Until registers are assigned, a step's operands are values: a scalar's index, or FIRST_RESULT
 * plus that of the step which made it. */
enum {
  FIRST_RESULT = MAX_VECTOR_REGS,
  VALUE_COUNT = FIRST_RESULT + MAX_VECTOR_STEPS,
  NO_VALUE = UINT8_MAX
};

enum { MAX_LINEAR_DEPTH = 6, MAX_FACTOR = 1 << 6 };

#define NOT_LINEAR INT64_MIN

typedef struct Vectorizer {
  Cursor *at;
  const VectorUnit *unit;
  const Loop *loop;
  Node *variable;
  int32_t stride;
  Node *sum; /* the one other phi, if any */
  VectorKernel kernel;
  Stream streams[MAX_STREAMS];
  Node *values[VALUE_COUNT];
} Vectorizer;

static bool is_shift(Operation op) { return op >= IR_SHIFT_LEFT && op <= IR_SHIFT_RIGHT_UNSIGNED; }

static int32_t lane_count(const Vectorizer *v) {
  return (int32_t)(v->unit->size_bytes >> type_size_shift(v->kernel.type));
}

/* ---- Linear functions of the loop's variable ---- */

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
  if (node == v->variable) return v->stride;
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

/* A linear node's value where the loop's variable has this one. */
static Node *linear_at(const Vectorizer *v, Node *node, Node *variable) {
  if (node == v->variable) return variable;
  if (loop_is_invariant(v->loop, node)) return node;
  Node *left = linear_at(v, node->inputs[0], variable);
  if (node->op == IR_CONVERT) return put_widened(v->at, left);
  return put_binary(v->at, node->op, left, linear_at(v, node->inputs[1], variable));
}

/* ---- Translating the body ---- */

static bool add_operation(Vectorizer *v, Node *node);

static uint8_t find_value(const Vectorizer *v, const Node *node) {
  for (uint32_t i = v->sum != NULL; i < VALUE_COUNT; i++) {
    if (v->values[i] == node) return (uint8_t)i;
  }
  return NO_VALUE;
}

static uint8_t add_scalar(Vectorizer *v, Node *node, bool is_counter) {
  if (v->kernel.scalar_count == MAX_VECTOR_REGS) return NO_VALUE;
  v->kernel.counters |= (uint16_t)(is_counter << v->kernel.scalar_count);
  v->values[v->kernel.scalar_count] = node;
  return v->kernel.scalar_count++;
}

/* Most linear nodes serve only addresses, so they get lanes only here. */
static uint8_t value_of(Vectorizer *v, Node *node) {
  /* A narrowing is nothing to lanes that are no wider. */
  while (node->op == IR_NARROW &&
         type_size_shift(node->small_type) >= type_size_shift(v->kernel.type))
    node = ir_input(node, 0);
  if (find_value(v, node) != NO_VALUE) return find_value(v, node);
  if (loop_is_invariant(v->loop, node)) return add_scalar(v, node, false);
  int64_t slope = slope_of(v, node);
  if (slope == NOT_LINEAR || node->type != TYPE_INT || v->kernel.type != TYPE_INT) return NO_VALUE;
  if (slope == 1) return add_scalar(v, node, true);
  return add_operation(v, node) ? find_value(v, node) : NO_VALUE;
}

static bool fits_lanes(const Vectorizer *v, const Node *node) {
  Access access = node->access;
  Type type = v->kernel.type;
  bool fits = type_size_shift(access.type) == type_size_shift(type) ||
              (node->op == IR_LOAD && type == TYPE_INT);
  return fits && type_on_stack(access.type) == type_on_stack(type) && !access.is_ordered;
}

static bool is_consecutive(const Vectorizer *v, Stream stream, Access access) {
  if (!stream.index || stream.base->type != TYPE_REFERENCE ||
      !loop_is_invariant(v->loop, stream.base))
    return false;
  int64_t slope = slope_of(v, stream.index);
  if (access.is_raw)
    return stream.index->type == TYPE_LONG && slope == 1 << type_size_shift(access.type);
  return stream.index->type == TYPE_INT && slope == 1 && access.offset == sizeof(Array);
}

static uint8_t stream_of(Vectorizer *v, Node *node) {
  Access access = node->access;
  Stream stream = {ir_input(node, 0), ir_input(node, 1), node->op == IR_STORE};
  if (access.is_raw && !stream.index)
    stream = (Stream){zero_constant(v->at, TYPE_REFERENCE), stream.base, stream.is_stored};
  if (!fits_lanes(v, node) || !is_consecutive(v, stream, access)) return NO_VALUE;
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
  case IR_PROOF:      /* the kernel runs only iterations that the loop would */
  case IR_KEEP_ALIVE: /* and has no safepoint */
  case IR_JUMP: return true;
  case IR_NARROW: return value_of(v, node) != NO_VALUE;
  case IR_LOAD:
    return add_step(v, node, (VectorStep){STEP_LOAD, 0, NO_VALUE, 0, stream_of(v, node)});
  case IR_STORE: {
    uint8_t value = value_of(v, ir_input(node, 2));
    return add_step(v, NULL, (VectorStep){STEP_STORE, 0, 0, value, stream_of(v, node)});
  }
  default:
    return is_constant_count(node) || slope_of(v, node) != NOT_LINEAR || add_operation(v, node);
  }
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
    uint8_t lanes = value_of(v, int_constant(v->at, lane_count(v)));
    if (!add_step(v, NULL, (VectorStep){STEP_COMPUTE, ARITH_ADD, (uint8_t)i, (uint8_t)i, lanes}))
      return false;
  }
  return true;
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
  if (v->kernel.may_fault && !changes_nothing_before_last_access(&v->kernel)) return false;
  return (!v->sum || v->values[0]) && advance_counters(v);
}

/* A scalar keeps its register. A result has one until its last use. */
static bool assign_registers(VectorKernel *kernel) {
  uint8_t last_uses[VALUE_COUNT] = {0}, regs[VALUE_COUNT];
  for (uint8_t i = 0; i < kernel->step_count; i++) {
    if (kernel->steps[i].kind != STEP_LOAD) last_uses[kernel->steps[i].left] = i;
    if (kernel->steps[i].kind == STEP_COMPUTE) last_uses[kernel->steps[i].right] = i;
  }
  uint8_t busy_until[MAX_VECTOR_REGS] = {0};
  kernel->reg_count = kernel->scalar_count + (kernel->counters != 0); /* for the lanes' numbers */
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
  return kernel->reg_count <= MAX_VECTOR_REGS;
}

/* ---- Tests before the kernel. Each gives `count`, or 0 if the kernel must not run. ---- */

static Node *count_if(const Vectorizer *v, Predicate p, Node *count) {
  return put_select(v->at, p, count, int_constant(v->at, 0));
}

/* The range checks have ruled this out for an array's index. */
static Node *unless_wrapping(const Vectorizer *v, Node *count, Node *variable,
                             Node *const *firsts) {
  Cursor *at = v->at;
  Node *steps = put_with_constant(at, IR_ADD, count, -1);
  Node *distance = variable->type == TYPE_LONG ? put_widened(at, steps) : steps;
  Node *last =
      put_binary(at, IR_ADD, variable, put_with_constant(at, IR_MULTIPLY, distance, v->stride));
  for (uint32_t i = 0; i < v->kernel.stream_count; i++) {
    Access access = v->kernel.streams[i];
    if (!access.is_raw) continue;
    Node *span = put_binary(at, IR_SUBTRACT, linear_at(v, v->streams[i].index, last), firsts[i]);
    Node *expected = put_with_constant(at, IR_SHIFT_LEFT, put_widened(at, steps), access.shift);
    count = count_if(v, predicate(span, IF_EQUAL, expected), count);
  }
  return count;
}

/* How far a stream's first access is from its base. */
static Node *first_byte(const Vectorizer *v, uint32_t stream, Node *first) {
  Access access = v->kernel.streams[stream];
  if (!access.is_raw)
    first = put_with_constant(v->at, IR_SHIFT_LEFT, put_widened(v->at, first), access.shift);
  return put_with_constant(v->at, IR_ADD, first, access.offset);
}

static bool may_conflict(const Vectorizer *v, uint32_t i, uint32_t j) {
  Access a = v->kernel.streams[i], b = v->kernel.streams[j];
  if (!v->streams[i].is_stored && !v->streams[j].is_stored) return false;
  return a.is_raw || b.is_raw ||
         (a.location == b.location && v->streams[i].index != v->streams[j].index);
}

/* Streams of one width keep their distance, which may be 0, or a vector or more. Those of two
 * widths must not meet at all. */
static Node *unless_overlapping(const Vectorizer *v, Node *count, Node *const *firsts, uint32_t i,
                                uint32_t j) {
  Cursor *at = v->at;
  uint8_t shift = v->kernel.streams[i].shift, other_shift = v->kernel.streams[j].shift;
  Node *gap = put_binary(at, IR_SUBTRACT, first_byte(v, i, firsts[i]), first_byte(v, j, firsts[j]));
  Node *reach = shift == other_shift ? ir_constant(at->graph, TYPE_LONG, v->unit->size_bytes - 1)
                                     : put_with_constant(at, IR_SHIFT_LEFT, put_widened(at, count),
                                                         MAX(shift, other_shift));
  Node *if_same = count_if(
      v,
      predicate(put_binary(at, IR_ADD, gap, reach), IF_ABOVE, put_binary(at, IR_ADD, reach, reach)),
      count);
  if (shift == other_shift)
    if_same =
        put_select(at, predicate(gap, IF_EQUAL, zero_constant(at, TYPE_LONG)), count, if_same);
  return put_select(at, predicate(v->streams[i].base, IF_EQUAL, v->streams[j].base), if_same,
                    count);
}

/* ---- Putting the kernel in the graph ---- */

static Node *put_kernel(Vectorizer *v, Node *variable, Node *trips) {
  VectorKernel *kernel = &v->kernel;
  Node *node = ir_new(v->at->graph, IR_VECTOR_LOOP, v->sum ? kernel->type : TYPE_VOID,
                      1U + 2 * kernel->stream_count + kernel->scalar_count);
  Node **input = node->inputs + 1, *firsts[MAX_STREAMS];
  for (uint32_t i = 0; i < kernel->stream_count; i++) {
    *input++ = v->streams[i].base;
    *input++ = firsts[i] = linear_at(v, v->streams[i].index, variable);
  }
  for (uint32_t i = 0; i < kernel->scalar_count; i++)
    *input++ = linear_at(v, v->values[i], variable);
  Node *count = put_with_constant(v->at, IR_AND, trips, -lane_count(v));
  if (kernel->may_fault) count = unless_wrapping(v, count, variable, firsts);
  for (uint32_t i = 0; i < kernel->stream_count; i++) {
    for (uint32_t j = 0; j < i; j++)
      if (may_conflict(v, i, j)) count = unless_overlapping(v, count, firsts, i, j);
  }
  node->inputs[0] = count;
  node->kernel = kernel;
  put_as_is(v->at, node);
  return node;
}

static Node *iterations_done(Cursor *at, const Node *kernel) {
  if (!kernel->kernel->may_fault) return kernel->inputs[0];
  Access shortfall = access_of_metadata(TYPE_INT, offsetof(Thread, vector_shortfall), LOCATION_ANY);
  return put_binary(at, IR_ADD, kernel->inputs[0],
                    put_load(at, TYPE_INT, put_thread(at), NULL, shortfall));
}

/* In a counting run: what the block would have counted in so many iterations. */
static void count_iterations(Cursor *at, const IrBlock *block, Node *iterations) {
  FOR_EACH_NODE(node, block) {
    if (node->op != IR_COUNT) continue;
    Node *count = ir_copy(at->graph, node);
    count->inputs[0] = put_binary(at, IR_MULTIPLY, put_widened(at, iterations), node->inputs[0]);
    put_as_is(at, count);
  }
}

void vectorize_ahead(Cursor *at, const Loop *loop, const CountedLoop *counted, Node *trips,
                     Node **values) {
  Vectorizer *v = ARENA_NEW(at->graph->arena, Vectorizer, 1);
  *v = (Vectorizer){.at = at,
                    .unit = masm_vector_unit(),
                    .loop = loop,
                    .variable = counted->variable,
                    .stride = counted->stride};
  if (!v->unit || !translate(v, counted->test) || !assign_registers(&v->kernel) ||
      loop_trips(loop) < (float)lane_count(v))
    return;
  Node **variable = &values[v->variable->id];
  Node *kernel = put_kernel(v, *variable, trips), *done = iterations_done(at, kernel);
  count_iterations(at, loop->header, done);
  count_iterations(at, loop->last, done);
  Node *distance = put_with_constant(at, IR_MULTIPLY, done, v->stride);
  *variable = put_binary(at, IR_ADD, *variable,
                         counted_loop_is_long(counted) ? put_widened(at, distance) : distance);
  if (v->sum)
    values[v->sum->id] = put_binary(at, v->sum->inputs[1]->op, values[v->sum->id], kernel);
  stat_add(&loops_vectorized, 1);
}
