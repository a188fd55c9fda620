/* One table, with linear probing. An entry is 32 bits: the symbol's place in the metadata range,
 * and in the four bits to spare the top of its hash, which saves most looks at the wrong symbol.
 *
 * Lookups take no lock. A hit is always right. A miss may come from a table that has just been
 * outgrown and emptied, so it is repeated under the lock. */
#include "base/symbol.h"

#include "base/os.h"
#include "base/stats.h"

#include <endian.h>
#include <string.h>

enum { PLACE_BITS = 28, FIRST_CAPACITY = 32 * 1024, TEXT_BLOCK_BYTES = 16 * 1024 };
#define PLACE_MASK ((UINT32_C(1) << PLACE_BITS) - 1)

_Static_assert(METADATA_BYTES / _Alignof(Symbol) <= PLACE_MASK, "a place fits its bits");

typedef struct SymbolTable {
  uint32_t mask;
  uint32_t entries[];
} SymbolTable;

static PERSISTENT struct {
  SymbolTable *table;
  uint32_t count;
  char *next, *end; /* symbols are packed here, closer than meta_alloc would */
} symbols;

static Mutex symbols_lock;

STAT(table_growths, "symbols", "table growths");

static uint64_t load_64(const char *text) {
  uint64_t word;
  memcpy(&word, text, sizeof word);
  return le64toh(word);
}

static uint64_t load_32(const char *text) {
  uint32_t word;
  memcpy(&word, text, sizeof word);
  return le32toh(word);
}

static uint64_t mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
  return hash ^ hash >> 32;
}

/* The last word overlaps the one before, so there is no loop over single bytes. */
static uint32_t hash_text(const char *text, size_t length) {
  const uint8_t *bytes = (const uint8_t *)text;
  uint64_t hash = length, last = 0;
  for (size_t at = 0; at + 8 < length; at += 8) hash = mix(hash, load_64(text + at));
  if (length >= 8)
    last = load_64(text + length - 8);
  else if (length >= 4)
    last = load_32(text) << 32 | load_32(text + length - 4);
  else if (length > 0)
    last = (uint64_t)bytes[0] << 24 | (uint64_t)bytes[length / 2] << 16 | bytes[length - 1] << 8;
  return (uint32_t)mix(mix(hash, last), length);
}

static Symbol *entry_symbol(uint32_t entry) {
  return (Symbol *)(METADATA_BASE + (entry & PLACE_MASK) * _Alignof(Symbol));
}

static Symbol *lookup(const char *text, size_t length, uint32_t hash) {
  const SymbolTable *table = LOAD_ACQUIRE(&symbols.table);
  if (UNLIKELY(!table)) return NULL;
  for (uint32_t index = hash;; index++) {
    uint32_t entry = LOAD_ACQUIRE(&table->entries[index & table->mask]);
    if (!entry) return NULL;
    if ((entry ^ hash) & ~PLACE_MASK) continue;
    Symbol *symbol = entry_symbol(entry);
    if (symbol->hash == hash && symbol->length == length && !memcmp(symbol->text, text, length))
      return symbol;
  }
}

static void insert(SymbolTable *table, const Symbol *symbol) {
  uint32_t index = symbol->hash;
  while (table->entries[index & table->mask]) index++;
  uint32_t place = (uint32_t)(((uintptr_t)symbol - METADATA_BASE) / _Alignof(Symbol));
  STORE_RELEASE(&table->entries[index & table->mask], (symbol->hash & ~PLACE_MASK) | place);
}

static void grow_table(void) {
  SymbolTable *old = symbols.table;
  size_t old_capacity = old ? old->mask + 1 : 0, capacity = old ? old_capacity * 2 : FIRST_CAPACITY;
  SymbolTable *table = meta_alloc(&immortal_arena, sizeof *table + capacity * sizeof(uint32_t));
  table->mask = (uint32_t)capacity - 1;
  for (size_t i = 0; i < old_capacity; i++)
    if (old->entries[i]) insert(table, entry_symbol(old->entries[i]));
  STORE_RELEASE(&symbols.table, table);
  if (!old) return;
  os_discard(old->entries, old_capacity * sizeof(uint32_t));
  stat_add(&table_growths, 1);
}

static size_t symbol_bytes(size_t length) {
  ASSERT(length <= SYMBOL_MAX_LENGTH, "a symbol of %zu bytes", length);
  return align_up(offsetof(Symbol, text) + length + 1, _Alignof(Symbol));
}

static Symbol *fill(Symbol *symbol, const char *text, size_t length, uint32_t hash) {
  symbol->hash = hash;
  symbol->length = (uint16_t)length;
  memcpy(symbol->text, text, length);
  return symbol;
}

static Symbol *alloc_symbol(size_t size_bytes) {
  if (size_bytes > (uintptr_t)symbols.end - (uintptr_t)symbols.next) {
    if (size_bytes > TEXT_BLOCK_BYTES / 16) return meta_alloc(&immortal_arena, size_bytes);
    symbols.next = meta_alloc(&immortal_arena, TEXT_BLOCK_BYTES);
    symbols.end = symbols.next + TEXT_BLOCK_BYTES;
  }
  symbols.next += size_bytes;
  return (Symbol *)(symbols.next - size_bytes);
}

static NOINLINE Symbol *add(const char *text, size_t length, uint32_t hash) {
  mutex_lock(&symbols_lock);
  Symbol *symbol = lookup(text, length, hash);
  if (!symbol) {
    if (!symbols.table || symbols.count > symbols.table->mask / 4 * 3) grow_table();
    symbol = fill(alloc_symbol(symbol_bytes(length)), text, length, hash);
    insert(symbols.table, symbol);
    symbols.count++;
  }
  mutex_unlock(&symbols_lock);
  return symbol;
}

Symbol *symbol_intern(const char *text, size_t length) {
  uint32_t hash = hash_text(text, length);
  Symbol *symbol = lookup(text, length, hash);
  return symbol ? symbol : add(text, length, hash);
}

Symbol *symbol_from_text(const char *text) { return symbol_intern(text, strlen(text)); }

Symbol *symbol_find(const char *text, size_t length) {
  uint32_t hash = hash_text(text, length);
  Symbol *symbol = lookup(text, length, hash);
  if (symbol) return symbol;
  mutex_lock(&symbols_lock);
  symbol = lookup(text, length, hash);
  mutex_unlock(&symbols_lock);
  return symbol;
}

Symbol *symbol_unique(MetaArena *arena, const char *text, size_t length) {
  return fill(meta_alloc(arena, symbol_bytes(length)), text, length, hash_text(text, length));
}
