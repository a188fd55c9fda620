/* Finds source files, by paths such as java/util/Map.java, in folders and in zip or jar files. */
#pragma once

#include "report/profile/profile.h"

typedef struct Sources Sources;

/* `search_path` has colons between its entries, all of which must exist. If it is NULL, the usual
 * folders of a Java project are searched, and all modules of the build that the current folder is
 * part of. The sources of the profile's JDK come last. */
Sources *sources_open(const char *search_path, const Profile *profile);
void sources_close(Sources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sources, sources_close)

/* These return NULL if there is no such file. The caller frees the result. */

/* The absolute and printable name of the file, if it is in a folder. */
char *sources_locate(const Sources *sources, const char *path);

/* The file's text as valid UTF-8. */
char *sources_read(const Sources *sources, const char *path);

/* Names the first few of `paths` in one warning, if there are any. */
void sources_warn_missing(const GPtrArray *paths, const char *consequence);
