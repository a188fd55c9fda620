/* Emits the counter updates of a counting run, as a method's plan asks. A bank is an array of
 * counters, and a context supplies one; with --stacks each call path has its own. Each thread has a
 * stack of contexts. A method that "mutes" pushes one whose counts are thrown away. */
#include "jit/emit/counting.h"

#include "base/options.h"
#include "counters/thread/thread_counters.h"
#include "jit/asm/instruction_counts.h"
#include "jit/code/stubs.h"

#define SUBJECT (target.temps[0])
#define CONTEXT (target.temps[1])
#define TOP (target.temps[2])
#define LINK (target.temps[2])

enum { LINK_SHIFT = 3 };

_Static_assert(sizeof(ContextLink) == 1 << LINK_SHIFT, "links are found by shifting");

void emit_bumps(Masm *m, Operand bank, const CounterBump *bumps, uint32_t count) {
  InstructionCounts *paused = instruction_counts_pause(m);
  masm_count(m, bank, bumps, count, false);
  instruction_counts_resume(m, paused);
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

/* Loads one of the signed distances by which contexts refer to each other. */
static void load_distance(Masm *m, Reg to, Address from) {
  masm_move(m, TYPE_INT, to, in_memory(from));
  masm_convert(m, TYPE_LONG, to, TYPE_INT, to);
}

/* With --stacks every method finds a context of its own, so none needs Thread.counter_bank. */
static void use_banks_of_context(Masm *m, bool changes_bank_kind) {
  if (!options.count_stacks) {
    masm_store(m, TYPE_WORD, THREAD_FIELD(counter_bank),
               in_memory(at(CONTEXT, offsetof(CountContext, bank))));
  }
  if (!changes_bank_kind) return; /* the kind says whose work it is, the program's or the VM's */
  load_distance(m, LINK, at(CONTEXT, offsetof(CountContext, flat_bank_distance)));
  masm_arithmetic(m, ARITH_ADD, TYPE_WORD, LINK, LINK, in_reg(CONTEXT));
  masm_store(m, TYPE_WORD, THREAD_FIELD(flat_bank), in_reg(LINK));
}

static void push_context(Masm *m, bool changes_bank_kind) {
  move_top(m, 1);
  masm_store(m, TYPE_WORD, at(TOP, 0), in_reg(CONTEXT));
  use_banks_of_context(m, changes_bank_kind);
}

static void pop_context(Masm *m, bool changes_bank_kind) {
  InstructionCounts *paused = instruction_counts_pause(m);
  if (options.count_stacks && !changes_bank_kind) {
    masm_add_to_memory(m, TYPE_WORD, THREAD_FIELD(context_top), -WORD_BYTES);
  } else {
    move_top(m, -1);
    load_word(m, CONTEXT, at(TOP, 0));
    use_banks_of_context(m, changes_bank_kind);
  }
  instruction_counts_resume(m, paused);
}

static void call_stub(Masm *m, const void *stub, const void *argument) {
  masm_move(m, TYPE_WORD, SUBJECT, constant((intptr_t)argument));
  masm_call(m, meta_constant(stub));
}

static void load_current_context(Masm *m, Reg to) {
  load_word(m, to, THREAD_FIELD(context_top));
  load_word(m, to, at(to, 0));
}

/* Takes in LINK the key times the size of a link. Puts the current context in CONTEXT, and in LINK
 * the distance to the first of its links that may have the key. */
static void start_probing(Masm *m) {
  load_current_context(m, CONTEXT);
  masm_arithmetic(m, ARITH_AND, TYPE_INT, LINK, LINK,
                  in_memory(at(CONTEXT, offsetof(CountContext, link_mask))));
  masm_arithmetic(m, ARITH_ADD, TYPE_INT, LINK, LINK,
                  in_memory(at(CONTEXT, offsetof(CountContext, links_distance))));
  masm_convert(m, TYPE_LONG, LINK, TYPE_INT, LINK);
}

static Operand link_key(void) {
  return in_memory(at_indexed(CONTEXT, LINK, 0, offsetof(ContextLink, key)));
}

static void take_link(Masm *m) {
  load_distance(m, LINK, at_indexed(CONTEXT, LINK, 0, offsetof(ContextLink, distance)));
  masm_arithmetic(m, ARITH_ADD, TYPE_WORD, CONTEXT, CONTEXT, in_reg(LINK));
}

/* Puts in CONTEXT what the current context's link `key` leads to: one probe, then the stub. */
static void follow_link(Masm *m, uint32_t key, const void *stub, const void *subject) {
  Label missed = masm_label(m);
  Label found = masm_label(m);
  masm_move(m, TYPE_INT, LINK, constant((int32_t)(key << LINK_SHIFT)));
  start_probing(m);
  masm_branch(m, IF_NOT_EQUAL, TYPE_INT, link_key(), constant(key), missed);
  take_link(m);
  masm_bind(m, found);

  masm_bind_cold(m, missed);
  call_stub(m, stub, subject);
  masm_jump(m, found);
  masm_end_cold(m);
}

void emit_link_search(Masm *m, size_t number_offset, uint32_t addend, Label absent) {
  Reg key = target.temps[3];
  Label next = masm_near_label(m);
  Label found = masm_near_label(m);
  masm_move(m, TYPE_INT, key, in_memory(at(SUBJECT, (int64_t)number_offset)));
  masm_arithmetic(m, ARITH_SHIFT_LEFT, TYPE_INT, LINK, key, constant(LINK_SHIFT));
  if (addend) masm_arithmetic(m, ARITH_ADD, TYPE_INT, key, key, constant(addend));
  start_probing(m);
  masm_bind(m, next);
  masm_branch(m, IF_EQUAL, TYPE_INT, link_key(), in_reg(key), found);
  masm_branch(m, IF_EQUAL, TYPE_INT, link_key(), constant(0), absent);
  masm_address_of(m, LINK, at(LINK, sizeof(ContextLink)));
  masm_jump(m, next);
  masm_bind(m, found);
  take_link(m);
}

void emit_count_search(Masm *m, Label is_due) {
  Address searches = at(CONTEXT, offsetof(Account, searches));
  load_current_context(m, CONTEXT);
  masm_add_to_memory(m, TYPE_LONG, searches, 1);
  masm_branch(m, IF_EQUAL, TYPE_LONG, in_memory(searches), constant(SEARCHES_FOR_A_BANK), is_due);
}

void emit_take_bank(Masm *m) { load_word(m, CONTEXT, at(CONTEXT, offsetof(CountContext, bank))); }

void emit_replace_context(Masm *m) {
  load_word(m, TOP, THREAD_FIELD(context_top));
  masm_store(m, TYPE_WORD, at(TOP, 0), in_reg(CONTEXT));
  use_banks_of_context(m, false);
}

/* Puts in CONTEXT the bank for a library's code. The stub is for an account that has none. */
static void find_library_bank(Masm *m, const void *stub, const void *subject) {
  Label has_none = masm_label(m);
  Label found = masm_label(m);
  load_word(m, CONTEXT, THREAD_FIELD(counter_bank));
  masm_branch(m, IF_EQUAL, TYPE_WORD, in_reg(CONTEXT), constant(0), has_none);
  masm_bind(m, found);

  masm_bind_cold(m, has_none);
  call_stub(m, stub, subject);
  masm_jump(m, found);
  masm_end_cold(m);
}

static void find_muted_context(Masm *m) {
  load_word(m, CONTEXT, THREAD_FIELD(counters));
  load_word(m, CONTEXT, at(CONTEXT, offsetof(ThreadCounters, table.flat)));
  masm_address_of(m, CONTEXT, at(CONTEXT, BANK_MUTED * sizeof(CountContext)));
}

/* ---- Shortcuts ----
 *
 * Following a link waits for several loads in a row. That is little beside optimized code, which
 * seldom does it, but all the hot code of a --cost run is baseline code. So there, without
 * --stacks, the user's method remembers where its links led, in private slots of the flat bank. */

static Address shortcut(Masm *m, CounterSlot slot) {
  Reg flat_bank = target.temps[3];
  load_word(m, flat_bank, THREAD_FIELD(flat_bank));
  return at(flat_bank, (int64_t)slot * WORD_BYTES);
}

/* Puts in CONTEXT one that depends only on the kind of work. The stub finds it the first time. */
static void take_shortcut(Masm *m, CounterSlot slot, const void *stub, const void *subject) {
  Label unknown = masm_label(m);
  load_word(m, CONTEXT, shortcut(m, slot));
  masm_branch(m, IF_EQUAL, TYPE_WORD, in_reg(CONTEXT), constant(0), unknown);
  Label found = masm_label_here(m);

  masm_bind_cold(m, unknown);
  call_stub(m, stub, subject);
  masm_store(m, TYPE_WORD, shortcut(m, slot), in_reg(CONTEXT));
  masm_jump(m, found);
  masm_end_cold(m);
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

/* With --stacks the method has just entered a context of its own. */
static void find_bank(Masm *m, const CountPlan *plan) {
  if (options.count_stacks) {
    emit_take_bank(m);
  } else if (plan->rule.is_users) {
    load_word(m, CONTEXT, THREAD_FIELD(flat_bank));
  } else {
    find_library_bank(m, stubs.find_counters, plan);
  }
}

static void count_call(Masm *m, const CountPlan *plan, const Address *kept_bank) {
  find_bank(m, plan);
  if (kept_bank) masm_store(m, TYPE_WORD, *kept_bank, in_reg(CONTEXT));
  Reg elements = target.temps[0];
  bool has_elements = plan->rule.elements.kind != ELEMENTS_NONE;
  if (has_elements) load_elements(m, plan, elements);
  CounterBump bumps[] = {{plan->first_slot, constant(1), NULL},
                         {plan_elements_slot(plan), in_reg(elements), NULL}};
  emit_bumps(m, in_reg(CONTEXT), bumps, 1 + has_elements);
}

static void find_callee(Masm *m, const CountPlan *plan) {
  if (plan->first_shortcut) {
    take_shortcut(m, plan->first_shortcut, stubs.find_callee, plan);
  } else {
    follow_link(m, plan->number, stubs.find_callee, plan);
  }
}

void emit_count_entry(Masm *m, const CountPlan *plan, const Address *kept_bank) {
  InstructionCounts *paused = instruction_counts_pause(m);
  if (plan->enters_context) { /* it `holds_context` if that stays pushed for its body */
    find_callee(m, plan);
    push_context(m, plan->changes_bank_kind);
  }
  if (plan->slot_count > 0) count_call(m, plan, kept_bank);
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

void emit_enter_account(Masm *m, const CountedCall *call) {
  InstructionCounts *paused = instruction_counts_pause(m);
  const CountPlan *plan = call->plan;
  if (plan->first_shortcut) {
    take_shortcut(m, plan->first_shortcut + 1 + (CounterSlot)(call - plan->calls),
                  stubs.enter_account, call);
    emit_replace_context(m);
  } else {
    call_stub(m, stubs.enter_account, call);
  }
  instruction_counts_resume(m, paused);
}

/* ---- Optimized code ---- */

static Address load_cell_address(Masm *m, Address bank, CounterSlot cell) {
  load_word(m, LINK, bank);
  return at(LINK, (int64_t)cell * WORD_BYTES);
}

/* A bank belongs to one base, so it can keep the chain's context once that has been found. */
static void find_chain_context(Masm *m, const CallChain *chain, Address bank, CounterSlot cell) {
  Label is_empty = masm_label(m);
  Label found = masm_label(m);
  load_word(m, CONTEXT, load_cell_address(m, bank, cell));
  masm_branch(m, IF_EQUAL, TYPE_WORD, in_reg(CONTEXT), constant(0), is_empty);
  masm_bind(m, found);

  masm_bind_cold(m, is_empty);
  call_stub(m, stubs.find_chain, chain);
  masm_move(m, TYPE_WORD, CONTEXT, in_reg(SUBJECT));
  masm_store(m, TYPE_WORD, load_cell_address(m, bank, cell), in_reg(CONTEXT));
  masm_jump(m, found);
  masm_end_cold(m);
}

void emit_enter_chain(Masm *m, const CallChain *chain, Address bank, CounterSlot cell) {
  InstructionCounts *paused = instruction_counts_pause(m);
  if (chain->is_muted) {
    find_muted_context(m);
  } else {
    find_chain_context(m, chain, bank, cell);
  }
  push_context(m, chain->changes_bank_kind);
  instruction_counts_resume(m, paused);
}

void emit_leave_chain(Masm *m, const CallChain *chain) { pop_context(m, chain->changes_bank_kind); }

void emit_find_flushes(Masm *m, const FlushPlan *plan, Address to) {
  InstructionCounts *paused = instruction_counts_pause(m);
  if (options.count_stacks) {
    follow_link(m, plan->number, stubs.find_flushes, plan);
  } else {
    find_library_bank(m, stubs.find_flushes, plan);
  }
  masm_store(m, TYPE_WORD, to, in_reg(CONTEXT));
  instruction_counts_resume(m, paused);
}
