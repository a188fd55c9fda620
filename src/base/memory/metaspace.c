/* Allocates class metadata. Its address range is handed out to arenas in chunks, from the bottom
 * up. Chunk sizes come in classes, four to each doubling, and the chunks of a dead arena wait,
 * zeroed, on their class's list. */
#include "base/memory/metaspace.h"

#include "base/fault_injection.h"
#include "base/options.h"
#include "base/os/os.h"

enum {
  MIN_CHUNK_BYTES = 512,
  MAX_GROWN_CHUNK_BYTES = 64 * 1024,
  STEP_BITS = 2,
  SIZE_CLASS_COUNT = 32 << STEP_BITS,
};

/* What may still be allocated for the classes already defined, once definitions are refused. */
#define SAFETY_MARGIN_BYTES (address_space.metadata.size_bytes / 12)
/* This part of the margin is committed ahead, in case the system refuses more. */
enum { COMMITTED_MARGIN_DIVISOR = 8 };

struct MetaChunk {
  MetaRef next;
  uint32_t size_bytes;
};

static PERSISTENT struct {
  size_t top_bytes; /* of the range, handed out at some time */
  size_t used_bytes;
  MetaRef free_chunks[SIZE_CLASS_COUNT];
} space;

static Mutex space_lock;

PERSISTENT MetaArena immortal_arena;

size_t metaspace_used_bytes(void) { return LOAD_ACQUIRE(&space.used_bytes); }
size_t metaspace_committed_bytes(void) { return LOAD_ACQUIRE(&space.top_bytes); }

/* Freed chunks may have the wrong sizes, so they are trusted for only half of the margin. */
static bool leaves_margin(size_t size_bytes, size_t margin_bytes) {
  size_t range_bytes = address_space.metadata.size_bytes;
  return metaspace_used_bytes() + size_bytes <= range_bytes - margin_bytes &&
         metaspace_committed_bytes() + size_bytes <= range_bytes - margin_bytes / 2;
}

static bool commit_ahead(size_t size_bytes, size_t margin_bytes) {
  size_bytes += margin_bytes / COMMITTED_MARGIN_DIVISOR;
  if (metaspace_committed_bytes() + size_bytes >
      LOAD_ACQUIRE(&address_space.metadata.committed_bytes)) {
    mutex_lock(&space_lock);
    bool is_done = range_commit(&address_space.metadata, space.top_bytes + size_bytes);
    mutex_unlock(&space_lock);
    if (!is_done) return false;
  }
  return !fault_is_injected(RESOURCE_METADATA);
}

bool metaspace_limits_allow(size_t size_bytes) {
  if (options.max_metaspace_bytes &&
      metaspace_used_bytes() + size_bytes > options.max_metaspace_bytes)
    return false;
  return leaves_margin(size_bytes, SAFETY_MARGIN_BYTES);
}

bool metaspace_has_room(size_t size_bytes) {
  return metaspace_limits_allow(size_bytes) && commit_ahead(size_bytes, SAFETY_MARGIN_BYTES);
}

bool metaspace_is_exhausted(void) { /* whether the safety margin is being used up too */
  size_t margin_bytes = SAFETY_MARGIN_BYTES / 4 * 3;
  return !leaves_margin(0, margin_bytes) || !commit_ahead(0, margin_bytes);
}

static int step_shift(size_t size_bytes) { return 63 - __builtin_clzl(size_bytes) - STEP_BITS; }

static MetaRef *free_list(size_t size_bytes) {
  int shift = step_shift(size_bytes);
  return &space.free_chunks[((size_t)shift << STEP_BITS) + (size_bytes >> shift)];
}

static MetaChunk *take_chunk(size_t size_bytes) {
  size_bytes = align_up(size_bytes, (size_t)1 << step_shift(size_bytes));
  mutex_lock(&space_lock);
  MetaChunk *chunk =
      size_bytes < MAX_METADATA_RANGE_BYTES ? meta_address(*free_list(size_bytes)) : NULL;
  if (chunk) {
    *free_list(size_bytes) = chunk->next;
  } else {
    Range *range = &address_space.metadata;
    if (size_bytes > range->size_bytes - space.top_bytes)
      fatal("class metadata exceeds its limit of %zu MB", range->size_bytes / MB);
    if (!range_commit(range, space.top_bytes + size_bytes)) fatal_no_memory("class metadata");
    chunk = (MetaChunk *)(range->start + space.top_bytes);
    chunk->size_bytes = (uint32_t)size_bytes;
    STORE_RELEASE(&space.top_bytes, space.top_bytes + size_bytes);
  }
  STORE_RELEASE(&space.used_bytes, space.used_bytes + size_bytes);
  mutex_unlock(&space_lock);
  return chunk;
}

static void give_chunk(MetaChunk *chunk) {
  os_zero(chunk + 1, chunk->size_bytes - sizeof *chunk);
  mutex_lock(&space_lock);
  chunk->next = *free_list(chunk->size_bytes);
  *free_list(chunk->size_bytes) = meta_ref(chunk);
  STORE_RELEASE(&space.used_bytes, space.used_bytes - chunk->size_bytes);
  mutex_unlock(&space_lock);
}

static NOINLINE void *alloc_in_new_chunk(MetaArena *arena, size_t size_bytes) {
  size_t usual_bytes = MIN_CHUNK_BYTES;
  while (usual_bytes < MAX_GROWN_CHUNK_BYTES && usual_bytes < arena->total_bytes / 2)
    usual_bytes *= 2;
  MetaChunk *chunk = take_chunk(MAX(usual_bytes, sizeof(MetaChunk) + size_bytes));
  chunk->next = meta_ref(arena->chunks);
  arena->chunks = chunk;
  arena->total_bytes += chunk->size_bytes;

  char *next = (char *)(chunk + 1) + size_bytes, *end = (char *)chunk + chunk->size_bytes;
  if ((size_t)(end - next) >= (uintptr_t)arena->end - (uintptr_t)arena->next) {
    arena->next = next;
    arena->end = end;
  }
  return chunk + 1;
}

void *meta_alloc(MetaArena *arena, size_t size_bytes) {
  size_bytes = align_up(size_bytes, 8);
  mutex_set_rank(&arena->lock, RANK_METADATA_ARENA);
  mutex_lock(&arena->lock);
  void *memory = arena->next;
  if (UNLIKELY(size_bytes >= (uintptr_t)arena->end - (uintptr_t)arena->next))
    memory = alloc_in_new_chunk(arena, size_bytes);
  else
    arena->next += size_bytes;
  mutex_unlock(&arena->lock);
  return memory;
}

void *meta_copy(MetaArena *arena, const void *bytes, size_t size_bytes) {
  void *copy = meta_alloc(arena, size_bytes);
  return size_bytes ? memcpy(copy, bytes, size_bytes) : copy;
}

void meta_free_arena(MetaArena *arena) {
  MetaChunk *chunk = arena->chunks;
  /* First, as the arena may itself live in one of its chunks. */
  *arena = (MetaArena){0};
  while (chunk) {
    MetaChunk *next = meta_address(chunk->next);
    give_chunk(chunk);
    chunk = next;
  }
}
