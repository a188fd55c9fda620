/* Makes the first call of a function of libc with a pattern in the argument registers, where dead
 * pointers may be, and prints how often the pattern is then found in the unused stack. */
#include <frameclear.h>
#include <stdio.h>

#define PATTERN 0x5aa5c33c5aa5c33cL

/* It takes no arguments and has no frame, so it leaves nothing on the stack itself. */
long ignore_arguments(long, long, long, long, long, long) __asm__("getppid");

/* Stands for a collector, whose frames are not cleared. */
FRAMECLEAR_EXEMPT __attribute__((noinline)) static int count_in_unused_stack(void) {
  long words[4096];
  __asm__ volatile("" : "=m"(words));
  int count = 0;
  for (size_t i = 0; i < sizeof words / sizeof *words; i++) count += words[i] == PATTERN;
  return count;
}

int main(void) {
  ignore_arguments(PATTERN, PATTERN, PATTERN, PATTERN, PATTERN, PATTERN);
  printf("found %d\n", count_in_unused_stack());
  return 0;
}
