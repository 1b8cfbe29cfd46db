package arm64

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/llvmmc"
)

// addBranches adds each form that refers to a label or a constant, with every register,
// bit and condition, in both directions.
func (l *twins) addBranches() {
	add := func(op asm.Opcode, text string, emit func(a *Assembler, to asm.Label)) {
		var a Assembler
		back, on := a.NewLabel(), a.NewLabel()
		a.Bind(back)
		emit(&a, on)
		emit(&a, back)
		a.Bind(on)
		l.addCode(op, a.Finish("f").Data, text+" #8; "+text+" #-4")
	}
	inst := func(in asm.Inst, text string, args ...any) {
		add(in.Op, fmt.Sprintf(text, args...), func(a *Assembler, to asm.Label) { a.Emit(in.WithMem(to.Mem())) })
	}
	inst(asm.I(B, 0), "b")
	inst(asm.I(BL, 0), "bl")
	for cond, name := range conditions {
		add(B, "b."+name, func(a *Assembler, to asm.Label) { a.Branch(asm.Cond(cond), to) })
	}
	add(B, "b", func(a *Assembler, to asm.Label) { a.Branch(Always, to) })
	for n := range 62 {
		r, size := n/2, uint8(4<<(n%2))
		reg := X0 + asm.Reg(r)
		inst(asm.I(CBZ, size, reg), "cbz %c%d,", "wx"[n%2], r)
		inst(asm.I(CBNZ, size, reg), "cbnz %c%d,", "wx"[n%2], r)
		inst(asm.I(TBZ, 8, reg).WithImm(int64(n)), "tbz x%d, #%d,", r, n)
		inst(asm.I(TBNZ, 8, reg).WithImm(int64(63-n)), "tbnz x%d, #%d,", r, 63-n)
		inst(asm.I(ADR, 8, reg), "adr x%d,", r)
	}
	for n := range 96 {
		var a Assembler
		size := 4 << (n % 3)
		a.Code = make([]byte, 16) // The constant follows at the next multiple of 16.
		a.Emit(asm.I(LDRF, uint8(size), V0+asm.Reg(n/3)).WithMem(a.Constant(make([]byte, size))))
		l.addCode(LDRF, a.Finish("f").Data[16:20], fmt.Sprintf("ldr %c%d, #16", "sdq"[n%3], n/3))
	}
}

// addReaches adds the last distance that each short form reaches, and the first that it does not.
func (l *twins) addReaches() {
	add := func(inst uint32, distance int32, text string, args ...any) {
		code := make([]byte, layout{}.ReachSize(inst, distance))
		layout{}.PutReach(code, inst, distance)
		l.addCode(B, code, fmt.Sprintf(text, args...))
	}
	far := func(distance int32) string {
		return fmt.Sprintf("adr x16, #%d; movz w17, #%d, lsl #16; add x16, x16, w17, sxtw", distance&0xFFFF, uint16(distance>>16))
	}
	for _, c := range []struct {
		inst                 uint32
		limit                int32
		short, opposite, end string
	}{
		{table[TBZ].bits | 3, 1 << 15, "tbz w3, #0,", "tbnz w3, #0,", ""},
		{table[TBNZ].bits | 3, 1 << 15, "tbnz w3, #0,", "tbz w3, #0,", ""},
		{table[CBZ].bits | sf | 3, 1 << 20, "cbz x3,", "cbnz x3,", ""},
		{table[CBNZ].bits | 3, 1 << 20, "cbnz w3,", "cbz w3,", ""},
		{branchOnFlags | uint32(GT), 1 << 20, "b.gt", "b.le", ""},
		{table[ADR].bits | 3, 1 << 20, "adr x3,", "", "mov x3, x16"},
		{loadLiteral | 1<<30 | 3, 1 << 20, "ldr d3,", "", "ldr d3, [x16]"},
		{table[B].bits, 1 << 27, "b", "", "br x16"},
		{table[BL].bits, 1 << 27, "bl", "", "blr x16"},
	} {
		for _, distance := range []int32{-c.limit, c.limit - 4} {
			add(c.inst, distance, "%s #%d", c.short, distance)
		}
		for _, distance := range []int32{-c.limit - 4, c.limit, -1<<27 - 4, 1<<27 + 4} {
			switch {
			case c.opposite == "":
				add(c.inst, distance, "%s; %s", far(distance), c.end)
			case max(distance, -distance) < 1<<27:
				add(c.inst, distance, "%s #8; b #%d", c.opposite, distance-4)
			default:
				add(c.inst, distance, "%s #20; %s; br x16", c.opposite, far(distance-4))
			}
		}
	}
}

// evaluate runs LLVM's reading of a sequence in which sp starts at zero. It returns x3, or
// the address of the access that ends the sequence.
func evaluate(t *testing.T, lines []string) int64 {
	regs := map[string]int64{"p": 0, "sp": 0, "zr": 0} // By name, less the first letter.
	for _, line := range lines {
		words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" ,[]", r) })
		var in []int64
		for _, word := range words[2:] {
			n, known := regs[word[1:]]
			if word[0] == '#' {
				bits, err := strconv.ParseUint(strings.TrimPrefix(word[1:], "-"), 0, 64)
				if n, known = int64(bits), err == nil; word[1] == '-' {
					n = -n
				}
			}
			require.True(t, known || word == "lsl" || word == "uxtx", line)
			in = append(in, n)
		}
		in = append(in, 0, 0, 0)
		to := words[1][1:]
		switch words[0] {
		case "mov":
			regs[to] = in[0]
		case "movk":
			regs[to] = regs[to]&^(0xFFFF<<in[2]) | in[0]<<in[2]
		case "orr":
			regs[to] = in[0] | in[1]
		case "add":
			regs[to] = in[0] + in[1]<<in[3]
		case "sub":
			regs[to] = in[0] - in[1]<<in[3]
		default:
			require.Regexp(t, `^(ld|st)u?r`, line)
			return in[0] + in[1]
		}
		if words[1][0] == 'w' {
			regs[to] = int64(uint32(regs[to]))
		}
	}
	return regs["3"]
}

// What does not fit one instruction takes several, which must add up to it.
func TestLongFormsComputeTheirValues(t *testing.T) {
	var a Assembler
	var insts []asm.Inst
	var wants []int64
	add := func(in asm.Inst, want int64) {
		insts, wants = append(insts, in), append(wants, want)
		a.Emit(in)
		a.Emit(asm.I(RET, 0))
	}
	var edges []int64
	for bit := range 64 {
		for _, near := range []int64{-16, -8, -4, -2, -1, 0, 1, 16} {
			edges = append(edges, 1<<bit+near, -(1<<bit + near))
		}
	}
	for _, n := range edges {
		add(asm.I(ADDI, 8, X3, SP).WithImm(n), n)
		if n != int64(int32(n)) {
			continue
		}
		add(asm.I(ADDI, 4, X3, SP).WithImm(n), n&math.MaxUint32)
		add(asm.I(ADR, 8, X3).WithMem(asm.At(SP, int32(n))), n)
		for size := uint8(1); size <= 16; size *= 2 {
			add(asm.I(map[bool]asm.Opcode{false: STR, true: LDRF}[size == 16], size, X3).WithMem(asm.At(SP, int32(n))), n)
		}
	}
	for halves := range 625 {
		var n int64
		for range 4 {
			n, halves = n<<16|[]int64{0, 0xFFFF, 0x8000, 0x1234, 0x00FF}[halves%5], halves/5
		}
		edges = append(edges, n)
	}
	for _, n := range edges {
		add(asm.I(MOVI, 8, X3).WithImm(n), n)
		add(asm.I(MOVI, 4, X3).WithImm(n), n&math.MaxUint32)
	}
	sequences := strings.Split(strings.Join(llvmmc.ARM64.Disassemble(t, a.Finish("f").Data), ";")+";", ";ret;")
	require.Len(t, sequences, len(insts)+1)
	for i, in := range insts {
		require.Equal(t, wants[i], evaluate(t, strings.Split(sequences[i], ";")), "%+v: %s", in, sequences[i])
	}
}

func TestOperandsThatDoNotFitAreNotTruncated(t *testing.T) {
	pair, single := asm.I(LDP, 8, X0, X1), asm.I(LDR, 8, X0)
	for _, in := range []asm.Inst{
		asm.I(CMPI, 8, X0).WithImm(0x1001), asm.I(CMPI, 8, X0).WithImm(-1 << 24), asm.I(CMPI, 8, X0).WithImm(math.MinInt64),
		asm.I(ANDI, 8, X0, X0).WithImm(5), asm.I(FMOVI, 8, V0), asm.I(CCMPI, 8, X0).WithImm(32 << 4), asm.I(CCMPI, 8, X0).WithImm(-32 << 4),
		pair.WithMem(asm.At(SP, 512)), pair.WithMem(asm.At(SP, -520)), pair.WithMem(asm.At(SP, 4)),
		single.WithMem(asm.At(SP, 256)).WithCond(PreIndex), single.WithMem(asm.At(SP, -257)).WithCond(PostIndex),
		single.WithMem(asm.Mem{Kind: asm.MemBase, Base: SP, Index: X1, Shift: 2}),
		asm.I(DUP, 4, V0, V1).WithImm(4), asm.I(INS, 8, V0, V0, V1).WithImm(LaneMove(0, 2)), asm.I(SHL, 1, V0, V1).WithImm(8), asm.I(USHR, 1, V0, V1),
		asm.I(EXT, 1, V0, V1, V2).WithImm(16), asm.I(SXTL, 1, V0, V1), asm.I(VMOVI, 16, V0).WithImm(0x1234),
	} {
		require.Panics(t, func() { new(Assembler).Emit(in) }, "%+v", in)
	}
}
