/* Java's calling convention, and the moving of values to where it wants them.
 *
 * Arguments take the target's argument registers in order, general and floating ones apart, and
 * then a word each in the caller's frame. Where one goes never depends on those after it, so a
 * callee may ignore a last argument. That is how method handles drop a MemberName for nothing. */
#pragma once

#include "jit/asm/masm.h"
#include "runtime/thread.h"

enum { MAX_ARGUMENTS = 256 + 2 }; /* with room for an appendix, or a JNIEnv and a class */

/* The registers that hold the Method and the receiver as a call is made. */
#define METHOD (target.temps[0])
#define RECEIVER (target.arguments.regs[0])

#define THREAD_FIELD(field) at(target.thread, offsetof(Thread, field))

/* All zero before the first argument. */
typedef struct ArgumentCursor {
  uint32_t general_count, float_count, stack_count;
} ArgumentCursor;

/* Where the caller puts the next argument. */
static inline Operand convention_outgoing(ArgumentCursor *cursor, Type type) {
  bool is_floating = type_is_floating(type);
  const RegList *list = is_floating ? &target.float_arguments : &target.arguments;
  uint32_t *used = is_floating ? &cursor->float_count : &cursor->general_count;
  if (*used < list->count) return in_reg(list->regs[(*used)++]);
  return in_memory(at(target.sp, (int64_t)WORD_BYTES * cursor->stack_count++));
}

/* Where the callee finds it, once it has entered its frame. */
static inline Operand convention_incoming(ArgumentCursor *cursor, Type type) {
  Operand location = convention_outgoing(cursor, type);
  if (location.kind == OPERAND_REG) return location;
  return in_memory(at(target.fp, WORD_BYTES * ((int64_t)cursor->stack_count + 1)));
}

static inline Reg convention_result(Type type) {
  return type_is_floating(type) ? target.float_arguments.regs[0] : target.temps[0];
}

/* The registers that code may use as it likes. */
static inline RegSet convention_free_regs(void) {
  RegSet set = target.operands | reg_bit(target.float_temp);
  for (uint32_t i = 0; i < COUNT_OF(target.temps); i++) set |= reg_bit(target.temps[i]);
  return set;
}

/* The size of a frame with these slots and this much room for the arguments of its calls. */
static inline uint32_t convention_frame_bytes(uint32_t slot_bytes, uint32_t outgoing_bytes) {
  return (uint32_t)align_up(slot_bytes + outgoing_bytes, FRAME_ALIGNMENT);
}

/* The type of a call's argument, as the operand stack has it. */
static inline Type convention_type(const Signature *signature, bool has_receiver, uint32_t index) {
  if (index < has_receiver) return TYPE_REFERENCE;
  return type_on_stack(signature->parameters[index - has_receiver]);
}

/* Writes the types of all the arguments to `types`, and returns their number. */
uint32_t convention_types(const Signature *signature, bool has_receiver, Type *types);

/* The set of the operand's register, which is empty for a constant or memory. */
static inline RegSet operand_reg_set(Operand operand) {
  return operand.kind == OPERAND_REG ? reg_bit(operand.reg) : 0;
}

/* For code that saves and restores the same registers: loads `reg` from `slot`, or stores it. */
static inline void emit_transfer(Masm *m, bool is_load, Type type, Reg reg, Address slot) {
  if (is_load) {
    masm_move(m, type, reg, in_memory(slot));
  } else {
    masm_store(m, type, slot, in_reg(reg));
  }
}

typedef struct Move {
  Type type;
  Operand to, from;
} Move;

/* Emits a parallel move, and overwrites the array. No move may read memory that another writes, or
 * form an address from a register that is written. It clobbers temps[3] and float_temp. */
void emit_moves(Masm *m, Move *moves, uint32_t count);
