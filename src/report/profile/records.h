/* Parses the records of one profile file. */
#pragma once

#include "report/profile/profile.h"

/* What a file says of itself, as opposed to what it counted. */
typedef struct {
  const char *stamps[PROFILE_STAMP_COUNT];
  const char *command;
  /* As in "status 1 with 2 uncaught java.lang.Error". NULL if the file gives no status. */
  const char *ending;
  bool has_contexts;
  bool has_sites;
  bool has_instructions;
} FileFacts;

/* Adds to `profile` the lines of `text`, which is all between the file's first and last lines, and
 * is overwritten. Exits with a message if one is malformed. */
FileFacts records_parse(Profile *profile, const char *path, char *text);
