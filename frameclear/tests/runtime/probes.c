#include "probes.h"

#ifndef EXTRA_WORDS
#define EXTRA_WORDS 0
#endif

/* Dirt is handled a byte at a time, so that no saved register or signal frame holds a word of it.
 */
enum { DIRT = 0xd1, WORD_BYTES = sizeof(unsigned) };

static bool is_clean_then_dirty(volatile unsigned *words, int count) {
  bool is_clean = true;
  for (int i = 0; i < count; i++) {
    volatile unsigned char *bytes = (volatile unsigned char *)&words[i];
    int dirty_bytes = 0;
    for (int j = 0; j < WORD_BYTES; j++) {
      dirty_bytes += bytes[j] == DIRT;
      bytes[j] = DIRT;
    }
    is_clean &= dirty_bytes < WORD_BYTES;
  }
  return is_clean;
}

static bool (*volatile checker)(volatile unsigned *, int) = is_clean_then_dirty;

#define PROBE(n)                                                                          \
  static bool probe_##n(long integer, double real) {                                      \
    volatile unsigned words[1 + (n) % 97 + EXTRA_WORDS];                                  \
    return checker(words, sizeof words / sizeof *words) && integer == (n) && real == (n); \
  }
#define NAME(n) probe_##n,

/* The probes are numbered in octal. */
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define SIXTY_FOUR(X, n) \
  EIGHT(X, n##0)         \
  EIGHT(X, n##1)         \
  EIGHT(X, n##2) EIGHT(X, n##3) EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
#define ALL(X) SIXTY_FOUR(X, 00) SIXTY_FOUR(X, 01) SIXTY_FOUR(X, 02) SIXTY_FOUR(X, 03)

ALL(PROBE)
static bool (*const volatile probes[PROBE_COUNT])(long, double) = {ALL(NAME)};

bool run_probes(void) {
  bool passed = true;
  for (int i = 0; i < PROBE_COUNT; i++) passed &= probes[i](i, i);
  return passed;
}

FrameclearStats probe_stats(void) { return frameclear_stats(); }
