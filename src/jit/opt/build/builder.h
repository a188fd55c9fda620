/* The graph builder: the abstract frame, and the tools with which the parser (opt/parse/) and the
 * intrinsics make forks, joins, guards, calls and frame states.
 *
 * A Scope has a node in each slot of a method's frame, and an inlined call has a Scope of its own.
 * Every node is folded as it is made (fold/cursor.h), so a callee is inlined with all that its
 * caller knows. An instruction pops its operands, makes its checks, and only then pushes. So until
 * it has an effect, the frame as it was before is still there for a guard to record.
 *
 * A check that is certain to fail leaves the cursor in a dead block. The instruction finishes there
 * as usual, and nothing that it made is kept. */
#pragma once

#include "jit/opt/build/profiled_flow.h"
#include "jit/opt/fold/cursor.h"
#include "runtime/classes/link/resolve.h"

/* A path of control that waits to be joined with others. Its block has no last node yet. */
typedef struct Path {
  IrBlock *block;
  Node **slots;   /* at a region: the locals, then the stack */
  Node *value;    /* at the end of an instruction: its result, if any */
  uint32_t depth; /* of the stack */
} Path;

typedef LIST(Path) Paths;

static inline Node *path_value(const Path *path, uint32_t slot) {
  return path->slots ? path->slots[slot] : path->value;
}

/* The paths that have arrived at one Region (profiled_flow.h). */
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

/* One activation of a method. It stays unchanged while a callee is being inlined. */
typedef struct Scope {
  struct Scope *caller;
  Method *method;
  ProfiledFlow *profile;
  const uint8_t *bytes;
  const ParseOrder *order;
  FrameState *caller_state;
  const CallChain *chain;  /* in a counting run: the inlined calls that lead here */
  uint32_t inlining_depth; /* leaves out the methods that ask to be inlined */
  uint32_t nesting;        /* counts them all */
  Join *joins;             /* by the rank of a region */
  Paths returns;
  SubroutineCall *subroutine; /* if this is a copy of the scope, for a jsr */

  const Region *region; /* the bytecode block, or copy of one, that is being parsed */
  Node **slots, *lock;  /* the locals, then the stack; a synchronized method's object */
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
  uint32_t latest_lock_id;   /* of the LOCK of the monitorenter that was parsed last */
  uint32_t split_count;      /* how often the code here has been copied for a new object */
  /* A dry run only looks for the types in the frame at the loop that OSR will enter. */
  bool is_dry_run;
  Paths at_entry_loop; /* the paths that the dry run found to that loop */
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
static inline Class *current_pool(const Builder *b) { return method_pool(b->scope->method); }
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
/* Whether to put TICKs, which count invocations and back edges for a later, full compilation. */
bool counts_events(const Builder *b, Sampling sampling);
void put_tick(Builder *b, Sampling sampling, uint32_t *counter, RuntimeCall notify,
              FrameState *state);
void begin_loop(Builder *b, Join *join);
void close_loop(Builder *b, const Join *join);

/* ---- checks.c: frame states and guards ---- */

FrameState *capture_state(Builder *b, Scope *scope, ResumeMode resume, uint32_t bci,
                          uint32_t depth);
FrameState *state_before(Builder *b);
FrameState *state_after(Builder *b);
/* Whether the current instruction has deoptimized for that reason. */
bool has_failed(const Builder *b, DeoptReason reason);
void guard(Builder *b, Predicate p, DeoptReason reason);
void put_deoptimize(Builder *b, DeoptReason reason);

/* The probability that is assumed for an exception. */
#define THROW_PROBABILITY 0.01F

/* The runtime call that throws the exception of a failed check. */
typedef struct ThrowCall {
  RuntimeCall function;
  Node *arguments[2];
} ThrowCall;

/* Puts a guard; or, once that has failed at this instruction, a branch to `throw_call`. */
void check(Builder *b, Predicate p, DeoptReason reason, ThrowCall throw_call);
void check_not_null(Builder *b, Node *object);
void check_initialized(Builder *b, const Class *class);
/* Puts a node that has a state, and at most one input. */
Node *put_with_state(Builder *b, Operation op, Node *input, FrameState *state);

/* ---- calls.c: calls and exceptions ---- */

Node *put_runtime_call(Builder *b, RuntimeCall function, Type type, Node *first, Node *second);
/* Calls `call->method`, or the method that the receiver selects for it. */
Node *put_dispatched_call(Builder *b, const Invocation *call, Dispatch dispatch);
/* Calls `call->method` itself, neither inlined nor as an intrinsic. */
Node *put_direct_call(Builder *b, const Invocation *call);
void put_throw(Builder *b, Node *exception);
/* Ends the block where a check has failed. */
void put_failed_check(Builder *b, ThrowCall throw_call);

/* ---- objects.c: allocation, fields and declared types ---- */

/* Notes the class of a new object, and counts the object if it is an intrinsic's result. */
Node *as_new(Builder *b, Node *object, const Node *class);
Node *put_new(Builder *b, Node *class);
Node *put_new_array(Builder *b, Node *class, Type element, Node *length);
/* Comes before the instruction at `bci`, which starts a block. See partial_escape.c. */
void put_checkpoint_if_rare(Builder *b, uint32_t bci);
Node *put_field_load(Builder *b, Node *object, const Field *field);
/* Notes that from here on, a truly final field has that value. */
void note_final(Builder *b, Node *object, const Field *field, Node *value);
/* Forgets the values of a class's final fields, as a constructor may store to them again. */
void forget_finals(Builder *b, const Class *class);
/* Notes what a descriptor in `context` says of a value. */
void declare_type(Builder *b, Node *value, const Class *context, const char *descriptor);

/* ---- counts.c: the COUNT nodes of a counting run; in any other, these do nothing ---- */

const CallChain *chain_of_call(const Builder *b, const Method *method);
bool call_stays_in_users_code(Builder *b, const Method *method, Dispatch dispatch);
/* Counts `times` calls at the end of `chain`, with the elements that their arguments offer. */
void put_call_counts(Builder *b, const CallChain *chain, Node *const *arguments, int64_t times);
/* The activation that is charged with what a native method allocates, if it is in this code. */
const Scope *allocating_scope(const Builder *b);
void put_entry_count(Builder *b, Node *const *arguments);
void put_ret_count(Builder *b, uint32_t to_bci);
void put_edge_count(Builder *b, uint32_t from_bci, uint32_t to_bci);
/* These count an exception that leaves the scope, or that is caught in it. */
void put_stop_count(Builder *b, const Scope *s);
void put_catch_count(Builder *b, const Scope *s, uint32_t handler_bci);
/* Whether an athrow here is not counted as an instruction, and so has to go through the runtime. */
bool runtime_counts_throw(const Builder *b);
/* The first counts the result of newarray or anewarray; the second, of an intrinsic. */
void put_array_count(Builder *b, Node *array);
void put_object_count(Builder *b, Node *object);
/* Takes back the count of an intrinsic that calls its method after all, which counts itself. */
void undo_intrinsic_count(Builder *b, const Invocation *call);

/* ---- steps.c: the steps of the repeatable schedule, once a second thread has started ---- */

/* Each comes before any effect of its instruction, which it may leave to the baseline. */
void put_edge_step(Builder *b, uint32_t from_bci, uint32_t to_bci);
void put_return_step(Builder *b);
