/* Patching on x86-64. The call of the hook is one instruction of five or six bytes, and becomes one
 * instruction of the same length:
 *
 *   nop                    if the prologue only pushes
 *   andq $0, -N(%rsp)      if it leaves one word fresh, as for alignment
 *   call stub              otherwise
 *
 * So no thread can be stopped halfway through either form. The bytes change in one locked write
 * within a 16-byte block, the unit in which processors fetch instructions, so other threads execute
 * the old form or the new, and both are right.
 *
 * The first two have a SIB byte with a scale but no index. That changes nothing, and no compiler
 * writes it, so a patch can be recognized and undone. */
#include "target.h"

#include "arch/x86_64/stubs.h"
#include "module.h"

#include <sys/single_threaded.h>

enum { WORD_BYTES = 8, FETCH_BYTES = 16, CALL_BYTES = 5, PREFIXED_BYTES = 6 };

/* Instructions, with the first byte lowest. */
enum { CALL = 0xe8, ADDR32 = 0x67, CALL_VIA_GOT = 0x15ff };
#define ENDBR64 UINT32_C(0xfa1e0ff3)
#define NOP UINT64_C(0x00e4441f0f)
#define PREFIXED_NOP (NOP << 8 | 0x66)
#define CLEAR_WORD UINT32_C(0xe4648348) /* then the displacement, and the immediate 0 */

typedef uint16_t Unaligned16 __attribute__((aligned(1), may_alias));
typedef int32_t Unaligned32 __attribute__((aligned(1), may_alias));
typedef uint64_t Unaligned64 __attribute__((aligned(1), may_alias));

static uint64_t mask_of(unsigned length) { return (UINT64_C(1) << 8 * length) - 1; }

/* What the instruction that ends at `end` refers to. */
static uintptr_t relative_operand(const uint8_t *end) {
  int32_t distance = *(const Unaligned32 *)(end - 4);
  return (uintptr_t)end + (uintptr_t)distance;
}

static uint64_t call_of(const uint8_t *callee, const uint8_t *site, unsigned length) {
  uint64_t call = CALL | (uint64_t)(uint32_t)((uintptr_t)callee - (uintptr_t)site) << 8;
  return length == CALL_BYTES ? call : ADDR32 | call << 8;
}

static uint8_t *block_end(uint8_t *start) {
  return (uint8_t *)((uintptr_t)start | (FETCH_BYTES - 1)) + 1;
}

static bool can_replace(uint8_t *site, unsigned length) {
  return site <= block_end(site - length) || __libc_single_threaded;
}

/* Writes the word around the instruction that ends at `site`. */
static void replace(uint8_t *site, unsigned length, uint64_t instruction) {
  uint8_t *start = site - length, *end = block_end(start);
  uint8_t *word = site <= end && start > end - WORD_BYTES ? end - WORD_BYTES : start;
  unsigned shift = 8 * (unsigned)(start - word);
  uint64_t bytes = (*(Unaligned64 *)word & ~(mask_of(length) << shift)) | instruction << shift;
  if (site <= end)
    __asm__ volatile("xchg %0, %1" : "+r"(bytes), "+m"(*(Unaligned64 *)word));
  else /* one store, for signal handlers; locking across cache lines can trap */
    *(volatile Unaligned64 *)word = bytes;
}

/* Valgrind does not notice changes to code that is mapped from a file. This is its client request
 * to discard translations; on a processor the rotations cancel out, and nothing happens. */
static void tell_valgrind(const uint8_t *site, unsigned length) {
  enum { DISCARD_TRANSLATIONS = 0x1002 };
  const uint64_t request[6] = {DISCARD_TRANSLATIONS, (uintptr_t)(site - length), length};
  __asm__ volatile("rol $3, %%rdi; rol $13, %%rdi; rol $61, %%rdi; rol $51, %%rdi\n"
                   "xchg %%rbx, %%rbx"
                   :
                   : "a"(request)
                   : "rdx", "cc", "memory");
}

/* Attaching. */

/* The length of the call of the hook at `start`, or of the patch in its place, or 0. */
static unsigned entry_bytes(const uint8_t *start, const uint8_t *hook) {
  uint64_t bytes = *(const Unaligned64 *)start;
  if ((bytes & mask_of(CALL_BYTES)) == NOP) return CALL_BYTES;
  if ((bytes & mask_of(PREFIXED_BYTES)) == PREFIXED_NOP || (uint32_t)bytes == CLEAR_WORD)
    return PREFIXED_BYTES;
  unsigned length = start[0] == ADDR32 ? PREFIXED_BYTES : CALL_BYTES;
  if (start[length - CALL_BYTES] != CALL) return 0;
  uintptr_t callee = relative_operand(start + length);
  return callee == (uintptr_t)hook || is_stub(callee, hook) ? length : 0;
}

static uint8_t *attach(uint8_t *function, const uint8_t *hook) {
  uint8_t *start = function + ((uint32_t) * (Unaligned32 *)function == ENDBR64 ? 4 : 0);
  unsigned length = entry_bytes(start, hook);
  if (length == 0) return NULL;
  uint8_t *site = start + length;
  uint64_t call = call_of(hook, site, length);
  if ((*(Unaligned64 *)start & mask_of(length)) != call && can_replace(site, length)) {
    replace(site, length, call);
    tell_valgrind(site, length);
  }
  return site;
}

/* Patching. */

static bool is_short_jump(uint8_t opcode) { return opcode == 0xeb || (opcode & 0xf0) == 0x70; }

/* The length of the direct call of the hook that ends at `site`, or 0 if there is none (any more).
 * GCC's call goes through the GOT in position-independent code, and linkers usually make that a
 * direct call with a prefix for filler. But a 0x67 before a five-byte call could be the
 * displacement of a short jump that ends the previous function, so after such a jump's opcode it is
 * not touched. */
static unsigned direct_call_bytes(const uint8_t *site, const uint8_t *hook) {
  if (site[-5] != CALL || relative_operand(site) != (uintptr_t)hook) return 0;
  if (site[-6] != ADDR32) return CALL_BYTES;
  return is_short_jump(site[-7]) ? 0 : PREFIXED_BYTES;
}

static bool calls_hook_via_got(const uint8_t *site) {
  return *(const Unaligned16 *)(site - PREFIXED_BYTES) == CALL_VIA_GOT &&
         *(const uint8_t *const *)relative_operand(site) == frameclear_hook;
}

static bool has_stub(Frame frame) { return chunks_to_clear(frame) <= STUB_MAX_CHUNKS; }

static unsigned stub_offset(Frame frame) {
  uintptr_t chunks = chunks_to_clear(frame);
  if (chunks > STUB_MAX_UNROLLED) return frameclear_loop_stubs[chunks];
  unsigned pushed = frame.saved_bytes > 0 ? (frame.saved_bytes - WORD_BYTES) / CHUNK_BYTES : 0;
  return frameclear_stubs[pushed < STUB_MAX_PUSHED ? pushed : STUB_MAX_PUSHED][chunks];
}

static uint64_t patch_for(Frame frame, const uint8_t *site, unsigned length, const uint8_t *hook) {
  uint32_t fresh_bytes = frame.size_bytes - frame.saved_bytes;
  if (fresh_bytes == 0) return length == CALL_BYTES ? NOP : PREFIXED_NOP;
  if (length == PREFIXED_BYTES && fresh_bytes == WORD_BYTES && frame.size_bytes <= -INT8_MIN)
    return CLEAR_WORD | (uint64_t)(uint8_t)-frame.size_bytes << 32;
  return call_of(hook + stub_offset(frame), site, length);
}

static void specialize(uint8_t *site, const uint8_t *hook, Frame frame) {
  unsigned length = direct_call_bytes(site, hook);
  if (length > 0 && has_stub(frame)) replace(site, length, patch_for(frame, site, length, hook));
}

static PatchResult patch(uint8_t *site, Frame frame) {
  unsigned length =
      calls_hook_via_got(site) ? PREFIXED_BYTES : direct_call_bytes(site, frameclear_hook);
  if (length == 0 || !has_stub(frame) || !can_replace(site, length)) return PATCH_DECLINED;
  uintptr_t start = (uintptr_t)site - length;
  if (!frameclear_module_set_writable(start, start + WORD_BYTES, true)) return PATCH_DENIED;
  replace(site, length, patch_for(frame, site, length, frameclear_hook));
  frameclear_module_set_writable(start, start + WORD_BYTES, false);
  tell_valgrind(site, length);
  return PATCH_DONE;
}

const Decoder *const frameclear_decoder = &frameclear_x86_64;

const Target frameclear_target = {.call_bytes = WORD_BYTES,
                                  .attach = attach,
                                  .stubs = frameclear_clear,
                                  .stubs_end = frameclear_clear_end,
                                  .each_function = frameclear_module_each_function,
                                  .specialize = specialize,
                                  .patch = patch};
