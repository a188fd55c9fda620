/* Checks that two profiles count comparable runs of a program. A run that failed, or whose profile
 * is missing, counts less than it should, and that must never pass a CI gate as an improvement. */
#pragma once

#include "report/profile/profile.h"

/* Warns of each difference, and adds to `warnings` a fixed sentence with nothing from the profiles
 * in it. If `is_for_gate`, exits with a message where a difference could hide a regression. */
void comparable_check(const Profile *old, const Profile *new, bool is_for_gate,
                      GPtrArray *warnings);
