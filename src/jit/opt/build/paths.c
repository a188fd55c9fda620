/* Builds the graph's control flow: forks, joins with their phis, and loops. A Path is an open end
 * of control that waits to be joined with others, and `b->at` is where the next node goes. */
#include "jit/opt/build/builder.h"
#include "jit/opt/vectors/species.h"
#include "jit/profile/history.h"

IrBlock *new_successor(Builder *b, float probability) {
  IrBlock *from = b->at.block, *block = ir_new_block(b->graph);
  block->frequency = from->frequency * probability;
  block->is_dead = from->is_dead;
  ir_add_edge(b->graph, from, block);
  ir_set_dominator(block, from);
  return block;
}

Node *end_block(Builder *b, Operation op, Node *input) {
  Node *node = ir_new(b->graph, op, TYPE_VOID, op == IR_BRANCH ? 2 : input != NULL);
  if (input) node->inputs[0] = input;
  put_as_is(&b->at, node);
  b->at.block = NULL;
  return node;
}

void enter_dead_block(Builder *b, IrBlock *after) {
  b->at.block = ir_new_block(b->graph);
  b->at.block->is_dead = true;
  ir_set_dominator(b->at.block, after);
}

Fork fork_on(Builder *b, Predicate p, float probability) {
  Verdict verdict = fold_predicate(&b->at, &p);
  IrBlock *from = b->at.block;
  if (verdict) { /* the outcome is known */
    b->at.block = NULL;
    return verdict == VERDICT_HOLDS ? (Fork){from, NULL} : (Fork){NULL, from};
  }
  IrBlock *holds = new_successor(b, probability), *fails = new_successor(b, 1 - probability);
  predicate_apply(p, end_block(b, IR_BRANCH, NULL));
  facts_learn(b->graph, holds, p);
  facts_learn(b->graph, fails, predicate_negate(p));
  return (Fork){holds, fails};
}

void add_path(Builder *b, Paths *paths, Node *value) {
  if (is_reached(b))
    LIST_PUSH(b->graph->arena, paths, (Path){.block = b->at.block, .value = value});
  b->at.block = NULL;
}

Paths path_if(Builder *b, Predicate p, float probability, Node *value) {
  Fork fork = fork_on(b, p, probability);
  Paths paths = {0};
  b->at.block = fork.holds;
  add_path(b, &paths, value);
  b->at.block = fork.fails;
  return paths;
}

void add_frame_path(Builder *b, Paths *paths, const Scope *scope) {
  if (is_reached(b)) {
    size_t size_bytes = (scope->local_count + scope->depth) * sizeof(Node *);
    Node **slots = memcpy(arena_alloc(b->graph->arena, size_bytes), scope->slots, size_bytes);
    LIST_PUSH(b->graph->arena, paths, (Path){b->at.block, slots, NULL, scope->depth});
  }
  b->at.block = NULL;
}

static void jump(Builder *b, IrBlock *from, IrBlock *to) {
  ir_append(from, ir_new(b->graph, IR_JUMP, TYPE_VOID, 0));
  ir_add_edge(b->graph, from, to);
}

static void join_blocks(Builder *b, const Paths *paths) {
  b->at.block = paths->items[0].block;
  if (paths->count == 1) return;
  IrBlock *dominator = b->at.block, *block = ir_new_block(b->graph);
  for (uint32_t i = 0; i < paths->count; i++) {
    IrBlock *from = paths->items[i].block;
    jump(b, from, block);
    block->frequency += from->frequency;
    dominator = ir_common_dominator(dominator, from);
  }
  ir_set_dominator(block, dominator);
  b->at.block = block;
}

/* Paths disagree only about dead locals, and those get here only where liveness is not known. */
static bool is_like(const Node *a, const Node *b) { return a && b && a->type == b->type; }

static Node *join_values(Builder *b, const Paths *paths, uint32_t slot) {
  Node *first = path_value(&paths->items[0], slot);
  uint32_t same_count = 1;
  while (same_count < paths->count && path_value(&paths->items[same_count], slot) == first)
    same_count++;
  if (same_count == paths->count) return first;
  for (uint32_t i = 0; i < paths->count; i++) {
    if (!is_like(path_value(&paths->items[i], slot), first)) return NULL;
  }

  Node *phi = ir_new(b->graph, IR_PHI, first->type, paths->count);
  Fact fact = facts_at(paths->items[0].block, first);
  for (uint32_t i = 0; i < paths->count; i++) {
    phi->inputs[i] = path_value(&paths->items[i], slot);
    fact = fact_either(phi->type, fact, facts_at(paths->items[i].block, phi->inputs[i]));
  }
  put_as_is(&b->at, phi);
  facts_add(b->graph, NULL, phi, fact);
  return phi;
}

Node *merge_values(Builder *b, const Paths *paths, Type type) {
  if (paths->count == 0) {
    enter_dead_block(b, b->graph->blocks.items[0]);
    return type == TYPE_VOID ? NULL : zero_constant(&b->at, type);
  }
  join_blocks(b, paths);
  return type == TYPE_VOID ? NULL : join_values(b, paths, 0);
}

void merge_frames(Builder *b, const Paths *paths) {
  Scope *s = b->scope;
  s->depth = paths->items[0].depth;
  join_blocks(b, paths);
  SlotSet live = live_locals_at(s->profile, s->region->block->flow->start);
  for (uint32_t slot = 0; slot < s->local_count + s->depth; slot++) {
    bool is_live = slot >= s->local_count || slot_set_has(live, slot);
    s->slots[slot] = is_live ? join_values(b, paths, slot) : NULL;
  }
}

void put_tick(Builder *b, Sampling sampling, uint32_t *counter, RuntimeCall notify,
              FrameState *state) {
  Node *tick = put_with_state(b, IR_TICK, NULL, state);
  tick->tick.counter = counter;
  tick->tick.sampling = sampling;
  tick->tick.runtime_call = (uint8_t)notify;
}

bool counts_events(const Builder *b, Sampling sampling) {
  return sampling.is_on && b->compilation->mode == MODE_QUICK; /* the first tier still profiles */
}

void go_to(Builder *b, Scope *scope, const ProfiledBlock *to) {
  if (!is_reached(b)) {
    b->at.block = NULL;
    return;
  }
  Join *join = &scope->joins[region_after(scope->order, scope->region, to)->rank];
  if (join->header && counts_events(b, sampling_of_back_edges())) { /* a back edge */
    put_tick(b, sampling_of_back_edges(), &history_of(b->graph->method)->quick.back_edges,
             CALL_tiering_on_back_edge,
             capture_state(b, scope, RESUME_AT, to->flow->start, scope->depth));
  }
  add_frame_path(b, &join->arrivals, scope);
}

void follow_edge(Builder *b, uint32_t successor) {
  Scope *s = b->scope;
  const FlowBlock *from = s->region->block->flow, *to = from->successors[successor];
  put_edge_step(b, from->last, to->start);
  put_edge_count(b, from->last, to->start);
  go_to(b, s, &s->profile->blocks[to->index]);
}

/* A variable that enters a loop with a vector is taken to keep its species. The profiles of the
 * Vector API's methods could not say that, as every species shares them. */
static void expect_same_species(Builder *b, Node *phi, FrameState *start) {
  Class *class = exact_vector_class(facts_at(b->at.block, phi->inputs[0]));
  DeoptCause cause = {meta_ref(start->method), start->bci, DEOPT_RECEIVER};
  if (class && !speculation_has_failed(b->scope->profile->state, (Bci){start->bci}, cause.reason)) {
    put_guard(&b->at, predicate(phi, IF_NOT_EQUAL, null_constant(b)), cause, start);
    put_guard(&b->at, predicate(put_class_of(&b->at, phi), IF_EQUAL, ir_word(b->graph, class)),
              cause, start);
  }
}

void begin_loop(Builder *b, Join *join) { /* a Join gathers the paths into a bytecode block */
  Scope *s = b->scope;
  const ProfiledBlock *block = s->region->block;
  if (s->method->name == SYMBOL("<init>")) forget_finals(b, s->method->holder);
  join->header = new_successor(b, profiled_trips(block));
  end_block(b, IR_JUMP, NULL);
  b->at.block = join->header;
  b->peak_frequency = MAX(b->peak_frequency, join->header->frequency);
  join->slot_count = s->local_count + s->depth;
  join->phis = ARENA_NEW(b->graph->arena, Node *, join->slot_count);
  for (uint32_t slot = 0; slot < join->slot_count; slot++) {
    Node *value = s->slots[slot];
    if (!value || (slot < s->local_count && !slot_set_has(block->assigned, slot))) continue;
    Node *phi = s->slots[slot] = join->phis[slot] = ir_new(b->graph, IR_PHI, value->type, 1);
    phi->inputs[0] = value;
    put_as_is(&b->at, phi);
  }
  join->header->state = capture_state(b, s, RESUME_AT, block->flow->start, s->depth);
  put_with_state(b, IR_POLL, NULL, join->header->state);
  FOR_EACH_PHI(phi, join->header) {
    if (phi->type == TYPE_REFERENCE) expect_same_species(b, phi, join->header->state);
  }
}

void close_loop(Builder *b, const Join *join) {
  const Paths *latches = &join->arrivals;
  for (uint32_t i = 0; i < latches->count; i++) jump(b, latches->items[i].block, join->header);
  for (uint32_t slot = 0; slot < join->slot_count; slot++) {
    Node *phi = join->phis[slot];
    if (!phi) continue;
    Node **inputs = ARENA_NEW(b->graph->arena, Node *, 1 + latches->count);
    inputs[0] = phi->inputs[0];
    for (uint32_t i = 0; i < latches->count; i++) {
      Node *value = latches->items[i].slots[slot];
      inputs[1 + i] = is_like(value, phi) ? value : zero_constant(&b->at, phi->type);
    }
    phi->inputs = inputs;
    phi->input_count = (uint16_t)(1 + latches->count);
  }
}
