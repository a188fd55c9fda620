#include "arch/padding.h"

#include "counts.h"
#include "module.h"

#include <stdio.h>
#include <string.h>

/* The linker gathers the address of each padded entry. */
#define LINKER_SYMBOL(name) __asm__(name) __attribute__((visibility("hidden")))
extern uint32_t *const entries[] LINKER_SYMBOL("__start___patchable_function_entries");
extern uint32_t *const entries_end[] LINKER_SYMBOL("__stop___patchable_function_entries");

/* The linker defines those two only if the section exists, so contribute a null entry. */
__asm__(".pushsection __patchable_function_entries, \"aw\"\n"
        ".balign 8\n"
        ".8byte 0\n"
        ".popsection");

static bool fill(const Padding *padding, uint32_t *entry) {
  uint32_t call[MAX_PADDING_WORDS];
  for (unsigned i = 0; i < padding->words; i++)
    if (entry[i] != padding->nop) return false;
  if (!padding->assemble(call, (uintptr_t)entry)) return false;
  memcpy(entry, call, padding->words * sizeof *call);
  __builtin___clear_cache((char *)entry, (char *)(entry + padding->words));
  return true;
}

void frameclear_fill_padding(const Padding *padding) {
  uintptr_t start = UINTPTR_MAX, end = 0;
  for (uint32_t *const *entry = entries; entry != entries_end; entry++) {
    if (!*entry) continue;
    if ((uintptr_t)*entry < start) start = (uintptr_t)*entry;
    if ((uintptr_t)(*entry + padding->words) > end) end = (uintptr_t)(*entry + padding->words);
  }
  if (end == 0) return;

  bool writable = frameclear_module_set_writable(start, end, true);
  if (!writable) (void)fputs("frameclear: code is not writable, so no frame is cleared\n", stderr);
  for (uint32_t *const *entry = entries; entry != entries_end; entry++)
    if (*entry && !(writable && fill(padding, *entry)))
      frameclear_note_skip((uintptr_t)*entry, FRAME_NOT_HOOKED);
  if (writable) frameclear_module_set_writable(start, end, false);
}
