/* A function starts with `mov x9, x30; bl frameclear_hook`, so x30 is the site and x9 the
 * function's return address. Only x9 to x12 and the flags change, and on the slow path the other
 * temporaries up to x17. Clearing goes from the top down, and the stack pointer follows it. */
#include "arch/macros.inc"
#include "arch/aarch64/ladder.h"
#include "cache.h"

function frameclear_hook
  adrp x10, frameclear_mode
  ldrb w10, [x10, #:lo12:frameclear_mode]
  cbnz w10, .Lslow
  mov w10, #CACHE_MULTIPLIER & 0xffff
  movk w10, #CACHE_MULTIPLIER >> 16, lsl #16
  mul w10, w10, w30
  lsr w11, w10, #32 - CACHE_BITS
  adrp x12, frameclear_cache
  add x12, x12, #:lo12:frameclear_cache
  ldr w11, [x12, x11, lsl #2]
  sub w11, w11, w10, lsl #CACHE_BITS
  sub w11, w11, #1
  mov w12, #CACHE_MAX_CHUNKS
  cmp w11, w12
  b.hi .Lslow

.Lclear: /* x11 chunks */
  cbz x11, 2f
  mov x10, sp
  .cfi_def_cfa_register x10
1:
  stp xzr, xzr, [sp, #-CHUNK_BYTES]!
  sub x11, x11, #1
  cbnz x11, 1b
  mov sp, x10
  .cfi_def_cfa_register sp
2:
  mov x10, x30
  .cfi_remember_state
  .cfi_register x30, x10
  mov x30, x9
  ret x10
  .cfi_restore_state

.Lslow: /* x8 is the address of a result in memory, and x18 the static chain */
  stp x9, x30, [sp, #-96]!
  .cfi_adjust_cfa_offset 96
  .cfi_rel_offset x30, 8
  stp x0, x1, [sp, #16]
  stp x2, x3, [sp, #32]
  stp x4, x5, [sp, #48]
  stp x6, x7, [sp, #64]
  stp x8, x18, [sp, #80]
  mov x0, x30
  bl frameclear_enter
  mov x11, x0
  ldp x0, x1, [sp, #16]
  ldp x2, x3, [sp, #32]
  ldp x4, x5, [sp, #48]
  ldp x6, x7, [sp, #64]
  ldp x8, x18, [sp, #80]
  ldp x9, x30, [sp], #96
  .cfi_adjust_cfa_offset -96
  .cfi_restore x30
  b .Lclear
end frameclear_hook

/* The stubs: see padding.h. They reach too short a way to step over a guard page. */
function frameclear_clear
  .set .Lchunk, LADDER_RUNGS
  .rept LADDER_RUNGS
    stp xzr, xzr, [sp, #-.Lchunk * CHUNK_BYTES]
    .set .Lchunk, .Lchunk - 1
  .endr
  mov x10, x30
  .cfi_register x30, x10
  mov x30, x9
  ret x10
end_stubs
