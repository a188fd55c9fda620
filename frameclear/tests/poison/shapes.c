#include "poison.h"

#include <alloca.h>
#include <stdarg.h>

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

/* Looks at an array, and at all the frame around it. */
#define INSPECT(array) (inspect(array, sizeof(array)), inspect_frame(__builtin_dwarf_cfa()))

/* Looks without a call, so that a leaf stays one. The asm says that the array has been written. */
#define INSPECT_IN_LEAF(array)                                   \
  do {                                                           \
    __asm__ volatile("" : "=m"(array));                          \
    for (size_t i = 0; i < sizeof(array) / sizeof *(array); i++) \
      poisoned_words += (array)[i] == POISON;                    \
    inspections++;                                               \
  } while (0)

#define FRAME_OF(name, words, alignment)                                 \
  APART static long name(long seed) {                                    \
    _Alignas(alignment) volatile uint32_t array[words];                  \
    INSPECT(array);                                                      \
    return opaque((long)(uintptr_t)array) % (alignment) == 0 ? seed : 0; \
  }

#define LEAF_OF(name, words, alignment)                 \
  APART static long name(long seed) {                   \
    _Alignas(alignment) volatile uint32_t array[words]; \
    INSPECT_IN_LEAF(array);                             \
    return seed;                                        \
  }

/* Sizes on both sides of each limit: of the stubs, the cache and the instructions' immediates. */
#define SIZED_SHAPES(X)                     \
  X(FRAME_OF, one_word, 1, 4)               \
  X(FRAME_OF, bytes_40, 10, 4)              \
  X(FRAME_OF, bytes_100, 25, 4)             \
  X(FRAME_OF, bytes_200, 50, 4)             \
  X(FRAME_OF, bytes_300, 75, 4)             \
  X(FRAME_OF, bytes_1000, 250, 4)           \
  X(FRAME_OF, bytes_4000, 1000, 4)          \
  X(FRAME_OF, bytes_6000, 1500, 4)          \
  X(FRAME_OF, bytes_40000, 10000, 4)        \
  X(FRAME_OF, bytes_70000, 17500, 4)        \
  X(FRAME_OF, bytes_1200000, 300000, 4)     \
  X(FRAME_OF, aligned_32, 9, 32)            \
  X(FRAME_OF, aligned_256, 70, 256)         \
  X(FRAME_OF, aligned_4096, 70, 4096)       \
  X(FRAME_OF, aligned_65536, 70, 65536)     \
  X(FRAME_OF, aligned_and_large, 30000, 64) \
  X(LEAF_OF, leaf_8, 2, 4)                  \
  X(LEAF_OF, leaf_100, 25, 4)               \
  X(LEAF_OF, leaf_200, 50, 4)               \
  X(LEAF_OF, leaf_50000, 12500, 4)          \
  X(LEAF_OF, leaf_aligned, 16, 64)

#define X(DEFINE, name, words, alignment) DEFINE(name, words, alignment)
SIZED_SHAPES(X)
#undef X

APART static long shrink_wrapped(long seed) {
  if (__builtin_expect(seed < 0, 1)) return 0;
  volatile uint32_t array[40];
  INSPECT(array);
  return seed;
}

APART static long behind_a_loop(long seed) {
  for (volatile long *count = &inspections; __builtin_expect(*count < 0, 1);) ++*count;
  if (seed == -1) return opaque(seed);
  volatile uint32_t array[60];
  INSPECT(array);
  return seed;
}

__attribute__((cold)) APART static long rarely(long value) { return opaque(value); }

APART static long in_cold_part(long seed) {
  if (seed < 0) return one_word(seed);
  volatile uint32_t array[90];
  rarely(seed);
  INSPECT(array);
  return seed;
}

APART static long dispatch(long choice, long seed) {
  switch (choice) {
  case 0: return seed * 3;
  case 1: return seed ^ 77;
  case 2: return opaque(seed);
  case 3: return seed >> 2;
  case 4: {
    volatile uint32_t array[80];
    INSPECT(array);
    return seed;
  }
  case 5: return -seed;
  case 6: return seed + 9;
  case 7: return seed * seed;
  default: return one_word(seed);
  }
}

static long behind_a_switch(long seed) { return dispatch(opaque(4), seed); }

static long (*volatile next_function)(long) = bytes_100;
APART static long tail_call(long seed) { return next_function(seed); }

/* Keeps values in every register that calls preserve, across calls of other shapes. */
APART static long many_registers(long seed) {
  long a = opaque(1), b = opaque(2), c = opaque(3), d = opaque(4), e = opaque(5), f = opaque(6);
  long g = opaque(7), h = opaque(8), i = opaque(9), j = opaque(10), k = opaque(11), l = opaque(12);
  double x = (double)opaque(13), y = (double)opaque(14);
  volatile uint32_t array[3];
  INSPECT(array);
  long result = bytes_300(leaf_100(seed));
  bool whole = a == 1 && b == 2 && c == 3 && d == 4 && e == 5 && f == 6 && g == 7 && h == 8 &&
               i == 9 && j == 10 && k == 11 && l == 12 && x == 13 && y == 14;
  return whole ? result : 0;
}

APART static bool take_integers(long a, long b, long c, long d, long e, long f, long g, long h,
                                long i, long long j) {
  volatile uint32_t array[200];
  INSPECT(array);
  return a == 1 && b == 2 && c == 3 && d == 4 && e == 5 && f == 6 && g == 7 && h == 8 && i == 9 &&
         j == 1LL << 40;
}

static long integers(long seed) {
  return take_integers(1, 2, 3, 4, 5, 6, 7, 8, 9, 1LL << 40) ? seed : 0;
}

APART static double take_floats(double a, float b, double c, double d, double e, double f, double g,
                                double h, double i, long double j) {
  volatile uint32_t array[200];
  INSPECT(array);
  bool whole = a == 1.5 && b == 2.5F && c == 3.5 && d == 4.5 && e == 5.5 && f == 6.5 && g == 7.5 &&
               h == 8.5 && i == 9.5 && j == 10.5L;
  return whole ? a + i : 0;
}

static long floats(long seed) {
  return take_floats(1.5, 2.5F, 3.5, 4.5, 5.5, 6.5, 7.5, 8.5, 9.5, 10.5L) == 11 ? seed : 0;
}

APART static bool take_pairs(int count, ...) {
  volatile uint32_t array[20];
  INSPECT(array);
  va_list arguments;
  va_start(arguments, count);
  bool whole = true;
  for (int i = 1; i <= count; i++) {
    whole &= va_arg(arguments, int) == i;
    whole &= va_arg(arguments, double) == i + 0.5;
  }
  va_end(arguments);
  return whole;
}

static long variadic(long seed) {
  bool whole =
      take_pairs(9, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 5.5, 6, 6.5, 7, 7.5, 8, 8.5, 9, 9.5);
  return whole && take_pairs(0) ? seed : 0;
}

typedef struct {
  long fields[9];
} Large;

APART static Large reverse(Large in) {
  volatile uint32_t array[20];
  INSPECT(array);
  Large out;
  for (int i = 0; i < 9; i++) out.fields[i] = in.fields[8 - i];
  return out;
}

static long structures(long seed) {
  Large out = reverse((Large){{seed, 1, 2, 3, 4, 5, 6, 7, 8}});
  return out.fields[0] == 8 && out.fields[4] == 4 ? out.fields[8] : 0;
}

/* The fixed part of the frame is cleared, though not what alloca adds. */
APART static long with_alloca(long seed) {
  volatile uint32_t array[50];
  volatile char *more = alloca((size_t)opaque(300));
  more[299] = 1;
  inspect(array, sizeof array);
  return seed * more[299];
}

/* Each level dirties its frame for the second descent. */
APART static long descend(long depth) {
  volatile uint32_t array[12];
  inspect(array, sizeof array);
  for (int i = 0; i < 12; i++) array[i] = POISON;
  return depth == 0 ? 0 : opaque(descend(depth - 1)) + 1;
}

static long recursive(long seed) { return descend(40) + descend(40) == 80 ? seed : 0; }

/* Vectors fill their registers; on x86-64 with AVX, beyond the low 128 bits. */
#if defined(__AVX__)
typedef int32_t Vector __attribute__((vector_size(32)));
#elif defined(__x86_64__) || defined(__aarch64__)
typedef int32_t Vector __attribute__((vector_size(16)));
#else
typedef int32_t Vector __attribute__((vector_size(8)));
#endif
enum { LANES = sizeof(Vector) / sizeof(int32_t) };

APART static Vector add_vectors(Vector a, Vector b) {
  volatile uint32_t array[100];
  INSPECT(array);
  return a + b;
}

static long vectors(long seed) {
  Vector a = {0};
  for (int i = 0; i < LANES; i++) a[i] = i + 1;
  Vector sum = add_vectors(a, a * 10);
  for (int i = 0; i < LANES; i++)
    if (sum[i] != 11 * (i + 1)) return 0;
  return seed;
}

/* A nested function gets the static chain in a register of its own. Clang has none. */
#ifndef __clang__
static long nested(long seed) {
  APART long inner(void) {
    volatile uint32_t array[30];
    INSPECT(array);
    return seed;
  }
  return opaque(inner());
}
#endif

FRAMECLEAR_EXEMPT APART static long exempt(long seed) {
  volatile uint32_t array[250];
  inspect(array, sizeof array);
  return seed;
}

#define SHAPE(name) {#name, name},
#define X(DEFINE, name, words, alignment) SHAPE(name)
/* clang-format off */
const Shape shapes[] = {
  SIZED_SHAPES(X)
  SHAPE(shrink_wrapped) SHAPE(behind_a_loop) SHAPE(in_cold_part) SHAPE(behind_a_switch)
  SHAPE(tail_call) SHAPE(many_registers) SHAPE(integers) SHAPE(floats) SHAPE(variadic)
  SHAPE(structures) SHAPE(with_alloca) SHAPE(recursive) SHAPE(vectors)
#ifndef __clang__
  SHAPE(nested)
#endif
  {NULL, NULL}};
/* clang-format on */
const Shape exempt_shape = {"exempt", exempt};

FrameclearStats shapes_stats(void) { return frameclear_stats(); }
