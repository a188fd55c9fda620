/* The optimizer's graph: SSA nodes, in order, in basic blocks.
 *
 * A node's type is int, long, float, double, reference, vector or void. A Class or any other
 * address outside the heap is a long. No node points into the middle of an object.
 *
 * There are no lists of uses. A pass replaces a node by leaving a forwarding pointer in it, which
 * ir_input follows. The graph that reaches the back end has no such pointers, and also:
 *
 *   - no unreachable block, unused pure node or critical edge, and no loop with two entries;
 *   - blocks in an order where each follows its dominator, and those of a loop are together;
 *   - a constant as the right input of whatever commutes or compares.
 *
 * Whatever Java would throw by itself (on a null, a bad index, a zero divisor) has been ruled out
 * by an earlier guard or branch. Until the graph is lowered, a node that is safe only after such a
 * test says so by its `dependence`: see proofs.h. */
#pragma once

#include "base/sync/checked.h"
#include "counters/table/pending.h"
#include "jit/asm/masm_optional.h"
#include "jit/asm/masm_vector.h"
#include "jit/code/stubs.h"
#include "jit/profile/sampling.h"
#include "jit/profile/speculation.h"
#include "runtime/objects/handles.h"

enum {
  IR_NO_BLOCK = 1 << 0, /* is in no block, and available everywhere */
  IR_PURE = 1 << 1,     /* depends only on its inputs and payload, and has no effect */
  IR_COMMUTES = 1 << 2,
  IR_PINNED = 1 << 3, /* has no effect, but can't be computed just anywhere that its inputs are */
  IR_EFFECT = 1 << 4, /* stays even if nothing uses it */
  IR_SAFEPOINT = 1 << 5, /* may run a GC, throw, or find its code invalidated; has a state */
  IR_CLOBBERS = 1 << 6,  /* may change any memory */
  IR_ENDS = 1 << 7,      /* is the last node of its block */
};

#define IR_CALLS (IR_EFFECT | IR_SAFEPOINT | IR_CLOBBERS)

/* The comment before an operation gives its inputs, and then its payload. */
#define IR_OPERATIONS(X)                                                                          \
  /* `bits`, as an Operand has them. The only reference is null. */                               \
  X(CONSTANT, IR_NO_BLOCK)                                                                        \
  /* `object`: a reference that is not null. */                                                   \
  X(OBJECT, IR_NO_BLOCK)                                                                          \
  /* The fields; `virtual`. An object that was never allocated. Only states and other VIRTUALs */ \
  /* refer to it, maybe in cycles. In one state and its callers, one node is one object. */       \
  X(VIRTUAL, IR_NO_BLOCK)                                                                         \
  /* `index`: of an argument, the receiver first. All start the first block, in order. */         \
  X(PARAMETER, IR_EFFECT)                                                                         \
  /* `index`: a slot of the baseline frame that is replaced, or OSR_LOCK. In place of those. */   \
  X(OSR_VALUE, IR_PINNED)                                                                         \
  /* One for each predecessor, in their order. These start their block. */                        \
  X(PHI, IR_PINNED)                                                                               \
  /* Left and right. In the order of Arithmetic. A remainder is never floating. */                \
  X(ADD, IR_PURE | IR_COMMUTES)                                                                   \
  X(SUBTRACT, IR_PURE)                                                                            \
  X(MULTIPLY, IR_PURE | IR_COMMUTES)                                                              \
  X(DIVIDE, IR_PURE | IR_PINNED)                                                                  \
  X(REMAINDER, IR_PURE | IR_PINNED)                                                               \
  X(SHIFT_LEFT, IR_PURE)                                                                          \
  X(SHIFT_RIGHT, IR_PURE)                                                                         \
  X(SHIFT_RIGHT_UNSIGNED, IR_PURE)                                                                \
  X(AND, IR_PURE | IR_COMMUTES)                                                                   \
  X(OR, IR_PURE | IR_COMMUTES)                                                                    \
  X(XOR, IR_PURE | IR_COMMUTES)                                                                   \
  /* Left and right; only where ir_is_supported says so. MIN and MAX are as in Math. */           \
  X(ROTATE_RIGHT, IR_PURE)                                                                        \
  X(MULTIPLY_HIGH, IR_PURE | IR_COMMUTES)                                                         \
  X(MIN, IR_PURE | IR_COMMUTES)                                                                   \
  X(MAX, IR_PURE | IR_COMMUTES)                                                                   \
  /* Two factors and an addend; likewise. */                                                      \
  X(FUSED_MULTIPLY_ADD, IR_PURE)                                                                  \
  /* One value; optional too. The three that count bits give an int. */                           \
  X(ABS, IR_PURE)                                                                                 \
  X(SQRT, IR_PURE)                                                                                \
  X(FLOOR, IR_PURE)                                                                               \
  X(CEIL, IR_PURE)                                                                                \
  X(RINT, IR_PURE)                                                                                \
  X(BIT_COUNT, IR_PURE)                                                                           \
  X(LEADING_ZEROS, IR_PURE)                                                                       \
  X(TRAILING_ZEROS, IR_PURE)                                                                      \
  X(REVERSE_BYTES, IR_PURE)                                                                       \
  /* One value. CONVERT is as the bytecodes; NARROW keeps the bits of an int's `small_type`; */   \
  /* REINTERPRET copies bits: between int and float, long and double, or references. */           \
  X(NEGATE, IR_PURE)                                                                              \
  X(CONVERT, IR_PURE)                                                                             \
  X(NARROW, IR_PURE)                                                                              \
  X(REINTERPRET, IR_PURE)                                                                         \
  /* Left and right; `unordered`. As masm_compare. */                                             \
  X(COMPARE, IR_PURE)                                                                             \
  /* Left, right, the result if `test` holds, and the result if not. */                           \
  X(SELECT, IR_PURE)                                                                              \
  /* Two Classes. 1 if the first is a subtype of the second, else 0. */                           \
  X(IS_SUBTYPE, IR_PURE)                                                                          \
  /* A reference and a Class. Likewise of its class; for null, `includes_null`. */                \
  X(IS_INSTANCE, IR_PURE)                                                                         \
  /* Up to three vectors, or the scalar to broadcast; `lanes`. */                                 \
  X(VECTOR, IR_PURE)                                                                              \
  /* An instance of `vector_class`. Gives its lanes: see vectors/species.h. */                    \
  X(VECTOR_UNBOX, IR_PURE | IR_PINNED)                                                            \
  /* Lanes; `vector_class`. Stands for such an instance, until vectors/boxes.c removes it. */     \
  X(VECTOR_BOX, IR_SAFEPOINT)                                                                     \
  /* The Thread, only as the base of an access, which reads it from its register. */              \
  X(THREAD, IR_PURE)                                                                              \
  /* Its address as a value. A virtual thread may move to another in any call. */                 \
  X(CARRIER, IR_PINNED)                                                                           \
  /* Base and index; `access`. The index is NULL, a long, or an int that is not negative. */      \
  X(LOAD, IR_PINNED)                                                                              \
  /* Base, index and value; `access`. A store of a reference includes its barrier. */             \
  /* Either has a state if a fault is to deoptimize, for the baseline to try again and throw. */  \
  /* One of a vector may have a mask last, and such a load a vector of ints as its index. */      \
  X(STORE, IR_EFFECT)                                                                             \
  /* The same, and each a full fence that gives the old value. The first then has the expected */ \
  /* value before the new one, and gives 1 or 0 instead if `access.gives_success`. */             \
  X(COMPARE_AND_SWAP, IR_EFFECT | IR_CLOBBERS)                                                    \
  X(ATOMIC_ADD, IR_EFFECT | IR_CLOBBERS)                                                          \
  X(ATOMIC_SWAP, IR_EFFECT | IR_CLOBBERS)                                                         \
  /* `fence`. */                                                                                  \
  X(FENCE, IR_EFFECT)                                                                             \
  /* Thread.onSpinWait. Programs rely on it to make a loop read its plain fields again. */        \
  X(SPIN_WAIT, IR_EFFECT | IR_CLOBBERS)                                                           \
  /* A reference that must be reachable until here. */                                            \
  X(KEEP_ALIVE, IR_EFFECT)                                                                        \
  /* A Class. An array has its length too, which is not negative, and `small_type`. Zeroed. */    \
  X(NEW, IR_SAFEPOINT)                                                                            \
  X(NEW_ARRAY, IR_SAFEPOINT | IR_EFFECT)                                                          \
  /* A Class, an int or long, and the class's cache. What valueOf gives: see boxes.h. */          \
  X(BOX, IR_SAFEPOINT)                                                                            \
  /* An object. UNLOCK never stops, but deoptimizes if the thread does not hold the lock. */      \
  X(LOCK, IR_CALLS)                                                                               \
  X(UNLOCK, IR_EFFECT)                                                                            \
  /* The arguments; `call`. A receiver is not null, and implements the interface. */              \
  X(CALL, IR_CALLS)                                                                               \
  /* The words after the Thread; `runtime_call`. */                                               \
  X(CALL_RUNTIME, IR_CALLS)                                                                       \
  /* The arguments; `leaf`. Of a C function that neither stops nor is given the Thread. */        \
  X(CALL_LEAF, IR_EFFECT)                                                                         \
  /* See VectorKernel; `kernel`. */                                                               \
  X(VECTOR_LOOP, IR_EFFECT | IR_CLOBBERS)                                                         \
  /* Follows the parameters, with a state that is RESUME_ENTRY. */                                \
  X(CHECK_STACK, IR_EFFECT | IR_SAFEPOINT)                                                        \
  X(POLL, IR_EFFECT | IR_SAFEPOINT)                                                               \
  /* `tick`. Counts an invocation or back edge, and at times notifies the tiering policy. */      \
  X(TICK, IR_EFFECT | IR_SAFEPOINT)                                                               \
  /* A long; `count`, and after defer_counts the `index` of a flush. Adds to that counter. */     \
  X(COUNT, IR_EFFECT)                                                                             \
  /* Left and right; `test`. Deoptimizes unless the test holds. */                                \
  X(GUARD, IR_EFFECT)                                                                             \
  /* Only has a state, so that escape analysis can allocate an object here. It then goes. */      \
  X(CHECKPOINT, IR_EFFECT | IR_SAFEPOINT)                                                         \
  /* A value and an index, or NULL; `claim`. Marks a place where that is known to hold. */        \
  X(PROOF, IR_PINNED)                                                                             \
  /* Takes the pending exception. Starts a block whose one predecessor ends in IF_THROWN. */      \
  X(CATCH, IR_EFFECT)                                                                             \
  X(JUMP, IR_ENDS)                                                                                \
  /* Left and right; `test`. To the first successor if it holds. */                               \
  X(BRANCH, IR_ENDS)                                                                              \
  /* An int; `cases`. */                                                                          \
  X(SWITCH, IR_ENDS)                                                                              \
  /* Directly follows a CALL or CALL_RUNTIME. To the second successor if that threw. */           \
  X(IF_THROWN, IR_ENDS)                                                                           \
  /* The result, if any. */                                                                       \
  X(RETURN, IR_ENDS)                                                                              \
  /* `test.cause`. */                                                                             \
  X(DEOPTIMIZE, IR_ENDS)                                                                          \
  X(UNREACHABLE, IR_ENDS)

typedef enum Operation {
#define X(name, flags) IR_##name,
  IR_OPERATIONS(X)
#undef X
      IR_OPERATION_COUNT
} Operation;

typedef struct Node Node;
typedef struct IrBlock IrBlock;

/* What the baseline frames would hold. Nodes share states, and states share their callers.
 *
 * A safepoint node goes on from its state if the code was invalidated meanwhile, and drops its own
 * result unless that is RESUME_AFTER. If it throws and no IF_THROWN follows, the frame is unwound,
 * or deoptimized first if any activation in it has a handler for the exception or holds a lock. */
typedef struct FrameState {
  struct FrameState *caller; /* into which this was inlined; always RESUME_AFTER */
  Method *method;            /* has a MethodState */
  SiteCounts site_counts;    /* counts not yet added here; only its chain, until defer_counts */
  uint32_t mark;             /* for the current pass */
  uint16_t bci;
  uint8_t resume;      /* a ResumeMode */
  uint32_t slot_count; /* all the locals, the operand stack, then one for each subroutine */
  /* NULL where dead, and for the second half of a long or double. A return address is the bci of
   * its jsr, as an int. After the slots comes the object that a synchronized method has locked, or
   * NULL, and then the elided locks. */
  Node *values[];
} FrameState;

static inline uint32_t state_value_count(const FrameState *state) { return state->slot_count + 2; }
static inline Node *state_lock(const FrameState *state) { return state->values[state->slot_count]; }

/* The allocated objects whose locks the activations would hold, if lock_elision.c has removed any.
 * Only an innermost state has them. They are a list of VIRTUALs that describe no object, each with
 * these inputs. */
enum { ELIDED_OBJECT, ELIDED_OLDER };

static inline Node *state_elided_locks(const FrameState *state) {
  return state->values[state->slot_count + 1];
}

static inline void state_set_elided_locks(FrameState *state, Node *locks) {
  state->values[state->slot_count + 1] = locks;
}

/* The memory at base + (index << shift) + offset. The base is a reference or a long. */
typedef struct Access {
  int32_t offset;
  uint16_t location;        /* accesses with different ones never overlap: see locations.h */
  uint8_t type : 4;         /* a Type. An int that is loaded as a long is unsigned. */
  uint8_t vector_shift : 4; /* log2 of a vector's bytes; with a mask, of a lane's */
  uint8_t shift : 2;
  bool is_pointer : 1;    /* a reference that is not compressed, outside the heap */
  bool needs_barrier : 1; /* of a store */
  bool is_ordered : 1;    /* made just as written; the FENCEs that it needs are separate */
  bool gives_success : 1;
  bool is_raw : 1;   /* made by Unsafe: no claim says where it is safe, so it never moves */
  bool is_final : 1; /* no call changes it, but one of a constructor of its class */
  MetaRef field;     /* if it is of one */
} Access;

typedef struct LaneWork {
  uint8_t op;       /* an Arithmetic or a LaneOperation */
  uint8_t type;     /* a Type, of the lanes */
  uint16_t operand; /* the constant of an operation that has one */
  MetaRef literal;
} LaneWork;

typedef struct Test {
  uint8_t comparison;      /* a Comparison; one of the first six if floating */
  bool holds_if_unordered; /* when either side is a NaN */
  DeoptCause cause;        /* of a GUARD */
} Test;

typedef enum ClaimKind {
  CLAIM_NOTHING,
  CLAIM_NOT_ZERO,    /* a divisor or an address */
  CLAIM_INSTANCE,    /* the reference is not null, and is an instance of any `class` */
  CLAIM_ARRAY,       /* likewise, an array of `element`, or any array if that is void */
  CLAIM_INDEX,       /* the index is within that array */
  CLAIM_INITIALIZED, /* this thread may use the static fields of `class` */
} ClaimKind;

/* Value numbering compares all its bytes, so it has no padding. */
typedef struct Claim {
  MetaRef class;
  uint16_t kind;    /* a ClaimKind */
  uint16_t element; /* a Type; bytes stand for booleans too */
} Claim;

typedef struct LeafCall {
  const void *function;
  bool writes_memory;
  uint16_t location; /* of all that it writes */
} LeafCall;

enum { BOX_CLASS, BOX_VALUE, BOX_CACHE };

typedef enum Dispatch { DISPATCH_DIRECT, DISPATCH_VIRTUAL, DISPATCH_INTERFACE } Dispatch;

typedef struct SwitchCase {
  int32_t key;
  uint32_t successor; /* an index; several cases may share one */
} SwitchCase;

typedef struct VirtualField {
  uint32_t offset;
  uint8_t type; /* a Type */
} VirtualField;

typedef struct VirtualObject {
  Class *class;
  const VirtualField *fields; /* one for each input; a NULL input and all other fields are zero */
  int32_t length;             /* of an array */
  uint32_t lock_count;        /* how often the thread would have locked it */
  bool is_box;                /* it is to come from the cache, if that has its value */
} VirtualObject;

enum { OSR_LOCK = UINT16_MAX + 1 };

struct Node {
  uint8_t op;   /* an Operation */
  uint8_t type; /* a Type */
  uint16_t input_count;
  uint32_t id; /* below the graph's node_count */
  Node **inputs;
  Node *dependence; /* the PROOF that makes it safe, if it needs one */
  FrameState *state;
  IrBlock *block;
  Node *previous, *next;
  Node *replacement;
  struct Fact *facts; /* see facts.h */
  union {
    uint64_t payload[2]; /* all of it, for value numbering */
    int64_t bits;
    uint32_t index;
    uint8_t small_type; /* a Type */
    int8_t unordered;
    bool includes_null;
    uint8_t fence; /* a Fence */
    RuntimeCall runtime_call;
    Access access;
    Test test;
    Claim claim;
    const VirtualObject *virtual;
    const struct VectorKernel *kernel;
    LaneWork lanes;
    Class *vector_class;
    struct {
      Handle handle; /* in the metadata range; lasts as long as the code */
      Object *fixed; /* the object itself, if it never moves */
    } object;
    struct {
      Method *method;           /* as resolved, unless the call is direct */
      uint8_t dispatch;         /* a Dispatch */
      bool stays_in_users_code; /* in a counting run: it needs no account */
    } call;
    LeafCall leaf;
    struct {
      uint32_t *counter;
      Sampling sampling;
      uint8_t runtime_call;
    } tick;
    struct {
      CounterSlot slot;
      const CallChain *chain;
    } count;
    struct {
      const SwitchCase *items; /* by rising key; any other key goes to the first successor */
      uint32_t count;
    } cases;
  };
};

typedef struct Loop {
  IrBlock *header; /* its first predecessor is outside the loop, and all others are inside */
  IrBlock *last;   /* in the graph's order */
  struct Loop *outer;
  uint32_t depth; /* 1 if outermost */
  bool has_inner;
} Loop;

struct IrBlock {
  uint32_t id;     /* its index in the graph's blocks */
  float frequency; /* executions for each entry to the code */
  Node *first, *last;
  LIST(IrBlock *) predecessors, successors;
  IrBlock *dominator; /* NULL for the first block */
  IrBlock *skip;      /* a dominator further up, for searches in logarithmic time */
  uint32_t depth;     /* in the tree of dominators */
  bool is_dead;       /* is known to be unreachable, and will be removed */
  bool is_cold;       /* belongs out of line */
  Loop *loop;         /* the innermost, or NULL */
  FrameState *state;  /* at the header of a loop: before its first instruction */
};

typedef struct Graph {
  Arena *arena;
  Method *method;
  int32_t osr_bci; /* the loop header where the code is entered */
  LIST(IrBlock *) blocks;
  LIST(Loop *) loops; /* each before those inside it */
  uint32_t node_count;
  uint32_t proof_count; /* among those; they make no code, so limits on size leave them out */
  bool is_lowered;      /* nothing moves any more, and rules apply that hide facts from passes */
  uint32_t mark;        /* the latest value that a pass has put in FrameState.mark */
  struct NodeTable *constants;
  const FlushPlan *flush_plan;     /* in a counting run */
  bool has_scoped_access;          /* a @Scoped method has been inlined */
  bool has_vectors;                /* some node may have that type */
  struct Compilation *compilation; /* nothing that the back end needs */
} Graph;

typedef struct OperationInfo {
  const char *name;
  uint32_t flags;
} OperationInfo;

extern const OperationInfo ir_operations[IR_OPERATION_COUNT];

static inline bool ir_is(const Node *node, uint32_t flags) {
  return ir_operations[node->op].flags & flags;
}

static inline Arithmetic ir_arithmetic(const Node *node) { return (Arithmetic)(node->op - IR_ADD); }

_Static_assert(IR_XOR - IR_ADD == ARITH_XOR, "in the order of Arithmetic");

static inline Extra ir_extra(Operation op) { return (Extra)(op - IR_ROTATE_RIGHT); }
_Static_assert(IR_REVERSE_BYTES - IR_ROTATE_RIGHT == EXTRA_REVERSE_BYTES, "in the order of Extra");
/* Whether the target has an optional operation on `type`; for LOAD or STORE, an unaligned one. */
bool ir_is_supported(Operation op, Type type);

/* Follows the forwarding pointers from a node that has been replaced. */
static inline Node *ir_resolve(Node *node) {
  while (node && node->replacement) node = node->replacement;
  return node;
}

static inline Node *ir_input(Node *node, uint32_t i) {
  CHECKED_ASSERT(i < node->input_count, "v%u has no input %u", node->id, i);
  return node->inputs[i] = ir_resolve(node->inputs[i]);
}

static inline Node *ir_dependence(Node *node) {
  return node->dependence = ir_resolve(node->dependence);
}

/* How many nodes have been made that could become code. */
static inline uint32_t ir_size(const Graph *graph) {
  return graph->node_count - graph->proof_count;
}

/* The current node may be removed, and others inserted before it. */
#define FOR_EACH_NODE(node, block)                                                          \
  for (Node *node = (block)->first, *node##_next; node && (node##_next = node->next, true); \
       node = node##_next)

/* These are two nested loops, so `break` leaves only the current block. */
#define FOR_EACH_NODE_BETWEEN(node, graph, first_id, end_id)                        \
  for (uint32_t node##_block = (first_id); node##_block < (end_id); node##_block++) \
  FOR_EACH_NODE(node, (graph)->blocks.items[node##_block])
#define FOR_EACH_GRAPH_NODE(node, graph) \
  FOR_EACH_NODE_BETWEEN(node, graph, 0, (graph)->blocks.count)
#define FOR_EACH_LOOP_NODE(node, graph, loop) \
  FOR_EACH_NODE_BETWEEN(node, graph, (loop)->header->id, (loop)->last->id + 1)

#define FOR_EACH_PHI(phi, block)                \
  for (Node *phi = (block)->first, *phi##_next; \
       phi && phi->op == IR_PHI && (phi##_next = phi->next, true); phi = phi##_next)

static inline bool ir_is_constant(const Node *node) { return node->op == IR_CONSTANT; }

static inline bool ir_is_allocation(const Node *node) {
  return node->op == IR_NEW || node->op == IR_NEW_ARRAY;
}

static inline bool ir_makes_object(const Node *node) {
  return ir_is_allocation(node) || node->op == IR_BOX;
}

/* Whether it would pay to make an object only that often, and not where it is made now. */
static inline bool ir_is_rare_beside(float frequency, const Node *object) {
  return frequency <= 0.7F * object->block->frequency;
}

/* Whether it has an `access`. */
static inline bool ir_is_access(const Node *node) {
  return node->op >= IR_LOAD && node->op <= IR_ATOMIC_SWAP;
}

/* The mask of a load or store of a vector, or NULL. */
static inline Node *ir_mask_of(const Node *access) {
  uint32_t place = access->op == IR_LOAD ? 2 : 3;
  return access->input_count > place ? access->inputs[place] : NULL;
}

static inline bool ir_is_value(const Node *node, int64_t bits) {
  return node->op == IR_CONSTANT && node->bits == bits;
}

static inline double ir_floating_value(const Node *constant) {
  return constant->type == TYPE_FLOAT ? int_value((int32_t)constant->bits).f
                                      : long_value(constant->bits).d;
}

static inline bool ir_is_header(const IrBlock *block) {
  return block->loop && block->loop->header == block;
}

static inline bool ir_is_in_loop(const IrBlock *block, const Loop *loop) {
  return block->id >= loop->header->id && block->id <= loop->last->id;
}

/* ---- ir.c ---- */

/* Makes a node with NULL inputs, which is in no block yet. */
Node *ir_new(Graph *graph, Operation op, Type type, uint32_t input_count);
Node *ir_new_with(Graph *graph, Operation op, Type type, Node *const *inputs, uint32_t count);
/* ir_new_with, with the inputs as further arguments. */
#define IR_NODE(graph, op, type, ...) \
  ir_new_with(graph, op, type, (Node *[]){__VA_ARGS__}, COUNT_OF(((Node *[]){__VA_ARGS__})))
/* Copies a node, into no block. Facts that are not lasting must have been forgotten. */
Node *ir_copy(Graph *graph, const Node *node);
/* Returns the one node that the graph has for this value. */
Node *ir_constant(Graph *graph, Type type, int64_t bits);
Node *ir_word(Graph *graph, const void *address);
FrameState *ir_new_state(Graph *graph, uint32_t slot_count);
FrameState *ir_copy_state(Graph *graph, const FrameState *state);
IrBlock *ir_new_block(Graph *graph);
void ir_append(IrBlock *block, Node *node);
void ir_insert_before(Node *next, Node *node);
void ir_remove(Node *node);
/* Removes `node`, and makes its uses those of `by`. */
void ir_replace(Node *node, Node *by);
/* Changes the node, in place, to an operation that has no inputs. */
void ir_become(Node *node, Operation op);
void ir_add_edge(Graph *graph, IrBlock *from, IrBlock *to);
/* Removes the edge, and its input from each phi of `to`. */
void ir_remove_edge(IrBlock *from, IrBlock *to);
uint32_t ir_predecessor_index(const IrBlock *block, const IrBlock *predecessor);
void ir_set_dominator(IrBlock *block, IrBlock *dominator);
IrBlock *ir_common_dominator(IrBlock *a, IrBlock *b);
bool ir_dominates(const IrBlock *dominator, const IrBlock *block);

/* ---- states.c ---- */

/* Returns the replacement of a node, or the node itself. It is never asked about a VIRTUAL. */
typedef Node *Substitution(void *context, Node *node);

/* A state with the substitution made throughout, which shares all that did not change. */
FrameState *state_substitute(Graph *graph, FrameState *state, Substitution *substitute,
                             void *context);

/* ---- print.c ---- */

void ir_print(FILE *out, const Graph *graph);
