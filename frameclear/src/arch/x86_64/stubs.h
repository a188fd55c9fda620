/* The stubs that a patched function calls in place of the hook. They are assembled into the
 * library, so patching needs no executable memory of its own.
 *
 * frameclear_stubs[pushed][chunks] is the offset from frameclear_hook of an unrolled stub that
 * clears `chunks` chunks but for the first `pushed`, which the prologue fills with registers
 * anyway. frameclear_loop_stubs[chunks] is the same for larger frames. */
#ifndef FRAMECLEAR_STUBS_H
#define FRAMECLEAR_STUBS_H

#define STUB_MAX_PUSHED 2 /* the call and five pushes fill two chunks; a sixth starts the third */
#define STUB_MAX_UNROLLED 16
#define STUB_MAX_CHUNKS 256

#ifndef __ASSEMBLER__
#include <stdint.h>

extern const uint16_t frameclear_stubs[STUB_MAX_PUSHED + 1][STUB_MAX_UNROLLED + 1];
extern const uint16_t frameclear_loop_stubs[STUB_MAX_CHUNKS + 1];
#endif

#endif
