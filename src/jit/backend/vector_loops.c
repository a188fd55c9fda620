/* Emits a vectorized loop (opt/loops/vectorize.h). The loop has no safepoint, so it can run on raw
 * pointers into arrays. A stream is memory that it loads or stores at consecutive places. */
#include "jit/backend/generator.h"
#include "jit/opt/loops/vectorize.h"

typedef struct VectorLoop {
  Masm *m;
  const VectorUnit *unit;
  const VectorKernel *kernel;
  Reg index; /* in elements, from minus the count up to zero */
  Reg ends[MAX_STREAMS];
  Reg vectors[MAX_VECTOR_REGS];
} VectorLoop;

static Address stream_address(const VectorLoop *loop, uint32_t stream) {
  Access access = loop->kernel->streams[stream];
  return at_indexed(loop->ends[stream], loop->index, access.shift, access.offset);
}

static void emit_access(const VectorLoop *loop, VectorStep step) {
  const VectorUnit *unit = loop->unit;
  bool is_load = step.kind == STEP_LOAD;
  Reg reg = loop->vectors[is_load ? step.to : step.left];
  Address address = stream_address(loop, step.right);
  Type element = loop->kernel->streams[step.right].type;
  if ((uint32_t)loop->kernel->lane_count << type_size_shift(step.type) < unit->size_bytes) {
    unit->mixed->transfer(loop->m, is_load, unit->size_bytes / 2, reg, address);
  } else if (is_load) {
    unit->load(loop->m, step.type, reg, element, address);
  } else if (type_size_shift(element) < type_size_shift(step.type)) {
    unit->mixed->store_narrowed(loop->m, element, address, reg);
  } else {
    unit->store(loop->m, address, reg);
  }
}

static void emit_step(const VectorLoop *loop, VectorStep step) {
  const VectorUnit *unit = loop->unit;
  const Reg *vectors = loop->vectors;
  Reg to = vectors[step.to], left = vectors[step.left];
  switch ((StepKind)step.kind) {
  case STEP_LOAD:
  case STEP_STORE: emit_access(loop, step); break;
  case STEP_COMPUTE:
    unit->compute(loop->m, step.op, step.type, to, left, in_reg(vectors[step.right]));
    break;
  case STEP_SHIFT:
    unit->compute(loop->m, step.op, step.type, to, left, constant(step.right));
    break;
  case STEP_CONVERT: unit->mixed->convert(loop->m, step.type, to, step.op, left); break;
  case STEP_MULTIPLY_ADD:
    unit->multiply_add(loop->m, step.type, to, left, vectors[step.right], vectors[step.third]);
    break;
  }
}

/* Points the stream's register past the last element. `index` holds the number of iterations. */
static void find_end(Generator *g, const VectorLoop *loop, uint32_t stream, Node *base,
                     Node *first) {
  Reg end = loop->ends[stream];
  Access access = loop->kernel->streams[stream];
  masm_arithmetic(loop->m, ARITH_ADD, TYPE_INT, end, loop->index,
                  access.is_raw ? constant(0) : locate(g, first));
  masm_arithmetic(loop->m, ARITH_SHIFT_LEFT, TYPE_WORD, end, end, constant(access.shift));
  if (access.is_raw) masm_arithmetic(loop->m, ARITH_ADD, TYPE_WORD, end, end, locate(g, first));
  masm_arithmetic(loop->m, ARITH_ADD, TYPE_WORD, end, end, locate(g, base));
}

/* Adds to each lane of the counters its own number. The first register for results is still free.
 */
static void number_lanes(const VectorLoop *loop) {
  static const union {
    uint8_t bytes[8];
    int64_t bits;
  } numbers = {{0, 1, 2, 3, 4, 5, 6, 7}};
  ASSERT(loop->unit->size_bytes <= sizeof numbers * sizeof(int32_t), "too many lanes to number");
  Reg temp = loop->vectors[loop->kernel->scalar_count];
  loop->unit->load(loop->m, TYPE_INT, temp, TYPE_BYTE, literal(numbers.bits));
  FOR_EACH_REG(i, (RegSet)loop->kernel->counters) {
    loop->unit->compute(loop->m, ARITH_ADD, TYPE_INT, loop->vectors[i], loop->vectors[i],
                        in_reg(temp));
  }
}

static void emit_loop(Generator *g, const VectorLoop *loop, Node *const *input) {
  Masm *m = loop->m;
  const VectorKernel *kernel = loop->kernel;
  for (uint32_t i = 0; i < kernel->stream_count; i++, input += 2)
    find_end(g, loop, i, input[0], input[1]);
  for (uint32_t i = 0; i < kernel->scalar_count; i++)
    loop->unit->broadcast(m, kernel->scalar_types[i], loop->vectors[i], locate(g, input[i]));
  if (kernel->counters) number_lanes(loop);
  masm_negate(m, TYPE_WORD, loop->index, loop->index);
  Label next = masm_label(m);
  align_loop(m);
  masm_bind(m, next);
  Position start = masm_position(m);
  for (uint32_t i = 0; i < kernel->step_count; i++) emit_step(loop, kernel->steps[i]);
  masm_arithmetic(m, ARITH_ADD, TYPE_WORD, loop->index, loop->index, constant(kernel->lane_count));
  masm_branch(m, IF_NOT_EQUAL, TYPE_WORD, in_reg(loop->index), constant(0), next);
  if (kernel->may_fault) add_fault_exit(g, start, masm_label_here(m));
}

/* The inputs are the number of iterations, each stream's base and first index, and the scalars.
 * They are read from wherever they are, as there may be more of them than registers. */
void emit_vector_loop(Generator *g, Node *node) {
  const VectorKernel *kernel = node->kernel;
  VectorLoop loop = {.m = masm_of(g),
                     .unit = masm_vector_unit(),
                     .kernel = kernel,
                     .index = take_temp(g, TYPE_WORD)};
  for (uint32_t i = 0; i < kernel->stream_count; i++) loop.ends[i] = take_temp(g, TYPE_WORD);
  for (uint32_t i = 0; i < kernel->reg_count; i++) loop.vectors[i] = take_temp(g, TYPE_DOUBLE);
  bool has_result = node->type != TYPE_VOID;
  Reg result = has_result ? take_fresh_result(g) : NO_REG;
  Label done = masm_label(loop.m);
  if (has_result)
    masm_move(loop.m, node->type, result, locate(g, node->inputs[1 + 2 * kernel->stream_count]));
  masm_move(loop.m, TYPE_INT, loop.index, locate(g, node->inputs[0]));
  masm_branch(loop.m, IF_EQUAL, TYPE_INT, in_reg(loop.index), constant(0), done);
  emit_loop(g, &loop, node->inputs + 1);
  if (has_result) loop.unit->reduce(loop.m, kernel->reduction, node->type, result, loop.vectors[0]);
  if (!g->graph->has_vectors) loop.unit->finish(loop.m);
  masm_bind(loop.m, done);
  if (kernel->may_fault)
    masm_store(loop.m, TYPE_INT, THREAD_FIELD(vector_shortfall), in_reg(loop.index));
}
