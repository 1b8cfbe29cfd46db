axpy:
    vbroadcastss ymm0, xmm0
    xor eax, eax
    nop
    nop
    nop
.L1:
    vmovups ymm1, ymmword ptr [rsi+4*rax]
    vfmadd231ps ymm1, ymm0, ymmword ptr [rdi+4*rax]
    vmovups ymmword ptr [rsi+4*rax], ymm1
    lea rax, [rax+0x8]
    cmp rax, rdx
    jl .L1
    vzeroupper
    ret
dot:
    vxorps xmm0, xmm0, xmm0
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
    vpmovsxwd ymm1, xmmword ptr [rcx]
    vpmovsxwd ymm2, xmmword ptr [r8]
    vpmulld ymm1, ymm1, ymm2
    vpaddd ymm0, ymm0, ymm1
    lea rax, [rax+0x1]
    cmp rax, rdx
    jl .L1
    vextractf128 xmm1, ymm0, 0x1
    vpaddd xmm0, xmm0, xmm1
    vpshufd xmm1, xmm0, 0xe
    vpaddd xmm0, xmm0, xmm1
    vmovd eax, xmm0
    vpshufd xmm0, xmm0, 0x1
    vmovd ecx, xmm0
    add eax, ecx
    vzeroupper
    ret
outer:
    vshufps xmm2, xmm0, xmm0, 0x44
    vshufps xmm0, xmm0, xmm0, 0xee
    vfmadd213pd xmm2, xmm1, xmmword ptr [rdi]
    vfmadd213pd xmm0, xmm1, xmmword ptr [rdi+0x10]
    vmovups xmmword ptr [rdi], xmm2
    vmovups xmmword ptr [rdi+0x10], xmm0
    ret
leaky:
    vmulps xmm1, xmm0, xmmword ptr [=0x3e0000003e000000]
    vxorps xmm2, xmm2, xmm2
    vcmpnleps k1, xmm0, xmm2
    vblendmps xmm0 {k1}, xmm1, xmm0
    ret
transpose:
    vmovups zmm0, zmmword ptr [rdi]
    vmovaps zmm1, zmmword ptr [=0x400000000 0xc00000008 0x500000001 0xd00000009 0x600000002 0xe0000000a 0x700000003 0xf0000000b]
    vpermd zmm0, zmm1, zmm0
    vmovups zmmword ptr [rdi], zmm0
    vzeroupper
    ret
in_double:
    vcvtps2pd ymm0, xmm0
    vsqrtpd ymm0, ymm0
    vcvtpd2ps xmm0, ymm0
    vzeroupper
    ret
three:
    vmovsd xmm0, qword ptr [rdi]
    vinsertps xmm0, xmm0, dword ptr [rdi+0x8], 0x20
    vpmulld xmm0, xmm0, xmm0
    vmovsd qword ptr [rdi], xmm0
    vpextrd dword ptr [rdi+0x8], xmm0, 0x2
    ret
