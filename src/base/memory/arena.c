/* Gets and frees the chunks of an arena, which is memory that is freed whole. They are zero when an
 * arena takes them, so allocation only bumps a pointer. They are mappings, which cost no more than
 * the pages touched. A few are kept for the next arena, as compiling or verifying a method makes
 * and frees one each time. */
#include "base/memory/arena.h"

#include "base/os/os.h"
#include "base/spare_memory.h"

enum { CHUNK_BYTES = 256 * 1024, SPARE_CHUNK_COUNT = 8 };
enum { LARGE_CHUNK_BYTES = 8 * 1024 * 1024, LARGE_FROM_BYTES = 8 * 1024 * 1024 };

struct ArenaChunk {
  ArenaChunk *older;
  size_t size_bytes;
  char *used_end; /* valid once the arena has moved on to another chunk */
  char memory[];
};

static _Atomic(ArenaChunk *) spare_chunks[SPARE_CHUNK_COUNT];

static ArenaChunk *take_chunk(size_t size_bytes) {
  for (int i = 0; size_bytes == CHUNK_BYTES && i < SPARE_CHUNK_COUNT; i++) {
    if (!atomic_load_explicit(&spare_chunks[i], memory_order_relaxed)) continue;
    ArenaChunk *chunk = atomic_exchange(&spare_chunks[i], NULL);
    if (chunk) return chunk;
  }
  ArenaChunk *chunk = NULL;
  while (!(chunk = os_reserve(size_bytes))) spare_memory_release();
  if (size_bytes == LARGE_CHUNK_BYTES) os_prefer_huge_pages(chunk, size_bytes);
  chunk->size_bytes = size_bytes;
  return chunk;
}

static void give_chunk(ArenaChunk *chunk) {
  bool is_zero = false;
  for (int i = 0; chunk->size_bytes == CHUNK_BYTES && i < SPARE_CHUNK_COUNT; i++) {
    if (atomic_load_explicit(&spare_chunks[i], memory_order_relaxed)) continue;
    if (!is_zero) memset(chunk->memory, 0, (size_t)(chunk->used_end - chunk->memory));
    is_zero = true;
    ArenaChunk *none = NULL;
    if (atomic_compare_exchange_strong(&spare_chunks[i], &none, chunk)) return;
  }
  os_release(chunk, chunk->size_bytes);
}

void *arena_alloc_in_new_chunk(Arena *arena, size_t size_bytes) {
  bool is_large = arena->may_grow_large && arena->total_bytes >= LARGE_FROM_BYTES;
  size_t usual_bytes = is_large ? LARGE_CHUNK_BYTES : CHUNK_BYTES;
  ArenaChunk *chunk = take_chunk(MAX(sizeof(ArenaChunk) + size_bytes, usual_bytes));
  if (arena->chunks) arena->chunks->used_end = arena->next;
  chunk->older = arena->chunks;
  arena->chunks = chunk;
  arena->total_bytes += chunk->size_bytes;
  arena->next = chunk->memory + size_bytes;
  arena->end = (char *)chunk + chunk->size_bytes;
  return chunk->memory;
}

char *arena_format(Arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t size_bytes = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  va_end(arguments);
  char *text = arena_alloc(arena, size_bytes);
  va_start(arguments, format);
  vsnprintf(text, size_bytes, format, arguments);
  va_end(arguments);
  return text;
}

void arena_free(Arena *arena) {
  ArenaChunk *chunk = arena->chunks;
  if (chunk) chunk->used_end = arena->next;
  /* First, as the arena may itself live in one of its chunks. */
  *arena = (Arena){0};
  while (chunk) {
    ArenaChunk *older = chunk->older;
    give_chunk(chunk);
    chunk = older;
  }
}

void *arena_grow_list(Arena *arena, void *items, uint32_t *capacity, size_t item_bytes) {
  size_t old_bytes = *capacity * item_bytes;
  *capacity = MAX(*capacity * 2, 8U);
  void *grown = arena_alloc(arena, *capacity * item_bytes);
  return old_bytes ? memcpy(grown, items, old_bytes) : grown;
}
