/* Placing files, each by way of a draft that is then renamed. */
#include "cli/place.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "cli/path.h"

void require(bool succeeded, const char *action, const char *path) {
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

void place_link(const char *target, const char *path) {
  char current[PATH_MAX] = "";
  if (readlink(path, current, sizeof current - 1) > 0 && strcmp(current, target) == 0) return;
  const char *draft = draft_path(path);
  require(symlink(target, draft) == 0, "create", draft);
  publish(draft, path);
}

/* A copy takes the time stamp of its source, by which it is known to be current. */
void place_copy(const char *source, const char *path) {
  struct stat wanted, current;
  require(stat(source, &wanted) == 0, "read", source);
  if (lstat(path, &current) == 0 && S_ISREG(current.st_mode) && current.st_size == wanted.st_size &&
      current.st_mtime == wanted.st_mtime)
    return;
  int input = open(source, O_RDONLY | O_CLOEXEC);
  require(input >= 0, "read", source);
  const char *draft = draft_path(path);
  int output = create_file(draft, wanted.st_mode & S_IXUSR ? 0777 : 0666);
  for (ssize_t sent; (sent = sendfile(output, input, NULL, GB)) != 0;)
    require(sent > 0, "write", draft);
  const struct timespec times[] = {wanted.st_atim, wanted.st_mtim};
  require(futimens(output, times) == 0 && close(output) == 0, "write", draft);
  close(input);
  publish(draft, path);
}

void place_text(const char *text, const char *path, mode_t mode) {
  const char *draft = draft_path(path);
  int output = create_file(draft, mode);
  require(dprintf(output, "%s", text) >= 0 && close(output) == 0, "write", draft);
  publish(draft, path);
}

void place_folder(const char *path) {
  struct stat status;
  if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode)) unlink(path);
  require(mkdir(path, 0777) == 0 || errno == EEXIST, "make the folder", path);
}

void place_entries(const char *source, const char *path, PlaceEntry *place) {
  place_folder(path);
  DIR *folder = opendir(source);
  require(folder, "read", source);
  for (const struct dirent *entry; (entry = readdir(folder));) {
    const char *name = entry->d_name;
    if (name[0] != '.') place(name, path_join(source, name), path_join(path, name));
  }
  closedir(folder);
}

void place_tree(UNUSED const char *name, const char *source, const char *path) {
  struct stat status;
  if (stat(source, &status) != 0) return; /* a link to a package that is not installed */
  if (S_ISDIR(status.st_mode))
    place_entries(source, path, place_tree);
  else if (S_ISREG(status.st_mode))
    place_copy(source, path);
}
