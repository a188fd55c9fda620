/* The statistics that -Xtally:stats prints at exit. Any thread may add to one. A module defines its
 * own where it updates them, and the linker gathers them:
 *
 *   STAT(methods_compiled, "baseline", "methods compiled");
 *   stat_add(&methods_compiled, 1); */
#pragma once

#include "base/base.h"

typedef struct Stat {
  const char *group;
  const char *name;
  _Atomic uint64_t value;
} Stat;

#define STAT(variable, group, name) \
  static Stat variable __attribute__((section("tally_stats"), used, aligned(8))) = {group, name, 0}

static inline void stat_add(Stat *stat, uint64_t amount) {
  atomic_fetch_add_explicit(&stat->value, amount, memory_order_relaxed);
}

/* Whether the group will be printed. Figures that are costly to gather ask first. */
bool stats_are_wanted(const char *group);
/* For lines that are not plain counts: `report` runs after the table is printed. */
void stats_add_reporter(const char *group, void (*report)(FILE *out));
/* One line each, "group: name: value", sorted by group and name. */
void stats_print(FILE *out);
/* The same without the reporters' lines, so it serves while the VM runs. */
void stats_print_counts(FILE *out);
/* The value so far, for the tools that watch a running VM. */
uint64_t stats_value(const char *group, const char *name);
