axpy:
    push rbx
    push rbp
    push r12
    push r13
    sub rsp, 0x98
    movss dword ptr [rsp], xmm0
    xor ebx, ebx
    mov r13, rdx
    mov r12, rdi
    mov rbp, rsi
    nop
.L1:
    movups xmm1, xmmword ptr [r12+4*rbx]
    movups xmm0, xmmword ptr [r12+4*rbx+0x10]
    movups xmm2, xmmword ptr [rbp+4*rbx]
    movups xmm3, xmmword ptr [rbp+4*rbx+0x10]
    movups xmmword ptr [rsp+0x20], xmm0
    movss xmm0, dword ptr [rsp]
    movups xmmword ptr [rsp+0x10], xmm1
    movups xmmword ptr [rsp+0x30], xmm2
    movups xmmword ptr [rsp+0x40], xmm3
    call fmaf
    pshufd xmm1, xmmword ptr [rsp+0x10], 0x55
    pshufd xmm2, xmmword ptr [rsp+0x30], 0x55
    movss dword ptr [rsp+0x50], xmm0
    movss xmm0, dword ptr [rsp]
    call fmaf
    pshufd xmm1, xmmword ptr [rsp+0x10], 0xaa
    pshufd xmm2, xmmword ptr [rsp+0x30], 0xaa
    movss dword ptr [rsp+0x58], xmm0
    movss xmm0, dword ptr [rsp]
    call fmaf
    pshufd xmm1, xmmword ptr [rsp+0x10], 0xff
    pshufd xmm2, xmmword ptr [rsp+0x30], 0xff
    movss dword ptr [rsp+0x60], xmm0
    movss xmm0, dword ptr [rsp]
    call fmaf
    movss dword ptr [rsp+0x68], xmm0
    movss xmm0, dword ptr [rsp]
    movups xmm1, xmmword ptr [rsp+0x20]
    movups xmm2, xmmword ptr [rsp+0x40]
    call fmaf
    pshufd xmm1, xmmword ptr [rsp+0x20], 0x55
    pshufd xmm2, xmmword ptr [rsp+0x40], 0x55
    movss dword ptr [rsp+0x70], xmm0
    movss xmm0, dword ptr [rsp]
    call fmaf
    pshufd xmm1, xmmword ptr [rsp+0x20], 0xaa
    pshufd xmm2, xmmword ptr [rsp+0x40], 0xaa
    movss dword ptr [rsp+0x78], xmm0
    movss xmm0, dword ptr [rsp]
    call fmaf
    pshufd xmm1, xmmword ptr [rsp+0x20], 0xff
    pshufd xmm2, xmmword ptr [rsp+0x40], 0xff
    movss dword ptr [rsp+0x80], xmm0
    movss xmm0, dword ptr [rsp]
    call fmaf
    movss xmm1, dword ptr [rsp+0x50]
    insertps xmm1, dword ptr [rsp+0x58], 0x10
    insertps xmm1, dword ptr [rsp+0x60], 0x20
    insertps xmm1, dword ptr [rsp+0x68], 0x30
    movss xmm2, dword ptr [rsp+0x70]
    insertps xmm2, dword ptr [rsp+0x78], 0x10
    insertps xmm2, dword ptr [rsp+0x80], 0x20
    insertps xmm2, xmm0, 0x30
    movups xmmword ptr [rbp+4*rbx], xmm1
    movups xmmword ptr [rbp+4*rbx+0x10], xmm2
    lea rbx, [rbx+0x8]
    cmp rbx, r13
    jl .L1
    add rsp, 0x98
    pop r13
    pop r12
    pop rbp
    pop rbx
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
