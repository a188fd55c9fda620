/* Emits the counter updates of a counting run, as a method's plan asks. A bank is an array of
 * counters, and a context supplies one; with --stacks each call path has its own. Each thread has a
 * stack of contexts. A method that "mutes" pushes one whose counts are thrown away. */
#include "jit/emit/counting.h"

#include "counters/thread/thread_counters.h"
#include "jit/asm/instruction_counts.h"
#include "jit/code/stubs.h"

#define CONTEXT (target.temps[1])
#define TOP (target.temps[2])

enum { LINK_SHIFT = 4 };

_Static_assert(sizeof(ContextLink) == 1 << LINK_SHIFT, "links are found by shifting");

static Operand thread_bank(void) { return in_memory(THREAD_FIELD(counter_bank)); }

void emit_bumps(Masm *m, Operand bank, const CounterBump *bumps, uint32_t count) {
  InstructionCounts *paused = instruction_counts_pause(m);
  masm_count(m, bank, bumps, count, false);
  instruction_counts_resume(m, paused);
}

void emit_count(Masm *m, CounterSlot slot, Operand amount) {
  if (slot != NO_SLOT) emit_bumps(m, thread_bank(), &(CounterBump){slot, amount, NULL}, 1);
}

/* ---- Contexts ---- */

static void load_word(Masm *m, Reg to, Address from) {
  masm_move(m, TYPE_WORD, to, in_memory(from));
}

/* Moves the top of the thread's stack of contexts, and leaves it in TOP. */
static void move_top(Masm *m, int64_t entries) {
  load_word(m, TOP, THREAD_FIELD(context_top));
  masm_address_of(m, TOP, at(TOP, entries * WORD_BYTES));
  masm_store(m, TYPE_WORD, THREAD_FIELD(context_top), in_reg(TOP));
}

static void use_banks_of_context(Masm *m, bool changes_bank_kind) {
  masm_store(m, TYPE_WORD, THREAD_FIELD(counter_bank),
             in_memory(at(CONTEXT, offsetof(CountContext, bank))));
  if (!changes_bank_kind) return; /* the kind says whose work it is, the program's or the VM's */
  masm_store(m, TYPE_WORD, THREAD_FIELD(flat_bank),
             in_memory(at(CONTEXT, offsetof(CountContext, flat_bank))));
}

static void push_context(Masm *m, bool changes_bank_kind) {
  move_top(m, 1);
  masm_store(m, TYPE_WORD, at(TOP, 0), in_reg(CONTEXT));
  use_banks_of_context(m, changes_bank_kind);
}

static void pop_context(Masm *m, bool changes_bank_kind) {
  InstructionCounts *paused = instruction_counts_pause(m);
  move_top(m, -1);
  load_word(m, CONTEXT, at(TOP, 0));
  use_banks_of_context(m, changes_bank_kind);
  instruction_counts_resume(m, paused);
}

static void call_stub(Masm *m, const void *stub, const void *argument) {
  masm_move(m, TYPE_WORD, target.temps[0], constant((intptr_t)argument));
  masm_call(m, meta_constant(stub));
}

/* Puts the current context's child `number` in CONTEXT: one probe of its links, then the stub. */
static void follow_link(Masm *m, uint32_t number, const void *stub, const void *argument) {
  Reg link = target.temps[2];
  Label missed = masm_label(m);
  Label found = masm_label(m);
  load_word(m, CONTEXT, THREAD_FIELD(context_top));
  load_word(m, CONTEXT, at(CONTEXT, 0));
  masm_load_unsigned(m, link, at(CONTEXT, offsetof(CountContext, link_mask)));
  masm_arithmetic(m, ARITH_AND, TYPE_INT, link, link, constant(number));
  masm_arithmetic(m, ARITH_SHIFT_LEFT, TYPE_WORD, link, link, constant(LINK_SHIFT));
  masm_arithmetic(m, ARITH_ADD, TYPE_WORD, link, link,
                  in_memory(at(CONTEXT, offsetof(CountContext, links))));
  masm_branch(m, IF_NOT_EQUAL, TYPE_WORD, in_memory(at(link, offsetof(ContextLink, number))),
              constant(number), missed);
  load_word(m, CONTEXT, at(link, offsetof(ContextLink, context)));
  masm_bind(m, found);

  masm_bind_cold(m, missed);
  call_stub(m, stub, argument);
  masm_move(m, TYPE_WORD, CONTEXT, in_reg(target.temps[0]));
  masm_jump(m, found);
  masm_end_cold(m);
}

static void find_muted_context(Masm *m) {
  load_word(m, CONTEXT, THREAD_FIELD(counters));
  masm_address_of(m, CONTEXT, at(CONTEXT, offsetof(ThreadCounters, table.flat[BANK_MUTED])));
}

/* ---- Calls ---- */

static Operand parameter(const Method *method, uint32_t index) {
  Type types[MAX_ARGUMENTS];
  convention_types(method_signature(method), !method_is_static(method), types);
  ArgumentCursor cursor = {0};
  for (uint32_t i = 0; i < index; i++) convention_incoming(&cursor, types[i]);
  return convention_incoming(&cursor, types[index]);
}

static void load_elements(Masm *m, const CountPlan *plan, Reg to) { /* that an intrinsic works on */
  Elements elements = plan->rule.elements;
  Operand first = parameter(plan->method, elements.first);
  if (elements.kind == ELEMENTS_LENGTH) {
    Label is_null = masm_near_label(m);
    masm_move(m, TYPE_REFERENCE, to, first);
    masm_branch(m, IF_EQUAL, TYPE_REFERENCE, in_reg(to), constant(0), is_null);
    masm_load_unsigned(m, to, at(to, offsetof(Array, length)));
    masm_bind(m, is_null);
    return;
  }
  masm_move(m, TYPE_INT, to,
            elements.kind == ELEMENTS_RANGE ? parameter(plan->method, elements.second) : first);
  if (elements.kind == ELEMENTS_RANGE) masm_arithmetic(m, ARITH_SUBTRACT, TYPE_INT, to, to, first);
  masm_move_if(m, IF_LESS, TYPE_INT, in_reg(to), constant(0), to, constant(0));
}

static void count_call(Masm *m, const CountPlan *plan) {
  Reg elements = target.temps[0];
  bool has_elements = plan->rule.elements.kind != ELEMENTS_NONE;
  if (has_elements) load_elements(m, plan, elements);
  CounterBump bumps[] = {{plan->first_slot, constant(1), NULL},
                         {plan_elements_slot(plan), in_reg(elements), NULL}};
  emit_bumps(m, thread_bank(), bumps, 1 + has_elements);
}

void emit_count_entry(Masm *m, const CountPlan *plan) {
  InstructionCounts *paused = instruction_counts_pause(m);
  if (plan->enters_context) { /* it `holds_context` if that stays pushed for its body */
    follow_link(m, plan->number, stubs.find_callee, plan);
    push_context(m, plan->changes_bank_kind);
  }
  if (plan->slot_count > 0) count_call(m, plan);
  if (plan->rule.variation != NO_VARIATION) call_stub(m, stubs.note_varying_call, plan);
  if (plan->enters_context && (plan->mutes || !plan->holds_context))
    pop_context(m, plan->changes_bank_kind);
  if (plan->mutes) {
    find_muted_context(m);
    push_context(m, true);
  }
  instruction_counts_resume(m, paused);
}

void emit_count_exit(Masm *m, const CountPlan *plan) {
  if (plan->holds_context) pop_context(m, plan->changes_bank_kind);
}

/* ---- Optimized code ---- */

void emit_enter_chain(Masm *m, const CallChain *chain) { /* a chain of inlined calls */
  InstructionCounts *paused = instruction_counts_pause(m);
  if (chain->is_muted) {
    find_muted_context(m);
  } else {
    follow_link(m, chain->number, stubs.find_chain, chain);
  }
  push_context(m, chain->changes_bank_kind);
  instruction_counts_resume(m, paused);
}

void emit_leave_chain(Masm *m, const CallChain *chain) { pop_context(m, chain->changes_bank_kind); }

void emit_find_flushes(Masm *m, const FlushPlan *plan, Address to) {
  InstructionCounts *paused = instruction_counts_pause(m);
  follow_link(m, plan->number, stubs.find_flushes, plan);
  masm_store(m, TYPE_WORD, to, in_memory(at(CONTEXT, offsetof(CountContext, bank))));
  instruction_counts_resume(m, paused);
}
