/* AArch64 prologues (Arm ARM, section C4.1 has the encodings):
 *
 *   stp x29,x30,[sp,#-N]!                                              small
 *   sub sp,sp,#N; sub sp,sp,#M,lsl #12                                 below 16 MiB
 *   mov x12,#N; movk x12,#M,lsl #16; sub sp,sp,x12                     any size
 *   sub x12,sp,#N; 1: sub sp,sp,#65536; str xzr,[sp,#1024]; cmp sp,x12; b.ne 1b    probed
 *   sub x9,sp,#N; and sp,x9,#-64                                       over-aligned */
#include "decode/effect.h"

/* Register 31 is the stack pointer in some operands, and zero in the others. */
enum { FP = 29, SP = 31 };

static unsigned rd(uint32_t word) { return field(word, 0, 5); }
static unsigned rn(uint32_t word) { return field(word, 5, 5); }
static unsigned rm(uint32_t word) { return field(word, 16, 5); }
static unsigned or_zero(unsigned reg) { return reg == SP ? OPERAND_ZERO : reg; }
static bool is_wide(uint32_t word) { return word >> 31; }
static Op add_or_sub(uint32_t word) { return field(word, 30, 1) ? OP_SUB : OP_ADD; }

static void clobber_unless_zero(Effect *effect, unsigned reg) {
  if (reg != SP) effect_clobber(effect, reg);
}

/* A run of ones, rotated within an element that is repeated to fill 64 bits. */
static uint64_t bitmask_immediate(uint32_t word) {
  unsigned size_code = field(word, 22, 1) << 6 | field(~word, 10, 6), size = 64;
  while (size > 2 && !(size_code & size)) size /= 2;
  unsigned ones = (field(word, 10, 6) & (size - 1)) + 1, rotation = field(word, 16, 6) & (size - 1);
  uint64_t mask = UINT64_MAX >> (64 - ones);
  for (; size < 64; size *= 2) mask |= mask << size;
  return rotation == 0 ? mask : mask >> rotation | mask << (64 - rotation);
}

static void move_wide(uint32_t word, Effect *effect) {
  enum { MOVN = 0, MOVK = 3 };
  unsigned kind = field(word, 29, 2), shift = 16 * field(word, 21, 2);
  uint64_t bits = field(word, 5, 16), value = kind == MOVN ? ~(bits << shift) : bits << shift;
  if (rd(word) == SP) return;
  if (kind == MOVK)
    effect_compute_immediate(effect, OP_INSERT, rd(word), shift, (int64_t)bits);
  else
    effect_compute_immediate(effect, OP_ADD, rd(word), OPERAND_ZERO,
                             (int64_t)(is_wide(word) ? value : (uint32_t)value));
}

static void data_processing(uint32_t word, Effect *effect) {
  if ((word & 0xbf800000) == 0x91000000) { /* add, sub: immediate */
    int64_t immediate = field(word, 10, 12) << 12 * field(word, 22, 1);
    effect_compute_immediate(effect, add_or_sub(word), rd(word), rn(word), immediate);
  } else if ((word & 0xbfe0fc00) == 0x8b206000) { /* add, sub: extended register */
    effect_compute(effect, add_or_sub(word), rd(word), rn(word), or_zero(rm(word)));
  } else if ((word & 0xbfe00000) == 0x8b200000) { /* the same, narrowed or shifted */
    effect_clobber(effect, rd(word));
  } else if ((word & 0xffe0fc1f) == 0xeb20601f) { /* cmp: extended register */
    effect_compute(effect, OP_COMPARE, 0, rn(word), or_zero(rm(word)));
  } else if ((word & 0xdf800000) == 0x92000000) { /* and, orr: immediate */
    effect_compute_immediate(effect, field(word, 29, 1) ? OP_OR : OP_AND, rd(word),
                             or_zero(rn(word)), (int64_t)bitmask_immediate(word));
  } else if ((word & 0x1f800000) == 0x12800000) {
    move_wide(word, effect);
  } else if ((word & 0xffa0f81f) == 0x0420501f) { /* addvl sp: depends on the vector length */
    effect->flow = FLOW_UNKNOWN;
  } else {
    clobber_unless_zero(effect, rd(word));
  }
}

static void load_or_store(uint32_t word, Effect *effect) {
  bool is_vector = field(word, 26, 1), is_pair = (word & 0x38000000) == 0x28000000;
  bool is_single = (word & 0x38000000) == 0x38000000 && (word & 0x01200c00) != 0x00200000;
  bool is_store = is_pair ? !field(word, 22, 1) : is_single && field(word, 22, 2) == 0;
  if (!is_vector && !is_store) {
    clobber_unless_zero(effect, rd(word));
    if (is_pair) clobber_unless_zero(effect, field(word, 10, 5));
  }
  if (is_pair && field(word, 23, 1)) { /* pre- or post-indexed */
    unsigned scale = 2 + (is_vector ? field(word, 30, 2) : field(word, 31, 1));
    effect_compute_immediate(effect, OP_ADD, rn(word), rn(word),
                             signed_field(word, 15, 7) * (INT64_C(1) << scale));
  } else if ((word & 0x3b200400) == 0x38000400) {
    effect_compute_immediate(effect, OP_ADD, rn(word), rn(word), signed_field(word, 12, 9));
  }
}

static void branch_or_system(uint32_t word, Effect *effect) {
  if ((word & 0x7c000000) == 0x14000000) { /* b, bl */
    effect_transfer(effect, word >> 31 ? FLOW_CALL : FLOW_JUMP, 4 * signed_field(word, 0, 26));
  } else if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) {
    effect_transfer(effect, FLOW_BRANCH, 4 * signed_field(word, 5, 19)); /* b.cond, cbz, cbnz */
  } else if ((word & 0x7e000000) == 0x36000000) {
    effect_transfer(effect, FLOW_BRANCH, 4 * signed_field(word, 5, 14)); /* tbz, tbnz */
  } else if ((word & 0xfe000000) == 0xd6000000) { /* with or without pointer authentication */
    static const uint8_t br_blr_ret[] = {FLOW_INDIRECT, FLOW_CALL, FLOW_STOP, FLOW_UNKNOWN};
    effect->flow = br_blr_ret[field(word, 21, 2)];
  } else if ((word & 0xffe0001f) == 0xd4200000) { /* brk #0 is a debugger's, hiding something */
    effect->flow = field(word, 5, 16) == 0 ? FLOW_UNKNOWN : FLOW_STOP;
  } else if ((word & 0xffe00000) == 0xd5200000) { /* mrs */
    clobber_unless_zero(effect, rd(word));
  }
}

static void decode(const uint8_t *bytes, Effect *effect) {
  uint32_t word = load_little(bytes);
  effect->length = 4;
  if ((word & 0x1c000000) == 0x14000000)
    branch_or_system(word, effect);
  else if ((word & 0x0a000000) == 0x08000000)
    load_or_store(word, effect);
  else if ((word & 0x1c000000) == 0) /* reserved or unallocated */
    effect->flow = FLOW_UNKNOWN;
  else
    data_processing(word, effect);
}

const Decoder frameclear_aarch64 = {.decode = decode, .stack_pointer = SP, .frame_pointer = FP};
