/* The routines (jit/routines/routines.h) for ciphers, SHA and checksums, written for extensions of
 * x86-64. docs/internals/optimizer.md says why they are not a library's. */
#pragma once

#include "jit/routines/routines.h"

/* These need AES-NI, PCLMULQDQ and AVX2, which came to processors in that order. */
#define EXTENDED __attribute__((target("aes,pclmul,avx2")))

/* The two tables are indexed by TargetRoutine. */
extern const void *const checksum_routines[], *const cipher_routines[];
const void *digest_routine(TargetRoutine routine);
int32_t chacha20_blocks(const Object *state, Object *stream);
