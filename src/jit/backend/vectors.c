/* The back end's code for vectors that are values of the graph. */
#include "jit/backend/generator.h"
#include "jit/opt/vectors/species.h"

static void emit_broadcast(Generator *g, const Node *node) {
  Node *scalar = node->inputs[0];
  Operand from = ir_is_constant(scalar) ? in_memory(literal(scalar->bits)) : use_any(g, scalar);
  masm_vector_unit()->broadcast(masm_of(g), node->lanes.type, take_result(g, NO_REG), from);
}

static void emit_ternary(Generator *g, const Node *node) {
  const VectorUnit *unit = masm_vector_unit();
  Reg first = use_reg(g, node->inputs[0]);
  Reg second = use_reg(g, node->inputs[1]);
  Reg third = use_reg(g, node->inputs[2]);
  Reg to = take_result(g, dies_here(g, node->inputs[2]) ? third : first);
  if (node->lanes.op == LANES_BLEND) {
    unit->values->blend(masm_of(g), to, first, second, third);
  } else {
    unit->multiply_add(masm_of(g), node->lanes.type, to, first, second, third);
  }
}

static void emit_computation(Generator *g, const Node *node) {
  const VectorUnit *unit = masm_vector_unit();
  LaneWork work = node->lanes;
  Reg left = use_reg(g, node->inputs[0]);
  Operand right = node->input_count > 1 ? use_operand(g, node->inputs[1]) : constant(work.operand);
  Reg to = take_result(g, left);
  if (work.op == LANES_CONVERT) {
    unit->mixed->convert(masm_of(g), work.type, to, work.operand, left);
  } else {
    unit->compute(masm_of(g), work.op, work.type, to, left, right);
  }
}

void emit_vector(Generator *g, Node *node) {
  switch (node->lanes.op) {
  case LANES_LITERAL:
    emit_vector_move(masm_of(g), (Move){TYPE_VECTOR, in_reg(take_result(g, NO_REG)),
                                        in_memory(at(NO_REG, node->lanes.literal))});
    break;
  case LANES_BROADCAST: emit_broadcast(g, node); break;
  case LANES_BLEND:
  case LANES_MULTIPLY_ADD: emit_ternary(g, node); break;
  default: emit_computation(g, node);
  }
}

/* Each boolean becomes a lane of 0 or -1. */
static void make_mask(Masm *m, Type type, Reg reg, Reg zero) {
  const VectorUnit *unit = masm_vector_unit();
  unit->compute(m, ARITH_XOR, TYPE_BYTE, zero, zero, in_reg(zero));
  unit->compute(m, ARITH_SUBTRACT, TYPE_BYTE, reg, zero, in_reg(reg));
  if (type != TYPE_BYTE) unit->compute(m, LANES_WIDEN, type, reg, reg, constant(TYPE_BYTE));
}

void emit_unboxing(Generator *g, Node *node) {
  Masm *m = masm_of(g);
  Species species = species_of(node->vector_class);
  Reg object = use_reg(g, node->inputs[0]);
  Reg array = take_temp(g, TYPE_WORD);
  Reg temp = species.kind == SPECIES_MASK ? take_temp(g, TYPE_VECTOR) : NO_REG;
  Reg to = take_fresh_result(g);
  masm_load_ref(m, array, at(object, species_payload(species)->offset));
  masm_vector_unit()->mixed->transfer(m, true, species_payload_bytes(species), to,
                                      at(array, sizeof(Array)));
  if (species.kind == SPECIES_MASK) make_mask(m, species.lane, to, temp);
}

void emit_vector_access(Masm *m, const Node *access, Reg reg, Address address, Reg mask) {
  const VectorUnit *unit = masm_vector_unit();
  bool is_load = access->op == IR_LOAD;
  uint32_t shift = access->access.vector_shift;
  if (mask == NO_REG) {
    unit->mixed->transfer(m, is_load, 1U << shift, reg, address);
  } else if (address.index != NO_REG && reg_is_float(address.index)) {
    unit->values->gather(m, integer_of_size(shift), reg, address, mask);
  } else {
    unit->values->transfer_masked(m, is_load, integer_of_size(shift), reg, address, mask);
  }
}

void emit_vector_move(Masm *m, Move move) {
  const VectorUnit *unit = masm_vector_unit();
  if (move.to.kind == OPERAND_REG || move.from.kind == OPERAND_REG) {
    unit->values->move(m, move.to, move.from);
    return;
  }
  for (uint32_t i = 0; i < unit->size_bytes / WORD_BYTES; i++) { /* no register need be free */
    masm_store(m, TYPE_WORD, move.to.address, move.from);
    move.to.address.offset += WORD_BYTES;
    move.from.address.offset += WORD_BYTES;
  }
}

void leave_vectors(Generator *g) {
  if (g->graph->has_vectors) masm_vector_unit()->finish(masm_of(g));
}
