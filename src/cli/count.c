/* `tally count` only rewrites its options as the VM's, and runs the program in this process. */
#include "cli/count.h"

#include <sys/stat.h>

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
    {"--stacks", NULL, NULL, "count-stacks", "count by calling context too, for flame graphs"},
    {"--instructions", NULL, NULL, "count-instructions", "count machine instructions too"},
    {"--fixed-clock", NULL, NULL, "count-fixed-clock",
     "give the program a clock that reads the same in every run"},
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
      return launch_java(vm_option, arguments);
    }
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
