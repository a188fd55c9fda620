/* What is left of a method's bytecode for the model machine to do: its operations, in SSA form.
 *
 * Moves between locals and the stack leave no operation. Nor does an instruction that repeats an
 * earlier one, or loads what was just stored. The others are marked as constant, invariant in a
 * loop, or unused where an optimizer would find them so.
 *
 * This is an estimate and runs nothing, so it may be wrong without harm. But it must be the same in
 * every run. So it reads only the method's own class and its superclasses, and never asks what has
 * been loaded or resolved. */
#pragma once

#include "counters/cost/known_costs.h"
#include "counters/cost/regions.h"
#include "runtime/metadata/class.h"

/* The kinds of operation beyond the opcodes. */
enum {
  OPERATION_PHI = OPCODE_COUNT,
  OPERATION_PARAMETER,
  OPERATION_CONSTANT,
  OPERATION_UNKNOWN,
};

typedef struct Operation {
  uint16_t kind; /* an Opcode, or one of the above; an iinc is an iadd */
  uint16_t bci;
  uint8_t type;     /* of its result, as on the stack */
  uint8_t location; /* what a load or store accesses: a type of array, or a field */
  uint16_t version; /* of that location, which each store to it raises */
  /* A literal's value, or else its bits; a parameter's position; a member's or class's index in the
   * constant pool; the local of a loop's phi. */
  int64_t key;
  uint32_t input_count;
  struct Operation **inputs; /* one for each operand, even a long; a phi's may be NULL */
  const FlowBlock *block;
  const NaturalLoop *varies_in; /* the innermost loop whose turns can change its result */
  const KnownCost *known;       /* of a call */
  uint32_t formula_steps;       /* of a call: see operations_formula_steps */
  struct Operation *same_hash;
  bool is_constant, is_used;
  /* For an object: the phi in which it meets others, if any. A loop's phi comes before the rest. */
  const struct Operation *merge;

  /* What later passes have found. */
  bool is_chased; /* its next value is loaded through it, as in a linked list */
  bool closes_chain;
  struct { /* private to chains.c */
    uint32_t stamp, clocks;
    struct Operation *previous;
  } path;
  uint32_t access_probe; /* one more than the index of the last probe of this object's fields */
} Operation;

typedef struct Operations {
  const Method *method;
  Regions regions;
  LIST(Operation *) all;  /* by block, in reverse postorder */
  uint32_t *block_starts; /* by rank, with one more: where the block's operations start in `all` */
  LIST(Operation *) parameters; /* with the receiver */
  bool calls_itself;
} Operations;

Operations operations_build(Arena *arena, const Method *method, const Flow *flow);

/* A "formula" is a small method that only computes with its parameters, in ways that vectors can
 * too. Returns one more than its number of operations, or 0 for any other method. */
uint32_t operations_formula_steps(const Method *method);
/* Whether vectors can do what an instruction of arithmetic does. */
bool opcode_suits_vectors(Opcode opcode);

/* The field that an instruction names, if the method's class or a superclass has it; else NULL. */
const Field *operations_own_field(const Operations *operations, uint32_t pool_index);

#define FOR_EACH_OPERATION(name, operations, block)                                           \
  for (Operation **name##_at =                                                                \
           (operations)->all.items + (operations)->block_starts[(block)->rank],               \
                 *name;                                                                       \
       name##_at < (operations)->all.items + (operations)->block_starts[(block)->rank + 1] && \
       (name = *name##_at);                                                                   \
       name##_at++)

static inline bool kind_loads_element(uint32_t kind) {
  return kind >= OP_iaload && kind <= OP_saload;
}

static inline bool kind_stores_element(uint32_t kind) {
  return kind >= OP_iastore && kind <= OP_sastore;
}

static inline bool kind_loads(uint32_t kind) {
  return kind_loads_element(kind) || kind == OP_getfield || kind == OP_getstatic;
}

static inline bool kind_stores(uint32_t kind) {
  return kind_stores_element(kind) || kind == OP_putfield || kind == OP_putstatic;
}

static inline uint32_t operation_flags(const Operation *operation) {
  return operation->kind < OPCODE_COUNT ? opcode_flags(operation->kind) : 0;
}

static inline const Signature *operation_signature(const Operations *operations,
                                                   const Operation *call) {
  return signature_of(
      pool_member_descriptor(operations->regions.flow->code.file, (uint32_t)call->key));
}

/* Whether it computes a number from its inputs alone. */
static inline bool operation_is_arithmetic(const Operation *operation) {
  return (operation->kind >= OP_iadd && operation->kind <= OP_dcmpg) ||
         known_cost_is_operation(operation->known);
}

static inline bool operation_is_loop_phi(const Operations *operations, const Operation *operation) {
  const NaturalLoop *loop = regions_loop_of(&operations->regions, operation->block);
  return operation->kind == OPERATION_PHI && loop && loop->header == operation->block;
}

static inline bool operation_is_call(const Operation *operation) {
  return operation_flags(operation) & OPCODE_INVOKES && !known_cost_is_operation(operation->known);
}

static inline bool operation_is_conditional(const Operation *operation) {
  return (operation_flags(operation) & (OPCODE_BRANCHES | OPCODE_ENDS_FLOW)) == OPCODE_BRANCHES;
}

/* Whether the operation is done where it stands, and not at compile time or before its loop. */
static inline bool operation_stays(const Operations *operations, const Operation *operation) {
  return operation->is_used && !operation->is_constant &&
         operation->varies_in == regions_loop_of(&operations->regions, operation->block);
}
