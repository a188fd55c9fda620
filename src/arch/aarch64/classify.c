/* Classes AArch64's instructions as loads, stores, branches or no-ops, for --instructions. */
#include "arch/aarch64/assembler.h"

typedef struct Group {
  uint32_t mask, bits, classes;
} Group;

/* An instruction is in the first group whose bits it has. */
static const Group groups[] = {
    {0xffffffff, 0xd503201f, INSTRUCTION_NOP},
    {0xffff0000, 0x00000000, INSTRUCTION_ENDS_FLOW},                      /* udf */
    {0xfc000000, 0x14000000, INSTRUCTION_BRANCH | INSTRUCTION_ENDS_FLOW}, /* b */
    {0xffbffc1f, 0xd61f0000, INSTRUCTION_BRANCH | INSTRUCTION_ENDS_FLOW}, /* br, ret */
    {0xfc000000, 0x94000000, INSTRUCTION_BRANCH},                         /* bl */
    {0xfffffc1f, 0xd63f0000, INSTRUCTION_BRANCH},                         /* blr */
    {0xff000000, 0x54000000, INSTRUCTION_BRANCH},                         /* b.cond */
    {0x7e000000, 0x34000000, INSTRUCTION_BRANCH},                         /* cbz, cbnz */
    {0x3fa00000, 0x08a00000, INSTRUCTION_LOAD | INSTRUCTION_STORE},       /* cas */
    {0x3f200c00, 0x38200000, INSTRUCTION_LOAD | INSTRUCTION_STORE},       /* ldadd, swp */
    {0x0a400000, 0x08400000, INSTRUCTION_LOAD},
    {0x0a400000, 0x08000000, INSTRUCTION_STORE},
};

static uint32_t classes_of(uint32_t word) {
  for (size_t i = 0; i < COUNT_OF(groups); i++) {
    if ((word & groups[i].mask) == groups[i].bits) return groups[i].classes;
  }
  return 0;
}

void target_classify(const uint8_t *code, uint32_t size_bytes, ClassVisitor *visit, void *context) {
  for (uint32_t offset = 0; offset < size_bytes; offset += INSTRUCTION_BYTES) {
    uint32_t word = 0;
    memcpy(&word, code + offset, sizeof word);
    if (!visit(classes_of(word), context)) return;
  }
}
