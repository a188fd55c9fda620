/* The back end's code for guards, safepoint polls, branches and switches. */
#include "jit/backend/generator.h"

/* A switch tests first for a case with this share of its executions. */
#define LIKELY_CASE_SHARE 0.6F

enum { STRESS_PERIOD = 1000 }; /* -Xtally:deopt-stress deoptimizes once in so many chances */
enum { MIN_TABLE_CASES = 5, MAX_TABLE_SPARSENESS = 8, MAX_COMPARED_CASES = 3 };
/* A search branches on the key itself, which is hard to predict even if most keys go to one place.
 * So a switch with such a place gets a table up to this size, however sparse. */
enum { MAX_SPARSE_SPAN = 256 };

void emit_guard(Generator *g, Node *node) {
  Masm *m = masm_of(g);
  ReadyTest test = prepare_test(g, node);
  Label fails = masm_label(m);
  branch_if(g, &test, false, fails);
  masm_bind_cold(m, fails);
  emit_trap(g, deoptimization_at(node));
  masm_end_cold(m);
}

static void branch_if_polled(Masm *m, Label label) { /* a safepoint request raises the limit */
  masm_branch(m, IF_BELOW, TYPE_WORD, in_reg(target.sp), in_memory(THREAD_FIELD(stack_limit)),
              label);
}

/* Code with neither calls nor loops soon returns to a caller that checks. */
void emit_poll(Generator *g, Node *node) {
  bool is_entry = node->op == IR_CHECK_STACK;
  if (is_entry && !g->has_calls && g->graph->loops.count == 0 && !g->polls_on_entry) return;
  Label slow = masm_label(masm_of(g));
  bool starts_block = masm_position(masm_of(g)).offset == g->header_end_offset;
  branch_if_polled(masm_of(g), slow);
  if (starts_block) {
    g->header_polls = true; /* for note_loop_test, as is the offset at which the poll ends */
    g->header_end_offset = masm_position(masm_of(g)).offset;
  }
  emit_slow_path(
      g, slow,
      (SiteRequest){.action = is_entry ? ACTION_CHECK_STACK : ACTION_POLL, .state = node->state});
}

void emit_stress(Generator *g, const Node *node) {
  Masm *m = masm_of(g);
  Label is_due = masm_label(m);
  masm_add_to_memory(m, TYPE_INT, THREAD_FIELD(resume_points), 1);
  masm_branch(m, IF_EQUAL, TYPE_INT, in_memory(THREAD_FIELD(resume_points)),
              constant(STRESS_PERIOD), is_due);
  masm_bind_cold(m, is_due);
  masm_store(m, TYPE_INT, THREAD_FIELD(resume_points), constant(0));
  DeoptCause cause = {meta_ref(node->state->method), node->state->bci, DEOPT_STRESS};
  emit_trap(g, (SiteRequest){
                   .action = ACTION_DEOPTIMIZE, .state = node->state, .detail = cause_pack(cause)});
  masm_end_cold(m);
}

void emit_tick(Generator *g, Node *node) { /* counts a call or back edge for the tiering policy */
  Label notify = masm_label(masm_of(g));
  emit_sampled_count(masm_of(g), node->tick.sampling, node->tick.counter, take_temp(g, TYPE_INT),
                     notify);
  emit_slow_path(g, notify,
                 (SiteRequest){.action = ACTION_TICK,
                               .state = node->state,
                               .detail = node->tick.runtime_call});
}

static bool is_hottest_edge(const IrBlock *edge, const IrBlock *block) {
  for (uint32_t i = 0; i < block->predecessors.count; i++) {
    const IrBlock *other = block->predecessors.items[i];
    if (other->id < block->id && other->frequency > edge->frequency) return false;
  }
  return true;
}

/* The block to branch to. A deferred (empty) `successor` is skipped if it needs no moves. */
static IrBlock *follow(Generator *g, IrBlock *successor) {
  BlockPlan *plan = plan_of(g, successor);
  if (plan->is_deferred) {
    IrBlock *beyond = successor->successors.items[0];
    if (!plan_of(g, beyond)->entry && is_hottest_edge(successor, beyond)) /* registers undecided */
      plan_entry(g, successor, beyond);
    plan->is_done = plan_of(g, beyond)->entry && edge_moves(g, successor).count == 0;
    if (plan->is_done) return beyond;
  }
  inherit_registers(g, successor);
  return successor;
}

/* Whether it is best to branch to the other side, and go on to `side` from here. */
static bool is_continuation(const Generator *g, const IrBlock *side, const IrBlock *other) {
  if (side == g->next_block)
    return !plan_of(g, other)->is_deferred || other->frequency <= side->frequency;
  if (plan_of(g, side)->is_deferred) {
    return side->successors.items[0] == g->next_block || other != g->next_block ||
           side->frequency > other->frequency;
  }
  return other != g->next_block && !plan_of(g, other)->is_deferred &&
         side->frequency < other->frequency;
}

/* The test that starts a loop is made again at its end, which saves a jump an iteration, if all
 * that it needs is in place when the header starts. */
static void note_loop_test(Generator *g, const ReadyTest *test, IrBlock *const *sides) {
  const IrBlock *header = g->block;
  bool stays_if_true = ir_is_in_loop(sides[0], header->loop);
  const IrBlock *body = sides[!stays_if_true];
  if (stays_if_true == ir_is_in_loop(sides[1], header->loop) || body != g->next_block ||
      test->kind != CONDITION_COMPARE || test->loads_class || test->load ||
      masm_position(masm_of(g)).offset != g->header_end_offset)
    return;
  LoopTest *loop_test = plan_of(g, header)->loop_test = ARENA_NEW(g->arena, LoopTest, 1);
  *loop_test = (LoopTest){*test, stays_if_true, g->header_polls, plan_of(g, body)->label};
}

/* Whatever is not a further iteration goes by way of the header. */
static void repeat_loop_test(Generator *g, const BlockPlan *header) {
  const LoopTest *loop_test = header->loop_test;
  if (loop_test->polls) branch_if_polled(masm_of(g), header->label);
  branch_if(g, &loop_test->test, loop_test->stays_if_true, loop_test->body);
}

void jump_to_block(Generator *g, const IrBlock *block) {
  const BlockPlan *plan = plan_of(g, block);
  if (plan->loop_test && !g->block->is_cold) repeat_loop_test(g, plan);
  if (block != g->next_block) masm_jump(masm_of(g), plan->label);
}

void emit_branch(Generator *g, Node *node) {
  ReadyTest test = prepare_test(g, node);
  IrBlock *sides[2];
  for (uint32_t i = 0; i < 2; i++) sides[i] = follow(g, node->block->successors.items[i]);
  bool stays_if_true = is_continuation(g, sides[0], sides[1]);
  if (ir_is_header(g->block)) note_loop_test(g, &test, sides);
  branch_if(g, &test, !stays_if_true, plan_of(g, sides[stays_if_true])->label);
  IrBlock *rest = sides[!stays_if_true];
  if (plan_of(g, rest)->is_deferred) {
    plan_of(g, rest)->is_done = true;
    emit_edge(g, rest);
  } else {
    jump_to_block(g, rest);
  }
}

void emit_if_thrown(Generator *g) {
  IrBlock **successors = g->block->successors.items;
  inherit_registers(g, successors[0]);
  plan_of(g, successors[1])->entry = ARENA_NEW(g->arena, RegisterState, 1);
  jump_to_block(g, successors[0]);
}

/* ---- Switches ---- */

typedef struct Selector {
  Masm *m;
  SwitchCase *cases; /* those that have yet to be tested */
  uint32_t count;
  const Label *labels; /* by successor */
  Reg key, temp;
  bool is_biased;       /* most keys go to one successor */
  bool default_follows; /* its code comes directly after the search */
} Selector;

static void test_case(const Selector *s, SwitchCase item) {
  masm_branch(s->m, IF_EQUAL, TYPE_INT, in_reg(s->key), constant(item.key),
              s->labels[item.successor]);
}

static void index_cases(const Selector *s, uint32_t first, uint32_t end, uint32_t span) {
  int32_t low = s->cases[first].key;
  Label *table = ARENA_NEW(s->m->arena, Label, span);
  for (uint32_t i = 0; i < span; i++) table[i] = s->labels[0]; /* successor 0 is the default */
  for (uint32_t i = first; i < end; i++)
    table[(uint32_t)s->cases[i].key - (uint32_t)low] = s->labels[s->cases[i].successor];
  Reg index = low ? s->temp : s->key;
  if (low) masm_arithmetic(s->m, ARITH_SUBTRACT, TYPE_INT, index, s->key, constant(low));
  masm_branch(s->m, IF_ABOVE_OR_EQUAL, TYPE_INT, in_reg(index), constant(span), s->labels[0]);
  masm_jump_table(s->m, index, table, span);
}

/* A binary search, down to ranges that are dense enough for a table or short enough for a row. */
static void search_cases(const Selector *s, uint32_t first, uint32_t end) {
  uint32_t count = end - first;
  int64_t span = count ? (int64_t)s->cases[end - 1].key - s->cases[first].key + 1 : 0;
  int64_t max_span = MAX((int64_t)count * MAX_TABLE_SPARSENESS, s->is_biased ? MAX_SPARSE_SPAN : 0);
  if (count >= MIN_TABLE_CASES && span <= max_span) {
    index_cases(s, first, end, (uint32_t)span);
  } else if (count <= MAX_COMPARED_CASES) {
    for (uint32_t i = first; i < end; i++) test_case(s, s->cases[i]);
    if (end < s->count || !s->default_follows) masm_jump(s->m, s->labels[0]);
  } else {
    uint32_t middle = first + count / 2;
    Label upper = masm_label(s->m);
    masm_branch(s->m, IF_GREATER_OR_EQUAL, TYPE_INT, in_reg(s->key), constant(s->cases[middle].key),
                upper);
    search_cases(s, first, middle);
    masm_bind(s->m, upper);
    search_cases(s, middle, end);
  }
}

/* Its index, or -1 if there is none. */
static int32_t likely_successor(const IrBlock *block) {
  for (uint32_t i = 0; i < block->successors.count; i++) {
    if (block->successors.items[i]->frequency >= LIKELY_CASE_SHARE * block->frequency)
      return (int32_t)i;
  }
  return -1;
}

/* Takes out the successor's case, if it has just one. The profile does not tell several apart. */
static bool take_sole_case(Selector *s, int32_t successor, SwitchCase *taken) {
  uint32_t found_count = 0, index = 0;
  for (uint32_t i = 0; i < s->count; i++) {
    if ((int32_t)s->cases[i].successor != successor) continue;
    found_count++;
    index = i;
  }
  if (found_count != 1) return false;
  *taken = s->cases[index];
  memmove(s->cases + index, s->cases + index + 1, (--s->count - index) * sizeof *taken);
  return true;
}

/* The likely case goes straight on to its code, and the search for any other is out of line. */
static void search_aside(Selector *s, SwitchCase likely) {
  Label others = masm_label(s->m);
  masm_branch(s->m, IF_NOT_EQUAL, TYPE_INT, in_reg(s->key), constant(likely.key), others);
  masm_bind_cold(s->m, others);
  s->default_follows = false;
  search_cases(s, 0, s->count);
  masm_end_cold(s->m);
}

void emit_switch(Generator *g, Node *node) {
  const IrBlock *block = node->block;
  Label *labels = ARENA_NEW(g->arena, Label, block->successors.count);
  Selector s = {.m = masm_of(g),
                .cases = ARENA_NEW(g->arena, SwitchCase, node->cases.count),
                .count = node->cases.count,
                .labels = labels,
                .key = use_reg(g, node->inputs[0])};
  for (uint32_t i = 0; i < s.count; i++) s.cases[i] = node->cases.items[i];
  s.temp = take_temp(g, TYPE_INT);
  int32_t likely = block->is_cold ? -1 : likely_successor(block), following = -1;
  for (uint32_t i = 0; i < block->successors.count; i++) {
    const IrBlock *destination = follow(g, block->successors.items[i]);
    labels[i] = plan_of(g, destination)->label;
    if (destination == g->next_block) following = (int32_t)i;
  }
  SwitchCase first;
  bool has_first = likely > 0 && take_sole_case(&s, likely, &first);
  s.is_biased = likely >= 0 && !has_first;
  s.default_follows = following == 0;
  if (has_first && likely == following) {
    search_aside(&s, first);
  } else {
    if (has_first) test_case(&s, first);
    search_cases(&s, 0, s.count);
  }
}
