/* Writes lines to the outputs of logs, and rotates the files among them. The archives of gc.log are
 * gc.log.0 and so on, and the oldest of them is the next to be replaced. */
#include "base/log/output.h"

#include "base/os/uptime.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* The flight recorder announces a recording that an option has started, unless it is told not to.
 */
#define USUAL_LEVELS \
  { [0 ... LOG_JFR_STARTUP - 1] = LEVEL_WARNING, [LOG_JFR_STARTUP] = LEVEL_INFO }

Mutex log_lock;
uint8_t log_levels[LOG_COUNT] = USUAL_LEVELS;
LogOutput log_stdout = {.levels = USUAL_LEVELS, .decorators = USUAL_DECORATORS}, log_stderr;

/* Replaces %p by the process id, %t by the time and %hn by the host's name. */
static char *expand(const char *name) {
  char time_text[32], host[HOST_NAME_MAX + 1] = "", *path = NULL;
  strftime(time_text, sizeof time_text, "%F_%H-%M-%S",
           localtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
  gethostname(host, sizeof host - 1);
  FILE *out = open_memstream(&path, &(size_t){0});
  if (!out) fatal_no_memory("the name of a log");
  for (; *name; name++) {
    if (starts_with(name, "%p") || starts_with(name, "%t")) {
      *++name == 'p' ? fprintf(out, "%d", getpid()) : fputs(time_text, out);
    } else if (starts_with(name, "%hn")) {
      fputs(host, out);
      name += 2;
    } else {
      fputc(*name, out);
    }
  }
  fclose(out);
  return path;
}

static char *archive_path(const LogOutput *output, uint32_t number) {
  int digits = snprintf(NULL, 0, "%u", output->archive_count - 1);
  return checked_format("%s.%0*u", output->path, digits, number);
}

/* The first archive that is missing, or else the oldest. */
static uint32_t choose_archive(const LogOutput *output) {
  uint32_t oldest = 0;
  int64_t oldest_ns = INT64_MAX;
  for (uint32_t number = 0; number < output->archive_count; number++) {
    char *path = archive_path(output, number);
    struct stat status;
    bool exists = stat(path, &status) == 0;
    free(path);
    if (!exists) return number;
    int64_t changed_ns = status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec;
    if (changed_ns < oldest_ns) oldest = number;
    oldest_ns = MIN(oldest_ns, changed_ns);
  }
  return oldest;
}

static void archive(LogOutput *output) {
  char *path = archive_path(output, output->next_archive);
  if (rename(output->path, path) != 0 && errno != ENOENT)
    fprintf(stderr, "tally: warning: cannot rename the log %s: %s\n", output->path,
            strerror(errno));
  free(path);
  output->next_archive = (output->next_archive + 1) % output->archive_count;
}

int log_output_open(LogOutput *output) {
  output->path = expand(output->name);
  struct stat status;
  /* A pipe or a device is only written to, as is a link such as /dev/stdout. */
  bool exists = lstat(output->path, &status) == 0;
  bool is_plain = !exists || S_ISREG(status.st_mode) ||
                  (!starts_with(output->path, "/dev/") && !starts_with(output->path, "/proc/") &&
                   stat(output->path, &status) == 0 && S_ISREG(status.st_mode));
  if (!is_plain) output->archive_count = 0;
  if (exists && output->archive_count) {
    output->next_archive = choose_archive(output);
    archive(output);
  } else if (exists && is_plain && truncate(output->path, 0) != 0) {
    return errno;
  }
  output->file = fopen(output->path, "ae");
  return output->file ? 0 : errno;
}

void log_output_rotate(LogOutput *output) {
  if (!output->archive_count) return;
  archive(output);
  output->size_bytes = 0;
  FILE *fresh = fopen(output->path, "ae");
  if (!fresh) return; /* The lines go on into the archive, rather than being lost. */
  fclose(output->file);
  output->file = fresh;
}

void log_output_write(LogOutput *output, const char *line, size_t length) {
  FILE *file = output->file ?: output == &log_stdout ? stdout : stderr;
  fwrite(line, 1, length, file);
  fflush(file);
  output->size_bytes += length;
  if (output->max_bytes && output->size_bytes >= output->max_bytes) log_output_rotate(output);
}
