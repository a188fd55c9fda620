/* Finds the version in a JDK's `release` file. */
#include "base/files/jdk_release.h"

#include <fcntl.h>
#include <unistd.h>

/* The text gets a leading newline. A JDK's is under 2 KB; only the list of modules is long. */
const char *jdk_release_read(const char *home) {
  static char text[16 * KB];
  char *path = checked_format("%s/release", home);
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  free(path);
  if (file < 0) return NULL;
  ssize_t length = read(file, text + 1, sizeof text - 2);
  close(file);
  if (length < 0) return NULL;
  text[0] = '\n';
  text[1 + length] = '\0';
  return text;
}

/* The value that follows `opening`, up to its closing quote; NULL if there is none. */
static char *value_after(const char *release, const char *opening) {
  const char *line = strstr(release, opening);
  if (!line) return NULL;
  const char *value = line + strlen(opening);
  return checked_format("%.*s", (int)strcspn(value, "\"\n"), value);
}

const char *jdk_release_check(const char *release, const char *home, const char *origin) {
  char *version = value_after(release, "\nJAVA_VERSION=\"");
  if (!version) fatal("%s (from %s) is not a JDK: its release file has no version", home, origin);
  if (!jdk_supported_feature(version))
    fatal("unsupported JDK version %s in %s (from %s); set JAVA_HOME to a JDK " SUPPORTED_JDKS,
          version, home, origin);
  char *full_version = value_after(release, "\nJAVA_RUNTIME_VERSION=\"");
  if (!full_version) return version;
  free(version);
  return full_version;
}
