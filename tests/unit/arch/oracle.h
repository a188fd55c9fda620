/* Checks a target's encodings against binutils. A test emits instructions and says in assembly what
 * each should be. Our bytes and the assembler's are then both disassembled, and must read the same,
 * so either may choose among equivalent encodings.
 *
 *   x86_push(&oracle->masm, RBX);
 *   oracle_expect(oracle, "push rbx");
 *
 * A target's tests are in TARGET_NAME_test.c, which is linked with that back end. */
#pragma once

#include "jit/asm/buffer.h"

#include <stdio.h>

typedef struct Binutils {
  const char *triple; /* the prefix of the tools' names */
  const char *as_options;
  const char *objdump_options;
} Binutils;

typedef struct Oracle {
  Masm masm;
  Arena arena;
  FILE *expected;
  char folder[32];
} Oracle;

/* cmocka fixtures, whose state is an Oracle. */
int oracle_set_up(void **state);
int oracle_tear_down(void **state);

/* Adds a line of assembly. */
void oracle_expect(Oracle *oracle, const char *format, ...) PRINTF_LIKE(2, 3);
/* Fails the test at the first instruction that differs. A branch's destination reads the same only
 * if all before it is of the same length. */
void oracle_check(Oracle *oracle, const Binutils *binutils);
