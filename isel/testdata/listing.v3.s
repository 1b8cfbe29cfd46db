sum:
    vxorps xmm0, xmm0, xmm0
    xor eax, eax
    vmovsd xmm1, qword ptr [=0.75]
    nop
    nop
.L1:
    vmulsd xmm2, xmm0, xmm1
    vaddsd xmm0, xmm2, qword ptr [rdi+8*rax]
    lea rax, [rax+0x1]
    cmp rax, rsi
    jl .L1
    ret
fib:
    vucomisd xmm0, qword ptr [=2]
    jnb .L1
    ret
.L1:
    sub rsp, 0x18
    vmovsd qword ptr [rsp], xmm0
    vsubsd xmm0, xmm0, qword ptr [=1]
    call fib
    vmovsd xmm1, qword ptr [rsp]
    vmovsd qword ptr [rsp+0x8], xmm0
    vsubsd xmm0, xmm1, qword ptr [=2]
    call fib
    vaddsd xmm0, xmm0, qword ptr [rsp+0x8]
    add rsp, 0x18
    ret
choose:
    vminsd xmm0, xmm0, xmm1
    vcmpsd xmm0, xmm0, xmm2, 0x9
    vandps xmm1, xmm0, xmmword ptr [=0x3ff0000000000000]
    vblendvpd xmm0, xmm1, xmm2, xmm0
    ret
both:
    cmp edi, 0x7
    jbe .L1
    vucomisd xmm0, xmm1
    jnz .L1
    jp .L1
    mov dword ptr [rsi], 0x7
.L1:
    ret
far_byte:
    mov rax, 0x200000000
    lea rax, [rdi+rax]
    movzx eax, byte ptr [rax]
    ret
operands:
    mov rax, qword ptr [rdi]
    mov rcx, qword ptr [rdi+0x8]
    movsxd r8, esi
    mov qword ptr [rdi+8*r8], rdx
    movsxd rsi, esi
    lea rsi, [rax+8*rsi]
    mov rdi, rcx
    imul rdi, rdx
    sub rsi, rdi
    and esi, 0xff00
    cmp rax, rcx
    mov eax, 0x0
    setl al
    cmp rdx, 0x3
    mov ecx, 0x0
    setnz cl
    and eax, ecx
    test al, 0x1
    cmovz rsi, rdx
    mov rax, rsi
    ret
bits:
    rorx eax, edi, 0x1b
    blsr eax, eax
    movzx eax, al
    add dword ptr [rsi+4*rax], 0x1
    imul rax, rax, 0xcd
    shr rax, 0xa
    ret
