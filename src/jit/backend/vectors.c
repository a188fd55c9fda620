/* The back end's code for vectors that are values of the graph. */
#include "jit/backend/generator.h"
#include "jit/opt/vectors/species.h"

void emit_lane_work(Masm *m, const Node *node, Reg to, const Operand *inputs) {
  const VectorUnit *unit = masm_vector_unit();
  LaneWork work = node->lanes;
  switch (work.op) {
  case LANES_LITERAL: unit->move(m, in_reg(to), in_memory(at(NO_REG, work.literal))); break;
  case LANES_BROADCAST:
    unit->broadcast(m, work.type, to,
                    inputs[0].kind == OPERAND_CONSTANT ? in_memory(literal(inputs[0].constant))
                                                       : inputs[0]);
    break;
  case LANES_BLEND:
    unit->blend(m, work.type, to, inputs[0].reg, inputs[1].reg, inputs[2].reg);
    break;
  case LANES_MULTIPLY_ADD:
    unit->multiply_add(m, work.type, to, inputs[0].reg, inputs[1].reg, inputs[2].reg);
    break;
  default:
    unit->compute(m, work.op, work.type, to, inputs[0].reg,
                  node->input_count > 1 ? inputs[1] : constant(work.operand));
  }
}

void emit_vector(Generator *g, Node *node) {
  Operand inputs[3] = {0};
  Reg reused = NO_REG; /* the last that dies, which is best for an addend */
  for (uint32_t i = 0; i < node->input_count; i++) {
    Node *input = node->inputs[i];
    bool needs_reg = input->type == TYPE_VECTOR && (i == 0 || node->input_count == 3);
    inputs[i] = needs_reg ? in_reg(use_reg(g, input)) : use_operand(g, input);
    if (needs_reg && dies_here(g, input)) reused = inputs[i].reg;
  }
  emit_lane_work(masm_of(g), node, take_result(g, reused), inputs);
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
  masm_vector_unit()->transfer(m, true, species_payload_bytes(species), to,
                               at(array, sizeof(Array)));
  if (species.kind == SPECIES_MASK) make_mask(m, species.lane, to, temp);
}

void emit_vector_access(Masm *m, const Node *access, Reg reg, Address address, Reg mask) {
  const VectorUnit *unit = masm_vector_unit();
  bool is_load = access->op == IR_LOAD;
  uint32_t shift = access->access.vector_shift;
  if (mask == NO_REG) {
    unit->transfer(m, is_load, 1U << shift, reg, address);
  } else if (address.index != NO_REG && reg_is_float(address.index)) {
    unit->gather(m, integer_of_size(shift), reg, address, mask);
  } else {
    unit->transfer_masked(m, is_load, integer_of_size(shift), reg, address, mask);
  }
}

void leave_vectors(Generator *g) {
  if (g->graph->has_vectors) masm_vector_unit()->finish(masm_of(g));
}
