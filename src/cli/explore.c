/* The options of `tally explore`, its search through the seeds, and what it prints. */
#include "cli/explore.h"

#include <errno.h>
#include <inttypes.h>
#include <stddef.h>
#include <time.h>
#include <unistd.h>

#include "base/command_line.h"
#include "cli/help.h"
#include "cli/jdk.h"
#include "cli/path.h"
#include "cli/trial.h"

enum { EXIT_USAGE = 2, MAX_JOBS = 256 };
enum { PROGRESS_RUNS = 100, PROGRESS_SECONDS = 10 };
/* A run that reaches the limit has hung if this many others ended, all this many times sooner. */
enum { HANG_WITNESSES = 3, HANG_FACTOR = 10 };

#define DEFAULT_RUNS 1000
#define DEFAULT_LIMIT 50000000
#define QUOTED(number) #number
#define TEXT_OF(number) QUOTED(number)

typedef struct Search {
  uint64_t runs, first_seed, limit_steps, jobs;
  const char *test;
  const char *command; /* how the user named tally */
  char **arguments;    /* java's */

  uint64_t passed_count, stopped_count;
  uint64_t most_passed_steps;
  Trial first_stopped;
  time_t shown_at;
  bool has_open_line; /* of progress, on a terminal */
} Search;

/* ---- Options ---- */

typedef struct ExploreOption {
  const char *name, *placeholder;
  size_t offset; /* of its field in a Search */
  uint64_t least, most;
  const char *help;
} ExploreOption;

static const ExploreOption explore_options[] = {
    {"--runs", "N", offsetof(Search, runs), 1, INT64_MAX,
     "try this many schedules (" TEXT_OF(DEFAULT_RUNS) ")"},
    {"--first-seed", "SEED", offsetof(Search, first_seed), 0, INT64_MAX,
     "start with this schedule (1)"},
    {"--limit", "STEPS", offsetof(Search, limit_steps), 1, INT64_MAX,
     "stop a run after this many steps, such as turns of a loop (" TEXT_OF(DEFAULT_LIMIT) ")"},
    {"--jobs", "N", offsetof(Search, jobs), 1, MAX_JOBS,
     "have this many runs at once, if they share no file or port (1)"},
    {"--test", "CLASS[#METHOD]", offsetof(Search, test), 0, 0,
     "run this JUnit 5 test in place of a main class"},
};

static void print_help(FILE *out) {
  fputs(
      "Usage: tally explore [EXPLORE OPTION]... [OPTION]... CLASS|-jar FILE|-m MODULE "
      "[ARGUMENT]...\n"
      "  or:  tally explore [EXPLORE OPTION]... --test CLASS[#METHOD] [OPTION]...\n"
      "\n"
      "Runs a program again and again, each time with its threads in another order, until it\n"
      "fails: a thread ends with an exception, the threads deadlock, or the exit status is not 0.\n"
      "Then prints the last switches between threads and the command that replays the run, and\n"
      "exits with status 1.\n"
      "\n"
      "Explore options, which come first:\n",
      out);
  for (size_t i = 0; i < COUNT_OF(explore_options); i++) {
    const ExploreOption *option = &explore_options[i];
    help_print_row(out, checked_format("%s %s", option->name, option->placeholder), option->help);
  }
}

static _Noreturn void refuse(const char *message) {
  fprintf(stderr, "tally: %s; see tally explore --help\n", message);
  exit(EXIT_USAGE);
}

static const ExploreOption *find_option(const char *word) {
  size_t length = strcspn(word, "=");
  for (size_t i = 0; i < COUNT_OF(explore_options); i++) {
    const ExploreOption *option = &explore_options[i];
    if (strlen(option->name) == length && strncmp(word, option->name, length) == 0) return option;
  }
  return NULL;
}

static void set_option(Search *search, const ExploreOption *option, const char *value) {
  if (!value || !*value)
    refuse(checked_format("%s needs its %s", option->name, option->placeholder));
  if (option->offset == offsetof(Search, test)) {
    search->test = value;
    return;
  }
  errno = 0;
  uint64_t number = strtoull(value, NULL, 10);
  if (value[strspn(value, "0123456789")] || errno || number < option->least ||
      number > option->most)
    refuse(checked_format("%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                          option->name, option->least, option->most, value));
  *(uint64_t *)((char *)search + option->offset) = number;
}

/* Assertions are on, as under a build tool. The main class is on the boot class path, which leaves
 * the user's class path as it is, wherever that was given. */
static char **arguments_for_test(const char *test, char **options) {
  size_t count = 0;
  while (options[count]) count++;
  char **arguments = (char **)checked_calloc(count + 5, sizeof *arguments), **next = arguments;
  *next++ = checked_strdup("-ea");
  *next++ = checked_format("-Xbootclasspath/a:%s", installation_library_file("junit"));
  while (*options) *next++ = *options++;
  *next++ = checked_strdup("tally.junit.OneTest");
  *next = checked_strdup(test);
  return arguments;
}

/* Returns false if only help was asked for. */
static bool parse_options(Search *search, char **arguments) {
  for (; *arguments; arguments++) {
    if (strcmp(*arguments, "--help") == 0 || strcmp(*arguments, "-h") == 0) return false;
    const ExploreOption *option = find_option(*arguments);
    if (!option) break;
    const char *equals = strchr(*arguments, '=');
    set_option(search, option, equals ? equals + 1 : *++arguments);
  }
  if (!*arguments && !search->test) refuse("explore needs a program to run");
  for (char **word = arguments; *word && (**word == '-' || search->test); word++) {
    if (find_option(*word)) refuse(checked_format("%s goes before java's options", *word));
    if (command_line_takes_value(*word) && word[1]) word++;
  }
  search->arguments = search->test ? arguments_for_test(search->test, arguments) : arguments;
  return true;
}

/* ---- Printing ---- */

static void end_progress(Search *search) {
  if (search->has_open_line) fputs("\r\033[K", stderr);
  search->has_open_line = false;
}

static void show_progress(Search *search) {
  uint64_t done = search->passed_count + search->stopped_count;
  bool is_terminal = isatty(STDERR_FILENO);
  if (!is_terminal && done % PROGRESS_RUNS && time(NULL) - search->shown_at < PROGRESS_SECONDS)
    return;
  search->shown_at = time(NULL);
  search->has_open_line = is_terminal;
  fprintf(stderr, "%s%" PRIu64 " of %" PRIu64 " runs, no failure%s", is_terminal ? "\r" : "", done,
          search->runs, is_terminal ? "" : "\n");
}

static void print_shell_word(const char *word) {
  static const char plain[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
  bool is_plain = *word && !word[strspn(word, plain)];
  fputs(is_plain ? " " : " '", stdout);
  for (; *word; word++) *word == '\'' ? fputs("'\\''", stdout) : putchar(*word);
  if (!is_plain) putchar('\'');
}

static void print_replay(const Search *search, const Trial *trial) {
  fputs("To replay it:\n ", stdout);
  print_shell_word(search->command);
  printf(" -Xtally:schedule=%" PRIu64, trial->seed);
  if (trial->verdict == VERDICT_STOPPED) printf(",schedule-limit=%" PRIu64, search->limit_steps);
  for (char **word = search->arguments; *word; word++) print_shell_word(*word);
  putchar('\n');
}

static bool replays(const Search *search, const Trial *trial) {
  Trial again = trial_start(trial->seed, search->limit_steps, search->arguments);
  trial_await(&again);
  bool is_same = again.account && strcmp(again.account, trial->account) == 0;
  trial_free(&again);
  return is_same;
}

static void print_failure(const Search *search, const Trial *trial) {
  printf("Run %" PRIu64 ", with the seed %" PRIu64 ", %s: %s", trial->seed - search->first_seed + 1,
         trial->seed, trial->verdict == VERDICT_STOPPED ? "hung where others ended" : "failed",
         trial->account);
  trial_print_output(trial, stdout);
  print_replay(search, trial);
  if (!replays(search, trial))
    puts("A second run with that seed went otherwise, so the program depends on something else too,"
         " such as files or the network.");
}

static void print_no_failure(const Search *search) {
  printf("No failure in %" PRIu64 " run%s.\n", search->runs, search->runs == 1 ? "" : "s");
  if (search->stopped_count == 0) return;
  printf("%" PRIu64 " of them did not end; --limit gives more steps. In the first, %s",
         search->stopped_count, search->first_stopped.account);
  print_replay(search, &search->first_stopped);
}

/* ---- The search ---- */

static void note_stopped(Search *search, Trial *trial) {
  if (search->stopped_count++ > 0) return;
  end_progress(search);
  fprintf(stderr, "With the seed %" PRIu64 " the program did not end: %.*s\n", trial->seed,
          (int)strcspn(trial->account, "\n"), trial->account);
  search->first_stopped = *trial;
  *trial = (Trial){0};
}

static bool has_hung(const Search *search) {
  return search->stopped_count > 0 && search->passed_count >= HANG_WITNESSES &&
         search->most_passed_steps < search->limit_steps / HANG_FACTOR;
}

/* Returns the trial that has failed, if there now is one. */
static const Trial *judge(Search *search, Trial *trial) {
  trial_await(trial);
  if (trial->verdict == VERDICT_FAILED) return trial;
  if (trial->verdict == VERDICT_STOPPED) {
    note_stopped(search, trial);
  } else {
    search->passed_count++;
    search->most_passed_steps = MAX(search->most_passed_steps, trial->steps);
  }
  trial_free(trial);
  return has_hung(search) ? &search->first_stopped : NULL;
}

/* Trials are judged in the order of their seeds, so the result does not depend on --jobs. */
static int run_search(Search *search) {
  Trial trials[MAX_JOBS] = {0};
  const Trial *failed = NULL;
  ASSERT(search->jobs > 0, "no run could start");
  for (uint64_t done = 0, started = 0; done < search->runs && !failed; done++) {
    for (; started < search->runs && started < done + search->jobs; started++)
      trials[started % search->jobs] =
          trial_start(search->first_seed + started, search->limit_steps, search->arguments);
    failed = judge(search, &trials[done % search->jobs]);
    if (!failed) show_progress(search);
  }
  end_progress(search);
  for (Trial *trial = trials; trial < trials + search->jobs; trial++)
    if (trial != failed) trial_free(trial);
  if (failed) {
    print_failure(search, failed);
  } else {
    print_no_failure(search);
  }
  return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int explore_command(char **arguments) {
  Search search = {.runs = DEFAULT_RUNS,
                   .first_seed = 1,
                   .limit_steps = DEFAULT_LIMIT,
                   .jobs = 1,
                   .command = program_invocation_name,
                   .shown_at = time(NULL)};
  if (!parse_options(&search, arguments + 1)) {
    print_help(stdout);
    return EXIT_SUCCESS;
  }
  jdk_find(); /* fails clearly here, and not as a run */
  return run_search(&search);
}
