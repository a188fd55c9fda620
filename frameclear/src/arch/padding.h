/* AArch64 and SPARC have no compiler option that calls a hook before the prologue. There,
 * -fpatchable-function-entry pads each entry with no-ops, of which the first two are filled in:
 *
 *   word 0   copies the return address to a temporary register
 *   word 1   calls the hook or a stub, or stays a no-op if there is nothing to clear
 *
 * Going between attached and patched changes only word 1, which other threads can bear.
 *
 * The stubs are one ladder of stores, a rung for each chunk, that is entered part of the way. */
#ifndef FRAMECLEAR_PADDING_H
#define FRAMECLEAR_PADDING_H

#include "target.h"

typedef struct {
  unsigned words;
  uint32_t nop, save_link;
  uint32_t landing_pad; /* an instruction that may come before the padding, or 0 */
  uint32_t call;        /* with a distance of 0 */
  unsigned call_bits;   /* its low bits, which hold the distance in words */
  unsigned rungs, rung_bytes;
} Padding;

/* The target defines this, from which padding.c makes its Target. */
extern const Padding frameclear_padding;

#endif
