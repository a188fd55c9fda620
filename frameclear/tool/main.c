/* frameclear-patch: does at build time what the hook would do in every run.
 *
 * The file is mapped privately and changed by the code that changes a running module, which works
 * anywhere because calls are relative. So this program serves the target that it was built for. */
#include "symbols.h"
#include "target.h"

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char usage[] =
    "Usage: frameclear-patch [--list] FILE\n"
    "\n"
    "Patches each function of an executable or shared object to clear its own frame, so that no\n"
    "prologue is decoded at run time. FILE must be linked with frameclear, and not yet stripped.\n"
    "\n"
    "  --list  change nothing; print each function's frame size in bytes, or why it is skipped\n";

typedef struct {
  Code code; /* first, for find_end */
  size_t end;
  const char *name;
  Frame frame;
} Function;

/* The section of code that holds the hook. Functions elsewhere are left to run time. */
typedef struct {
  const char *path;
  Symbols symbols;
  const ElfW(Shdr) * section;
  uint8_t *bytes;
  const uint8_t *hook;
  Function *functions;
  size_t function_count;
} Text;

static const ElfW(Sym) * find_hook(const Text *text) {
  for (size_t i = 0; i < text->symbols.count; i++) {
    const char *name = frameclear_symbols_function_name(&text->symbols, i);
    if (name && strcmp(name, "frameclear_hook") == 0) return &text->symbols.table[i];
  }
  errx(1, "%s is stripped, not linked with frameclear, or no ELF file of this target", text->path);
}

/* Patches are made from this program's own copy of the stubs, so the file's must be the same. */
static bool has_same_stubs(const Text *text, size_t hook_offset) {
  const Target *target = &frameclear_target;
  if (hook_offset >= text->section->sh_size) return false;
  if (!target->stubs) return true;
  if ((size_t)(target->stubs_end - frameclear_hook) > text->section->sh_size - hook_offset)
    return false;
  return memcmp(text->bytes + hook_offset + (target->stubs - frameclear_hook), target->stubs,
                (size_t)(target->stubs_end - target->stubs)) == 0;
}

static Text open_text(const char *path) {
  if (access(path, R_OK) != 0) err(1, "%s", path);
  Text text = {.path = path, .symbols = frameclear_symbols_open(path)};
  const ElfW(Sym) *hook = find_hook(&text);
  text.section = frameclear_symbols_section(&text.symbols, hook);
  if (!text.section ||
      text.symbols.file_bytes - text.section->sh_offset - text.section->sh_size < MAX_ENTRY_BYTES)
    errx(1, "%s is damaged", path);
  if (mprotect((void *)text.symbols.file, text.symbols.file_bytes, PROT_READ | PROT_WRITE) != 0)
    err(1, "%s", path);
  text.bytes = (uint8_t *)text.symbols.file + text.section->sh_offset;
  size_t hook_offset = hook->st_value - text.section->sh_addr;
  if (!has_same_stubs(&text, hook_offset))
    errx(1, "%s is linked with frameclear of another version or target", path);
  text.hook = text.bytes + hook_offset;
  return text;
}

static size_t find_end(const Code *code) { return ((const Function *)code)->end; }

static void attach_functions(Text *text) {
  const ElfW(Shdr) *section = text->section;
  text->functions = calloc(text->symbols.count, sizeof *text->functions);
  if (!text->functions) err(1, "%s", text->path);
  for (size_t i = 0; i < text->symbols.count; i++) {
    const ElfW(Sym) *symbol = &text->symbols.table[i];
    const char *name = frameclear_symbols_function_name(&text->symbols, i);
    size_t start = symbol->st_value - section->sh_addr;
    if (!name || symbol->st_size == 0 || start >= section->sh_size) continue;
    const uint8_t *site = frameclear_target.attach(text->bytes + start, text->hook);
    if (!site) continue;
    Code code = {text->bytes, section->sh_size, (size_t)(site - text->bytes), find_end};
    text->functions[text->function_count++] =
        (Function){.code = code, .end = start + symbol->st_size, .name = name};
  }
}

static void list(const Text *text) {
  for (size_t i = 0; i < text->function_count; i++) {
    const Function *function = &text->functions[i];
    if (function->frame.verdict == FRAME_UNDERSTOOD)
      printf("%s %u\n", function->name, function->frame.size_bytes);
    else
      printf("%s skipped: %s\n", function->name, frame_verdict_reason(function->frame.verdict));
  }
}

/* A skipped function goes on calling the hook, which counts and names it. */
static void patch(const Text *text) {
  if (!frameclear_target.specialize) return;
  for (size_t i = 0; i < text->function_count; i++) {
    const Function *function = &text->functions[i];
    if (function->frame.verdict == FRAME_UNDERSTOOD)
      frameclear_target.specialize(text->bytes + function->code.entry, text->hook, function->frame);
  }
  size_t size_bytes = text->section->sh_size;
  int file = open(text->path, O_WRONLY);
  if (file < 0 ||
      pwrite(file, text->bytes, size_bytes, (off_t)text->section->sh_offset) !=
          (ssize_t)size_bytes ||
      close(file) != 0)
    err(1, "cannot write %s", text->path);
}

int main(int argc, char **argv) {
  bool wants_help = argc == 2 && strcmp(argv[1], "--help") == 0;
  bool wants_list = argc == 3 && strcmp(argv[1], "--list") == 0;
  if (!wants_list && (argc != 2 || argv[1][0] == '-')) {
    (void)fputs(usage, wants_help ? stdout : stderr);
    return wants_help ? 0 : 2;
  }
  /* In three passes, as a walk that follows a tail call ends at the callee's call of the hook. */
  Text text = open_text(argv[argc - 1]);
  attach_functions(&text);
  for (size_t i = 0; i < text.function_count; i++)
    text.functions[i].frame = frameclear_decode(frameclear_decoder, &text.functions[i].code);
  (wants_list ? list : patch)(&text);
  free(text.functions);
  frameclear_symbols_close(&text.symbols);
  return 0;
}
