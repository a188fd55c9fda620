/* Reserves address ranges, and commits them in growing steps. */
#include "base/os/range.h"

#include "base/os/os.h"

#include <sys/mman.h>

/* A large step is whole huge pages, as the kernel gives one only to a mapping that covers it. */
#define HUGE_PAGE_BYTES (2 * MB)
/* Steps grow with what is committed, so that even the largest heap takes few system calls. A small
 * range, such as a table's, starts with a small step. */
enum { GROWTH_DIVISOR = 8, FIRST_STEP_DIVISOR = 256 };

bool range_reserve(Range *range) {
  int flags =
      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (range->start ? MAP_FIXED_NOREPLACE : 0);
  range->size_bytes = align_up(range->size_bytes, os_page_bytes());
  void *mapped = mmap((void *)range->start, range->size_bytes, PROT_NONE, flags, -1, 0);
  if (mapped == MAP_FAILED) return false;
  /* Kernels before 4.17, and emulators, ignore the flag and map elsewhere if the place is taken. */
  if (range->start && range->start != (uintptr_t)mapped) {
    munmap(mapped, range->size_bytes);
    return false;
  }
  range->start = (uintptr_t)mapped;
  range->committed_bytes = 0;
  return true;
}

void range_release(Range *range) { munmap((void *)range->start, range->size_bytes); }

static bool commit_up_to(Range *range, size_t size_bytes) {
  size_bytes = MIN(size_bytes, range->size_bytes);
  int protection = PROT_READ | PROT_WRITE | (range->is_executable ? PROT_EXEC : 0);
  if (mprotect((void *)(range->start + range->committed_bytes), size_bytes - range->committed_bytes,
               protection) != 0)
    return false;
  STORE_RELEASE(&range->committed_bytes, size_bytes);
  return true;
}

bool range_commit_more(Range *range, size_t size_bytes) {
  if (size_bytes > range->size_bytes) return false;
  size_t first_step_bytes = MIN(range->size_bytes / FIRST_STEP_DIVISOR, HUGE_PAGE_BYTES);
  size_t ample_bytes = size_bytes + MAX(first_step_bytes, size_bytes / GROWTH_DIVISOR);
  size_t alignment = ample_bytes > HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : os_page_bytes();
  return commit_up_to(range, align_up(ample_bytes, alignment)) ||
         commit_up_to(range, align_up(size_bytes, os_page_bytes()));
}
