/* What the files of the graph builder share.
 *
 * It interprets bytecode abstractly, in one pass, with a node in each slot of the frame. Everything
 * is folded as it is made (cursor.h), so a callee is inlined knowing all that its caller does, and
 * what that rules out is never looked at. An inlined call is a recursive run with a Scope of its
 * own.
 *
 * An instruction pops its operands, makes its checks, and only then pushes. So until it has an
 * effect, the frame as it was before is still there for a guard to record.
 *
 * A check that is certain to fail leaves the cursor in a dead block. The instruction finishes there
 * unawares, and nothing that it made is kept. */
#pragma once

#include "jit/opt/build/profiled_flow.h"
#include "jit/opt/fold/cursor.h"
#include "runtime/classes/link/resolve.h"

/* Control that has come to a region, or to the end of an instruction. Its block is still open. */
typedef struct Path {
  IrBlock *block;
  Node **slots;   /* at a region: the locals, then the stack */
  Node *value;    /* at the end of an instruction: its result, if any */
  uint32_t depth; /* of the stack */
} Path;

typedef LIST(Path) Paths;

typedef struct Join {
  Paths arrivals;
  IrBlock *header; /* once a loop's has been built; what arrives afterwards is its back edges */
  Node **phis;     /* of the header, by slot */
  uint32_t slot_count;
} Join;

/* A subroutine is built anew for each jsr, so the locals that it leaves alone keep their values. */
typedef struct SubroutineCall {
  struct SubroutineCall *outer;
  uint32_t index, jsr_bci;
  Paths returns;
} SubroutineCall;

/* An activation. While a callee is being inlined, its caller's stays as it is. */
typedef struct Scope {
  struct Scope *caller;
  Method *method;
  ProfiledFlow *profile;
  const uint8_t *bytes;
  const ParseOrder *order;
  FrameState *caller_state;
  const CallChain *chain;  /* in a counting run */
  uint32_t inlining_depth; /* leaves out the methods that ask to be inlined */
  uint32_t nesting;        /* counts them all */
  Join *joins;             /* by the rank of a region */
  Paths returns;
  SubroutineCall *subroutine; /* if this is a copy of the scope, for a jsr */

  const Region *region;
  Node **slots, *lock;
  uint32_t local_count, depth;
  uint32_t bci, depth_before; /* of the current instruction */
  uint32_t previous_bci;
  FrameState *state_before; /* once something has needed it */
} Scope;

/* The value of a truly final field of an object made here. */
typedef struct FinalStore {
  Node *object, *value;
  MetaRef field;
  IrBlock *block;
} FinalStore;

typedef struct Builder {
  Cursor at; /* its block is NULL where no control is */
  Compilation *compilation;
  Graph *graph;
  Scope *scope;
  LIST(FinalStore) final_stores;
  const CallChain *replaced; /* in a counting run, the call whose intrinsic is being built */
  float peak_frequency;      /* of any loop so far */
  /* In a rehearsal, which only looks for the frame at the loop where the code is to be entered. */
  bool is_dry_run;
  Paths at_entry_loop;
} Builder;

/* A call, with its arguments popped. */
typedef struct Invocation {
  Method *method;
  Node **arguments;
  uint32_t count;
  uint8_t result; /* a Type, as on the stack */
} Invocation;

static inline bool is_reached(const Builder *b) { return b->at.block && !b->at.block->is_dead; }

static inline void push(Builder *b, Node *value) {
  Scope *s = b->scope;
  s->slots[s->local_count + s->depth++] = value;
  if (type_slots(value->type) == 2) s->slots[s->local_count + s->depth++] = NULL;
}

static inline Node *pop(Builder *b) {
  Scope *s = b->scope;
  return s->slots[s->local_count + --s->depth] ?: s->slots[s->local_count + --s->depth];
}

static inline uint32_t current_index(const Builder *b) {
  return instruction_pool_index(b->scope->bytes, b->scope->bci);
}

static inline Class *current_class(const Builder *b) { return b->scope->method->holder; }
static inline Node *null_constant(const Builder *b) {
  return zero_constant(&b->at, TYPE_REFERENCE);
}

static inline Predicate is_true(const Builder *b, Node *value) {
  return predicate(value, IF_NOT_EQUAL, int_constant(&b->at, 0));
}

/* ---- paths.c: forks and joins ---- */

typedef struct Fork {
  IrBlock *holds, *fails; /* either is NULL if the test is decided */
} Fork;

Fork fork_on(Builder *b, Predicate p, float probability);
/* A successor of the cursor's block, which is given its last node afterwards. */
IrBlock *new_successor(Builder *b, float probability);
Node *end_block(Builder *b, Operation op, Node *input);
/* Moves the cursor to a block that nothing reaches. */
void enter_dead_block(Builder *b, IrBlock *after);
/* Adds the cursor's place to `paths`, and leaves it. */
void add_path(Builder *b, Paths *paths, Node *value);
/* The same, with the frame as `scope` has it. */
void add_frame_path(Builder *b, Paths *paths, const Scope *scope);
/* Forks. Returns the path where `p` holds, with `value`, and leaves the cursor where it fails. */
Paths path_if(Builder *b, Predicate p, float probability, Node *value);
/* Brings the paths together at the cursor, and returns their value. */
Node *merge_values(Builder *b, const Paths *paths, Type type);
/* The same for paths that have come to the current region, which sets the frame. */
void merge_frames(Builder *b, const Paths *paths);
/* Leaves the current region by its block's edge number `successor`. */
void follow_edge(Builder *b, uint32_t successor);
/* Passes control to a block of `scope`, with the frame as that has it. */
void go_to(Builder *b, Scope *scope, const ProfiledBlock *to);
/* Only the quick mode counts. */
bool counts_events(const Builder *b, Sampling sampling);
void put_tick(Builder *b, Sampling sampling, uint32_t *counter, RuntimeCall notify,
              FrameState *state);
void begin_loop(Builder *b, Join *join);
void close_loop(Builder *b, const Join *join);

/* ---- checks.c: states, guards and exceptions ---- */

FrameState *capture_state(Builder *b, Scope *scope, ResumeMode resume, uint32_t bci,
                          uint32_t depth);
FrameState *state_before(Builder *b);
FrameState *state_after(Builder *b);
DeoptCause current_cause(const Builder *b, DeoptReason reason);
/* Whether the current instruction has deoptimized for that reason. */
bool has_failed(const Builder *b, DeoptReason reason);
void guard(Builder *b, Predicate p, DeoptReason reason);
void put_deoptimize(Builder *b, DeoptReason reason);

/* The probability that is assumed for an exception. */
#define THROW_PROBABILITY 0.01F

/* What throws when a check fails. */
typedef struct ThrowCall {
  RuntimeCall function;
  Node *arguments[2];
} ThrowCall;

/* A guard until that has failed, and then a branch. */
void check(Builder *b, Predicate p, DeoptReason reason, ThrowCall throw_call);
void check_not_null(Builder *b, Node *object);
void check_initialized(Builder *b, const Class *class);
/* Puts a node that has a state, and at most one input. */
Node *put_with_state(Builder *b, Operation op, Node *input, FrameState *state);

/* ---- calls.c: calls and exceptions ---- */

/* Puts a CALL or CALL_RUNTIME, with the way to any handler that has use for its exceptions. */
Node *put_call(Builder *b, Node *call);
Node *put_runtime_call(Builder *b, RuntimeCall function, Type type, Node *first, Node *second);
/* Calls `call->method`, or the method that the receiver selects for it. */
Node *put_dispatched_call(Builder *b, const Invocation *call, Dispatch dispatch);
/* Calls `call->method` itself, neither inlined nor as an intrinsic. */
Node *put_direct_call(Builder *b, const Invocation *call);
void put_throw(Builder *b, Node *exception);

/* ---- objects.c: allocation, fields and declared types ---- */

/* Notes the class of a new object, and counts the object if it is an intrinsic's result. */
Node *as_new(Builder *b, Node *object, const Node *class);
Node *put_new(Builder *b, Node *class);
Node *put_new_array(Builder *b, Node *class, Type element, Node *length);
Node *put_field_load(Builder *b, Node *object, const Field *field);
/* Notes that from here on, a truly final field has that value. */
void note_final(Builder *b, Node *object, const Field *field, Node *value);
/* Forgets that of the fields of a class, as one of its constructors may store to them again. */
void forget_finals(Builder *b, const Class *class);
/* Notes what a descriptor in `context` says of a value. */
void declare_type(Builder *b, Node *value, const Class *context, const char *descriptor);

/* ---- counts.c: what a counting run owes its counters. In any other these do nothing. ----
 */

const CallChain *chain_of_call(const Builder *b, const Method *method);
/* Counts `times` calls at the end of `chain`, with the elements that their arguments offer. */
void put_call_counts(Builder *b, const CallChain *chain, Node *const *arguments, int64_t times);
/* The activation that is charged with what a native method allocates, if it is in this code. */
const Scope *allocating_scope(const Builder *b);
void put_entry_count(Builder *b, Node *const *arguments);
void put_ret_count(Builder *b, uint32_t to_bci);
void put_edge_count(Builder *b, uint32_t from_bci, uint32_t to_bci);
/* An exception passes, or is caught in, the scope. */
void put_stop_count(Builder *b, const Scope *s);
void put_catch_count(Builder *b, const Scope *s, uint32_t handler_bci);
/* Whether an athrow here is not counted as an instruction, and so has to go through the runtime. */
bool runtime_counts_throw(const Builder *b);
/* For what a newarray or anewarray has made; for any allocation, which may be an intrinsic's. */
void put_array_count(Builder *b, Node *array);
void put_object_count(Builder *b, Node *object);
/* An intrinsic has called its method after all, which counts itself. */
void undo_intrinsic_count(Builder *b, const Invocation *call);
