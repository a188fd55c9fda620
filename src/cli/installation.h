/* Tally's own files. They are found relative to the executable, so that a build folder and an
 * installed tree both work wherever they are moved. */
#pragma once

/* The running executable, with every symbolic link resolved. */
const char *installation_executable(void);

/* PREFIX/lib/tally, which holds libjvm.so. */
const char *installation_library_folder(void);

/* The path of a file in that folder. Its absence is fatal. */
char *installation_library_file(const char *name);
