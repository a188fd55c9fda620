/* The hierarchies are taken to be under /sys/fs/cgroup, where systemd and the container runtimes
 * put them; parsing the mount table would cost every start more than all the rest. A group's limit
 * is the least of its own and its ancestors'. A container may see only the tail of its group's
 * path mounted there, and the walk toward the root covers that too. */
#include "base/cgroup.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef uint64_t ReadLimit(const char *folder, bool is_unified);

static bool read_text(const char *folder, const char *name, char *text, size_t capacity) {
  char path[PATH_MAX];
  if (snprintf(path, sizeof path, "%s/%s", folder, name) >= (int)sizeof path) return false;
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  ssize_t length = read(file, text, capacity - 1);
  close(file);
  text[MAX(length, 0)] = '\0';
  return length > 0;
}

/* The file's first number, and its second in `*second`. Zero for "max", -1 or a missing file. */
static uint64_t read_numbers(const char *folder, const char *name, uint64_t *second) {
  char text[64], *rest;
  if (!read_text(folder, name, text, sizeof text) || text[0] == '-') return 0;
  uint64_t first = strtoull(text, &rest, 10);
  if (second) *second = strtoull(rest, NULL, 10);
  return first;
}

static uint64_t memory_limit(const char *folder, bool is_unified) {
  uint64_t limit = read_numbers(folder, is_unified ? "memory.max" : "memory.limit_in_bytes", NULL);
  return limit ? limit : CGROUP_UNLIMITED;
}

static uint64_t cpu_limit(const char *folder, bool is_unified) {
  uint64_t period = 0;
  uint64_t quota = read_numbers(folder, is_unified ? "cpu.max" : "cpu.cfs_quota_us", &period);
  if (quota && !is_unified) period = read_numbers(folder, "cpu.cfs_period_us", NULL);
  return quota && period ? (quota + period - 1) / period : CGROUP_UNLIMITED;
}

/* Each line of `table` is "number:controller,...:path", and version 2's has no controllers. */
static const char *find_group(char *table, const char *controller, bool *is_unified) {
  const char *unified_path = NULL;
  for (char *line; (line = strsep(&table, "\n"));) {
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    if (!line) continue;
    if (!*controllers) unified_path = line;
    for (const char *name; (name = strsep(&controllers, ","));)
      if (!strcmp(name, controller)) return line;
  }
  *is_unified = true;
  return unified_path;
}

static uint64_t least_limit(const char *root, const char *controller, ReadLimit *read_limit) {
  char table[4096], folder[PATH_MAX];
  bool is_unified = false;
  if (!read_text(root, "proc/self/cgroup", table, sizeof table)) return CGROUP_UNLIMITED;
  const char *group = find_group(table, controller, &is_unified);
  if (!group) return CGROUP_UNLIMITED;
  if (!strcmp(group, "/")) group = "";
  int length = snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", root,
                        is_unified ? "." : controller, group);
  if (length >= (int)sizeof folder) return CGROUP_UNLIMITED;

  uint64_t least = CGROUP_UNLIMITED;
  for (char *below_mount = folder + length - strlen(group);;) {
    uint64_t limit = read_limit(folder, is_unified);
    least = MIN(least, limit);
    char *slash = strrchr(below_mount, '/');
    if (!slash) return least;
    *slash = '\0';
  }
}

uint64_t cgroup_memory_limit(const char *root) { return least_limit(root, "memory", memory_limit); }
uint64_t cgroup_cpu_limit(const char *root) { return least_limit(root, "cpu", cpu_limit); }
