/* A hash table between 32-bit metadata addresses, with linear probing and lock-free readers. An
 * entry is one word, the key above the value, so a reader sees it whole. A removed entry keeps its
 * key and has no value, until another key takes its place. An outgrown table stays in the arena, as
 * readers may still be in it. */
#include "base/memory/map.h"

struct MapTable {
  uint32_t mask;
  uint32_t filled_count; /* removed entries too */
  uint64_t entries[];
};

enum { MIN_CAPACITY = 8 };

static MetaRef entry_key(uint64_t entry) { return (MetaRef)(entry >> 32); }
static MetaRef entry_value(uint64_t entry) { return (MetaRef)entry; }

/* The index of `key`'s entry, or of the empty one that ends its run; `*entry` is what was there. */
static uint32_t probe(const MapTable *table, MetaRef key, uint32_t *home, uint64_t *entry) {
  *home = (uint32_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 35) & table->mask;
  for (uint32_t index = *home;; index = (index + 1) & table->mask) {
    *entry = LOAD_ACQUIRE(&table->entries[index]);
    if (!*entry || entry_key(*entry) == key) return index;
  }
}

void *map_get(const Map *map, const void *key) {
  const MapTable *table = LOAD_ACQUIRE(&map->table);
  if (!table) return NULL;
  uint32_t home;
  uint64_t entry;
  probe(table, meta_ref(key), &home, &entry);
  return meta_address(entry_value(entry));
}

static void insert(MapTable *table, uint64_t entry) {
  uint32_t home;
  uint64_t present;
  uint32_t index = probe(table, entry_key(entry), &home, &present);
  if (!present) {
    for (index = home; entry_value(table->entries[index]);) index = (index + 1) & table->mask;
    table->filled_count += !table->entries[index];
  }
  STORE_RELEASE(&table->entries[index], entry);
}

static void remove_key(MapTable *table, MetaRef key) {
  uint32_t home;
  uint64_t present;
  uint32_t index = probe(table, key, &home, &present);
  if (!present) return;
  STORE_RELEASE(&table->entries[index], (uint64_t)key << 32);
  if (table->entries[(index + 1) & table->mask]) return;
  /* Removed entries at the end of a run are on the way to nothing. */
  while (table->entries[index] && !entry_value(table->entries[index])) {
    STORE_RELEASE(&table->entries[index], 0);
    table->filled_count--;
    index = (index - 1) & table->mask;
  }
}

static MapTable *rebuilt(const MapTable *old, MetaArena *arena) {
  uint32_t old_capacity = old ? old->mask + 1 : 0, live_count = 0, capacity = MIN_CAPACITY;
  for (uint32_t i = 0; i < old_capacity; i++) live_count += entry_value(old->entries[i]) != 0;
  while (capacity < live_count * 5 / 2) capacity *= 2;

  MapTable *table = meta_alloc(arena, sizeof(MapTable) + capacity * sizeof(uint64_t));
  table->mask = capacity - 1;
  for (uint32_t i = 0; i < old_capacity; i++)
    if (entry_value(old->entries[i])) insert(table, old->entries[i]);
  return table;
}

void map_put(Map *map, MetaArena *arena, const void *key, const void *value) {
  MapTable *table = map->table;
  if (!value) {
    if (table) remove_key(table, meta_ref(key));
    return;
  }
  if (!table || (table->filled_count >= (table->mask + 1) / 4 * 3 && !map_get(map, key)))
    STORE_RELEASE(&map->table, rebuilt(table, arena));
  insert(map->table, (uint64_t)meta_ref(key) << 32 | meta_ref(value));
}

bool map_next(const Map *map, uint32_t *cursor, void **key, void **value) {
  const MapTable *table = LOAD_ACQUIRE(&map->table);
  while (table && *cursor <= table->mask) {
    uint64_t entry = LOAD_ACQUIRE(&table->entries[(*cursor)++]);
    if (!entry_value(entry)) continue;
    *key = meta_address(entry_key(entry));
    *value = meta_address(entry_value(entry));
    return true;
  }
  return false;
}
