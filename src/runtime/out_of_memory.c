#include "runtime/out_of_memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_STATUS = 3 };

OutOfMemoryActions out_of_memory_actions;

void out_of_memory_add_commands(const char *commands) {
  char *before = out_of_memory_actions.commands;
  if (!*commands) return;
  out_of_memory_actions.commands =
      before ? checked_format("%s\n%s", before, commands) : checked_strdup(commands);
  free(before);
}

/* Replaces %p with the process id, and %% with a percent sign. The caller frees the result. */
static char *expand(const char *pattern) {
  char *text = checked_strdup("");
  for (const char *rest = pattern; *rest;) {
    char *before = text;
    bool is_pid = strncmp(rest, "%p", 2) == 0;
    text =
        is_pid ? checked_format("%s%d", before, getpid()) : checked_format("%s%c", before, *rest);
    rest += is_pid || strncmp(rest, "%%", 2) == 0 ? 2 : 1;
    free(before);
  }
  return text;
}

/* As on the stock JVM, each part between semicolons gets a shell of its own. */
static void run_commands(const char *message) {
  printf("#\n# java.lang.OutOfMemoryError: %s\n# -XX:OnOutOfMemoryError=\"%s\"\n", message,
         out_of_memory_actions.commands);
  char *commands = expand(out_of_memory_actions.commands), *rest = commands;
  for (const char *command; (command = strsep(&rest, ";"));) {
    command += strspn(command, " ");
    if (!*command) continue;
    printf("#   Executing /bin/sh -c \"%s\"...\n", command);
    fflush(stdout);
    if (system(command) < 0) perror("tally: cannot run the command"); // NOLINT(cert-env33-c)
  }
  free(commands);
}

void out_of_memory_act(Thread *thread, const char *message) {
  static atomic_flag has_acted = ATOMIC_FLAG_INIT;
  const OutOfMemoryActions *actions = &out_of_memory_actions;
  if (atomic_flag_test_and_set(&has_acted)) return;
  if (actions->commands) {
    VmSegment segment;
    thread_begin_safe(thread, &segment);
    run_commands(message);
    thread_end_safe(thread, &segment);
  }
  if (!actions->crashes && !actions->exits) return;
  printf("%s due to java.lang.OutOfMemoryError: %s\n",
         actions->crashes ? "Aborting" : "Terminating", message);
  fflush(stdout);
  if (actions->crashes) abort();
  _exit(EXIT_STATUS);
}
