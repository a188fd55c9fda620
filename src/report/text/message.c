/* Prints the report tool's errors and warnings to standard error. */
#include "report/text/message.h"

#include "report/text/text.h"

#include <stdio.h>
#include <stdlib.h>

static G_GNUC_PRINTF(2, 0) void say(const char *prefix, const char *format, va_list arguments) {
  g_autofree char *raw = g_strdup_vprintf(format, arguments);
  g_autofree char *printable = text_printable(raw);
  fprintf(stderr, "tally: %s%s\n", prefix, printable);
}

void message_exit(int status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  say("", format, arguments);
  va_end(arguments);
  exit(status);
}

void message_warn(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  say("warning: ", format, arguments);
  va_end(arguments);
}
