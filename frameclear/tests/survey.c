/* Usage: survey FILE
 *
 * Decodes every function of an executable or shared object of this machine that has the hook,
 * whether or not a run would reach it. Prints a line for each: its name, then the size of its frame
 * or "skipped". The file must have its symbol table. */
#include "decode/effect.h"
#include "symbols.h"
#include "target.h"

#include <stdio.h>
#include <string.h>

/* The hook's call follows at most a landing pad and the saving of a register or two. */
enum { MAX_INSTRUCTIONS_TO_HOOK = 4, PADDING_WORD_BYTES = 4 };

static size_t function_end;

static size_t find_end(const Code *code) {
  (void)code;
  return function_end;
}

/* The offset of the site in a function that starts with a call, or 0. */
static size_t site_after_call(const uint8_t *function) {
  size_t offset = 0;
  for (int i = 0; i < MAX_INSTRUCTIONS_TO_HOOK; i++) {
    Effect effect = {0};
    frameclear_target.decoder->decode(function + offset, &effect);
    offset += effect.length;
    if (effect.flow == FLOW_CALL) return offset;
    if (effect.flow != FLOW_NEXT || effect.op != OP_NONE) break;
  }
  return 0;
}

/* The same for a function that starts with padding, perhaps after a landing pad. */
static size_t site_after_padding(const uint8_t *function) {
  const uint8_t *second = function + PADDING_WORD_BYTES;
  bool is_padded = memcmp(function, second, PADDING_WORD_BYTES) == 0 ||
                   memcmp(second, second + PADDING_WORD_BYTES, PADDING_WORD_BYTES) == 0;
  return is_padded ? 2 * PADDING_WORD_BYTES : 0;
}

static void survey(const Symbols *symbols, const ElfW(Sym) * symbol, const char *name) {
  const ElfW(Ehdr) *header = (const void *)symbols->file;
  const ElfW(Shdr) *sections = (const void *)(symbols->file + header->e_shoff);
  const ElfW(Shdr) *section = &sections[symbol->st_shndx];
  Code code = {symbols->file + section->sh_offset, section->sh_size,
               symbol->st_value - section->sh_addr, find_end};
  const uint8_t *function = code.bytes + code.entry;
  size_t site =
      frameclear_target.install ? site_after_padding(function) : site_after_call(function);
  if (site == 0) return;
  function_end = code.entry + symbol->st_size;
  /* Where the file holds padding and not calls, a tail call would lead into another prologue. */
  if (frameclear_target.install) {
    code = (Code){function, symbol->st_size, 0, find_end};
    function_end = code.size;
  }
  code.entry += site;
  Frame frame = frameclear_decode(frameclear_target.decoder, &code);
  if (frame.verdict == FRAME_UNDERSTOOD)
    printf("%s %u\n", name, frame.size_bytes);
  else
    printf("%s skipped\n", name);
}

int main(int argc, char **argv) {
  Symbols symbols = frameclear_symbols_open(argc == 2 ? argv[1] : "");
  if (symbols.count == 0) {
    (void)fputs("usage: survey FILE, an ELF file of this machine with a symbol table\n", stderr);
    return 2;
  }
  for (size_t i = 0; i < symbols.count; i++) {
    const char *name = frameclear_symbols_function_name(&symbols, i);
    if (name && symbols.table[i].st_size > 0 && !strstr(name, ".cold"))
      survey(&symbols, &symbols.table[i], name);
  }
  frameclear_symbols_close(&symbols);
  return 0;
}
