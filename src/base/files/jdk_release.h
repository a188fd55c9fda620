/* Reads a JDK's `release` file, which gives its version. The command and the VM both use this
 * before they start any thread. */
#pragma once

#include "base/base.h"

/* The line of the release file by which a home, or a run-time image, says that it runs Tally. */
#define TALLY_IMPLEMENTOR_LINE "IMPLEMENTOR=\"Tally\"\n"
/* Where the launcher looks for libjvm.so. In a shared home or an image, all of Tally lies there. */
#define VM_FOLDER "lib/server"

static inline bool jdk_release_is_tallys(const char *release) {
  return strstr(release, "\n" TALLY_IMPLEMENTOR_LINE);
}

static inline bool is_vm_folder(const char *path) {
  const char *last = strrchr(path, '/');
  return last && strcmp(last, "/server") == 0;
}

#include "base/jdk_version.h"

/* Returns the text of the file in `home`, valid until the next call; or NULL, with errno set. */
const char *jdk_release_read(const char *home);
/* The JDK's full version. One that Tally does not support is fatal, and the message says that
 * `home` came from `origin`. */
const char *jdk_release_check(const char *release, const char *home, const char *origin);
