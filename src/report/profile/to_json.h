/* The JSON of the things that several outputs show. Each function returns a new reference. */
#pragma once

#include "report/profile/profile.h"
#include "report/text/text.h"

#include <jansson.h>

/* An integer, or a real if it is beyond Jansson's 64 signed bits. */
json_t *to_json_number(Delta value);

/* Adds `counts` to `object`, and returns it. Leaves out the metrics that `profile` does not show;
 * with no profile, those that are zero. */
json_t *to_json_with_counts(json_t *object, const ProfileCounts *counts, const Profile *profile);

/* The path, the command and the stamps, which are the run's settings. */
json_t *to_json_facts(const Profile *profile);

/* The reasons why counts may differ between runs, such as reading the clock. */
json_t *to_json_variations(const Profile *profile);
json_t *to_json_strings(const GPtrArray *strings);

/* Writes `document` and releases it. */
void to_json_write(json_t *document, FILE *out);
