/* Charging: shows what libraries did as the work of the user's line that called them, since that
 * line is what the user can change. The totals stay the same. */
#pragma once

#include "report/profile/profile.h"
#include "report/text/text.h"

/* Whether the profile tells the user's code from libraries. Those of release 0.1.0 do not. */
bool charges_are_known(const Profile *profile);
/* Moves the counts from the libraries' lines and methods to the user's. */
void charges_apply(Profile *profile);
/* A sentence that tells a reader whose lines the rows are, or NULL if that needs no saying. */
const char *charges_explain(const Profile *profile);

/* A line of one version of a method. The method may be NULL. */
typedef struct {
  const Method *method;
  uint32_t number;
} LineOf;

/* The call on a line whose charge differs most between two versions, if that is at least half of
 * the line's `change`. Otherwise NULL. */
const char *charges_main_call(LineOf old, LineOf new, ProfileMetric metric, Delta change);
