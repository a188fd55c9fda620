/* Reads the memory and CPU limits of the process's control group. A group's limit is the least of
 * its own and its ancestors', so the group's folder is found, and then each folder up to the mount
 * point is read. See Documentation/admin-guide/cgroup-v2.rst, cgroup-v1/memory.rst and
 * scheduler/sched-bwc.rst in the kernel's sources.
 *
 * Parsing the mount table would cost every start more than all the rest. So it is read only if the
 * group is not under /sys/fs/cgroup, where systemd and the container runtimes put it. */
#include "base/os/cgroup.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

typedef struct Group {
  const char *root; /* goes before /proc and /sys */
  const char *controller;
  bool is_unified;     /* version 2 */
  char path[PATH_MAX]; /* within the hierarchy, without a slash at its end */
  char folder[PATH_MAX];
  size_t mount_length; /* of the part of `folder` that is the mount point */
} Group;

/* ---- Files ---- */

static bool join(char path[PATH_MAX], const char *folder, const char *name) {
  return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}

static bool has_file(const char *folder, const char *name) {
  char path[PATH_MAX];
  return join(path, folder, name) && access(path, F_OK) == 0;
}

/* Calls `visit` with each line, less its newline, until that returns true. */
static bool find_line(const char *folder, const char *name,
                      bool (*visit)(char *line, void *context), void *context) {
  char path[PATH_MAX], *line = NULL;
  FILE *file = join(path, folder, name) ? fopen(path, "re") : NULL;
  if (!file) return false;
  bool is_found = false;
  for (size_t capacity = 0; !is_found && getline(&line, &capacity, file) > 0;) {
    *strchrnul(line, '\n') = '\0';
    is_found = visit(line, context);
  }
  free(line);
  (void)fclose(file);
  return is_found;
}

/* The file's first number, and its second in `*second`. No limit is "max", a negative number or a
 * missing file, and gives CGROUP_UNLIMITED. */
static uint64_t read_numbers(const char *folder, const char *name, uint64_t *second) {
  char path[PATH_MAX], text[64], *rest;
  int file = join(path, folder, name) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (file < 0) return CGROUP_UNLIMITED;
  ssize_t length = read(file, text, sizeof text - 1);
  close(file);
  if (length <= 0 || text[0] < '0' || text[0] > '9') return CGROUP_UNLIMITED;
  text[length] = '\0';
  uint64_t first = strtoull(text, &rest, 10);
  if (second) *second = strtoull(rest, NULL, 10);
  return first;
}

static bool is_listed(char *names, const char *wanted) {
  for (const char *name; (name = strsep(&names, ","));)
    if (strcmp(name, wanted) == 0) return true;
  return false;
}

/* ---- Finding the group ---- */

/* A line is "number:controller,...:path". Version 2's has no controllers, and holds those that no
 * other line names. */
static bool note_membership(char *line, void *context) {
  Group *group = context;
  strsep(&line, ":");
  char *controllers = strsep(&line, ":");
  if (!line || strlen(line) >= sizeof group->path) return false;
  bool is_unified = !*controllers;
  if (!is_unified && !is_listed(controllers, group->controller)) return false;
  snprintf(group->path, sizeof group->path, "%s", strcmp(line, "/") == 0 ? "" : line);
  group->is_unified = is_unified;
  return !is_unified;
}

/* `below` is the group's path from the mount point. */
static bool try_folder(Group *group, const char *mount_point, const char *below) {
  /* The path of a group outside the process's cgroup namespace leads out of the mount. */
  if (strncmp(below, "/..", 3) == 0 && (below[3] == '/' || !below[3])) return false;
  group->mount_length = strlen(group->root) + strlen(mount_point);
  return snprintf(group->folder, PATH_MAX, "%s%s%s", group->root, mount_point, below) < PATH_MAX &&
         has_file(group->folder, "cgroup.procs");
}

/* The mount table writes a space, a tab, a newline or a backslash as three octal digits. */
static char *unescape(char *text) {
  char *out = text;
  for (const char *in = text; *in; in++) {
    bool is_escape = *in == '\\' && strspn(in + 1, "01234567") >= 3;
    *out++ = (char)(is_escape ? (in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0') : *in);
    if (is_escape) in += 3;
  }
  *out = '\0';
  return text;
}

/* A line is "id parent device root point options [tag]... - type source options", as proc(5) says.
 * In a container, the root may be the container's own group. */
static bool try_mount(char *line, void *context) {
  enum { ROOT = 3, POINT, FIELD_COUNT };
  Group *group = context;
  char *rest = strstr(line, " - "), *fields[FIELD_COUNT];
  if (!rest) return false;
  rest += strlen(" - ");
  const char *type = strsep(&rest, " ");
  strsep(&rest, " ");
  if (strcmp(type, group->is_unified ? "cgroup2" : "cgroup") != 0 ||
      (!group->is_unified && !is_listed(rest, group->controller)))
    return false;
  for (int i = 0; i < FIELD_COUNT; i++)
    if (!(fields[i] = strsep(&line, " "))) return false;
  const char *mount_root = strcmp(fields[ROOT], "/") == 0 ? "" : unescape(fields[ROOT]);
  size_t length = strlen(mount_root);
  if (strncmp(group->path, mount_root, length) != 0) return false;
  const char *below = group->path + length;
  return (!*below || *below == '/') && try_folder(group, unescape(fields[POINT]), below);
}

static bool find_group(Group *group, const char *root, const char *controller) {
  group->root = root;
  group->controller = controller;
  group->is_unified = false;
  if (!find_line(root, "proc/self/cgroup", note_membership, group) && !group->is_unified)
    return false;
  char usual[PATH_MAX];
  join(usual, "/sys/fs/cgroup", group->is_unified ? "." : controller);
  return try_folder(group, usual, group->path) ||
         find_line(root, "proc/self/mountinfo", try_mount, group);
}

/* Moves `folder` up to the parent group. Returns false at the mount point. */
static bool go_to_parent(Group *group) {
  char *slash = strrchr(group->folder + group->mount_length, '/');
  if (slash) *slash = '\0';
  return slash != NULL;
}

/* ---- Limits ---- */

static bool note_hierarchical_limit(char *line, void *limit) {
  if (strcmp(strsep(&line, " "), "hierarchical_memory_limit") != 0 || !line) return false;
  *(uint64_t *)limit = strtoull(line, NULL, 10);
  return true;
}

static uint64_t legacy_memory_limit(Group *group) {
  uint64_t least = read_numbers(group->folder, "memory.limit_in_bytes", NULL);
  while (go_to_parent(group)) {
    uint64_t limit = read_numbers(group->folder, "memory.limit_in_bytes", NULL);
    /* Before Linux 5.11, a group could choose not to count its descendants. */
    if (limit < least && read_numbers(group->folder, "memory.use_hierarchy", NULL) == 0)
      return least;
    least = MIN(least, limit);
  }
  /* Only the real root has a release agent. Below it, the ancestors that the mount hides show in
   * the statistics, which take long to gather. */
  uint64_t hidden = CGROUP_UNLIMITED;
  if (!has_file(group->folder, "release_agent"))
    find_line(group->folder, "memory.stat", note_hierarchical_limit, &hidden);
  return MIN(least, hidden);
}

uint64_t cgroup_memory_limit(const char *root) {
  Group group;
  if (!find_group(&group, root, "memory")) return CGROUP_UNLIMITED;
  if (!group.is_unified) return legacy_memory_limit(&group);
  uint64_t least = CGROUP_UNLIMITED;
  do {
    uint64_t limit = read_numbers(group.folder, "memory.max", NULL);
    least = MIN(least, limit);
  } while (go_to_parent(&group));
  return least;
}

static uint64_t own_cpu_limit(const Group *group) {
  uint64_t period = 0;
  uint64_t quota =
      read_numbers(group->folder, group->is_unified ? "cpu.max" : "cpu.cfs_quota_us", &period);
  if (quota == CGROUP_UNLIMITED) return CGROUP_UNLIMITED;
  if (!group->is_unified) period = read_numbers(group->folder, "cpu.cfs_period_us", NULL);
  bool has_period = period != 0 && period != CGROUP_UNLIMITED;
  return has_period ? MAX((quota + period - 1) / period, 1U) : CGROUP_UNLIMITED;
}

uint64_t cgroup_cpu_limit(const char *root) {
  Group group;
  if (!find_group(&group, root, "cpu")) return CGROUP_UNLIMITED;
  uint64_t least = CGROUP_UNLIMITED;
  do {
    uint64_t limit = own_cpu_limit(&group);
    least = MIN(least, limit);
  } while (go_to_parent(&group));
  return least;
}
