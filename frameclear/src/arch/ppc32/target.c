#include "target.h"

#include "decode/effect.h"

enum { BL = 0x48000001, BL_DISTANCE = 0x03fffffc, BLR = 0x4e800020 };

/* Nothing is ever patched here, so this only finds the call, which follows the saving of the link
 * register. */
static uint8_t *attach(uint8_t *function, const uint8_t *hook) {
  for (uint8_t *call = function; call < function + MAX_ENTRY_BYTES; call += 4) {
    uint32_t word = load_big(call);
    if ((word & ~(uint32_t)BL_DISTANCE) == BL)
      return 4 * signed_field(word, 2, 24) == hook - call ? call + 4 : NULL;
    if (word == BLR || word >> 26 == BL >> 26) break; /* the end of a short function */
  }
  return NULL;
}

const Decoder *const frameclear_decoder = &frameclear_ppc32;
const Target frameclear_target = {.attach = attach};
