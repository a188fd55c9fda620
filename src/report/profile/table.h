/* A profile's counts, grouped one way, as sorted rows. Text, CSV, JSON and HTML all show these. */
#pragma once

#include "report/profile/profile.h"

/*  id      word       plural */
#define GROUPINGS(X)                              \
  X(METHOD, "method", "methods")                  \
  X(CLASS, "class", "classes")                    \
  X(PACKAGE, "package", "packages")               \
  X(LINE, "line", "lines")                        \
  X(CALL, "call", "library calls")                \
  X(THREAD, "thread", "threads")                  \
  X(TYPE, "type", "types")                        \
  X(ALLOCATION, "allocation", "allocation sites") \
  X(BRANCH, "branch", "branches")                 \
  X(COUNTER, "counter", "counters")               \
  X(GROUP, "group", "counter groups")

#define X(id, word, plural) BY_##id,
typedef enum { GROUPINGS(X) GROUPING_COUNT } Grouping;
#undef X

extern const char *const table_grouping_names[GROUPING_COUNT];
extern const char *const table_grouping_plurals[GROUPING_COUNT];

/* Whether rows are places in code, between which charges (charges.h) move counts. */
static inline bool grouping_takes_charges(Grouping grouping) { return grouping <= BY_LINE; }

/* The columns are the metrics, then these. */
enum {
  COLUMN_COUNT = PROFILE_METRIC_COUNT, /* of a branch or a named counter */
  COLUMN_SITES,                        /* static: the counter sites compiled */
  COLUMN_LIMIT
};

typedef struct {
  const char *name;
  uint64_t values[COLUMN_LIMIT];
} Row;

typedef struct {
  Grouping grouping;
  int columns[COLUMN_LIMIT]; /* those to show; the rows are sorted by the first */
  int column_count;
  uint64_t totals[COLUMN_LIMIT]; /* of all rows, also those filtered out */
  GArray *rows;
} Table;

/* Sorts by `metric` if the grouping has it. Keeps the rows whose name contains one
 * of `filters`, or all if that is NULL. */
Table table_build(const Profile *profile, Grouping grouping, ProfileMetric metric,
                  const GPtrArray *filters);
void table_clear(Table *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Table, table_clear)

const char *table_column_name(int column);
