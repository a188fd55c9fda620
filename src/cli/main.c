/* The tally command. Its first argument may name a subcommand; anything else is java's. */
#include <errno.h>
#include <unistd.h>

#include "base/jdk_version.h"
#include "base/options.h"
#include "cli/cache.h"
#include "cli/count.h"
#include "cli/explore.h"
#include "cli/help.h"
#include "cli/home.h"
#include "cli/jdk.h"
#include "cli/launch.h"
#include "cli/path.h"

/* Each command gets the arguments from its own name on, ended by null. */
typedef struct {
  const char *name;
  int (*run)(char **arguments);
  const char *synopsis; /* null for the ones that look like options */
  const char *summary;
} Command;

static void print_help(FILE *out);

static int finish_output(void) {
  if (fflush(stdout) != 0 || ferror(stdout)) fatal("cannot write the output: %s", strerror(errno));
  return EXIT_SUCCESS;
}

static int command_help(UNUSED char **arguments) {
  print_help(stdout);
  return finish_output();
}

static int command_run(char **arguments) { return launch_java(NULL, arguments + 1); }

/* Reading profiles takes libraries that would slow down every start, so it is another program. */
static int command_profiles(char **arguments) {
  char *program = installation_library_file("tally-report");
  arguments[-1] = program; /* in the place of our own argv[0] */
  execv(program, arguments - 1);
  fatal("cannot run %s: %s", program, strerror(errno));
}

static int command_home(char **arguments) {
  if (arguments[1] && strcmp(arguments[1], "--help") == 0) return command_help(arguments);
  bool is_image = arguments[1] && strcmp(arguments[1], "--image") == 0;
  const char *folder = arguments[1 + is_image];
  if (folder && folder[0] == '-') fatal("home has no option %s; see tally --help", folder);
  if (folder && arguments[2 + is_image])
    fatal("home takes one folder, but was also given %s", arguments[2 + is_image]);
  if (is_image && !folder) fatal("home --image needs the folder of a run-time image");
  if (is_image)
    home_convert_image(folder);
  else
    puts(folder ? home_prepare_shared(folder) : home_prepare_private());
  return finish_output();
}

static int command_cache(char **arguments) {
  const char *action = arguments[1] ? arguments[1] : "show";
  if (strcmp(action, "train") == 0) return cache_train(arguments + 2);
  if (arguments[1] && arguments[2])
    fatal("cache takes one argument, but was also given %s", arguments[2]);
  if (strcmp(action, "--help") == 0) return command_help(arguments);
  if (strcmp(action, "--writer") == 0) return cache_run_writer();
  if (strcmp(action, "show") == 0)
    cache_show();
  else if (strcmp(action, "clear") == 0)
    cache_clear();
  else if (strcmp(action, "wait") == 0)
    cache_wait();
  else
    fatal("cache takes show, clear, wait or train, but was given %s", action);
  return finish_output();
}

static int command_version(UNUSED char **arguments) {
  puts("tally " TALLY_VERSION);
  finish_output(); /* before any complaint about the JDK */
  Jdk jdk = jdk_find();
  printf("JDK %s in %s\n", jdk.version, jdk_stock_home(&jdk));
  return finish_output();
}

static const Command commands[] = {
    {"run", command_run, "...", "run a main class that is named like a command"},
    {"count", count_command, "...", "run a program and count exactly what it does"},
    {"explore", explore_command, "...",
     "run a program with its threads in many orders, until it fails"},
    {"report", command_profiles, "FILE ...", "show or export a profile"},
    {"diff", command_profiles, "OLD NEW ...", "compare two profiles"},
    {"home", command_home, "[DIR]",
     "print a JAVA_HOME whose java and tools run on Tally; one in DIR is for any user"},
    {"home", command_home, "--image DIR", "put Tally into a run-time image from the stock jlink"},
    {"cache", command_cache, "[show|clear|wait]",
     "list or remove the start-up caches, or write those that are due"},
    {"cache", command_cache, "train DIR COMMAND...",
     "run a command, and ship its start-up caches in the home or image DIR"},
    {"--help", command_help, NULL, NULL},
    {"-h", command_help, NULL, NULL},
    {"--version", command_version, NULL, NULL},
};

static const struct {
  const char *term, *description;
} java_options[] = {
    {"-cp PATH", "folders and jars to search for classes"},
    {"-p PATH", "folders and jars to search for modules"},
    {"-DNAME=VALUE", "set a system property"},
    {"-Xmx<size>", "limit the heap, as in -Xmx512m"},
    {"-Xss<size>", "set the stack size of threads"},
    {"-ea", "enable assertions"},
    {"-help", "list the rest of java's options, which apply as they are"},
    {"-version", "print the version in java's form, on standard error"},
    {"--version", "print Tally's version and the JDK that it uses"},
    {"-h, --help", "print this text"},
};

static void print_help(FILE *out) {
  fputs("Usage: tally [OPTION]... CLASS [ARGUMENT]...\n"
        "  or:  tally [OPTION]... -jar FILE [ARGUMENT]...\n"
        "  or:  tally [OPTION]... -m MODULE[/CLASS] [ARGUMENT]...\n"
        "  or:  tally [OPTION]... FILE.java [ARGUMENT]...\n"
        "  or:  tally COMMAND [ARGUMENT]...\n"
        "\n"
        "Runs a Java program as java does, on the library of an installed JDK " SUPPORTED_JDKS ".\n"
        "The JDK is the one in JAVA_HOME, or else that of the java on PATH.\n"
        "An argument @FILE stands for the words in that file.\n",
        out);
  fputs("\nCommands:\n", out);
  for (const Command *command = commands; command < commands + COUNT_OF(commands); command++) {
    if (!command->synopsis) continue;
    help_print_row(out, checked_format("%s %s", command->name, command->synopsis),
                   command->summary);
  }
  fputs("\nOptions:\n", out);
  for (size_t i = 0; i < COUNT_OF(java_options); i++)
    help_print_row(out, java_options[i].term, java_options[i].description);
  fputs("\nTally's own options, which may be joined with commas:\n", out);
#define X(field, name, kind, placeholder, initial, help) \
  help_print_row(out, *placeholder ? "-Xtally:" name "=" placeholder : "-Xtally:" name, help);
  TALLY_OPTIONS(X)
#undef X
}

int main(int argc, char **argv) {
  if (argc < 2) {
    print_help(stderr);
    return EXIT_FAILURE;
  }
  for (size_t i = 0; i < COUNT_OF(commands); i++)
    if (strcmp(argv[1], commands[i].name) == 0) return commands[i].run(argv + 1);
  count_hint_if_option(argv[1]);
  return launch_java(NULL, argv + 1);
}
