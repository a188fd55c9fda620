/* C replacements for BigInteger's multiplications, in 64-bit limbs. Its magnitudes are ints, the
 * most significant first; here a number is limbs, the least significant first. The JDK's callers
 * have checked the lengths. */
#include "counters/thread/events.h"
#include "jdk/natives/replacements.h"
#include "runtime/objects/objects.h"

typedef uint64_t Limb;
typedef __uint128_t DoubleLimb;

/* Enough for the operands below the JDK's threshold for Karatsuba, and for 2,048-bit moduli. */
enum { STACK_LIMBS = 264 };

static size_t limb_count(int32_t int_count) { return ((size_t)int_count + 1) / 2; }

static void unpack(Limb *limbs, const Object *array, int32_t int_count) {
  const uint32_t *ints = ELEMENTS(uint32_t, array);
  for (; int_count >= 2; int_count -= 2)
    *limbs++ = (Limb)ints[int_count - 2] << 32 | ints[int_count - 1];
  if (int_count) *limbs = ints[0];
}

static void pack(Object *array, int32_t int_count, const Limb *limbs) {
  uint32_t *ints = ELEMENTS(uint32_t, array);
  for (; int_count >= 2; int_count -= 2, limbs++) {
    ints[int_count - 2] = (uint32_t)(*limbs >> 32);
    ints[int_count - 1] = (uint32_t)*limbs;
  }
  if (int_count) ints[0] = (uint32_t)*limbs;
}

/* A column of a product: summing by columns stores each limb once. */
typedef struct Column {
  DoubleLimb sum;
  Limb overflow;
} Column;

static ALWAYS_INLINE void add(Column *column, DoubleLimb amount) {
  column->sum += amount;
  column->overflow += column->sum < amount;
}

/* Adds a[0] * b[0] + a[1] * b[-1] + ... */
static ALWAYS_INLINE void add_products(Column *column, const Limb *a, const Limb *b, size_t count) {
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i++) add(column, (DoubleLimb)a[i] * *(b - i));
}

static ALWAYS_INLINE Limb next_column(Column *column) {
  Limb low = (Limb)column->sum;
  *column = (Column){column->sum >> 64 | (DoubleLimb)column->overflow << 64, 0};
  return low;
}

static void multiply(Limb *product, const Limb *a, size_t a_count, const Limb *b, size_t b_count) {
  Column column = {0};
  for (size_t k = 0; k + 1 < a_count + b_count; k++) {
    size_t first = k < b_count ? 0 : k - b_count + 1;
    add_products(&column, a + first, b + k - first, MIN(k + 1, a_count) - first);
    product[k] = next_column(&column);
  }
  product[a_count + b_count - 1] = (Limb)column.sum;
}

/* Each product off the diagonal occurs twice. */
static void square(Limb *product, const Limb *a, size_t count) {
  Column column = {0};
  for (size_t k = 0; k + 1 < 2 * count; k++) {
    size_t first = k < count ? 0 : k - count + 1;
    Column half = {0};
    add_products(&half, a + first, a + k - first, (k + 1) / 2 - first);
    column.overflow += 2 * half.overflow;
    add(&column, half.sum);
    add(&column, half.sum);
    if (k % 2 == 0) add(&column, (DoubleLimb)a[k / 2] * a[k / 2]);
    product[k] = next_column(&column);
  }
  product[2 * count - 1] = (Limb)column.sum;
}

static bool is_below(const Limb *a, const Limb *b, size_t count) {
  while (count > 1 && a[count - 1] == b[count - 1]) count--;
  return a[count - 1] < b[count - 1];
}

static bool subtract(Limb *a, const Limb *b, size_t count) {
  bool borrow = false;
  for (size_t i = 0; i < count; i++) {
    DoubleLimb difference = (DoubleLimb)a[i] - b[i] - borrow;
    a[i] = (Limb)difference;
    borrow = (difference >> 64) != 0;
  }
  return borrow;
}

/* Montgomery's reduction of `number`, which leaves the result in its upper half. The lower half
 * comes to hold the multiple of the modulus that is added. `inverse` is -1 / modulus. */
static void reduce(Limb *number, const Limb *modulus, size_t count, Limb inverse) {
  Column column = {0};
  for (size_t k = 0; k < count; k++) {
    add(&column, number[k]);
    add_products(&column, number, modulus + k, k);
    number[k] = (Limb)column.sum * inverse;
    add(&column, (DoubleLimb)number[k] * modulus[0]);
    next_column(&column);
  }
  for (size_t k = count; k < 2 * count; k++) {
    add(&column, number[k]);
    add_products(&column, number + k - count + 1, modulus + count - 1, 2 * count - 1 - k);
    number[k] = next_column(&column);
  }
  for (Limb top = (Limb)column.sum; top || !is_below(number + count, modulus, count);)
    top -= subtract(number + count, modulus, count);
}

static Limb *stack_or_malloc(Limb *on_stack, size_t count) {
  return count <= STACK_LIMBS ? on_stack : checked_calloc(count, sizeof(Limb));
}

/* Apart from the natives, so that the large buffer is in no frame that a collection scans. */
static NOINLINE void multiply_arrays(Object *result, const Object *x, int32_t x_length,
                                     const Object *y, int32_t y_length) {
  Limb on_stack[STACK_LIMBS];
  size_t x_count = limb_count(x_length);
  size_t y_count = limb_count(y_length);
  Limb *a = stack_or_malloc(on_stack, 2 * (x_count + y_count));
  Limb *b = a + x_count;
  Limb *product = b + y_count;
  unpack(a, x, x_length);
  if (x == y && x_length == y_length) {
    square(product, a, x_count);
  } else {
    unpack(b, y, y_length);
    multiply(product, a, x_count, b, y_count);
  }
  pack(result, x_length + y_length, product);
  if (a != on_stack) free(a);
}

Object *big_multiply(Thread *thread, Object *x, int32_t x_length, Object *y, int32_t y_length,
                     Object *result) {
  if (!result || array_length(result) < x_length + y_length) /* profiles count the new one */
    result = events_count_object(
        thread, array_new(thread, class_primitive_array(TYPE_INT), x_length + y_length));
  if (result) multiply_arrays(result, x, x_length, y, y_length);
  return result;
}

Object *big_square(UNUSED Thread *thread, Object *x, int32_t length, Object *result,
                   UNUSED int32_t result_length) {
  multiply_arrays(result, x, length, x, length);
  return result;
}

/* The length is even. */
Object *montgomery_multiply(UNUSED Thread *thread, Object *x, Object *y, Object *modulus,
                            int32_t length, int64_t inverse, Object *result) {
  Limb on_stack[STACK_LIMBS];
  size_t count = limb_count(length);
  Limb *a = stack_or_malloc(on_stack, 4 * count);
  Limb *b = a + count;
  Limb *product = b + count;
  unpack(a, x, length);
  if (x == y) {
    square(product, a, count);
  } else {
    unpack(b, y, length);
    multiply(product, a, count, b, count);
  }
  unpack(a, modulus, length);
  reduce(product, a, count, (Limb)inverse);
  pack(result, length, product + count);
  if (a != on_stack) free(a);
  return result;
}

Object *montgomery_square(Thread *thread, Object *x, Object *modulus, int32_t length,
                          int64_t inverse, Object *result) {
  return montgomery_multiply(thread, x, x, modulus, length, inverse, result);
}
