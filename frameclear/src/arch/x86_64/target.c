/* Patching on x86-64. The call of the hook is one instruction of five or six bytes, and becomes one
 * instruction of the same length:
 *
 *   nop                    if the prologue only pushes
 *   andq $0, -N(%rsp)      if it leaves one word fresh, as for alignment
 *   call stub              otherwise
 *
 * So no thread can be stopped halfway through either form. The bytes change in one locked write
 * within a 16-byte block, the unit in which processors fetch instructions, so other threads execute
 * the old form or the new, and both are right. */
#include "target.h"

#include "arch/x86_64/stubs.h"
#include "cache.h"
#include "module.h"

#include <sys/single_threaded.h>

enum { WORD_BYTES = 8, FETCH_BYTES = 16, CALL_BYTES = 5 };
enum { CALL = 0xe8, ADDR32 = 0x67, CALL_VIA_GOT = 0x15ff };

typedef uint16_t Unaligned16 __attribute__((aligned(1), may_alias));
typedef int32_t Unaligned32 __attribute__((aligned(1), may_alias));
typedef uint64_t Unaligned64 __attribute__((aligned(1), may_alias));

static bool is_short_jump(uint8_t opcode) { return opcode == 0xeb || (opcode & 0xf0) == 0x70; }

/* The length of the call of the hook that ends at `site`, or 0 if there is none (any more). GCC's
 * call goes through the GOT in position-independent code, and linkers usually make that a direct
 * call with a prefix for filler. But a 0x67 before a five-byte call could be the displacement of a
 * short jump that ends the previous function, so after such a jump's opcode it is not touched. */
static unsigned hook_call_bytes(uintptr_t site) {
  uintptr_t operand = site + (uintptr_t) * (const Unaligned32 *)(site - 4);
  const uint8_t *end = (const uint8_t *)site;
  if (*(const Unaligned16 *)(end - 6) == CALL_VIA_GOT)
    return *(const uint8_t *const *)operand == frameclear_hook ? 6 : 0;
  if (end[-5] != CALL || operand != (uintptr_t)frameclear_hook) return 0;
  if (end[-6] != ADDR32) return CALL_BYTES;
  return is_short_jump(end[-7]) ? 0 : 6;
}

static uintptr_t stub_for(Frame frame, uintptr_t chunks) {
  if (chunks > STUB_MAX_UNROLLED) return (uintptr_t)frameclear_hook + frameclear_loop_stubs[chunks];
  unsigned pushed = frame.saved_bytes > 0 ? (frame.saved_bytes - WORD_BYTES) / CHUNK_BYTES : 0;
  if (pushed > STUB_MAX_PUSHED) pushed = STUB_MAX_PUSHED;
  return (uintptr_t)frameclear_hook + frameclear_stubs[pushed][chunks];
}

/* The new instruction, with its first byte lowest. */
static uint64_t replacement(uintptr_t site, unsigned length, Frame frame, uintptr_t chunks) {
  uint32_t fresh_bytes = frame.size_bytes - frame.saved_bytes;
  if (fresh_bytes == 0) return length == CALL_BYTES ? 0x0000441f0f : 0x0000441f0f66;
  if (length > CALL_BYTES && fresh_bytes == WORD_BYTES && frame.size_bytes <= -INT8_MIN)
    return 0x000024648348 | (uint64_t)(uint8_t)-frame.size_bytes << 32;
  uint64_t call = CALL | (uint64_t)(uint32_t)(stub_for(frame, chunks) - site) << 8;
  return length == CALL_BYTES ? call : ADDR32 | call << 8;
}

/* Valgrind does not notice changes to code that is mapped from a file. This is its client request
 * to discard translations; on a processor the rotations cancel out, and nothing happens. */
static void tell_valgrind(uintptr_t start, uintptr_t size_bytes) {
  enum { DISCARD_TRANSLATIONS = 0x1002 };
  const uint64_t request[6] = {DISCARD_TRANSLATIONS, start, size_bytes};
  __asm__ volatile("rol $3, %%rdi; rol $13, %%rdi; rol $61, %%rdi; rol $51, %%rdi\n"
                   "xchg %%rbx, %%rbx"
                   :
                   : "a"(request)
                   : "rdx", "cc", "memory");
}

static PatchResult rewrite(uintptr_t site, Frame frame, uintptr_t chunks) {
  unsigned length = hook_call_bytes(site);
  if (length == 0) return PATCH_DECLINED;
  uintptr_t start = site - length, word = start, block_end = (start | (FETCH_BYTES - 1)) + 1;
  if (site > block_end && !__libc_single_threaded) return PATCH_DECLINED;
  if (site <= block_end && word > block_end - WORD_BYTES) word = block_end - WORD_BYTES;

  unsigned shift = 8 * (unsigned)(start - word);
  uint64_t others = *(const Unaligned64 *)word & ~(((UINT64_C(1) << 8 * length) - 1) << shift);
  uint64_t bytes = others | replacement(site, length, frame, chunks) << shift;
  if (!frameclear_module_set_writable(word, word + WORD_BYTES, true)) return PATCH_DENIED;
  if (site <= block_end)
    __asm__ volatile("xchg %0, %1" : "+r"(bytes), "+m"(*(Unaligned64 *)word));
  else /* one store, for signal handlers; locking across cache lines can trap */
    *(volatile Unaligned64 *)word = bytes;
  frameclear_module_set_writable(word, word + WORD_BYTES, false);
  tell_valgrind(start, length);
  return PATCH_DONE;
}

/* One patch at a time, lest one thread protect the page that another is writing. Nobody waits: a
 * site that is turned away tries again when its heat next wraps. */
static PatchResult patch(uintptr_t site, Frame frame, uintptr_t chunks) {
  static atomic_flag busy = ATOMIC_FLAG_INIT;
  if (chunks > STUB_MAX_CHUNKS || atomic_flag_test_and_set(&busy)) return PATCH_DECLINED;
  PatchResult result = rewrite(site, frame, chunks);
  atomic_flag_clear(&busy);
  return result;
}

const Target frameclear_target = {
    .decoder = &frameclear_x86_64, .call_bytes = WORD_BYTES, .patch = patch};
