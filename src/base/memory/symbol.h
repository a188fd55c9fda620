/* Symbols: the names and descriptors of class files, in modified UTF-8. They are interned, so equal
 * text means equal address, and they live in metadata. Thread-safe; never waits for a safepoint. */
#pragma once

#include "base/memory/metaspace.h"

typedef struct Symbol {
  uint32_t hash;
  MetaRef signature; /* of a method descriptor, once classfile/descriptor.h has parsed it */
  uint16_t length;
  uint16_t reference_count; /* 0 if it is permanent: see symbol_acquire */
  char text[];              /* ends with a NUL, which modified UTF-8 never contains */
} Symbol;

enum { SYMBOL_MAX_LENGTH = UINT16_MAX };

Symbol *symbol_intern(const char *text, size_t length);
Symbol *symbol_from_text(const char *text);
/* NULL if the text was never interned, and so names nothing. */
Symbol *symbol_find(const char *text, size_t length);
/* Counted references, for the names in classes that may be unloaded. A symbol that was only ever
 * acquired is freed at its last release. Getting it in any other way makes it permanent. */
Symbol *symbol_acquire(const char *text, size_t length);
void symbol_release(Symbol *symbol);
/* A symbol that equals no other and dies with `arena`: the name of a hidden class. */
Symbol *symbol_unique(MetaArena *arena, const char *text, size_t length);

static inline Symbol *symbol_cached(Symbol **cache, const char *text) {
  Symbol *symbol = LOAD_ACQUIRE(cache);
  if (UNLIKELY(!symbol)) STORE_RELEASE(cache, symbol = symbol_from_text(text));
  return symbol;
}

/* The symbol of a string literal, interned on first use. */
#define SYMBOL(literal)                 \
  __extension__({                       \
    static Symbol *cache_;              \
    symbol_cached(&cache_, "" literal); \
  })

/* The hash that the Symbol of these bytes has. Other tables that are keyed by text use it too. */
uint32_t symbol_hash(const char *text, size_t length);
