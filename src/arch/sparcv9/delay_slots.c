/* Fills SPARC's delay slots. One of the last few instructions moves behind the branch, if nothing
 * that it passes depends on it. It still runs once either way, so nothing is annulled.
 *
 * Nothing moves across masm_schedule_barrier. There is one wherever a position is taken, as for a
 * label or a site, and after an access that may fault or that another thread may see. */
#include "arch/sparcv9/assembler.h"
#include "base/bytes.h"

enum { MOST_PASSED = 4 };

/* What an instruction can read or write: a general register, by its bit, or one of these. */
#define CODES ((uint64_t)1 << 32)
#define FLOATS ((uint64_t)1 << 33)
#define FRAME ((uint64_t)1 << 34)
#define EVERYTHING (~(uint64_t)0)

typedef struct Effects {
  uint64_t reads, writes;
  bool can_move;
} Effects;

static uint64_t register_at(uint32_t instruction, uint32_t shift) {
  return reg_bit(instruction >> shift & 31) & ~reg_bit(ZERO);
}

static uint64_t rd_of(uint32_t instruction) { return register_at(instruction, 25); }
static uint64_t rs1_of(uint32_t instruction) { return register_at(instruction, 14); }

static uint64_t sources_of(uint32_t instruction) {
  return rs1_of(instruction) | (instruction & IMMEDIATE ? 0 : register_at(instruction, 0));
}

static Effects format_2_effects(uint32_t instruction) {
  switch (sparc_op2(instruction)) {
  case OP2_SETHI: return (Effects){0, rd_of(instruction), instruction != NOP};
  case OP2_BPR: return (Effects){rs1_of(instruction), 0, false};
  case OP2_BPCC:
  case OP2_FBPFCC: return (Effects){CODES, 0, false};
  default: return (Effects){EVERYTHING, EVERYTHING, false};
  }
}

static Effects computing_effects(uint32_t instruction) {
  Effects effects = {sources_of(instruction), rd_of(instruction), true};
  /* What lies below the stack pointer may be overwritten at any moment. */
  if (effects.writes == reg_bit(SP)) effects.writes |= FRAME;
  switch (instruction & MEMORY(0x3f)) {
  case SPARC_andcc:
  case SPARC_subcc: return (Effects){effects.reads, effects.writes | CODES, false};
  case SPARC_jmpl:
  case SPARC_add:
  case SPARC_sub:
  case SPARC_mulx:
  case SPARC_and:
  case SPARC_or:
  case SPARC_xor:
  case SPARC_sll:
  case SPARC_srl:
  case SPARC_sra: return effects;
  case SPARC_fmovs &MEMORY(0x3f): return (Effects){FLOATS, FLOATS, true}; /* and all its kin */
  case SPARC_fcmps &MEMORY(0x3f): return (Effects){FLOATS, CODES, false};
  default: return (Effects){EVERYTHING, EVERYTHING, false};
  }
}

static Effects access_effects(uint32_t instruction) {
  if (sparc_has_opcode(instruction, SPARC_cas) || sparc_has_opcode(instruction, SPARC_casx))
    return (Effects){EVERYTHING, EVERYTHING, false};
  bool is_floating = instruction >> 24 & 1;
  uint64_t value = is_floating ? FLOATS : rd_of(instruction);
  uint64_t memory = rs1_of(instruction) & (reg_bit(SP) | reg_bit(FP)) ? FRAME : 0;
  uint64_t address = sources_of(instruction);
  return sparc_is_store(instruction) ? (Effects){address | value, memory, memory != 0}
                                     : (Effects){address | memory, value, memory != 0};
}

static Effects effects_of(uint32_t instruction) {
  switch (instruction >> 30) {
  case OP_BRANCH: return format_2_effects(instruction);
  case OP_CALL: return (Effects){0, reg_bit(LINK), false};
  case OP_ALU: return computing_effects(instruction);
  default: return access_effects(instruction);
  }
}

static bool can_swap(Effects first, Effects second) {
  return !(first.writes & (second.reads | second.writes)) && !(first.reads & second.writes);
}

uint32_t sparc_take_slot(Masm *m, uint32_t transfer) {
  Section *section = &m->section;
  const uint8_t *barrier = section->start + m->barrier_offsets[m->is_cold];
  Effects passed = effects_of(transfer);
  uint8_t *place = section->next;
  for (uint32_t count = 0; count <= MOST_PASSED && place > barrier; count++) {
    place -= INSTRUCTION_BYTES;
    uint32_t instruction = read_u32(place);
    Effects effects = effects_of(instruction);
    if (effects.can_move && can_swap(effects, passed)) {
      section->next -= INSTRUCTION_BYTES;
      memmove(place, place + INSTRUCTION_BYTES, (size_t)(section->next - place));
      return instruction;
    }
    passed.reads |= effects.reads;
    passed.writes |= effects.writes;
  }
  return NOP;
}
