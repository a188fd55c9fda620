; Nested subroutines with several callers, which are sometimes left by an exception.
.class public Subroutines
.super java/lang/Object

.method public static run(I)I
    .limit stack 3
    .limit locals 4
    .catch java/lang/ArithmeticException from Start to Handler using Handler
    iconst_0
    istore_1
Start:
    jsr Outer
    iload_0
    iconst_1
    iand
    ifeq Done
    jsr Outer
Done:
    iload_1
    ireturn
Outer:
    astore_2
    jsr Inner
    iinc 1 1
    ret 2
Inner:
    astore_3
    bipush 60
    iload_0
    iconst_5
    irem
    idiv
    bipush 20
    if_icmplt Small
    iinc 1 10
Small:
    ret 3
Handler:
    pop
    iconst_m1
    ireturn
.end method
