/* The baseline compiler's code for branches, switches and subroutines. A block ends with the whole
 * operand stack in its slots. */
#include "jit/baseline/compiler.h"
#include "jit/profile/sampling.h"

/* A switch of fewer cases than this is a row of comparisons. */
enum { MIN_SEARCHED_CASES = 5 };

static bool is_back_edge(const Compiler *c, uint32_t to) { return to <= c->bci; }

/* Counts the back edge and polls. A frame that stops here appears to be at the loop's header. */
static NOINLINE void emit_back_edge(Compiler *c, uint32_t to, Label header) {
  Masm *m = masm_of(c);
  uint32_t from = c->bci;
  c->bci = to;
  step_on_back_edge(c, from);
  Sampling sampling = sampling_of_back_edges();
  if (sampling.is_on) { /* back edges are being profiled */
    Label notify = masm_label(m);
    emit_sampled_count(m, sampling, &c->state->back_edge_count, TEMP, notify);
    call_on_slow_path(c, notify, &(SlowCall){.function = CALL_tiering_on_back_edge}, NO_REG);
  }
  masm_branch(m, IF_ABOVE_OR_EQUAL, TYPE_WORD, in_reg(target.sp),
              in_memory(THREAD_FIELD(stack_limit)), header);
  call_runtime(c, &(SlowCall){.function = CALL_slow_poll_in_loop});
  c->bci = from;
}

static NOINLINE FLATTEN void count_in_profile(Compiler *c, uint32_t *counter) {
  if (counter) masm_add_to_memory(masm_of(c), TYPE_INT, at_fixed(counter), 1);
}

/* Passes control to `to`, counting in `counter` if there is one. */
static void emit_edge(Compiler *c, uint32_t to, uint32_t *counter) {
  Label label = block_reach(c, to);
  count_in_profile(c, counter);
  count_edge(c, to); /* a counting run's exact count, as against the optimizer's profile */
  if (is_back_edge(c, to)) emit_back_edge(c, to, label);
  masm_jump(masm_of(c), label);
}

/* The same, if the comparison holds. */
static ALWAYS_INLINE void emit_edge_if(Compiler *c, Comparison comparison, Type type, Operand left,
                                       Operand right, uint32_t to, uint32_t *counter) {
  Masm *m = masm_of(c);
  bool is_probed = probe_aside(c) != NULL;
  if (!counter && !is_back_edge(c, to) && edge_slot(c, to) == NO_SLOT && !is_probed) {
    masm_branch(m, comparison, type, left, right, block_reach(c, to));
    return;
  }
  bool is_long = is_probed || (c->plan && is_back_edge(c, to)); /* that takes a step too */
  Label not_taken = is_long ? masm_label(m) : masm_near_label(m);
  masm_branch(m, comparison_negate(comparison), type, left, right, not_taken);
  emit_edge(c, to, counter);
  masm_bind(m, not_taken);
}

static void conditional(Compiler *c, Comparison comparison, Type type, Operand right) {
  Operand left =
      right.kind == OPERAND_CONSTANT ? stack_pop(c, type) : in_reg(stack_pop_to_reg(c, type));
  if (left.kind == OPERAND_CONSTANT) {
    masm_move(masm_of(c), type, TEMP, left);
    left = in_reg(TEMP);
  }
  stack_store_all(c);
  BranchCell *cell = c->state->profiles_branches ? current_cell(c) : NULL; /* its counters */
  emit_edge_if(c, comparison, type, left, right, branch_target(c->bytes, c->bci),
               cell ? &cell->taken : NULL);
  count_in_profile(c, cell ? &cell->not_taken : NULL);
}

void compile_if(Compiler *c, Opcode opcode) {
  Type type = first_popped(opcode);
  Operand right = opcode_table[opcode].pop_count == 2 ? stack_pop(c, type) : constant(0);
  conditional(c, comparison_of(opcode), type, right);
}

bool compile_long_if(Compiler *c) { /* fuses an lcmp with the `if` after it, if it can */
  Opcode next = c->bytes[c->next_bci];
  if (next < OP_ifeq || next > OP_ifle || c->blocks[c->next_bci].is_start) return false;
  c->bci = c->next_bci;
  c->next_bci += opcode_table[next].length;
  conditional(c, next - OP_ifeq, TYPE_LONG, stack_pop(c, TYPE_LONG));
  return true;
}

void compile_goto(Compiler *c) {
  stack_store_all(c);
  emit_edge(c, branch_target(c->bytes, c->bci), NULL);
}

/* ---- Switches ---- */

/* `labels` has one for each case, and then the default's. */
static void search_cases(Masm *m, Reg key, const Switch *cases, const Label *labels, uint32_t low,
                         uint32_t high) {
  while (high - low >= MIN_SEARCHED_CASES) {
    uint32_t middle = low + (high - low) / 2;
    Label upper = masm_label(m);
    masm_branch(m, IF_GREATER_OR_EQUAL, TYPE_INT, in_reg(key), constant(switch_key(cases, middle)),
                upper);
    search_cases(m, key, cases, labels, low, middle);
    masm_bind(m, upper);
    low = middle;
  }
  for (uint32_t i = low; i < high; i++)
    masm_branch(m, IF_EQUAL, TYPE_INT, in_reg(key), constant(switch_key(cases, i)), labels[i]);
  masm_jump(m, labels[cases->count]);
}

static void index_cases(Masm *m, Reg key, const Switch *cases, const Label *labels) {
  masm_arithmetic(m, ARITH_SUBTRACT, TYPE_INT, key, key, constant(cases->low));
  masm_branch(m, IF_ABOVE_OR_EQUAL, TYPE_INT, in_reg(key), constant(cases->count),
              labels[cases->count]);
  masm_jump_table(m, key, labels, cases->count);
}

static uint32_t case_target(const Switch *cases, uint32_t i) {
  return i < cases->count ? switch_target(cases, i) : cases->default_target;
}

void compile_switch(Compiler *c) {
  Masm *m = masm_of(c);
  Switch cases = switch_decode(c->bytes, c->bci);
  Reg key = stack_pop_to_reg(c, TYPE_INT);
  stack_store_all(c);
  Label *labels = ARENA_NEW(m->arena, Label, cases.count + 1);
  for (uint32_t i = 0; i <= cases.count; i++) labels[i] = masm_label(m);
  if (cases.is_table && cases.count >= MIN_SEARCHED_CASES) {
    index_cases(m, key, &cases, labels);
  } else {
    search_cases(m, key, &cases, labels, 0, cases.count);
  }
  uint32_t *counters = c->state->profiles_branches ? current_cell(c) : NULL;
  for (uint32_t i = 0; i <= cases.count; i++) {
    masm_bind(m, labels[i]);
    emit_edge(c, case_target(&cases, i), counters ? &counters[i] : NULL);
  }
}

/* ---- Subroutines ----
 *
 * A return address is the bci of its jsr, which means the same in any code for the method. Bytecode
 * may overwrite its copy and stay in the subroutine, so jsr also writes it to a hidden slot. From
 * there the collector learns whose locals the subroutine is running on.
 *
 * ret reads that slot too, and not its local. In verified code they agree: a subroutine is never
 * active twice, and an address from an earlier call is no longer usable (JVMS 4.10.2.5). */

static Address jsr_slot(const Compiler *c, uint32_t subroutine) {
  return at(target.fp, baseline_jsr_offset(c->method, c->state, subroutine));
}

static uint32_t subroutine_called_at(const Compiler *c, uint32_t jsr_bci) {
  return refmap_subroutine_index(c->maps, (Bci){branch_target(c->bytes, jsr_bci)});
}

void compile_jsr(Compiler *c) {
  masm_store(masm_of(c), TYPE_INT, jsr_slot(c, subroutine_called_at(c, c->bci)), constant(c->bci));
  stack_push(c, TYPE_REFERENCE, constant(c->bci)); /* a word, as astore will move it */
  compile_goto(c);
}

void list_subroutine_callers(Compiler *c) {
  Arena *arena = masm_of(c)->arena;
  c->subroutines = ARENA_NEW(arena, Subroutine, refmap_subroutine_count(c->maps));
  for (uint32_t i = 0; i < c->jsr_bcis.count; i++) {
    uint32_t jsr = c->jsr_bcis.items[i];
    if (refmap_stack_depth(c->maps, (Bci){jsr}) >= 0)
      LIST_PUSH(arena, &c->subroutines[subroutine_called_at(c, jsr)].callers, jsr);
  }
  for (uint32_t bci = 0; bci < c->state->bytecode.length; bci += instruction_length(c->bytes, bci))
    if (instruction_opcode(c->bytes, bci) == OP_ret) c->last_ret_bci = bci;
}

/* A subroutine's rets share one choice among its callers, or code would grow as their product. */
void compile_ret(Compiler *c) {
  Masm *m = masm_of(c);
  uint32_t index = refmap_returns_from(c->maps, (Bci){c->bci});
  Subroutine *subroutine = &c->subroutines[index];
  stack_store_all(c);
  if (subroutine->has_exit) {
    masm_jump(m, subroutine->exit);
    return;
  }
  subroutine->has_exit = true;
  masm_bind(m, subroutine->exit = masm_label(m));
  c->bci = c->last_ret_bci; /* so that it polls if it leads backward from any of them */
  for (uint32_t i = 0; i < subroutine->callers.count; i++) {
    uint32_t jsr = subroutine->callers.items[i];
    emit_edge_if(c, IF_EQUAL, TYPE_INT, in_memory(jsr_slot(c, index)), constant(jsr),
                 jsr + instruction_length(c->bytes, jsr), NULL);
  }
  masm_trap(m);
}
