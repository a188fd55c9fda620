/* The routines (jit/routines/routines.h) for ciphers, SHA, checksums, Base64 and sorting, written
 * for extensions of x86-64. docs/internals/optimizer.md says why they are not a library's. */
#pragma once

#include "jit/routines/routines.h"

/* These need AES-NI, PCLMULQDQ and AVX2, which came to processors in that order. */
#define EXTENDED __attribute__((target("aes,pclmul,avx2")))

/* The two tables are indexed by TargetRoutine. */
extern const void *const checksum_routines[], *const cipher_routines[];
const void *digest_routine(TargetRoutine routine);
int32_t chacha20_blocks(const Object *state, Object *stream);

typedef int32_t Base64Routine(const Object *self, const Object *source, int32_t start, int32_t end,
                              Object *destination, int32_t offset, int32_t is_url);
Base64Routine base64_encode, base64_decode;

int32_t sort_short_range(Object *array, int32_t low, int32_t high);
/* Takes the indexes of two pivots, or the same one twice. Stores the two results of the JDK's
 * `partition` in `bounds`, an int[2]. */
int32_t partition_range(Object *array, int32_t low, int32_t high, int32_t first_pivot,
                        int32_t second_pivot, Object *bounds);
