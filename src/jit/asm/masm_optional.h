/* The operations of the macro assembler that only the optimizer uses, or only some targets need. A
 * target must define masm_pad. The others have weak defaults, which a target may override. */
#pragma once

#include "jit/asm/masm.h"

/* Emits no-ops. `size_bytes` is a multiple of the length of the shortest instruction. */
void masm_pad(Masm *m, uint32_t size_bytes);

/* How far a call or jump to a constant address can go. No more of the code range is used. */
size_t masm_call_reach_bytes(void);

/* Where the C convention puts parameters of these types. Returns the bytes of stack that they need.
 * By default they fill the general and the floating registers, and then a word each. */
uint32_t target_c_locations(const Type *types, uint32_t count, Operand *locations);
/* Comes between moving arguments to their target_c_locations and the call, for a C convention that
 * wants some of them in another form than masm_move and masm_store leave. */
void masm_finish_c_arguments(Masm *m, const Type *types, uint32_t count);

/* Tells the processor that this is a loop which waits for another. */
void masm_spin_wait(Masm *m);

/* Starts to bring the memory into the outer caches. The address need not be valid. */
void masm_prefetch(Masm *m, Address address);

/* Operations that not every processor has. All are as in Math, Integer and Long. */
typedef enum Extra {
  EXTRA_ROTATE_RIGHT,
  EXTRA_MULTIPLY_HIGH,
  EXTRA_MIN,
  EXTRA_MAX,
  EXTRA_FUSED_MULTIPLY_ADD,
  EXTRA_ABS, /* with one operand from here on */
  EXTRA_SQRT,
  EXTRA_FLOOR,
  EXTRA_CEIL,
  EXTRA_RINT,
  EXTRA_BIT_COUNT,
  EXTRA_LEADING_ZEROS,
  EXTRA_TRAILING_ZEROS,
  EXTRA_REVERSE_BYTES,
  EXTRA_UNALIGNED_ACCESS, /* by masm_move and masm_store */
} Extra;

/* Whether this processor has the operation, for operands of `type`. */
bool masm_has(Extra op, Type type);
void masm_extra(Masm *m, Extra op, Type type, Reg to, Reg left, Operand right);
void masm_fused_multiply_add(Masm *m, Type type, Reg to, Reg left, Reg right, Reg addend);

/* `to = left + (right << shift)`, for an int or a long, if that is one instruction. */
bool masm_adds_shifted(uint32_t shift);
void masm_add_shifted(Masm *m, Type type, Reg to, Reg left, Reg right, uint32_t shift);

/* Branches on a signed comparison of floats or doubles. `temp` is a general register, which is
 * given only if the target says that it needs one. */
bool masm_floating_branch_needs_temp(void);
void masm_branch_floating(Masm *m, Comparison comparison, bool if_unordered, Type type, Reg left,
                          Operand right, Reg temp, Label to);

/* A conditional move: `left comparison right ? if_true : if_false`. */
typedef struct Choice {
  Comparison comparison;
  Type compared_type, type; /* neither is floating */
  Operand left, right, if_true, if_false;
} Choice;

void masm_select(Masm *m, Reg to, const Choice *choice);

/* These are full fences, on an int or a long, and leave the old value in `to`. Neither that nor
 * `temp` is any other register of the operation. */
void masm_atomic_add(Masm *m, Type type, Reg to, Address address, Reg amount, Reg temp);
void masm_atomic_swap(Masm *m, Type type, Reg to, Address address, Reg value);
