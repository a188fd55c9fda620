/* Prints each shape that finds poison or damage, and exits with 1 if there is one. */
#include "poison.h"

#include <errno.h>

/* The first call of a shape misses the cache or patches; the later ones take the fast paths. */
enum { ROUNDS = 3, SEED = 0x12345 };

volatile long poisoned_words, inspections;

long opaque(long value) { return value; }

/* Reads bytes, so that the pattern is never in a register that a shape might save. */
void inspect(volatile void *object, size_t size_bytes) {
  static const volatile uint32_t pattern = POISON;
  const volatile uint8_t *bytes = object, *expected = (const volatile uint8_t *)&pattern;
  for (const volatile uint8_t *end = bytes + size_bytes; bytes + 4 <= end; bytes += 4)
    poisoned_words += bytes[0] == expected[0] && bytes[1] == expected[1] &&
                      bytes[2] == expected[2] && bytes[3] == expected[3];
  inspections++;
}

void inspect_frame(const void *top) {
  char *bottom = __builtin_dwarf_cfa();
  inspect(bottom, (size_t)((const char *)top - bottom));
}

__attribute__((noinline)) static void poison_stack(void) {
  static uint32_t page[1024] = {[0 ... 1023] = POISON};
  uint32_t area[POISON_BYTES / sizeof(uint32_t)];
  for (size_t i = 0; i < POISON_BYTES / sizeof page; i++)
    __builtin_memcpy(&area[i * 1024], page, sizeof page);
  __asm__ volatile("" : : "r"(area) : "memory");
}

/* The gap keeps the shape's frame within the poison, clear of poison_stack's own saved registers.
 */
__attribute__((noinline)) static long call_below_gap(const Shape *shape) {
  char gap[512];
  __asm__ volatile("" : : "r"(gap) : "memory");
  long result = shape->call(SEED);
  __asm__ volatile("" : : "r"(gap) : "memory");
  return result;
}

static bool check(const Shape *shape, bool expect_poison) {
  poisoned_words = inspections = 0;
  errno = EDOM;
  poison_stack();
  bool whole = call_below_gap(shape) == SEED && errno == EDOM;
  if (whole && inspections > 0 && (poisoned_words > 0) == expect_poison) return true;
  printf("%s: %ld poisoned words%s\n", shape->name, poisoned_words, whole ? "" : ", and damage");
  return false;
}

/* With an argument, this is the control: without the hook, every shape must find poison. */
int main(int argc, char **argv) {
  (void)argv;
  bool is_control = argc > 1, passed = true;
  for (const Shape *shape = shapes; shape->name; shape++)
    for (int round = 0; round < ROUNDS; round++) passed &= check(shape, is_control);
  passed &= check(&exempt_shape, true);

  FrameclearStats stats = shapes_stats();
  printf("patched %llu skipped %llu\n", (unsigned long long)stats.patched,
         (unsigned long long)stats.skipped);
  return !passed;
}
