/* Keeps a mapped snapshot intact if another process rewrites its file. A read lease (fcntl(2))
 * makes the kernel signal us first, and the handler replaces the mapped pages by copies. */
#include "base/os/lease.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>

/* The JDK's libraries use the two at SIGRTMAX - 2 and above. */
#define LEASE_SIGNAL (SIGRTMAX - 3)

enum { COPYING = -1 };

typedef struct Covered {
  Extent range;
  int protection;
} Covered;

static Covered *covered;
static size_t covered_count;
static int leased_file = -1;

static _Atomic int pause_count; /* or COPYING */
static atomic_bool is_wanted, has_copied;

/* If there is no memory for a copy, the pages are left to their fate. */
static void replace_by_copy(Covered it) {
  size_t size_bytes = it.range.size_bytes;
  void *copy = mmap(NULL, size_bytes, it.protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (copy == MAP_FAILED) return;
  mprotect(it.range.start, size_bytes, it.protection & ~PROT_WRITE);
  memcpy(copy, it.range.start, size_bytes);
  if (it.protection & PROT_EXEC) __builtin___clear_cache(copy, (char *)copy + size_bytes);
  if (mremap(copy, size_bytes, size_bytes, MREMAP_MAYMOVE | MREMAP_FIXED, it.range.start) ==
      MAP_FAILED)
    mprotect(it.range.start, size_bytes, it.protection);
}

static void copy_if_wanted(void) {
  int idle = 0;
  if (!is_wanted || !atomic_compare_exchange_strong(&pause_count, &idle, COPYING)) return;
  if (atomic_exchange(&is_wanted, false) && covered_count > 0 &&
      !atomic_exchange(&has_copied, true)) {
    for (size_t i = 0; i < covered_count; i++) replace_by_copy(covered[i]);
    fcntl(leased_file, F_SETLEASE, F_UNLCK);
  }
  pause_count = 0;
}

static void on_lease_break(UNUSED int number) {
  int saved_errno = errno;
  is_wanted = true;
  copy_if_wanted();
  errno = saved_errno;
}

static bool install_handler(void) {
  struct sigaction ours = {.sa_handler = on_lease_break, .sa_flags = SA_RESTART}, present;
  sigfillset(&ours.sa_mask);
  return sigaction(LEASE_SIGNAL, NULL, &present) == 0 &&
         (present.sa_handler == on_lease_break ||
          (present.sa_handler == SIG_DFL && sigaction(LEASE_SIGNAL, &ours, NULL) == 0));
}

bool lease_take(int file) { /* false only if the file is open for writing */
  if (!install_handler() || fcntl(file, F_SETSIG, LEASE_SIGNAL) != 0) return true;
  return fcntl(file, F_SETLEASE, F_RDLCK) == 0 || errno != EAGAIN;
}

void lease_cover(int file, Extent range, int protection) {
  leased_file = file;
  covered = checked_realloc(covered, (covered_count + 1) * sizeof *covered);
  covered[covered_count++] = (Covered){range, protection};
}

void lease_pause(void) { /* holds off the copying, while the caller changes mappings */
  for (;; sched_yield()) {
    int count = pause_count;
    if (count != COPYING && atomic_compare_exchange_strong(&pause_count, &count, count + 1)) return;
  }
}

void lease_resume(void) {
  pause_count--;
  copy_if_wanted();
}

static bool is_covered(const void *address) {
  for (size_t i = 0; i < covered_count; i++) {
    if ((uintptr_t)address - (uintptr_t)covered[i].range.start < covered[i].range.size_bytes)
      return true;
  }
  return false;
}

/* The copying happens once, so a thread that faults there a second time has another reason. */
bool lease_explains_fault(const void *address) {
  static _Thread_local bool has_retried;
  if (!has_copied || has_retried || !is_covered(address)) return false;
  while (pause_count == COPYING) sched_yield();
  return has_retried = true;
}
