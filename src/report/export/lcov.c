/* An LCOV tracefile, for genhtml and coverage services. A line's count is the chosen metric. */
#include "report/export/export.h"

#include <inttypes.h>

static void write_functions(const SourceFile *file, FILE *out) {
  guint found = 0, hit = 0;
  FOR_EACH_POINTER(Method, method, file->methods) {
    if (method->first_line == 0) continue;
    /* A comma would end the name. */
    g_autofree char *name = g_strdelimit(g_strdup(method->name), ",", '_');
    uint64_t calls = method->counts.of[PROFILE_METRIC_CALLS];
    fprintf(out, "FN:%u,%s\nFNDA:%" PRIu64 ",%s\n", method->first_line, name, calls, name);
    found++;
    hit += calls > 0;
  }
  fprintf(out, "FNF:%u\nFNH:%u\n", found, hit);
}

static void write_branches(const SourceFile *file, FILE *out) {
  guint found = 0, hit = 0, block = 0;
  FOR_EACH_POINTER(Method, method, file->methods) {
    const Branch *first_direction = NULL;
    FOR_EACH(Branch, branch, method->branches) {
      if (branch->line == 0) continue;
      if (!first_direction || first_direction->bci != branch->bci) {
        first_direction = branch;
        block++;
      }
      fprintf(out, "BRDA:%u,%u,%td,%" PRIu64 "\n", branch->line, block, branch - first_direction,
              branch->count);
      found++;
      hit += branch->count > 0;
    }
  }
  fprintf(out, "BRF:%u\nBRH:%u\n", found, hit);
}

/* A lambda shares lines with the method around it. */
static GArray *lines_of(const SourceFile *file) {
  GArray *lines = g_array_new(FALSE, FALSE, sizeof(Line));
  FOR_EACH_POINTER(Method, method, file->methods) {
    FOR_EACH(Line, line, method->lines) {
      if (line->number > 0) g_array_append_vals(lines, line, 1);
    }
  }
  lines_merge(lines);
  return lines;
}

static void write_lines(const GArray *lines, ProfileMetric metric, FILE *out) {
  guint hit = 0;
  FOR_EACH(Line, line, lines) {
    fprintf(out, "DA:%u,%" PRIu64 "\n", line->number, line->counts.of[metric]);
    hit += line->counts.of[metric] > 0;
  }
  fprintf(out, "LF:%u\nLH:%u\n", lines->len, hit);
}

void export_lcov(const Report *report, FILE *out) {
  g_autoptr(GPtrArray) files = profile_source_files(report->profile);
  FOR_EACH_POINTER(SourceFile, file, files) {
    g_autofree char *found = sources_locate(report->sources, file->path);
    g_autoptr(GArray) lines = lines_of(file);
    /* genhtml stops at a file that it cannot open, and few have the JDK's sources unpacked. */
    if (lines->len == 0 || (!found && file->origin == PROFILE_ORIGIN_JDK)) continue;
    fprintf(out, "TN:\nSF:%s\n", found ? found : file->path);
    write_functions(file, out);
    write_branches(file, out);
    write_lines(lines, report->metric, out);
    fputs("end_of_record\n", out);
  }
}
