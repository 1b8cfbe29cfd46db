package arm64

import (
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/llvmmc"
)

// In the text of a vector form, .T is its arrangement, .N that of all the narrow lanes, .H that of
// a half of them, which ^ numbers, and .E a lane. ~ is a scalar of that lane and @ the immediate.
var vectorForms = []struct {
	sizes    uint8
	operands string
	names    map[asm.Opcode]string
}{
	{15, "V0.T, V1.T, V2.T", map[asm.Opcode]string{
		VADD: "add", VSUB: "sub", SQADD: "sqadd", UQADD: "uqadd", SQSUB: "sqsub", UQSUB: "uqsub", SSHL: "sshl", USHL: "ushl", SQSHL: "sqshl", UQSHL: "uqshl",
		CMEQ: "cmeq", CMGT: "cmgt", CMGE: "cmge", CMHI: "cmhi", CMHS: "cmhs", CMTST: "cmtst", ADDP: "addp",
		ZIP1: "zip1", ZIP2: "zip2", UZP1: "uzp1", UZP2: "uzp2", TRN1: "trn1", TRN2: "trn2",
	}},
	{7, "V0.T, V1.T, V2.T", map[asm.Opcode]string{VMUL: "mul", SMIN: "smin", SMAX: "smax", UMIN: "umin", UMAX: "umax"}},
	{7, "V0.T, V2.T, V3.T", map[asm.Opcode]string{MLA: "mla", MLS: "mls"}},
	{15, "V0.T, V1.T", map[asm.Opcode]string{VABS: "abs", VNEG: "neg"}},
	{15, "V0.T, V1.T, #0", map[asm.Opcode]string{CMEQZ: "cmeq", CMGTZ: "cmgt", CMGEZ: "cmge", CMLTZ: "cmlt", CMLEZ: "cmle"}},
	{1, "V0.T, V1.T", map[asm.Opcode]string{REV16: "rev16"}},
	{3, "V0.T, V1.T", map[asm.Opcode]string{REV32: "rev32"}},
	{7, "V0.T, V1.T", map[asm.Opcode]string{REV64: "rev64", VCLZ: "clz"}},
	{7, "~0, V1.T", map[asm.Opcode]string{VADDV: "addv", SMINV: "sminv", SMAXV: "smaxv", UMINV: "uminv", UMAXV: "umaxv"}},
	{15, "V0.T, V1.T, #@", map[asm.Opcode]string{SHL: "shl", USHR: "ushr", SSHR: "sshr"}},

	{15, "V0.16b, V1.16b, V2.16b", map[asm.Opcode]string{VAND: "and", VORR: "orr", VEOR: "eor", VBIC: "bic", VORN: "orn"}},
	{15, "V0.16b, V2.16b, V3.16b", map[asm.Opcode]string{BSL: "bsl", BIF: "bif"}},
	{15, "V0.16b, V1.16b", map[asm.Opcode]string{VNOT: "not", VRBIT: "rbit", VCNT: "cnt"}},
	{15, "V0.16b, {V1.16b}, V2.16b", map[asm.Opcode]string{TBL: "tbl"}},
	{15, "V0.16b, {V2.16b}, V3.16b", map[asm.Opcode]string{TBX: "tbx"}},
	{15, "V0.16b, V1.16b, V2.16b, #@", map[asm.Opcode]string{EXT: "ext"}},

	{14, "V0.T, V1.H", map[asm.Opcode]string{SXTL: "sxtl^", UXTL: "uxtl^"}},
	{14, "V0.T, V1.T, V2.H", map[asm.Opcode]string{SADDW: "saddw^", UADDW: "uaddw^"}},
	{14, "V0.T, V1.H, V2.H", map[asm.Opcode]string{SMULL: "smull^", UMULL: "umull^"}},
	{14, "V0.T, V2.H, V3.H", map[asm.Opcode]string{SMLAL: "smlal^", UMLAL: "umlal^"}},
	{12, "V0.T, V1.H", map[asm.Opcode]string{FCVTL: "fcvtl^"}},
	{14, "V0.T, V1.N", map[asm.Opcode]string{UADDLP: "uaddlp"}},
	{14, "V0.H, V1.T", map[asm.Opcode]string{XTN: "xtn"}},
	{12, "V0.H, V1.T", map[asm.Opcode]string{FCVTN: "fcvtn"}},
	{12, "V0.N, V2.T", map[asm.Opcode]string{FCVTN2: "fcvtn2"}},

	{12, "V0.T, V1.T, V2.T", map[asm.Opcode]string{
		VFADD: "fadd", VFSUB: "fsub", VFMUL: "fmul", VFDIV: "fdiv", FMIN: "fmin", FMAX: "fmax", FMINNM: "fminnm", FMAXNM: "fmaxnm",
		FMINP: "fminp", FMAXP: "fmaxp", FMINNMP: "fminnmp", FMAXNMP: "fmaxnmp", FCMEQ: "fcmeq", FCMGT: "fcmgt", FCMGE: "fcmge",
	}},
	{12, "V0.T, V1.T, #0.0", map[asm.Opcode]string{FCMEQZ: "fcmeq", FCMGTZ: "fcmgt", FCMGEZ: "fcmge", FCMLTZ: "fcmlt", FCMLEZ: "fcmle"}},
	{12, "V0.T, V1.T", map[asm.Opcode]string{
		VFNEG: "fneg", VFABS: "fabs", VFSQRT: "fsqrt", VFRINTN: "frintn", VFRINTP: "frintp", VFRINTM: "frintm", VFRINTZ: "frintz", VFRINTA: "frinta",
		VSCVTF: "scvtf", VUCVTF: "ucvtf", VFCVTZS: "fcvtzs", VFCVTZU: "fcvtzu",
	}},
	{4, "S0, V1.T", map[asm.Opcode]string{FMINV: "fminv", FMAXV: "fmaxv", FMINNMV: "fminnmv", FMAXNMV: "fmaxnmv"}},
	{12, "V0.T, V2.T, V3.T", map[asm.Opcode]string{FMLA: "fmla", FMLS: "fmls"}},
	{12, "V0.T, V1.T, V2.E[@]", map[asm.Opcode]string{FMULE: "fmul"}},
	{12, "V0.T, V2.T, V3.E[@]", map[asm.Opcode]string{FMLAE: "fmla", FMLSE: "fmls"}},
	{4, "V0.T, V1.T, V2.E[@]", map[asm.Opcode]string{MULE: "mul"}},
	{4, "V0.T, V2.T, V3.E[@]", map[asm.Opcode]string{MLAE: "mla", MLSE: "mls"}},

	{15, "V0.T, V1.E[@]", map[asm.Opcode]string{DUP: "dup"}},
	{15, "V0.T, R1", map[asm.Opcode]string{DUPR: "dup"}},
	{15, "V0.E[@], V2.E[$]", map[asm.Opcode]string{INS: "ins"}},
	{15, "V0.E[@], R2", map[asm.Opcode]string{INSR: "ins"}},
	{15, "R0, V1.E[@]", map[asm.Opcode]string{UMOV: "umov"}},
	{7, "X0, V1.E[@]", map[asm.Opcode]string{SMOV: "smov"}},
	{15, "{V0.T}, [P1]", map[asm.Opcode]string{LD1R: "ld1r"}},
	{15, "{V0.E}[@], [P2]", map[asm.Opcode]string{LD1: "ld1"}},
	{15, "{V0.E}[@], [P1]", map[asm.Opcode]string{ST1: "st1"}},
}

// addVectors adds each vector form at each size, with every register, lane and shift.
func (l *twins) addVectors() {
	for _, form := range vectorForms {
		for op, name := range form.names {
			for size := uint8(1); size <= 8; size *= 2 {
				for step := int64(0); step < max(31, 8*int64(size)) && form.sizes&size != 0; step++ {
					l.addVector(op, size, step, name+" "+form.operands)
				}
			}
		}
	}
}

func (l *twins) addVector(op asm.Opcode, size uint8, step int64, text string) {
	in, count := asm.I(op, size), 16/int64(size)
	for i := range in.Regs {
		in.Regs[i] = X0 + asm.Reg(step+7*int64(i))%31
	}
	if shapes[rowOf(op).shape].roles[0]&asm.Tied != 0 {
		in.Regs[1] = in.Regs[0]
	}
	switch {
	case op == SHL:
		in.Imm = step % (8 * int64(size))
	case op == USHR || op == SSHR:
		in.Imm = 1 + step%(8*int64(size))
	case op == EXT:
		in.Imm = step % 16
	case strings.Contains(text, "@"):
		in.Imm = step % count
	}
	shown, from := in.Imm, (step+step/count)%count
	if op == INS {
		in.Imm = LaneMove(shown, from)
	}
	if strings.Contains(text, "^") {
		in.Cond = asm.Cond(step % 2)
	}
	letters := " bhsd"[bits.TrailingZeros8(size):]
	narrow, lane := letters[:1], letters[1:2]
	l.addOne(in, strings.NewReplacer(
		".T", fmt.Sprint(".", count, lane), ".N", fmt.Sprint(".", 2*count, narrow), ".H", fmt.Sprint(".", count<<in.Cond, narrow), ".E", "."+lane,
		"^", "2"[:in.Cond], "~", strings.ToUpper(lane), "@", fmt.Sprint(shown), "$", fmt.Sprint(from),
	).Replace(text))
}

// vectorImmediates returns every value that a vector can be set to in one instruction.
func vectorImmediates() map[uint64]bool {
	valid := map[uint64]bool{}
	for b := range uint64(256) {
		for _, word := range []uint64{b, b << 8, b << 16, b << 24, b * 0x10001, b * 0x1000100, b<<8 | 0xFF, b<<16 | 0xFFFF, b * 0x1010101} {
			valid[word*(1<<32+1)], valid[^(word*(1<<32+1))] = true, true
		}
		var mask uint64
		for i := range 8 {
			mask |= b >> i & 1 * 0xFF << (8 * i)
		}
		x := math.Ldexp(float64(16+b&15)*(1-2*float64(b>>7)), int(b>>4&7)-7)
		valid[mask], valid[math.Float64bits(x)], valid[uint64(math.Float32bits(float32(x)))*(1<<32+1)] = true, true, true
	}
	return valid
}

// Many values have several encodings, so this works out what LLVM says that ours does.
func TestVectorImmediates(t *testing.T) {
	var a Assembler
	valid := vectorImmediates()
	values := slices.Sorted(maps.Keys(valid))
	for _, x := range values {
		a.Emit(asm.I(VMOVI, 16, V7).WithImm(int64(x)))
		for bit := range 64 {
			for _, near := range []uint64{x ^ 1<<bit, x ^ 1<<bit ^ 1<<(bit^32)} {
				if valid[near] != IsVectorImmediate(int64(near)) {
					t.Fatalf("IsVectorImmediate is wrong about %#x", near)
				}
			}
		}
	}
	sym := a.Finish("f")
	require.NotContains(t, Disassemble(sym).String(), ".word")
	lines := llvmmc.ARM64.Disassemble(t, sym.Data)
	require.Len(t, lines, len(values))
	for i, line := range lines {
		words := append(strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" ,#", r) }), "lsl", "0")
		x, _ := strconv.ParseUint(words[2], 0, 64)
		float, _ := strconv.ParseFloat(words[2], 64)
		shift, _ := strconv.Atoi(words[4])
		width := map[string]int{"v7.16b": 8, "v7.8h": 16, "v7.4s": 32, "v7.2d": 64}[words[1]]
		require.NotZero(t, width, line)
		switch x <<= shift; {
		case words[3] == "msl":
			x |= 1<<shift - 1
		case words[0] == "fmov" && width == 32:
			x = uint64(math.Float32bits(float32(float)))
		case words[0] == "fmov":
			x = math.Float64bits(float)
		}
		for ; width < 64; width *= 2 {
			x |= x << width
		}
		if words[0] == "mvni" {
			x = ^x
		}
		require.Equal(t, values[i], x, line)
	}
}
