/* Starts the runs of `tally explore`, and reads how they ended. */
#include "cli/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files/schedule_report.h"
#include "cli/launch.h"

enum { SHOWN_LINES = 30, SHOWN_BYTES = 16 * 1024 };

static FILE *temporary_file(void) {
  FILE *file = tmpfile();
  if (!file) fatal("cannot make a temporary file: %s", strerror(errno));
  return file;
}

static _Noreturn void run_program(const Trial *trial, uint64_t limit_steps, char **arguments) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  int input = open("/dev/null", O_RDONLY | O_CLOEXEC), output = fileno(trial->output);
  if (dup2(input, STDIN_FILENO) < 0 || dup2(output, STDOUT_FILENO) < 0 ||
      dup2(output, STDERR_FILENO) < 0)
    fatal("cannot redirect the program's streams: %s", strerror(errno));
  exit(launch_java(checked_format("-Xtally:schedule=%" PRIu64 ",schedule-limit=%" PRIu64
                                  ",schedule-report=/proc/self/fd/%d",
                                  trial->seed, limit_steps, fileno(trial->report)),
                   arguments));
}

Trial trial_start(uint64_t seed, uint64_t limit_steps, char **arguments) {
  Trial trial = {.seed = seed, .output = temporary_file(), .report = temporary_file()};
  (void)fflush(NULL);
  trial.process = fork();
  if (trial.process < 0) fatal("cannot start a process: %s", strerror(errno));
  if (trial.process == 0) run_program(&trial, limit_steps, arguments);
  return trial;
}

/* What is left of the file. */
static char *read_rest(FILE *file) {
  char *text = NULL;
  if (getdelim(&text, &(size_t){0}, '\0', file) >= 0) return text;
  free(text);
  return checked_strdup("");
}

static void read_report(Trial *trial) {
  char *text = read_rest(trial->report);
  trial->verdict = starts_with(text, SCHEDULE_FAILED)    ? VERDICT_FAILED
                   : starts_with(text, SCHEDULE_STOPPED) ? VERDICT_STOPPED
                                                         : VERDICT_PASSED;
  trial->steps = strtoull(text + strcspn(text, " "), NULL, 10);
  if (trial->verdict != VERDICT_PASSED)
    trial->account = checked_strdup(text + strcspn(text, "\n") + (strchr(text, '\n') != NULL));
  free(text);
}

/* The VM may have crashed, or never have started. */
static char *describe_status(int status) {
  if (WIFSIGNALED(status))
    return checked_format("the process was ended by a signal (%s).\n", strsignal(WTERMSIG(status)));
  return checked_format("the process exited with status %d.\n", WEXITSTATUS(status));
}

void trial_await(Trial *trial) {
  int status = 0;
  while (waitpid(trial->process, &status, 0) < 0)
    if (errno != EINTR) fatal("cannot wait for the program: %s", strerror(errno));
  trial->process = 0;
  read_report(trial);
  if (trial->verdict != VERDICT_PASSED || status == 0) return;
  trial->verdict = VERDICT_FAILED;
  trial->account = describe_status(status);
}

void trial_print_output(const Trial *trial, FILE *out) {
  static char tail[SHOWN_BYTES];
  off_t size_bytes = lseek(fileno(trial->output), 0, SEEK_END);
  off_t skipped_bytes = MAX(size_bytes - SHOWN_BYTES, 0);
  ssize_t end = pread(fileno(trial->output), tail, sizeof tail, skipped_bytes);
  if (end <= 0) return;
  end -= tail[end - 1] == '\n';
  ssize_t start = end;
  for (int lines = 0; start > 0 && (tail[start - 1] != '\n' || ++lines < SHOWN_LINES);) start--;
  fputs(start > 0 || skipped_bytes > 0 ? "The end of its output:\n" : "Its output:\n", out);
  for (ssize_t i = start; i < end; i++) {
    if (i == start || tail[i - 1] == '\n') fputs("  ", out);
    fputc(tail[i], out);
  }
  fputc('\n', out);
}

void trial_free(Trial *trial) {
  if (trial->process) {
    kill(trial->process, SIGKILL);
    waitpid(trial->process, NULL, 0);
  }
  if (trial->output) fclose(trial->output);
  if (trial->report) fclose(trial->report);
  free(trial->account);
  *trial = (Trial){0};
}
