/* long puzzling(long bytes) returns bytes + 16, from a frame of that many bytes. No compiler makes a
 * prologue whose size is an argument, so each target's is written out, after its call of the hook. */
.macro padding words
  .pushsection __patchable_function_entries, "aw"
  .balign 8
  .8byte puzzling
  .popsection
  .rept \words
    nop
  .endr
.endm

  .text
  .globl puzzling
  .type puzzling, %function
  .balign 16
puzzling:
#if defined(__x86_64__)
  call __fentry__
  sub %rdi, %rsp
  add %rdi, %rsp
  lea 16(%rdi), %rax
  ret
#elif defined(__aarch64__)
  padding 2
  sub sp, sp, x0
  add sp, sp, x0
  add x0, x0, #16
  ret
#elif defined(__sparc__)
  padding 3
  neg %o0, %g1
  save %sp, %g1, %sp
  ret
   restore %i0, 16, %o0
#elif defined(__powerpc__)
  mflr 0
  stw 0, 4(1)
  bl _mcount@local
  neg 0, 3
  stwux 1, 1, 0
  add 1, 1, 3
  addi 3, 3, 16
  blr
#endif
  .size puzzling, . - puzzling

  .section .note.GNU-stack, "", %progbits
