/* Decorates the lines of logs, and hands them to the outputs that take them. */
#include "base/log/output.h"
#include "base/os/uptime.h"

#include <inttypes.h>
#include <time.h>
#include <unistd.h>

enum { DECORATION_BYTES = 72 };

typedef struct Line {
  Log log;
  LogLevel level;
  int64_t wall_ns, monotonic_ns;
} Line;

const char *log_tags(Log log) {
#define X(name, tags) tags,
  static const char all_tags[][24] = {LOGS(X)};
#undef X
  return all_tags[log];
}

const char *log_level_name(LogLevel level) {
  static const char names[][8] = {"off", "error", "warning", "info", "debug", "trace"};
  return names[level];
}

/* As in 2024-05-01T12:00:00.123+0200. */
static void format_time(char *out, int64_t wall_ns, bool is_utc) {
  time_t seconds = wall_ns / NS_PER_SECOND;
  const struct tm *parts = (is_utc ? gmtime_r : localtime_r)(&seconds, &(struct tm){0});
  size_t length = strftime(out, DECORATION_BYTES, "%FT%T", parts);
  length += (size_t)snprintf(out + length, DECORATION_BYTES - length, ".%03d",
                             (int)(wall_ns / NS_PER_MS % 1000));
  strftime(out + length, DECORATION_BYTES - length, "%z", parts);
}

static void decorate(char *out, Decorator decorator, const Line *line) {
  int64_t up_ns = line->monotonic_ns - uptime_start_ns, up_ms = up_ns / NS_PER_MS;
  size_t room = DECORATION_BYTES;
  switch (decorator) {
  case DECORATOR_TIME: format_time(out, line->wall_ns, false); break;
  case DECORATOR_UTC_TIME: format_time(out, line->wall_ns, true); break;
  case DECORATOR_UPTIME:
    snprintf(out, room, "%" PRId64 ".%03ds", up_ms / 1000, (int)(up_ms % 1000));
    break;
  case DECORATOR_TIME_MS: snprintf(out, room, "%" PRId64 "ms", line->wall_ns / NS_PER_MS); break;
  case DECORATOR_UPTIME_MS: snprintf(out, room, "%" PRId64 "ms", up_ms); break;
  case DECORATOR_TIME_NS: snprintf(out, room, "%" PRId64 "ns", line->monotonic_ns); break;
  case DECORATOR_UPTIME_NS: snprintf(out, room, "%" PRId64 "ns", up_ns); break;
  case DECORATOR_HOST: gethostname(out, room - 1); break;
  case DECORATOR_PID: snprintf(out, room, "%d", getpid()); break;
  case DECORATOR_TID: snprintf(out, room, "%d", gettid()); break;
  case DECORATOR_LEVEL: snprintf(out, room, "%s", log_level_name(line->level)); break;
  case DECORATOR_TAGS: snprintf(out, room, "%s", log_tags(line->log)); break;
  case DECORATOR_COUNT: break;
  }
}

static void print_to(LogOutput *output, const Line *line, const char *text) {
  char prefix[DECORATOR_COUNT * (DECORATION_BYTES + 2)] = "";
  size_t length = 0;
  for (Decorator decorator = 0; decorator < DECORATOR_COUNT; decorator++) {
    if (!(output->decorators >> decorator & 1)) continue;
    char decoration[DECORATION_BYTES] = "";
    decorate(decoration, decorator, line);
    uint8_t *width = &output->widths[decorator];
    *width = (uint8_t)MAX(*width, strlen(decoration));
    length +=
        (size_t)snprintf(prefix + length, sizeof prefix - length, "[%-*s]", *width, decoration);
  }
  char *whole = checked_format("%s%s%s\n", prefix, length ? " " : "", text);
  log_output_write(output, whole, strlen(whole));
  free(whole);
}

void log_text(Log log, LogLevel level, const char *text) {
  if (LOAD_RELAXED(&log_levels[log]) < level) return;
  mutex_lock(&log_lock);
  Line line = {log, level, os_wall_ns(), os_monotonic_ns()};
  for (LogOutput *output = &log_stdout; output; output = output->next)
    if (output->levels[log] >= level) print_to(output, &line, text);
  mutex_unlock(&log_lock);
}

void log_info(Log log, const char *format, ...) {
  if (!log_is_on(log)) return;
  va_list arguments;
  va_start(arguments, format);
  char *text = checked_vformat(format, arguments);
  va_end(arguments);
  log_text(log, LEVEL_INFO, text);
  free(text);
}
