/* The limits of control groups, read from made-up trees of /proc and /sys. */
#include "base/os/cgroup.h"

#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <cmocka.h>

/* Version 1 writes no limit as the largest number of whole pages. */
#define LEGACY_NO_LIMIT "9223372036854771712\n"

static int make_root(void **state) {
  *state = mkdtemp(checked_format("%s/cgroup-XXXXXX", P_tmpdir));
  return *state == NULL;
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int kind,
                        UNUSED struct FTW *walk) {
  return remove(path);
}

static int remove_root(void **state) {
  int result = nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  free(*state);
  return result;
}

static void put(const char *root, const char *name, const char *text) {
  char *path = checked_format("%s/%s", root, name);
  for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    mkdir(path, 0700);
  }
  FILE *file = fopen(path, "w");
  assert_non_null(file);
  fputs(text, file);
  fclose(file);
  free(path);
}

/* Makes a group's folder, with one file of a controller. */
static void put_group(const char *root, const char *folder, const char *name, const char *text) {
  const char *const files[][2] = {{"cgroup.procs", ""}, {name, text}};
  for (size_t i = 0; i < COUNT_OF(files); i++) {
    char *path = checked_format("%s/%s", folder, files[i][0]);
    put(root, path, files[i][1]);
    free(path);
  }
}

#define ASSERT_LIMITS(root, memory, cpus)                \
  do {                                                   \
    assert_int_equal(cgroup_memory_limit(root), memory); \
    assert_int_equal(cgroup_cpu_limit(root), cpus);      \
  } while (0)

static void nothing_is_no_limit(void **state) {
  ASSERT_LIMITS(*state, CGROUP_UNLIMITED, CGROUP_UNLIMITED);
  put(*state, "proc/self/cgroup", "0::/\n");
  ASSERT_LIMITS(*state, CGROUP_UNLIMITED, CGROUP_UNLIMITED);
}

static void unified_limits_are_inherited(void **state) {
  put(*state, "proc/self/cgroup", "0::/a/b:c/d\n");
  /* The controllers are not enabled for the innermost group. */
  put_group(*state, "sys/fs/cgroup/a/b:c/d", "cgroup.type", "domain\n");
  put_group(*state, "sys/fs/cgroup/a/b:c", "memory.max", "max\n");
  put_group(*state, "sys/fs/cgroup/a/b:c", "cpu.max", "max 100000\n");
  ASSERT_LIMITS(*state, CGROUP_UNLIMITED, CGROUP_UNLIMITED);
  put_group(*state, "sys/fs/cgroup/a/b:c", "memory.max", "3000\n");
  put_group(*state, "sys/fs/cgroup/a/b:c", "cpu.max", "150000 100000\n");
  put_group(*state, "sys/fs/cgroup/a", "memory.max", "1000\n");
  put_group(*state, "sys/fs/cgroup/a", "cpu.max", "200000 50000\n");
  ASSERT_LIMITS(*state, 1000, 2);
}

static void unified_namespace_shows_its_own_group(void **state) {
  put(*state, "proc/self/cgroup", "0::/\n");
  put_group(*state, "sys/fs/cgroup", "memory.max", "8589934592\n");
  put_group(*state, "sys/fs/cgroup", "cpu.max", "1000 100000\n");
  ASSERT_LIMITS(*state, 8 * GB, 1);
}

static void group_outside_the_namespace_is_not_read(void **state) {
  put(*state, "proc/self/cgroup", "0::/../other\n");
  put(*state, "proc/self/mountinfo", "30 20 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n");
  put_group(*state, "sys/fs/cgroup", "memory.max", "1000\n");
  put_group(*state, "sys/fs/other", "memory.max", "2000\n");
  ASSERT_LIMITS(*state, CGROUP_UNLIMITED, CGROUP_UNLIMITED);
}

/* Without a cgroup namespace the path is the host's, and the container's own group is mounted. */
static void legacy_group_inside_a_container(void **state) {
  put(*state, "proc/self/cgroup",
      "5:cpuset:/x\n4:memory:/pod/1/job\n3:cpuacct,cpu:/pod/1/job\n0::/\n");
  put(*state, "proc/self/mountinfo",
      "31 30 0:27 /x /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n"
      "32 30 0:28 /pod/1 /sys/fs/cgroup/cpu,cpuacct ro master:9 - cgroup cgroup rw,cpu,cpuacct\n"
      "33 30 0:29 /pod/1/j /mnt/neighbour ro - cgroup cgroup rw,memory\n"
      "34 30 0:29 /pod/1 /sys/fs/cgroup/memory ro master:10 - cgroup cgroup rw,memory\n");
  put_group(*state, "mnt/neighbourob", "memory.limit_in_bytes", "1\n");
  put_group(*state, "sys/fs/cgroup/memory", "memory.limit_in_bytes", "8192\n");
  put_group(*state, "sys/fs/cgroup/memory/job", "memory.limit_in_bytes", LEGACY_NO_LIMIT);
  put_group(*state, "sys/fs/cgroup/cpu,cpuacct", "cpu.cfs_period_us", "100000\n");
  put_group(*state, "sys/fs/cgroup/cpu,cpuacct", "cpu.cfs_quota_us", "300000\n");
  put_group(*state, "sys/fs/cgroup/cpu,cpuacct/job", "cpu.cfs_period_us", "50000\n");
  put_group(*state, "sys/fs/cgroup/cpu,cpuacct/job", "cpu.cfs_quota_us", "-1\n");
  ASSERT_LIMITS(*state, 8192, 3);
  put_group(*state, "sys/fs/cgroup/memory/job", "memory.limit_in_bytes", "4096\n");
  put_group(*state, "sys/fs/cgroup/cpu,cpuacct/job", "cpu.cfs_quota_us", "100000\n");
  ASSERT_LIMITS(*state, 4096, 2);
}

static void legacy_ancestors_that_the_mount_hides(void **state) {
  put(*state, "proc/self/cgroup", "4:memory:/\n");
  put_group(*state, "sys/fs/cgroup/memory", "memory.limit_in_bytes", LEGACY_NO_LIMIT);
  put_group(*state, "sys/fs/cgroup/memory", "memory.stat",
            "cache 0\nhierarchical_memory_limit 65536\nhierarchical_memsw_limit 4096\n");
  ASSERT_LIMITS(*state, 65536, CGROUP_UNLIMITED);
}

static void legacy_parent_that_does_not_count_children(void **state) {
  put(*state, "proc/self/cgroup", "4:memory:/a/b\n");
  put_group(*state, "sys/fs/cgroup/memory/a/b", "memory.limit_in_bytes", "8192\n");
  put_group(*state, "sys/fs/cgroup/memory/a", "memory.limit_in_bytes", "4096\n");
  put_group(*state, "sys/fs/cgroup/memory/a", "memory.use_hierarchy", "0\n");
  ASSERT_LIMITS(*state, 8192, CGROUP_UNLIMITED);
  put_group(*state, "sys/fs/cgroup/memory/a", "memory.use_hierarchy", "1\n");
  ASSERT_LIMITS(*state, 4096, CGROUP_UNLIMITED);
}

static void hybrid_takes_each_controller_where_it_is(void **state) {
  put(*state, "proc/self/cgroup", "0::/new\n2:memory:/old\n1:name=systemd:/other\n");
  put(*state, "proc/self/mountinfo",
      "30 20 0:25 / /sys/fs/cgroup ro - tmpfs tmpfs ro,mode=755\n"
      "31 30 0:26 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n");
  put_group(*state, "sys/fs/cgroup/memory/old", "memory.limit_in_bytes", "4096\n");
  put_group(*state, "sys/fs/cgroup/unified/new", "cpu.max", "400000 100000\n");
  ASSERT_LIMITS(*state, 4096, 4);
}

static void mounts_may_lie_anywhere(void **state) {
  put(*state, "proc/self/cgroup", "0::/a b/c\n");
  put(*state, "proc/self/mountinfo", "31 30 0:26 /a\\040b /my\\040groups rw - cgroup2 none rw\n");
  put_group(*state, "my groups/c", "memory.max", "4096\n");
  put_group(*state, "my groups", "cpu.max", "100000 100000\n");
  put(*state, "memory.max", "1\n");
  ASSERT_LIMITS(*state, 4096, 1);
}

static void damaged_files_give_no_limit(void **state) {
  put(*state, "proc/self/cgroup", "nonsense\n\n7:\n0::/a\n");
  put(*state, "proc/self/mountinfo", "\n - \n1 2 - cgroup2\n");
  ASSERT_LIMITS(*state, CGROUP_UNLIMITED, CGROUP_UNLIMITED);
  put_group(*state, "sys/fs/cgroup/a", "memory.max", "");
  put_group(*state, "sys/fs/cgroup/a", "cpu.max", "100000 0\n");
  ASSERT_LIMITS(*state, CGROUP_UNLIMITED, CGROUP_UNLIMITED);
}

#define IN_NEW_TREE(test) cmocka_unit_test_setup_teardown(test, make_root, remove_root)

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_NEW_TREE(nothing_is_no_limit),
      IN_NEW_TREE(unified_limits_are_inherited),
      IN_NEW_TREE(unified_namespace_shows_its_own_group),
      IN_NEW_TREE(group_outside_the_namespace_is_not_read),
      IN_NEW_TREE(legacy_group_inside_a_container),
      IN_NEW_TREE(legacy_ancestors_that_the_mount_hides),
      IN_NEW_TREE(legacy_parent_that_does_not_count_children),
      IN_NEW_TREE(hybrid_takes_each_controller_where_it_is),
      IN_NEW_TREE(mounts_may_lie_anywhere),
      IN_NEW_TREE(damaged_files_give_no_limit),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
