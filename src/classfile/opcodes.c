/* The table of opcodes, and the check that an instruction is well formed. */
#include "classfile/opcodes.h"

/* The flags as the list BYTECODES spells them. READS and WRITES are of a local variable. */
enum {
  BRANCHES = OPCODE_BRANCHES,
  SWITCHES = OPCODE_SWITCHES,
  ENDS_FLOW = OPCODE_ENDS_FLOW,
  THROWS = OPCODE_THROWS,
  RETURNS = OPCODE_RETURNS,
  INVOKES = OPCODE_INVOKES,
  JSR = OPCODE_JSR,
  READS = OPCODE_READS,
  WRITES = OPCODE_WRITES,
  POOL = OPCODE_POOL,
  VARIES = OPCODE_VARIES,
  SHUFFLES = OPCODE_SHUFFLES,
};

const OpcodeInfo opcode_table[256] = {
#define X(name, length, pops, pushes, flags) \
  {flags, length, sizeof(pops) - 1, sizeof(pushes) - 1, pops, pushes},
    BYTECODES(X)
#undef X
};

/* Arrays, since pointers would cost a relocation each at start-up. */
static const char names[OPCODE_COUNT][sizeof "invokeinterface"] = {
#define X(name, length, pops, pushes, flags) #name,
    BYTECODES(X)
#undef X
};

const char *opcode_name(Opcode opcode) {
  return (uint32_t)opcode < OPCODE_COUNT ? names[opcode] : "illegal";
}

static bool can_widen(uint8_t opcode) {
  return opcode_flags(opcode) & (READS | WRITES) && opcode_table[opcode].length > 1;
}

static bool switch_fits(const uint8_t *code, uint32_t code_length, uint32_t bci) {
  bool is_table = code[bci] == OP_tableswitch;
  uint32_t header = (uint32_t)align_up(bci + 1, 4);
  uint32_t first_case = header + (is_table ? 12 : 8);
  if (first_case > code_length) return false;
  int64_t count = read_s32(code + header + 4);
  if (is_table) count = read_s32(code + header + 8) - count + 1;
  return count >= is_table && count * (is_table ? 4 : 8) <= code_length - first_case;
}

bool instruction_fits(const uint8_t *code, uint32_t code_length, uint32_t bci) {
  uint8_t opcode = code[bci];
  if (opcode >= OPCODE_COUNT) return false;
  if (opcode_flags(opcode) & SWITCHES) return switch_fits(code, code_length, bci);
  if (opcode == OP_wide && (bci + 1 == code_length || !can_widen(code[bci + 1]))) return false;
  return instruction_length(code, bci) <= code_length - bci;
}
