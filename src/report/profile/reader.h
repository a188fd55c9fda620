/* Reads profile files (docs/profile-format.md). */
#pragma once

#include "report/profile/profile.h"

/* Reads a file, or sums the profiles in a folder. Exits with a message that names the file and the
 * cause if one is foreign, newer, truncated or damaged, or does not fit the others. */
Profile *reader_load(const char *path, ReadOptions options);
