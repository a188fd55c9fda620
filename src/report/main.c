/* tally-report, which the tally command runs for `tally report` and `tally diff`. It links no VM
 * code, and finds all that can be wrong with the input before it opens the output.
 *
 *   text/     numbers, tables and messages for people
 *   profile/  reads and sums profile files, and groups their counts
 *   export/   writes a report, with a file for each format
 *   diff/     compares two profiles, and decides the gates of --fail-above */
#include "base/files/atomic_file.h"
#include "report/arguments.h"
#include "report/diff/cost_change.h"
#include "report/diff/diff.h"
#include "report/export/export.h"
#include "report/profile/charges.h"
#include "report/profile/reader.h"
#include "report/text/message.h"

#include <sys/stat.h>
#include <unistd.h>

enum { ROWS_FOR_PEOPLE = 20 };

static bool is_to_stdout(const Arguments *arguments) {
  return !arguments->output || strcmp(arguments->output, "-") == 0;
}

static void check_write(const Arguments *arguments, int error) {
  if (error)
    message_fail("%s: cannot write: %s",
                 is_to_stdout(arguments) ? "standard output" : arguments->output,
                 g_strerror(error));
}

static Profile *load(const Arguments *arguments, int index) {
  const char *path = arguments->profiles[index];
  struct stat input, output;
  if (!is_to_stdout(arguments) && stat(path, &input) == 0 &&
      stat(arguments->output, &output) == 0 && S_ISREG(input.st_mode) &&
      input.st_dev == output.st_dev && input.st_ino == output.st_ino)
    message_fail_usage("%s: the output would replace the profile", arguments->output);
  return reader_load(path, arguments->read);
}

static AtomicFile open_output(const Arguments *arguments) {
  AtomicFile file = {.stream = stdout};
  if (!is_to_stdout(arguments)) check_write(arguments, atomic_file_open(&file, arguments->output));
  return file;
}

static guint row_limit(const Arguments *arguments, bool is_for_people) {
  if (arguments->top > 0) return arguments->top; /* 0 is all, and negative is not given */
  return arguments->top < 0 && is_for_people ? ROWS_FOR_PEOPLE : G_MAXUINT;
}

static void check_applies(const Arguments *arguments, int traits) {
  if (!(traits & EXPORT_ROWS) &&
      (arguments->grouping >= 0 || arguments->top >= 0 || arguments->filters->len > 0))
    message_fail_usage("--by, --top and --filter do not apply to --format %s", arguments->format);
  if (traits & EXPORT_BINARY && is_to_stdout(arguments) && isatty(STDOUT_FILENO))
    message_fail_usage("--format %s is binary; name a file with -o", arguments->format);
}

static int run_report(const Arguments *arguments) {
#define X(name, traits) #name,
  static const char *const formats[] = {EXPORTS(X)};
#undef X
#define X(name, traits) {export_##name, traits},
  static const struct {
    void (*write)(const Report *, FILE *);
    int traits;
  } exports[] = {EXPORTS(X)};
#undef X
  int format = arguments_choose("--format", arguments->format, formats, G_N_ELEMENTS(formats));
  check_applies(arguments, exports[format].traits);

  g_autoptr(Profile) profile = load(arguments, 0);
  if (exports[format].traits & EXPORT_CHARGED && !arguments->shows_library_lines)
    charges_apply(profile);
  ProfileMetric metric =
      arguments->metric < 0 ? profile_leading_metric(profile) : (ProfileMetric)arguments->metric;
  if (!profile_shows_metric(profile, metric))
    message_fail("%s: the profile counts no %s", profile->path, profile_metric_names[metric]);
  g_autoptr(Sources) sources = exports[format].traits & EXPORT_SOURCES
                                   ? sources_open(arguments->source_path, profile)
                                   : NULL;
  Report report = {
      .profile = profile,
      .sources = sources,
      .metric = metric,
      .grouping = arguments->grouping < 0 ? BY_METHOD : arguments->grouping,
      .has_grouping = arguments->grouping >= 0,
      .filters = arguments->filters->len > 0 ? arguments->filters : NULL,
      .row_limit = row_limit(arguments, exports[format].write == export_text),
  };
  AtomicFile output = open_output(arguments);
  exports[format].write(&report, output.stream);
  check_write(arguments, atomic_file_commit(&output));
  return 0;
}

static int run_diff(const Arguments *arguments) {
  static const char *const formats[] = {"text", "markdown", "json", "html"};
  static void (*const writers[])(const Diff *, guint, FILE *) = {
      diff_write_text, diff_write_markdown, diff_write_json, diff_write_html};
  int format = arguments_choose("--format", arguments->format, formats, G_N_ELEMENTS(formats));

  g_autoptr(Profile) old = load(arguments, 0);
  g_autoptr(Profile) new = load(arguments, 1);
  if (!arguments->shows_library_lines && charges_are_known(old) && charges_are_known(new)) {
    charges_apply(old);
    charges_apply(new);
  }
  cost_change_settle(old, new, arguments->gates, arguments->metric);
  g_auto(Diff) diff = diff_compute(old, new, arguments->gates, arguments->metric);
  bool is_page = writers[format] == diff_write_html;
  /* The current folder holds one version at most, which is taken to be the new one. */
  const char *old_path = arguments->old_source_path ? arguments->old_source_path : "";
  g_autoptr(Sources) old_sources = is_page ? sources_open(old_path, old) : NULL;
  g_autoptr(Sources) new_sources = is_page ? sources_open(arguments->source_path, new) : NULL;
  diff.old_sources = old_sources;
  diff.new_sources = new_sources;
  AtomicFile output = open_output(arguments);
  writers[format](&diff, row_limit(arguments, !is_page && writers[format] != diff_write_json),
                  output.stream);
  check_write(arguments, atomic_file_commit(&output));
  return diff.failed ? STATUS_ABOVE_LIMIT : 0;
}

int main(int argc, char **argv) {
  Arguments arguments = arguments_parse(argc, argv);
  int status = arguments.command == COMMAND_DIFF ? run_diff(&arguments) : run_report(&arguments);
  arguments_free(&arguments);
  return status;
}
