/* Marks a counting run that has not yet written its profile. A run that is killed or crashes writes
 * none, and other files may hide that: an earlier run's profile in its place, or those of other
 * forks in its folder. So such a run first puts a hidden file, .NAME.pending, beside its profile,
 * and removes it once the profile is written. `tally diff` refuses to gate while a marker is
 * there. */
#pragma once

#define RUN_MARKER_SUFFIX ".pending"

/* Returns the path of a profile's marker. The caller frees it. */
char *run_marker_path(const char *profile);

/* A stream gets no marker, and nor does a profile whose folder cannot be written. */
void run_marker_place(const char *profile);
void run_marker_remove(const char *profile);
