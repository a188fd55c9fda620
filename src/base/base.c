#include "base/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void fatal(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("tally: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  fflush(NULL);
  _exit(1);
}

void assertion_failed(const char *file, int line, const char *condition, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fprintf(stderr, "tally: internal error at %s:%d: %s: ", file, line, condition);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  abort();
}

static void *checked(void *memory) {
  if (!memory) fatal("out of native memory");
  return memory;
}

void *checked_calloc(size_t count, size_t size_bytes) {
  return checked(calloc(MAX(count, 1), MAX(size_bytes, 1)));
}

void *checked_realloc(void *memory, size_t size_bytes) {
  return checked(realloc(memory, MAX(size_bytes, 1)));
}

char *checked_strdup(const char *text) { return checked(strdup(text)); }

char *checked_format(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = NULL;
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  return checked(length < 0 ? NULL : text);
}
