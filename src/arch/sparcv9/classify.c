/* Classes SPARC's instructions as loads, stores, branches or no-ops, for --instructions. A delay
 * slot runs with its branch, so after a jump it is the slot that leaves. The only annulling branch
 * in code that has yet to be placed is `ba,a`, whose slot never runs. */
#include "arch/sparcv9/assembler.h"
#include "base/bytes.h"

static uint32_t access_classes(uint32_t instruction) {
  if (sparc_has_opcode(instruction, SPARC_cas) || sparc_has_opcode(instruction, SPARC_casx))
    return INSTRUCTION_LOAD | INSTRUCTION_STORE;
  return sparc_is_store(instruction) ? INSTRUCTION_STORE : INSTRUCTION_LOAD;
}

static uint32_t format_2_classes(uint32_t instruction) {
  switch (sparc_op2(instruction)) {
  case OP2_SETHI: return instruction == NOP ? INSTRUCTION_NOP : 0;
  case OP2_ILLTRAP: return INSTRUCTION_ENDS_FLOW;
  case OP2_BICC: return INSTRUCTION_BRANCH | INSTRUCTION_ENDS_FLOW;
  default: return INSTRUCTION_BRANCH;
  }
}

static uint32_t classes_of(uint32_t instruction) {
  switch (instruction >> 30) {
  case OP_BRANCH: return format_2_classes(instruction);
  case OP_CALL: return INSTRUCTION_BRANCH;
  case OP_ALU: return sparc_has_opcode(instruction, SPARC_jmpl) ? INSTRUCTION_BRANCH : 0;
  default: return access_classes(instruction);
  }
}

void target_classify(const uint8_t *code, uint32_t size_bytes, ClassVisitor *visit, void *context) {
  bool follows_jump = false;
  for (uint32_t offset = 0; offset < size_bytes; offset += INSTRUCTION_BYTES) {
    uint32_t instruction = read_u32(code + offset);
    if (!visit(classes_of(instruction) | (follows_jump ? INSTRUCTION_ENDS_FLOW : 0), context))
      return;
    follows_jump = sparc_has_opcode(instruction, SPARC_jmpl) && (instruction >> 25 & 31) == ZERO;
  }
}
