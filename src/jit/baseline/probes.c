/* The baseline compiler's code for the probes of a --cost run (counters/cost/cost_plan.h). Each
 * tests inline for the usual case: an object that is unborn or in L1, a branch that goes its usual
 * way. Only the rest goes to the model machine's C code (counters/machine/probes.h).
 *
 * A probe reads its operands where they are, and uses only the temps. It faults only where its
 * instruction is about to, so that throws whatever it would without it. */
#include "counters/machine/probes.h"
#include "counters/machine/placement.h"
#include "jit/baseline/compiler.h"
#include "runtime/classes/link/resolve.h"

#define WORD (target.temps[0])
#define FLAT_BANK (target.temps[1])
#define OBJECT (target.temps[2])
#define SPARE (target.temps[3])

#define MACHINE_FIELD(field) private_slot(MACHINE_SLOT, offsetof(Machine, field))
#define STATE_FIELD(Type, field) private_slot(probe->state, offsetof(Type, field))

/* A slow path, with the operands that follow the three that all take. */
typedef struct ProbeCall {
  const void *function;
  uint32_t count;
  Operand operands[2];
} ProbeCall;

#define PROBE_CALL(function, ...) \
  (&(ProbeCall){(const void *)(function), COUNT_OF(((Operand[]){__VA_ARGS__})), {__VA_ARGS__}})

static void call_probe(Compiler *c, const Probe *probe, const ProbeCall *call) {
  Operand arguments[] = {in_memory(THREAD_FIELD(flat_bank)), meta_constant(probe), count_bank(c),
                         call->operands[0], call->operands[1]};
  call_leaf(c, call->function, arguments,
            COUNT_OF(arguments) - COUNT_OF(call->operands) + call->count);
}

/* The same in cold code at `slow`, which comes back to here. */
static void call_probe_at(Compiler *c, Label slow, const Probe *probe, const ProbeCall *call) {
  Masm *m = masm_of(c);
  Label back = masm_label_here(m);
  masm_bind_cold(m, slow);
  call_probe(c, probe, call);
  masm_jump(m, back);
  masm_end_cold(m);
}

static Address private_slot(CounterSlot slot, size_t offset) {
  return at(FLAT_BANK, (int64_t)(slot * sizeof(uint64_t) + offset));
}

static void load_flat_bank(Masm *m) {
  masm_move(m, TYPE_WORD, FLAT_BANK, in_memory(THREAD_FIELD(flat_bank)));
}

static Reg peek_to_reg(Compiler *c, Type type, uint32_t slots_above, Reg spare) {
  Operand value = stack_peek(c, slots_above);
  if (value.kind == OPERAND_REG) return value.reg;
  masm_move(masm_of(c), type, spare, value);
  return spare;
}

static Reg peek_object(Compiler *c, const Probe *probe) {
  if (probe->time != AT_ENTRY) return peek_to_reg(c, TYPE_REFERENCE, probe->operand, OBJECT);
  masm_move(masm_of(c), TYPE_REFERENCE, OBJECT, in_memory(local_slot(c, probe->operand)));
  return OBJECT;
}

/* Returns the register that has the probe's object. For null it goes to `done`. */
static Reg find_object(Compiler *c, const Probe *probe, Label done) {
  Reg object = peek_object(c, probe);
  masm_branch(masm_of(c), IF_EQUAL, TYPE_REFERENCE, in_reg(object), constant(0), done);
  return object;
}

/* Uses WORD. */
static Address word_of(Masm *m, Reg object) {
  masm_load_unsigned(m, WORD, at(object, offsetof(Object, shape)));
  masm_load_unsigned(m, WORD, at(WORD, offsetof(Shape, instance_bytes)));
  return at_indexed(object, WORD, 0, MODEL_WORD_OFFSET);
}

/* The same, for an object whose class may be `known`. */
static Address word_of_instance(Masm *m, Reg object, const Class *known) {
  return known ? at(object, (int64_t)known->shape.instance_bytes + MODEL_WORD_OFFSET)
               : word_of(m, object);
}

static Address word_of_array(Reg array) { return at(array, offsetof(Array, unused)); }

/* Loads into WORD the address word of the object that the instruction accesses, and returns the
 * object's register. A load that is linked has nothing to do before it throws for null, and no
 * later probe, so it needs no test. */
static Reg load_accessed_word(Compiler *c, const Probe *probe, Label done) {
  Masm *m = masm_of(c);
  Opcode opcode = c->bytes[c->bci];
  bool is_array = opcode != OP_getfield && opcode != OP_putfield;
  const Field *field =
      is_array ? NULL : resolve_field_now(c->method, current_pool_index(c), opcode);
  bool may_fault =
      is_array ? opcode < OP_iastore || opcode > OP_sastore : field && opcode == OP_getfield;
  const Class *known = field && field->holder->access & ACC_FINAL ? field->holder : NULL;
  Reg object = may_fault ? peek_object(c, probe) : find_object(c, probe, done);
  masm_load_unsigned(m, WORD,
                     is_array ? word_of_array(object) : word_of_instance(m, object, known));
  if (may_fault) mark_null_check(c);
  return object;
}

/* Takes one from the address word in WORD, and branches if the object is unborn. */
static void branch_if_unborn(Masm *m, Label to) {
  masm_address_of(m, WORD, at(WORD, -1));
  masm_branch(m, IF_BELOW, TYPE_WORD, in_reg(WORD), constant(UNBORN_WORDS), to);
}

static void test_unborn(Masm *m, Reg object, Label if_unborn) {
  masm_load_unsigned(m, WORD, word_of(m, object));
  branch_if_unborn(m, if_unborn);
}

/* Branches unless the line in WORD is in the filter. Uses SPARE. */
static void test_line(Masm *m, Label missed) {
  Address entry = at_indexed(FLAT_BANK, SPARE, 2, MACHINE_FIELD(caches.filter).offset);
  masm_arithmetic(m, ARITH_AND, TYPE_WORD, SPARE, WORD, constant(FILTER_LINES - 1));
  masm_branch(m, IF_NOT_EQUAL, TYPE_INT, in_reg(WORD), in_memory(entry), missed);
}

/* Changes the register. */
static void add_to_clock(Masm *m, Reg cycles) {
  masm_arithmetic(m, ARITH_ADD, TYPE_INT, cycles, cycles, in_memory(MACHINE_FIELD(extra)));
  masm_store(m, TYPE_INT, MACHINE_FIELD(extra), in_reg(cycles));
}

/* ---- Objects ---- */

static void emit_newborn(Compiler *c) {
  Masm *m = masm_of(c);
  Reg object = peek_to_reg(c, TYPE_REFERENCE, 0, OBJECT);
  load_flat_bank(m);
  masm_move(m, TYPE_INT, SPARE, in_memory(MACHINE_FIELD(placement.newborn)));
  Address word = word_of_array(object);
  if (c->bytes[c->bci] == OP_new) {
    word = word_of_instance(m, object,
                            resolve_class_now(method_pool(c->method), current_pool_index(c)));
  }
  masm_store(m, TYPE_INT, word, in_reg(SPARE));
}

/* The holder of PROBE_CONTAIN lies below the value, and below the index if there is one. */
static void emit_escape(Compiler *c, const Probe *probe, Label slow, Label done) {
  Masm *m = masm_of(c);
  if (probe->kind == PROBE_CONTAIN) {
    uint32_t slots_above = c->bytes[c->bci] == OP_aastore ? 2 : 1;
    Reg holder = peek_to_reg(c, TYPE_REFERENCE, slots_above, OBJECT);
    masm_branch(m, IF_EQUAL, TYPE_REFERENCE, in_reg(holder), constant(0), done);
    test_unborn(m, holder, done);
  }
  if (probe->linked_count) { /* a branch gets its number with its first surprise */
    load_flat_bank(m);
    masm_branch(m, IF_EQUAL, TYPE_INT,
                in_memory(private_slot(probe->linked[0], offsetof(BranchState, number))),
                constant(0), done);
  }
  Reg object = find_object(c, probe, done);
  test_unborn(m, object, slow);
  call_probe_at(c, slow, probe, PROBE_CALL(probe_escape, in_reg(object)));
}

static void count_cycles(Compiler *c, CounterSlot slot, uint32_t cycles) {
  count_in_slot(c, slot, constant(1));
  if (cycles) masm_add_to_memory(masm_of(c), TYPE_INT, MACHINE_FIELD(extra), (int32_t)cycles);
}

static void emit_object(Compiler *c, const Probe *probe, Label slow, Label done) {
  Masm *m = masm_of(c);
  Reg object = load_accessed_word(c, probe, done);
  branch_if_unborn(m, done);
  load_flat_bank(m);
  if (probe->store_cycles)
    count_cycles(c, probe_own_counter(probe, EXISTING_COUNTER), probe->store_cycles);
  Address last_word = STATE_FIELD(AccessState, last_word);
  masm_branch(m, IF_EQUAL, TYPE_INT, in_reg(WORD), in_memory(last_word), done);
  masm_store(m, TYPE_INT, last_word, in_reg(WORD));
  if (probe->cycles) count_cycles(c, probe_own_counter(probe, OWN_COUNTER), probe->cycles);
  masm_arithmetic(m, ARITH_SHIFT_RIGHT_UNSIGNED, TYPE_WORD, WORD, WORD,
                  constant(LINE_SHIFT - ADDRESS_WORD_SHIFT));
  test_line(m, slow);
  call_probe_at(c, slow, probe, PROBE_CALL(probe_object, in_reg(object)));
}

static void emit_follow(Compiler *c, const Probe *probe, Label done) {
  Masm *m = masm_of(c);
  masm_move(m, TYPE_INT, WORD, in_memory(word_of(m, find_object(c, probe, done))));
  load_flat_bank(m);
  masm_store(m, TYPE_INT, MACHINE_FIELD(followed), in_reg(WORD));
}

/* A negative index makes the instruction throw. Its register's upper half is undefined. */
static void emit_element(Compiler *c, const Probe *probe, Label slow, Label done) {
  Masm *m = masm_of(c);
  Reg index = peek_to_reg(c, TYPE_INT, probe->operand - 1U, SPARE);
  if (probe->is_sweep)
    masm_branch_bits(m, IF_NOT_EQUAL, TYPE_INT, in_reg(index), (LINE_BYTES >> probe->detail) - 1,
                     done);
  Reg array = load_accessed_word(c, probe, done);
  if (probe->may_be_unborn) branch_if_unborn(m, done);
  int64_t first_element = sizeof(Array) - (probe->may_be_unborn ? 0 : OBJECT_ALIGNMENT);
  masm_address_of(m, WORD, at_indexed(NO_REG, WORD, ADDRESS_WORD_SHIFT, first_element));
  masm_address_of(m, WORD, at_indexed(WORD, index, probe->detail, 0));
  masm_arithmetic(m, ARITH_SHIFT_RIGHT_UNSIGNED, TYPE_WORD, WORD, WORD, constant(LINE_SHIFT));
  load_flat_bank(m);
  test_line(m, slow);
  masm_bind_cold(m, slow);
  index = peek_to_reg(c, TYPE_INT, probe->operand - 1U, SPARE);
  call_probe(c, probe, PROBE_CALL(probe_element, in_reg(array), in_reg(index)));
  masm_jump(m, done);
  masm_end_cold(m);
}

/* ---- Calls and branches ---- */

static Operand arguments_offset(const Compiler *c, const Probe *probe) {
  return constant(stack_slot(c, c->depth - 1 - probe->operand).offset);
}

static void emit_dispatch(Compiler *c, const Probe *probe, Label slow, Label done) {
  Masm *m = masm_of(c);
  if (call_is_final(c)) return; /* it would find one target, and pay nothing */
  masm_load_unsigned(m, WORD, at(find_object(c, probe, done), offsetof(Object, shape)));
  load_flat_bank(m);
  masm_branch(m, IF_NOT_EQUAL, TYPE_INT, in_reg(WORD),
              in_memory(STATE_FIELD(DispatchState, quick_class)), slow);
  masm_add_to_memory(m, TYPE_INT, STATE_FIELD(DispatchState, branch.streak), 1);
  call_probe_at(c, slow, probe,
                PROBE_CALL(probe_dispatch, in_reg(target.fp), arguments_offset(c, probe)));
}

const Probe *probe_aside(const Compiler *c) {
  const CostPlan *plan = c->plan ? c->plan->cost : NULL;
  if (LIKELY(!plan) || !plan->probe_count) return NULL;
  const Probe *end = plan->probes + plan->probe_count;
  for (const Probe *probe = cost_plan_probes_from(plan, c->bci);
       probe < end && probe->bci == c->bci; probe++)
    if (probe->time == ASIDE) return probe;
  return NULL;
}

/* The state has a word for each way, which is 1 once that has been taken. */
static void emit_select(Compiler *c, const Probe *probe, bool is_taken) {
  Masm *m = masm_of(c);
  load_flat_bank(m);
  masm_store(m, TYPE_INT, private_slot(probe->state, is_taken * sizeof(uint32_t)), constant(1));
  masm_load_unsigned(m, WORD, private_slot(probe->state, !is_taken * sizeof(uint32_t)));
  count_in_slot(c, probe_own_counter(probe, OWN_COUNTER), in_reg(WORD));
  masm_arithmetic(m, ARITH_MULTIPLY, TYPE_INT, WORD, WORD, constant(probe->cycles));
  add_to_clock(m, WORD);
}

NOINLINE void probe_edge(Compiler *c, uint32_t to) {
  const Probe *probe = probe_aside(c);
  if (probe && probe->kind == PROBE_SELECT) emit_select(c, probe, to != c->next_bci);
  if (!probe || probe->kind != PROBE_BRANCH) return;
  Masm *m = masm_of(c);
  Label slow = masm_label(m);
  Operand way = constant(to + 1);
  load_flat_bank(m);
  masm_branch(m, IF_NOT_EQUAL, TYPE_INT, in_memory(STATE_FIELD(BranchState, expected)), way, slow);
  masm_add_to_memory(m, TYPE_INT, STATE_FIELD(BranchState, streak), 1);
  call_probe_at(c, slow, probe, PROBE_CALL(probe_branch, way));
}

NOINLINE void probe_fence(Compiler *c) {
  const Probe *probe = probe_aside(c);
  if (probe) count_in_slot(c, probe_own_counter(probe, OWN_COUNTER), constant(1));
}

/* ---- Chains ---- */

static void load_chain_cycles(Masm *m, const Probe *probe, Reg to) {
  masm_move(m, TYPE_INT, to, constant(probe->cycles));
  for (uint32_t i = 0; i < probe->linked_count; i++)
    masm_arithmetic(m, ARITH_ADD, TYPE_INT, to, to, in_memory(private_slot(probe->linked[i], 0)));
}

static Address answer_slot(const Probe *probe) {
  return private_slot(MACHINE_SLOT, offsetof(Machine, answers) + probe->detail * sizeof(uint32_t));
}

/* Goes to `done` unless the probe's object is that of its last run. */
static void test_same_object(Compiler *c, const Probe *probe, Label done) {
  Masm *m = masm_of(c);
  Address last_word = STATE_FIELD(ChainState, last_word);
  masm_move(m, TYPE_INT, WORD, in_memory(word_of(m, find_object(c, probe, done))));
  masm_move(m, TYPE_INT, SPARE, in_memory(last_word));
  masm_store(m, TYPE_INT, last_word, in_reg(WORD));
  masm_branch(m, IF_NOT_EQUAL, TYPE_INT, in_reg(WORD), in_reg(SPARE), done);
}

/* The chain's last result was ready at a time that is not after now. The next is due so many cycles
 * later. If that is after now, the machine stalls until then. */
static void emit_chain(Compiler *c, const Probe *probe, Label done) {
  Masm *m = masm_of(c);
  Reg now = WORD, lag = OBJECT, due = SPARE;
  Address ready = STATE_FIELD(ChainState, ready);
  Label is_late = masm_label(m);
  Label record = masm_label(m);
  load_flat_bank(m);
  if (probe->operand != NO_OPERAND) test_same_object(c, probe, done);
  masm_move(m, TYPE_INT, now, in_memory(MACHINE_FIELD(work)));
  masm_arithmetic(m, ARITH_ADD, TYPE_INT, now, now, in_memory(MACHINE_FIELD(extra)));
  masm_arithmetic(m, ARITH_SUBTRACT, TYPE_INT, lag, now, in_memory(ready));
  load_chain_cycles(m, probe, due);
  masm_branch(m, IF_ABOVE_OR_EQUAL, TYPE_INT, in_reg(lag), in_reg(due), is_late);
  masm_arithmetic(m, ARITH_SUBTRACT, TYPE_INT, due, due, in_reg(lag));
  count_in_slot(c, probe_own_counter(probe, OWN_COUNTER), in_reg(due));
  masm_arithmetic(m, ARITH_ADD, TYPE_INT, now, now, in_reg(due));
  add_to_clock(m, due);
  masm_jump(m, record);
  masm_bind(m, is_late);
  masm_arithmetic(m, ARITH_SUBTRACT, TYPE_INT, lag, lag, in_reg(due));
  masm_move_if(m, IF_ABOVE, TYPE_INT, in_reg(lag), constant(WINDOW_CYCLES), lag,
               constant(WINDOW_CYCLES));
  masm_arithmetic(m, ARITH_SUBTRACT, TYPE_INT, now, now, in_reg(lag));
  masm_bind(m, record);
  masm_store(m, TYPE_INT, ready, in_reg(now));
}

/* ---- All kinds ---- */

static void emit_formula(Compiler *c, const Probe *probe, Label done) {
  Masm *m = masm_of(c);
  load_flat_bank(m);
  masm_move(m, TYPE_INT, WORD, in_memory(MACHINE_FIELD(is_waiving)));
  masm_store(m, TYPE_INT, MACHINE_FIELD(is_waiving), constant(0));
  masm_branch(m, IF_NOT_EQUAL, TYPE_INT, in_reg(WORD), constant(0), done);
  count_in_slot(c, probe_own_counter(probe, OWN_COUNTER), constant(1));
  masm_add_to_memory(m, TYPE_INT, MACHINE_FIELD(work), (int32_t)probe->cycles);
}

static void emit_bookkeeping(Masm *m, const Probe *probe) {
  load_flat_bank(m);
  if (probe->kind == PROBE_TICK) {
    masm_add_to_memory(m, TYPE_INT, MACHINE_FIELD(work), (int32_t)probe->cycles);
  } else if (probe->kind == PROBE_WAIVE) {
    masm_store(m, TYPE_INT, MACHINE_FIELD(is_waiving), constant(1));
  } else if (probe->kind == PROBE_ASK) {
    masm_store(m, TYPE_INT, answer_slot(probe), constant(0));
  } else if (probe->kind == PROBE_LEARN) {
    masm_store(m, TYPE_INT, private_slot(probe->state, 0), in_memory(answer_slot(probe)));
  } else {
    load_chain_cycles(m, probe, WORD);
    masm_store(m, TYPE_INT, answer_slot(probe), in_reg(WORD));
  }
}

static void emit_probe(Compiler *c, const Probe *probe) {
  Label slow = masm_label(masm_of(c));
  Label done = masm_label(masm_of(c));
  switch (probe->kind) {
  case PROBE_FORMULA: emit_formula(c, probe, done); break;
  case PROBE_NEWBORN: emit_newborn(c); break;
  case PROBE_ESCAPE:
  case PROBE_CONTAIN: emit_escape(c, probe, slow, done); break;
  case PROBE_OBJECT: emit_object(c, probe, slow, done); break;
  case PROBE_FOLLOW: emit_follow(c, probe, done); break;
  case PROBE_ELEMENT: emit_element(c, probe, slow, done); break;
  case PROBE_DISPATCH: emit_dispatch(c, probe, slow, done); break;
  case PROBE_CHAIN: emit_chain(c, probe, done); break;
  case PROBE_LOCK:
    call_probe(c, probe, PROBE_CALL(probe_lock, in_memory(THREAD_FIELD(lock_top))));
    break;
  case PROBE_BULK:
    stack_store_all(c);
    call_probe(c, probe, PROBE_CALL(probe_bulk, in_reg(target.fp), arguments_offset(c, probe)));
    break;
  default: emit_bookkeeping(masm_of(c), probe); break;
  }
  masm_bind(masm_of(c), done);
}

NOINLINE void emit_probes(Compiler *c, ProbeTime earliest, ProbeTime latest) {
  const CostPlan *plan = c->plan->cost;
  if (!plan || !plan->probe_count) return;
  const Probe *end = plan->probes + plan->probe_count;
  for (const Probe *probe = cost_plan_probes_from(plan, c->bci);
       probe < end && probe->bci == c->bci; probe++)
    if (probe->time >= earliest && probe->time <= latest) emit_probe(c, probe);
}
