/* Sorts and prints the statistics of all modules. */
#include "base/stats.h"

#include "base/options.h"

#include <inttypes.h>

enum { MAX_REPORTERS = 16 };

/* The linker gathers every STAT, and names the ends of their section. */
extern Stat first_stat[] __asm__("__start_tally_stats") __attribute__((weak));
extern Stat end_of_stats[] __asm__("__stop_tally_stats") __attribute__((weak));

static void (*reporters[MAX_REPORTERS])(FILE *out);
static _Atomic int reporter_count;

static bool is_shown(const char *group) {
  return !options.stats_only || options_include(options.stats_only, group);
}

bool stats_are_wanted(const char *group) { return options.stats && is_shown(group); }

void stats_add_reporter(const char *group, void (*report)(FILE *out)) {
  if (!is_shown(group)) return;
  int index = reporter_count++;
  ASSERT(index < MAX_REPORTERS, "%d reporters", index);
  reporters[index] = report;
}

static int compare_stats(const void *left, const void *right) {
  const Stat *a = left, *b = right;
  int by_group = strcmp(a->group, b->group);
  return by_group ? by_group : strcmp(a->name, b->name);
}

uint64_t stats_value(const char *group, const char *name) {
  for (const Stat *stat = first_stat; stat < end_of_stats; stat++)
    if (strcmp(stat->name, name) == 0 && strcmp(stat->group, group) == 0) return stat->value;
  UNREACHABLE("there is no statistic %s: %s", group, name);
}

void stats_print_counts(FILE *out) {
  size_t count = ((uintptr_t)end_of_stats - (uintptr_t)first_stat) / sizeof(Stat);
  Stat *sorted = checked_calloc(count, sizeof(Stat));
  for (size_t i = 0; i < count; i++)
    sorted[i] = (Stat){first_stat[i].group, first_stat[i].name, first_stat[i].value};
  qsort(sorted, count, sizeof(Stat), compare_stats);
  for (size_t i = 0; i < count; i++) {
    if (is_shown(sorted[i].group))
      fprintf(out, "%s: %s: %" PRIu64 "\n", sorted[i].group, sorted[i].name, sorted[i].value);
  }
  free(sorted);
}

void stats_print(FILE *out) {
  stats_print_counts(out);
  for (int i = 0; i < reporter_count; i++) reporters[i](out);
}
