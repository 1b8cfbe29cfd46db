axpy:
    sub rsp, 0x58
    pshufd xmm0, xmm0, 0x0
    movups xmmword ptr [rsp], xmm0
    xor eax, eax
    nop
    nop
.L1:
    movups xmm0, xmmword ptr [rdi+4*rax]
    movups xmm1, xmmword ptr [rdi+4*rax+0x10]
    movups xmm2, xmmword ptr [rsi+4*rax]
    movups xmm3, xmmword ptr [rsi+4*rax+0x10]
    cvtps2pd xmm4, qword ptr [rsp]
    pshufd xmm5, xmmword ptr [rsp], 0xe
    cvtps2pd xmm5, xmm5
    cvtps2pd xmm6, qword ptr [rsp]
    pshufd xmm7, xmmword ptr [rsp], 0xe
    cvtps2pd xmm7, xmm7
    cvtps2pd xmm8, xmm0
    pshufd xmm0, xmm0, 0xe
    cvtps2pd xmm0, xmm0
    cvtps2pd xmm9, xmm1
    pshufd xmm1, xmm1, 0xe
    cvtps2pd xmm1, xmm1
    mulpd xmm4, xmm8
    mulpd xmm0, xmm5
    mulpd xmm6, xmm9
    mulpd xmm7, xmm1
    cvtps2pd xmm1, xmm2
    pshufd xmm2, xmm2, 0xe
    cvtps2pd xmm2, xmm2
    cvtps2pd xmm5, xmm3
    pshufd xmm3, xmm3, 0xe
    cvtps2pd xmm3, xmm3
    movaps xmm8, xmm4
    addpd xmm8, xmm1
    movaps xmm9, xmm0
    addpd xmm9, xmm2
    movaps xmm10, xmm6
    addpd xmm10, xmm5
    movaps xmm11, xmm7
    addpd xmm11, xmm3
    movaps xmm12, xmm8
    subpd xmm12, xmm4
    movaps xmm13, xmm9
    subpd xmm13, xmm0
    movaps xmm14, xmm10
    subpd xmm14, xmm6
    movaps xmm15, xmm11
    subpd xmm15, xmm7
    movups xmmword ptr [rsp+0x10], xmm3
    movaps xmm3, xmm8
    subpd xmm3, xmm12
    movups xmmword ptr [rsp+0x20], xmm8
    movaps xmm8, xmm9
    subpd xmm8, xmm13
    movups xmmword ptr [rsp+0x30], xmm9
    movaps xmm9, xmm10
    subpd xmm9, xmm14
    movups xmmword ptr [rsp+0x40], xmm10
    movaps xmm10, xmm11
    subpd xmm10, xmm15
    subpd xmm4, xmm3
    subpd xmm0, xmm8
    subpd xmm6, xmm9
    subpd xmm7, xmm10
    subpd xmm1, xmm12
    subpd xmm2, xmm13
    subpd xmm5, xmm14
    movups xmm3, xmmword ptr [rsp+0x10]
    subpd xmm3, xmm15
    addpd xmm4, xmm1
    addpd xmm0, xmm2
    addpd xmm6, xmm5
    addpd xmm7, xmm3
    movups xmm1, xmmword ptr [rsp+0x20]
    pxor xmm1, xmm4
    movups xmm2, xmmword ptr [rsp+0x30]
    pxor xmm2, xmm0
    movups xmm3, xmmword ptr [rsp+0x40]
    pxor xmm3, xmm6
    movaps xmm5, xmm11
    pxor xmm5, xmm7
    psrlq xmm1, 0x3f
    psrlq xmm2, 0x3f
    psrlq xmm3, 0x3f
    psrlq xmm5, 0x3f
    movups xmm8, xmmword ptr [rsp+0x20]
    psubq xmm8, xmm1
    movups xmm1, xmmword ptr [rsp+0x30]
    psubq xmm1, xmm2
    movups xmm2, xmmword ptr [rsp+0x40]
    psubq xmm2, xmm3
    movaps xmm3, xmm11
    psubq xmm3, xmm5
    xorps xmm5, xmm5
    movaps xmm9, xmm4
    cmppd xmm9, xmm5, 0x1
    movaps xmm10, xmm0
    cmppd xmm10, xmm5, 0x1
    movaps xmm12, xmm6
    cmppd xmm12, xmm5, 0x1
    movaps xmm13, xmm7
    cmppd xmm13, xmm5, 0x1
    movaps xmm14, xmm5
    cmppd xmm14, xmm4, 0x1
    movaps xmm4, xmm5
    cmppd xmm4, xmm0, 0x1
    movaps xmm0, xmm5
    cmppd xmm0, xmm6, 0x1
    cmppd xmm5, xmm7, 0x1
    por xmm9, xmm14
    por xmm10, xmm4
    por xmm0, xmm12
    por xmm13, xmm5
    por xmm8, xmmword ptr [=0x1]
    por xmm1, xmmword ptr [=0x1]
    por xmm2, xmmword ptr [=0x1]
    por xmm3, xmmword ptr [=0x1]
    movaps xmm4, xmm0
    movaps xmm0, xmm9
    movups xmm5, xmmword ptr [rsp+0x20]
    blendvpd xmm5, xmm8
    movaps xmm0, xmm10
    movups xmm6, xmmword ptr [rsp+0x30]
    blendvpd xmm6, xmm1
    movaps xmm0, xmm4
    movups xmm1, xmmword ptr [rsp+0x40]
    blendvpd xmm1, xmm2
    movaps xmm0, xmm13
    blendvpd xmm11, xmm3
    cvtpd2ps xmm0, xmm5
    cvtpd2ps xmm2, xmm6
    cvtpd2ps xmm1, xmm1
    cvtpd2ps xmm3, xmm11
    unpcklpd xmm0, xmm2
    unpcklpd xmm1, xmm3
    movups xmmword ptr [rsi+4*rax], xmm0
    movups xmmword ptr [rsi+4*rax+0x10], xmm1
    lea rax, [rax+0x8]
    cmp rax, rdx
    jl .L1
    add rsp, 0x58
    ret
dot:
    xorps xmm1, xmm1
    xorps xmm0, xmm0
    xor eax, eax
    nop
    nop
    nop
.L1:
    mov rcx, rax
    shl rcx, 0x4
    lea rcx, [rdi+rcx]
    mov r8, rax
    shl r8, 0x4
    lea r8, [rsi+r8]
    movups xmm2, xmmword ptr [rcx]
    movups xmm3, xmmword ptr [r8]
    pmovsxwd xmm4, xmm2
    pshufd xmm2, xmm2, 0xe
    pmovsxwd xmm2, xmm2
    pmovsxwd xmm5, xmm3
    pshufd xmm3, xmm3, 0xe
    pmovsxwd xmm3, xmm3
    pmulld xmm4, xmm5
    pmulld xmm2, xmm3
    paddd xmm0, xmm4
    paddd xmm1, xmm2
    lea rax, [rax+0x1]
    cmp rax, rdx
    jl .L1
    paddd xmm0, xmm1
    pshufd xmm1, xmm0, 0xe
    paddd xmm0, xmm1
    movd eax, xmm0
    pshufd xmm0, xmm0, 0x1
    movd ecx, xmm0
    add eax, ecx
    ret
outer:
    push rbx
    sub rsp, 0x50
    movups xmm2, xmmword ptr [rdi]
    movups xmm3, xmmword ptr [rdi+0x10]
    pshufd xmm4, xmm0, 0xee
    mov rbx, rdi
    movups xmmword ptr [rsp], xmm0
    movups xmmword ptr [rsp+0x10], xmm1
    movups xmmword ptr [rsp+0x20], xmm2
    movups xmmword ptr [rsp+0x30], xmm3
    movsd qword ptr [rsp+0x40], xmm4
    call fma
    pshufd xmm1, xmmword ptr [rsp+0x10], 0xee
    pshufd xmm2, xmmword ptr [rsp+0x20], 0xee
    movsd qword ptr [rsp+0x48], xmm0
    movups xmm0, xmmword ptr [rsp]
    call fma
    movsd xmm1, qword ptr [rsp+0x48]
    unpcklpd xmm1, xmm0
    movsd xmm0, qword ptr [rsp+0x40]
    movups xmmword ptr [rsp], xmm1
    movups xmm1, xmmword ptr [rsp+0x10]
    movups xmm2, xmmword ptr [rsp+0x30]
    call fma
    pshufd xmm1, xmmword ptr [rsp+0x10], 0xee
    pshufd xmm2, xmmword ptr [rsp+0x30], 0xee
    movsd qword ptr [rsp+0x48], xmm0
    movsd xmm0, qword ptr [rsp+0x40]
    call fma
    movsd xmm1, qword ptr [rsp+0x48]
    unpcklpd xmm1, xmm0
    movups xmm0, xmmword ptr [rsp]
    movups xmmword ptr [rbx], xmm0
    movups xmmword ptr [rbx+0x10], xmm1
    add rsp, 0x50
    pop rbx
    ret
leaky:
    movaps xmm1, xmm0
    mulps xmm1, xmmword ptr [=0x3e0000003e000000]
    xorps xmm2, xmm2
    movaps xmm3, xmm0
    cmpps xmm3, xmm2, 0x6
    movaps xmm2, xmm0
    movaps xmm0, xmm3
    blendvps xmm1, xmm2
    movaps xmm0, xmm1
    ret
transpose:
    movups xmm0, xmmword ptr [rdi]
    movups xmm1, xmmword ptr [rdi+0x10]
    movups xmm2, xmmword ptr [rdi+0x20]
    movups xmm3, xmmword ptr [rdi+0x30]
    movaps xmm4, xmm0
    unpcklps xmm4, xmm1
    unpcklpd xmm4, xmm2
    insertps xmm4, xmm3, 0x30
    movaps xmm5, xmm1
    insertps xmm5, xmm0, 0x40
    shufps xmm5, xmm2, 0x14
    insertps xmm5, xmm3, 0x70
    movaps xmm6, xmm0
    unpckhps xmm6, xmm1
    blendps xmm6, xmm2, 0x4
    insertps xmm6, xmm3, 0xb0
    shufps xmm0, xmm1, 0xdd
    pshufd xmm0, xmm0, 0xd
    shufps xmm0, xmm2, 0x34
    blendps xmm0, xmm3, 0x8
    movups xmmword ptr [rdi], xmm4
    movups xmmword ptr [rdi+0x10], xmm5
    movups xmmword ptr [rdi+0x20], xmm6
    movups xmmword ptr [rdi+0x30], xmm0
    ret
in_double:
    cvtps2pd xmm1, xmm0
    pshufd xmm0, xmm0, 0xe
    cvtps2pd xmm0, xmm0
    sqrtpd xmm1, xmm1
    sqrtpd xmm0, xmm0
    cvtpd2ps xmm1, xmm1
    cvtpd2ps xmm0, xmm0
    unpcklpd xmm1, xmm0
    movaps xmm0, xmm1
    ret
three:
    movsd xmm0, qword ptr [rdi]
    insertps xmm0, dword ptr [rdi+0x8], 0x20
    pmulld xmm0, xmm0
    movsd qword ptr [rdi], xmm0
    pextrd dword ptr [rdi+0x8], xmm0, 0x2
    ret
