/* The places to which logs go: standard output, standard error, and files that rotate. Only this
 * folder uses them, and it holds log_lock to do so. */
#pragma once

#include "base/log/log.h"
#include "base/sync/mutex.h"

/* What may stand in brackets before a line, in this order.
 *
 *  name, spelling, short spelling */
#define DECORATORS(X)                \
  X(TIME, "time", "t")               \
  X(UTC_TIME, "utctime", "utc")      \
  X(UPTIME, "uptime", "u")           \
  X(TIME_MS, "timemillis", "tm")     \
  X(UPTIME_MS, "uptimemillis", "um") \
  X(TIME_NS, "timenanos", "tn")      \
  X(UPTIME_NS, "uptimenanos", "un")  \
  X(HOST, "hostname", "hn")          \
  X(PID, "pid", "p")                 \
  X(TID, "tid", "ti")                \
  X(LEVEL, "level", "l")             \
  X(TAGS, "tags", "tg")

typedef enum Decorator {
#define X(name, ...) DECORATOR_##name,
  DECORATORS(X)
#undef X
      DECORATOR_COUNT
} Decorator;

enum { USUAL_DECORATORS = 1 << DECORATOR_UPTIME | 1 << DECORATOR_LEVEL | 1 << DECORATOR_TAGS };

typedef struct LogOutput {
  struct LogOutput *next;
  uint8_t levels[LOG_COUNT];       /* the finest LogLevel that it takes of each log */
  uint32_t decorators;             /* a bit for each Decorator */
  uint8_t widths[DECORATOR_COUNT]; /* of the widest so far, to which later ones are padded */

  /* The rest is a file's. */
  char *name; /* as it was given, with %p and the like; NULL for a standard stream */
  char *path;
  FILE *file;
  uint64_t size_bytes, max_bytes; /* a limit of 0 is none */
  uint32_t archive_count;         /* the older files that are kept; 0 for no rotation */
  uint32_t next_archive;
} LogOutput;

extern Mutex log_lock;
/* The list of outputs starts with log_stdout, which is followed by standard error, if in use. */
extern LogOutput log_stdout, log_stderr;

/* Opens the file that `name` names. What an earlier run left there becomes an archive. Returns 0 or
 * an errno value. */
int log_output_open(LogOutput *output);
/* Makes the file an archive, and starts it anew. */
void log_output_rotate(LogOutput *output);
void log_output_write(LogOutput *output, const char *line, size_t length);
