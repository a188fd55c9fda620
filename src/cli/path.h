/* File names. Results are freshly allocated; the command is short-lived and does not free them. */
#pragma once

char *path_join(const char *folder, const char *name);

/* An absolute path without its last `levels` components. The root comes out as "". */
char *path_ancestor(const char *path, int levels);

/* Makes a folder and its missing parents. Failure is fatal. */
void path_make_folders(const char *path);

/* $XDG_CACHE_HOME/tally, by default ~/.cache/tally. It may not exist yet. */
char *path_cache_folder(void);
