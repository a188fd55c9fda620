#include "support.h"

#include <stdlib.h>

FILE *nowhere;

int LLVMFuzzerInitialize(UNUSED int *argc, UNUSED char ***argv) {
  address_space_reserve(0, 0);
  nowhere = fopen("/dev/null", "w");
  return 0;
}

void resolve_all_maps(const RefMaps *maps, const Bytecode *code) {
  /* Of exactly the sizes promised, and on the C heap, where ASan guards their ends. */
  uint32_t *jsr_bcis = checked_calloc(MAX(refmap_subroutine_count(maps), 1U), sizeof *jsr_bcis);
  uint64_t *bits =
      checked_calloc(MAX(align_up(code->max_locals + code->max_stack, 64) / 64, 1U), sizeof *bits);
  for (uint32_t bci = 0; bci < code->length; bci++) {
    if (refmap_stack_depth(maps, (Bci){bci}) >= 0 && opcode_flags(code->bytes[bci]) & OPCODE_JSR) {
      jsr_bcis[refmap_subroutine_index(maps, (Bci){branch_target(code->bytes, bci)})] = bci;
    }
  }
  for (uint32_t bci = 0; bci < code->length; bci++) {
    if (refmap_stack_depth(maps, (Bci){bci}) >= 0) refmap_resolve(maps, (Bci){bci}, jsr_bcis, bits);
  }
  free(bits);
  free(jsr_bcis);
}
