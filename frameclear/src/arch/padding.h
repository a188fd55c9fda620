/* AArch64 and SPARC have no compiler option that calls a hook before the prologue. There,
 * -fpatchable-function-entry pads each entry with no-ops, of which the first two are filled in:
 *
 *   word 0   copies the return address to a temporary register
 *   word 1   calls the hook or a stub, or stays a no-op if there is nothing to clear
 *
 * Going between attached and patched changes only word 1, which other threads can bear.
 *
 * The stubs are one ladder of stores, with a rung for each chunk, that is entered part of the way.
 */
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

/* The target defines this, and takes the functions for its Target. */
extern const Padding frameclear_padding;

void frameclear_padding_install(void);
uint8_t *frameclear_padding_attach(uint8_t *function, const uint8_t *hook);
void frameclear_padding_each_function(void (*visit)(uint8_t *function));
void frameclear_padding_specialize(uint8_t *site, const uint8_t *hook, Frame frame);

#endif
