/* What each folder of arch/ provides.
 *
 * A function's entry is in one of two states. Attached, it calls the hook, which looks its frame
 * up. Patched, it calls a stub that clears just that frame, or does without a call. The functions
 * that move between the two take the hook's address, so that they also work on a mapped file. */
#ifndef FRAMECLEAR_TARGET_H
#define FRAMECLEAR_TARGET_H

#include "cache.h"
#include "decode/decode.h"

#include <stdbool.h>

/* `attach` touches no more of a function than this. */
enum { MAX_ENTRY_BYTES = 32 };

typedef enum {
  PATCH_DONE,
  PATCH_DECLINED, /* not this site, or not now */
  PATCH_DENIED    /* the code cannot be made writable */
} PatchResult;

typedef struct {
  /* The top of the frame that the call of the hook fills with its return address. */
  unsigned call_bytes;
  /* Attaches all entries as the module loads. NULL where the compiler emits the calls. */
  void (*install)(void);
  /* Attaches a function in writable code, in which other threads may be. Returns its site, or NULL
   * if it was compiled without the hook. */
  uint8_t *(*attach)(uint8_t *function, const uint8_t *hook);

  /* The rest is NULL where there are no stubs. */
  const uint8_t *stubs, *stubs_end;
  /* Visits the module's functions, among them all that can have been patched. */
  void (*each_function)(void (*visit)(uint8_t *function));
  /* Patches an attached site in writable code, unless no stub fits the frame. */
  void (*specialize)(uint8_t *site, const uint8_t *hook, Frame frame);
  /* The same from within the hook, in the module's own code. May be NULL. */
  PatchResult (*patch)(uint8_t *site, Frame frame);
} Target;

extern const Target frameclear_target;
extern const Decoder *const frameclear_decoder;

/* From hook.S: the hook, and after it the stubs. */
extern const uint8_t frameclear_hook[], frameclear_clear[], frameclear_clear_end[];

static inline uintptr_t chunks_to_clear(Frame frame) {
  if (frame.size_bytes <= frame.saved_bytes) return 0;
  return (frame.size_bytes + CHUNK_BYTES - 1 - frameclear_target.call_bytes) / CHUNK_BYTES;
}

/* Whether `destination` is a stub of the library whose hook is at `hook`. */
static inline bool is_stub(uintptr_t destination, const uint8_t *hook) {
  uintptr_t ours = destination - (uintptr_t)hook + (uintptr_t)frameclear_hook;
  return ours >= (uintptr_t)frameclear_target.stubs &&
         ours < (uintptr_t)frameclear_target.stubs_end;
}

#endif
