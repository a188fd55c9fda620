/* Functions of many shapes. Each `relay_` passes its arguments to a Java function, changed in a way
 * that shows any mix-up, and returns that function's result. */
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
  int32_t i;
  float f;
  double d;
} Mixed;
typedef struct {
  double d;
  int64_t j;
} Reversed;
typedef struct {
  int64_t a, b;
} Longs;
typedef struct {
  float a, b, c, d;
} Floats;
typedef struct {
  int8_t a, b, c;
} Odd;
typedef struct {
  int64_t a, b, c, d, e;
} Large;

#define RELAY(Type, name, change)                                                 \
  Type relay_##name(Type (*java)(Type, Type, Type, Type, Type), Type a, Type b) { \
    change;                                                                       \
    return java(b, a, b, b, a);                                                   \
  }

RELAY(bool, boolean, a = !a)
RELAY(int8_t, byte, a -= 100)
RELAY(int16_t, short, a -= 30000)
RELAY(uint16_t, char, a += 60000)
RELAY(int32_t, int, a = -a)
RELAY(int64_t, long, a = -a)
RELAY(float, float, a /= 2)
RELAY(double, double, a /= 2)
RELAY(Mixed, mixed, (a.i++, a.f *= 2, a.d *= 4))
RELAY(Reversed, reversed, (a.d *= 2, a.j++))
RELAY(Longs, longs, (a.a++, a.b--))
RELAY(Floats, floats, (a.a *= 2, a.d *= 4))
RELAY(Odd, odd, (a.a++, a.c--))
RELAY(Large, large, (a.a++, a.e--))

#define FOUR(n) int32_t i##n, float f##n, int64_t j##n, double d##n
#define PASS(n) i##n, f##n, j##n, d##n
#define MANY FOUR(0), FOUR(1), FOUR(2), FOUR(3), FOUR(4), FOUR(5)

double relay_many(double (*java)(MANY), MANY) {
  return java(PASS(5), PASS(0), PASS(4), PASS(1), PASS(3), PASS(2)) + 1;
}

/* Reads `count` pairs of a double and a long. */
double weigh(int count, ...) {
  va_list list;
  va_start(list, count);
  double sum = 0;
  for (int i = 0; i < count; i++) {
    sum = sum * 2 + va_arg(list, double);
    sum = sum * 2 + (double)va_arg(list, int64_t);
  }
  va_end(list);
  return sum;
}

Longs fail_with(int error) {
  errno = error;
  return (Longs){error, -error};
}

static void *call_twice(void *java) {
  ((void (*)(void))java)();
  ((void (*)(void))java)();
  return 0;
}

void on_new_thread(void *java) {
  pthread_t thread;
  pthread_create(&thread, 0, call_twice, java);
  pthread_join(thread, 0);
}
