/* The leaves (jit/routines/routines.h) that are written for extensions of x86-64. */
#pragma once

#include "jit/routines/routines.h"

/* These need AES-NI, PCLMULQDQ and AVX2, which came to processors in that order. */
#define EXTENDED __attribute__((target("aes,pclmul,avx2")))

extern const Leaf cipher_leaves[], checksum_leaves[], digest_leaves[], vector_digest_leaves[];
