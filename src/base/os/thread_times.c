/* Reads the clocks of other threads, and their states and the times at which they started. */
#include "base/os/thread_times.h"

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

static int64_t read_clock(clockid_t clock) {
  struct timespec time;
  return clock_gettime(clock, &time) == 0 ? time.tv_sec * NS_PER_SECOND + time.tv_nsec : -1;
}

/* POSIX has no clock of a thread's user time, but Linux does: its clock ids are made so. */
int64_t thread_times_cpu_ns(int32_t os_id, bool with_system) {
  enum { CLOCK_USER = 1, CLOCK_SCHEDULER = 2, CLOCK_PER_THREAD = 4 };
  if (!os_id) return 0;
  return read_clock((clockid_t)(~(uint32_t)os_id << 3 | CLOCK_PER_THREAD |
                                (with_system ? CLOCK_SCHEDULER : CLOCK_USER)));
}

enum { STAT_BYTES = 1024, STATE_FIELD = 1, START_FIELD = 20 };

/* A field of the thread's line in /proc, counted from its name, or NULL. See proc(5). */
static const char *read_stat_field(int32_t os_id, int index, char line[static STAT_BYTES]) {
  snprintf(line, STAT_BYTES, "/proc/self/task/%d/stat", os_id);
  int file = open(line, O_RDONLY | O_CLOEXEC);
  if (file < 0) return NULL;
  ssize_t size_bytes = read(file, line, STAT_BYTES - 1);
  close(file);
  line[MAX(size_bytes, 0)] = '\0';
  const char *field = strrchr(line, ')'); /* the name may itself have spaces in it */
  for (int i = 0; field && i < index; i++) field = strchr(field + 1, ' ');
  return field ? field + 1 : NULL;
}

int64_t thread_times_age_ns(int32_t os_id) {
  char line[STAT_BYTES];
  const char *field = read_stat_field(os_id, START_FIELD, line);
  if (!field) return 0;
  int64_t start_ns = strtoll(field, NULL, 10) * (NS_PER_SECOND / sysconf(_SC_CLK_TCK));
  return MAX(read_clock(CLOCK_BOOTTIME) - start_ns, 0);
}

bool thread_times_is_asleep(int32_t os_id) {
  char line[STAT_BYTES];
  const char *state = read_stat_field(os_id, STATE_FIELD, line);
  return !state || *state == 'S';
}
