/* Partial escape analysis. An object that escapes only on rare paths is copied where each of them
 * starts, and the path goes on with the copy. The original then escapes nowhere, so scalar
 * replacement removes it, and the common paths allocate nothing.
 *
 * An allocation needs a frame state. So a copy is made at a CHECKPOINT, which the parser has put at
 * the start of each block that is rarer than an allocation in its frame. The program can't tell the
 * two objects apart as long as no path from the copy comes to a use of the original. */
#include "base/stats.h"
#include "jit/opt/fold/proofs.h"
#include "jit/opt/passes/escape.h"

STAT(moved_count, "optimizer", "allocations moved to rare paths");

typedef struct BlockUses {
  Node *checkpoint; /* its first */
  bool has_use, has_copy;
  const IrBlock *reached_from; /* in the latest search that came here */
} BlockUses;

typedef struct Sinker {
  Graph *graph;
  const Candidate *object;
  BlockUses *blocks;
  LIST(IrBlock *) escapes; /* for each escape, the first block whose checkpoint could serve it */
  LIST(IrBlock *) copies;
  BlockUses *current; /* while states are searched */
  Node *copy;         /* while uses are redirected */
  bool is_locked;
} Sinker;

static IrBlock *block_of_use(const Node *user, uint32_t input) {
  return user->op == IR_PHI ? user->block->predecessors.items[input] : user->block;
}

/* ---- Choosing the places ---- */

static Node *note_in_state(void *context, Node *node) {
  Sinker *s = context;
  s->current->has_use |= node == s->object->node;
  return node;
}

static void note_uses(Sinker *s, Node *user) {
  for (uint32_t i = 0; i < user->input_count; i++) {
    if (ir_input(user, i) != s->object->node) continue;
    IrBlock *block = block_of_use(user, i);
    s->blocks[block->id].has_use = true;
    s->is_locked |= user->op == IR_LOCK;
    if (user->op != IR_PHI && escape_is_harmless(s->object, user, i)) continue;
    bool follows_checkpoint = user->op == IR_PHI || s->blocks[block->id].checkpoint;
    LIST_PUSH(s->graph->arena, &s->escapes, follows_checkpoint ? block : block->dominator);
  }
}

static void find_uses(Sinker *s) {
  for (uint32_t id = s->object->node->block->id; id < s->graph->blocks.count; id++) {
    IrBlock *block = s->graph->blocks.items[id];
    s->current = &s->blocks[id];
    state_substitute(s->graph, block->state, note_in_state, s);
    FOR_EACH_NODE(node, block) {
      note_uses(s, node);
      if (!s->current->has_use) state_substitute(s->graph, node->state, note_in_state, s);
      if (node->op == IR_CHECKPOINT && !s->current->checkpoint) s->current->checkpoint = node;
    }
  }
}

/* Whether `start` runs at most once for each object, and dominates every use that can follow it. */
static bool can_copy_in(Sinker *s, IrBlock *start) {
  LIST(IrBlock *) work = {0};
  LIST_PUSH(s->graph->arena, &work, start);
  while (work.count > 0) {
    const IrBlock *block = work.items[--work.count];
    for (uint32_t i = 0; i < block->successors.count; i++) {
      IrBlock *next = block->successors.items[i];
      BlockUses *uses = &s->blocks[next->id];
      if (next == s->object->node->block || uses->reached_from == start) continue;
      uses->reached_from = start;
      if (next == start || (uses->has_use && !ir_dominates(start, next))) return false;
      LIST_PUSH(s->graph->arena, &work, next);
    }
  }
  return true;
}

/* Marks the nearest dominator in which a copy can be made. False if there is none. */
static bool place_copy(Sinker *s, IrBlock *block) {
  const IrBlock *origin = s->object->node->block;
  for (; block && block->depth > origin->depth; block = block->dominator) {
    BlockUses *uses = &s->blocks[block->id];
    if (uses->has_copy) return true;
    if (!uses->checkpoint) continue;
    uses->has_copy = can_copy_in(s, block);
    if (uses->has_copy) return true;
    uses->checkpoint = NULL; /* so that it is searched only once */
  }
  return false;
}

static bool follows_copy(const Sinker *s, const IrBlock *block) {
  for (uint32_t i = 0; i < s->copies.count; i++) {
    if (ir_dominates(s->copies.items[i], block)) return true;
  }
  return false;
}

/* Whether all escapes can be served by copies that are rare enough. */
static bool choose_copies(Sinker *s) {
  for (uint32_t i = 0; i < s->escapes.count; i++) {
    if (!place_copy(s, s->escapes.items[i])) return false;
  }
  float frequency = 0;
  for (uint32_t id = 0; id < s->graph->blocks.count; id++) {
    IrBlock *block = s->graph->blocks.items[id];
    if (!s->blocks[id].has_copy || follows_copy(s, block)) continue;
    LIST_PUSH(s->graph->arena, &s->copies, block);
    frequency += block->frequency;
  }
  return s->copies.count > 0 && ir_is_rare_beside(frequency, s->object->node);
}

/* ---- Copying ---- */

static void copy_value(Cursor *at, Node *from, Node *to, Node *index, Access access) {
  access.is_ordered = false; /* no other thread can see either object */
  access.is_final = false;   /* a constructor may have yet to assign it */
  put_store(at, to, index, access, put_load(at, type_on_stack(access.type), from, index, access));
}

static void copy_contents(Cursor *at, const Candidate *object, Node *copy) {
  const Class *class = object->layout.class;
  for (int32_t i = 0; i < object->layout.length; i++) {
    copy_value(at, object->node, copy, int_constant(at, i),
               access_of_elements(class->component->type));
  }
  for (; class; class = class->super) {
    for (const Field *field = class->fields; field < class->fields + class->field_count; field++) {
      if (!field_is_static(field)) copy_value(at, object->node, copy, NULL, access_of_field(field));
    }
  }
  if (masm_needs_fence(FENCE_STORES)) put_fence(at, FENCE_STORES); /* for its final fields */
}

static Node *as_copy(void *context, Node *node) {
  const Sinker *s = context;
  return node == s->object->node ? s->copy : node;
}

static void redirect(Sinker *s, Node *user) {
  bool has_changed = false;
  for (uint32_t i = 0; i < user->input_count; i++) {
    if (ir_input(user, i) != s->object->node) continue;
    user->inputs[i] = s->copy;
    has_changed = true;
  }
  if (has_changed) proof_attach(&(Cursor){s->graph, user->block, user, {0}}, user);
  user->state = state_substitute(s->graph, user->state, as_copy, s);
}

/* Redirects the uses from `first` on, and those of the phis that its block leads to. */
static void redirect_block(Sinker *s, Node *first) {
  const IrBlock *block = first->block;
  for (Node *node = first; node; node = node->next) {
    if (node->op != IR_PHI) redirect(s, node);
  }
  for (uint32_t i = 0; i < block->successors.count; i++) {
    uint32_t edge = ir_predecessor_index(block->successors.items[i], block);
    FOR_EACH_PHI(phi, block->successors.items[i]) {
      phi->inputs[edge] = as_copy(s, ir_input(phi, edge));
    }
  }
}

static void copy_in(Sinker *s, IrBlock *start) {
  const Node *checkpoint = s->blocks[start->id].checkpoint;
  Cursor at = {s->graph, start, checkpoint->next, {0}};
  s->copy = ir_copy(s->graph, s->object->node);
  s->copy->state = checkpoint->state;
  put_as_is(&at, s->copy);
  if (!s->object->layout.is_box) copy_contents(&at, s->object, s->copy);
  redirect_block(s, at.before);
  for (uint32_t id = start->id + 1; id < s->graph->blocks.count; id++) {
    IrBlock *block = s->graph->blocks.items[id];
    if (!ir_dominates(start, block)) continue;
    block->state = state_substitute(s->graph, block->state, as_copy, s);
    redirect_block(s, block->first);
  }
}

static bool sink(Graph *graph, const Candidate *object) {
  Sinker s = {.graph = graph,
              .object = object,
              .blocks = ARENA_NEW(graph->arena, BlockUses, graph->blocks.count)};
  find_uses(&s);
  if (s.is_locked || !choose_copies(&s)) return false;
  for (uint32_t i = 0; i < s.copies.count; i++) copy_in(&s, s.copies.items[i]);
  stat_add(&moved_count, 1);
  return true;
}

bool escape_only_where_needed(Graph *graph, const Escapes *escapes) {
  bool has_changed = false;
  for (uint32_t i = 0; i < escapes->rarely_escaping.count; i++) {
    facts_forget(graph);
    has_changed |= sink(graph, escapes->rarely_escaping.items[i]);
  }
  return has_changed;
}
