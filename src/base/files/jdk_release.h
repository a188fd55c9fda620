/* Reads a JDK's `release` file, which gives its version. The command and the VM both use this
 * before they start any thread. */
#pragma once

#include "base/jdk_version.h"

/* Returns the text of the file in `home`, valid until the next call; or NULL, with errno set. */
const char *jdk_release_read(const char *home);
/* The JDK's full version. One that Tally does not support is fatal, and the message says that
 * `home` came from `origin`. */
const char *jdk_release_check(const char *release, const char *home, const char *origin);
