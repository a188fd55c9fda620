/* Takes -Xlog apart for base/log/configuration.h, and translates the older options for logs. */
#include "jdk/options/log_option.h"

#include "base/log/configuration.h"
#include "jdk/options/option_words.h"

/* Cuts off the text up to the next colon that is not in quotes. */
static const char *next_part(char **rest) {
  char *part = *rest, *at = part;
  for (bool is_quoted = false; *at && (is_quoted || *at != ':'); at++) is_quoted ^= *at == '"';
  *rest = at + (*at != '\0');
  *at = '\0';
  return part;
}

static LogRequest parse(const char *text) {
  char *rest = arena_format(&vm_arguments.arena, "%s", text);
  LogRequest request;
  request.selections = next_part(&rest);
  request.output = next_part(&rest);
  request.decorators = next_part(&rest);
  request.options = rest;
  return request;
}

static bool configure(LogRequest request, const char *option, const char *text) {
  char *fault = log_configure(request);
  if (!fault) return true;
  option_error("Invalid -Xlog option '%s:%s'; %s", option, text, fault);
  free(fault);
  return false;
}

/* Each line is written at once, so there is nothing for -Xlog:async to change. */
static bool is_async(const char *text) {
  return option_is_among(text, " async async:drop async:stall ");
}

bool log_option_apply(const char *text) {
  if (strcmp(text, "help") == 0) {
    puts("-Xlog Usage: -Xlog[:[selections][:[output][:[decorators][:output-options]]]]\n");
    log_describe(stdout);
    exit(0);
  }
  if (strcmp(text, "disable") != 0) return is_async(text) || configure(parse(text), "-Xlog", text);
  log_disable();
  return true;
}

bool log_option_apply_loggc(const char *path) {
  vm_arguments.gc_log_path = path;
  return true;
}

bool log_option_settle(void) {
  const char *path = vm_arguments.gc_log_path;
  if (!path && !vm_arguments.prints_gc && !vm_arguments.prints_gc_details) return true;
  LogRequest request = {.selections = vm_arguments.prints_gc_details ? "gc*" : "gc",
                        .output = path ? arena_format(&vm_arguments.arena, "file=%s", path) : NULL};
  return configure(request, "-Xloggc", path ?: "");
}

bool log_option_asks_for_more(const char *text) {
  return log_selects_missing(parse(text).selections);
}
