/* The hook's slow path, and the settings that steer it. */
#include "cache.h"
#include "counts.h"
#include "frameclear.h"
#include "module.h"
#include "target.h"

_Atomic uint32_t frameclear_cache[CACHE_ENTRIES];
_Atomic uint16_t frameclear_heat[CACHE_ENTRIES];
_Atomic uint8_t frameclear_mode;

/* Off until the module's constructor, since ifunc resolvers run before libc can be called. */
static _Atomic FrameclearPatching patching = FRAMECLEAR_PATCH_OFF;

void frameclear_set_patching(FrameclearPatching wanted) {
  if (!frameclear_target.patch) return;
  patching = wanted;
  if (wanted == FRAMECLEAR_PATCH_OFF)
    frameclear_mode &= (uint8_t)~MODE_WARMING;
  else
    frameclear_mode |= MODE_WARMING;
}

void frameclear_start_counting(void) { frameclear_mode |= MODE_COUNTING; }

static uintptr_t chunks_to_clear(Frame frame) {
  if (frame.size_bytes <= frame.saved_bytes) return 0;
  return (frame.size_bytes + CHUNK_BYTES - 1 - frameclear_target.call_bytes) / CHUNK_BYTES;
}

static bool should_patch(unsigned mode, uint32_t index) {
  if (mode != MODE_WARMING) return false;
  return patching == FRAMECLEAR_PATCH_EAGER ||
         atomic_load_explicit(&frameclear_heat[index], memory_order_relaxed) == 0;
}

static void patch(uintptr_t site, Frame frame, uintptr_t chunks) {
  PatchResult result = frameclear_target.patch(site, frame, chunks);
  if (result == PATCH_DONE) count_add(&frameclear_counts.patched, 1);
  if (result == PATCH_DENIED) frameclear_set_patching(FRAMECLEAR_PATCH_OFF);
}

static Frame decode(uintptr_t site) {
  Code code = frameclear_module_code(site);
  Frame frame = frameclear_decode(frameclear_target.decoder, &code);
  count_add(&frameclear_counts.misses, 1);
  if (frame.verdict != FRAME_UNDERSTOOD) frameclear_note_skip(site, frame.verdict);
  return frame;
}

uintptr_t frameclear_enter(uintptr_t site) {
  unsigned mode = atomic_load_explicit(&frameclear_mode, memory_order_relaxed);
  uint32_t hash = (uint32_t)site * CACHE_MULTIPLIER;
  uint32_t index = hash >> (32 - CACHE_BITS), key = (hash << CACHE_BITS) + 1;
  uintptr_t chunks = atomic_load_explicit(&frameclear_cache[index], memory_order_relaxed) - key;

  bool patch_now = should_patch(mode, index); /* which needs more than the cache holds */
  if (chunks > CACHE_MAX_CHUNKS || patch_now) {
    Frame frame = decode(site);
    chunks = chunks_to_clear(frame);
    if (chunks <= CACHE_MAX_CHUNKS)
      atomic_store_explicit(&frameclear_cache[index], key + (uint32_t)chunks, memory_order_relaxed);
    if (patch_now) patch(site, frame, chunks);
  } else if (mode & MODE_COUNTING) {
    count_add(&frameclear_counts.hits, 1);
  }
  if (mode & MODE_COUNTING) count_add(&frameclear_counts.chunks, chunks);
  return chunks;
}
