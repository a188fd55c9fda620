/* An LCOV tracefile, for genhtml and coverage services. A line's count is the chosen metric. */
#include "report/export/export.h"

#include "report/text/message.h"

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

static void write_record(const SourceFile *file, const char *path, ProfileMetric metric,
                         FILE *out) {
  g_autoptr(GArray) lines = lines_of(file);
  fprintf(out, "TN:\nSF:%s\n", path);
  write_functions(file, out);
  write_branches(file, out);
  write_lines(lines, metric, out);
  fputs("end_of_record\n", out);
}

static bool has_line_numbers(const SourceFile *file) {
  FOR_EACH_POINTER(Method, method, file->methods) {
    FOR_EACH(Line, line, method->lines) {
      if (line->number > 0) return true;
    }
  }
  return false;
}

static const char *why_empty(const Profile *profile) {
  if (counts_are_zero(&profile->totals)) return "nothing was counted";
  FOR_EACH_POINTER(Method, method, profile->methods) {
    if (method->origin != PROFILE_ORIGIN_JDK && !counts_are_zero(&method->counts))
      return "the program's classes name no source files or lines; compile them with javac -g";
  }
  return "only the JDK's code ran; unpack its src.zip, and give a module's folder as --source-path";
}

/* genhtml stops at a file that it cannot open, so those of libraries and the JDK are left out
 * unless their sources are here. If no source at all is, the export is for use elsewhere. */
void export_lcov(const Report *report, FILE *out) {
  g_autoptr(GPtrArray) files = profile_source_files(report->profile);
  g_autoptr(GPtrArray) missing = g_ptr_array_new(), missing_paths = g_ptr_array_new();
  bool has_found = false;
  FOR_EACH_POINTER(SourceFile, file, files) {
    if (!has_line_numbers(file)) continue;
    g_autofree char *found = sources_locate(report->sources, file->path);
    if (found) {
      write_record(file, found, report->metric, out);
      has_found = true;
    } else if (file->origin != PROFILE_ORIGIN_JDK) {
      g_ptr_array_add(missing, file);
      g_ptr_array_add(missing_paths, (char *)file->path);
    }
  }
  if (has_found) {
    sources_warn_missing(missing_paths,
                         "the export leaves out what is in no folder of --source-path");
  } else if (missing->len > 0) {
    FOR_EACH_POINTER(SourceFile, file, missing) {
      write_record(file, file->path, report->metric, out);
    }
    sources_warn_missing(missing_paths,
                         "genhtml needs sources, so name their folders with --source-path");
  } else {
    message_warn("the export is empty: %s", why_empty(report->profile));
  }
}
