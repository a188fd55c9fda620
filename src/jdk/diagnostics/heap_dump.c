/* Opens the file of a heap dump, and has hprof.c fill it while the world is stopped. */
#include "jdk/diagnostics/heap_dump.h"

#include "base/command_line.h"
#include "base/options.h"
#include "base/os/os.h"
#include "jdk/diagnostics/hprof.h"
#include "jdk/options/flag_values.h"
#include "runtime/threads/safepoint.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Dumping {
  HprofWriter writer;
  const Thread *exhausted;
} Dumping;

static void write_stopped(void *context) {
  Dumping *dumping = context;
  hprof_write_heap(&dumping->writer, dumping->exhausted);
}

/* A dump holds all the program's secrets, so a file that it replaces is made private as well. */
static int create_file(Thread *thread, const char *path, bool overwrites) {
  VmSegment segment;
  thread_begin_safe(thread, &segment); /* A pipe makes this wait for its reader. */
  int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | (overwrites ? 0 : O_EXCL), 0600);
  struct stat status = {0};
  int error = file < 0 || fstat(file, &status) != 0 ? errno : 0;
  if (!error && S_ISREG(status.st_mode) &&
      ((status.st_mode & 077 && overwrites && fchmod(file, 0600) != 0) || ftruncate(file, 0) != 0))
    error = errno;
  if (error && file >= 0) close(file);
  thread_end_safe(thread, &segment);
  return error ? -error : file;
}

static PRINTF_LIKE(2, 3) void tell(FILE *progress, const char *format, ...) {
  if (!progress) return;
  va_list arguments;
  va_start(arguments, format);
  vfprintf(progress, format, arguments);
  va_end(arguments);
  fflush(progress);
}

int heap_dump(Thread *thread, const char *path, HeapDumpRequest request) {
  int64_t start_ns = os_monotonic_ns();
  tell(request.progress, "Dumping heap to %s ...\n", path);
  int file = create_file(thread, path, request.overwrites);
  if (file < 0) {
    tell(request.progress, "Unable to create %s: %s\n", path, strerror(-file));
    return -file;
  }
  if (request.collects) heap_collect_because("Heap Dump Initiated GC");
  Dumping dumping = {.exhausted = request.is_for_exhaustion ? thread : NULL};
  hprof_begin(&dumping.writer, file, request.gzip_level);
  thread_stop_world(thread, write_stopped, &dumping);
  hprof_end(&dumping.writer);
  int error = close(file) != 0 && !dumping.writer.error ? errno : dumping.writer.error;
  int64_t taken_ms = (os_monotonic_ns() - start_ns) / NS_PER_MS;
  if (error) {
    tell(request.progress, "Dump file is incomplete: %s\n", strerror(error));
  } else {
    tell(request.progress, "Heap dump file created [%" PRIu64 " bytes in %" PRId64 ".%03d secs]\n",
         dumping.writer.written_bytes, taken_ms / 1000, (int)(taken_ms % 1000));
  }
  return error;
}

/* -XX:HeapDumpPath names the file, or a folder for it. */
static char *path_for_exhaustion(bool is_compressed) {
  char *given = command_line_expand_pid(LOAD_ACQUIRE(&manageable_flags.heap_dump_path) ?: "");
  struct stat status;
  if (*given && (stat(given, &status) != 0 || !S_ISDIR(status.st_mode))) return given;
  const char *slash = *given && given[strlen(given) - 1] != '/' ? "/" : "";
  char *path =
      checked_format("%s%sjava_pid%d.hprof%s", given, slash, getpid(), is_compressed ? ".gz" : "");
  free(given);
  return path;
}

void heap_dump_on_exhaustion(Thread *thread, const char *message) {
  if (!manageable_flags.dumps_heap_when_exhausted) return;
  HeapDumpRequest request = {.is_for_exhaustion = true,
                             .gzip_level = manageable_flags.heap_dump_gzip_level,
                             .progress = options_display()};
  tell(request.progress, "java.lang.OutOfMemoryError: %s\n", message);
  char *path = path_for_exhaustion(request.gzip_level);
  heap_dump(thread, path, request);
  free(path);
}

bool heap_dump_parse_level(const char *text, int *level, FILE *out) {
  bool is_good = text[0] >= '1' && text[0] <= '9' && !text[1];
  if (is_good) {
    *level = text[0] - '0';
  } else if (text[strspn(text, "-0123456789")]) {
    fprintf(out, "Invalid compress level: [%s]\n", text);
  } else {
    fprintf(out, "Compression level out of range (1-9): %s\n", text);
  }
  return is_good;
}
