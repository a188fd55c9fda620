/* Open addressing with linear probing. The table is at most half full. */
#include "base/memory/address_table.h"

enum { FIRST_CAPACITY = 64 };

/* The entry of the key, or the empty one where it belongs. */
static AddressEntry *find(const AddressTable *table, uint64_t key) {
  size_t mask = table->capacity - 1, at = (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32) & mask;
  while (table->entries[at].key && table->entries[at].key != key) at = (at + 1) & mask;
  return &table->entries[at];
}

static void grow(AddressTable *table) {
  AddressTable old = *table;
  table->capacity = MAX(2 * old.capacity, (size_t)FIRST_CAPACITY);
  table->entries = checked_calloc(table->capacity, sizeof(AddressEntry));
  for (size_t i = 0; i < old.capacity; i++)
    if (old.entries[i].key) *find(table, old.entries[i].key) = old.entries[i];
  free(old.entries);
}

uint64_t address_table_get(const AddressTable *table, uint64_t key) {
  return table->count ? find(table, key)->value : 0;
}

uint64_t *address_table_place(AddressTable *table, uint64_t key) {
  AddressEntry *entry = table->count ? find(table, key) : NULL;
  if (entry && entry->key) return &entry->value;
  if (2 * ++table->count > table->capacity) grow(table);
  entry = find(table, key);
  entry->key = key;
  return &entry->value;
}

void address_table_free(AddressTable *table) {
  free(table->entries);
  *table = (AddressTable){0};
}
