#include "base/memory/prefault.h"

#include "base/os/address_space.h"
#include "base/os/os.h"

/* The kernel maps this much of a file for a read, so copying it adds no resident pages. */
#define WINDOW_BYTES (64 * KB)

static PERSISTENT struct { size_t first, count; } windows;

static bool is_copied[MAX_METADATA_RANGE_BYTES / WINDOW_BYTES];

void prefault_set_bounds(size_t start_bytes, size_t end_bytes) {
  windows.first = start_bytes / WINDOW_BYTES;
  windows.count = end_bytes / WINDOW_BYTES - windows.first;
}

void prefault_around(const void *metadata) {
  size_t window = ((uintptr_t)metadata - address_space.metadata.start) / WINDOW_BYTES;
  if (window - windows.first >= windows.count || LOAD_RELAXED(&is_copied[window])) return;
  STORE_RELAXED(&is_copied[window], true);
  os_populate((void *)(address_space.metadata.start + window * WINDOW_BYTES), WINDOW_BYTES);
}
