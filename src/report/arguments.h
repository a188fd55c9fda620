/* The command lines of `tally report` and `tally diff`. */
#pragma once

#include "report/profile/reader.h"
#include "report/profile/table.h"

typedef enum { COMMAND_REPORT, COMMAND_DIFF, COMMAND_COUNT } Command;

/* The parsed command line. An option that was not given is NULL or negative, but for `format`. */
typedef struct {
  Command command;
  char **profiles; /* one for a report, two for a diff */
  const char *format, *output;
  char *source_path, *old_source_path; /* all that were given, between colons */
  GPtrArray *filters;                  /* never NULL */
  int grouping, metric, top;
  bool shows_library_lines;
  ReadOptions read;
  GArray *gates; /* Gate */
} Arguments;

/* Exits after --help, or with a message if the arguments are wrong. */
Arguments arguments_parse(int argc, char **argv);
void arguments_free(Arguments *arguments);

/* The index of `word` among the values of `option`. Exits with a list of them if it is none. */
int arguments_choose(const char *option, const char *word, const char *const *words, int count);
