/* What the VM asks of Linux: the number of processors, clocks and anonymous memory. */
#include "base/os/os.h"

#include "base/fault_injection.h"
#include "base/options.h"
#include "base/os/address_space.h"
#include "base/os/cgroup.h"
#include "base/os/lease.h"

#include <errno.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <time.h>
#include <unistd.h>

enum { ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, WRITABLE = PROT_READ | PROT_WRITE };

enum { MAX_CPUS = 8192 }; /* the most that a kernel can be built for */
#define QUOTA_LIFETIME_NS (20 * NS_PER_MS)

size_t os_page_bytes(void) { return (size_t)getpagesize(); }

/* A container can be resized, but its files are not read at every call. */
static uint64_t cpu_quota(void) {
  static _Atomic uint64_t quota;
  static _Atomic int64_t stale_at_ns;
  if (options.ignores_cgroups) return CGROUP_UNLIMITED;
  int64_t now_ns = os_monotonic_ns();
  if (now_ns >= stale_at_ns) {
    quota = cgroup_cpu_limit("");
    stale_at_ns = now_ns + QUOTA_LIFETIME_NS;
  }
  return quota;
}

int os_cpu_count_now(void) {
  if (options.active_processor_count > 0) return options.active_processor_count;
  cpu_set_t sets[MAX_CPUS / CPU_SETSIZE];
  bool has_set = sched_getaffinity(0, sizeof sets, sets) == 0;
  int count = has_set ? CPU_COUNT_S(sizeof sets, sets) : get_nprocs();
  if (count <= 1) return 1;
  uint64_t quota = cpu_quota();
  return (int)MIN((uint64_t)count, quota);
}

int os_cpu_count(void) {
  static _Atomic int count;
  if (options.active_processor_count > 0) return options.active_processor_count;
  if (!count) count = os_cpu_count_now();
  return count;
}

uint64_t os_memory_bytes(void) {
  static _Atomic uint64_t size_bytes;
  if (!size_bytes) {
    struct sysinfo info;
    sysinfo(&info);
    uint64_t limit = options.ignores_cgroups ? CGROUP_UNLIMITED : cgroup_memory_limit("");
    size_bytes = MIN((uint64_t)info.totalram * info.mem_unit, limit);
  }
  return size_bytes;
}

static int64_t clock_ns(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

int64_t os_monotonic_ns(void) { return clock_ns(CLOCK_MONOTONIC); }
int64_t os_wall_ns(void) { return clock_ns(CLOCK_REALTIME); }
int64_t os_thread_cpu_ns(void) { return clock_ns(CLOCK_THREAD_CPUTIME_ID); }

void *os_reserve(size_t size_bytes) {
  if (fault_is_injected(RESOURCE_ADDRESSES)) return NULL; /* a test makes this fail */
  void *mapped = mmap(NULL, size_bytes, WRITABLE, ANONYMOUS, -1, 0);
  return mapped == MAP_FAILED ? NULL : mapped;
}

void os_release(void *base, size_t size_bytes) { munmap(base, size_bytes); }

void os_discard(void *base, size_t size_bytes) {
  uintptr_t start = align_up((uintptr_t)base, os_page_bytes());
  uintptr_t end = align_down((uintptr_t)base + size_bytes, os_page_bytes());
  if (start >= end) return;
  int protection = WRITABLE | (is_in_code(start) ? PROT_EXEC : 0);
  lease_pause(); /* a snapshot's pages must not be replaced by copies meanwhile */
  if (mmap((void *)start, end - start, protection, ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
    fatal("cannot give back %zu bytes of memory: %s", (size_t)(end - start), strerror(errno));
  lease_resume();
}

void os_decommit(void *base, size_t size_bytes) {
  uintptr_t start = align_up((uintptr_t)base, os_page_bytes());
  uintptr_t end = align_down((uintptr_t)base + size_bytes, os_page_bytes());
  /* The kernel refuses this for locked memory. */
  if (start < end && madvise((void *)start, end - start, MADV_DONTNEED) != 0)
    os_discard(base, size_bytes);
}

void os_zero(void *base, size_t size_bytes) {
  size_t page_bytes = os_page_bytes();
  if (size_bytes < 8 * page_bytes) {
    memset(base, 0, size_bytes);
    return;
  }
  uintptr_t start = (uintptr_t)base, end = start + size_bytes;
  memset(base, 0, align_up(start, page_bytes) - start);
  os_discard(base, size_bytes);
  memset((void *)align_down(end, page_bytes), 0, end % page_bytes);
}

static void advise(const void *base, size_t size_bytes, int advice) {
  uintptr_t start = align_down((uintptr_t)base, os_page_bytes());
  madvise((void *)start, (uintptr_t)base + size_bytes - start, advice);
}

void os_populate(void *base, size_t size_bytes) { advise(base, size_bytes, MADV_POPULATE_WRITE); }

void os_populate_for_reading(const void *base, size_t size_bytes) {
  advise(base, size_bytes, MADV_POPULATE_READ);
}

void os_prefer_huge_pages(void *base, size_t size_bytes) {
  madvise(base, size_bytes, MADV_HUGEPAGE);
}
