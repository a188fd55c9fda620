#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
  float x, y, z;
} Floats;
typedef struct {
  int64_t count;
  double mean;
} Mixed;
typedef struct {
  int64_t items[5];
} Large;
typedef struct {
  int8_t bytes[3];
} Odd;

Floats rotate(Floats v) { return (Floats){v.y, v.z, v.x * 2}; }

Mixed accumulate(Mixed m, double sample) {
  return (Mixed){m.count + 1, m.mean + (sample - m.mean) / 4};
}

Large shift(Large l, Odd o) {
  return (Large){
      {l.items[1], l.items[2], l.items[3], l.items[4], l.items[0] + o.bytes[0] * o.bytes[2]}};
}

double crowded(int8_t a, double b, int16_t c, float d, uint16_t e, double f, int32_t g, float h,
               int64_t i, double j, bool k, double l, int8_t m, float n, int64_t o, double p,
               float q, int16_t r, double s) {
  double all[] = {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s}, sum = 0;
  for (int at = 0; at < 19; at++) {
    sum = sum * 2 + all[at];
  }
  return sum;
}

int8_t low_byte(int32_t value) { return (int8_t)value; }

double weigh(int pairs, ...) {
  va_list rest;
  va_start(rest, pairs);
  double sum = 0;
  while (pairs-- > 0) {
    int64_t weight = va_arg(rest, int64_t);
    sum += weight * va_arg(rest, double);
  }
  va_end(rest);
  return sum;
}

int fail_with(int code) {
  errno = code;
  return -1;
}
