/* With GCC's -pg, a function starts with `mflr r0; stw r0,4(r1); bl _mcount`. So the link register
 * is the site, and must get the function's return address back from the caller's linkage area.
 *
 * Besides r3 to r10, the hook preserves r11 (the static chain) and cr1, a bit of
 * which tells a variadic function that it has floating-point arguments. Clearing leaves r1 alone,
 * since the ABI wants it to point at a back chain at all times. */
#include "arch/macros.inc"
#include "cache.h"

#define FRAME_BYTES 64
#define SAVED_CR 8
#define SAVED_SITE 52 /* r3 to r11 lie between, each at four times its number */

.macro each_argument operation
  .irp register, 3, 4, 5, 6, 7, 8, 9, 10, 11
    \operation \register, 4 * \register(1)
  .endr
.endm

/* Branches unless the instruction at r12 + offset has these halves. */
.macro unless_site_holds offset, high, low, label
  lwz 0, \offset(12)
  xoris 0, 0, \high
  cmplwi 7, 0, \low
  bne 7, \label
.endm

function frameclear_hook
  global _mcount
_mcount:
  stwu 1, -FRAME_BYTES(1)
  .cfi_def_cfa_offset FRAME_BYTES
  each_argument stw
  mfcr 0
  mflr 3
  stw 0, SAVED_CR(1)
  stw 3, SAVED_SITE(1)
  .cfi_rel_offset lr, SAVED_SITE
  /* A callee saves its link register in this frame's linkage area, not in the caller's. */
  bl frameclear_enter@local
  mtctr 3
  cmpwi 7, 3, 0
  lwz 0, SAVED_CR(1)
  mtcrf 0x40, 0
  each_argument lwz
  lwz 0, SAVED_SITE(1)
  mtlr 0
  .cfi_restore lr
  addi 1, 1, FRAME_BYTES
  .cfi_def_cfa_offset 0

  beq 7, 2f
  li 0, 0
  mr 12, 1
1:
  stw 0, -4(12)
  stw 0, -8(12)
  stw 0, -12(12)
  stwu 0, -CHUNK_BYTES(12)
  bdnz 1b
2:
  mflr 12
  .cfi_register lr, 12
  /* A nested function calls from a small frame that holds its static chain, and then pops it: see
   * hook_pop in decode/ppc32.c. That frame's one unwritten word is part of the coming frame. */
  unless_site_holds 0, 0x8161, 0x000c, 3f
  unless_site_holds 4, 0x3821, 0x0010, 3f
  li 0, 0
  stw 0, 8(1)
3:
  lwz 0, 4(1)
  mtctr 12
  mtlr 0
  bctr
end frameclear_hook
