/* `tally home` makes a JAVA_HOME whose launchers start Tally. It mirrors the real JDK with symbolic
 * links, but for these:
 *
 *   bin/java, bin/javac, ...  copies, as a launcher finds its JDK from its own resolved path
 *   bin/jlink, bin/jpackage   in a JDK without jmods, scripts: see place_linker
 *   lib/libjli.so             a copy, as the VM derives java.home from its path, and programs
 *                             fork ${java.home}/bin/java
 *   lib/server/               a link to Tally's libjvm.so, or a copy of it with all that it needs
 *   lib/jvm.cfg               names no other VM
 *   release                   names Tally as the implementor, for build tools and for the VM
 *   stock-jdk                 a link to the real JDK, which also marks the home as ours
 *
 * Each call mends what is missing or out of date. The path of a private home depends only on those
 * of the JDK and of Tally, so it can be given to an IDE once. */
#include "cli/home.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/files/cache_folder.h"
#include "base/files/jdk_release.h"
#include "cli/jdk.h"
#include "cli/path.h"
#include "cli/place.h"

enum { SHARED_UMASK = S_IWGRP | S_IWOTH, PRIVATE_UMASK = S_IRWXG | S_IRWXO };

/* ---- What makes a JDK's folder Tally's ---- */

static void place_release(const char *jdk_home, const char *home) {
  const char *release = jdk_release_read(jdk_home);
  require(release, "read", path_join(jdk_home, "release"));
  char *text = checked_strdup(TALLY_IMPLEMENTOR_LINE);
  for (char *rest = checked_strdup(release), *line; (line = strsep(&rest, "\n"));)
    if (*line && !starts_with(line, "IMPLEMENTOR=")) text = checked_format("%s%s\n", text, line);
  place_text(text, path_join(home, "release"), 0666);
}

static void choose_vm(const char *jdk_home, const char *home) {
  place_text("-server KNOWN\n-client IGNORE\n", path_join(home, "lib/jvm.cfg"), 0666);
  place_release(jdk_home, home);
}

/* The command comes along, as it writes the start-up caches. */
static void copy_vm(const char *home) {
  static const char *const parts[] = {"libjvm.so", "warmup", "jlink"};
  const char *folder = path_join(home, VM_FOLDER);
  place_folder(folder);
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    place_tree(parts[i], installation_library_file(parts[i]), path_join(folder, parts[i]));
  place_copy(installation_executable(), path_join(folder, "tally"));
}

/* ---- Mirroring the JDK ---- */

/* How the bulk of the JDK gets into the home. */
static PlaceEntry *borrow;

static void borrow_by_link(UNUSED const char *name, const char *source, const char *path) {
  place_link(source, path);
}

static bool is_regular_file(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* Since JDK 24 an installation may lack jmods. The tools that link an image then copy the files of
 * their own java.home, and refuse one whose libjvm.so has changed. So these run as the real JDK's,
 * on Tally's VM. */
static bool place_linker(const char *name, const char *source, const char *path) {
  if ((strcmp(name, "jlink") != 0 && strcmp(name, "jpackage") != 0) ||
      access(path_join(path_ancestor(source, 2), "jmods"), F_OK) == 0)
    return false;
  place_text(checked_format("#!/bin/sh\nhome=$(dirname \"$(readlink -f \"$0\")\")/..\n"
                            "exec \"$home/" JDK_STOCK_LINK "/bin/%s\" "
                            "\"-J-XXaltjvm=$home/" VM_FOLDER "\" -J-Xtally:jlink \"$@\"\n",
                            name),
             path, 0777);
  return true;
}

static void place_in_bin(const char *name, const char *source, const char *path) {
  if (place_linker(name, source, path)) return;
  if (is_regular_file(source))
    place_copy(source, path);
  else
    borrow(name, source, path);
}

static void place_in_lib(const char *name, const char *source, const char *path) {
  if (strcmp(name, "libjli.so") == 0)
    place_copy(source, path);
  else if (strcmp(name, "server") != 0 && strcmp(name, "jvm.cfg") != 0)
    borrow(name, source, path);
}

static void place_at_top(const char *name, const char *source, const char *path) {
  if (strcmp(name, "bin") == 0)
    place_entries(source, path, place_in_bin);
  else if (strcmp(name, "lib") == 0)
    place_entries(source, path, place_in_lib);
  else if (strcmp(name, "release") != 0)
    borrow(name, source, path);
}

static void mirror_jdk(const char *stock, const char *home, PlaceEntry *how) {
  borrow = how;
  place_link(stock, path_join(home, JDK_STOCK_LINK));
  place_entries(stock, home, place_at_top);
  choose_vm(stock, home);
}

/* ---- A private home ---- */

/* FNV-1a. */
static uint64_t hash_text(const char *text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (; *text; text++) hash = (hash ^ (uint8_t)*text) * 0x100000001b3;
  return hash;
}

char *home_prepare_private(void) {
  Jdk jdk = jdk_find();
  const char *stock = jdk_stock_home(&jdk);
  const char *vm = installation_library_file("libjvm.so");
  uint64_t key = hash_text(checked_format("%s\n%s", stock, vm));
  char *home = checked_format("%s/homes/%016" PRIx64, path_cache_folder(), key);
  umask(PRIVATE_UMASK);
  path_make_folders(path_join(home, VM_FOLDER));
  place_link(vm, path_join(home, VM_FOLDER "/libjvm.so"));
  mirror_jdk(stock, home, borrow_by_link);
  return home;
}

/* ---- A shared home ---- */

static bool is_open_to_all(const char *folder) {
  for (char *path = checked_strdup(folder); *path; path = path_ancestor(path, 1)) {
    struct stat status;
    if (stat(path, &status) != 0 || !(status.st_mode & S_IXOTH)) return false;
  }
  return true;
}

static bool has_entry(const char *folder, const char *name) {
  struct stat status;
  return lstat(path_join(folder, name), &status) == 0;
}

static bool is_empty_or_home(const char *path) {
  if (has_entry(path, JDK_STOCK_LINK)) return true;
  DIR *folder = opendir(path);
  require(folder, "read", path);
  const struct dirent *entry = NULL;
  while ((entry = readdir(folder)) && (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..")))
    continue;
  closedir(folder);
  return !entry;
}

static char *make_shared_folder(const char *folder) {
  require(make_folders(folder, 0777), "make the folder", folder);
  char *home = realpath(folder, NULL);
  require(home, "resolve", folder);
  if (!is_empty_or_home(home))
    fatal("%s is neither empty nor a home that tally has made; choose another folder", home);
  require(chmod(home, 0777 & ~SHARED_UMASK) == 0, "change the mode of", home);
  return home;
}

/* A JDK in a user's private folder, where version managers put them, has to be copied. */
char *home_prepare_shared(const char *folder) {
  Jdk jdk = jdk_find();
  const char *stock = jdk_stock_home(&jdk);
  umask(SHARED_UMASK);
  char *home = make_shared_folder(folder);
  if (starts_with(path_join(home, ""), path_join(stock, "")))
    fatal("%s lies in the JDK that it would mirror; choose another folder", home);
  mirror_jdk(stock, home, is_open_to_all(stock) ? borrow_by_link : place_tree);
  copy_vm(home);
  const char *report = path_join(installation_library_folder(), "tally-report");
  if (is_regular_file(report)) place_copy(report, path_join(home, VM_FOLDER "/tally-report"));
  place_link("../" VM_FOLDER "/tally", path_join(home, "bin/tally"));
  if (!is_open_to_all(home))
    fprintf(stderr, "tally: warning: other users cannot enter a folder above %s\n", home);
  return home;
}

/* ---- A run-time image ---- */

/* The processor that an ELF file is for, in the file's own byte order; 0 for any other file. */
static uint16_t machine_of(const char *path) {
  Elf64_Ehdr header;
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  bool is_elf = read(file, &header, sizeof header) == sizeof header &&
                memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
  close(file);
  return is_elf ? header.e_machine : 0;
}

static void remove_hotspot_archives(const char *image) {
  glob_t found;
  require(chdir(image) == 0, "enter", image);
  if (glob(VM_FOLDER "/*.jsa", 0, NULL, &found) != 0) return;
  for (size_t i = 0; i < found.gl_pathc; i++)
    require(unlink(found.gl_pathv[i]) == 0, "remove", found.gl_pathv[i]);
}

void home_convert_image(const char *folder) {
  const char *image = realpath(folder, NULL);
  const char *release = image ? jdk_release_read(image) : NULL;
  if (!release)
    fatal("%s is no run-time image: cannot read its release file: %s", folder, strerror(errno));
  jdk_release_check(release, image, "the command line");
  if (has_entry(image, "jmods") || has_entry(image, "lib/src.zip")) /* jlink makes neither */
    fatal("%s is an installed JDK, and is left as it is; make a home for it with tally home",
          image);
  if (machine_of(path_join(image, "lib/libjava.so")) != machine_of(installation_executable()))
    fatal("%s is an image for another kind of machine, on which this Tally cannot run", image);
  umask(SHARED_UMASK);
  copy_vm(image);
  choose_vm(image, image);
  remove_hotspot_archives(image);
}
