/* Looks for a supported JDK in JAVA_HOME and on PATH. */
#include "cli/jdk.h"

#include <errno.h>
#include <unistd.h>

#include "base/files/jdk_release.h"
#include "cli/path.h"

static Jdk find_in_java_home(const char *home) {
  const char *release = jdk_release_read(home);
  if (!release)
    fatal("JAVA_HOME is %s, which is not a JDK: cannot read its release file: %s", home,
          strerror(errno));
  return (Jdk){home, jdk_release_check(release, home, "JAVA_HOME")};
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
    const char *release = jdk_release_read(home);
    if (release) return (Jdk){home, jdk_release_check(release, home, "PATH")};
    if (!passed_over) passed_over = java;
  }
  if (passed_over)
    fatal("no JDK found: %s is not part of one; set JAVA_HOME to a JDK " SUPPORTED_JDKS,
          passed_over);
  fatal("no JDK found: set JAVA_HOME to a JDK " SUPPORTED_JDKS ", or put its java on PATH");
}

/* The copy of the command in a home or an image runs on that. */
Jdk jdk_find(void) {
  const char *folder = installation_library_folder();
  if (is_vm_folder(folder)) return find_in_java_home(path_ancestor(folder, 2));
  const char *home = getenv("JAVA_HOME");
  if (home && *home) return find_in_java_home(home);
  const char *search_path = getenv("PATH");
  return find_on_path(search_path ? search_path : "/bin:/usr/bin"); /* as execvp does */
}

char *jdk_stock_home(const Jdk *jdk) { /* the real JDK, even behind a home from `tally home` */
  char *home = realpath(path_join(jdk->home, JDK_STOCK_LINK), NULL);
  if (!home) home = realpath(jdk->home, NULL);
  if (!home) fatal("cannot resolve %s: %s", jdk->home, strerror(errno));
  return home;
}
