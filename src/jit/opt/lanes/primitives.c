/* Puts the nodes for the target's own operations on vectors, and makes constant vectors. */
#include "jit/opt/lanes/lanes.h"

static Node *put_work(Lanes l, LaneWork work, Node *const *inputs, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    if (!inputs[i]) return NULL;
  }
  Type type = work.op == LANES_FIRST ? l.type : work.op == LANES_SIGN_BITS ? TYPE_INT : TYPE_VECTOR;
  Node *node = ir_new_with(l.at->graph, IR_VECTOR, type, inputs, count);
  work.type = (uint8_t)l.type;
  node->lanes = work;
  return put(l.at, node);
}

Node *lanes_unary(Lanes l, uint32_t op, Node *vector, uint32_t operand) {
  bool is_known =
      op == LANES_CONVERT ? masm_vector_unit()->converts(l.type, operand) : lanes_have(l, op);
  return is_known ? put_work(l, (LaneWork){.op = op, .operand = operand}, &vector, 1) : NULL;
}

Node *lanes_primitive(Lanes l, uint32_t op, Node *left, Node *right) {
  return lanes_have(l, op) ? put_work(l, (LaneWork){.op = op}, (Node *[]){left, right}, 2) : NULL;
}

Node *lanes_multiply_add(Lanes l, Node *left, Node *right, Node *addend) {
  if (!type_is_floating(l.type) || !ir_is_supported(IR_FUSED_MULTIPLY_ADD, l.type)) return NULL;
  return put_work(l, (LaneWork){.op = LANES_MULTIPLY_ADD}, (Node *[]){left, right, addend}, 3);
}

Node *lanes_blend(Lanes l, Node *if_clear, Node *if_set, Node *mask) {
  return put_work(l, (LaneWork){.op = LANES_BLEND}, (Node *[]){if_clear, if_set, mask}, 3);
}

/* Whether the node has the same low bits as its input, as many as a lane takes. */
static bool keeps_lane(Lanes l, Node *node) {
  if (node->op == IR_REINTERPRET) return true;
  if (node->op == IR_NARROW) return type_size_shift(node->small_type) >= type_size_shift(l.type);
  return node->op == IR_CONVERT && !type_is_floating(node->type) &&
         !type_is_floating(ir_input(node, 0)->type) && lane_bytes(l) <= sizeof(int32_t);
}

Node *lanes_broadcast(Lanes l, Node *scalar) {
  while (scalar && keeps_lane(l, scalar)) scalar = ir_input(scalar, 0);
  if (scalar && ir_is_constant(scalar)) return lanes_constant(l, scalar->bits);
  return put_work(integer_lanes(l), (LaneWork){.op = LANES_BROADCAST}, &scalar, 1);
}

/* The bits are repeated to fill a long, so that the lanes' type makes no second node. */
Node *lanes_constant(Lanes l, int64_t bits) {
  uint64_t pattern = (uint64_t)bits & UINT64_MAX >> (64 - lane_bits(l));
  for (uint32_t width = lane_bits(l); width < 64; width *= 2) pattern |= pattern << width;
  Node *scalar = ir_constant(l.at->graph, TYPE_LONG, (int64_t)pattern);
  return put_work(lanes_of(l, TYPE_LONG), (LaneWork){.op = LANES_BROADCAST}, &scalar, 1);
}

/* ---- Literals. They depend only on a shape and an operation, so there are few. ---- */

typedef struct Table {
  struct Table *next;
  uint32_t size_bytes;
  const void *bytes;
} Table;

static Mutex tables_lock = MUTEX(CODE_TABLES);
static Table *tables;

const void *lanes_table(const void *bytes, uint32_t size_bytes) {
  mutex_lock(&tables_lock);
  Table *table = tables;
  while (table && (table->size_bytes != size_bytes || memcmp(table->bytes, bytes, size_bytes) != 0))
    table = table->next;
  if (!table) {
    Table fresh = {tables, size_bytes, meta_copy(&immortal_arena, bytes, size_bytes)};
    table = tables = meta_copy(&immortal_arena, &fresh, sizeof fresh);
  }
  mutex_unlock(&tables_lock);
  return table->bytes;
}

Node *lanes_literal(Lanes l, const int64_t *values) {
  uint8_t bytes[MAX_VECTOR_BYTES] = {0};
  for (uint32_t i = 0; i < lanes_bytes(l); i++)
    bytes[i] = (uint8_t)(values[i / lane_bytes(l)] >> 8 * (i % lane_bytes(l)));
  LaneWork work = {.op = LANES_LITERAL, .literal = meta_ref(lanes_table(bytes, sizeof bytes))};
  return put_work(lanes_of(l, TYPE_BYTE), work, NULL, 0);
}

Node *lanes_numbered(Lanes l) {
  int64_t values[MAX_VECTOR_BYTES];
  for (uint32_t i = 0; i < COUNT_OF(values); i++) values[i] = i;
  return lanes_literal(l, values);
}

Node *lanes_between(Lanes l, uint32_t start, uint32_t end) {
  int64_t values[MAX_VECTOR_BYTES];
  for (uint32_t i = 0; i < COUNT_OF(values); i++) values[i] = i >= start && i < end ? -1 : 0;
  return lanes_literal(l, values);
}

Node *lanes_padded(Lanes l, Node *vector) {
  if (lanes_bytes(l) == masm_vector_unit()->size_bytes) return vector;
  return lanes_bitwise(l, ARITH_AND, vector, lanes_between(l, 0, l.count));
}
