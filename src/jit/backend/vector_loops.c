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
  Reg result;
  Node *const *scalars;
} VectorLoop;

static void emit_access(const VectorLoop *loop, const VectorStep *step, bool is_load) {
  Access access = loop->kernel->streams[step->node->index];
  loop->unit->transfer(
      loop->m, is_load, (uint32_t)loop->kernel->lane_count << access.shift,
      loop->vectors[is_load ? step->to : step->inputs[0]],
      at_indexed(loop->ends[step->node->index], loop->index, access.shift, access.offset));
}

static void emit_step(Generator *g, const VectorLoop *loop, const VectorStep *step) {
  const Node *node = step->node;
  Operand inputs[COUNT_OF(step->inputs)];
  for (uint32_t i = 0; i < COUNT_OF(inputs); i++)
    inputs[i] = in_reg(loop->vectors[step->inputs[i]]);
  if (is_broadcast(node)) {
    const Node *scalar = node->inputs[0];
    inputs[0] =
        ir_is_constant(scalar) ? constant(scalar->bits) : locate(g, loop->scalars[step->scalar]);
  }
  Reg to = node->type == TYPE_VECTOR ? loop->vectors[step->to] : loop->result;
  switch (node->op) {
  case IR_LOAD:
  case IR_STORE: emit_access(loop, step, node->op == IR_LOAD); break;
  case IR_PHI: loop->unit->move(loop->m, in_reg(to), inputs[0]); break;
  default: emit_lane_work(loop->m, node, to, inputs);
  }
}

static void emit_steps(Generator *g, const VectorLoop *loop, uint32_t start, uint32_t end) {
  for (uint32_t i = start; i < end; i++) emit_step(g, loop, &loop->kernel->steps[i]);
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

static void emit_loop(Generator *g, const VectorLoop *loop, Node *const *input) {
  Masm *m = loop->m;
  const VectorKernel *kernel = loop->kernel;
  for (uint32_t i = 0; i < kernel->stream_count; i++, input += 2)
    find_end(g, loop, i, input[0], input[1]);
  emit_steps(g, loop, 0, kernel->loop_start);
  masm_negate(m, TYPE_WORD, loop->index, loop->index);
  Label next = masm_label(m);
  align_loop(m, true);
  masm_bind(m, next);
  Position start = masm_position(m);
  emit_steps(g, loop, kernel->loop_start, kernel->loop_end);
  masm_arithmetic(m, ARITH_ADD, TYPE_WORD, loop->index, loop->index, constant(kernel->lane_count));
  masm_branch(m, IF_NOT_EQUAL, TYPE_WORD, in_reg(loop->index), constant(0), next);
  if (kernel->may_fault) add_fault_exit(g, start, masm_label_here(m));
  emit_steps(g, loop, kernel->loop_end, kernel->step_count);
}

/* The inputs are the number of iterations, each stream's base and first index, and the scalars.
 * They are read from wherever they are, as there may be more of them than registers. */
void emit_vector_loop(Generator *g, Node *node) {
  const VectorKernel *kernel = node->kernel;
  VectorLoop loop = {.m = masm_of(g),
                     .unit = masm_vector_unit(),
                     .kernel = kernel,
                     .index = take_temp(g, TYPE_WORD),
                     .scalars = &node->inputs[1 + 2 * kernel->stream_count]};
  for (uint32_t i = 0; i < kernel->stream_count; i++) loop.ends[i] = take_temp(g, TYPE_WORD);
  for (uint32_t i = 0; i < kernel->reg_count; i++) loop.vectors[i] = take_temp(g, TYPE_DOUBLE);
  bool has_result = node->type != TYPE_VOID;
  loop.result = has_result ? take_fresh_result(g) : NO_REG;
  Label done = masm_label(loop.m);
  if (has_result) masm_move(loop.m, node->type, loop.result, constant(kernel->identity));
  masm_move(loop.m, TYPE_INT, loop.index, locate(g, node->inputs[0]));
  masm_branch(loop.m, IF_EQUAL, TYPE_INT, in_reg(loop.index), constant(0), done);
  emit_loop(g, &loop, node->inputs + 1);
  if (!g->graph->has_vectors) loop.unit->finish(loop.m);
  masm_bind(loop.m, done);
  if (kernel->may_fault)
    masm_store(loop.m, TYPE_INT, THREAD_FIELD(vector_shortfall), in_reg(loop.index));
}
