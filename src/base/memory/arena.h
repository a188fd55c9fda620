/* Temporary memory that is freed whole, and lists that grow in it. Not thread-safe. */
#pragma once

#include "base/base.h"

typedef struct ArenaChunk ArenaChunk;

/* All zero is an empty arena. */
typedef struct Arena {
  char *next;
  char *end;
  ArenaChunk *chunks;
  size_t total_bytes;
  bool may_grow_large; /* then, past a few MB, it takes memory in huge pages */
} Arena;

void *arena_alloc_in_new_chunk(Arena *arena, size_t size_bytes);

/* Zeroed and aligned to 8 bytes. Never fails, and never touches the Java heap. */
static inline void *arena_alloc(Arena *arena, size_t size_bytes) {
  size_bytes = align_up(size_bytes, 8);
  if (UNLIKELY(size_bytes >= (uintptr_t)arena->end - (uintptr_t)arena->next))
    return arena_alloc_in_new_chunk(arena, size_bytes);
  arena->next += size_bytes;
  return arena->next - size_bytes;
}

#define ARENA_NEW(arena, Type, count) ((Type *)arena_alloc(arena, sizeof(Type) * (count)))
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3)
    __attribute__((nonnull));
/* Frees everything and leaves the arena empty. */
void arena_free(Arena *arena);

/* A growable array. All zero is an empty list. */
#define LIST(Type)            \
  struct {                    \
    Type *items;              \
    uint32_t count, capacity; \
  }

/* Gives an empty list room for `room` items. */
#define LIST_RESERVE(arena, list, room) \
  ((list)->capacity = (room),           \
   (list)->items = arena_alloc(arena, (list)->capacity * sizeof(__typeof__((list)->items[0]))))

/* Returns a copy of `items` with more room, and updates `capacity`. */
void *arena_grow_list(Arena *arena, void *items, uint32_t *capacity, size_t item_bytes);

#define LIST_PUSH(arena, list, ...)                                                      \
  (UNLIKELY((list)->count == (list)->capacity)                                           \
       ? (void)((list)->items = arena_grow_list(arena, (list)->items, &(list)->capacity, \
                                                sizeof(__typeof__((list)->items[0]))))   \
       : (void)0,                                                                        \
   (void)((list)->items[(list)->count++] = (__VA_ARGS__)))
