/* Assembler macros for the hooks. Each hook is hidden, so that it serves only its own module. */
.macro global name
  .globl \name
  .hidden \name
.endm

.macro function name
  global \name
  .type \name, %function
  .balign 16
\name:
  .cfi_startproc
.endm

.macro end name
  .cfi_endproc
  .size \name, . - \name
.endm

.macro end_stubs
  end frameclear_clear
  global frameclear_clear_end
frameclear_clear_end:
.endm

.section .note.GNU-stack, "", %progbits
.text
