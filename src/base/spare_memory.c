/* Holds back a few untouched mappings. When the system refuses memory that the VM cannot do
 * without, it unmaps one and tries again. Optional requests fail unless all are held. */
#include "base/spare_memory.h"

#include "base/fault_injection.h"

#include <pthread.h>
#include <sys/mman.h>

/* glibc's malloc maps 1 MB at a time once it cannot extend its heap. */
enum { PIECE_BYTES = 1024 * 1024, PIECE_COUNT = 8 };

/* The `tally` command links this file too, so it uses nothing of the VM's. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *pieces[PIECE_COUNT];
static _Atomic uint32_t piece_count;

/* The pieces are writable, so that they count against the same limits as the VM's other memory. */
static void map_missing_pieces(void) {
  size_t size_bytes = (size_t)(PIECE_COUNT - piece_count) * PIECE_BYTES;
  if (size_bytes == 0 || fault_is_injected(RESOURCE_ADDRESSES)) return;
  char *memory = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return;
  for (; piece_count < PIECE_COUNT; memory += PIECE_BYTES) pieces[piece_count++] = memory;
}

bool spare_memory_refill(void) {
  if (LIKELY(piece_count == PIECE_COUNT)) return true;
  pthread_mutex_lock(&lock);
  map_missing_pieces();
  bool is_whole = piece_count == PIECE_COUNT;
  pthread_mutex_unlock(&lock);
  return is_whole;
}

void spare_memory_release(void) {
  pthread_mutex_lock(&lock);
  if (piece_count == 0) fatal_no_memory("the VM's own data");
  munmap(pieces[--piece_count], PIECE_BYTES);
  pthread_mutex_unlock(&lock);
}

void *optional_realloc(void *memory, size_t size_bytes) {
  if (!spare_memory_refill() || fault_is_injected(RESOURCE_MALLOC)) return NULL;
  return realloc(memory, MAX(size_bytes, 1));
}
