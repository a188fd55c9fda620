/* Translates a loop's body into nodes on vectors, which keep the order of its loads and stores.
 *
 * A raw access may fault, as when a mapped file has been cut short. The kernel then ends early, and
 * the scalar loop meets the fault again. So such a kernel must change nothing before its last
 * access. */
#include "jit/opt/loops/vectorizer.h"

/* ---- Loads and stores ---- */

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

static bool is_array_before(const Loop *loop, const Node *object) {
  for (const IrBlock *block = loop_preheader(loop); block; block = block->dominator) {
    FOR_EACH_NODE(node, block) {
      if (node->op == IR_PROOF && node->claim.kind == CLAIM_ARRAY && ir_input(node, 0) == object)
        return true;
    }
  }
  return false;
}

/* An access that only some iterations make is made for all. So it has to be a load from what is
 * known to be an array before the loop, where its class and range are then tested. */
static bool may_be_unconditional(const Vectorizer *v, Node *node) {
  return node->op == IR_LOAD && !node->access.is_raw && is_array_before(v->loop, node->inputs[0]);
}

static bool suits_lanes(const Vectorizer *v, const Node *node) {
  Type element = node->access.type;
  return !node->access.is_ordered && element < TYPE_REFERENCE &&
         type_size_shift(element) <= type_size_shift(lanes_for(v, type_on_stack(element)).type);
}

/* MAX_STREAMS if it can't be of one. */
static uint32_t stream_of(Vectorizer *v, Node *node) {
  Access access = node->access;
  Stream stream = {ir_input(node, 0), ir_input(node, 1), node->op == IR_STORE,
                   !loop_always_runs(v->loop, node->block)};
  if (access.is_raw && !stream.index) {
    stream.index = stream.base;
    stream.base = zero_constant(v->at, TYPE_REFERENCE);
  }
  if (!suits_lanes(v, node) || !is_consecutive(v, stream, access) ||
      (stream.is_conditional && !may_be_unconditional(v, node)))
    return MAX_STREAMS;
  uint32_t i = 0;
  while (i < v->kernel.stream_count &&
         (v->streams[i].base != stream.base || v->streams[i].index != stream.index ||
          v->kernel.streams[i].type != access.type || v->kernel.streams[i].offset != access.offset))
    i++;
  if (i == MAX_STREAMS) return i;
  v->kernel.stream_count += i == v->kernel.stream_count;
  v->kernel.may_fault |= access.is_raw;
  access.shift = type_size_shift(access.type);
  v->kernel.streams[i] = access;
  stream.is_conditional |= v->streams[i].is_conditional;
  stream.is_stored |= v->streams[i].is_stored;
  v->streams[i] = stream;
  return i;
}

/* Gives the loaded vector, or the store; NULL if it does not suit. */
static Node *put_access(Vectorizer *v, Node *access, Node *stored) {
  uint32_t stream = stream_of(v, access);
  if (stream == MAX_STREAMS) return NULL;
  v->is_access_after_store |= v->has_store;
  v->has_store |= stored != NULL;
  Node *node = ir_new_with(v->at->graph, access->op, stored ? TYPE_VOID : TYPE_VECTOR, &stored,
                           stored != NULL);
  node->index = stream;
  put_as_is(&v->body, node);
  return node;
}

/* The lanes that memory has. */
static Lanes lanes_in_memory(const Vectorizer *v, Type element) {
  return lanes_of(lanes_for(v, TYPE_INT),
                  type_is_floating(element) ? element : integer_like(element));
}

static bool add_load(Vectorizer *v, Node *node) {
  Type element = node->access.type, type = lanes_for(v, node->type).type;
  Lanes loaded = lanes_in_memory(v, element);
  bool is_unsigned = (element == TYPE_BOOLEAN || element == TYPE_CHAR) && loaded.type != type;
  Node *vector = node->type == type_on_stack(element) ? put_access(v, node, NULL) : NULL;
  if (vector) vector = (is_unsigned ? lanes_widen_unsigned : lanes_convert)(loaded, type, vector);
  return (translation_of(v, node)->vector = vector) != NULL;
}

static bool add_store(Vectorizer *v, Node *node) {
  Node *stored = low_bits_of(ir_input(node, 2), node->access.type);
  Node *vector = suits_lanes(v, node) ? vector_of(v, stored) : NULL;
  if (vector)
    vector = lanes_convert(lanes_for(v, stored->type), lanes_in_memory(v, node->access.type).type,
                           vector);
  return vector && put_access(v, node, vector);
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
  FOR_EACH_LOOP_NODE(node, v->at->graph, v->loop) {
    if (node->op != IR_STORE || !accesses_quantum(node)) continue;
    Node *left = ir_input(node, 2);
    if (v->quantum_left || !loop_always_runs(v->loop, node->block) ||
        (left->op != IR_SUBTRACT && left->op != IR_ADD) || !accesses_quantum(ir_input(left, 0)) ||
        !loop_is_invariant(v->loop, ir_input(left, 1)))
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

static bool is_made_on_demand(const Vectorizer *v, Node *node) {
  return node->op == IR_NARROW || is_linear(v, node); /* most serve only stores and addresses */
}

/* A value that can't be translated spoils the kernel only if a store or the sum needs it. */
static bool add_node(Vectorizer *v, Node *node) {
  if (keeps_quantum(v, node)) return true;
  switch (node->op) {
  case IR_PROOF:      /* the kernel runs only iterations that the loop would */
  case IR_KEEP_ALIVE: /* and has no safepoint */
  case IR_JUMP: return true;
  case IR_BRANCH:
    return ir_is_in_loop(node->block->successors.items[0], v->loop) &&
           ir_is_in_loop(node->block->successors.items[1], v->loop);
  case IR_COUNT: return is_constant_count(node) && loop_always_runs(v->loop, node->block);
  case IR_LOAD: return add_load(v, node);
  case IR_STORE: return add_store(v, node);
  default:
    if (!ir_is(node, IR_PURE) && node->op != IR_PHI) return false;
    if (!is_made_on_demand(v, node) && !translation_of(v, node)->has_sum) vector_of(v, node);
    return true;
  }
}

static bool find_sum(Vectorizer *v, const Node *test) {
  FOR_EACH_NODE(node, v->loop->header) {
    bool makes_no_step = node->op == IR_POLL || node->op == IR_PROOF || is_constant_count(node);
    if (loop_step_of(v->loop, node) || node == test || makes_no_step) continue;
    if (node->op != IR_PHI || (node->type != TYPE_INT && node->type != TYPE_LONG) || v->sum)
      return false;
    v->sum = node;
  }
  return true;
}

#define FOR_EACH_BODY_NODE(node, v) \
  FOR_EACH_NODE_BETWEEN(node, (v)->at->graph, (v)->loop->header->id + 1, (v)->loop->last->id + 1)

/* The widest values fill a register. */
static uint8_t count_lanes(const Vectorizer *v) {
  uint32_t shift = type_size_shift(v->narrow_type == TYPE_VOID ? TYPE_INT : v->narrow_type);
  FOR_EACH_BODY_NODE(node, v) {
    Type type = node->op == IR_STORE ? node->access.type : node->type;
    if (v->narrow_type == TYPE_VOID && type < TYPE_REFERENCE && !keeps_quantum(v, node) &&
        !is_made_on_demand(v, node))
      shift = MAX(shift, type_size_shift(type));
  }
  return (uint8_t)(masm_vector_unit()->size_bytes >> shift);
}

/* Operations that the target has to compose may take longer than the scalars would. */
static bool is_worthwhile(const Vectorizer *v) {
  uint32_t scalar_count = 0;
  FOR_EACH_BODY_NODE(node, v) scalar_count += node->op != IR_PROOF;
  return 2U * (v->kernel.loop_end - v->kernel.loop_start) <= scalar_count * v->kernel.lane_count;
}

bool translate_body(Vectorizer *v, const Node *test) {
  if (!find_sum(v, test) || !find_quantum(v) || (v->sum && v->narrow_type != TYPE_VOID))
    return false;
  IrBlock *block = ARENA_NEW(v->at->graph->arena, IrBlock, 1);
  block->skip = block;
  v->body = (Cursor){.graph = v->at->graph, .block = block};
  v->kernel.lane_count = count_lanes(v);
  FOR_EACH_BODY_NODE(node, v) {
    if (!add_node(v, node)) return false;
  }
  if (!v->direction || !update_variables(v)) return false;
  /* The kernel always moves up, so in a loop that moves down it would meet a fault too early. */
  if (v->kernel.may_fault && (v->direction < 0 || v->is_access_after_store)) return false;
  return make_steps(v) && is_worthwhile(v);
}
