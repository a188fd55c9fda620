/* Turns the graph into machine code. From fp downward, an optimized frame has
 *
 *     the lock and the slots of the baseline frame that it replaced, if it is for OSR
 *     the address of its array of counters (its bank), with --stacks
 *     its return address, once it is marked for deoptimization
 *     spill slots, and then the arguments of calls */
#include "base/options.h"
#include "jit/asm/instruction_counts.h"
#include "jit/backend/generator.h"
#include "jit/baseline/baseline.h"
#include "runtime/debugging.h"

/* The stack limit leaves room for this much to be used with no check: by a frame before it checks
 * itself, and by the frames that replace it. */
enum { MAX_FRAME_BYTES = 16 * KB };
enum { MAX_FRAMELESS_VALUES = 6 };
enum { LOOP_ALIGNMENT = 16, VECTOR_LOOP_ALIGNMENT = 64, EXPECTED_BYTES_PER_NODE = 4 };

static void emit_node(Generator *g, Node *node) {
  Masm *m = masm_of(g);
  switch ((Operation)node->op) {
  case IR_PARAMETER ... IR_OSR_VALUE: emit_incoming(g, node); break;
  case IR_PHI:
  case IR_KEEP_ALIVE: break;
  case IR_ADD ... IR_XOR: emit_arithmetic(g, node); break;
  case IR_ROTATE_RIGHT ... IR_REVERSE_BYTES: emit_extra(g, node); break;
  case IR_NEGATE ... IR_REINTERPRET: emit_unary(g, node); break;
  case IR_COMPARE: emit_compare(g, node); break;
  case IR_SELECT: emit_select(g, node); break;
  case IR_IS_INSTANCE:
  case IR_IS_SUBTYPE: emit_is_subtype(g, node); break;
  case IR_VECTOR: emit_vector(g, node); break;
  case IR_VECTOR_UNBOX: emit_unboxing(g, node); break;
  case IR_CARRIER: masm_move(m, TYPE_WORD, take_fresh_result(g), in_reg(target.thread)); break;
  case IR_LOAD: emit_load(g, node); break;
  case IR_STORE: emit_store(g, node); break;
  case IR_COMPARE_AND_SWAP ... IR_ATOMIC_SWAP: emit_atomic(g, node); break;
  case IR_SPIN_WAIT: masm_spin_wait(m); break;
  case IR_FENCE: masm_fence(m, node->fence); break;
  case IR_NEW ... IR_NEW_ARRAY: emit_allocation(g, node); break;
  case IR_BOX: emit_box(g, node); break;
  case IR_LOCK ... IR_UNLOCK: emit_monitor(g, node); break;
  case IR_CALL: emit_java_call(g, node); break;
  case IR_CALL_RUNTIME: emit_runtime_call(g, node); break;
  case IR_CALL_LEAF: emit_leaf_call(g, node); break;
  case IR_VECTOR_LOOP: emit_vector_loop(g, node); break;
  case IR_CHECK_STACK ... IR_POLL: emit_poll(g, node); break;
  case IR_TICK: emit_tick(g, node); break;
  case IR_COUNT: emit_bank_add(g, node); break;
  case IR_GUARD: emit_guard(g, node); break;
  case IR_CATCH: emit_catch(g); break;
  case IR_JUMP: emit_edge(g, node->block); break;
  case IR_BRANCH: emit_branch(g, node); break;
  case IR_SWITCH: emit_switch(g, node); break;
  case IR_IF_THROWN: emit_if_thrown(g); break;
  case IR_RETURN: emit_return(g, node); break;
  case IR_DEOPTIMIZE: emit_trap(g, deoptimization_at(node)); break;
  case IR_UNREACHABLE: masm_trap(m); break;
  default: UNREACHABLE("%s is in a block", ir_operations[node->op].name);
  }
}

/* If only deferred edges (empty blocks, emitted last) reach a block, it takes their registers. */
static void plan_from_deferred(Generator *g, IrBlock *block) {
  IrBlock **edge = block->predecessors.items;
  while (!plan_of(g, *edge)->is_deferred || !plan_of(g, *edge)->entry) edge++;
  adopt_registers(g, plan_of(g, *edge)->entry);
  plan_entry(g, *edge, block);
}

/* The guard after a leaf call has the state from before it, good only if the call did nothing. */
static bool is_resume_point(const Node *node) {
  if (node->op == IR_GUARD && node->inputs[0]->op == IR_CALL_LEAF) return false;
  return node->state && node->op != IR_CHECK_STACK && node->state->resume == RESUME_AT &&
         node->op != IR_LOCK && !is_call(node);
}

/* A short loop of vectors takes half as long again if it straddles two lines of the cache. */
void align_loop(Masm *m, bool has_vectors) {
  size_t alignment = has_vectors ? VECTOR_LOOP_ALIGNMENT : LOOP_ALIGNMENT;
  masm_pad(m, (uint32_t)(-(offsetof(Code, instructions) + masm_position(m).offset) % alignment));
}

/* Whether an innermost loop jumps back to the block. It skips a header whose test it repeats. */
static bool starts_iterations(const Generator *g, const IrBlock *block) {
  const Loop *loop = block->loop;
  if (!loop || loop->has_inner || block->is_cold) return false;
  if (block != loop->header) {
    const LoopTest *test = plan_of(g, loop->header)->loop_test;
    return test && test->body.index == plan_of(g, block)->label.index;
  }
  const Node *node = block->first;
  while (node->op == IR_PHI || node->op == IR_POLL) node = node->next;
  return node->op != IR_BRANCH;
}

static void emit_block(Generator *g, IrBlock *block) {
  BlockPlan *plan = plan_of(g, block);
  g->block = block;
  if (!plan->entry) plan_from_deferred(g, block); /* `entry` says what is in which register */
  adopt_registers(g, plan->entry);
  find_last_uses(g);
  if (starts_iterations(g, block)) align_loop(masm_of(g), false);
  masm_bind(masm_of(g), plan->label);
  g->header_end_offset = masm_position(masm_of(g)).offset;
  g->header_polls = false;
  for (g->node = block->first; g->node; g->node = g->node->next) {
    if (is_folded(g, g->node)) continue; /* it is emitted as part of its user */
    if (options.deopt_stress && is_resume_point(g->node)) emit_stress(g, g->node);
    emit_node(g, g->node);
    end_node(g);
  }
}

static void emit_deferred_edges(Generator *g) {
  for (uint32_t i = 0; i < g->graph->blocks.count; i++) {
    const BlockPlan *plan = &g->plans[i];
    if (!plan->is_deferred || plan->is_done) continue; /* done: already emitted or bypassed */
    const IrBlock *edge = g->graph->blocks.items[i];
    adopt_registers(g, plan->entry);
    if (edge_moves(g, edge).count == 0) {
      masm_bind_like(masm_of(g), plan->label, plan_of(g, edge->successors.items[0])->label);
    } else {
      masm_bind(masm_of(g), plan->label);
      emit_edge(g, edge);
    }
  }
}

/* Code that never stops needs no frame if it has too few values to run out of registers. */
static bool needs_frame(const Generator *g) {
  if (g->has_calls || g->graph->osr_bci != NO_OSR || g->graph->loops.count > 0 ||
      g->values.count > MAX_FRAMELESS_VALUES || g->kept_flushes || g->polls_on_entry)
    return true;
  for (uint32_t i = 0; i < g->order.count; i++) {
    FOR_EACH_NODE(node, g->order.items[i]) {
      bool is_in_memory = node->op == IR_PARAMETER &&
                          node->index >= MIN(target.arguments.count, target.float_arguments.count);
      if ((node->state && node->op != IR_CHECK_STACK) || is_in_memory) return true;
    }
  }
  return false;
}

static void enter_frame(Generator *g, uint32_t frame_bytes) {
  if (!g->has_frame) {
    ASSERT(g->slots.count == 0, "%u slots and no frame", g->slots.count);
  } else if (g->graph->osr_bci == NO_OSR) {
    masm_enter(masm_of(g), frame_bytes);
  } else {
    masm_address_of(masm_of(g), target.sp, at(target.fp, -(int64_t)frame_bytes));
  }
}

/* The frame's size is known last, so the real prologue overwrites the longest there can be. */
static void rewrite_entry(Generator *g, uint32_t room_bytes, uint32_t frame_bytes) {
  Masm *m = masm_of(g);
  Section body = m->section;
  uint8_t entry[8 * WORD_BYTES];
  m->section = (Section){entry, entry, entry + sizeof entry};
  enter_frame(g, frame_bytes);
  masm_pad(m, room_bytes - masm_position(m).offset);
  memcpy(body.start, m->section.start, room_bytes);
  m->section = body;
}

static Label emit_exit(Masm *m) { /* where a frame that is marked for deoptimization returns to */
  Label exit = masm_label(m);
  masm_begin_cold(m);
  masm_trap(m); /* so that no site's return address is the exit's */
  masm_bind(m, exit);
  masm_call(m, meta_constant(stubs.trap));
  masm_end_cold(m);
  return exit;
}

static void begin(Generator *g, Graph *graph) {
  *g = (Generator){.graph = graph,
                   .arena = graph->arena,
                   .result = NO_REG,
                   .allocatable = convention_free_regs(),
                   .reserved_bytes = WORD_BYTES};
  masm_init(masm_of(g), g->arena, EXPECTED_BYTES_PER_NODE * graph->node_count + 128);
  masm_of(g)->is_tuned_for_cpu = true;
  masm_of(g)->has_vectors = graph->has_vectors;
  g->plans = ARENA_NEW(g->arena, BlockPlan, graph->blocks.count);
  g->plans[0].entry = ARENA_NEW(g->arena, RegisterState, 1);
  g->variables = ARENA_NEW(g->arena, Variable, graph->node_count);
  for (uint32_t i = 0; i < graph->node_count; i++)
    g->variables[i].reg = g->variables[i].preferred = NO_REG;
  if (graph->osr_bci != NO_OSR) {
    const Bytecode *code = &method_state(graph->method)->bytecode;
    g->reserved_bytes =
        (uint32_t)-baseline_slot_offset(graph->method, code->max_locals + code->max_stack);
  }
}

static Code *fail(const char **failure, const char *reason) {
  *failure = reason;
  return NULL;
}

Code *backend_compile(Graph *graph, struct Optimized *owner, const char **failure) {
  Generator *g = ARENA_NEW(graph->arena, Generator, 1);
  Masm *m = masm_of(g);
  begin(g, graph);
  reserve_flush_bank(g);
  select_instructions(g);
  if (!analyze_liveness(g)) return fail(failure, "too many values and blocks");
  lay_out_blocks(g);
  share_spill_slots(g);
  g->polls_on_entry = debug_has_need(NEED_ENTRIES);
  g->has_frame = needs_frame(g);

  enter_frame(g, MAX_FRAME_BYTES - FRAME_ALIGNMENT);
  uint32_t entry_bytes = masm_position(m).offset;
  instruction_counts_begin(m, graph->method, &(uint32_t){0});
  emit_flush_bank(g);
  for (uint32_t i = 0; i < g->order.count; i++) {
    g->next_block = i + 1 < g->order.count ? g->order.items[i + 1] : NULL;
    emit_block(g, g->order.items[i]);
  }
  emit_deferred_edges(g);
  Label exit = emit_exit(m);
  uint32_t frame_bytes =
      convention_frame_bytes(g->reserved_bytes + g->slots.count * WORD_BYTES, g->outgoing_bytes);
  if (MAX(frame_bytes, g->sites.rebuilt_bytes) >= MAX_FRAME_BYTES)
    return fail(failure, "too large a frame");
  rewrite_entry(g, entry_bytes, frame_bytes);
  instruction_counts_end(m);

  Code *code =
      code_install(&g->assembly, CODE_OPTIMIZED, graph->method, frame_bytes, sites_table_bytes(g));
  if (!code) return fail(failure, "no room for the code");
  RecordTable *table = code_table(code);
  *table = (RecordTable){owner, g->kept_flushes, masm_label_offset(m, exit),
                         -(int32_t)g->reserved_bytes, graph->has_scoped_access};
  sites_write_table(g, table);
  return code;
}
