/* The leaves (jit/routines/routines.h) that are written for extensions of x86-64. */
#pragma once

#include "jit/routines/routines.h"

/* These need AES-NI, PCLMULQDQ and AVX2, which came to processors in that order. */
#define EXTENDED __attribute__((target("aes,pclmul,avx2")))

/* The two tables are indexed by TargetRoutine. */
extern const void *const checksum_routines[], *const cipher_routines[];
const void *digest_routine(TargetRoutine routine);
