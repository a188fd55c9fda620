#include "target.h"

#include "arch/padding.h"

enum { NOP = 0x01000000 };

static bool assemble(uint32_t call[MAX_PADDING_WORDS], uintptr_t address) {
  intptr_t distance = (intptr_t)((uintptr_t)frameclear_hook - (address + 4));
  call[0] = 0x8210000f;                           /* mov %o7, %g1 */
  call[1] = 0x40000000 | (uint32_t)distance >> 2; /* call frameclear_hook */
  call[2] = NOP;
  return distance == (int32_t)distance;
}

static void install(void) {
  frameclear_fill_padding(&(Padding){.words = 3, .nop = NOP, .assemble = assemble});
}

const Target frameclear_target = {.decoder = &frameclear_sparcv9, .install = install};
