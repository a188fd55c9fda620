/* Register allocation inside a block: giving each node its operands, temps and result, and evicting
 * the value whose next use is furthest away. A position is a node's number in the graph's order. */
#include "jit/backend/generator.h"

enum { MAX_PHI_CHAIN = 4 };
/* Distances, in positions, of a use that comes only after the current loop, and of none. */
enum { BEYOND_LOOP = 1 << 22, NEVER = 1 << 28 };

static RegSet bit_or_none(Reg reg) { return reg == NO_REG ? 0 : reg_bit(reg); }
static uint32_t position_now(const Generator *g) { return variable(g, g->node)->position; }

const Use *next_use(const Generator *g, const Node *value, uint32_t position) {
  const Use *use = variable(g, value)->uses;
  while (use && use->position < position) use = use->next;
  return use;
}

/* The distance to the value's next use, in the graph's order or around the current loop. */
static uint32_t distance_to_use(const Generator *g, const Node *value) {
  const Variable *v = variable(g, value);
  uint32_t position = position_now(g);
  const Use *use = next_use(g, value, position + 1);
  uint32_t distance = use ? use->position - position : NEVER;
  const Loop *loop = g->block->loop;
  if (!loop) return distance;
  uint32_t start = plan_of(g, loop->header)->start;
  uint32_t end = plan_of(g, loop->last)->end;
  if (use && use->position <= end) return distance;
  /* A value that goes around the loop through a phi is next used where the phi is. */
  bool is_invariant = v->position < start;
  const Node *around = is_invariant ? value : v->phi;
  const Use *again = around ? next_use(g, around, start) : NULL;
  if (again && again->position <= end) return end - position + again->position - start;
  return distance + BEYOND_LOOP;
}

Reg wanted_reg(const Generator *g, const Node *value) {
  const Variable *v = variable(g, value);
  const Node *phi = v->phi; /* a phi that the value flows into */
  for (uint32_t i = 0; phi && i < MAX_PHI_CHAIN; i++, phi = variable(g, phi)->phi) {
    const RegisterState *entry = plan_of(g, phi->block)->entry;
    Reg reg = variable(g, phi)->preferred;
    if (entry && reg != NO_REG && entry->values[reg] == phi) return reg;
  }
  return v->preferred;
}

static void occupy(Generator *g, Reg reg, Node *value, bool is_stored) {
  g->now.values[reg] = value;
  g->now.occupied |= reg_bit(reg);
  if (is_stored) g->now.stored |= reg_bit(reg);
  variable(g, value)->reg = reg;
}

static void vacate(Generator *g, Reg reg) {
  variable(g, g->now.values[reg])->reg = NO_REG;
  g->now.values[reg] = NULL;
  g->now.occupied &= ~reg_bit(reg);
  g->now.stored &= ~reg_bit(reg);
}

static void store(Generator *g, Reg reg) {
  if (g->now.stored & reg_bit(reg)) return; /* its spill slot has the value already */
  Node *value = g->now.values[reg];
  emit_move(masm_of(g), (Move){value->type, spill_location(g, value), in_reg(reg)});
  g->now.stored |= reg_bit(reg);
}

/* Takes the register of the value that is needed last, with a bias to those that need no store. */
static Reg evict(Generator *g, RegSet candidates) {
  ASSERT(candidates, "%s needs too many registers", ir_operations[g->node->op].name);
  Reg best = reg_set_first(candidates);
  uint64_t best_score = 0;
  FOR_EACH_REG(reg, candidates) {
    const Node *value = g->now.values[reg];
    uint64_t score = is_rematerialized(value) ? NEVER : distance_to_use(g, value) + 1;
    if (g->now.stored & reg_bit(reg)) score *= 2;
    if (score > best_score) {
      best = (Reg)reg;
      best_score = score;
    }
  }
  store(g, best);
  vacate(g, best);
  return best;
}

static RegSet free_regs(const Generator *g, Type type) {
  return regs_for(g, type) & ~(g->now.occupied | g->in_use);
}

/* Leaves alone, if it can, the registers that the loop's next iteration expects something in. */
static Reg pick_free(const Generator *g, RegSet free) {
  const Loop *loop = g->block->loop;
  RegSet unclaimed = loop ? free & ~plan_of(g, loop->header)->entry->occupied : free;
  return reg_set_first(unclaimed ? unclaimed : free);
}

static Reg hold(Generator *g, Reg reg) {
  g->in_use |= reg_bit(reg);
  masm_of(g)->live = g->now.occupied | g->in_use;
  return reg;
}

static Reg take(Generator *g, Type type, Reg wanted) {
  RegSet free = free_regs(g, type);
  if (free & bit_or_none(wanted)) return hold(g, wanted);
  return hold(g, free ? pick_free(g, free) : evict(g, regs_for(g, type) & ~g->in_use));
}

Operand locate(Generator *g, Node *value) {
  Reg reg = variable(g, value)->reg;
  return reg != NO_REG ? in_reg(reg) : spill_location(g, value);
}

Reg use_reg(Generator *g, Node *value) {
  Reg reg = variable(g, value)->reg;
  if (reg != NO_REG) return hold(g, reg);
  reg = take(g, value->type, wanted_reg(g, value));
  emit_move(masm_of(g), (Move){value->type, in_reg(reg), spill_location(g, value)});
  occupy(g, reg, value, true);
  return reg;
}

Operand use_direct(Generator *g, Node *value) {
  return ir_is_constant(value) ? constant(value->bits) : in_reg(use_reg(g, value));
}

Operand use_any(Generator *g, Node *value) {
  if (variable(g, value)->reg != NO_REG) return in_reg(use_reg(g, value));
  Operand place = spill_location(g, value);
  if (place.kind == OPERAND_CONSTANT || is_rematerialized(value) || !free_regs(g, value->type))
    return place;
  const Use *use = next_use(g, value, position_now(g) + 1);
  return use && use->position <= plan_of(g, g->block)->end ? in_reg(use_reg(g, value)) : place;
}

Reg take_temp(Generator *g, Type type) { return take(g, type, NO_REG); }

/* The current node's last_uses are the last of the list. */
static const LastUse *last_use_at(const Generator *g, uint32_t index) {
  if (index >= g->last_uses.count) return NULL;
  const LastUse *last_use = &g->last_uses.items[g->last_uses.count - 1 - index];
  return last_use->user == g->node ? last_use : NULL;
}

static RegSet dying_regs(const Generator *g, bool even_late) { /* a late use is by a frame state */
  RegSet set = 0;
  const LastUse *last_use = NULL;
  for (uint32_t i = 0; (last_use = last_use_at(g, i)); i++) {
    if (even_late || !last_use->is_late) set |= bit_or_none(variable(g, last_use->value)->reg);
  }
  return set;
}

bool dies_here(const Generator *g, const Node *value) {
  return (dying_regs(g, false) & bit_or_none(variable(g, value)->reg)) != 0;
}

static Reg choose_result(Generator *g, RegSet dying, Reg reused) {
  Type type = g->node->type;
  Reg wanted = wanted_reg(g, g->node);
  RegSet free = free_regs(g, type);
  dying &= regs_for(g, type);
  if ((free | dying) & bit_or_none(wanted)) return g->result = hold(g, wanted);
  if (dying & bit_or_none(reused)) return g->result = hold(g, reused);
  if (dying && !free) return g->result = hold(g, reg_set_first(dying));
  return g->result = take(g, type, NO_REG);
}

Reg take_result(Generator *g, Reg reused) { return choose_result(g, dying_regs(g, false), reused); }
Reg take_loaded_result(Generator *g) { return choose_result(g, dying_regs(g, true), NO_REG); }
Reg take_fresh_result(Generator *g) { return choose_result(g, 0, NO_REG); }

void store_for_call(Generator *g, RegSet preserved) {
  FOR_EACH_REG(reg, g->now.occupied & ~(preserved | dying_regs(g, false))) store(g, (Reg)reg);
}

RegSet vector_regs(const Generator *g) {
  RegSet set = 0;
  FOR_EACH_REG(reg, g->graph->has_vectors ? g->now.occupied : 0) {
    if (g->now.values[reg]->type == TYPE_VECTOR) set |= reg_bit((Reg)reg);
  }
  return set;
}

void store_vectors(Generator *g) { FOR_EACH_REG(reg, vector_regs(g)) store(g, (Reg)reg); }

static void forget(Generator *g, const Node *value) {
  const Variable *v = variable(g, value);
  if (v->reg != NO_REG) vacate(g, v->reg);
  if (!is_rematerialized(value)) set_remove(g->live, v->bit); /* a constant has no bit */
}

void clobber_for_call(Generator *g, RegSet preserved) {
  const LastUse *last_use = NULL;
  for (uint32_t i = 0; (last_use = last_use_at(g, i)); i++) {
    if (!last_use->is_late) forget(g, last_use->value);
  }
  FOR_EACH_REG(reg, g->now.occupied & ~preserved) vacate(g, (Reg)reg);
}

void adopt_registers(Generator *g, const RegisterState *registers) {
  FOR_EACH_REG(reg, g->now.occupied) vacate(g, (Reg)reg);
  FOR_EACH_REG(reg, registers->occupied) {
    occupy(g, (Reg)reg, registers->values[reg], (registers->stored & reg_bit((Reg)reg)) != 0);
  }
}

void end_node(Generator *g) {
  Node *node = g->node;
  bool is_unused = false;
  for (const LastUse *last_use = NULL; (last_use = last_use_at(g, 0)); g->last_uses.count--) {
    is_unused |= last_use->value == node;
    forget(g, last_use->value);
  }
  if (node->type != TYPE_VOID && !is_unused) {
    set_add(g->live, variable(g, node)->bit);
    if (g->result != NO_REG) occupy(g, g->result, node, false);
  }
  g->in_use = 0;
  g->result = NO_REG;
}
