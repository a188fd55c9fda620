/* Java's floating-point arithmetic, where the function of C differs from it or is too slow. Both
 * compilers and the natives use these, so that every tier gets the same bits. */
#pragma once

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* Math's sin, cos, tan, exp, log and pow are libm's functions in every tier, so that all get the
 * same bits. Math asks only for an error below one ulp, which glibc meets, several times faster
 * than StrictMath. */

/* Past this, glibc reduces a double angle with too few bits, and near a multiple of pi/2 can be
 * hundreds of ulps off. Its functions of long doubles reduce exactly. */
#define LARGEST_QUICK_ANGLE 1e8

#define X(name)                                                          \
  static inline double java_##name(double x) {                           \
    return fabs(x) > LARGEST_QUICK_ANGLE ? (double)name##l(x) : name(x); \
  }
X(sin)
X(cos)
X(tan)
#undef X

static inline double java_exp(double x) { return exp(x); }
static inline double java_log(double x) { return log(x); }

/* A product of two floats is exact as a double, and so is one of a float and an exponent. */
#define HEAD(constant) ((double)(float)(constant))
#define TAIL(constant) ((double)((constant)-HEAD(constant)))

/* glibc's can be 1.6 ulps off near 1. Here x is (1 + f) * 2^exponent, and log(1 + f) is the series
 * of 2 atanh(s). The leading terms are multiplied and added without rounding. */
static inline double java_log10(double x) {
  if (!(x >= DBL_MIN && x <= DBL_MAX)) return log10(x);
  union {
    double value;
    int64_t bits;
  } scaled = {x}, least = {M_SQRT1_2};
  int64_t exponent = (scaled.bits - least.bits) >> (DBL_MANT_DIG - 1);
  scaled.bits -= exponent * (INT64_C(1) << (DBL_MANT_DIG - 1));
  double f = scaled.value - 1, half_square = f * f / 2, s = f / (2 + f), z = s * s, w = z * z;
  double series = z * (2. / 3 + w * (2. / 7 + w * (2. / 11 + w * (2. / 15 + w * (2. / 19))))) +
                  w * (2. / 5 + w * (2. / 9 + w * (2. / 13 + w * (2. / 17 + w * (2. / 21)))));
  double head = HEAD(f - half_square), tail = f - head - half_square + s * (half_square + series);
  double whole = (double)exponent * HEAD(M_LN2l * M_LOG10El), part = head * HEAD(M_LOG10El);
  double sum = whole + part, rest = (double)exponent * TAIL(M_LN2l * M_LOG10El);
  return sum + (whole - sum + part + (rest + head * TAIL(M_LOG10El) + tail * M_LOG10E));
}

#undef HEAD
#undef TAIL

/* glibc's is as slow as StrictMath's. Math allows an error of 2.5 ulps. Below 1, where the formula
 * with exp would cancel, this is Lambert's continued fraction as far as the term 19, written as a
 * correction to x. */
static inline double java_tanh(double x) {
  double size = fabs(x), z = x * x;
  if (size >= 1) return copysign(1 - 2 / (exp(2 * size) + 1), x);
  double above = 218243025 + z * (16081065 + z * (289575 + z * (1430 + z)));
  double below = 654729075 + z * (310134825 + z * (18918900 + z * (315315 + z * (1485 + z))));
  return copysign(size - size * z * above / below, x);
}

/* Unlike C, Java has no value for 1 or -1 to a power that is not finite. Squares and square
 * roots are correctly rounded, as on the stock JVM. */
static inline double java_power(double x, double y) {
  if (y == 2) return x * x;
  if (y == 0.5 && x > 0) return sqrt(x);
  return fabs(x) == 1 && !isfinite(y) ? NAN : pow(x, y);
}

/* A normal double's magnitude is its significand, times two to the power of its exponent. */
typedef struct Unpacked {
  uint64_t significand;
  int exponent;
} Unpacked;

enum { FRACTION_BITS = 52, EXPONENT_BIAS = 1023 };

static inline Unpacked unpack_normal(double x) {
  uint64_t bits = 0, one = (uint64_t)1 << FRACTION_BITS;
  __builtin_memcpy(&bits, &x, sizeof bits);
  int biased = (int)(bits >> FRACTION_BITS) & (2 * EXPONENT_BIAS + 1);
  return (Unpacked){(bits & (one - 1)) | one, biased - EXPONENT_BIAS - FRACTION_BITS};
}

static inline double two_to_the(int exponent) {
  uint64_t bits = (uint64_t)(exponent + EXPONENT_BIAS) << FRACTION_BITS;
  double power = 0;
  __builtin_memcpy(&power, &bits, sizeof power);
  return power;
}

/* `|x| % |y|` by long division of the significands, 64 bits a step. Both are finite, x is not the
 * smaller, and y is far from subnormal, so that scaling the result is exact. */
static inline double remainder_of_magnitudes(double x, double y) {
  Unpacked dividend = unpack_normal(x), divisor = unpack_normal(y);
  int left = dividend.exponent - divisor.exponent, first_step = left % 64;
  uint64_t rest =
      (uint64_t)(((unsigned __int128)dividend.significand << first_step) % divisor.significand);
  for (left -= first_step; left > 0; left -= 64)
    rest = (uint64_t)(((unsigned __int128)rest << 64) % divisor.significand);
  return (double)(int64_t)rest * two_to_the(divisor.exponent);
}

/* Scripting languages keep their integers in doubles, and fmod takes a step for each bit. */
static inline double java_remainder(double x, double y) {
  if (x > 0 && y >= 1 && x < 0x1p63 && y < 0x1p63) {
    int64_t dividend = (int64_t)x, divisor = (int64_t)y;
    if ((double)dividend == x && (double)divisor == y) return (double)(dividend % divisor);
  }
  bool is_ordinary = isfinite(x) && fabs(x) >= fabs(y) && fabs(y) > 0x1p-900;
  return is_ordinary ? copysign(remainder_of_magnitudes(x, y), x) : fmod(x, y);
}

/* The remainder is exact, so it is a float again. */
static inline float java_float_remainder(float x, float y) { return (float)java_remainder(x, y); }
