/* What is special to `cost` in a diff. It means something only between runs on one version of the
 * model machine, and a change in it has a cause among its parts. */
#pragma once

#include "report/profile/profile.h"

/* Settles whether the diff has cost, and hides it in both profiles if not. `metric` is that of
 * --metric, or negative. Exits if the diff is of cost, and that cannot be compared. */
void cost_change_settle(Profile *old, Profile *new, const GArray *gates, int metric);

/* The part that moved furthest in the direction of the whole; -1 if cost is hidden or unchanged. */
int cost_change_main_part(const Profile *old, const Profile *new);
