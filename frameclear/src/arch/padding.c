#include "arch/padding.h"

#include "counts.h"
#include "decode/effect.h"
#include "module.h"

#include <stdio.h>

/* The linker gathers the address of each padded entry. */
#define LINKER_SYMBOL(name) __asm__(name) __attribute__((visibility("hidden")))
extern uint32_t *const entries[] LINKER_SYMBOL("__start___patchable_function_entries");
extern uint32_t *const entries_end[] LINKER_SYMBOL("__stop___patchable_function_entries");

/* The linker defines those two only if the section exists, so contribute a null entry. */
__asm__(".pushsection __patchable_function_entries, \"aw\"\n"
        ".balign 8\n"
        ".8byte 0\n"
        ".popsection");

static const Padding *const padding = &frameclear_padding;

static void put(uint32_t *word, uint32_t instruction) {
  if (*word == instruction) return;
  *(volatile uint32_t *)word = instruction;
  __builtin___clear_cache((char *)word, (char *)(word + 1));
}

/* Returns false if `callee` is out of reach. */
static bool put_call(uint32_t *word, const uint8_t *callee) {
  intptr_t distance = ((intptr_t)callee - (intptr_t)word) / (intptr_t)sizeof *word;
  if (distance != signed_field((uint32_t)distance, 0, padding->call_bits)) return false;
  put(word, padding->call | field((uint32_t)distance, 0, padding->call_bits));
  return true;
}

static bool is_blank(const uint32_t *entry) {
  for (unsigned i = 0; i < padding->words; i++)
    if (entry[i] != padding->nop) return false;
  return true;
}

static bool is_filled(const uint32_t *entry, const uint8_t *hook) {
  if (entry[0] != padding->save_link) return false;
  if (entry[1] == padding->nop) return true;
  if ((entry[1] ^ padding->call) >> padding->call_bits != 0) return false;
  uintptr_t callee = (uintptr_t)(entry + 1 + signed_field(entry[1], 0, padding->call_bits));
  return callee == (uintptr_t)hook || is_stub(callee, hook);
}

static uint8_t *attach(uint8_t *function, const uint8_t *hook) {
  if ((uintptr_t)function % sizeof(uint32_t) != 0) return NULL;
  uint32_t *entry = (uint32_t *)function;
  if (padding->landing_pad && *entry == padding->landing_pad) entry++;
  if (!is_blank(entry) && !is_filled(entry, hook)) return NULL;
  put(entry, padding->save_link);
  return put_call(entry + 1, hook) ? (uint8_t *)(entry + padding->words) : NULL;
}

static void specialize(uint8_t *site, const uint8_t *hook, Frame frame) {
  uint32_t *call = (uint32_t *)site - padding->words + 1;
  uintptr_t chunks = chunks_to_clear(frame);
  const uint8_t *ladder = hook + (frameclear_clear - frameclear_hook);
  if (chunks == 0)
    put(call, padding->nop);
  else if (chunks <= padding->rungs)
    put_call(call, ladder + (padding->rungs - chunks) * padding->rung_bytes);
}

/* The unwind table would not do: GCC starts a function's description after the padding. */
static void each_function(void (*visit)(uint8_t *function)) {
  for (uint32_t *const *entry = entries; entry != entries_end; entry++)
    if (*entry) visit((uint8_t *)*entry);
}

static bool needs_filling(const uint32_t *entry) {
  return entry && !is_filled(entry, frameclear_hook);
}

/* No other thread is in the module's code yet. What cannot be attached counts as skipped. */
static void install(void) {
  uintptr_t start = UINTPTR_MAX, end = 0;
  for (uint32_t *const *entry = entries; entry != entries_end; entry++) {
    if (!needs_filling(*entry)) continue;
    if ((uintptr_t)*entry < start) start = (uintptr_t)*entry;
    if ((uintptr_t)(*entry + padding->words) > end) end = (uintptr_t)(*entry + padding->words);
  }
  if (end == 0) return;

  bool writable = frameclear_module_set_writable(start, end, true);
  if (!writable) (void)fputs("frameclear: code is not writable, so no frame is cleared\n", stderr);
  for (uint32_t *const *entry = entries; entry != entries_end; entry++)
    if (needs_filling(*entry) && !(writable && attach((uint8_t *)*entry, frameclear_hook)))
      frameclear_note_skip((uintptr_t)*entry, FRAME_NOT_HOOKED);
  if (writable) frameclear_module_set_writable(start, end, false);
}

const Target frameclear_target = {.install = install,
                                  .attach = attach,
                                  .stubs = frameclear_clear,
                                  .stubs_end = frameclear_clear_end,
                                  .each_function = each_function,
                                  .specialize = specialize};
