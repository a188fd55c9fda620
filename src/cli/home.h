/* `tally home`: a JAVA_HOME whose every launcher starts Tally. */
#pragma once

/* These make or refresh a home for the current JDK and this installation, and return its path. The
 * first lies in the cache folder, and is private. The second has a copy of Tally, can be moved, and
 * is for any user. */
char *home_prepare_private(void);
char *home_prepare_shared(const char *folder);

/* Puts a copy of Tally in the place of HotSpot, in a run-time image that jlink has made. */
void home_convert_image(const char *folder);
