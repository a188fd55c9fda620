/* File names, and the places of Tally's own files. Those are found relative to the executable, so
 * that a build folder and an installed tree both work wherever they are moved. Results are freshly
 * allocated; the command is short-lived and does not free them. */
#pragma once

char *path_join(const char *folder, const char *name);

/* An absolute path without its last `levels` components. The root comes out as "". */
char *path_ancestor(const char *path, int levels);

/* Makes a folder and its missing parents. Failure is fatal. */
void path_make_folders(const char *path);

/* $XDG_CACHE_HOME/tally, by default ~/.cache/tally. It may not exist yet. */
char *path_cache_folder(void);

/* The running executable, with every symbolic link resolved. */
const char *installation_executable(void);

/* The folder of libjvm.so: PREFIX/lib/tally, or in a home or an image that of the command too. */
const char *installation_library_folder(void);

/* The path of a file in that folder. Its absence is fatal. */
char *installation_library_file(const char *name);
