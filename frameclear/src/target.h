/* What each folder of arch/ provides, besides the hook itself, frameclear_hook. */
#ifndef FRAMECLEAR_TARGET_H
#define FRAMECLEAR_TARGET_H

#include "decode/decode.h"

#include <stdbool.h>

typedef enum {
  PATCH_DONE,
  PATCH_DECLINED, /* not this site, or not now */
  PATCH_DENIED    /* the code cannot be made writable */
} PatchResult;

typedef struct {
  const Decoder *decoder;
  /* The top of the frame that the call of the hook fills with its return address. */
  unsigned call_bytes;
  /* Turns the compiler's padding into calls of the hook. NULL where the compiler emits the calls.
   */
  void (*install)(void);
  /* Replaces the call that returns to `site` with code that clears `chunks`. May be NULL. */
  PatchResult (*patch)(uintptr_t site, Frame frame, uintptr_t chunks);
} Target;

extern const Target frameclear_target;

#endif
