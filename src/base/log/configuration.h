/* Choosing which logs go where, for -Xlog and for jcmd's VM.log. Any thread may do so at any time.
 */
#pragma once

#include "base/log/log.h"

/* The four parts of -Xlog:SELECTIONS:OUTPUT:DECORATORS:OPTIONS. Each may be NULL or empty. */
typedef struct LogRequest {
  const char *selections; /* gc*=debug,safepoint */
  const char *output;     /* stdout, stderr, file=gc.log or gc.log */
  const char *decorators; /* time,tags */
  const char *options;    /* filecount=3,filesize=10M */
} LogRequest;

/* Returns NULL, or else what is wrong, which the caller frees. Then nothing has changed. */
char *log_configure(LogRequest request);
/* Whether these selections are well formed, and one of them asks only for logs that Tally lacks. */
bool log_selects_missing(const char *selections);
/* For -verbose and its kin: switches one log on standard output. */
void log_set_verbose(Log log, bool is_on);
/* As -verbose:class, which stands for two logs. */
void log_set_verbose_classes(bool is_on);
bool log_is_verbose(Log log);
/* Switches all logs off, and closes their files. */
void log_disable(void);
void log_rotate(void);
/* Prints the logs, levels and decorators that there are, and the outputs that are in use. */
void log_describe(FILE *out);
