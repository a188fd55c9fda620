/* The symbols of an ELF file of this machine's own class and byte order. Unlike dladdr, this sees
 * static and hidden functions. */
#ifndef FRAMECLEAR_SYMBOLS_H
#define FRAMECLEAR_SYMBOLS_H

#include <link.h>
#include <stdbool.h>

typedef struct {
  const unsigned char *file;
  size_t file_bytes;
  const ElfW(Sym) * table;
  size_t count;
  const char *names;
  size_t name_bytes;
} Symbols;

/* A file that is unreadable or malformed has no symbols. Close it all the same. */
Symbols frameclear_symbols_open(const char *path);
void frameclear_symbols_close(Symbols *symbols);

/* NULL unless the symbol is a function that the file defines. */
const char *frameclear_symbols_function_name(const Symbols *symbols, size_t index);

/* The section that holds a symbol, or NULL unless all of it lies within the file. */
const ElfW(Shdr) * frameclear_symbols_section(const Symbols *symbols, const ElfW(Sym) * symbol);

/* The name of the function that holds `address`, an address in the file's own terms, or NULL. */
const char *frameclear_symbols_find(const Symbols *symbols, ElfW(Addr) address);

#endif
