/* Reads the clocks of other threads, and the times at which they started. */
#include "base/os/thread_times.h"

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

int64_t thread_times_age_ns(int32_t os_id) {
  enum { START_AFTER_NAME = 20 }; /* See proc(5). The name may itself have spaces in it. */
  char path[64], line[1024] = "";
  snprintf(path, sizeof path, "/proc/self/task/%d/stat", os_id);
  FILE *file = fopen(path, "re");
  if (!file) return 0;
  const char *field = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
  fclose(file);
  for (int i = 0; field && i < START_AFTER_NAME; i++) field = strchr(field + 1, ' ');
  if (!field) return 0;
  int64_t start_ns = strtoll(field, NULL, 10) * (NS_PER_SECOND / sysconf(_SC_CLK_TCK));
  return MAX(read_clock(CLOCK_BOOTTIME) - start_ns, 0);
}
