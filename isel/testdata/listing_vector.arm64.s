axpy:
    mov w3, #0x0
.L1:
    add x4, x0, x3, lsl #2
    add x5, x1, x3, lsl #2
    ldp q1, q2, [x4]
    ldp q3, q4, [x5]
    fmla v3.4s, v1.4s, v0.s[0]
    fmla v4.4s, v2.4s, v0.s[0]
    stp q3, q4, [x5]
    add x3, x3, #0x8
    cmp x3, x2
    b.lt .L1
    ret
dot:
    movi v1.2d, #0x0
    movi v0.2d, #0x0
    mov w3, #0x0
.L1:
    ldr q2, [x0, x3, lsl #4]
    ldr q3, [x1, x3, lsl #4]
    smlal v0.4s, v2.4h, v3.4h
    smlal2 v1.4s, v2.8h, v3.8h
    add x3, x3, #0x1
    cmp x3, x2
    b.lt .L1
    add v0.4s, v0.4s, v1.4s
    addv s0, v0.4s
    mov w0, v0.s[0]
    ret
outer:
    ldp q2, q3, [x0]
    fmla v2.2d, v1.2d, v0.d[0]
    fmla v3.2d, v1.2d, v0.d[1]
    stp q2, q3, [x0]
    ret
leaky:
    movi v1.4s, #0x3e, lsl #24
    fmul v1.4s, v0.4s, v1.4s
    fcmle v2.4s, v0.4s, #0
    bit v0.16b, v1.16b, v2.16b
    ret
transpose:
    ldp q0, q1, [x0]
    ldp q2, q3, [x0, #32]
    zip1 v4.4s, v0.4s, v1.4s
    zip1 v4.2d, v4.2d, v2.2d
    mov v4.s[3], v3.s[0]
    trn2 v5.4s, v0.4s, v1.4s
    mov v5.s[2], v2.s[1]
    mov v5.s[3], v3.s[1]
    zip2 v6.4s, v0.4s, v1.4s
    mov v6.d[1], v2.d[1]
    mov v6.s[3], v3.s[2]
    mov v0.s[0], v0.s[3]
    mov v0.s[1], v1.s[3]
    mov v0.s[2], v2.s[3]
    mov v0.s[3], v3.s[3]
    stp q4, q5, [x0]
    stp q6, q0, [x0, #32]
    ret
in_double:
    fcvtl v1.2d, v0.2s
    fcvtl2 v0.2d, v0.4s
    fsqrt v1.2d, v1.2d
    fsqrt v0.2d, v0.2d
    fcvtn v1.2s, v1.2d
    fcvtn2 v1.4s, v0.2d
    mov v0.16b, v1.16b
    ret
three:
    ldr d0, [x0]
    add x1, x0, #0x8
    ld1 {v0.s}[2], [x1]
    mul v0.4s, v0.4s, v0.4s
    str d0, [x0]
    add x0, x0, #0x8
    st1 {v0.s}[2], [x0]
    ret
