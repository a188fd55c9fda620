/* Vectorizes a loop: puts a VectorKernel, a list of SIMD steps, ahead of the scalar loop. A stream
 * is memory that is loaded or stored at consecutive places: an array's elements, or the "raw"
 * addresses of Unsafe, on which buffers and memory segments rest.
 *
 * A vector of iterations differs from the scalar ones only if two streams, one of them stored to,
 * are less than a vector apart. That is tested when the loop runs. */
#include "base/stats.h"
#include "jit/opt/loops/vectorizer.h"

STAT(loops_vectorized, "optimizer", "loops vectorized");

/* The value of a linear node once the kernel has done so many iterations. */
static Node *linear_after(const Vectorizer *v, Node *node, Node *iterations) {
  Cursor *at = v->at;
  if (loop_is_invariant(v->loop, node)) return node;
  if (node->op == IR_PHI) {
    Node *distance = put_with_constant(at, IR_MULTIPLY, iterations, loop_step_of(v->loop, node));
    return put_binary(at, IR_ADD, v->starts[node->id],
                      node->type == TYPE_LONG ? put_widened(at, distance) : distance);
  }
  Node *left = linear_after(v, node->inputs[0], iterations);
  if (node->op == IR_CONVERT) return put_widened(at, left);
  return put_binary(at, node->op, left, linear_after(v, node->inputs[1], iterations));
}

/* ---- Tests before the kernel. Each gives `count`, or 0 if the kernel must not run. ---- */

static Node *count_if(const Vectorizer *v, Predicate p, Node *count) {
  return put_select(v->at, p, count, int_constant(v->at, 0));
}

/* The range checks have ruled this out for an array's index. */
static Node *unless_wrapping(const Vectorizer *v, Node *count, Node *const *firsts) {
  Cursor *at = v->at;
  Node *steps = put_with_constant(at, IR_ADD, count, -1);
  for (uint32_t i = 0; i < v->kernel.stream_count; i++) {
    Access access = v->kernel.streams[i];
    if (!access.is_raw) continue;
    Node *span =
        put_binary(at, IR_SUBTRACT, linear_after(v, v->streams[i].index, steps), firsts[i]);
    Node *expected = put_with_constant(at, IR_SHIFT_LEFT, put_widened(at, steps), access.shift);
    count = count_if(v, predicate(span, IF_EQUAL, expected), count);
  }
  return count;
}

/* The kernel loads the elements that a condition would have kept the loop from. */
static Node *unless_outside(const Vectorizer *v, Node *count, uint32_t stream, Node *first) {
  Cursor *at = v->at;
  Node *array = v->streams[stream].base;
  Node *class = ir_word(at->graph, class_primitive_array(v->kernel.streams[stream].type));
  count = count_if(v, predicate(put_class_of(at, array), IF_EQUAL, class), count);
  Node *last_start = put_binary(at, IR_SUBTRACT, put_length_of(at, array), count);
  count = count_if(v, predicate(first, IF_GREATER_OR_EQUAL, int_constant(at, 0)), count);
  return count_if(v, predicate(first, IF_LESS_OR_EQUAL, last_start), count);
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

/* Streams of one width may be the same, or a vector or more apart. Those of two widths must not
 * meet at all. Nor may those of a loop that moves down, as the kernel does its iterations
 * backwards. */
static Node *unless_overlapping(const Vectorizer *v, Node *count, Node *const *firsts, uint32_t i,
                                uint32_t j) {
  Cursor *at = v->at;
  uint8_t shift = v->kernel.streams[i].shift, other_shift = v->kernel.streams[j].shift;
  bool keeps_distance = shift == other_shift && v->direction > 0;
  Node *gap = put_binary(at, IR_SUBTRACT, first_byte(v, i, firsts[i]), first_byte(v, j, firsts[j]));
  Node *reach =
      keeps_distance
          ? ir_constant(at->graph, TYPE_LONG, (v->kernel.lane_count << shift) - 1)
          : put_with_constant(at, IR_SHIFT_LEFT, put_widened(at, count), MAX(shift, other_shift));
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

static Node *put_kernel(Vectorizer *v, Node *trips) {
  VectorKernel *kernel = &v->kernel;
  Node *node = ir_new(v->at->graph, IR_VECTOR_LOOP, v->sum ? v->sum->type : TYPE_VOID,
                      1U + 2 * kernel->stream_count + kernel->scalar_count);
  Node *count = put_with_constant(v->at, IR_AND, trips, -kernel->lane_count);
  Node *lowest =
      v->direction > 0 ? int_constant(v->at, 0) : put_with_constant(v->at, IR_ADD, count, -1);
  Node **input = node->inputs + 1, *firsts[MAX_STREAMS];
  for (uint32_t i = 0; i < kernel->stream_count; i++) {
    *input++ = v->streams[i].base;
    *input++ = firsts[i] = linear_after(v, v->streams[i].index, lowest);
  }
  for (uint32_t i = 0; i < kernel->scalar_count; i++)
    *input++ = linear_after(v, v->scalars[i], lowest);
  if (kernel->may_fault) count = unless_wrapping(v, count, firsts);
  for (uint32_t i = 0; i < kernel->stream_count; i++) {
    if (v->streams[i].is_conditional) count = unless_outside(v, count, i, firsts[i]);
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

/* In a counting run: what the loop would have counted in so many iterations. */
static void count_iterations(Cursor *at, const Loop *loop, Node *iterations) {
  FOR_EACH_LOOP_NODE(node, at->graph, loop) {
    if (node->op != IR_COUNT) continue;
    Node *count = ir_copy(at->graph, node);
    count->inputs[0] = put_binary(at, IR_MULTIPLY, put_widened(at, iterations), node->inputs[0]);
    put_as_is(at, count);
  }
}

/* On the repeatable schedule, the scalar loop has to be the one that reaches the quantum's end. */
static Node *within_quantum(Cursor *at, Node *trips, Node *left) {
  return put_select(at, predicate(left, IF_LESS, put_widened(at, trips)),
                    put_unary(at, IR_CONVERT, TYPE_INT, left), trips);
}

static void spend_quantum(const Vectorizer *v, Node *left, Node *iterations) {
  Cursor *at = v->at;
  Node *spent =
      put_binary(at, IR_MULTIPLY, put_widened(at, iterations), ir_input(v->quantum_left, 1));
  put_store(at, put_thread(at), NULL, access_of_steps(),
            put_binary(at, v->quantum_left->op, left, spent));
}

/* The type below int that the loop stores, or TYPE_VOID. */
static Type narrow_type_of(const Graph *graph, const Loop *loop) {
  FOR_EACH_LOOP_NODE(node, graph, loop) {
    if (node->op == IR_STORE && type_size_shift(node->access.type) < type_size_shift(TYPE_INT))
      return integer_like(node->access.type);
  }
  return TYPE_VOID;
}

/* Narrow lanes are tried first, as more of them fit. NULL if the loop does not suit. */
static Vectorizer *translate(Cursor *at, const Loop *loop, const CountedLoop *counted) {
  Vectorizer *v = ARENA_NEW(at->graph->arena, Vectorizer, 1);
  for (Type narrow_type = narrow_type_of(at->graph, loop); masm_vector_unit();
       narrow_type = TYPE_VOID) {
    *v = (Vectorizer){.at = at, .loop = loop, .narrow_type = narrow_type};
    if (translate_body(v, counted->test) && loop_trips(loop) >= (float)v->kernel.lane_count)
      return v;
    if (narrow_type == TYPE_VOID) break;
  }
  return NULL;
}

void vectorize_ahead(Cursor *at, const Loop *loop, const CountedLoop *counted, Node *trips,
                     Node **values) {
  Vectorizer *v = translate(at, loop, counted);
  if (!v) return;
  v->starts = values;
  Node *left =
      v->quantum_left ? put_load(at, TYPE_LONG, put_thread(at), NULL, access_of_steps()) : NULL;
  Node *kernel = put_kernel(v, left ? within_quantum(at, trips, left) : trips);
  Node *done = iterations_done(at, kernel);
  if (left) spend_quantum(v, left, done);
  count_iterations(at, loop, done);
  FOR_EACH_PHI(phi, loop->header) {
    values[phi->id] = phi == v->sum ? put_binary(at, v->reduction, values[phi->id], kernel)
                                    : linear_after(v, phi, done);
  }
  stat_add(&loops_vectorized, 1);
}
