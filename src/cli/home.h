/* `tally home`: a JAVA_HOME, in the cache folder, whose every launcher starts Tally. */
#pragma once

/* Makes or refreshes the home for the current JDK and this installation, and returns its path. */
char *home_prepare(void);
