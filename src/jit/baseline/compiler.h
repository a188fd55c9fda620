/* The state and the functions that the files of the baseline compiler share.
 *
 * It makes one pass over the bytecode, and emits each instruction at once. Between instructions it
 * keeps a model of the operand stack, whose values stay wherever they already are: in a register,
 * in a local, or nowhere if they are constants. They go to their slots in the frame only at the end
 * of a block or for a call. Locals always live in the frame, so a handler can start from any
 * instruction.
 *
 * The collector reads a frame by the bytecode's own reference maps, so wherever it could run, all
 * the references on the operand stack must be in their slots. A slow path puts them there and
 * fetches them back, which leaves the model as the fast path has it.
 *
 * Compile time is start-up time, and most of it would go into encoding operands that are the same
 * every time. So the build makes one unit of this folder, the macro assembler and the encodings,
 * and the common sequences are FLATTEN: the C compiler reduces each to little more than stores of
 * its bytes. Such a function fixes the kinds of its operands, or it would inline every case, and
 * NOINLINE keeps one from being copied into another. */
#pragma once

#include "counters/cost/cost_plan.h"
#include "counters/plan/plan.h"
#include "jit/baseline/baseline.h"
#include "jit/code/opcode_types.h"

/* The header's declarations make the inline functions here external definitions, which may use
 * static functions (C11 6.7.4). Clang 14 does not see that. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wstatic-in-inline"
#endif

/* Where a value of the operand stack is at present. */
typedef enum Place {
  PLACE_SLOT, /* also the second half of a long or double */
  PLACE_REGISTER,
  PLACE_CONSTANT,
  PLACE_LOCAL, /* never for a reference, whose local may be dead, and so not updated */
} Place;

/* A slot of the operand stack. The type and value of one in PLACE_SLOT are unknown. */
typedef struct StackEntry {
  int64_t value; /* the register, the constant, or the local's offset from fp */
  Place place;
  Type type;
} StackEntry;

/* There is one for each bci, but only those that start a block have a label and a depth. */
typedef struct Block {
  Label label;
  uint16_t depth;
  bool is_start : 1, is_reached : 1, is_compiled : 1;
} Block;

typedef struct Subroutine {
  LIST(uint32_t) callers; /* the bcis of its jsrs */
  Label exit;
  bool has_exit;
} Subroutine;

typedef struct Compiler {
  Assembly assembly;
  Method *method;
  MethodState *state;
  const ClassFile *file;
  const uint8_t *bytes;
  const RefMaps *maps;         /* if there are subroutines */
  const CountPlan *plan;       /* in a counting run */
  const uint32_t *cell_layout; /* by bci: where its inline cache or branch counters (cell) are */
  uint32_t frame_bytes;
  int32_t locals_offset, stack_offset; /* of the first of each, from fp */
  bool is_resumable; /* this is the version that deoptimization can enter at any instruction */
  bool is_hooked;    /* it is resumable, and a debugger can stop it at any instruction */

  /* The method is likely to run only once, so it calls the runtime in place of fast paths. */
  bool is_compact;
  bool guesses; /* it is for a snapshot, and its links start with guesses: see guesses.h */
  bool has_stepping_returns; /* see steps_include_returns */
  const Class *awaited[4];   /* classes whose initialization this block has checked */

  Block *blocks;
  uint64_t *waiting; /* a bit for each block that is reached but not compiled */
  LIST(uint32_t) jsr_bcis;
  Subroutine *subroutines;
  uint32_t last_ret_bci;
  uint32_t bci, next_bci;

  StackEntry *stack;
  uint32_t depth;
  uint32_t stored_depth; /* entries below it are in PLACE_SLOT, whatever `stack` says */
  RegSet on_stack;       /* the registers that each hold one stack entry */
  RegSet in_use;         /* the registers of the current instruction's operands and result */
} Compiler;

/* TEMP is a scratch register. LINKED receives what an instruction has linked to. */
#define TEMP (target.temps[0])
#define LINKED (target.temps[1])

static inline Masm *masm_of(Compiler *c) { return &c->assembly.masm; }

static inline Address local_slot(const Compiler *c, uint32_t local) {
  return at(target.fp, c->locals_offset - (int64_t)WORD_BYTES * local);
}

static inline Address stack_slot(const Compiler *c, uint32_t depth) {
  return at(target.fp, c->stack_offset - (int64_t)WORD_BYTES * depth);
}

static inline uint32_t current_pool_index(const Compiler *c) {
  return instruction_pool_index(c->bytes, c->bci);
}

static inline void *current_cell(const Compiler *c) {
  return (char *)c->state->cells + c->cell_layout[c->bci];
}

/* ---- operands.c: the model of the operand stack ---- */

/* masm_store, to a local or a slot of the stack. */
void store_slot(Compiler *c, Type type, Address slot, Operand from);

/* An operand in memory must be a local's slot. */
void stack_push(Compiler *c, Type type, Operand operand);
/* The popped operand stays valid until the next push. */
Operand stack_pop(Compiler *c, Type type);
/* Where the value is that has so many slots above it. It stays on the stack. */
Operand stack_peek(const Compiler *c, uint32_t slots_above);
/* Pops into a register, which the instruction may overwrite. */
Reg stack_pop_to_reg(Compiler *c, Type type);
/* Pops a value as a constant or in a register, never in memory. */
Operand stack_pop_direct(Compiler *c, Type type);
/* A register for a value that is about to be pushed. Like the pops, it may emit code, so an
 * instruction takes all its registers before it branches. */
Reg stack_take_reg(Compiler *c, Type type);
/* Pushes a value that is in a temp. */
void stack_push_copy(Compiler *c, Type type, Reg from);
void stack_dup(Compiler *c);
/* Compiles pop, pop2, swap and the dups other than dup itself. */
void stack_shuffle(Compiler *c, Opcode opcode);
void stack_store_all(Compiler *c);
/* Stores only what a call would lose, or the collector would look for, and what is in a local: a
 * frame that deoptimization builds need not have the dead ones. */
void stack_store_for_call(Compiler *c);
/* Pops a call's arguments into place, followed by `appendix` unless that is NO_REG, and stores the
 * rest for the call. */
void stack_pass_arguments(Compiler *c, const Signature *signature, bool has_receiver, Reg appendix);
void stack_before_local_changes(Compiler *c, uint32_t local);
void stack_reset(Compiler *c, uint32_t depth);
/* These spill and reload the stack around a slow path's call, and leave the model unchanged. */
void stack_save(Compiler *c);
void stack_restore(Compiler *c);

/* ---- runtime_calls.c ---- */

typedef struct SlowCall {
  RuntimeCall function;
  uint32_t argument_count;
  const Operand *arguments; /* words, or ints that are not in memory */
  bool is_outside;          /* it comes before or after the method's body */
} SlowCall;

enum { MAX_SLOW_ARGUMENTS = 3 };

/* A call of `function` with the operands that follow. */
#define SLOW_CALL(function, ...) \
  (&(SlowCall){function, COUNT_OF(((Operand[]){__VA_ARGS__})), (Operand[]){__VA_ARGS__}, false})

/* Emits a runtime call in the hot section. The result is in TEMP. */
void call_runtime(Compiler *c, const SlowCall *call);
/* Emits a slow path, from `slow` back to the current position, with its result in `result`. */
void call_on_slow_path(Compiler *c, Label slow, const SlowCall *call, Reg result);
/* Calls a C function that takes words, and neither collects nor throws. The model of the stack
 * stays as it is, and its references are in their slots meanwhile. */
void call_leaf(Compiler *c, const void *function, const Operand *arguments, uint32_t count);
/* Returns the label of a path that throws. */
Label throw_path(Compiler *c, const SlowCall *call);
/* Notes that the instructions since the last site may fault on a null. */
void mark_null_check(Compiler *c);
/* Loads LINKED from a new cell. The instruction's operands must still be on the stack. */
LinkCell *emit_link(Compiler *c);
/* The same, where the caller needs no cell to read, and the link may be `known` already. */
void emit_plain_link(Compiler *c, const void *known);
/* The same for the slot of a string literal that has not been resolved. */
void emit_string_link(Compiler *c, uint32_t index);
/* The instruction's Class: `known` as a constant, or else linked and in LINKED. */
Operand class_operand(Compiler *c, const Class *known);
/* Emits a check that `class` is initialized. The operands must still be on the stack. */
void await_initialization(Compiler *c, const Class *class);
/* Whether this code can use `class` with no check of its initialization. */
bool is_ready(const Compiler *c, const Class *class);

/* In hooked code: these emit the tests for whether a debugger wants to be called here. */
void hook_entry(Compiler *c);
void hook_instruction(Compiler *c);

/* ---- counting.c ---- */

void count_entry(Compiler *c);
void count_exit(Compiler *c);
void count_invoke(Compiler *c, Opcode opcode);
/* The counter of the edge from the current instruction to `to`, or NO_SLOT. */
CounterSlot edge_slot(const Compiler *c, uint32_t to);
void count_edge(Compiler *c, uint32_t to);
void count_array(Compiler *c, Reg array, Type element);
/* If the call at hand adds to one of tally.jar's counters, compiles it as the counter operation. */
bool compile_named_count(Compiler *c);

/* The bank that has the method's counters, and an addition to one of them. */
Operand count_bank(const Compiler *c);
void count_in_slot(Compiler *c, CounterSlot slot, Operand amount);

/* ---- probes.c: in a --cost run ---- */

/* Emits the current instruction's probes of these times. Only for a method that has a plan. */
void emit_probes(Compiler *c, ProbeTime earliest, ProbeTime latest);
/* Its probe that is emitted from within the instruction, by one of the next two; or NULL. */
const Probe *probe_aside(const Compiler *c);
void probe_edge(Compiler *c, uint32_t to);
void probe_fence(Compiler *c);

/* ---- scheduling.c: in a run that does not take turns, these do nothing ---- */

/* For the branch at `from`. The frame appears to be at its target already. */
void step_on_back_edge(Compiler *c, uint32_t from);
void step_on_return(Compiler *c);
void point_after_instruction(Compiler *c, Opcode opcode);
void point_after_prologue(Compiler *c);

/* ---- compile.c ---- */

/* Notes that control passes to `bci` with the current stack, which is all stored. */
Label block_reach(Compiler *c, uint32_t bci);

/* ---- The instructions: values.c, objects.c, arrays.c, calls.c, branches.c, method.c ---- */

void compile_small_constant(Compiler *c, Opcode opcode);
void compile_ldc(Compiler *c);
void compile_load_reference(Compiler *c, uint32_t local);
void compile_load(Compiler *c, Opcode opcode);
void compile_store(Compiler *c, Opcode opcode);
void compile_iinc(Compiler *c);
void compile_arithmetic(Compiler *c, Opcode opcode);
void compile_negate(Compiler *c, Opcode opcode);
void compile_convert(Compiler *c, Opcode opcode);
void compile_compare(Compiler *c, Opcode opcode);

void compile_field(Compiler *c, Opcode opcode);
void compile_new(Compiler *c);
void compile_type_test(Compiler *c, Opcode opcode);
void compile_monitor(Compiler *c, Opcode opcode);
/* Shared by fields and elements. A store of a reference includes its barrier. */
void load_value(Compiler *c, Type type, Reg to, Address from);
void store_value(Compiler *c, Type type, Address to, Operand value);

void compile_array_load(Compiler *c, Opcode opcode);
void compile_array_store(Compiler *c, Opcode opcode);
void compile_array_length(Compiler *c);
void compile_new_array(Compiler *c, Opcode opcode);
void compile_new_multi(Compiler *c);

void compile_invoke(Compiler *c, Opcode opcode);
/* Whether the call at hand is known to be of a method that nothing can override. */
bool call_is_final(const Compiler *c);

void compile_if(Compiler *c, Opcode opcode);
/* If the lcmp at hand is followed by an `if` in the same block, compiles both as one comparison. */
bool compile_long_if(Compiler *c);
void compile_goto(Compiler *c);
void compile_switch(Compiler *c);
void list_subroutine_callers(Compiler *c);
void compile_jsr(Compiler *c);
void compile_ret(Compiler *c);

void compile_prologue(Compiler *c);
void compile_return(Compiler *c);
