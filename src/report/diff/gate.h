/* A gate is one limit of `tally diff --fail-above` on how much a total or a counter may grow. */
#pragma once

#include "report/profile/profile.h"

typedef struct {
  const char *name;  /* of a total or a named counter; NULL for the default, until evaluated */
  const char *limit; /* as the user wrote it */
  uint64_t limit_micropercent;
  int metric; /* -1 for a named counter */
  uint64_t old, new;
  bool failed;
} Gate;

/* Parses `[METRIC=]P%`, or exits. */
Gate gate_parse(const char *argument);

/* Sets `old`, `new` and `failed`. Exits if the profiles cannot answer, so none passes by
 * default. */
void gate_evaluate(Gate *gate, const Profile *old, const Profile *new);
