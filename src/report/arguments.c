/* Parses the report tool's options, and prints its help, from one table. */
#include "report/arguments.h"

#include "report/diff/gate.h"
#include "report/text/message.h"
#include "report/text/text.h"

#include <fnmatch.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const command_names[] = {"report", "diff"};

static const char *const introductions[] = {
    "Usage: tally report PROFILE [options]\n"
    "Shows or exports a profile, or the sum of a folder of profiles.\n",
    "Usage: tally diff OLD NEW [options]\n"
    "Shows the methods and lines that changed between two profiles, or two folders of them.\n"
    "Exits with 0 within the limits, 3 above one, 1 for a bad profile and 2 for bad usage.\n",
};

enum { REPORT = 1 << COMMAND_REPORT, DIFF = 1 << COMMAND_DIFF };

static const struct {
  int commands;
  char key;
  const char *name, *value, *help;
} options[] = {
    {REPORT, 'f', "format", "FORMAT", "text, json, csv, callgrind, pprof, folded, lcov or html"},
    {DIFF, 'f', "format", "FORMAT", "text, markdown, json or html"},
    {DIFF, 'a', "fail-above", "[METRIC=]P%", "limit the growth of a total or counter; repeatable"},
    {REPORT | DIFF, 'o', "output", "FILE", "write to FILE (also -o), whose suffix picks a format"},
    {REPORT, 'b', "by", "GROUPING", "what a row is; methods by default"},
    {REPORT | DIFF, 'm', "metric", "METRIC", "what to sort by; cost or else bytecodes by default"},
    {REPORT | DIFF, 't', "top", "N", "show N rows, or all for 0; text shows 20 by default"},
    {REPORT, 'F', "filter", "TEXT", "show the rows whose name contains TEXT; repeatable"},
    {REPORT | DIFF, 's', "source-path", "PATH", "projects, folders and zip files, between colons"},
    {DIFF, 'S', "old-source-path", "PATH", "the same for the old version, to show it in html"},
    {REPORT | DIFF, 'l', "library-lines", NULL,
     "show libraries' work on their own lines, not on yours"},
    {REPORT | DIFF, 'v', "include-vm", NULL,
     "add the VM's own work: loading, linking, the JDK's set-up"},
    {REPORT | DIFF, 'c', "full-command", NULL, "show the values in the command, if they were kept"},
    {REPORT | DIFF, 'h', "help", NULL, "show this"},
};

/* The usual names of each format's files, as shell patterns. */
static const struct {
  int commands;
  const char *pattern, *format;
} file_names[] = {
    {REPORT | DIFF, "*.html", "html"},    {REPORT | DIFF, "*.htm", "html"},
    {REPORT | DIFF, "*.json", "json"},    {DIFF, "*.md", "markdown"},
    {DIFF, "*.markdown", "markdown"},     {REPORT, "*.csv", "csv"},
    {REPORT, "*.info", "lcov"},           {REPORT, "*.lcov", "lcov"},
    {REPORT, "*.pprof", "pprof"},         {REPORT, "*.pb.gz", "pprof"},
    {REPORT, "*.folded", "folded"},       {REPORT, "*.collapsed", "folded"},
    {REPORT, "*.callgrind", "callgrind"}, {REPORT, "callgrind.out*", "callgrind"},
};

static const char *default_format(const Arguments *arguments) {
  if (!arguments->output) return "text";
  g_autofree char *name = g_path_get_basename(arguments->output);
  for (size_t i = 0; i < G_N_ELEMENTS(file_names); i++)
    if (file_names[i].commands & 1 << arguments->command &&
        fnmatch(file_names[i].pattern, name, FNM_CASEFOLD) == 0)
      return file_names[i].format;
  return "text";
}

static char *join_words(const char *const *words, int count) {
  GString *list = g_string_new(words[0]);
  for (int i = 1; i < count; i++) g_string_append_printf(list, ", %s", words[i]);
  return g_string_free(list, FALSE);
}

static void print_words(const char *title, const char *const *words, int count) {
  int width = printf("\n%s:", title);
  for (int i = 0; i < count; i++) {
    if (width > 72) width = printf("\n ");
    width += printf(" %s%s", words[i], i + 1 < count ? "," : "\n");
  }
}

static _Noreturn void show_help(Command command) {
  puts(introductions[command]);
  for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
    if (!(options[i].commands & 1 << command)) continue;
    int width = printf("  --%s %s", options[i].name, options[i].value ? options[i].value : "");
    printf("%*s%s\n", 28 - width, "", options[i].help);
  }
  if (command == COMMAND_REPORT) print_words("Groupings", table_grouping_names, GROUPING_COUNT);
  print_words("Metrics", profile_metric_names, PROFILE_METRIC_COUNT);
  exit(0);
}

int arguments_choose(const char *option, const char *word, const char *const *words, int count) {
  int index = text_find_word(word, words, count);
  if (index >= 0) return index;
  g_autofree char *list = join_words(words, count);
  message_fail_usage("unknown %s '%s'; choose from %s", option, word, list);
}

static int parse_top(const char *text) {
  guint64 top;
  if (!g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT, &top, NULL))
    message_fail_usage("--top takes a number of rows, not '%s'", text);
  return (int)top;
}

static void add_source_path(char **search_path, const char *path) {
  g_autofree char *before = *search_path;
  *search_path = before ? g_strconcat(before, ":", path, NULL) : g_strdup(path);
}

static void take_option(Arguments *arguments, int key, const char *value) {
  switch (key) {
  case 'f': arguments->format = value; break;
  case 'o': arguments->output = value; break;
  case 'F': g_ptr_array_add(arguments->filters, (char *)value); break;
  case 's': add_source_path(&arguments->source_path, value); break;
  case 'S': add_source_path(&arguments->old_source_path, value); break;
  case 'l': arguments->shows_library_lines = true; break;
  case 'v': arguments->read.includes_vm = true; break;
  case 'c': arguments->read.has_full_command = true; break;
  case 't': arguments->top = parse_top(value); break;
  case 'a': g_array_append_vals(arguments->gates, (Gate[]){gate_parse(value)}, 1); break;
  case 'b':
    arguments->grouping = arguments_choose("--by", value, table_grouping_names, GROUPING_COUNT);
    break;
  case 'm':
    arguments->metric =
        arguments_choose("--metric", value, profile_metric_names, PROFILE_METRIC_COUNT);
    break;
  default: show_help(arguments->command);
  }
}

/* `argv` starts with the command. */
static void take_options(Arguments *arguments, int argc, char **argv) {
  struct option known[G_N_ELEMENTS(options) + 1] = {0}, *end = known;
  for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
    if (options[i].commands & 1 << arguments->command)
      *end++ = (struct option){options[i].name, options[i].value != NULL, NULL, options[i].key};
  for (int key; (key = getopt_long(argc, argv, ":o:h", known, NULL)) != -1;) {
    if (key == ':') message_fail_usage("%s needs a value", argv[optind - 1]);
    if (key == '?') {
      bool is_long = g_str_has_prefix(argv[optind - 1], "--");
      message_fail_usage("unknown option '%s'; see tally %s --help",
                         is_long ? argv[optind - 1] : (char[]){'-', (char)optopt, 0}, argv[0]);
    }
    take_option(arguments, key, optarg);
  }
}

Arguments arguments_parse(int argc, char **argv) {
  Arguments arguments = {
      .command = arguments_choose("command", argc > 1 ? argv[1] : "", command_names, COMMAND_COUNT),
      .grouping = -1,
      .metric = -1,
      .top = -1,
      .filters = g_ptr_array_new(),
      .gates = g_array_new(FALSE, FALSE, sizeof(Gate)),
  };
  take_options(&arguments, argc - 1, argv + 1);
  if (!arguments.format) arguments.format = default_format(&arguments);
  bool is_diff = arguments.command == COMMAND_DIFF;
  int given = argc - 1 - optind;
  if (given != (is_diff ? 2 : 1))
    message_fail_usage("%s takes %s, not %d; see tally %s --help", argv[1],
                       is_diff ? "two profiles or folders" : "one profile or folder", given,
                       argv[1]);
  arguments.profiles = argv + 1 + optind;
  return arguments;
}

void arguments_free(Arguments *arguments) {
  g_free(arguments->source_path);
  g_free(arguments->old_source_path);
  g_ptr_array_unref(arguments->filters);
  g_array_unref(arguments->gates);
}
