count_leaves:
    cbnz x0, .L1
    mov w0, #0x1
    ret
.L1:
    stp x19, x20, [sp, #-48]!
    str x21, [sp, #16]
    stp x29, x30, [sp, #32]
    add x29, sp, #0x20
    mov w20, #0x0
    mov w19, #0x0
    mov x21, x0
    b .L3
.L2:
    mov x0, x19
    bl count_leaves
    add x20, x20, x0
    add x19, x19, #0x1
.L3:
    cmp x19, x21
    b.lt .L2
    mov x0, x20
    ldp x29, x30, [sp, #32]
    ldr x21, [sp, #16]
    ldp x19, x20, [sp], #48
    ret
interpret:
    adr x2, interpret+112
    add x3, x0, #0x1
    ldrsb x4, [x0]
    cmp x4, #0x4
    b.cs .L1
    ldrsw x4, [x2, x4, lsl #2]
    add x4, x4, x2
    br x4
    mul x1, x1, x1
    mov x0, x3
    add x3, x0, #0x1
    ldrsb x4, [x0]
    cmp x4, #0x4
    b.cs .L1
    ldrsw x4, [x2, x4, lsl #2]
    add x4, x4, x2
    br x4
    add x1, x1, x1
    mov x0, x3
    add x3, x0, #0x1
    ldrsb x4, [x0]
    cmp x4, #0x4
    b.cs .L1
    ldrsw x4, [x2, x4, lsl #2]
    add x4, x4, x2
    br x4
.L1:
    mov x0, x1
    ret
search:
    mov x4, x1
    mov w3, #0x0
    b .L2
.L1:
    add x5, x3, x4
    lsr x5, x5, #1
    ldr x6, [x0, x5, lsl #3]
    cmp x6, x2
    csinc x3, x3, x5, ge
    csel x4, x4, x5, lt
.L2:
    cmp x3, x4
    b.lt .L1
    cmp x3, x1
    b.ge .L3
    ldr x0, [x0, x3, lsl #3]
    cmp x0, x2
    b.ne .L3
    mov x0, x3
    ret
.L3:
    mov x0, x1
    ret
