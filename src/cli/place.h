/* Putting files into a home or a run-time image. Each function leaves alone what is already right,
 * and replaces the rest by renaming. So concurrent calls, and programs that are running from the
 * folder, never see half of a file. Permissions follow the umask, and any failure is fatal. */
#pragma once

#include <sys/stat.h>

#include "base/base.h"

/* Ends the command with "cannot ACTION PATH" and the text of errno, unless it has `succeeded`. */
void require(bool succeeded, const char *action, const char *path);

void place_link(const char *target, const char *path);
void place_copy(const char *source, const char *path);
void place_text(const char *text, const char *path, mode_t mode);
void place_folder(const char *path);

typedef void PlaceEntry(const char *name, const char *source, const char *path);
/* Makes the folder `path`, and calls `place` for each entry of the folder `source`. */
void place_entries(const char *source, const char *path, PlaceEntry *place);
/* Copies a file, or a folder with all that is in it. Links are followed. */
PlaceEntry place_tree;
