/* The macro assembler: the operations from which all generated code is made. Each target
 * implements them for any registers, constants and addresses, with scratch registers of its own
 * that shared code never sees. An operation changes no register but its result, and condition
 * codes are never live between operations.
 *
 * A Type names an operation's width. TYPE_REFERENCE is a full pointer, as is TYPE_WORD; only the
 * operations with `ref` in their names know the heap's compressed form. */
#pragma once

#include "jit/asm/buffer.h"

#define TYPE_WORD TYPE_LONG

/* Negations are paired, and differ in bit 0. The first six are in the order of ifeq to ifle. */
typedef enum Comparison {
  IF_EQUAL,
  IF_NOT_EQUAL,
  IF_LESS,
  IF_GREATER_OR_EQUAL,
  IF_GREATER,
  IF_LESS_OR_EQUAL,
  IF_BELOW, /* unsigned from here on */
  IF_ABOVE_OR_EQUAL,
  IF_ABOVE,
  IF_BELOW_OR_EQUAL,
} Comparison;

static inline Comparison comparison_negate(Comparison comparison) { return comparison ^ 1; }

/* The comparison that means the same when its operands are exchanged. */
static inline Comparison comparison_mirror(Comparison comparison) {
  static const uint8_t mirrored[] = {IF_EQUAL, IF_NOT_EQUAL,        IF_GREATER, IF_LESS_OR_EQUAL,
                                     IF_LESS,  IF_GREATER_OR_EQUAL, IF_ABOVE,   IF_BELOW_OR_EQUAL,
                                     IF_BELOW, IF_ABOVE_OR_EQUAL};
  return mirrored[comparison];
}

/* Each means what it does in Java. The caller rules out a zero divisor and a floating remainder. */
typedef enum Arithmetic {
  ARITH_ADD,
  ARITH_SUBTRACT,
  ARITH_MULTIPLY,
  ARITH_DIVIDE,
  ARITH_REMAINDER,
  ARITH_SHIFT_LEFT, /* the count of a shift is an int */
  ARITH_SHIFT_RIGHT,
  ARITH_SHIFT_RIGHT_UNSIGNED,
  ARITH_AND,
  ARITH_OR,
  ARITH_XOR,
} Arithmetic;

typedef enum Fence {
  FENCE_ACQUIRE, /* earlier loads before all that follows */
  FENCE_RELEASE, /* all that precedes before later stores */
  FENCE_STORES,  /* earlier stores before later stores */
  FENCE_FULL,
} Fence;

/* ---- Moving data ---- */

/* A load extends a small type to int. A move between register kinds copies the bits. */
void masm_move(Masm *m, Type type, Reg to, Operand from);
void masm_store(Masm *m, Type type, Address to, Operand from);
/* Loads 32 bits as a word: a MetaRef, or an unsigned size or offset. */
void masm_load_unsigned(Masm *m, Reg to, Address from);
void masm_load_ref(Masm *m, Reg to, Address from);
/* `from` is a register or null. The barrier is separate. */
void masm_store_ref(Masm *m, Address to, Operand from);
void masm_mark_card(Masm *m, Address slot);
void masm_address_of(Masm *m, Reg to, Address address);
void masm_address_of_label(Masm *m, Reg to, Label label);
/* Faults if `object` is null. */
void masm_touch(Masm *m, Reg object);

/* ---- Computing ---- */

void masm_arithmetic(Masm *m, Arithmetic op, Type type, Reg to, Reg left, Operand right);
/* Not atomic. */
void masm_add_to_memory(Masm *m, Type type, Address address, int32_t amount);
void masm_negate(Masm *m, Type type, Reg to, Reg from);
/* As the conversion bytecodes do. From a small type to int, it takes only that type's bits. */
void masm_convert(Masm *m, Type to_type, Reg to, Type from_type, Reg from);
/* -1, 0 or 1, as lcmp, fcmp and dcmp give; `unordered` is the result for a NaN. */
void masm_compare(Masm *m, Type type, Reg to, Reg left, Operand right, int unordered);
/* If `left` and `right`, of `type`, compare so, moves `from` to `to`. That is a MetaRef, or an int
 * that is not negative. */
void masm_move_if(Masm *m, Comparison comparison, Type type, Operand left, Operand right, Reg to,
                  Operand from);

/* ---- Control ---- */

void masm_jump(Masm *m, Label label);
/* Integers and references only. The operands are not both constants. */
void masm_branch(Masm *m, Comparison comparison, Type type, Operand left, Operand right, Label to);
/* Compares `value & mask` with zero, by IF_EQUAL or IF_NOT_EQUAL. */
void masm_branch_bits(Masm *m, Comparison comparison, Type type, Operand value, int32_t mask,
                      Label to);
/* The int `index` is below `count`. */
void masm_jump_table(Masm *m, Reg index, const Label *labels, uint32_t count);
/* The destination is an address in the code range, or a register or word that holds any address. */
void masm_call(Masm *m, Operand destination);
void masm_jump_out(Masm *m, Operand destination);
/* Emits an illegal instruction, for a place that control never reaches. */
void masm_trap(Masm *m);

/* ---- Frames ---- */

/* Links a frame as target.h draws it. Its size leaves out the links, and is aligned. */
void masm_enter(Masm *m, uint32_t frame_bytes);
/* Pops the frame, using only fp. */
void masm_leave(Masm *m);
void masm_return(Masm *m);
/* The same for code that C calls. The first C_ENTRY_SAVE_BYTES below fp are these operations' own.
 * The C function's word arguments are left in target.c_arguments. */
void masm_enter_from_c(Masm *m, uint32_t frame_bytes);
void masm_return_to_c(Masm *m);
enum { C_ENTRY_SAVE_BYTES = 160 };

/* ---- Threads ---- */

/* Whether the fence takes any instruction on this target. */
bool masm_needs_fence(Fence fence);
void masm_fence(Masm *m, Fence fence);
/* Atomically replaces the int or long `expected` by `value`, or branches. It is a full fence. */
void masm_compare_and_swap(Masm *m, Type type, Address address, Reg expected, Reg value,
                           Label failed);

/* ---- Counters ---- */

typedef struct CounterBump {
  uint32_t slot;  /* the index of a uint64_t in the bank, which is an array of counters */
  Operand amount; /* any constant, or all 64 bits of any general register but sp */
  /* If set, `amount` is ignored, and this receives the place that masm_patch_count fills in. */
  Position *patch;
} CounterBump;

/* Adds to several counters of one bank, which belongs to this thread, so nothing is atomic. `bank`
 * is a register or a word in memory that does not depend on sp.
 *
 * It may stand between any two machine instructions: no register changes, not even a scratch
 * register that holds an amount, and with `keeps_flags` neither do the condition codes nor any
 * scratch register. */
void masm_count(Masm *m, Operand bank, const CounterBump *bumps, uint32_t count, bool keeps_flags);
/* Sets a constant amount, of at most INT32_MAX, in the code that masm_count left at `place`. */
void masm_patch_count(uint8_t *place, uint32_t amount);
