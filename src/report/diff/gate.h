/* The limits of `tally diff --fail-above`. */
#pragma once

#include "report/profile/profile.h"

typedef struct {
  const char *name;  /* of a total or a named counter */
  const char *limit; /* as the user wrote it */
  uint64_t limit_micropercent;
  int metric; /* -1 for a named counter */
  uint64_t old, new;
  bool failed;
} Gate;

/* Parses `[METRIC=]P%`, or exits. */
Gate gate_parse(const char *argument);

/* Fills in the rest. Exits if the profiles cannot answer: a gate must never pass by default. */
void gate_evaluate(Gate *gate, const Profile *old, const Profile *new);
