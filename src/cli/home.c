/* `tally home` makes a JAVA_HOME whose launchers start Tally. It mirrors the real JDK with symbolic
 * links, but for these:
 *
 *   bin/java, bin/javac, ...  copies, as a launcher finds its JDK from its own resolved path
 *   bin/jlink, bin/jpackage   in a JDK without jmods, scripts: see place_linker
 *   lib/libjli.so             a copy, as the VM derives java.home from its path, and programs
 *                             fork ${java.home}/bin/java
 *   lib/server/libjvm.so      a link to Tally's
 *   lib/jvm.cfg               names no other VM
 *   stock-jdk                 a link to the real JDK, which also marks the home as ours
 *
 * Its path depends only on those of the JDK and of Tally, so it can be given to an IDE once. Each
 * call mends what is missing or out of date. Entries appear by rename, so that concurrent calls,
 * and programs that are running from the home, never see half of one. */
#include "cli/home.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/base.h"
#include "cli/jdk.h"
#include "cli/path.h"

static void require(bool succeeded, const char *action, const char *path) {
  if (!succeeded) fatal("cannot %s %s: %s", action, path, strerror(errno));
}

static char *draft_path(const char *path) {
  char *draft = checked_format("%s.%ld.draft", path, (long)getpid());
  unlink(draft); /* an interrupted process may have had our id */
  return draft;
}

static int create_file(const char *path, mode_t mode) {
  int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  require(file >= 0, "create", path);
  return file;
}

static void publish(const char *draft, const char *path) {
  require(rename(draft, path) == 0, "replace", path);
}

static void place_link(const char *target, const char *path) {
  char current[PATH_MAX] = "";
  if (readlink(path, current, sizeof current - 1) > 0 && strcmp(current, target) == 0) return;
  const char *draft = draft_path(path);
  require(symlink(target, draft) == 0, "create", draft);
  publish(draft, path);
}

/* A copy takes the time stamp of its source, by which it is known to be current. */
static void place_copy(const char *source, const char *path) {
  struct stat wanted, current;
  require(stat(source, &wanted) == 0, "read", source);
  if (lstat(path, &current) == 0 && current.st_size == wanted.st_size &&
      current.st_mtime == wanted.st_mtime)
    return;
  int input = open(source, O_RDONLY | O_CLOEXEC);
  require(input >= 0, "read", source);
  const char *draft = draft_path(path);
  int output = create_file(draft, wanted.st_mode & 0777);
  for (ssize_t sent; (sent = sendfile(output, input, NULL, GB)) != 0;)
    require(sent > 0, "write", draft);
  const struct timespec times[] = {wanted.st_atim, wanted.st_mtim};
  require(futimens(output, times) == 0 && close(output) == 0, "write", draft);
  close(input);
  publish(draft, path);
}

static void place_text(const char *text, const char *path, mode_t mode) {
  const char *draft = draft_path(path);
  int output = create_file(draft, mode);
  require(dprintf(output, "%s", text) >= 0 && close(output) == 0, "write", draft);
  publish(draft, path);
}

static bool is_regular_file(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

typedef void PlaceEntry(const char *name, const char *source, const char *path);

static void mirror_folder(const char *source, const char *path, PlaceEntry *place) {
  path_make_folders(path);
  DIR *folder = opendir(source);
  require(folder, "read", source);
  for (const struct dirent *entry; (entry = readdir(folder));) {
    const char *name = entry->d_name;
    if (name[0] != '.') place(name, path_join(source, name), path_join(path, name));
  }
  closedir(folder);
}

/* Since JDK 24 an installation may lack jmods. The tools that link an image then copy the files of
 * their own java.home, and refuse one whose libjvm.so has changed. So these run as the real JDK's,
 * on Tally's VM. */
static bool place_linker(const char *name, const char *source, const char *path) {
  if ((strcmp(name, "jlink") != 0 && strcmp(name, "jpackage") != 0) ||
      access(path_join(path_ancestor(source, 2), "jmods"), F_OK) == 0)
    return false;
  place_text(checked_format("#!/bin/sh\nhome=$(dirname \"$(readlink -f \"$0\")\")/..\n"
                            "exec \"$home/" JDK_STOCK_LINK
                            "/bin/%s\" \"-J-XXaltjvm=$home/lib/server\" \"$@\"\n",
                            name),
             path, 0777);
  return true;
}

static void place_in_bin(const char *name, const char *source, const char *path) {
  if (place_linker(name, source, path)) return;
  if (is_regular_file(source))
    place_copy(source, path);
  else
    place_link(source, path);
}

static void place_in_lib(const char *name, const char *source, const char *path) {
  if (strcmp(name, "libjli.so") == 0)
    place_copy(source, path);
  else if (strcmp(name, "server") != 0 && strcmp(name, "jvm.cfg") != 0)
    place_link(source, path);
}

static void place_at_top(const char *name, const char *source, const char *path) {
  if (strcmp(name, "bin") == 0)
    mirror_folder(source, path, place_in_bin);
  else if (strcmp(name, "lib") == 0)
    mirror_folder(source, path, place_in_lib);
  else
    place_link(source, path);
}

/* FNV-1a. */
static uint64_t hash_text(const char *text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (; *text; text++) hash = (hash ^ (uint8_t)*text) * 0x100000001b3;
  return hash;
}

char *home_prepare(void) {
  Jdk jdk = jdk_find();
  const char *stock = jdk_stock_home(&jdk);
  const char *vm = installation_library_file("libjvm.so");
  uint64_t key = hash_text(checked_format("%s\n%s", stock, vm));
  char *home = checked_format("%s/homes/%016" PRIx64, path_cache_folder(), key);

  path_make_folders(path_join(home, "lib/server"));
  place_link(stock, path_join(home, JDK_STOCK_LINK));
  place_link(vm, path_join(home, "lib/server/libjvm.so"));
  place_text("-server KNOWN\n-client IGNORE\n", path_join(home, "lib/jvm.cfg"), 0666);
  mirror_folder(stock, home, place_at_top);
  return home;
}
