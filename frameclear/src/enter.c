/* The hook's slow path, and the settings that steer it. */
#include "cache.h"
#include "counts.h"
#include "frameclear.h"
#include "module.h"
#include "target.h"

#include <poll.h>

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

/* One patcher at a time, lest one thread protect the page that another is writing. */
static atomic_flag patcher = ATOMIC_FLAG_INIT;

static void attach(uint8_t *function) {
  Code code = frameclear_module_code((uintptr_t)frameclear_hook); /* what has been made writable */
  if ((uintptr_t)function - (uintptr_t)code.bytes <= code.size - MAX_ENTRY_BYTES)
    frameclear_target.attach(function, frameclear_hook);
}

/* The wait is bounded, since the patcher may be what this signal handler interrupted, or a thread
 * that a fork left behind. */
static void undo_patches(void) {
  enum { PATIENCE_MS = 100 };
  for (int waited_ms = 0; atomic_flag_test_and_set(&patcher); waited_ms++) {
    if (waited_ms == PATIENCE_MS) return;
    poll(NULL, 0, 1);
  }
  Code code = frameclear_module_code((uintptr_t)frameclear_hook);
  uintptr_t start = (uintptr_t)code.bytes, end = start + code.size;
  if (frameclear_module_set_writable(start, end, true)) {
    frameclear_target.each_function(attach);
    frameclear_module_set_writable(start, end, false);
  }
  atomic_flag_clear(&patcher);
}

void frameclear_start_counting(void) {
  bool was_counting = atomic_fetch_or(&frameclear_mode, MODE_COUNTING) & MODE_COUNTING;
  if (!was_counting && frameclear_target.specialize) undo_patches();
}

static bool should_patch(unsigned mode, uint32_t index) {
  if (mode != MODE_WARMING) return false;
  return patching == FRAMECLEAR_PATCH_EAGER ||
         atomic_load_explicit(&frameclear_heat[index], memory_order_relaxed) == 0;
}

/* Nobody waits in the hook: a site that is turned away tries again when its heat next wraps. */
static void patch(uintptr_t site, Frame frame) {
  if (atomic_flag_test_and_set(&patcher)) return;
  bool is_too_late = frameclear_mode & MODE_COUNTING;
  PatchResult result =
      is_too_late ? PATCH_DECLINED : frameclear_target.patch((uint8_t *)site, frame);
  atomic_flag_clear(&patcher);
  if (result == PATCH_DONE) count_add(&frameclear_counts.patched, 1);
  if (result == PATCH_DENIED) frameclear_set_patching(FRAMECLEAR_PATCH_OFF);
}

static Frame decode(uintptr_t site) {
  Code code = frameclear_module_code(site);
  Frame frame = frameclear_decode(frameclear_decoder, &code);
  count_add(&frameclear_counts.decoded, 1);
  if (frame.verdict != FRAME_UNDERSTOOD) frameclear_note_skip(site, frame.verdict);
  return frame;
}

static uint32_t index_of(uint32_t hash) { return hash >> (32 - CACHE_BITS); }
static uint32_t key_of(uint32_t hash) { return (hash << CACHE_BITS) + 1; }

/* More than CACHE_MAX_CHUNKS if it is absent. */
static uintptr_t look_up(_Atomic uint32_t *table, uint32_t hash) {
  return atomic_load_explicit(&table[index_of(hash)], memory_order_relaxed) - key_of(hash);
}

static void store(_Atomic uint32_t *table, uint32_t hash, uintptr_t chunks) {
  atomic_store_explicit(&table[index_of(hash)], key_of(hash) + (uint32_t)chunks,
                        memory_order_relaxed);
}

/* Two busy functions that share a slot evict each other all the time, and decoding takes thousands
 * of instructions. So what is evicted goes here, under its hash multiplied once more. */
static _Atomic uint32_t evicted[CACHE_ENTRIES];

static void remember(uint32_t hash, uintptr_t chunks) {
  uint32_t index = index_of(hash);
  uint32_t old = atomic_load_explicit(&frameclear_cache[index], memory_order_relaxed);
  uint32_t old_hash = index << (32 - CACHE_BITS) | old >> CACHE_BITS;
  if (old != 0 && old_hash != hash)
    store(evicted, old_hash * CACHE_MULTIPLIER, old - key_of(old_hash));
  store(frameclear_cache, hash, chunks);
}

/* Patching needs more than the cache holds, so it decodes. */
static uintptr_t miss(uintptr_t site, uint32_t hash, bool patch_now) {
  count_add(&frameclear_counts.misses, 1);
  uintptr_t chunks = look_up(evicted, hash * CACHE_MULTIPLIER);
  if (chunks > CACHE_MAX_CHUNKS || patch_now) {
    Frame frame = decode(site);
    chunks = chunks_to_clear(frame);
    if (patch_now) patch(site, frame);
  }
  if (chunks <= CACHE_MAX_CHUNKS) remember(hash, chunks);
  return chunks;
}

uintptr_t frameclear_enter(uintptr_t site) {
  unsigned mode = atomic_load_explicit(&frameclear_mode, memory_order_relaxed);
  uint32_t hash = (uint32_t)site * CACHE_MULTIPLIER;
  uintptr_t chunks = look_up(frameclear_cache, hash);
  bool patch_now = should_patch(mode, index_of(hash));
  if (chunks > CACHE_MAX_CHUNKS || patch_now)
    chunks = miss(site, hash, patch_now);
  else if (mode & MODE_COUNTING)
    count_add(&frameclear_counts.hits, 1);
  if (mode & MODE_COUNTING) count_add(&frameclear_counts.chunks, chunks);
  return chunks;
}
