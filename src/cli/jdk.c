#include "cli/jdk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/base.h"
#include "cli/path.h"

enum { SUPPORTED_FEATURE = 17 };

/* The text of HOME/release after a leading newline, or null with errno set. A JDK's is under 2 KB;
 * only the list of modules is long. */
static const char *read_release(const char *home) {
  static char text[16 * KB] = "\n";
  int file = open(path_join(home, "release"), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return NULL;
  ssize_t length = read(file, text + 1, sizeof text - 2);
  close(file);
  if (length < 0) return NULL;
  text[1 + length] = '\0';
  return text;
}

/* The value in the line KEY="value", or null. */
static char *release_value(const char *release, const char *key) {
  const char *opening = checked_format("\n%s=\"", key);
  const char *line = strstr(release, opening);
  if (!line) return NULL;
  const char *value = line + strlen(opening);
  return checked_format("%.*s", (int)strcspn(value, "\"\n"), value);
}

static Jdk check_version(const char *home, const char *release, const char *origin) {
  const char *version = release_value(release, "JAVA_VERSION");
  if (!version) fatal("%s (from %s) is not a JDK: its release file has no version", home, origin);
  if (strtol(version, NULL, 10) != SUPPORTED_FEATURE)
    fatal("unsupported JDK version %s in %s (from %s); set JAVA_HOME to a JDK %d", version, home,
          origin, SUPPORTED_FEATURE);
  const char *full_version = release_value(release, "JAVA_RUNTIME_VERSION");
  return (Jdk){home, full_version ? full_version : version};
}

static Jdk find_in_java_home(const char *home) {
  const char *release = read_release(home);
  if (!release)
    fatal("JAVA_HOME is %s, which is not a JDK: cannot read its release file: %s", home,
          strerror(errno));
  return check_version(home, release, "JAVA_HOME");
}

/* A `java` outside any JDK is passed over: it is a version manager's script, or Tally itself. */
static Jdk find_on_path(const char *search_path) {
  const char *passed_over = NULL;
  char *rest = checked_strdup(search_path);
  for (const char *folder; (folder = strsep(&rest, ":"));) {
    const char *java = path_join(*folder ? folder : ".", "java");
    const char *resolved = access(java, X_OK) == 0 ? realpath(java, NULL) : NULL;
    if (!resolved) continue;
    const char *home = path_ancestor(resolved, 2);
    const char *release = read_release(home);
    if (release) return check_version(home, release, "PATH");
    if (!passed_over) passed_over = java;
  }
  if (passed_over)
    fatal("no JDK found: %s is not part of one; set JAVA_HOME to a JDK %d", passed_over,
          SUPPORTED_FEATURE);
  fatal("no JDK found: set JAVA_HOME to a JDK %d, or put its java on PATH", SUPPORTED_FEATURE);
}

Jdk jdk_find(void) {
  const char *home = getenv("JAVA_HOME");
  if (home && *home) return find_in_java_home(home);
  const char *search_path = getenv("PATH");
  return find_on_path(search_path ? search_path : "/bin:/usr/bin"); /* as execvp does */
}

char *jdk_stock_home(const Jdk *jdk) {
  char *home = realpath(path_join(jdk->home, JDK_STOCK_LINK), NULL);
  if (!home) home = realpath(jdk->home, NULL);
  if (!home) fatal("cannot resolve %s: %s", jdk->home, strerror(errno));
  return home;
}
