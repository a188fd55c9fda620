/* The state and the functions that the files of the back end share.
 *
 * After three short analyses (instruction selection, liveness and block layout), one pass over the
 * blocks allocates registers and emits code at once, with no instruction list in between.
 *
 * The allocator is a second-chance linear scan. A live value is in a register, in its spill slot,
 * or both. It loses its register when that is needed for something that is used sooner, and gets
 * one again at its next use. Being in SSA form, a value is stored at most once on any path.
 *
 * Where blocks meet, the hottest edge says where the values are, and the other edges move them
 * there (edges.c). So the stores and reloads around a rare call all land on its own path. A loop
 * chooses for itself, before it is entered, which values are worth a register inside it. */
#pragma once

#include "jit/backend/backend.h"
#include "jit/deopt/records.h"

enum { REG_COUNT = 2 * FIRST_FLOAT_REG };

/* A use that wants a register, in a block that is not cold. */
typedef struct Use {
  uint32_t position;
  float frequency;
  struct Use *next; /* by rising position */
} Use;

/* The allocator's record of a node. Positions number the nodes in the order of the graph. */
typedef struct Variable {
  uint32_t position;
  uint32_t end;         /* of its last use */
  uint32_t bit;         /* in sets of live values */
  int32_t spill_offset; /* the offset of its slot from fp, or 0 while it has none */
  uint32_t visit;       /* the last walk that met it */
  uint32_t ordinal;     /* of a virtual object, among those of the site being written */
  Use *uses;
  Node *phi;                 /* a phi that it flows into, whose register it would like */
  const Node *leader, *peer; /* of a phi: the first and the next that share its slot */
  Node *null_guard;          /* the null check that this access makes by faulting */
  uint8_t use_count;         /* saturated */
  Reg reg;                   /* where it is now */
  Reg preferred;             /* where it has been, or where a call or a return wants it */
  bool is_operand; /* some use is neither in a frame state nor as the base of an address */
  bool is_folded;  /* it is emitted as part of its only user, or is a free sum */
} Variable;

/* Which values are in registers at some point. All other live ones are in their spill slots. */
typedef struct RegisterState {
  RegSet occupied;
  RegSet stored; /* the registers whose values are in their spill slots too */
  Node *values[REG_COUNT];
} RegisterState;

typedef struct BlockPlan {
  uint64_t *live_in; /* without its phis */
  RegisterState *entry;
  struct LoopTest *loop_test; /* of a header whose test can be repeated */
  Label label;
  uint32_t start, end; /* positions */
  bool has_call;
  bool is_placed;
  bool is_deferred; /* a bare edge, emitted last and only if it has moves */
  bool is_done;
} BlockPlan;

/* A value's last use in the current block. */
typedef struct LastUse {
  Node *user, *value;
  bool is_late; /* the use is in a frame state, so the value outlasts the user's work */
} LastUse;

/* A slot of the frame, and the positions between which it is in use. */
typedef struct Span {
  uint32_t start, end;
} Span;

typedef struct HandlerFixup {
  uint32_t record_offset;
  Label label;
} HandlerFixup;

typedef struct WrittenState {
  uint32_t offset, size_bytes;
} WrittenState;

typedef struct SiteWriter { /* a site is a call or trap at which the frame may be stopped */
  LIST(uint8_t) bytes;
  LIST(uint32_t) records[2]; /* hot, then cold, as the Sites are */
  LIST(HandlerFixup) handlers;
  LIST(WrittenState) states; /* the last one at each depth of inlining */
  LIST(Node *) virtuals;
  uint32_t rebuilt_bytes; /* the most that deoptimization could need */
} SiteWriter;

typedef struct Generator {
  Assembly assembly;
  Graph *graph;
  Arena *arena;
  Variable *variables;              /* by id */
  BlockPlan *plans;                 /* likewise */
  LIST(Node *) values;              /* by bit */
  uint32_t set_words;               /* the length of a set of values */
  uint64_t *references, *floatings; /* the values of these types; vectors are floating */
  uint32_t visit;
  bool has_calls, has_frame;
  bool polls_on_entry; /* even if it has no calls or loops, so that a debugger can step into it */

  LIST(IrBlock *) order;
  IrBlock *block, *next_block;
  uint32_t header_end_offset; /* where the block's code has got to, if it has at most polled */
  bool header_polls;
  Node *node;
  RegisterState now;
  uint64_t *live;
  LIST(LastUse) last_uses; /* of the current block, in reverse order */
  RegSet allocatable;
  RegSet in_use; /* the current node's operands, temps and result */
  Reg result;
  ArgumentCursor parameters;

  LIST(Span) slots;
  Address flush_bank; /* in a counting run: where the address of the code's counters is */
  const FlushPlan *kept_flushes; /* those counters, if that place is in the frame */
  uint32_t reserved_bytes;       /* above the slots */
  uint32_t outgoing_bytes;       /* for the arguments of calls */
  int32_t spare_slot;
  SiteWriter sites;
} Generator;

static inline Masm *masm_of(Generator *g) { return &g->assembly.masm; }
static inline Variable *variable(const Generator *g, const Node *node) {
  return &g->variables[node->id];
}
static inline BlockPlan *plan_of(const Generator *g, const IrBlock *block) {
  return &g->plans[block->id];
}
/* The value whose spill slot this one uses, which may be itself. */
static inline const Node *slot_owner(const Generator *g, const Node *value) {
  return variable(g, value)->leader ?: value;
}

static inline bool is_folded(const Generator *g, const Node *node) {
  return variable(g, node)->is_folded;
}

/* A constant is loaded anew where it is needed, so it has no spill slot and no liveness bit. */
static inline bool is_rematerialized(const Node *node) { return node->op <= IR_OBJECT; }
/* A constant as a word of memory holds it: an int or a float is in the first four bytes. */
static inline int64_t constant_image(const Node *node) {
  Value value = long_value(0);
  value.i = (int32_t)node->bits;
  return node->type == TYPE_INT || node->type == TYPE_FLOAT ? value.j : node->bits;
}

static inline bool is_call(const Node *node) {
  return node->op >= IR_CALL && node->op <= IR_CALL_LEAF;
}

static inline RegSet regs_for(const Generator *g, Type type) {
  RegSet general = reg_bit(FIRST_FLOAT_REG) - 1;
  return g->allocatable & (needs_float_reg(type) ? ~general : general);
}

static inline bool set_has(const uint64_t *set, uint32_t bit) {
  return set[bit / 64] >> bit % 64 & 1;
}
static inline void set_add(uint64_t *set, uint32_t bit) { set[bit / 64] |= 1ULL << bit % 64; }
static inline void set_remove(uint64_t *set, uint32_t bit) { set[bit / 64] &= ~(1ULL << bit % 64); }

static inline bool is_live_in(const Generator *g, const Node *value, const IrBlock *block) {
  return !is_rematerialized(value) && set_has(plan_of(g, block)->live_in, variable(g, value)->bit);
}

/* ---- The analyses ---- */

/* Decides which nodes are folded into their users, and which null checks are left to a fault. */
void select_instructions(Generator *g);
/* False if the sets would be too large. */
bool analyze_liveness(Generator *g);
/* Sets `live` and `last_uses` for the start of the current block. */
void find_last_uses(Generator *g);
void lay_out_blocks(Generator *g);

/* ---- spill_slots.c ---- */

/* Lets phis that flow into each other share a spill slot, where their lives don't overlap. */
void share_spill_slots(Generator *g);
/* Where a value is when it is in no register: memory, or a constant. */
Operand spill_location(Generator *g, Node *value);
Address spare_slot(Generator *g);
/* The eight bytes of `bits`, at an address that lasts. */
Address literal(int64_t bits);

/* ---- registers.c ----
 *
 * Each of these may emit code, so a node takes all its registers before it branches, and keeps them
 * until it ends. `now` goes on describing the time before the node, which its sites record. */

/* Where the value is now. Emits nothing. */
Operand locate(Generator *g, Node *value);
/* A move or a store, of any type. */
void emit_move(Masm *m, Move move);
/* A register, a constant or memory, whichever is best. */
Operand use_any(Generator *g, Node *value);
/* A register or a constant. */
Operand use_direct(Generator *g, Node *value);
Reg use_reg(Generator *g, Node *value);
Reg take_temp(Generator *g, Type type);
/* Takes the result's register. It may be that of an operand that dies here, `reused` first. */
Reg take_result(Generator *g, Reg reused);
/* The same for a load that may fault, which can also reuse a register that only its state needs. */
Reg take_loaded_result(Generator *g);
/* Takes a result register that is none of the node's other registers. */
Reg take_fresh_result(Generator *g);
bool dies_here(const Generator *g, const Node *value);
/* Stores what must outlast the current call, unless it is in one of the `preserved` registers. */
void store_for_call(Generator *g, RegSet preserved);
/* The registers that hold vectors. */
RegSet vector_regs(const Generator *g);
void store_vectors(Generator *g);
/* Once the arguments are in place: forgets those that die, and what the call will overwrite. */
void clobber_for_call(Generator *g, RegSet preserved);
void adopt_registers(Generator *g, const RegisterState *registers);
void end_node(Generator *g);
/* The register that it would be best for `value` to have, or NO_REG. */
Reg wanted_reg(const Generator *g, const Node *value);
/* Its first use at or after `position`, or NULL. */
const Use *next_use(const Generator *g, const Node *value, uint32_t position);

/* ---- edges.c ---- */

typedef LIST(Move) MoveList;

/* As emit_moves, but any location may be both read and written, and only `spoilable` are lost. */
void emit_parallel_moves(Generator *g, Move *moves, uint32_t count, RegSet spoilable);
/* Gives a block with one predecessor the current register state. */
void inherit_registers(Generator *g, IrBlock *block);
/* Decides the register state at a join, from the current one at the end of `from`. */
void plan_entry(Generator *g, const IrBlock *from, IrBlock *block);
/* The moves on the edge from `from` to its one successor, whose registers have been decided. */
MoveList edge_moves(Generator *g, const IrBlock *from);
/* Plans the successor if need be, makes those moves, and jumps unless it comes next. */
void emit_edge(Generator *g, const IrBlock *from);

/* ---- site_records.c ---- */

typedef struct SiteRequest {
  SiteAction action;
  const FrameState *state;
  uint64_t detail;
  Node *operands[SITE_OPERAND_COUNT];
  Label handler;
  uint32_t access_bytes; /* if the site stands for a fault: of the access just before it */
} SiteRequest;

/* Records a site whose return address is the current position. */
void add_site(Generator *g, SiteRequest request);
void emit_trap(Generator *g, SiteRequest request);
/* Emits a slow path, from `slow` back to the current position. */
void emit_slow_path(Generator *g, Label slow, SiteRequest request);
SiteRequest deoptimization_at(const Node *guard);
/* Notes that the instructions since `start` fault in place of the access's null guard. */
void mark_null_guard(Generator *g, const Node *access, Position start);
/* Notes that a fault in the instructions since `start` only jumps to `exit`. */
void add_fault_exit(Generator *g, Position start, Label exit);
uint32_t sites_table_bytes(const Generator *g);
void sites_write_table(Generator *g, RecordTable *table);

/* ---- conditions.c ---- */

typedef enum ConditionKind {
  CONDITION_COMPARE,
  CONDITION_FLOATING,
  CONDITION_BITS,    /* `right` is the mask */
  CONDITION_SUBTYPE, /* holds by IF_NOT_EQUAL if `left` is a subtype of `right` */
} ConditionKind;

/* A condition whose registers have all been taken, so that branching on it emits no moves. */
typedef struct ReadyTest {
  ConditionKind kind;
  Comparison comparison;
  bool holds_if_unordered;
  Type type;
  Operand left, right;
  Reg temps[2];
  /* If it `loads_class`, that is of `object`, and goes in the register of `left`. */
  bool loads_class, holds_if_null;
  Reg object;
  const Node *load; /* a load that was folded into the comparison */
} ReadyTest;

typedef struct LoopTest {
  ReadyTest test;
  bool stays_if_true, polls;
  Label body;
} LoopTest;

/* The test of a GUARD, BRANCH or SELECT. */
ReadyTest prepare_test(Generator *g, Node *node);
ReadyTest prepare_subtype_test(Generator *g, Node *node);
void branch_if(Generator *g, const ReadyTest *test, bool holds, Label label);

/* ---- The nodes: arithmetic.c,  memory.c, vectors.c, vector_loops.c, calls.c, control.c ---- */

void emit_arithmetic(Generator *g, Node *node);
void emit_extra(Generator *g, Node *node);
void emit_unary(Generator *g, Node *node);
void emit_compare(Generator *g, Node *node);
void emit_select(Generator *g, Node *node);
void emit_is_subtype(Generator *g, Node *node);

/* As use_any, but a folded load is its memory. */
Operand use_operand(Generator *g, Node *value);
void emit_load(Generator *g, Node *node);
void emit_store(Generator *g, Node *node);
void emit_atomic(Generator *g, Node *node);
void emit_allocation(Generator *g, Node *node);
void emit_box(Generator *g, Node *node);
void emit_monitor(Generator *g, Node *node);

void emit_vector(Generator *g, Node *node);
/* The instructions of an IR_VECTOR. Only a scalar, or the second of two, need be in no register. */
void emit_lane_work(Masm *m, const Node *node, Reg to, const Operand *inputs);
void emit_unboxing(Generator *g, Node *node);
/* Loads or stores the vector in `reg`. `mask` may be NO_REG. */
void emit_vector_access(Masm *m, const Node *access, Reg reg, Address address, Reg mask);
/* Comes before control passes to other code. */
void leave_vectors(Generator *g);

void emit_vector_loop(Generator *g, Node *node);
void align_loop(Masm *m, bool has_vectors);

void emit_incoming(Generator *g, Node *node);
void emit_java_call(Generator *g, Node *node);
void emit_runtime_call(Generator *g, Node *node);
void emit_leaf_call(Generator *g, Node *node);
void emit_return(Generator *g, Node *node);
void emit_catch(Generator *g);

void emit_guard(Generator *g, Node *node);
void emit_poll(Generator *g, Node *node);
void emit_stress(Generator *g, const Node *node);
void emit_tick(Generator *g, Node *node);
void emit_branch(Generator *g, Node *node);
void emit_switch(Generator *g, Node *node);
void emit_if_thrown(Generator *g);
void jump_to_block(Generator *g, const IrBlock *block);

/* ---- counting.c ---- */

void reserve_flush_bank(Generator *g);
/* Right after the frame is entered. */
void emit_flush_bank(Generator *g);
/* Pushes the context that a call has `entered`. */
void emit_call_context(Generator *g, const SiteCounts *site_counts);
void emit_bank_add(Generator *g, Node *node);
