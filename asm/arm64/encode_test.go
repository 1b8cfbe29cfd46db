package arm64

import (
	"cmp"
	bin "encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/llvmmc"
)

// twins pairs our encoding of some instructions with their text for llvm-mc.
type twins struct {
	Assembler
	texts   []string
	offsets []int
	sample  [NumOpcodes]string // The first instruction of each opcode.
}

var (
	placeholder = regexp.MustCompile(`(\b[RWXFSDVBHP]|\*)[0-3]`)
	conditions  = strings.Fields("eq ne hs lo mi pl vs vc hi ls ge lt gt le")
)

// add encodes in, and again with register 31 as each operand. In text, a digit is an operand
// and the letter before it says how to write it: R or F for an integer or float of the
// instruction's size, * for R or sp, and P for X or sp.
func (l *twins) add(in asm.Inst, text string, args ...any) {
	text = fmt.Sprintf(text, args...)
	l.addOne(in, text)
	for _, p := range placeholder.FindAllString(text, -1) {
		variant, last := in, V31
		if strings.ContainsAny(p, "RWX") {
			last = ZR
		} else if strings.ContainsAny(p, "*P") {
			last = SP
		}
		for _, r := range []*asm.Reg{&variant.Regs[0], &variant.Regs[1], &variant.Regs[2], &variant.Regs[3], &variant.Mem.Base, &variant.Mem.Index} {
			if *r == in.Regs[p[1]-'0'] {
				*r = last
			}
		}
		if variant.Mem.Index == in.Mem.Index { // ZR there means that there is no index.
			l.addOne(variant, text)
		}
	}
}

func (l *twins) addOne(in asm.Inst, text string) {
	var a Assembler
	a.Emit(in)
	l.addCode(in.Op, a.Code, placeholder.ReplaceAllStringFunc(text, func(p string) string {
		reg, letter := in.Regs[p[1]-'0'], strings.ToLower(p[:1])
		switch letter {
		case "r", "*":
			letter = "wwwx"[bits.TrailingZeros8(in.Size):][:1]
		case "f":
			letter = "sdq"[bits.TrailingZeros8(in.Size)-2:][:1]
		case "p":
			letter = "x"
		}
		switch {
		case reg == ZR:
			return letter + "zr"
		case reg == SP:
			return strings.TrimPrefix(letter, "x") + "sp"
		case reg >= V0:
			return fmt.Sprint(letter, reg-V0)
		}
		return fmt.Sprint(letter, reg-X0)
	}))
}

func (l *twins) addCode(op asm.Opcode, code []byte, text string) {
	l.texts, l.offsets = append(l.texts, text), append(l.offsets, len(l.Code))
	l.sample[op] = cmp.Or(l.sample[op], strings.Split(text, ";")[0])
	l.Code = append(l.Code, code...)
}

func (l *twins) check(t *testing.T) {
	want := llvmmc.ARM64.Assemble(t, l.texts)
	for i, start := range l.offsets {
		end := start + 4*(1+strings.Count(l.texts[i], ";"))
		require.Equal(t, want[start:end], l.Code[start:end], l.texts[i])
	}
	require.Len(t, l.Code, len(want))
	require.NotContains(t, Disassemble(l.Finish("f")).String(), ".word")
}

var plainForms = map[asm.Opcode]string{
	MOV: "mov R0, R1", MADD: "madd R0, R1, R2, R3", MSUB: "msub R0, R1, R2, R3", SMULH: "smulh X0, X1, X2", UMULH: "umulh X0, X1, X2",
	SDIV: "sdiv R0, R1, R2", UDIV: "udiv R0, R1, R2", LSLV: "lsl R0, R1, R2", LSRV: "lsr R0, R1, R2", ASRV: "asr R0, R1, R2", RORV: "ror R0, R1, R2",
	BR: "br X0", BLR: "blr X0", RET: "ret", BRK: "brk #1", NOP: "nop",
	FMOV: "fmov F0, F1", FMOVTOV: "fmov F0, R1", FMOVTOR: "fmov R0, F1", VMOV: "mov V0.16b, V1.16b", VZERO: "movi V0.2d, #0",
	FADD: "fadd F0, F1, F2", FSUB: "fsub F0, F1, F2", FMUL: "fmul F0, F1, F2", FDIV: "fdiv F0, F1, F2", FNMUL: "fnmul F0, F1, F2",
	FABD: "fabd F0, F1, F2", FNEG: "fneg F0, F1", FABS: "fabs F0, F1", FSQRT: "fsqrt F0, F1", FRINTN: "frintn F0, F1",
	FRINTP: "frintp F0, F1", FRINTM: "frintm F0, F1", FRINTZ: "frintz F0, F1", FRINTA: "frinta F0, F1",
	SCVTFS: "scvtf S0, R1", SCVTFD: "scvtf D0, R1", UCVTFS: "ucvtf S0, R1", UCVTFD: "ucvtf D0, R1",
	FCVTZSS: "fcvtzs R0, S1", FCVTZSD: "fcvtzs R0, D1", FCVTZUS: "fcvtzu R0, S1", FCVTZUD: "fcvtzu R0, D1",
	FCMP: "fcmp F0, F1", FCMPZ: "fcmp F0, #0.0", FMADD: "fmadd F0, F1, F2, F3",
	CLZ: "clz R0, R1", RBIT: "rbit R0, R1", REV: "rev R0, R1", CNT: "cnt V0.8b, V1.8b", ADDV: "addv B0, V1.8b",
	DMB: "dmb ish", ISB: "isb", BRKDEBUG: "brk #0xf000",
}

func TestEveryFormMatchesLLVM(t *testing.T) {
	var l twins
	// At each size, the rounds take every register through every position, and every
	// condition and shift through its field.
	for round := range 128 {
		size, step := uint8(4<<(round%2)), round/2
		width, cond := 8*int64(size), asm.Cond(step%14)
		condName := conditions[cond]
		regs := []int{step % 31, (step + 7) % 31, (step + 14) % 31, (step + 21) % 31}
		// Registers of the two classes have the same numbers, so these serve for both.
		inst := func(op asm.Opcode) asm.Inst {
			return asm.I(op, size, X0+asm.Reg(regs[0]), X0+asm.Reg(regs[1]), X0+asm.Reg(regs[2]), X0+asm.Reg(regs[3]))
		}
		with := func(in asm.Inst, i int, reg asm.Reg) asm.Inst { in.Regs[i] = reg; return in }
		for op, text := range plainForms {
			l.add(inst(op), text)
		}
		l.add(inst(MOV), "mov *0, *1")
		for op, text := range map[asm.Opcode]string{LDAR: "ldar%s R0, [P1]", LDAXR: "ldaxr%s R0, [P1]", STLR: "stlr%s R0, [P1]", STLXR: "stlxr%s W0, R1, [P2]"} {
			narrow := inst(op)
			narrow.Size /= 4
			l.add(inst(op), text, "")
			l.add(narrow, text, "bh"[round%2:][:1])
		}
		l.add(with(inst(BIT), 1, inst(BIT).Regs[0]), "bit V0.16b, V2.16b, V3.16b")
		l.add(inst(FCVT), []string{"fcvt D0, S1", "fcvt S0, D1"}[round%2])

		n, way := int64(step)%width, step%3
		for op, text := range map[asm.Opcode]string{ADD: "add", SUB: "sub", AND: "and", ORR: "orr", EOR: "eor", BIC: "bic", ORN: "orn", EON: "eon", CMP: "cmp", TST: "tst"} {
			if text += " R0, R1"; op != CMP && op != TST {
				text += ", R2"
			}
			l.add(inst(op).WithImm([]int64{LSL, LSR, ASR}[way]+n), "%s, %s #%d", text, []string{"lsl", "lsr", "asr"}[way], n)
		}
		l.add(inst(EXTR).WithImm(n), "extr R0, R1, R2, #%d", n)
		field := []int64{1, width - n, (width - n + 1) / 2}[way]
		l.add(inst(UBFM).WithImm(Extract(n, field)), "ubfx R0, R1, #%d, #%d", n, field)
		l.add(inst(SBFM).WithImm(Extract(n, field)), "sbfx R0, R1, #%d, #%d", n, field)
		l.add(inst(UBFM).WithImm(Insert(size, n, field)), "ubfiz R0, R1, #%d, #%d", n, field)
		l.add(inst(SBFM).WithImm(Insert(size, n, field)), "sbfiz R0, R1, #%d, #%d", n, field)

		for extension, name := range map[int64]string{UXTB: "uxtb", UXTH: "uxth", UXTW: "uxtw", UXTX: "uxtx", SXTB: "sxtb", SXTH: "sxth", SXTW: "sxtw"} {
			extended := map[bool]string{false: "W", true: "R"}[extension == UXTX]
			for op, text := range map[asm.Opcode]string{ADDX: "add *0, *1, %s2", SUBX: "sub *0, *1, %s2", SUBSX: "subs R0, *1, %s2", CMPX: "cmp *0, %s1"} {
				l.add(inst(op).WithImm(extension+n%5), text+", %s #%d", extended, name, n%5)
			}
		}
		imm := []int64{0, 1, -1, 0xFFF, -0xFFF, 0x1000, -0x1000, 0xFFF000, -0xFFF000, 0x555, 0xAAA000}[step%11]
		l.add(inst(ADDI).WithImm(imm), "add *0, *1, #%d", imm)
		l.add(inst(CMPI).WithImm(imm), "cmp *0, #%d", imm)
		for op, text := range map[asm.Opcode]string{ANDI: "and *0, R1", ORRI: "orr *0, R1", EORI: "eor *0, R1", TSTI: "tst R0"} {
			l.add(inst(op).WithImm(1<<n), "%s, #%d", text, uint64(1)<<n)
		}
		for op, name := range map[asm.Opcode]string{MOVZ: "movz", MOVN: "movn", MOVK: "movk"} {
			l.add(with(inst(op), 1, inst(op).Regs[0]).WithImm(n/16<<16|imm&0xFFFF), "%s R0, #%d, lsl #%d", name, imm&0xFFFF, n&^15)
		}

		for op, text := range map[asm.Opcode]string{CSEL: "csel R0, R1, R2", CSINC: "csinc R0, R1, R2", CSINV: "csinv R0, R1, R2", FCSEL: "fcsel F0, F1, F2"} {
			l.add(inst(op).WithCond(cond), "%s, %s", text, condName)
		}
		l.add(inst(CCMP).WithCond(cond).WithImm(n%16), "ccmp R0, R1, #%d, %s", n%16, condName)
		l.add(inst(FCCMP).WithCond(cond).WithImm(n%16), "fccmp F0, F1, #%d, %s", n%16, condName)
		l.add(inst(CCMPI).WithCond(cond).WithImm(n/2<<4|n%16), "ccmp R0, #%d, #%d, %s", n/2, n%16, condName)
		l.add(inst(CCMPI).WithCond(cond).WithImm(-(n/2|1)<<4|n%16), "ccmn R0, #%d, #%d, %s", n/2|1, n%16, condName)
		l.addAccesses(step, inst(LDR))
	}
	l.addImmediates(t)
	l.addVectors()
	l.add(asm.I(VMOVI, 16, V3).WithImm(-1), "movi V0.2d, #-1")
	l.addLongForms()
	l.addBranches()
	l.addReaches()
	for op := asm.FirstOpcode; op < NumOpcodes; op++ {
		require.NotEmpty(t, l.sample[op], "opcode %d has no text", op)
	}
	l.check(t)

	texts := l.sample[asm.FirstOpcode:]
	for i, rereads := range llvmmc.ARM64.RereadsResult(t, texts) {
		require.Equal(t, rereads, Forms()[int(asm.FirstOpcode)+i].Roles[0]&asm.Tied != 0, "is the result of %s an input?", texts[i])
	}
}

func (l *twins) addAccesses(step int, in asm.Inst) {
	names := map[asm.Opcode][]string{ // By the logarithm of the size.
		LDR: {"ldrb W0", "ldrh W0", "ldr W0", "ldr X0"}, STR: {"strb W0", "strh W0", "str W0", "str X0"},
		LDRS: {"ldrsb X0", "ldrsh X0", "ldrsw X0"},
		LDRF: {"ldr B0", "ldr H0", "ldr F0", "ldr F0", "ldr F0"}, STRF: {"str B0", "str H0", "str F0", "str F0", "str F0"},
		LDP: {2: "ldp R0, R1", "ldp R0, R1"}, STP: {2: "stp R0, R1", "stp R0, R1"},
		LDPF: {2: "ldp F0, F1", "ldp F0, F1", "ldp F0, F1"}, STPF: {2: "stp F0, F1", "stp F0, F1", "stp F0, F1"},
	}
	for op, texts := range names {
		for scale, text := range texts {
			if in.Op, in.Size = op, 1<<scale; text == "" {
				continue
			}
			disp := []int32{-256, -1, 0, 1, 255, 85, -86}[step%7]
			if table[op].operand == memoryPair {
				disp = disp >> 2 << scale
			} else {
				far, indexed := []int32{1, 4095, 0x555, 0xAAA}[step%4]<<scale, asm.Mem{Kind: asm.MemBase, Base: in.Regs[2], Index: in.Regs[3]}
				l.add(in.WithMem(asm.At(in.Regs[2], far)), "%s, [P2, #%d]", text, far)
				l.add(in.WithMem(indexed), "%s, [P2, X3]", text)
				l.add(in.WithMem(indexed).WithCond(IndexSXTW), "%s, [P2, W3, sxtw]", text)
				if indexed.Shift = uint8(scale); scale > 0 {
					l.add(in.WithMem(indexed), "%s, [P2, X3, lsl #%d]", text, scale)
					l.add(in.WithMem(indexed).WithCond(IndexSXTW), "%s, [P2, W3, sxtw #%d]", text, scale)
				}
			}
			for mode, address := range []string{Offset: "%s, [P2, #%d]", PreIndex: "%s, [P2, #%d]!", PostIndex: "%s, [P2], #%d"} {
				l.add(in.WithMem(asm.At(in.Regs[2], disp)).WithCond(asm.Cond(mode)), address, text, disp)
			}
		}
	}
}

// addImmediates adds every logical and floating-point immediate, and checks that their neighbours are none.
func (l *twins) addImmediates(t *testing.T) {
	valid := map[uint64]bool{}
	for period := 2; period <= 64; period *= 2 {
		for ones := 1; ones < period; ones++ {
			for rotation := range period {
				valid[bits.RotateLeft64(math.MaxUint64/(uint64(1)<<period-1)*(1<<ones-1), rotation)] = true
			}
		}
	}
	require.Len(t, valid, 5334)
	for x := range valid {
		l.add(asm.I(ANDI, 8, X1, X2).WithImm(int64(x)), "and x1, x2, #%#x", x)
		if x>>32 == x&math.MaxUint32 {
			l.add(asm.I(ANDI, 4, X1, X2).WithImm(int64(int32(x))), "and w1, w2, #%#x", uint32(x))
		}
		for bit := range 64 {
			if near := x ^ 1<<bit; valid[near] != IsLogical(8, int64(near)) {
				t.Fatalf("IsLogical is wrong about %#x", near)
			}
		}
	}
	for exponent := -5; exponent <= 6; exponent++ {
		for n := -63; n <= 63; n++ {
			if max(n, -n) < 32 {
				continue
			}
			x := math.Ldexp(float64(n)/32, exponent)
			for size, encoding := range map[uint8]int64{4: int64(math.Float32bits(float32(x))), 8: int64(math.Float64bits(x))} {
				if require.Equal(t, n%2 == 0 && -3 <= exponent && exponent <= 4, IsFloat(size, encoding), x); IsFloat(size, encoding) {
					l.add(asm.I(FMOVI, size, V31).WithImm(encoding), "fmov F0, #%.8f", x)
				}
			}
		}
	}
}

func (l *twins) addLongForms() {
	move := asm.I(MOVI, 8, X3)
	l.add(move, "mov w3, #0")
	l.add(move.WithImm(-1), "mov x3, #-1")
	l.add(move.WithImm(0xFFFF1234), "mov w3, #0xFFFF1234")
	l.add(move.WithImm(0x00FF00FF00FF00FF), "mov x3, #0x00FF00FF00FF00FF")
	l.add(move.WithImm(0x1234_0000_5678_0000), "mov x3, #0x56780000; movk x3, #0x1234, lsl #48")
	l.add(move.WithImm(-0x1_0000_1235), "mov x3, #-0x1235; movk x3, #0xFFFE, lsl #32")
	l.add(asm.I(ADDI, 8, SP, SP).WithImm(-0xFFFFFF), "sub sp, sp, #0xFFF000; sub sp, sp, #0xFFF")
	l.add(asm.I(ADR, 8, X3).WithMem(asm.At(SP, 1<<24)), "mov w17, #0x1000000; add x3, sp, x17")
	load := asm.I(LDR, 8, X3)
	l.add(load.WithMem(asm.At(SP, 32760)), "ldr x3, [sp, #32760]")
	l.add(load.WithMem(asm.At(SP, 32776)), "add x17, sp, #32768; ldr x3, [x17, #8]")
	l.add(load.WithMem(asm.At(SP, 257)), "add x17, sp, #257; ldr x3, [x17]")
	l.add(load.WithMem(asm.At(FP, -264)), "sub x17, x29, #4096; ldr x3, [x17, #3832]")
	l.add(load.WithMem(asm.Mem{Kind: asm.MemBase, Base: SP, Index: X1, Shift: 3, Disp: 8}), "add x17, sp, #8; ldr x3, [x17, x1, lsl #3]")
}

func TestListing(t *testing.T) {
	var a Assembler
	loop := a.NewLabel()
	a.Emit(asm.I(ADR, 8, X0).WithMem(a.Symbol(asm.Ref{Name: "near"})))
	a.Emit(asm.I(LDR, 8, X1).WithMem(a.GOT(asm.Ref{Name: "far"})))
	a.Bind(loop)
	a.Emit(asm.I(LDRF, 8, V0).WithMem(a.Constant(bin.LittleEndian.AppendUint64(nil, math.Float64bits(0.1)))))
	a.Emit(asm.I(FMOVI, 8, V1).WithImm(int64(math.Float64bits(-0.75))))
	a.Emit(asm.I(BL, 0).WithMem(a.Symbol(asm.Ref{Name: "g"})))
	a.Emit(asm.I(CBZ, 4, X2).WithMem(loop.Mem()))
	a.Emit(asm.I(CBNZ, 8, X2).WithMem(loop.Mem()))
	a.Emit(asm.I(TBZ, 8, X3).WithImm(63).WithMem(loop.Mem()))
	a.Emit(asm.I(TBNZ, 8, X3).WithImm(5).WithMem(loop.Mem()))
	a.Branch(LE, loop)
	a.Emit(asm.I(B, 0).WithMem(loop.Mem()))
	require.Equal(t, `f:
    adrp x0, near
    add x0, x0, :lo12:near
    adrp x1, :got:far
    ldr x1, [x1, :got_lo12:far]
.L1:
    ldr d0, =0.1
    fmov d1, #-0.75
    bl g
    cbz w2, .L1
    cbnz x2, .L1
    tbz x3, #63, .L1
    tbnz w3, #5, .L1
    b.le .L1
    b .L1
`, Disassemble(a.Finish("f")).String())
}
