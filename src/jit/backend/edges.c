/* Register allocation between blocks: where values are when a block starts (its `entry`), and the
 * moves that get them there. A value in a register is "stored" if its spill slot has it too. */
#include "jit/backend/generator.h"

/* A call, or the uses of a value, count in a loop if they come in this share of its iterations. */
#define COMMON_SHARE 0.3F

/* The registers that a block is assumed to need beyond the values that are live at its start. */
enum { WORKING_REGS = 2 };

/* ---- Parallel moves ---- */

static bool same_place(Operand a, Operand b) {
  if (a.kind != b.kind || a.kind == OPERAND_CONSTANT) return false;
  return a.kind == OPERAND_REG
             ? a.reg == b.reg
             : a.address.base == b.address.base && a.address.offset == b.address.offset;
}

static bool is_read(const Move *moves, uint32_t count, Operand place) {
  for (uint32_t i = 0; i < count; i++) {
    if (same_place(moves[i].from, place)) return true;
  }
  return false;
}

void emit_move(Masm *m, Move move) {
  if (move.type == TYPE_VECTOR) {
    masm_vector_unit()->move(m, move.to, move.from);
  } else if (move.to.kind == OPERAND_REG) {
    masm_move(m, move.type, move.to.reg, move.from);
  } else {
    masm_store(m, move.type, move.to.address, move.from);
  }
}

void emit_parallel_moves(Generator *g, Move *moves, uint32_t count, RegSet spoilable) {
  for (uint32_t i = 0; i < count; i++) {
    if (moves[i].to.kind == OPERAND_REG) spoilable &= ~reg_bit(moves[i].to.reg);
  }
  while (count > 0) {
    uint32_t count_before = count;
    for (uint32_t i = count; i-- > 0;) {
      bool is_needed = !same_place(moves[i].to, moves[i].from);
      if (is_needed && is_read(moves, count, moves[i].to)) continue;
      if (is_needed) emit_move(masm_of(g), moves[i]);
      moves[i] = moves[--count];
    }
    if (count < count_before) continue;
    /* Only cycles are left, so nothing reads a register that nothing writes. */
    RegSet free = spoilable & regs_for(g, moves->type);
    Operand spare = free ? in_reg(reg_set_first(free)) : in_memory(spare_slot(g));
    emit_move(masm_of(g), (Move){moves->type, spare, moves->from});
    moves->from = spare;
  }
}

/* ---- Register states at the starts of blocks ---- */

static void place(Generator *g, RegisterState *registers, Reg reg, Node *value, bool is_stored) {
  registers->values[reg] = value;
  registers->occupied |= reg_bit(reg);
  if (is_stored) registers->stored |= reg_bit(reg);
  if (value->op == IR_PHI || is_stored) variable(g, value)->preferred = reg;
}

static bool is_stored_now(const Generator *g, Reg reg) {
  return (g->now.stored & reg_bit(reg)) != 0;
}

static RegisterState *new_entry(Generator *g, const IrBlock *block) {
  return plan_of(g, block)->entry = ARENA_NEW(g->arena, RegisterState, 1);
}

/* A value that is spilled, and wants no register again, is not worth reloading on other edges. */
static void keep_live_values(Generator *g, const IrBlock *block, RegisterState *entry) {
  uint32_t start = plan_of(g, block->loop ? block->loop->header : block)->start;
  FOR_EACH_REG(reg, g->now.occupied) {
    Node *value = g->now.values[reg];
    bool is_stored = is_stored_now(g, (Reg)reg);
    if (!is_live_in(g, value, block)) continue;
    if (is_stored && block->predecessors.count > 1 && !next_use(g, value, start)) continue;
    entry->values[reg] = value;
    entry->occupied |= reg_bit((Reg)reg);
    if (is_stored) entry->stored |= reg_bit((Reg)reg);
  }
}

void inherit_registers(Generator *g, IrBlock *block) {
  keep_live_values(g, block, new_entry(g, block));
}

static bool try_reg(Generator *g, RegisterState *entry, Reg reg, Node *value, bool is_stored) {
  if (reg == NO_REG || (entry->occupied & reg_bit(reg))) return false;
  place(g, entry, reg, value, is_stored);
  return true;
}

static void place_anywhere(Generator *g, RegisterState *entry, Node *value, bool is_stored) {
  RegSet free = regs_for(g, value->type) & ~entry->occupied;
  if (free && !try_reg(g, entry, wanted_reg(g, value), value, is_stored))
    place(g, entry, reg_set_first(free), value, is_stored);
}

static bool is_in(const Generator *g, const RegisterState *registers, const Node *value) {
  Reg reg = variable(g, value)->preferred;
  return reg != NO_REG && registers->values[reg] == value;
}

/* Everything stays where it is, and a phi takes over from its input where it can. */
static void plan_as_it_is(Generator *g, uint32_t index, const IrBlock *block,
                          RegisterState *entry) {
  keep_live_values(g, block, entry);
  FOR_EACH_PHI(phi, block) try_reg(g, entry, variable(g, phi->inputs[index])->reg, phi, false);
  FOR_EACH_PHI(phi, block) {
    const Node *input = phi->inputs[index];
    bool is_spilled = /* it is in memory, in a spill slot that the phi shares */
        variable(g, input)->reg == NO_REG && slot_owner(g, phi) == slot_owner(g, input);
    bool is_header = ir_is_header(block);
    if (!is_in(g, entry, phi) && (is_header || !is_spilled)) place_anywhere(g, entry, phi, false);
  }
}

/* ---- Loops ---- */

typedef struct Candidate {
  Node *value;
  Node *source; /* the value that it has on entry to the loop */
  float weight;
} Candidate;

typedef struct LoopPressure {
  uint32_t start;
  uint32_t first_call; /* the first common call, or the end: no register lasts beyond it */
  bool has_common_call;
  bool is_crowded; /* it may need more registers than there are */
} LoopPressure;

static bool is_crowded(const Generator *g, const IrBlock *block) {
  uint32_t counts[2] = {WORKING_REGS, WORKING_REGS};
  const uint64_t *live = plan_of(g, block)->live_in;
  for (uint32_t i = 0; i < g->set_words; i++) {
    if (!live[i]) continue;
    counts[0] += (uint32_t)__builtin_popcountll(live[i] & ~g->floatings[i]);
    counts[1] += (uint32_t)__builtin_popcountll(live[i] & g->floatings[i]);
  }
  FOR_EACH_PHI(phi, block) counts[needs_float_reg(phi->type)]++;
  /* A long block may have many values of its own. */
  uint32_t own = MIN((plan_of(g, block)->end - plan_of(g, block)->start) / 8, 6U);
  return counts[0] + own > (uint32_t)__builtin_popcountll(regs_for(g, TYPE_WORD)) ||
         counts[1] + own > (uint32_t)__builtin_popcountll(regs_for(g, TYPE_DOUBLE));
}

static uint32_t first_call_in(const Generator *g, const IrBlock *block) {
  const Node *node = block->first;
  while (!is_call(node)) node = node->next;
  return variable(g, node)->position;
}

static LoopPressure measure_pressure(const Generator *g, const Loop *loop) {
  LoopPressure pressure = {plan_of(g, loop->header)->start, plan_of(g, loop->last)->end, false,
                           false};
  float call_frequency = 0;
  for (uint32_t id = loop->header->id; id <= loop->last->id && !pressure.has_common_call; id++) {
    const IrBlock *block = g->graph->blocks.items[id];
    if (block->is_cold) continue;
    pressure.is_crowded |= is_crowded(g, block);
    if (g->plans[id].has_call) call_frequency += block->frequency;
    pressure.has_common_call = call_frequency > COMMON_SHARE * loop->header->frequency;
    if (pressure.has_common_call) pressure.first_call = first_call_in(g, block);
  }
  return pressure;
}

/* The loads that a register would save. A phi in memory costs a store as well. */
static float weigh(const Generator *g, const Node *value, const LoopPressure *pressure,
                   const IrBlock *header) {
  float weight = 0;
  const Use *use = next_use(g, value, pressure->start);
  for (; use && use->position <= pressure->first_call; use = use->next)
    weight += MIN(use->frequency, header->frequency);
  return value->block == header ? 3 * weight : weight;
}

static int by_falling_weight(const void *a, const void *b) {
  const Candidate *left = a;
  const Candidate *right = b;
  if (left->weight != right->weight) return left->weight < right->weight ? 1 : -1;
  return left->value->id < right->value->id ? -1 : 1;
}

typedef LIST(Candidate) CandidateList;

static CandidateList rank_candidates(Generator *g, const IrBlock *header,
                                     const LoopPressure *pressure) {
  CandidateList list = {0};
  const uint64_t *live = plan_of(g, header)->live_in;
  for (uint32_t i = 0; i < g->set_words; i++) {
    for (uint64_t word = live[i]; word; word &= word - 1) {
      Node *value = g->values.items[64 * i + (uint32_t)__builtin_ctzll(word)];
      LIST_PUSH(g->arena, &list, (Candidate){value, value, weigh(g, value, pressure, header)});
    }
  }
  FOR_EACH_PHI(phi, header) {
    LIST_PUSH(g->arena, &list, (Candidate){phi, phi->inputs[0], weigh(g, phi, pressure, header)});
  }
  if (list.count) qsort(list.items, list.count, sizeof(Candidate), by_falling_weight);
  return list;
}

/* Keeps the heaviest general and floating candidates that fit, if they weigh enough at all. */
static void shortlist(const Generator *g, CandidateList *list, float least_weight) {
  int free_counts[2] = {__builtin_popcountll(regs_for(g, TYPE_WORD)) - WORKING_REGS,
                        __builtin_popcountll(regs_for(g, TYPE_DOUBLE)) - WORKING_REGS};
  uint32_t count = 0;
  for (uint32_t i = 0; i < list->count; i++) {
    Candidate candidate = list->items[i];
    if (candidate.weight > least_weight &&
        free_counts[needs_float_reg(candidate.value->type)]-- > 0)
      list->items[count++] = candidate;
  }
  list->count = count;
}

/* If the loop may take a register from an invariant, that is stored beforehand, once. */
static void plan_loop(Generator *g, const IrBlock *header, RegisterState *entry) {
  LoopPressure pressure = measure_pressure(g, header->loop);
  bool is_tight = pressure.is_crowded || pressure.has_common_call;
  if (!is_tight) plan_as_it_is(g, 0, header, entry);
  CandidateList list = rank_candidates(g, header, &pressure);
  shortlist(g, &list, is_tight ? COMMON_SHARE * header->frequency : 0);
  for (uint32_t i = 0; i < list.count; i++) {
    Candidate *candidate = &list.items[i];
    bool is_invariant = candidate->value == candidate->source;
    Reg reg = variable(g, candidate->source)->reg;
    bool is_placed =
        is_tight ? try_reg(g, entry, reg, candidate->value, is_invariant)
                 : !is_invariant || (reg != NO_REG && entry->values[reg] == candidate->value);
    if (is_placed) candidate->value = NULL;
  }
  for (uint32_t i = 0; i < list.count; i++) {
    Candidate candidate = list.items[i];
    if (candidate.value)
      place_anywhere(g, entry, candidate.value, candidate.value == candidate.source);
  }
}

void plan_entry(Generator *g, const IrBlock *from, IrBlock *block) {
  RegisterState *entry = new_entry(g, block);
  if (ir_is_header(block)) {
    plan_loop(g, block, entry);
  } else {
    plan_as_it_is(g, ir_predecessor_index(block, from), block, entry);
  }
}

/* ---- Edges ---- */

static void add_move(Generator *g, MoveList *moves, Operand to, Node *value) {
  Operand from = locate(g, value);
  if (!same_place(to, from)) LIST_PUSH(g->arena, moves, (Move){value->type, to, from});
}

/* Whether the value must be in its spill slot: it need not if it is to be only in a register. */
static bool wants_spilled(const RegisterState *registers, const Node *value) {
  FOR_EACH_REG(reg, registers->occupied & ~registers->stored) {
    if (registers->values[reg] == value) return false;
  }
  return true;
}

MoveList edge_moves(Generator *g, const IrBlock *from) {
  const IrBlock *block = from->successors.items[0];
  const RegisterState *entry = plan_of(g, block)->entry;
  uint32_t index = ir_predecessor_index(block, from);
  MoveList moves = {0};
  FOR_EACH_REG(reg, entry->occupied) {
    Node *value = entry->values[reg];
    bool is_own_phi = value->op == IR_PHI && value->block == block;
    add_move(g, &moves, in_reg((Reg)reg), is_own_phi ? value->inputs[index] : value);
  }
  FOR_EACH_REG(reg, g->now.occupied & ~g->now.stored) {
    Node *value = g->now.values[reg];
    if (is_live_in(g, value, block) && wants_spilled(entry, value))
      add_move(g, &moves, spill_location(g, value), value);
  }
  FOR_EACH_PHI(phi, block) {
    Node *input = phi->inputs[index];
    Reg reg = variable(g, input)->reg;
    bool is_there =
        reg != NO_REG && is_stored_now(g, reg) && slot_owner(g, phi) == slot_owner(g, input);
    if (!is_there && wants_spilled(entry, phi)) add_move(g, &moves, spill_location(g, phi), input);
  }
  return moves;
}

void emit_edge(Generator *g, const IrBlock *from) {
  IrBlock *block = from->successors.items[0];
  if (!plan_of(g, block)->entry) plan_entry(g, from, block);
  MoveList moves = edge_moves(g, from);
  emit_parallel_moves(g, moves.items, moves.count, ~plan_of(g, block)->entry->occupied);
  jump_to_block(g, block);
}
