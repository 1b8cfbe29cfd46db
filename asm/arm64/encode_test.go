package arm64

import (
	bin "encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/testenv"
)

// twins pairs our encoding of some instructions with their text for llvm-mc.
type twins struct {
	Assembler
	texts   []string
	offsets []int
	seen    [NumOpcodes]bool
}

var placeholder = regexp.MustCompile(`(\b[RWXFSDVB]|\*)[0-3]`)

// add encodes in. In text, a digit is an operand and the letter before it says how to
// write it: R or F for an integer or float of the instruction's size, and * for R or sp.
func (l *twins) add(in asm.Inst, text string, args ...any) {
	text = placeholder.ReplaceAllStringFunc(fmt.Sprintf(text, args...), func(p string) string {
		reg, letter := in.Regs[p[1]-'0'], strings.ToLower(p[:1])
		switch letter {
		case "r", "*":
			letter = "wwwx"[bits.TrailingZeros8(in.Size):][:1]
		case "f":
			letter = "sdq"[bits.TrailingZeros8(in.Size)-2:][:1]
		}
		switch reg {
		case ZR:
			return letter + "zr"
		case SP:
			return strings.TrimPrefix(letter, "x") + "sp"
		}
		return fmt.Sprint(letter, number(reg))
	})
	l.texts, l.offsets, l.seen[in.Op] = append(l.texts, text), append(l.offsets, len(l.Code)), true
	l.Emit(in)
}

func (l *twins) check(t *testing.T) {
	listed := testenv.Run(t, strings.Join(l.texts, "\n"), "llvm-mc-22", "-triple=aarch64", "-show-encoding")
	var want []byte
	for _, match := range regexp.MustCompile(`encoding: \[(.*)\]`).FindAllStringSubmatch(listed, -1) {
		var b [4]byte
		_, err := fmt.Sscanf(match[1], "%v,%v,%v,%v", &b[0], &b[1], &b[2], &b[3])
		require.NoError(t, err, match[0])
		want = append(want, b[:]...)
	}
	for i, start := range l.offsets {
		end := start + 4*(1+strings.Count(l.texts[i], ";"))
		require.Equal(t, want[start:end], l.Code[start:end], l.texts[i])
	}
	require.Len(t, l.Code, len(want))
	require.NotContains(t, Disassemble(l.Finish("f")), ".word")
}

var plainForms = map[asm.Opcode]string{
	MOV: "mov R0, R1", MADD: "madd R0, R1, R2, R3", MSUB: "msub R0, R1, R2, R3", SMULH: "smulh X0, X1, X2", UMULH: "umulh X0, X1, X2",
	SDIV: "sdiv R0, R1, R2", UDIV: "udiv R0, R1, R2", LSLV: "lsl R0, R1, R2", LSRV: "lsr R0, R1, R2", ASRV: "asr R0, R1, R2",
	BR: "br X0", BLR: "blr X0", RET: "ret", BRK: "brk #1", NOP: "nop",
	FMOV: "fmov F0, F1", FMOVTOV: "fmov F0, R1", FMOVTOR: "fmov R0, F1", VMOV: "mov V0.16b, V1.16b", VZERO: "movi V0.2d, #0",
	FADD: "fadd F0, F1, F2", FSUB: "fsub F0, F1, F2", FMUL: "fmul F0, F1, F2", FDIV: "fdiv F0, F1, F2", FNMUL: "fnmul F0, F1, F2",
	FABD: "fabd F0, F1, F2", FNEG: "fneg F0, F1", FABS: "fabs F0, F1", FSQRT: "fsqrt F0, F1", FRINTN: "frintn F0, F1",
	FRINTP: "frintp F0, F1", FRINTM: "frintm F0, F1", FRINTZ: "frintz F0, F1", FRINTA: "frinta F0, F1",
	SCVTFS: "scvtf S0, R1", SCVTFD: "scvtf D0, R1", UCVTFS: "ucvtf S0, R1", UCVTFD: "ucvtf D0, R1",
	FCVTZSS: "fcvtzs R0, S1", FCVTZSD: "fcvtzs R0, D1", FCVTZUS: "fcvtzu R0, S1", FCVTZUD: "fcvtzu R0, D1",
	FCMP: "fcmp F0, F1", FCMPZ: "fcmp F0, #0.0", FMADD: "fmadd F0, F1, F2, F3",
	CLZ: "clz R0, R1", RBIT: "rbit R0, R1", REV: "rev R0, R1", CNT: "cnt V0.8b, V1.8b", ADDV: "addv B0, V1.8b",
	LDAR: "ldar R0, [X1]", LDAXR: "ldaxr R0, [X1]", STLR: "stlr R0, [X1]", STLXR: "stlxr W0, R1, [X2]", DMB: "dmb ish", BRKDEBUG: "brk #0xf000",
}

func TestEveryFormMatchesLLVM(t *testing.T) {
	var l twins
	rng := rand.New(rand.NewPCG(1, 1))
	for round := range 64 {
		size := uint8(4 << (round % 2))
		width, cond := 8*int64(size), asm.Cond(rng.IntN(14))
		condName := strings.Fields("eq ne hs lo mi pl vs vc hi ls ge lt gt le")[cond]
		regs := rng.Perm(31)
		// Registers of the two classes have the same numbers, so these serve for both.
		inst := func(op asm.Opcode) asm.Inst {
			return asm.I(op, size, X0+asm.Reg(regs[0]), X0+asm.Reg(regs[1]), X0+asm.Reg(regs[2]), X0+asm.Reg(regs[3]))
		}
		with := func(in asm.Inst, i int, reg asm.Reg) asm.Inst { in.Regs[i] = reg; return in }
		for op, text := range plainForms {
			l.add(inst(op), text)
		}
		l.add(with(inst(MOV), round/2%2, SP), "mov *0, *1")
		l.add(with(inst(MADD), 3, ZR), "mul R0, R1, R2")
		l.add(with(inst(BIT), 1, inst(BIT).Regs[0]), "bit V0.16b, V2.16b, V3.16b")
		l.add(inst(FCVT), []string{"fcvt D0, S1", "fcvt S0, D1"}[round%2])

		n, way := rng.Int64N(width), rng.IntN(3)
		for op, text := range map[asm.Opcode]string{ADD: "add", SUB: "sub", AND: "and", ORR: "orr", EOR: "eor", BIC: "bic", ORN: "orn", EON: "eon", CMP: "cmp", TST: "tst"} {
			if text += " R0, R1"; op != CMP && op != TST {
				text += ", R2"
			}
			l.add(inst(op).WithImm([]int64{LSL, LSR, ASR}[way]+n), "%s, %s #%d", text, []string{"lsl", "lsr", "asr"}[way], n)
		}
		field := 1 + rng.Int64N(width-n)
		l.add(inst(UBFM).WithImm(Extract(n, field)), "ubfx R0, R1, #%d, #%d", n, field)
		l.add(inst(SBFM).WithImm(Insert(size, n, field)), "sbfiz R0, R1, #%d, #%d", n, field)

		for extension, name := range map[int64]string{UXTB: "uxtb", UXTH: "uxth", UXTW: "uxtw", SXTB: "sxtb", SXTH: "sxth", SXTW: "sxtw"} {
			for op, text := range map[asm.Opcode]string{ADDX: "add R0, *1, W2", SUBX: "sub R0, *1, W2", SUBSX: "subs R0, *1, W2"} {
				l.add(with(inst(op), 1, SP).WithImm(extension+n%5), "%s, %s #%d", text, name, n%5)
			}
			l.add(inst(CMPX).WithImm(extension+n%5), "cmp R0, W1, %s #%d", name, n%5)
		}
		imm := (rng.Int64N(8191) - 4095) << (12 * rng.IntN(2))
		l.add(inst(ADDI).WithImm(imm), "add R0, R1, #%d", imm)
		l.add(inst(CMPI).WithImm(imm), "cmp R0, #%d", imm)
		for op, text := range map[asm.Opcode]string{ANDI: "and R0, R1", ORRI: "orr R0, R1", EORI: "eor R0, R1", TSTI: "tst R0"} {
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
		l.addAccesses(rng, inst(LDR))
	}
	l.addImmediates(t)
	l.addLongForms()
	for op := asm.FirstOpcode; op < NumOpcodes; op++ {
		require.True(t, l.seen[op] || table[op].operand == target || table[op].operand == bitAndTarget, "opcode %d", op)
	}
	l.check(t)
}

func (l *twins) addAccesses(rng *rand.Rand, in asm.Inst) {
	names := map[asm.Opcode][]string{ // By the logarithm of the size.
		LDR: {"ldrb W0", "ldrh W0", "ldr W0", "ldr X0"}, STR: {"strb W0", "strh W0", "str W0", "str X0"},
		LDRS: {"ldrsb X0", "ldrsh X0", "ldrsw X0"}, LDRF: {2: "ldr F0", "ldr F0", "ldr F0"}, STRF: {2: "str F0", "str F0", "str F0"},
		LDP: {2: "ldp R0, R1", "ldp R0, R1"}, STP: {2: "stp R0, R1", "stp R0, R1"},
		LDPF: {2: "ldp F0, F1", "ldp F0, F1", "ldp F0, F1"}, STPF: {2: "stp F0, F1", "stp F0, F1", "stp F0, F1"},
	}
	for op, texts := range names {
		for scale, text := range texts {
			if in.Op, in.Size = op, 1<<scale; text == "" {
				continue
			}
			disp := rng.Int32N(512) - 256
			if table[op].operand == memoryPair {
				disp = disp >> 2 << scale
			} else {
				far, indexed := rng.Int32N(4096)<<scale, asm.Mem{Kind: asm.MemBase, Base: SP, Index: in.Regs[3]}
				l.add(in.WithMem(asm.At(SP, far)), "%s, [sp, #%d]", text, far)
				l.add(in.WithMem(indexed), "%s, [sp, X3]", text)
				if indexed.Shift = uint8(scale); scale > 0 {
					l.add(in.WithMem(indexed).WithCond(IndexSXTW), "%s, [sp, W3, sxtw #%d]", text, scale)
				}
			}
			for mode, address := range []string{Offset: "%s, [X2, #%d]", PreIndex: "%s, [X2, #%d]!", PostIndex: "%s, [X2], #%d"} {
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
`, Disassemble(a.Finish("f")))
}

// Each short form holds up to its limit, and no further.
func TestLimitsOfReach(t *testing.T) {
	for _, c := range []struct {
		inst  uint32
		limit int32
	}{
		{table[TBZ].bits, 1 << 15}, {table[CBNZ].bits, 1 << 20}, {branchOnFlags, 1 << 20}, {loadLiteral, 1 << 20},
		{table[ADR].bits, 1 << 20}, {table[B].bits, 1 << 27}, {table[BL].bits, 1 << 27},
	} {
		for _, distance := range []int32{-c.limit, c.limit - 4} {
			code := make([]byte, layout{}.ReachSize(c.inst, distance))
			require.Len(t, code, 4)
			layout{}.PutReach(code, c.inst, distance)
			require.Contains(t, Disassemble(&asm.Symbol{Name: "f", Data: code, CodeSize: 4}), fmt.Sprintf("f%+d\n", distance))
		}
		require.Greater(t, layout{}.ReachSize(c.inst, -c.limit-4), uint8(4))
		require.Greater(t, layout{}.ReachSize(c.inst, c.limit), uint8(4))
	}
}
