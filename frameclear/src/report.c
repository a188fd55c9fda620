/* The statistics, as the user sees them. */
#include "cache.h"
#include "counts.h"
#include "frameclear.h"
#include "module.h"
#include "symbols.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>

/* NULL for the main program, which the loader knows by no name. */
static const char *shared_object_path(void) {
  Dl_info info;
  struct link_map *map = NULL;
  if (!dladdr1(&frameclear_counts, &info, (void **)&map, RTLD_DL_LINKMAP)) return NULL;
  return map->l_name[0] ? map->l_name : NULL;
}

static const char *module_name(void) {
  const char *path = shared_object_path();
  return path ? path : program_invocation_name;
}

FrameclearStats frameclear_stats(void) {
  FrameclearStats stats = {.hits = count_read(&frameclear_counts.hits),
                           .misses = count_read(&frameclear_counts.misses),
                           .decoded = count_read(&frameclear_counts.decoded),
                           .bytes_cleared = count_read(&frameclear_counts.chunks) * CHUNK_BYTES,
                           .patched = count_read(&frameclear_counts.patched),
                           .skipped = count_read(&frameclear_counts.skipped)};
  if (stats.hits > 0) stats.hit_ratio = (double)stats.hits / (double)(stats.hits + stats.misses);
  return stats;
}

void frameclear_each_skipped(FrameclearSkipVisitor *visit, void *context) {
  const Skip *skips = frameclear_counts.skips;
  if (skips[0].site == 0) return;
  const char *path = shared_object_path();
  Symbols symbols = frameclear_symbols_open(path ? path : "/proc/self/exe");
  for (const Skip *skip = skips; skip < skips + MAX_NAMED_SKIPS && skip->site != 0; skip++) {
    if (skip->verdict == FRAME_UNDERSTOOD) continue; /* another thread is still filling it in */
    uintptr_t address = skip->site - frameclear_module_bias();
    const char *name = frameclear_symbols_find(&symbols, address);
    char place[PATH_MAX];
    if (!name) (void)snprintf(place, sizeof place, "%s+0x%" PRIxPTR, module_name(), address);
    visit(name ? name : place, frame_verdict_reason(skip->verdict), context);
  }
  frameclear_symbols_close(&symbols);
}

static void print_skip(const char *name, const char *reason, void *out) {
  (void)fprintf(out, "    %s: %s\n", name, reason);
}

static void print_count(FILE *out, const char *label, uint64_t count) {
  (void)fprintf(out, "  %-14s %12" PRIu64 "\n", label, count);
}

void frameclear_report(FILE *out) {
  FrameclearStats stats = frameclear_stats();
  bool counting = frameclear_mode & MODE_COUNTING;
  (void)fprintf(out, "frameclear: %s\n", module_name());
  if (counting) print_count(out, "hits", stats.hits);
  print_count(out, "misses", stats.misses);
  print_count(out, "decoded", stats.decoded);
  if (counting) {
    (void)fprintf(out, "  %-14s %11.3f%%\n", "hit ratio", 100 * stats.hit_ratio);
    print_count(out, "bytes cleared", stats.bytes_cleared);
  }
  print_count(out, "patched", stats.patched);
  print_count(out, "skipped", stats.skipped);
  frameclear_each_skipped(print_skip, out);
}
