/* The table of symbols, the interned names of class files, with linear probing. An entry is 32
 * bits: the symbol's offset in the metadata range, and in the four bits to spare the top of its
 * hash, which saves most looks at the wrong symbol.
 *
 * Lookups of permanent symbols take no lock, and a hit is always right. A miss may come from a
 * table that is being rearranged, or has just been outgrown and emptied, so it is repeated under
 * the lock. A symbol is permanent if its reference_count is 0. A freed symbol's memory is only used
 * for another symbol, so a stale entry is safe to follow. */
#include "base/memory/symbol.h"

#include "base/os/os.h"
#include "base/stats.h"

#include <endian.h>

enum { OFFSET_BITS = 28, FIRST_CAPACITY = 32 * 1024, TEXT_BLOCK_BYTES = 16 * 1024 };
/* Larger symbols are allocated singly, and are permanent from the start. */
enum { MAX_PACKED_BYTES = 1024 };
#define OFFSET_MASK ((UINT32_C(1) << OFFSET_BITS) - 1)

_Static_assert(MAX_METADATA_RANGE_BYTES / _Alignof(Symbol) <= OFFSET_MASK,
               "an offset fits its bits");

typedef struct SymbolTable {
  uint32_t mask;
  uint32_t entries[];
} SymbolTable;

static PERSISTENT struct {
  SymbolTable *table;
  uint32_t count;
  char *next, *end; /* symbols are packed here, closer than meta_alloc would */
  MetaRef freed[MAX_PACKED_BYTES / _Alignof(Symbol) + 1]; /* by size; linked through `signature` */
} symbols;

static Mutex symbols_lock = MUTEX(SYMBOLS);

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
uint32_t symbol_hash(const char *text, size_t length) {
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
  return (Symbol *)(address_space.metadata.start + (entry & OFFSET_MASK) * _Alignof(Symbol));
}

static inline Symbol *lookup(const char *text, size_t length, uint32_t hash, bool has_lock) {
  const SymbolTable *table = LOAD_ACQUIRE(&symbols.table);
  if (UNLIKELY(!table)) return NULL;
  for (uint32_t index = hash;; index++) {
    uint32_t entry = LOAD_ACQUIRE(&table->entries[index & table->mask]);
    if (!entry) return NULL;
    if ((entry ^ hash) & ~OFFSET_MASK) continue;
    Symbol *symbol = entry_symbol(entry);
    if (!has_lock && LOAD_ACQUIRE(&symbol->reference_count)) continue;
    if (symbol->hash == hash && symbol->length == length && !memcmp(symbol->text, text, length))
      return symbol;
  }
}

static void insert(SymbolTable *table, const Symbol *symbol) {
  uint32_t index = symbol->hash;
  while (table->entries[index & table->mask]) index++;
  uint32_t offset =
      (uint32_t)(((uintptr_t)symbol - address_space.metadata.start) / _Alignof(Symbol));
  STORE_RELEASE(&table->entries[index & table->mask], (symbol->hash & ~OFFSET_MASK) | offset);
}

/* Closes the gap by moving back the later entries that may stand there. */
static void remove_entry(SymbolTable *table, const Symbol *symbol) {
  uint32_t mask = table->mask, gap = symbol->hash & mask;
  while (entry_symbol(table->entries[gap]) != symbol) gap = (gap + 1) & mask;
  for (uint32_t at = (gap + 1) & mask; table->entries[at]; at = (at + 1) & mask) {
    uint32_t home = entry_symbol(table->entries[at])->hash;
    if (((at - home) & mask) < ((at - gap) & mask)) continue;
    STORE_RELEASE(&table->entries[gap], table->entries[at]);
    gap = at;
  }
  STORE_RELEASE(&table->entries[gap], 0);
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
  symbol->text[length] = '\0';
  return symbol;
}

static Symbol *alloc_symbol(size_t size_bytes) {
  if (size_bytes > MAX_PACKED_BYTES) return meta_alloc(&immortal_arena, size_bytes);
  MetaRef *freed = &symbols.freed[size_bytes / _Alignof(Symbol)];
  Symbol *symbol = meta_address(*freed);
  if (symbol) {
    *freed = symbol->signature;
    symbol->signature = 0;
    return symbol;
  }
  if (size_bytes > (uintptr_t)symbols.end - (uintptr_t)symbols.next) {
    symbols.next = meta_alloc(&immortal_arena, TEXT_BLOCK_BYTES);
    symbols.end = symbols.next + TEXT_BLOCK_BYTES;
  }
  symbols.next += size_bytes;
  return (Symbol *)(symbols.next - size_bytes);
}

static Symbol *add(const char *text, size_t length, uint32_t hash, bool is_counted) {
  if (!symbols.table || symbols.count > symbols.table->mask / 4 * 3) grow_table();
  size_t size_bytes = symbol_bytes(length);
  Symbol *symbol = fill(alloc_symbol(size_bytes), text, length, hash);
  STORE_RELEASE(&symbol->reference_count, is_counted && size_bytes <= MAX_PACKED_BYTES);
  insert(symbols.table, symbol);
  symbols.count++;
  return symbol;
}

typedef enum Request { FIND, INTERN, ACQUIRE } Request;

static NOINLINE Symbol *get_locked(const char *text, size_t length, uint32_t hash,
                                   Request request) {
  mutex_lock(&symbols_lock);
  Symbol *symbol = lookup(text, length, hash, true);
  /* A count that overflows makes it permanent too. */
  if (symbol && symbol->reference_count)
    STORE_RELEASE(&symbol->reference_count,
                  request == ACQUIRE ? (uint16_t)(symbol->reference_count + 1) : 0);
  if (!symbol && request != FIND) symbol = add(text, length, hash, request == ACQUIRE);
  mutex_unlock(&symbols_lock);
  return symbol;
}

static Symbol *get(const char *text, size_t length, Request request) {
  uint32_t hash = symbol_hash(text, length);
  Symbol *symbol = lookup(text, length, hash, false);
  return symbol ? symbol : get_locked(text, length, hash, request);
}

Symbol *symbol_intern(const char *text, size_t length) { return get(text, length, INTERN); }
Symbol *symbol_from_text(const char *text) { return get(text, strlen(text), INTERN); }
Symbol *symbol_find(const char *text, size_t length) { return get(text, length, FIND); }
Symbol *symbol_acquire(const char *text, size_t length) { return get(text, length, ACQUIRE); }

void symbol_release(Symbol *symbol) {
  if (!LOAD_ACQUIRE(&symbol->reference_count)) return;
  mutex_lock(&symbols_lock);
  if (symbol->reference_count > 1) {
    STORE_RELEASE(&symbol->reference_count, symbol->reference_count - 1);
  } else if (symbol->reference_count == 1) {
    /* The freed symbol keeps its count of 1, so that no lookup without the lock trusts it. */
    remove_entry(symbols.table, symbol);
    symbols.count--;
    MetaRef *freed = &symbols.freed[symbol_bytes(symbol->length) / _Alignof(Symbol)];
    symbol->signature = *freed;
    *freed = meta_ref(symbol);
  }
  mutex_unlock(&symbols_lock);
}

Symbol *symbol_unique(MetaArena *arena, const char *text, size_t length) {
  return fill(meta_alloc(arena, symbol_bytes(length)), text, length, symbol_hash(text, length));
}
