/* Does what -XX:OnError and the options on OutOfMemoryError ask, with the stock JVM's output. */
#include "runtime/faults/error_actions.h"

#include "base/options.h"
#include "base/transient_files.h"
#include "runtime/faults/signals.h"
#include "runtime/threads/safepoint.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

ErrorActions error_actions;

/* dprintf may allocate. */
static void write_texts(int file, const char *const *texts) {
  while (*texts && write(file, *texts, strlen(*texts)) >= 0) texts++;
}

static void run(const char *command) {
  posix_spawnattr_t attributes;
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t shell = 0;
  int error = posix_spawn(&shell, "/bin/sh", NULL, &attributes,
                          (char *[]){"sh", "-c", (char *)command, NULL}, environ);
  posix_spawnattr_destroy(&attributes);
  if (error) {
    write_texts(STDERR_FILENO, (const char *[]){"tally: cannot run the command: ",
                                                strerrordesc_np(error), "\n", NULL});
    return;
  }
  while (waitpid(shell, NULL, 0) < 0 && errno == EINTR) continue;
}

void error_actions_run(const ShellCommands *commands, const char *option) {
  if (!commands->given) return; /* the option's whole text; `parts` has it split at semicolons */
  write_texts(fileno(options_display()),
              (const char *[]){"# -XX:", option, "=\"", commands->given, "\"\n", NULL});
  for (uint32_t i = 0; i < commands->parts.count; i++) {
    const char *command = commands->parts.items[i];
    write_texts(fileno(options_display()),
                (const char *[]){"#   Executing /bin/sh -c \"", command, "\"...\n", NULL});
    run(command);
  }
}

void error_actions_abort(void) {
  transient_files_remove();
  if (error_actions.abort_hook) error_actions.abort_hook();
  if (error_actions.avoids_core_dump) _exit(EXIT_FAILURE);
  signals_restore_default(SIGABRT);
  abort();
}

void error_actions_out_of_memory(Thread *thread, const char *message) {
  enum { EXIT_STATUS = 3 }; /* the stock JVM's */
  static atomic_flag has_acted = ATOMIC_FLAG_INIT;
  if (atomic_flag_test_and_set(&has_acted)) return;
  if (error_actions.dump_heap) error_actions.dump_heap(thread, message);
  if (error_actions.on_out_of_memory.given) {
    VmSegment segment;
    thread_begin_safe(thread, &segment); /* collections may run meanwhile */
    fprintf(options_display(), "#\n# java.lang.OutOfMemoryError: %s\n", message);
    fflush(options_display());
    error_actions_run(&error_actions.on_out_of_memory, "OnOutOfMemoryError");
    thread_end_safe(thread, &segment);
  }
  bool crashes = error_actions.crashes_when_out_of_memory;
  if (!crashes && !error_actions.exits_when_out_of_memory) return;
  fprintf(options_display(), "%s due to java.lang.OutOfMemoryError: %s\n",
          crashes ? "Aborting" : "Terminating", message);
  fflush(options_display());
  if (crashes) abort();
  transient_files_remove();
  _exit(EXIT_STATUS);
}
