package amd64

import "github.com/ksc/ksc/asm"

// The opcodes. In the comments d is a result, a and b are registers, and m is a
// register or, when that is left out, the memory operand. Integer instructions
// take their width from Inst.Size. So do those on one float, whose names lack the
// last letter: ADDS is addss for 4 and addsd for 8.
const (
	MOV        = asm.FirstOpcode + iota // d, m
	MOVI                                // d = Imm
	STORE                               // Mem = a
	STOREI                              // Mem = Imm
	LEA                                 // d = the address of Mem
	MOVZXB                              // d, m
	MOVZXW                              // d, m
	MOVSXB                              // d, m
	MOVSXW                              // d, m
	MOVSXD                              // d, m
	ADD                                 // d, a, m
	OR                                  // d, a, m
	AND                                 // d, a, m
	SUB                                 // d, a, m
	XOR                                 // d, a, m
	IMUL                                // d, a, m
	CMOV                                // d = Cond ? m : a
	ADDI                                // d, a, Imm
	ORI                                 // d, a, Imm
	ANDI                                // d, a, Imm
	SUBI                                // d, a, Imm
	XORI                                // d, a, Imm
	IMULI                               // d, m, Imm
	NEG                                 // d, a
	NOT                                 // d, a
	SHLI                                // d, a, Imm
	SHRI                                // d, a, Imm
	SARI                                // d, a, Imm
	SHL                                 // d, a, by cl
	SHR                                 // d, a, by cl
	SAR                                 // d, a, by cl
	SHLX                                // d, m, b (BMI2)
	SHRX                                // d, m, b (BMI2)
	SARX                                // d, m, b (BMI2)
	RORI                                // d, a, Imm
	ROR                                 // d, a, by cl
	RORX                                // d, m, Imm (BMI2)
	ANDN                                // d = ^a & m (BMI1)
	BLSI                                // d = m & -m (BMI1)
	BLSR                                // d = m & (m-1) (BMI1)
	ADDMI                               // Mem += Imm
	ADDM                                // Mem += a
	ORM                                 // Mem |= a
	ANDM                                // Mem &= a
	SUBM                                // Mem -= a
	XORM                                // Mem ^= a
	DIV                                 // rax, rdx = rdx:rax divided by m
	IDIV                                // The same, signed.
	MULW                                // rdx:rax = rax * m
	IMULW                               // The same, signed.
	CMP                                 // a, m
	CMPI                                // m, Imm
	TEST                                // a, m
	TESTI                               // m, Imm
	SETCC                               // The low byte of d = Cond
	PUSH                                // a
	POP                                 // d
	CALL                                // Mem is the target: a symbol or label.
	CALLM                               // m holds the target.
	JMP                                 // As CALL. Assembler.Branch makes shorter jumps to labels.
	JMPM                                // As CALLM.
	RET                                 //
	RETI                                // Also pops Imm bytes.
	UD2                                 //
	INT3                                //
	BSF                                 // d, m; sets the zero flag, and leaves d undefined, if m is zero
	BSR                                 // As BSF.
	TZCNT                               // d, m (BMI1)
	LZCNT                               // d, m (LZCNT)
	POPCNT                              // d, m
	BSWAP                               // d, a
	XCHG                                // d = Mem and Mem = a, atomically
	XADD                                // d = Mem and Mem += a, atomically
	CMPXCHG                             // rax = Mem, and Mem = a if rax was equal to it, atomically
	MFENCE                              //
	MOVS                                // d = Mem
	STORES                              // Mem = a
	MOVAPS                              // d, m
	MOVUPS                              // d, m
	STOREUPS                            // Mem = a
	MOVDTOX                             // Vector d = integer m; movq for Size 8
	MOVDTOR                             // Integer d = vector a; movq for Size 8
	MOVSLDUP                            // d, m
	ZEROPS                              // d = 0
	ADDS                                // d, a, m
	SUBS                                // d, a, m
	MULS                                // d, a, m
	DIVS                                // d, a, m
	MINS                                // d = a < m ? a : m
	MAXS                                // d = a > m ? a : m
	CMPS                                // d = the mask of a and m under the predicate Imm
	SQRTS                               // d, a, m; a gives only the upper lanes, here and in the next six.
	ROUNDSS                             // d, a, m, Imm
	ROUNDSD                             // d, a, m, Imm
	CVTSS2SD                            // d, a, m
	CVTSD2SS                            // d, a, m
	CVTSI2SS                            // d, a, m; Size is the integer's, here and in the next three.
	CVTSI2SD                            // d, a, m
	CVTTSS2SI                           // d, m
	CVTTSD2SI                           // d, m
	UCOMISS                             // a, m
	UCOMISD                             // a, m
	ANDPS                               // d, a, m
	ANDNPS                              // d = ^a & m
	ORPS                                // d, a, m
	XORPS                               // d, a, m
	BLENDVPD                            // d = b ? m : a, written d, a, m, b (AVX)
	FMADD213S                           // d = a*b + m, rounded once; d is a (FMA)
	FMADD231S                           // d = a + b*m
	FNMADD213S                          // d = m - a*b
	FNMADD231S                          // d = a - b*m
	FMSUB213S                           // d = a*b - m
	FMSUB231S                           // d = b*m - a
	firstVector
)

var table = [firstVector]row{
	MOV:    {"mov", code{0, 0, 0x8B, 0}, unary, anySize, asm.Loads, 0, 0},
	MOVI:   {"mov", code{0, 0, 0xC7, 0}, produce, wide | immSized, 0, 0, 0},
	STORE:  {"mov", code{0, 0, 0x89, 0}, store, anySize, 0, 0, 0},
	STOREI: {"mov", code{0, 0, 0xC7, 0}, memory, anySize | immSized, 0, 0, 0},
	LEA:    {"lea", code{0, 0, 0x8D, 0}, load, wide, 0, 0, 0},
	MOVZXB: {"movzx", code{0, x0F, 0xB6, 0}, unary, wide | byteRM, 0, 0, 0},
	MOVZXW: {"movzx", code{0, x0F, 0xB7, 0}, unary, wide, 0, 0, 0},
	MOVSXB: {"movsx", code{0, x0F, 0xBE, 0}, unary, wide | byteRM, 0, 0, 0},
	MOVSXW: {"movsx", code{0, x0F, 0xBF, 0}, unary, wide, 0, 0, 0},
	MOVSXD: {"movsxd", code{0, 0, 0x63, 0}, unary, wide, 0, 0, 0},

	ADD:   {"add", code{0, 0, 0x03, 0}, binary, anySize, commutes, 0, 0},
	OR:    {"or", code{0, 0, 0x0B, 0}, binary, anySize, commutes, 0, 0},
	AND:   {"and", code{0, 0, 0x23, 0}, binary, anySize, commutes, 0, 0},
	SUB:   {"sub", code{0, 0, 0x2B, 0}, binary, anySize, 0, 0, 0},
	XOR:   {"xor", code{0, 0, 0x33, 0}, binary, anySize, commutes, 0, 0},
	IMUL:  {"imul", code{0, x0F, 0xAF, 0}, binary, wide, commutes, 0, 0},
	CMOV:  {"cmov", code{0, x0F, 0x40, 0}, binary, wide | plusCond, 0, 0, 0},
	ADDI:  {"add", code{0, 0, 0x81, 0}, update, aluImm, 0, 0, 0},
	ORI:   {"or", code{0, 0, 0x81, 1}, update, aluImm, 0, 0, 0},
	ANDI:  {"and", code{0, 0, 0x81, 4}, update, aluImm, 0, 0, 0},
	SUBI:  {"sub", code{0, 0, 0x81, 5}, update, aluImm, 0, 0, 0},
	XORI:  {"xor", code{0, 0, 0x81, 6}, update, aluImm, 0, 0, 0},
	IMULI: {"imul", code{0, 0, 0x69, 0}, unary, wide | immSized | immShort, 0, 0, 0},
	NEG:   {"neg", code{0, 0, 0xF7, 3}, update, anySize, 0, 0, 0},
	NOT:   {"not", code{0, 0, 0xF7, 2}, update, anySize, 0, 0, 0},

	SHLI: {"shl", code{0, 0, 0xC1, 4}, update, anySize | imm8, 0, 0, 0},
	SHRI: {"shr", code{0, 0, 0xC1, 5}, update, anySize | imm8, 0, 0, 0},
	SARI: {"sar", code{0, 0, 0xC1, 7}, update, anySize | imm8, 0, 0, 0},
	SHL:  {"shl", code{0, 0, 0xD3, 4}, update, anySize, 0, rcx, 0},
	SHR:  {"shr", code{0, 0, 0xD3, 5}, update, anySize, 0, rcx, 0},
	SAR:  {"sar", code{0, 0, 0xD3, 7}, update, anySize, 0, rcx, 0},
	SHLX: {"shlx", code{0x66, x0F38, 0xF7, 0}, shiftx, vexOnly | wide, 0, 0, 0},
	SHRX: {"shrx", code{0xF2, x0F38, 0xF7, 0}, shiftx, vexOnly | wide, 0, 0, 0},
	SARX: {"sarx", code{0xF3, x0F38, 0xF7, 0}, shiftx, vexOnly | wide, 0, 0, 0},

	RORI: {"ror", code{0, 0, 0xC1, 1}, update, anySize | imm8, 0, 0, 0},
	ROR:  {"ror", code{0, 0, 0xD3, 1}, update, anySize, 0, rcx, 0},
	RORX: {"rorx", code{0xF2, x0F3A, 0xF0, 0}, unary, vexOnly | wide | imm8, 0, 0, 0},
	ANDN: {"andn", code{0, x0F38, 0xF2, 0}, binary, vexOnly | wide, 0, 0, 0},
	BLSI: {"blsi", code{0, x0F38, 0xF3, 3}, lowestBit, vexOnly | wide, 0, 0, 0},
	BLSR: {"blsr", code{0, x0F38, 0xF3, 1}, lowestBit, vexOnly | wide, 0, 0, 0},

	ADDMI: {"add", code{0, 0, 0x81, 0}, memory, aluImm, 0, 0, 0},
	ADDM:  {"add", code{0, 0, 0x01, 0}, store, anySize, 0, 0, 0},
	ORM:   {"or", code{0, 0, 0x09, 0}, store, anySize, 0, 0, 0},
	ANDM:  {"and", code{0, 0, 0x21, 0}, store, anySize, 0, 0, 0},
	SUBM:  {"sub", code{0, 0, 0x29, 0}, store, anySize, 0, 0, 0},
	XORM:  {"xor", code{0, 0, 0x31, 0}, store, anySize, 0, 0, 0},

	DIV:   {"div", code{0, 0, 0xF7, 6}, inspect, wide, 0, rax | rdx, rax | rdx},
	IDIV:  {"idiv", code{0, 0, 0xF7, 7}, inspect, wide, 0, rax | rdx, rax | rdx},
	MULW:  {"mul", code{0, 0, 0xF7, 4}, inspect, wide, 0, rax, rax | rdx},
	IMULW: {"imul", code{0, 0, 0xF7, 5}, inspect, wide, 0, rax, rax | rdx},

	CMP:   {"cmp", code{0, 0, 0x3B, 0}, compare, anySize, 0, 0, 0},
	CMPI:  {"cmp", code{0, 0, 0x81, 7}, inspect, aluImm, 0, 0, 0},
	TEST:  {"test", code{0, 0, 0x85, 0}, compare, anySize, 0, 0, 0},
	TESTI: {"test", code{0, 0, 0xF7, 0}, inspect, anySize | immSized, 0, 0, 0},
	SETCC: {"set", code{0, x0F, 0x90, 0}, produce, plusCond | byteRM, 0, 0, 0},

	PUSH:  {"push", code{0, 0, 0x50, 0}, consume, plusReg, 0, 0, 0},
	POP:   {"pop", code{0, 0, 0x58, 0}, produce, plusReg, 0, 0, 0},
	CALL:  {"call", code{0, 0, 0xE8, 0}, bare, relative, calls, 0, 0},
	CALLM: {"call", code{0, 0, 0xFF, 2}, inspect, 0, calls, 0, 0},
	JMP:   {"jmp", code{0, 0, 0xE9, 0}, bare, relative, asm.ReadsImm, 0, 0},
	JMPM:  {"jmp", code{0, 0, 0xFF, 4}, inspect, 0, asm.ReadsImm, 0, 0},
	RET:   {"ret", code{0, 0, 0xC3, 0}, bare, 0, asm.ReadsImm, 0, 0},
	RETI:  {"ret", code{0, 0, 0xC2, 0}, bare, imm16, 0, 0, 0},
	UD2:   {"ud2", code{0, x0F, 0x0B, 0}, bare, 0, 0, 0, 0},

	INT3:   {"int", code{0, 0, 0xCC, 0}, bare, 0, 0, 0, 0},
	BSF:    {"bsf", code{0, x0F, 0xBC, 0}, unary, wide, 0, 0, 0},
	BSR:    {"bsr", code{0, x0F, 0xBD, 0}, unary, wide, 0, 0, 0},
	TZCNT:  {"tzcnt", code{0xF3, x0F, 0xBC, 0}, unary, wide, 0, 0, 0},
	LZCNT:  {"lzcnt", code{0xF3, x0F, 0xBD, 0}, unary, wide, 0, 0, 0},
	POPCNT: {"popcnt", code{0xF3, x0F, 0xB8, 0}, unary, wide, 0, 0, 0},
	BSWAP:  {"bswap", code{0, x0F, 0xC8, 0}, update, wide | plusReg, 0, 0, 0},

	XCHG:    {"xchg", code{0, 0, 0x87, 0}, exchange, anySize, 0, 0, 0},
	XADD:    {"xadd", code{0, x0F, 0xC1, 0}, exchange, anySize | locked, 0, 0, 0},
	CMPXCHG: {"cmpxchg", code{0, x0F, 0xB1, 0}, store, anySize | locked, 0, rax, rax},
	MFENCE:  {"mfence", code{0, x0F, 0xAE, 6}, bare, digitOnly, 0, 0, 0},

	MOVS:     {"movs", code{0, x0F, 0x10, 0}, load, oneFloat, asm.Loads, 0, 0},
	STORES:   {"movs", code{0, x0F, 0x11, 0}, store, oneFloat, 0, 0, 0},
	MOVAPS:   {"movaps", code{0, x0F, 0x28, 0}, unary, vector, asm.Loads, 0, 0},
	MOVUPS:   {"movups", code{0, x0F, 0x10, 0}, unary, vector, 0, 0, 0},
	STOREUPS: {"movups", code{0, x0F, 0x11, 0}, store, vector, 0, 0, 0},
	MOVDTOX:  {"movd", code{0x66, x0F, 0x6E, 0}, unary, sse | wide, 0, 0, 0},
	MOVDTOR:  {"movd", code{0x66, x0F, 0x7E, 0}, extract, sse | wide, 0, 0, 0},
	MOVSLDUP: {"movsldup", code{0xF3, x0F, 0x12, 0}, unary, vector, 0, 0, 0},
	ZEROPS:   {"xorps", code{0, x0F, 0x57, 0}, zeroing, vector, 0, 0, 0},

	ADDS:      {"adds", code{0, x0F, 0x58, 0}, binary, oneFloat, commutes, 0, 0},
	SUBS:      {"subs", code{0, x0F, 0x5C, 0}, binary, oneFloat, 0, 0, 0},
	MULS:      {"muls", code{0, x0F, 0x59, 0}, binary, oneFloat, commutes, 0, 0},
	DIVS:      {"divs", code{0, x0F, 0x5E, 0}, binary, oneFloat, 0, 0, 0},
	MINS:      {"mins", code{0, x0F, 0x5D, 0}, binary, oneFloat, 0, 0, 0},
	MAXS:      {"maxs", code{0, x0F, 0x5F, 0}, binary, oneFloat, 0, 0, 0},
	CMPS:      {"cmps", code{0, x0F, 0xC2, 0}, binary, oneFloat | imm8 | noEVEX, 0, 0, 0},
	SQRTS:     {"sqrts", code{0, x0F, 0x51, 0}, binary, oneFloat, 0, 0, 0},
	ROUNDSS:   {"roundss", code{0x66, x0F3A, 0x0A, 0}, binary, sse | imm8 | mem4, 0, 0, 0},
	ROUNDSD:   {"roundsd", code{0x66, x0F3A, 0x0B, 0}, binary, sse | imm8 | mem8 | evexW, 0, 0, 0},
	CVTSS2SD:  {"cvtss2sd", code{0xF3, x0F, 0x5A, 0}, binary, sse | mem4, 0, 0, 0},
	CVTSD2SS:  {"cvtsd2ss", code{0xF2, x0F, 0x5A, 0}, binary, sse | mem8 | evexW, 0, 0, 0},
	CVTSI2SS:  {"cvtsi2ss", code{0xF3, x0F, 0x2A, 0}, binary, sse | wide, 0, 0, 0},
	CVTSI2SD:  {"cvtsi2sd", code{0xF2, x0F, 0x2A, 0}, binary, sse | wide, 0, 0, 0},
	CVTTSS2SI: {"cvttss2si", code{0xF3, x0F, 0x2C, 0}, unary, sse | wide | mem4, 0, 0, 0},
	CVTTSD2SI: {"cvttsd2si", code{0xF2, x0F, 0x2C, 0}, unary, sse | wide | mem8, 0, 0, 0},
	UCOMISS:   {"ucomiss", code{0, x0F, 0x2E, 0}, compare, sse | mem4, 0, 0, 0},
	UCOMISD:   {"ucomisd", code{0x66, x0F, 0x2E, 0}, compare, sse | mem8 | evexW, 0, 0, 0},

	ANDPS:      {"andps", code{0, x0F, 0x54, 0}, binary, vector | by4, commutes, 0, 0},
	ANDNPS:     {"andnps", code{0, x0F, 0x55, 0}, binary, vector | by4, 0, 0, 0},
	ORPS:       {"orps", code{0, x0F, 0x56, 0}, binary, vector | by4, commutes, 0, 0},
	XORPS:      {"xorps", code{0, x0F, 0x57, 0}, binary, vector | by4, commutes, 0, 0},
	BLENDVPD:   {"blendvpd", code{0x66, x0F3A, 0x4B, 0}, blend, avx | noEVEX, 0, 0, 0},
	FMADD213S:  {"fmadd213s", code{0x66, x0F38, 0xA9, 0}, fused, vexOnly | wide, commutes, 0, 0},
	FMADD231S:  {"fmadd231s", code{0x66, x0F38, 0xB9, 0}, fused, vexOnly | wide, 0, 0, 0},
	FNMADD213S: {"fnmadd213s", code{0x66, x0F38, 0xAD, 0}, fused, vexOnly | wide, commutes, 0, 0},
	FNMADD231S: {"fnmadd231s", code{0x66, x0F38, 0xBD, 0}, fused, vexOnly | wide, 0, 0, 0},
	FMSUB213S:  {"fmsub213s", code{0x66, x0F38, 0xAB, 0}, fused, vexOnly | wide, commutes, 0, 0},
	FMSUB231S:  {"fmsub231s", code{0x66, x0F38, 0xBB, 0}, fused, vexOnly | wide, 0, 0, 0},
}
