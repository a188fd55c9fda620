/* A run that is killed or crashes writes no profile, and other files may hide that: the profile of
 * an earlier run in its place, or those of other forks in its folder. Such a run first puts a
 * hidden marker, .NAME.pending, beside its profile, and removes it once the profile is written. A
 * gate refuses to decide while a marker is there. */
#pragma once

#define RUN_MARKER_SUFFIX ".pending"

/* The caller frees it. */
char *run_marker_path(const char *profile);

/* A stream gets no marker, and nor does a profile whose folder cannot be written. */
void run_marker_place(const char *profile);
void run_marker_remove(const char *profile);
