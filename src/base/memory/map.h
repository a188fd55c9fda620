/* A hash table from metadata addresses to metadata addresses, itself in metadata. Readers take no
 * lock and may run beside one writer; writers exclude one another by their own means. */
#pragma once

#include "base/memory/metaspace.h"

typedef struct MapTable MapTable;

/* All zero is an empty map. */
typedef struct Map {
  MapTable *table;
} Map;

/* NULL if absent. */
void *map_get(const Map *map, const void *key);
/* A NULL value removes the key. */
void map_put(Map *map, MetaArena *arena, const void *key, const void *value);
/* Iterates; `cursor` starts at 0. Entries may be removed meanwhile. */
bool map_next(const Map *map, uint32_t *cursor, void **key, void **value);
