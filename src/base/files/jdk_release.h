/* A JDK's `release` file, which says what it is. */
#pragma once

#include "base/base.h"

enum { SUPPORTED_JDK_FEATURE = 17 };

/* The text of the file in `home`, good until the next call; NULL, with errno set, on failure. */
const char *jdk_release_read(const char *home);
/* The JDK's full version. One that Tally does not support is fatal, and the message says that
 * `home` came from `origin`. */
const char *jdk_release_check(const char *release, const char *home, const char *origin);
