/* `tally count` only rewrites its options as the VM's, and runs the program in this process. */
#include "cli/count.h"

#include <sys/stat.h>

#include "base/command_line.h"
#include "base/files/run_marker.h"
#include "cli/help.h"
#include "cli/launch.h"

enum { EXIT_USAGE = 2 };

#define DEFAULT_PROFILE "profile.tally"

typedef struct {
  const char *name, *short_name;
  const char *placeholder; /* null if it takes no value */
  const char *vm_name;
  const char *help;
} CountOption;

static const CountOption count_options[] = {
    {"--output", "-o", "FILE", "count", "the profile (" DEFAULT_PROFILE "); %p is the process id"},
    {"--only", NULL, "METHOD", "count-only",
     "count only it and what it calls, as in shop.*; repeatable"},
    {"--user-code", NULL, "CLASSES", "count-user-code",
     "charge libraries' work to these, as in shop.*; repeatable"},
    {"--stacks", NULL, NULL, "count-stacks", "count by calling context too, for flame graphs"},
    {"--cost", NULL, NULL, "count-cost", "count cycles on a model machine too, to predict time"},
    {"--instructions", NULL, NULL, "count-instructions", "count machine instructions too"},
    {"--fixed-clock", NULL, NULL, "count-fixed-clock",
     "give the program a clock that reads the same in every run"},
    {"--free-threads", NULL, NULL, "count-free-threads",
     "let threads run side by side, where counts need not repeat"},
    {"--every", NULL, "SECONDS", "count-every", "write the profile this often as well"},
    {"--full-command", NULL, NULL, "count-full-command",
     "keep the values of properties and arguments in the profile"},
    {"--quiet", "-q", NULL, "count-summary=off", "print no summary"},
};

static void print_help(FILE *out) {
  fputs("Usage: tally count [COUNT OPTION]... [OPTION]... CLASS|-jar FILE|-m MODULE [ARGUMENT]...\n"
        "\n"
        "Runs a program, counts exactly what it does, and writes a profile for tally report and\n"
        "tally diff. The totals go to standard error. The exit status is the program's.\n"
        "\n"
        "Count options, which come first:\n",
        out);
  for (const CountOption *option = count_options; option < count_options + COUNT_OF(count_options);
       option++) {
    const char *names = option->short_name
                            ? checked_format("%s, %s", option->short_name, option->name)
                            : option->name;
    help_print_row(out,
                   checked_format("%s %s", names, option->placeholder ? option->placeholder : ""),
                   option->help);
  }
}

static _Noreturn void refuse(const char *message) {
  fprintf(stderr, "tally: %s; see tally count --help\n", message);
  exit(EXIT_USAGE);
}

/* Sets `value` if the word has one after an equals sign. */
static const CountOption *find_option(const char *word, const char **value) {
  for (const CountOption *option = count_options; option < count_options + COUNT_OF(count_options);
       option++) {
    size_t length = strlen(option->name);
    if (option->short_name && strcmp(word, option->short_name) == 0) return option;
    if (strncmp(word, option->name, length) != 0) continue;
    if (word[length] == '=' && option->placeholder) *value = word + length + 1;
    if (!word[length] || *value) return option;
  }
  return NULL;
}

static void hint_at_place(const char *word) {
  fprintf(stderr,
          "tally: as an option of count, %s goes right after that word: "
          "tally count [COUNT OPTION]... [OPTION]... CLASS\n",
          word);
}

void count_hint_if_option(const char *word) {
  if (find_option(word, &(const char *){NULL})) hint_at_place(word);
}

/* Whether a program's argument is more likely ours than its own. Many programs have a -o or a -q.
 */
static bool is_meant_for_count(char **argument) {
  const char *value = NULL;
  const CountOption *option = find_option(*argument, &value);
  if (!option || !option->short_name) return option != NULL;
  if (!value) value = argument[1];
  const char *suffix = option->placeholder && value ? strrchr(value, '.') : NULL;
  return suffix && strcmp(suffix, ".tally") == 0;
}

static bool names_module(const char *word) {
  return strcmp(word, "-m") == 0 || strcmp(word, "--module") == 0 ||
         strncmp(word, "--module=", strlen("--module=")) == 0;
}

/* Only hints are given. The VM refuses an option that it does not know, and the program's arguments
 * are its own affair, of which a quiet run says nothing. */
static void hint_at_late_options(char **arguments, bool is_quiet) {
  for (; *arguments && **arguments == '-' && !names_module(*arguments); arguments++) {
    const CountOption *option = find_option(*arguments, &(const char *){NULL});
    if (option) return hint_at_place(*arguments);
    if (command_line_takes_value(*arguments) && arguments[1]) arguments++;
  }
  for (; *arguments && !is_quiet; arguments++)
    if (is_meant_for_count(arguments))
      return hint_at_place(checked_format("%s, which the program gets here,", *arguments));
}

/* A comma would end the VM's option. */
static char *with_commas_doubled(const char *text) {
  char *copy = checked_calloc(2 * strlen(text) + 1, 1);
  for (char *to = copy; *text; text++) {
    *to++ = *text;
    if (*text == ',') *to++ = ',';
  }
  return copy;
}

int count_command(char **arguments) {
  char *vm_option = checked_strdup("-Xtally:count=" DEFAULT_PROFILE ",count-summary");
  const char *profile = DEFAULT_PROFILE;
  bool is_quiet = false;
  for (arguments++; *arguments; arguments++) {
    if (strcmp(*arguments, "--help") == 0 || strcmp(*arguments, "-h") == 0) {
      print_help(stdout);
      return EXIT_SUCCESS;
    }
    const char *value = NULL;
    const CountOption *option = find_option(*arguments, &value);
    if (!option) {
      /* This marks an old profile as stale. The VM does too, but the launcher may fail first. */
      struct stat status;
      if (stat(profile, &status) == 0 && S_ISREG(status.st_mode)) run_marker_place(profile);
      hint_at_late_options(arguments, is_quiet);
      return launch_java(vm_option, arguments);
    }
    is_quiet |= strcmp(option->name, "--quiet") == 0;
    vm_option = checked_format("%s,%s", vm_option, option->vm_name);
    if (!option->placeholder) continue;
    if (!value) value = *++arguments;
    if (!value || !*value)
      refuse(checked_format("%s needs its %s", option->name, option->placeholder));
    vm_option = checked_format("%s=%s", vm_option, with_commas_doubled(value));
    if (strcmp(option->vm_name, "count") == 0) profile = value;
  }
  refuse("count needs a program to run");
}
