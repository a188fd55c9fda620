/* What shared code knows of the processor: registers, operands and the layout of a frame. Each
 * folder of arch/ defines everything that is declared here and in masm.h.
 *
 * Every frame of generated code has the same links, on every target:
 *
 *     fp + 16 + 8n   the nth argument that did not fit in a register
 *     fp + 8         the return address
 *     fp             the caller's fp
 *     below          the frame's own slots, then the arguments of its calls
 *     sp             the first of those arguments
 *
 * A call preserves no register but `thread`, `fp` and `sp`. A register that holds an int is zero in
 * its upper half if the int is not negative. References are full pointers. */
#pragma once

#include "classfile/descriptor.h"

/* General registers count from 0, floating ones from FIRST_FLOAT_REG. */
typedef uint8_t Reg;
typedef uint64_t RegSet;

enum { FIRST_FLOAT_REG = 32, NO_REG = 0xff };
enum { WORD_BYTES = 8, FRAME_ALIGNMENT = 16, MAX_ARGUMENT_REGS = 8 };

static inline bool reg_is_float(Reg reg) { return reg >= FIRST_FLOAT_REG; }
static inline RegSet reg_bit(Reg reg) { return (RegSet)1 << reg; }
static inline Reg reg_set_first(RegSet set) { return (Reg)__builtin_ctzll(set); }

#define REG_RANGE(first, last) (((RegSet)2 << (last)) - ((RegSet)1 << (first)))
#define FOR_EACH_REG(reg, set)                                                                    \
  for (RegSet reg##_left = (set), reg = 0; reg##_left && (reg = reg_set_first(reg##_left), true); \
       reg##_left &= reg##_left - 1)

/* base + (index << shift) + offset. Either register may be NO_REG. If both are, the offset is
 * unsigned, as metadata and code may lie anywhere below 4 GB. */
typedef struct Address {
  int32_t offset;
  Reg base, index;
  uint8_t shift;
} Address;

typedef enum OperandKind { OPERAND_REG, OPERAND_CONSTANT, OPERAND_MEMORY } OperandKind;

/* No union, which would keep the C compiler from following the fields through inlined calls. */
typedef struct Operand {
  uint8_t kind; /* an OperandKind */
  Reg reg;
  int64_t constant; /* an int is sign-extended; a float or double is its bits */
  Address address;
} Operand;

static inline Address at(Reg base, int64_t offset) {
  return (Address){(int32_t)offset, base, NO_REG, 0};
}

static inline Address at_indexed(Reg base, Reg index, uint32_t shift, int64_t offset) {
  return (Address){(int32_t)offset, base, index, (uint8_t)shift};
}

/* The address of something in the metadata range or the code range. */
static inline Address at_fixed(const void *address) { return at(NO_REG, meta_ref(address)); }

static inline int64_t address_offset(Address address) {
  bool is_fixed = address.base == NO_REG && address.index == NO_REG;
  return is_fixed ? (int64_t)(uint32_t)address.offset : address.offset;
}

static inline Operand in_reg(Reg reg) { return (Operand){.kind = OPERAND_REG, .reg = reg}; }

static inline Operand in_memory(Address address) {
  return (Operand){.kind = OPERAND_MEMORY, .reg = NO_REG, .address = address};
}

static inline Operand constant(int64_t value) {
  return (Operand){.kind = OPERAND_CONSTANT, .reg = NO_REG, .constant = value};
}

static inline Operand meta_constant(const void *address) { return constant(meta_ref(address)); }

typedef struct RegList {
  uint8_t count;
  Reg regs[MAX_ARGUMENT_REGS];
} RegList;

/* The classes of machine instructions, in the order of a profile's metrics. */
enum {
  INSTRUCTION_ANY = 1 << 0,
  INSTRUCTION_LOAD = 1 << 1,
  INSTRUCTION_STORE = 1 << 2,
  INSTRUCTION_BRANCH = 1 << 3,
  INSTRUCTION_NOP = 1 << 4,
  INSTRUCTION_ENDS_FLOW = 1 << 5, /* the next one is not run */
};

typedef struct Target {
  Reg sp, fp, thread;
  /* Never arguments, and never operands of baseline code. The first holds a call's Method on the
   * way in and its result on the way out; the second holds a call site's cell. */
  Reg temps[4];
  Reg float_temp;
  RegList arguments, float_arguments; /* a floating result is in the first of its kind */
  RegSet operands;                    /* the arguments, and whatever else is free */

  Reg c_arguments[MAX_ARGUMENT_REGS]; /* for the parameters of a C function that are words */
  uint8_t c_argument_count;
  Reg c_result, c_float_result;
  RegSet c_preserved; /* what C code preserves, other than sp, fp and thread */

  int disassembler_arch, disassembler_mode; /* Capstone's numbers for it */
} Target;

extern const Target target;

/* Calls `visit` with the classes of each instruction in turn, until that returns false. For the
 * counts to be right, a target calls masm_end_block after each conditional branch, and binds its
 * tables with masm_bind_data. */
typedef bool ClassVisitor(uint32_t classes, void *context);
void target_classify(const uint8_t *code, uint32_t size_bytes, ClassVisitor *visit, void *context);

/* Makes the context that a signal interrupted call `stub` when it resumes, with a return address
 * just past the start of the faulting instruction. */
void target_call_from_signal(void *context, const void *stub);
