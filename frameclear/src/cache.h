/* The cache of decoded frames, which the hooks read from assembly and enter.c fills.
 *
 * A site is the hook's return address. Multiplying its low 32 bits by an odd constant permutes
 * them, so the product's top bits choose a slot and the rest identify the site within it:
 *
 *   hash = site * CACHE_MULTIPLIER      [ index: CACHE_BITS | tag                 ]
 *   slot = (hash << CACHE_BITS) + 1 + n [ tag                 | 1 + n: CACHE_BITS ]
 *
 * where n counts the 16-byte chunks to clear. A lookup subtracts (hash << CACHE_BITS) + 1 from the
 * slot, and has hit if less than CACHE_MAX_CHUNKS + 1 remains. An empty slot never hits.
 *
 * Key and value share one word, so no thread or signal handler can see half an entry, and no lock
 * or memory order is needed. The cache is private to its module, whose code spans less than 4 GiB;
 * so the low bits of a site are unique, and dlclose discards the entries along with the code. */
#ifndef FRAMECLEAR_CACHE_H
#define FRAMECLEAR_CACHE_H

#ifndef CACHE_BITS
#define CACHE_BITS 12
#endif
#define CACHE_ENTRIES (1 << CACHE_BITS)
#define CACHE_MAX_CHUNKS (CACHE_ENTRIES - 2) /* larger frames are decoded at each entry */
#define CACHE_MULTIPLIER 0x9e3779b1          /* a prime near 2^32 divided by the golden ratio */
#define CHUNK_BYTES 16

/* The bits of frameclear_mode. With none set, a hit writes to no shared memory. */
#define MODE_COUNTING 1 /* every entry goes to frameclear_enter */
#define MODE_WARMING 2  /* an entry heats its slot, and goes there when the heat wraps to zero */
#define HEAT_STEP 64    /* every 1,024 entries, which together cost about as much as a patch */

#ifndef __ASSEMBLER__
#include <stdatomic.h>
#include <stdint.h>

_Static_assert(CACHE_BITS >= 8 && CACHE_BITS <= 16, "the cache has 256 to 65,536 entries");

extern _Atomic uint32_t frameclear_cache[CACHE_ENTRIES];
extern _Atomic uint16_t frameclear_heat[CACHE_ENTRIES]; /* approximate: threads lose updates */
extern _Atomic uint8_t frameclear_mode;

/* The hook's slow path. Returns the number of chunks to clear. It preserves errno and every
 * floating-point and vector register, and is safe in a signal handler. */
uintptr_t frameclear_enter(uintptr_t site);
#endif

#endif
