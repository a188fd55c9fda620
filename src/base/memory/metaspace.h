/* Allocation of class metadata, in its own address range. An arena belongs to a class loader or a
 * hidden class, and is freed whole when that is unloaded. Thread-safe; never waits for a
 * safepoint. */
#pragma once

#include "base/os/address_space.h"
#include "base/sync/mutex.h"

typedef struct MetaChunk MetaChunk;

/* All zero is an empty arena. Its chunks start small, as most hidden classes are. */
typedef struct MetaArena {
  Mutex lock;
  uint32_t total_bytes;
  char *next;
  char *end;
  MetaChunk *chunks;
} MetaArena;

size_t metaspace_used_bytes(void);
size_t metaspace_committed_bytes(void);
/* Whether `size_bytes` more would stay within -XX:MaxMetaspaceSize, and leave a safety margin at
 * the range's end. */
bool metaspace_limits_allow(size_t size_bytes);
/* Whether the limits allow it and the system has granted the memory. Class definition asks this
 * first, so that meta_alloc need not fail. */
bool metaspace_has_room(size_t size_bytes);
/* Whether the safety margin is being used up too. Whatever else a program can cause without end
 * asks this: compiling, and making names or global references. The rest of the margin is for what
 * cannot be refused, such as reference maps. */
bool metaspace_is_exhausted(void);

/* Zeroed and aligned to 8 bytes. */
void *meta_alloc(MetaArena *arena, size_t size_bytes);
#define META_NEW(arena, Type, count) ((Type *)meta_alloc(arena, sizeof(Type) * (count)))
void *meta_copy(MetaArena *arena, const void *bytes, size_t size_bytes);
void meta_free_arena(MetaArena *arena);

/* The arena of metadata that is never unloaded. */
extern MetaArena immortal_arena;
