count_leaves:
    test rdi, rdi
    jnz .L1
    mov eax, 0x1
    ret
.L1:
    push rbx
    push rbp
    push r12
    xor ebp, ebp
    xor ebx, ebx
    mov r12, rdi
    jmp .L3
    nop
.L2:
    mov rdi, rbx
    call count_leaves
    add rbp, rax
    lea rbx, [rbx+0x1]
.L3:
    cmp rbx, r12
    jl .L2
    mov rax, rbp
    pop r12
    pop rbp
    pop rbx
    ret
interpret:
    lea rax, [=0xffffffb7ffffffd5]
    nop
    nop
    nop
    lea rcx, [rdi+0x1]
    movsx rdx, byte ptr [rdi]
    cmp rdx, 0x4
    jnb .L1
    movsxd rdx, dword ptr [rax+4*rdx]
    add rdx, rax
    jmp rdx
    imul rsi, rsi
    mov rdi, rcx
    lea rcx, [rdi+0x1]
    movsx rdx, byte ptr [rdi]
    cmp rdx, 0x4
    jnb .L1
    movsxd rdx, dword ptr [rax+4*rdx]
    add rdx, rax
    jmp rdx
    add rsi, rsi
    mov rdi, rcx
    lea rcx, [rdi+0x1]
    movsx rdx, byte ptr [rdi]
    cmp rdx, 0x4
    jnb .L1
    movsxd rdx, dword ptr [rax+4*rdx]
    add rdx, rax
    jmp rdx
.L1:
    mov rax, rsi
    ret
search:
    mov rcx, rsi
    xor eax, eax
    jmp .L2
    nop
    nop
    nop
.L1:
    lea r8, [rax+rcx]
    shr r8, 0x1
    lea r9, [r8+0x1]
    cmp rdx, qword ptr [rdi+8*r8]
    cmovnle rax, r9
    cmovle rcx, r8
.L2:
    cmp rax, rcx
    jl .L1
    cmp rax, rsi
    jnl .L3
    cmp rdx, qword ptr [rdi+8*rax]
    jnz .L3
    ret
.L3:
    mov rax, rsi
    ret
