/* Classes x86-64's instructions as loads, stores, branches or no-ops, for --instructions. It works
 * from their text in Intel's syntax, where the destination comes first. */
#include "jit/asm/disassembler.h"
#include "jit/asm/target.h"

/* `prefixes` has a space after each. */
static bool starts_with_any(const char *mnemonic, const char *prefixes) {
  for (size_t length = 0; *prefixes; prefixes += length + 1) {
    length = strcspn(prefixes, " ");
    if (strncmp(mnemonic, prefixes, length) == 0) return true;
  }
  return false;
}

static uint32_t operand_classes(const char *mnemonic, const char *operands) {
  const char *memory = strchr(operands, '[');
  if (!memory || starts_with_any(mnemonic, "lea nop prefetch ")) return 0;
  bool is_first = memory < strchrnul(operands, ',');
  if (!is_first || starts_with_any(mnemonic, "cmp test idiv div mul imul push call jmp "))
    return INSTRUCTION_LOAD;
  if (starts_with_any(mnemonic, "mov vmov set pop ")) return INSTRUCTION_STORE;
  return INSTRUCTION_LOAD | INSTRUCTION_STORE;
}

static uint32_t classes_of(const char *mnemonic, const char *operands) {
  uint32_t classes = operand_classes(mnemonic, operands);
  if (starts_with_any(mnemonic, "push call ")) classes |= INSTRUCTION_STORE;
  if (strcmp(mnemonic, "pop") == 0 || starts_with_any(mnemonic, "leave ret "))
    classes |= INSTRUCTION_LOAD;
  if (starts_with_any(mnemonic, "j call ret ")) classes |= INSTRUCTION_BRANCH;
  if (starts_with_any(mnemonic, "jmp ret ud2 ")) classes |= INSTRUCTION_ENDS_FLOW;
  if (starts_with_any(mnemonic, "nop ")) classes |= INSTRUCTION_NOP;
  return classes;
}

typedef struct Classification {
  ClassVisitor *visit;
  void *context;
} Classification;

static bool classify(const MachineInstruction *instruction, void *context) {
  const Classification *c = context;
  return c->visit(classes_of(instruction->mnemonic, instruction->operands), c->context);
}

void target_classify(const uint8_t *code, uint32_t size_bytes, ClassVisitor *visit, void *context) {
  disassemble(code, size_bytes, classify, &(Classification){visit, context});
}
