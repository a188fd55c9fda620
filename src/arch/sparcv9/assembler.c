/* Encodes SPARC's instructions, constants and addresses, and completes its branches. */
#include "arch/sparcv9/assembler.h"

#include "base/bytes.h"

enum { ANNUL = 1 << 29, PREDICT_TAKEN = 1 << 19 };
enum { LOW_BITS = 10, LOW_MASK = (1 << LOW_BITS) - 1 }; /* what sethi leaves out */
enum { RCOND_ZERO = 1, RCOND_NOT_ZERO = 5 };
/* `ba,a`, whose annulled delay slot needs no instruction. */
enum { JUMP = ANNUL | ICC_a << 25 | OP2_BICC << 22 };

typedef enum FixupKind { FIX_BRANCH, FIX_JUMP, FIX_CALL, FIX_SETHI_OR, FIX_WORD } FixupKind;

static void write_word(uint8_t *place, uint32_t word) {
  for (uint32_t i = 0; i < INSTRUCTION_BYTES; i++) place[i] = (uint8_t)(word >> (24 - 8 * i));
}

void sparc_emit(Masm *m, uint32_t instruction) {
  write_word(masm_reserve(m, INSTRUCTION_BYTES), instruction);
  m->section.next += INSTRUCTION_BYTES;
}

void masm_pad(Masm *m, uint32_t size_bytes) {
  for (uint32_t i = 0; i < size_bytes / INSTRUCTION_BYTES; i++) sparc_emit(m, NOP);
}

static uint32_t number_of(Reg reg) { return reg % FIRST_FLOAT_REG; }
static uint32_t low_bits(int64_t value, uint32_t count) { return value & ((1U << count) - 1); }

/* ---- Computing and accessing ---- */

void sparc_op(Masm *m, SparcOp op, Reg rs1, Reg rs2, Reg rd) {
  sparc_emit(m, op | number_of(rd) << 25 | number_of(rs1) << 14 | number_of(rs2));
}

void sparc_immediate(Masm *m, SparcOp op, Reg rs1, int32_t simm13, Reg rd) {
  ASSERT(fits_simm13(simm13), "an immediate of %d", simm13);
  sparc_op(m, op | IMMEDIATE | low_bits(simm13, 13), rs1, ZERO, rd);
}

void sparc_operand(Masm *m, SparcOp op, Reg rs1, Operand right, Reg rd) {
  if (right.kind == OPERAND_CONSTANT && fits_simm13(right.constant)) {
    sparc_immediate(m, op, rs1, (int32_t)right.constant, rd);
  } else if (right.kind == OPERAND_CONSTANT) {
    sparc_move_constant(m, TYPE_WORD, RIGHT, right.constant);
    sparc_op(m, op, rs1, RIGHT, rd);
  } else {
    sparc_op(m, op, rs1, right.reg, rd);
  }
}

void sparc_move_if(Masm *m, SparcCondition condition, Operand from, Reg rd) {
  uint32_t source = from.kind == OPERAND_REG ? from.reg : IMMEDIATE | low_bits(from.constant, 11);
  uint32_t codes = (condition.codes >> 2) << 18 | (condition.codes & 3) << 11;
  sparc_emit(m, ALU(0x2c) | rd << 25 | codes | condition.test << 14 | source);
}

static void sethi(Masm *m, uint32_t value, Reg rd) {
  sparc_emit(m, rd << 25 | OP2_SETHI << 22 | value >> LOW_BITS);
}

/* The upper half, and then the lower one in pieces that an immediate holds. */
static void move_long_constant(Masm *m, Reg to, int64_t value) {
  sparc_move_constant(m, TYPE_INT, to, value >> 32);
  int32_t placed = 32;
  for (int32_t shift = 24; shift >= 0; shift -= 12) {
    int32_t piece = (int32_t)low_bits((uint32_t)value >> shift, 12);
    if (!piece && shift > 0) continue;
    sparc_immediate(m, SPARC_sllx, to, placed - shift, to);
    if (piece) sparc_immediate(m, SPARC_or, to, piece, to);
    placed = shift;
  }
}

void sparc_move_constant(Masm *m, Type type, Reg to, int64_t value) {
  if (!is_wide(type)) value = (int32_t)value;
  if (fits_simm13(value)) {
    sparc_immediate(m, SPARC_or, ZERO, (int32_t)value, to);
  } else if (value == (uint32_t)value) {
    sethi(m, (uint32_t)value, to);
    if (value & LOW_MASK) sparc_immediate(m, SPARC_or, to, (int32_t)(value & LOW_MASK), to);
  } else if (~value == (uint32_t)~value) {
    sethi(m, (uint32_t)~value, to);
    sparc_immediate(m, SPARC_xor, to, (int32_t)(value | ~LOW_MASK), to);
  } else {
    move_long_constant(m, to, value);
  }
}

static int64_t displacement_of(Address address) { /* %sp is SP_OFFSET below the real top */
  return address_offset(address) + (address.base == SP ? SP_OFFSET : 0);
}

/* What the displacement can't hold joins the index before that is shifted, so one register does. */
Address sparc_reach(Masm *m, Address address) {
  int64_t offset = displacement_of(address);
  if (address.base == NO_REG) address.base = ZERO;
  Reg sum = address.index;
  if (sum == NO_REG ? fits_simm13(offset) : offset == 0 && address.shift == 0) return address;

  uint32_t shift = sum == NO_REG ? 0 : address.shift;
  if (!fits_simm13(offset)) {
    sparc_move_constant(m, TYPE_WORD, ADDRESS, (offset & ~LOW_MASK) >> shift);
    if (sum != NO_REG) sparc_op(m, SPARC_add, ADDRESS, sum, ADDRESS);
    sum = ADDRESS;
    offset &= LOW_MASK;
  }
  if (shift) {
    sparc_immediate(m, SPARC_sllx, sum, (int32_t)shift, ADDRESS);
    sum = ADDRESS;
  }
  if (address.base == ZERO) return at(sum, offset);
  sparc_op(m, SPARC_add, address.base, sum, ADDRESS);
  return at(ADDRESS, offset);
}

/* An access that may fault, or that other threads may see, has all that precedes it done. */
static bool is_ordered(SparcOp op, Address wanted, Address reached) {
  if (op >> 30 != OP_MEMORY || reached.base == SP || reached.base == FP) return false;
  bool is_fixed = (wanted.base == NO_REG || wanted.base == THREAD) && wanted.index == NO_REG;
  return sparc_is_store(op) || !is_fixed;
}

void sparc_access(Masm *m, SparcOp op, Address address, Reg rd) {
  Address reached = sparc_reach(m, address);
  if (reached.index == NO_REG) {
    sparc_immediate(m, op, reached.base, (int32_t)displacement_of(reached), rd);
  } else {
    sparc_op(m, op, reached.base, reached.index, rd);
  }
  if (is_ordered(op, address, reached)) masm_schedule_barrier(m); /* no delay slot takes it */
}

/* ---- Referring to code ---- */

static void emit_delayed(Masm *m, uint32_t transfer, uint32_t slot) {
  sparc_emit(m, transfer);
  sparc_emit(m, slot);
  masm_schedule_barrier(m);
}

/* The width of its distance, in instructions. */
static uint32_t distance_bits(uint32_t branch) { return sparc_op2(branch) == OP2_BPR ? 16 : 19; }

/* A branch that may not reach its label keeps its delay slot free, for fix_branch. */
static void branch(Masm *m, uint32_t instruction, Label to) {
  uint32_t distance = 0;
  if (masm_label_behind(m, to, &distance)) instruction |= PREDICT_TAKEN; /* a loop */
  uint32_t reach_bytes = INSTRUCTION_BYTES << (distance_bits(instruction) - 1);
  uint32_t slot = masm_label_in_reach(m, to, reach_bytes) ? sparc_take_slot(m, instruction) : NOP;
  masm_fix_label(m, FIX_BRANCH, to);
  emit_delayed(m, instruction, slot);
  masm_end_block(m); /* the delay slot runs either way, so it counts with the branch */
}

void sparc_branch(Masm *m, SparcCondition condition, Label to) {
  uint32_t op2 = condition.codes == CODES_FCC0 ? OP2_FBPFCC : OP2_BPCC;
  branch(m, condition.test << 25 | op2 << 22 | (condition.codes & 3) << 20, to);
}

void sparc_branch_zero(Masm *m, bool if_zero, Reg value, Label to) {
  uint32_t rcond = if_zero ? RCOND_ZERO : RCOND_NOT_ZERO;
  branch(m, rcond << 25 | OP2_BPR << 22 | value << 14, to);
}

void masm_jump(Masm *m, Label label) {
  masm_fix_label(m, FIX_JUMP, label);
  sparc_emit(m, JUMP);
}

void sparc_call(Masm *m, const void *code) {
  uint32_t slot = sparc_take_slot(m, OP_CALL << 30); /* an earlier instruction, or a NOP */
  masm_fix_address(m, FIX_CALL, code);
  emit_delayed(m, OP_CALL << 30, slot);
}

void sparc_jump_and_link(Masm *m, Address destination, Reg link) {
  sparc_access(m, SPARC_jmpl, destination, link);
  m->section.next -= INSTRUCTION_BYTES;
  uint32_t jump = read_u32(m->section.next);
  emit_delayed(m, jump, sparc_take_slot(m, jump));
}

void masm_address_of_label(Masm *m, Reg to, Label label) {
  masm_fix_label(m, FIX_SETHI_OR, label);
  sethi(m, 0, to);
  sparc_immediate(m, SPARC_or, to, 0, to);
  masm_schedule_barrier(m);
}

void sparc_label_word(Masm *m, Label label) {
  masm_fix_label(m, FIX_WORD, label);
  sparc_emit(m, 0);
  masm_schedule_barrier(m);
}

static void set_bits(uint8_t *place, uint32_t bits) { write_word(place, read_u32(place) | bits); }

static void fix_jump(uint8_t *place, int64_t words) {
  if (!fits_signed(words, 22)) fatal("a method's code is too long for SPARC's branches");
  write_word(place, JUMP | low_bits(words, 22));
}

/* A branch that falls short becomes an annulling one, with a jump in its delay slot: the slot then
 * runs only if the branch is taken. */
static void fix_branch(uint8_t *place, int64_t words) {
  uint32_t instruction = read_u32(place);
  if (!fits_signed(words, distance_bits(instruction))) {
    ASSERT(read_u32(place + INSTRUCTION_BYTES) == NOP, "a branch of %ld words", words);
    set_bits(place, ANNUL | 2); /* 2 words ahead is past the slot */
    fix_jump(place + INSTRUCTION_BYTES, words - 1);
  } else if (sparc_op2(instruction) == OP2_BPR) {
    set_bits(place, low_bits(words >> 14, 2) << 20 | low_bits(words, 14));
  } else {
    set_bits(place, low_bits(words, 19));
  }
}

void target_apply_fixup(uint8_t kind, uint8_t *instruction, const uint8_t *destination) {
  int64_t words = (destination - instruction) / INSTRUCTION_BYTES;
  switch ((FixupKind)kind) {
  case FIX_BRANCH: fix_branch(instruction, words); break;
  case FIX_JUMP: fix_jump(instruction, words); break;
  case FIX_CALL: set_bits(instruction, low_bits(words, 30)); break;
  case FIX_WORD: set_bits(instruction, meta_ref(destination)); break;
  case FIX_SETHI_OR:
    set_bits(instruction, meta_ref(destination) >> LOW_BITS);
    set_bits(instruction + INSTRUCTION_BYTES, meta_ref(destination) & LOW_MASK);
    break;
  }
}
