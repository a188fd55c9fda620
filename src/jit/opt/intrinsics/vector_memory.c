/* The Vector API's loads and stores. Their first two scalars are a base and an offset, as Unsafe
 * takes them, which the API has checked. A mask is in memory as booleans. */
#include "jit/opt/intrinsics/vector_call.h"

/* Recovers an array's index from an offset, so that the address does the scaling, and the copies of
 * an unrolled loop share their index. */
static void index_by_element(const Builder *b, Node *access) {
  Node *sum = access->inputs[1];
  if (!sum || sum->op != IR_ADD || !ir_is_value(sum->inputs[1], sizeof(Array))) return;
  Node *scaled = sum->inputs[0];
  bool is_shifted = scaled->op == IR_SHIFT_LEFT && ir_is_constant(scaled->inputs[1]);
  uint64_t shift = is_shifted ? (uint64_t)scaled->inputs[1]->bits : 0;
  Node *wide = is_shifted ? scaled->inputs[0] : scaled;
  if (shift > type_size_shift(TYPE_LONG) || wide->op != IR_CONVERT ||
      wide->inputs[0]->type != TYPE_INT || facts_at(b->at.block, wide->inputs[0]).min < 0)
    return;
  access->inputs[1] = wide->inputs[0];
  access->access.shift = shift;
  access->access.offset = sizeof(Array);
}

/* A load if `value` is NULL. `mask` may be NULL too. */
static Node *new_access(const VectorCall *c, Lanes l, Node *value, Node *mask) {
  Node *node = ir_new(c->b->graph, value ? IR_STORE : IR_LOAD, value ? TYPE_VOID : TYPE_VECTOR,
                      2 + (value != NULL) + (mask != NULL));
  locate_raw_access(c->b, node, c->scalars[0], c->scalars[1], TYPE_VECTOR);
  index_by_element(c->b, node);
  if (value) node->inputs[2] = value;
  if (mask) node->inputs[node->input_count - 1] = lanes_padded(l, mask);
  node->access.vector_shift = __builtin_ctz(mask ? lane_bytes(l) : lanes_bytes(l));
  node->access.is_ordered = mask != NULL; /* it is no source of known values */
  return node;
}

static bool can_access(const VectorCall *c, Node *mask) {
  return !has_failed(c->b, DEOPT_FAULT) &&
         (!mask || lanes_have(integer_lanes(c->lanes), LANES_MASKED_ACCESS));
}

/* The third scalar of a masked load says whether all its lanes are in range. */
Node *vector_load(VectorCall *c) {
  Lanes l = c->lanes, bytes = lanes_of(l, TYPE_BYTE);
  Node *mask = c->mask && !ir_is_value(c->scalars[2], 1) ? c->mask : NULL;
  if (!can_access(c, mask)) return NULL;
  if (c->species.kind == SPECIES_MASK) {
    Node *booleans = put(l.at, new_access(c, bytes, NULL, NULL));
    return lanes_convert(bytes, l.type,
                         lanes_compare(bytes, IF_NOT_EQUAL, booleans, lanes_constant(l, 0)));
  }
  Node *vector = put(l.at, new_access(c, l, NULL, mask));
  return c->mask && !mask ? lanes_bitwise(l, ARITH_AND, c->mask, vector) : vector;
}

Node *vector_store(VectorCall *c) {
  Lanes l = c->lanes;
  Node *value = c->operands[0];
  if (c->species.kind == SPECIES_MASK) {
    value = lanes_negate(lanes_of(l, TYPE_BYTE), lanes_convert(l, TYPE_BYTE, value));
    l.type = TYPE_BYTE;
  }
  return value && can_access(c, c->mask) ? put(l.at, new_access(c, l, value, c->mask)) : NULL;
}

/* ---- By a vector of indices, which are all within the array ---- */

static bool has_index_for_each_lane(const VectorCall *c) {
  return c->index.lane == TYPE_INT && c->index.lane_count >= c->lanes.count &&
         ir_is_value(c->scalars[1], sizeof(Array));
}

static Access access_of_lanes(Lanes l) {
  Access access = access_of_elements(l.type);
  access.is_raw = true;
  return access;
}

Node *vector_gather(VectorCall *c) {
  Lanes l = c->lanes;
  if (!has_index_for_each_lane(c) || !lanes_have(integer_lanes(l), LANES_GATHER)) return NULL;
  Node *mask = lanes_padded(l, c->mask ?: lanes_constant(l, -1));
  Node *node = IR_NODE(c->b->graph, IR_LOAD, TYPE_VECTOR, c->scalars[0], c->indices, mask);
  node->access = access_of_lanes(l);
  node->access.type = TYPE_VECTOR;
  node->access.vector_shift = node->access.shift;
  node->access.is_ordered = true;
  return put(l.at, node);
}

/* The lanes are stored one by one, in order. */
Node *vector_scatter(VectorCall *c) {
  Lanes l = c->lanes;
  if (c->mask || !c->operands[0] || !has_index_for_each_lane(c)) return NULL;
  for (uint32_t i = 0; i < l.count; i++) {
    Node *index = lanes_extract(lanes_of(l, TYPE_INT), c->indices, i);
    put_store(l.at, c->scalars[0], index, access_of_lanes(l), lanes_extract(l, c->operands[0], i));
  }
  return c->scalars[0];
}
