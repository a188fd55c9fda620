/* Finds the size of a function's frame from its machine code. Everything in this folder is a pure
 * function over bytes, so every instruction set can be decoded, and tested, on any host. */
#ifndef FRAMECLEAR_DECODE_H
#define FRAMECLEAR_DECODE_H

#include <stddef.h>
#include <stdint.h>

typedef struct Decoder Decoder;
extern const Decoder frameclear_x86_64, frameclear_aarch64, frameclear_sparcv9, frameclear_ppc32;

/* A function amid the code around it. Nothing outside `bytes[0..size)` is read. */
typedef struct Code {
  const uint8_t *bytes;
  size_t size;
  size_t entry; /* the offset at which the function goes on after the hook */
  /* The offset of the function's end, or 0 if unknown. Few functions need it, and it may be slow.
   */
  size_t (*find_end)(const struct Code *code);
} Code;

/*  name                 why the function is skipped */
#define FRAME_VERDICTS(X)                                                          \
  X(UNDERSTOOD, "")                                                                \
  X(UNKNOWN_INSTRUCTION, "unknown instruction in the prologue")                    \
  X(UNKNOWN_SIZE, "the frame's size is not a constant")                            \
  X(UNKNOWN_PATHS, "not every path can be followed, and there is no unwind table") \
  X(TOO_LARGE, "the frame is larger than 1 GiB")                                   \
  X(NOT_HOOKED, "the hook could not be installed")

typedef enum {
#define X(name, reason) FRAME_##name,
  FRAME_VERDICTS(X)
#undef X
} FrameVerdict;

static inline const char *frame_verdict_reason(FrameVerdict verdict) {
#define X(name, reason) reason,
  static const char *const reasons[] = {FRAME_VERDICTS(X)};
#undef X
  return reasons[verdict];
}

/*   stack pointer at entry -> +-------------------+ -+-------------+
 *                             | pushed registers  |  | saved_bytes |
 *                             +-------------------+ -+             | size_bytes
 *                             | fresh: locals,    |                |
 *                             | spills, red zone  |                |
 *                             +-------------------+ ---------------+
 *
 * Where a prologue aligns the stack pointer, the size is that of the worst case. Both sizes are
 * zero unless the frame is understood. */
typedef struct {
  FrameVerdict verdict;
  uint32_t size_bytes;
  uint32_t saved_bytes;
} Frame;

Frame frameclear_decode(const Decoder *decoder, const Code *code);

#endif
