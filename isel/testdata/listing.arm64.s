sum:
    movi v0.2d, #0x0
    mov w2, #0x0
    fmov d1, #0.75
.L1:
    ldr d2, [x0, x2, lsl #3]
    fmul d3, d1, d0
    fadd d0, d2, d3
    add x2, x2, #0x1
    cmp x2, x1
    b.lt .L1
    ret
fib:
    fmov d1, #2
    fcmp d0, d1
    b.ge .L1
    ret
.L1:
    stp d8, d9, [sp, #-32]!
    stp x29, x30, [sp, #16]
    add x29, sp, #0x10
    fmov d1, #1
    fmov d8, d0
    fsub d0, d0, d1
    bl fib
    fmov d1, #2
    fmov d9, d0
    fsub d0, d8, d1
    bl fib
    fadd d0, d9, d0
    ldp x29, x30, [sp, #16]
    ldp d8, d9, [sp], #32
    ret
choose:
    fcmp d0, d1
    fcsel d0, d0, d1, mi
    fcmp d0, d2
    fmov d1, #1
    movi v3.2d, #0x0
    fcsel d1, d1, d3, lt
    fcmp d0, d2
    fcsel d0, d2, d1, lt
    ret
both:
    cmp w0, #0x7
    b.ls .L1
    fcmp d0, d1
    b.ne .L1
    mov w0, #0x7
    str w0, [x1]
.L1:
    ret
far_byte:
    mov x1, #0x200000000
    add x0, x0, x1
    ldrb w0, [x0]
    ret
operands:
    ldp x3, x4, [x0]
    str x2, [x0, w1, sxtw #3]
    add x0, x3, w1, sxtw #3
    msub x0, x4, x2, x0
    and x0, x0, #0xff00
    cmp x3, x4
    ccmp x2, #0x3, #0x4, lt
    csel x0, x0, x2, ne
    ret
bits:
    ror w0, w0, #27
    sub w2, w0, #0x1
    and w0, w0, w2
    and w0, w0, #0xff
    ldr w2, [x1, w0, sxtw #2]
    add w2, w2, #0x1
    str w2, [x1, w0, sxtw #2]
    mov w1, #0xcd
    mul x0, x0, x1
    lsr x0, x0, #10
    ret
