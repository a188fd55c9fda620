/* Prints, for -Xtally:stats, the work of zeroing C frames for the conservative stack scan. */
#include "runtime/frame_clearing.h"

#include "base/stats.h"

#include <frameclear.h>
#include <inttypes.h>

#define GROUP "frame clearing"

static void print_skipped(const char *name, const char *reason, void *out) {
  fprintf(out, GROUP ": skipped %s: %s\n", name, reason);
}

static void report(FILE *out) {
  FrameclearStats stats = frameclear_stats();
  fprintf(out, GROUP ": bytes cleared: %" PRIu64 "\n", stats.bytes_cleared);
  fprintf(out, GROUP ": cache hits: %" PRIu64 "\n", stats.hits);
  fprintf(out, GROUP ": cache misses: %" PRIu64 "\n", stats.misses);
  fprintf(out, GROUP ": hit ratio: %.4f\n", stats.hit_ratio);
  fprintf(out, GROUP ": prologues decoded: %" PRIu64 "\n", stats.decoded);
  fprintf(out, GROUP ": functions skipped: %" PRIu64 "\n", stats.skipped);
  frameclear_each_skipped(print_skipped, out);
}

void frame_clearing_start_stats(void) {
  if (!stats_are_wanted(GROUP)) return;
  frameclear_start_counting();
  stats_add_reporter(GROUP, report);
}
