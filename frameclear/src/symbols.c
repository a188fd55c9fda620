#include "symbols.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static void map_file(Symbols *symbols, const char *path) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  struct stat status;
  void *bytes = MAP_FAILED;
  if (fstat(file, &status) == 0)
    bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (bytes == MAP_FAILED) return;
  symbols->file = bytes;
  symbols->file_bytes = (size_t)status.st_size;
}

/* NULL unless the part is aligned and lies within the file. */
static const void *file_part(const Symbols *symbols, size_t offset, size_t size, size_t alignment) {
  if (!symbols->file || offset > symbols->file_bytes || size > symbols->file_bytes - offset)
    return NULL;
  return offset % alignment == 0 ? symbols->file + offset : NULL;
}

static bool use_table(Symbols *symbols, ElfW(Word) type) {
  const ElfW(Ehdr) *header = file_part(symbols, 0, sizeof *header, 1);
  if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0) return false;
  const ElfW(Shdr) *sections =
      file_part(symbols, header->e_shoff, header->e_shnum * sizeof *sections, sizeof(ElfW(Addr)));
  if (!sections || header->e_shentsize != sizeof *sections) return false;
  for (const ElfW(Shdr) *section = sections; section < sections + header->e_shnum; section++) {
    if (section->sh_type != type || section->sh_link >= header->e_shnum) continue;
    const ElfW(Shdr) *names = &sections[section->sh_link];
    symbols->table = file_part(symbols, section->sh_offset, section->sh_size, sizeof(ElfW(Addr)));
    symbols->names = file_part(symbols, names->sh_offset, names->sh_size, 1);
    symbols->name_bytes = names->sh_size;
    if (!symbols->table || !symbols->names || names->sh_size == 0) return false;
    if (symbols->names[names->sh_size - 1] != '\0') return false;
    symbols->count = section->sh_size / sizeof *symbols->table;
    return true;
  }
  return false;
}

Symbols frameclear_symbols_open(const char *path) {
  Symbols symbols = {0};
  map_file(&symbols, path);
  if (!use_table(&symbols, SHT_SYMTAB)) use_table(&symbols, SHT_DYNSYM);
  return symbols;
}

void frameclear_symbols_close(Symbols *symbols) {
  if (symbols->file) munmap((void *)symbols->file, symbols->file_bytes);
  *symbols = (Symbols){0};
}

const char *frameclear_symbols_function_name(const Symbols *symbols, size_t index) {
  const ElfW(Sym) *symbol = &symbols->table[index];
  bool is_function = ELF32_ST_TYPE(symbol->st_info) == STT_FUNC; /* the same in both classes */
  if (!is_function || symbol->st_shndx == SHN_UNDEF || symbol->st_name >= symbols->name_bytes)
    return NULL;
  return symbols->names + symbol->st_name;
}

const ElfW(Shdr) * frameclear_symbols_section(const Symbols *symbols, const ElfW(Sym) * symbol) {
  const ElfW(Ehdr) *header = (const void *)symbols->file;
  if (symbol->st_shndx >= header->e_shnum) return NULL;
  const ElfW(Shdr) *sections = (const void *)(symbols->file + header->e_shoff);
  const ElfW(Shdr) *section = &sections[symbol->st_shndx];
  return file_part(symbols, section->sh_offset, section->sh_size, 1) ? section : NULL;
}

const char *frameclear_symbols_find(const Symbols *symbols, ElfW(Addr) address) {
  for (size_t i = 0; i < symbols->count; i++) {
    const char *name = frameclear_symbols_function_name(symbols, i);
    if (name && address - symbols->table[i].st_value < symbols->table[i].st_size) return name;
  }
  return NULL;
}
