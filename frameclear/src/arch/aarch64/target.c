#include "target.h"

#include "arch/padding.h"

enum { BL_REACH_BYTES = 1 << 27 };

static bool assemble(uint32_t call[MAX_PADDING_WORDS], uintptr_t address) {
  uintptr_t distance = (uintptr_t)frameclear_hook - (address + 4);
  call[0] = 0xaa1e03e9;                                         /* mov x9, x30 */
  call[1] = 0x94000000 | (uint32_t)(distance / 4 & 0x03ffffff); /* bl frameclear_hook */
  return distance + BL_REACH_BYTES < 2 * (uintptr_t)BL_REACH_BYTES;
}

static void install(void) {
  frameclear_fill_padding(&(Padding){.words = 2, .nop = 0xd503201f, .assemble = assemble});
}

const Target frameclear_target = {.decoder = &frameclear_aarch64, .install = install};
