/* A program with a function whose prologue no decoder understands. */
#include <frameclear.h>

/* Never executed: it is behind a branch that the search for the prologue has to follow. */
#ifdef __x86_64__
#define NO_INSTRUCTION ".byte 0x06"
#else
#define NO_INSTRUCTION ".long 0"
#endif

__attribute__((noinline)) static int puzzling(int count) {
  if (count > 1000) __asm__ volatile(NO_INSTRUCTION);
  return count + 1;
}

static void print_skip(const char *name, const char *reason, void *label) {
  printf("%s %s: %s\n", (const char *)label, name, reason);
}

int main(int argc, char **argv) {
  (void)argv;
  frameclear_start_counting();
  int count = argc;
  while (count < 100) count = puzzling(count);
  frameclear_each_skipped(print_skip, "visited");
  printf("ratio %.2f\n", frameclear_stats().hit_ratio);
  return 0;
}
