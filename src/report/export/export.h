/* The output formats of `tally report`. Each is one function, in the file of its name, that only
 * reads the profile and writes to `out`. The caller checks for write errors. */
#pragma once

#include "report/profile/sources.h"
#include "report/profile/table.h"

#include <stdio.h>

typedef struct {
  const Profile *profile;
  const Sources *sources; /* for the formats that need them */
  ProfileMetric metric;
  Grouping grouping;
  bool has_grouping;        /* whether the user chose it */
  const GPtrArray *filters; /* NULL if there is none */
  guint row_limit;
} Report;

/* Whether a format takes --by, --top and --filter; needs source files; is unfit for a terminal;
 * shows libraries' work on the user's lines. */
enum {
  EXPORT_ROWS = 1 << 0,
  EXPORT_SOURCES = 1 << 1,
  EXPORT_BINARY = 1 << 2,
  EXPORT_CHARGED = 1 << 3
};

#define EXPORTS(X)                         \
  X(text, EXPORT_ROWS | EXPORT_CHARGED)    \
  X(json, EXPORT_ROWS)                     \
  X(csv, EXPORT_ROWS | EXPORT_CHARGED)     \
  X(callgrind, EXPORT_SOURCES)             \
  X(pprof, EXPORT_SOURCES | EXPORT_BINARY) \
  X(folded, 0)                             \
  X(lcov, EXPORT_SOURCES)                  \
  X(html, EXPORT_SOURCES | EXPORT_CHARGED)

#define X(name, traits) void export_##name(const Report *report, FILE *out);
EXPORTS(X)
#undef X
