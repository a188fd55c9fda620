/* Makes, finds and clears away performance-data files. /tmp is open to all users, so nothing that
 * is found there is trusted. Containers may share it and have the same process ids, so a VM holds a
 * lock on its file, as the stock JVM does. */
#include "jdk/diagnostics/perf_file.h"

#include "base/transient_files.h"
#include "runtime/metadata/names.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <pwd.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER_PREFIX P_tmpdir "/hsperfdata_"

static Name folder_path(void) {
  struct passwd entry, *found = NULL;
  char texts[2048];
  getpwuid_r(geteuid(), &entry, texts, sizeof texts, &found);
  return found ? name_format(FOLDER_PREFIX "%s", found->pw_name)
               : name_format(FOLDER_PREFIX "%u", geteuid());
}

/* Opens the folder only if it is the user's own, and nobody else can change it. */
static int open_folder(const char *path) {
  int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  struct stat status;
  if (folder >= 0 && fstat(folder, &status) == 0 && status.st_uid == geteuid() &&
      !(status.st_mode & (S_IWGRP | S_IWOTH)))
    return folder;
  if (folder >= 0) close(folder);
  return -1;
}

/* False if a live VM has the file. A file system that has no locks can't tell. */
static bool try_lock(int file) {
  return flock(file, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

typedef struct Creation {
  int folder;
  void *memory;
} Creation;

static bool create_and_map(const char *path, void *context) {
  Creation *creation = context;
  const char *name = strrchr(path, '/') + 1;
  int file = openat(creation->folder, name, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (file < 0) return false;
  struct stat status;
  bool is_ours = try_lock(file) && fstat(file, &status) == 0 && S_ISREG(status.st_mode) &&
                 status.st_nlink == 1;
  /* The blocks are taken now, as a full disk would otherwise turn a store into SIGBUS. */
  if (is_ours && (!status.st_size || ftruncate(file, 0) == 0) &&
      posix_fallocate(file, 0, PERF_FILE_BYTES) == 0)
    creation->memory = mmap(NULL, PERF_FILE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (is_ours && creation->memory == MAP_FAILED) unlinkat(creation->folder, name, 0);
  close(file); /* The lock lasts as long as the mapping. */
  return creation->memory != MAP_FAILED;
}

void *perf_file_create(void) {
  Name folder = folder_path();
  mkdir(folder.text, 0755);
  Creation creation = {open_folder(folder.text), MAP_FAILED};
  if (creation.folder < 0) return NULL;
  bool is_made = transient_file_create(name_format("%.400s/%d", folder.text, getpid()).text,
                                       create_and_map, &creation);
  close(creation.folder);
  return is_made ? creation.memory : NULL;
}

static void remove_if_stale(int folder, const char *name) {
  char *end = NULL;
  long pid = strtol(name, &end, 10);
  if (*end || pid <= 0 || pid > INT32_MAX || kill((pid_t)pid, 0) == 0 || errno != ESRCH) return;
  int file = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return;
  if (try_lock(file)) unlinkat(folder, name, 0);
  close(file);
}

void perf_file_remove_stale(void) {
  int folder = open_folder(folder_path().text);
  DIR *listing = folder >= 0 ? fdopendir(folder) : NULL;
  for (const struct dirent *entry; listing && (entry = readdir(listing));)
    remove_if_stale(folder, entry->d_name);
  if (listing) {
    closedir(listing);
  } else if (folder >= 0) {
    close(folder);
  }
}

/* ---- The files of other processes ---- */

/* The id by which a process in a container knows itself is the last on this line. */
static int innermost_pid(int pid) {
  FILE *status = fopen(name_format("/proc/%d/status", pid).text, "re");
  char line[256];
  while (status && fgets(line, sizeof line, status))
    if (starts_with(line, "NSpid:\t")) pid = (int)strtol(strrchr(line, '\t'), NULL, 10);
  if (status) fclose(status);
  return pid;
}

static void *map_if_owned(const char *path, uid_t owner, size_t *size_bytes) {
  int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return NULL;
  struct stat status;
  void *memory = MAP_FAILED;
  if (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == owner &&
      status.st_size <= INT32_MAX) {
    *size_bytes = (size_t)status.st_size;
    memory = mmap(NULL, *size_bytes, PROT_READ, MAP_SHARED, file, 0);
  }
  close(file);
  return memory == MAP_FAILED ? NULL : memory;
}

void *perf_file_map_other(int pid, size_t *size_bytes) {
  struct stat process;
  if (stat(name_format("/proc/%d", pid).text, &process) != 0) return NULL;
  int own_pid = innermost_pid(pid);
  Name root = own_pid == pid ? (Name){""} : name_format("/proc/%d/root", pid);
  glob_t found;
  if (glob(name_format("%.40s" FOLDER_PREFIX "*/%d", root.text, own_pid).text, 0, NULL, &found) !=
      0)
    return NULL;
  void *memory = NULL;
  for (size_t i = 0; i < found.gl_pathc && !memory; i++)
    memory = map_if_owned(found.gl_pathv[i], process.st_uid, size_bytes);
  globfree(&found);
  return memory;
}
