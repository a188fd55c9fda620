/* Orders a kernel's nodes as steps, and gives those their registers. What is the same in every
 * iteration is computed before the loop. If that leaves too few registers, some of the constants
 * are loaded anew for each use. */
#include "jit/opt/loops/vectorizer.h"

enum { NO_STEP = UINT8_MAX };

typedef enum Part { UNUSED_NODE, BEFORE_LOOP, IN_LOOP, AFTER_LOOP } Part;

typedef struct Placement {
  uint8_t part; /* a Part */
  uint8_t step;
  bool is_reloaded;
} Placement;

typedef struct Scheduler {
  Vectorizer *v;
  Placement *placements; /* by id, from that of the first node */
  uint32_t first_id;
  bool is_too_large;
} Scheduler;

static Placement *placement(const Scheduler *s, const Node *node) {
  return &s->placements[node->id - s->first_id];
}

static bool is_constant_vector(const Node *node) {
  return node->op == IR_VECTOR && (node->input_count == 0 || ir_is_constant(node->inputs[0]));
}

/* The number of a step's inputs that are vectors. */
static uint32_t operand_count(const Node *node) {
  return is_broadcast(node) ? 0 : node->op == IR_PHI ? 1 : node->input_count;
}

/* ---- Where each node goes ---- */

/* False if it needs scalar code, as some of the compositions of lanes.h do. */
static bool mark_used(const Scheduler *s, const Node *node) {
  if (placement(s, node)->part) return true;
  placement(s, node)->part = IN_LOOP;
  if (is_broadcast(node)) return node->inputs[0]->block != node->block;
  for (uint32_t i = 0; i < node->input_count; i++) {
    if (!mark_used(s, node->inputs[i])) return false;
  }
  return true;
}

static bool is_invariant(const Scheduler *s, const Node *node) {
  for (uint32_t i = 0; i < operand_count(node); i++) {
    const Node *input = node->inputs[i];
    if (input->op == IR_PHI || placement(s, input)->part != BEFORE_LOOP) return false;
  }
  return node->op == IR_VECTOR || node->op == IR_PHI;
}

static bool place_nodes(const Scheduler *s) {
  const IrBlock *block = s->v->body.block;
  FOR_EACH_NODE(node, block) {
    bool is_root = node->op == IR_STORE || (s->v->sum && node == block->last);
    if (is_root && !mark_used(s, node)) return false;
  }
  bool is_after = false;
  FOR_EACH_NODE(node, block) {
    Placement *it = placement(s, node);
    if (it->part) it->part = is_after ? AFTER_LOOP : is_invariant(s, node) ? BEFORE_LOOP : IN_LOOP;
    is_after |= node == s->v->loop_last;
  }
  return true;
}

/* ---- Steps. Until registers are assigned, an input is the index of the step that made it. ---- */

static void add_step(Scheduler *s, const Node *node) {
  VectorKernel *kernel = &s->v->kernel;
  VectorStep step = {.node = node};
  for (uint32_t i = 0; i < operand_count(node); i++) {
    if (placement(s, node->inputs[i])->is_reloaded) add_step(s, node->inputs[i]);
    step.inputs[i] = placement(s, node->inputs[i])->step;
  }
  s->is_too_large |=
      kernel->step_count == MAX_VECTOR_STEPS || kernel->scalar_count == COUNT_OF(s->v->scalars);
  if (s->is_too_large) return;
  if (is_broadcast(node) && !is_constant_vector(node))
    s->v->scalars[step.scalar = kernel->scalar_count++] = node->inputs[0];
  kernel->steps[placement(s, node)->step = kernel->step_count++] = step;
}

/* Returns the number of steps so far. */
static uint8_t add_steps(Scheduler *s, Part part) {
  FOR_EACH_NODE(node, s->v->body.block) {
    if (placement(s, node)->part == part && !placement(s, node)->is_reloaded) add_step(s, node);
  }
  return s->v->kernel.step_count;
}

/* ---- Registers ---- */

/* What the loop uses from before it has to outlast the loop's last step. */
static void find_last_uses(const VectorKernel *kernel, uint8_t *last_uses) {
  for (uint8_t i = 0; i < kernel->step_count; i++) {
    const VectorStep *step = &kernel->steps[i];
    for (uint32_t j = 0; j < operand_count(step->node); j++) {
      bool is_kept = step->inputs[j] < kernel->loop_start && i >= kernel->loop_start;
      last_uses[step->inputs[j]] = is_kept ? MAX(i, kernel->loop_end) : i;
    }
  }
}

/* The step of the phi whose next value the node is, or NO_STEP. */
static uint8_t updated_phi(const VectorKernel *kernel, const Node *node) {
  for (uint8_t i = 0; i < kernel->loop_start; i++) {
    if (kernel->steps[i].node->op == IR_PHI && kernel->steps[i].node->inputs[1] == node) return i;
  }
  return NO_STEP;
}

static bool assign_registers(VectorKernel *kernel) {
  uint8_t last_uses[MAX_VECTOR_STEPS] = {0}, busy_until[MAX_VECTOR_REGS] = {0};
  find_last_uses(kernel, last_uses);
  kernel->reg_count = 0;
  for (uint8_t i = 0; i < kernel->step_count; i++) {
    VectorStep *step = &kernel->steps[i];
    for (uint32_t j = 0; j < operand_count(step->node); j++)
      step->inputs[j] = kernel->steps[step->inputs[j]].to;
    uint8_t phi = updated_phi(kernel, step->node);
    if (phi != NO_STEP) step->to = kernel->steps[phi].to;
    if (phi != NO_STEP || step->node->type != TYPE_VECTOR) continue;
    while (step->to < MAX_VECTOR_REGS && busy_until[step->to] > i) step->to++;
    if (step->to == MAX_VECTOR_REGS) return false;
    busy_until[step->to] = last_uses[i];
    kernel->reg_count = (uint8_t)MAX(kernel->reg_count, step->to + 1);
  }
  return true;
}

static bool reload_another_constant(const Scheduler *s) {
  FOR_EACH_NODE(node, s->v->body.block) {
    Placement *it = placement(s, node);
    if (it->part == BEFORE_LOOP && is_constant_vector(node) && !it->is_reloaded)
      return it->is_reloaded = true;
  }
  return false;
}

bool make_steps(Vectorizer *v) {
  Graph *graph = v->body.graph;
  uint32_t first_id = graph->node_count;
  FOR_EACH_NODE(node, v->body.block) first_id = MIN(first_id, node->id);
  Scheduler s = {v, ARENA_NEW(graph->arena, Placement, graph->node_count - first_id), first_id,
                 false};
  if (!place_nodes(&s)) return false;
  do {
    v->kernel.step_count = v->kernel.scalar_count = 0;
    v->kernel.loop_start = add_steps(&s, BEFORE_LOOP);
    v->kernel.loop_end = add_steps(&s, IN_LOOP);
    add_steps(&s, AFTER_LOOP);
    if (s.is_too_large) return false;
    if (assign_registers(&v->kernel)) return true;
  } while (reload_another_constant(&s));
  return false;
}
