/* Fatal errors, failed assertions, and the allocation functions that never fail. */
#include "base/fault_injection.h"
#include "base/spare_memory.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

/* NULL in the command and the report tool, which have no such files. */
__attribute__((weak)) void transient_files_remove(void);

void fatal(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("tally: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  fflush(NULL);
  if (transient_files_remove) transient_files_remove();
  _exit(1);
}

static bool overcommit_is_strict(void) {
  char mode = 0;
  int file = open("/proc/sys/vm/overcommit_memory", O_RDONLY | O_CLOEXEC);
  return file >= 0 && read(file, &mode, 1) == 1 && mode == '2';
}

void fatal_no_memory(const char *purpose) {
  static const struct {
    int resource;
    char letter;
  } limits[] = {{RLIMIT_DATA, 'd'}, {RLIMIT_AS, 'v'}};
  for (size_t i = 0; i < COUNT_OF(limits); i++) {
    struct rlimit limit;
    if (getrlimit(limits[i].resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
      fatal("out of native memory for %s under ulimit -%c of %zu MB: raise that limit", purpose,
            limits[i].letter, (size_t)limit.rlim_cur / MB);
  }
  if (overcommit_is_strict())
    fatal("out of native memory for %s under vm.overcommit_memory=2: free some memory, or raise "
          "vm.overcommit_ratio",
          purpose);
  fatal("out of native memory for %s", purpose);
}

char failed_assertion[768]; /* for the crash report */

void assertion_failed(const char *file, int line, const char *condition, const char *format, ...) {
  char values[512];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(values, sizeof values, format, arguments);
  va_end(arguments);
  (void)snprintf(failed_assertion, sizeof failed_assertion, "internal error at %s:%d: %s: %s", file,
                 line, condition, values);
  fprintf(stderr, "tally: %s\n", failed_assertion);
  abort();
}

/* After a failed attempt, frees spare memory, or ends the process if there is none left. False if a
 * test is making this attempt fail. */
static bool prepare_attempt(uint32_t earlier_tries) {
  if (earlier_tries > 0) spare_memory_release();
  return !fault_is_injected(RESOURCE_MALLOC);
}

void *checked_calloc(size_t count, size_t size_bytes) {
  void *memory = NULL;
  for (uint32_t tries = 0; !memory; tries++)
    if (prepare_attempt(tries)) memory = calloc(MAX(count, 1), MAX(size_bytes, 1));
  return memory;
}

void *checked_realloc(void *memory, size_t size_bytes) {
  void *resized = NULL;
  for (uint32_t tries = 0; !resized; tries++)
    if (prepare_attempt(tries)) resized = realloc(memory, MAX(size_bytes, 1));
  return resized;
}

void *checked_aligned_alloc(size_t alignment, size_t size_bytes) {
  void *memory = NULL;
  for (uint32_t tries = 0; !memory; tries++)
    if (prepare_attempt(tries)) memory = aligned_alloc(alignment, align_up(size_bytes, alignment));
  return memory;
}

char *checked_strdup(const char *text) {
  size_t size_bytes = strlen(text) + 1;
  return memcpy(checked_realloc(NULL, size_bytes), text, size_bytes);
}

char *checked_vformat(const char *format, va_list arguments) {
  va_list copy;
  va_copy(copy, arguments);
  size_t size_bytes = (size_t)vsnprintf(NULL, 0, format, copy) + 1;
  va_end(copy);
  char *text = checked_realloc(NULL, size_bytes);
  vsnprintf(text, size_bytes, format, arguments);
  return text;
}

char *checked_format(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = checked_vformat(format, arguments);
  va_end(arguments);
  return text;
}
