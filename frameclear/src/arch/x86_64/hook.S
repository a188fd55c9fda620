/* With -pg -mfentry, a function's first instruction is `call __fentry__`:
 *
 *               | the function's return address |
 *   %rsp ->     | the site                      |  the top word of the coming frame
 *   %rsp - 16   | chunk 0                       |
 *   %rsp - 32   | chunk 1 ...                   |
 *
 * Only %r11, %xmm14, %xmm15 and the flags change; the ABI passes nothing in them. Clearing goes
 * from the top down, so it cannot step over a guard page, and %rsp follows it down, so nothing is
 * written beyond the red zone. */
#include "arch/macros.inc"
#include "arch/x86_64/stubs.h"
#include "cache.h"

#include <cet.h>

#define RED_ZONE_CHUNKS 8
#define RED_ZONE_BYTES (RED_ZONE_CHUNKS * CHUNK_BYTES)
#define MINUS_KEY_MULTIPLIER (-(CACHE_MULTIPLIER << CACHE_BITS) & 0xffffffff)

/* Stores %xmm15 into chunks `from` up to `to`, as seen with %rsp lowered by `lowered` bytes. */
.macro store_chunks from, to, lowered=0
  .set .Lchunk, \from
  .rept \to - \from
    .set .Lchunk, .Lchunk + 1
    movups %xmm15, \lowered - .Lchunk * CHUNK_BYTES(%rsp)
  .endr
.endm

.macro lower_stack bytes
  sub $\bytes, %rsp
  .cfi_adjust_cfa_offset \bytes
.endm

.macro each_argument operation
  .set .Lslot, 0
  .irp register, rdi, rsi, rdx, rcx, r8, r9, r10
    \operation \register
    .set .Lslot, .Lslot + 8
  .endr
.endm
.macro save register
  mov %\register, .Lslot(%rsp)
.endm
.macro reload register
  mov .Lslot(%rsp), %\register
.endm

function frameclear_hook
  global __fentry__
__fentry__:
  _CET_ENDBR
  mov %rax, -8(%rsp)
  imul $CACHE_MULTIPLIER, (%rsp), %eax
  shr $32 - CACHE_BITS, %eax
  cmpb $0, frameclear_mode(%rip)
  jne .Lwatch
.Llook_up:
  lea frameclear_cache(%rip), %r11
  mov (%r11,%rax,4), %eax
  imul $MINUS_KEY_MULTIPLIER, (%rsp), %r11d
  lea -1(%rax,%r11), %r11d
  mov -8(%rsp), %rax
  xorps %xmm15, %xmm15
  /* The red zone is the function's to use, so rounding up within it is cheaper than a loop. */
  cmp $RED_ZONE_CHUNKS / 2, %r11d
  ja .Lnot_small
  store_chunks 0, RED_ZONE_CHUNKS / 2
  ret
.Lnot_small:
  cmp $RED_ZONE_CHUNKS, %r11d
  ja .Llarge_or_miss
.Lclear_red_zone:
  store_chunks 0, RED_ZONE_CHUNKS
  ret

.Lwatch:
  testb $MODE_COUNTING, frameclear_mode(%rip)
  jnz .Lslow
  lea frameclear_heat(%rip), %r11
  addw $HEAT_STEP, (%r11,%rax,2)
  jnc .Llook_up
  jmp .Lslow

.Llarge_or_miss:
  cmp $CACHE_MAX_CHUNKS, %r11d
  jbe .Lclear_many
.Lslow: /* %rax is at -8(%rsp), which becomes the eighth slot */
  lower_stack 64
  each_argument save
  mov 64(%rsp), %rdi
  call frameclear_enter
  mov %rax, %r11
  each_argument reload
  mov 56(%rsp), %rax
  lower_stack -64
  xorps %xmm15, %xmm15
  cmp $RED_ZONE_CHUNKS, %r11
  jbe .Lclear_red_zone

/* Clears %r11 chunks, which is more than the red zone, a red zone at a time. The last block
 * overlaps the one before, so as to end exactly with the frame. */
.Lclear_many:
  movq %rax, %xmm14
  mov %rsp, %rax
  .cfi_def_cfa_register %rax
  imul $-CHUNK_BYTES, %r11
  lea RED_ZONE_BYTES(%rsp,%r11), %r11
1:
  store_chunks 0, RED_ZONE_CHUNKS
  add $-RED_ZONE_BYTES, %rsp
  cmp %r11, %rsp
  ja 1b
  mov %r11, %rsp
  store_chunks 0, RED_ZONE_CHUNKS
  mov %rax, %rsp
  .cfi_def_cfa_register %rsp
  movq %xmm14, %rax
  ret
end frameclear_hook

.macro table name
  .pushsection .rodata
  .balign 2
  global \name
\name:
  .popsection
.endm

.macro list_stub label
  .pushsection .rodata
  .2byte \label - frameclear_hook
  .popsection
.endm

.macro unrolled_stub pushed, chunks
  .balign 16
1:
  list_stub 1b
  .if \chunks > \pushed
    xorps %xmm15, %xmm15
    .if \chunks > RED_ZONE_CHUNKS
      lower_stack RED_ZONE_BYTES
      store_chunks \pushed, \chunks, RED_ZONE_BYTES
      lower_stack -RED_ZONE_BYTES
    .else
      store_chunks \pushed, \chunks
    .endif
  .endif
  ret
.endm

function frameclear_clear
  table frameclear_stubs
  .set .Lpushed, 0
  .rept STUB_MAX_PUSHED + 1
    .set .Lchunks, 0
    .rept STUB_MAX_UNROLLED + 1
      unrolled_stub .Lpushed, .Lchunks
      .set .Lchunks, .Lchunks + 1
    .endr
    .set .Lpushed, .Lpushed + 1
  .endr

  table frameclear_loop_stubs
  .set .Lchunks, 0
  .rept STUB_MAX_CHUNKS + 1
1:
    list_stub 1b
    .if .Lchunks > STUB_MAX_UNROLLED
      xorps %xmm15, %xmm15
      mov $.Lchunks, %r11d
      jmp .Lclear_many
    .endif
    .set .Lchunks, .Lchunks + 1
  .endr
end_stubs
