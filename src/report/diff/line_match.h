/* Pairs the lines of two versions of a method, without their source. */
#pragma once

#include "report/profile/profile.h"

typedef struct {
  const Line *old; /* NULL for a line that was added */
  const Line *new; /* NULL for one that was removed */
} LinePair;

/* An array of LinePairs that holds every line of both, given arrays of Lines. */
GArray *line_match(const GArray *old, const GArray *new);

/* The same for the lines of two methods, of which one may be NULL. */
GArray *line_match_methods(const Method *old, const Method *new);
