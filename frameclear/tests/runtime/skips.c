/* A program with a function whose prologue no decoder understands. */
#include <frameclear.h>

enum { CALLS = 99, FIRST_FRAME_BYTES = 256 };

long puzzling(long bytes);

static void print_skip(const char *name, const char *reason, void *label) {
  printf("%s %s: %s\n", (const char *)label, name, reason);
}

int main(void) {
  frameclear_start_counting();
  long bytes = FIRST_FRAME_BYTES;
  for (int i = 0; i < CALLS; i++) bytes = puzzling(bytes);
  frameclear_each_skipped(print_skip, "visited");
  printf("ratio %.2f\n", frameclear_stats().hit_ratio);
  return bytes != FIRST_FRAME_BYTES + 16 * CALLS;
}
