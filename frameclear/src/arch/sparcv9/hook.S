/* A function starts with `mov %o7, %g1; call frameclear_hook; nop`, so the site is %o7 + 8 and %g1
 * is the function's own %o7. A new register window keeps the arguments safe while C looks in the
 * cache. Only the volatile globals change, and of those not %g5, the static chain.
 *
 * Clearing waits until that window is closed, as its frame lies where the new one will. It leaves
 * %sp alone, since a trap may spill the caller's window there at any moment.
 *
 * The function's window is cleared too. `save` hands it whatever an earlier call left in those
 * registers, and the ones that it never writes are spilled into its frame with the rest. */
#include "arch/macros.inc"
#include "arch/sparcv9/ladder.h"
#include "cache.h"

#define STACK_BIAS 2047
#define MINIMAL_FRAME_BYTES 176

.macro open_window
  save %sp, -MINIMAL_FRAME_BYTES, %sp
  .cfi_window_save
  .cfi_register %o7, %i7
  .cfi_def_cfa_register %fp
.endm

.macro clear_window
  .irp name, l0, l1, l2, l3, l4, l5, l6, l7, o0, o1, o2, o3, o4, o5
    clr %\name
  .endr
.endm

function frameclear_hook
  open_window
  mov %g1, %l0
  mov %g5, %l1
  call frameclear_enter
   add %i7, 8, %o0
  mov %o0, %g4
  mov %l1, %g5
  mov %i7, %g1
  mov %l0, %i7
  .cfi_register %o7, %g1
  clear_window
  restore
  .cfi_def_cfa_register %sp

  /* %g4 chunks to clear, and %g1 + 8 to return to. %g3 is as volatile as they are. */
  .register %g3, #scratch
  brz,pn %g4, 2f
   add %sp, STACK_BIAS, %g3
1:
  stx %g0, [%g3 - 8]
  stx %g0, [%g3 - 16]
  sub %g4, 1, %g4
  brnz,pt %g4, 1b
   sub %g3, CHUNK_BYTES, %g3
2:
  jmp %g1 + 8
   nop
end frameclear_hook

/* The stubs: see padding.h. */
function frameclear_clear
  .set .Lword, 2 * LADDER_RUNGS
  .rept 2 * LADDER_RUNGS
    stx %g0, [%sp + STACK_BIAS - 8 * .Lword]
    .set .Lword, .Lword - 1
  .endr
  open_window
  clear_window
  jmp %i7 + 8
   restore %g1, %g0, %o7
end_stubs
