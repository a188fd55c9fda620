/* Assigns the frame's spill slots, and keeps the pool of floating constants. A value gets a slot
 * when it first needs one, and values whose live ranges are apart share one. */
#include "jit/backend/generator.h"

enum { MAX_SHARING_PHIS = 32 };

static Mutex literals_lock = MUTEX(CODE_TABLES);
static Map literals;

Address literal(int64_t bits) {
  mutex_lock(&literals_lock);
  /* A map's keys are short, so constants with the same hash take the keys that follow it. */
  MetaRef key = (MetaRef)((uint64_t)bits * 0x9e3779b97f4a7c15 >> 34) + 1;
  int64_t *cell = NULL;
  while ((cell = map_get(&literals, meta_address(key))) && *cell != bits) key++;
  if (!cell) {
    cell = meta_copy(&immortal_arena, &bits, sizeof bits);
    map_put(&literals, &immortal_arena, meta_address(key), cell);
  }
  mutex_unlock(&literals_lock);
  return at_fixed(cell);
}

/* Each heads a list of phis. SSA values overlap only if one is live where the other is born. */
static bool can_share(const Generator *g, const Node *first, const Node *second) {
  uint32_t pair_count = 0;
  for (const Node *a = first; a; a = variable(g, a)->peer) {
    for (const Node *b = second; b; b = variable(g, b)->peer) {
      if (a->block == b->block || is_live_in(g, a, b->block) || is_live_in(g, b, a->block) ||
          ++pair_count > MAX_SHARING_PHIS * MAX_SHARING_PHIS)
        return false;
    }
  }
  return true;
}

static void try_sharing(Generator *g, const Node *first, const Node *second) {
  if (first == second || !can_share(g, first, second)) return;
  Variable *last = variable(g, second);
  for (last->leader = first; last->peer; last->leader = first) last = variable(g, last->peer);
  last->peer = variable(g, first)->peer;
  variable(g, first)->peer = second;
}

void share_spill_slots(Generator *g) {
  for (uint32_t i = 0; i < g->order.count; i++) {
    FOR_EACH_PHI(phi, g->order.items[i]) {
      for (uint32_t j = 0; j < phi->input_count; j++) {
        Node *input = phi->inputs[j];
        if (input->op == IR_PHI) try_sharing(g, slot_owner(g, phi), slot_owner(g, input));
      }
    }
  }
}

/* A use inside a loop that the value was born outside keeps it to the loop's end. A phi is written
 * at the ends of its predecessors. */
static void cover(const Generator *g, const Node *value, Span *span) {
  const Variable *v = variable(g, value);
  span->start = MIN(span->start, v->position);
  span->end = MAX(span->end, v->end);
  for (uint32_t i = 0; i < g->graph->loops.count; i++) {
    const Loop *loop = g->graph->loops.items[i];
    uint32_t start = plan_of(g, loop->header)->start;
    if (v->position < start && v->end >= start)
      span->end = MAX(span->end, plan_of(g, loop->last)->end);
  }
  for (uint32_t i = 0; value->op == IR_PHI && i < value->input_count; i++) {
    uint32_t position = plan_of(g, value->block->predecessors.items[i])->end;
    *span = (Span){MIN(span->start, position), MAX(span->end, position)};
  }
}

static bool is_free_in(const Generator *g, uint32_t index, Span span) {
  return index >= g->slots.count || g->slots.items[index].start > span.end ||
         g->slots.items[index].end < span.start;
}

/* A vector takes several words in a row. */
static int32_t take_slot(Generator *g, Type type, Span span) {
  uint32_t count = type == TYPE_VECTOR ? masm_vector_unit()->size_bytes / WORD_BYTES : 1, end = 0;
  for (uint32_t found = 0; found < count; end++) found = is_free_in(g, end, span) ? found + 1 : 0;
  for (uint32_t index = end - count; index < end; index++) {
    if (index == g->slots.count) LIST_PUSH(g->arena, &g->slots, span);
    Span *slot = &g->slots.items[index];
    *slot = (Span){MIN(slot->start, span.start), MAX(slot->end, span.end)};
  }
  return -(int32_t)(g->reserved_bytes + WORD_BYTES * end);
}

Address spare_slot(Generator *g) {
  Type widest = g->graph->has_vectors ? TYPE_VECTOR : TYPE_WORD;
  if (!g->spare_slot) g->spare_slot = take_slot(g, widest, (Span){0, UINT32_MAX});
  return at(target.fp, g->spare_slot);
}

static Operand rematerialize(const Node *value) {
  if (value->op == IR_OBJECT) { /* a constant object; a `fixed` one never moves */
    return value->object.fixed ? constant((int64_t)value->object.fixed)
                               : in_memory(at_fixed(value->object.handle));
  }
  if (!type_is_floating(value->type) || value->bits == 0) return constant(value->bits);
  return in_memory(literal(constant_image(value)));
}

Operand spill_location(Generator *g, Node *value) {
  if (is_rematerialized(value)) return rematerialize(value); /* a constant needs no slot */
  const Node *leader = slot_owner(g, value); /* itself, or the first phi that shares its slot */
  Variable *v = variable(g, leader);
  if (!v->spill_offset) {
    Span span = {UINT32_MAX, 0};
    for (const Node *member = leader; member; member = variable(g, member)->peer)
      cover(g, member, &span);
    v->spill_offset = take_slot(g, value->type, span);
  }
  return in_memory(at(target.fp, v->spill_offset));
}
