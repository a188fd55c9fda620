/* A hash table in C memory, from addresses or other numbers that are not 0 to numbers. It takes no
 * metadata, so it serves when that is exhausted too. Not thread-safe. */
#pragma once

#include "base/base.h"

typedef struct AddressEntry {
  uint64_t key, value;
} AddressEntry;

/* All zero is an empty table. */
typedef struct AddressTable {
  AddressEntry *entries;
  size_t count, capacity;
} AddressTable;

/* The key's value, or 0 if it has none. */
uint64_t address_table_get(const AddressTable *table, uint64_t key);
/* The place of the key's value, which is 0 if the key is new. It is good until the next new key. */
uint64_t *address_table_place(AddressTable *table, uint64_t key);
/* Frees the entries, and leaves the table empty. */
void address_table_free(AddressTable *table);
