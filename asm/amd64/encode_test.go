package amd64

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/arch/x86/x86asm"

	"github.com/ksc/ksc/asm"
)

// operandKinds states, apart from the table, what each operand is: r is an integer
// of the instruction's size; b, w, d and q have their own; x is a vector register.
func operandKinds(op asm.Opcode) string {
	switch op {
	case MOVZXB, MOVSXB:
		return "rb"
	case MOVZXW, MOVSXW:
		return "rw"
	case MOVSXD:
		return "rd"
	case SETCC:
		return "b"
	case PUSH, POP, CALLM, JMPM:
		return "q"
	case MOVDTOX:
		return "xr"
	case MOVDTOR, CVTTSS2SI, CVTTSD2SI:
		return "rx"
	case CVTSI2SS, CVTSI2SD:
		return "xxr"
	}
	if op >= MOVS {
		return "xxxx"
	}
	return "rrr"
}

func decodedReg(r asm.Reg, kind byte, size uint8) x86asm.Reg {
	n := x86asm.Reg(number(r))
	switch {
	case kind == 'x' && size == 32:
		return x86asm.Y0 + n
	case kind == 'x':
		return x86asm.X0 + n
	case kind != 'r':
		size = 1 << strings.IndexByte("bwdq", kind)
	}
	if size == 1 && n >= 4 {
		return x86asm.SPB + n - 4
	}
	return map[uint8]x86asm.Reg{1: x86asm.AL, 2: x86asm.AX, 4: x86asm.EAX, 8: x86asm.RAX}[size] + n
}

func decodedMem(m asm.Mem) x86asm.Mem {
	want := x86asm.Mem{Disp: int64(m.Disp)}
	if m.Base != asm.NoReg {
		want.Base = decodedReg(m.Base, 'q', 8)
	}
	if m.Index != asm.NoReg {
		want.Index, want.Scale = decodedReg(m.Index, 'q', 8), 1<<m.Shift
	}
	return want
}

func sizesOf(op asm.Opcode, vex bool) []uint8 {
	switch f := table[op].flags; {
	case op == MOVSXD:
		return []uint8{8}
	case f&narrow != 0:
		return []uint8{1, 2, 4, 8}
	case f&packed != 0 && vex:
		return []uint8{16, 32}
	case f&packed != 0:
		return []uint8{16}
	}
	return []uint8{4, 8}
}

func mnemonic(in asm.Inst, vex bool) string {
	r := rowOf(in.Op)
	name := r.name
	switch {
	case r.flags&scalar != 0, FMADD213S <= in.Op && in.Op <= FMSUB231S:
		name += map[uint8]string{4: "s", 8: "d"}[in.Size]
	case r.flags&plusCond != 0:
		name += strings.Fields("o no b ae e ne be a s ns p np l ge le g")[in.Cond]
	case in.Op >= MOVS && r.flags&wide != 0 && in.Size == 8 && !strings.HasPrefix(name, "cvt"):
		name = strings.TrimSuffix(name, "d") + "q"
	}
	if in.Op >= MOVS && r.usesVEX(vex) {
		name = "v" + name
	}
	return strings.ToUpper(name)
}

// checkDecodes requires that x86asm reads back the instruction that was meant.
func checkDecodes(t *testing.T, a *Assembler, in asm.Inst) {
	r := &table[in.Op]
	sh := shapes[r.shape]
	isTied := sh.roles[0]&asm.Tied != 0 && (!r.usesVEX(a.VEX) || r.shape == fused)
	a.Emit(in)
	sym := a.Finish("f")
	code := sym.Data[:sym.CodeSize]
	got, err := decode(code)

	var want []x86asm.Arg
	for i, reg := range in.Regs {
		switch {
		case i == 1 && isTied:
		case reg != asm.NoReg:
			want = append(want, decodedReg(reg, operandKinds(in.Op)[i], in.Size))
		case i == int(sh.rm) && in.Mem.Kind == asm.MemLabel:
			want = append(want, x86asm.Mem{Base: x86asm.RIP, Disp: int64(-len(code))})
		case i == int(sh.rm):
			want = append(want, decodedMem(in.Mem))
		}
	}
	switch {
	case in.Op == INT3:
		want = append(want, x86asm.Imm(3))
	case r.shape == store, r.shape == exchange, in.Op == TEST:
		slices.Reverse(want)
	case r.shape == zeroing && a.VEX:
		want = append(want, want[0], want[0])
	case r.shape == zeroing:
		want = append(want, want[0])
	case r.reads == rcx:
		want = append(want, x86asm.CL)
	case r.flags&relative != 0:
		want = append(want, x86asm.Rel(-len(code)))
	case r.flags&immSized != 0 && in.Size == 1:
		want = append(want, x86asm.Imm(uint8(in.Imm)))
	case r.flags&(imm8|imm16|immSized) != 0:
		want = append(want, x86asm.Imm(in.Imm))
	}
	if in.Op == MOVI && in.Imm >= 0 && in.Imm <= math.MaxUint32 {
		want[0], want[1] = decodedReg(in.Regs[0], 'd', 4), x86asm.Imm(int32(in.Imm))
	}

	var args []x86asm.Arg
	for _, arg := range got.Args {
		if m, ok := arg.(x86asm.Mem); ok && m.Index == 0 {
			m.Scale = 0
			arg = m
		}
		if arg != nil {
			args = append(args, arg)
		}
	}
	name := strings.TrimSuffix(got.Op.String(), "_XMM")
	if err != nil || got.Len != len(code) || name != mnemonic(in, a.VEX) || !slices.Equal(args, want) {
		t.Fatalf("% x is %v %v (%v); meant %s %v", code, name, args, err, mnemonic(in, a.VEX), want)
	}
}

func addresses() []asm.Mem {
	var all []asm.Mem
	disps := []int32{0, 1, -1, -128, 127, 128, -129, math.MinInt32, math.MaxInt32}
	for base := asm.NoReg; base <= R15; base++ {
		for _, disp := range disps {
			all = append(all, asm.At(base, disp))
		}
		for index := RAX; index <= R15; index++ {
			if n := len(all); index != RSP {
				all = append(all, asm.Mem{Kind: asm.MemBase, Base: base, Index: index, Shift: uint8(n % 4), Disp: disps[n/4%7]})
			}
		}
	}
	return all
}

func immediates(op asm.Opcode, size uint8) []int64 {
	all, limit := []int64{0, 1, 127}, int64(1)<<(8*min(max(size, 1), 4)-1)
	switch f := table[op].flags; {
	case op == MOVI && size == 8:
		return append(all, -1, limit-1, limit, -limit, -limit-1, 1<<32-1, 1<<32, math.MaxInt64, math.MinInt64)
	case f&immSized != 0:
		return append(all, -1, -128, limit-1, -limit, min(128, limit-1), max(-129, -limit))
	case f&imm16 != 0:
		return append(all, 256, 1<<15, 1<<16-1)
	case f&imm8 != 0:
		return append(all, 7, 63, 128, 255)
	}
	return all[:1]
}

func eachForm(visit func(op asm.Opcode, size uint8, vex bool)) {
	for op := asm.FirstOpcode; op < firstVector; op++ {
		for _, vex := range []bool{false, true} {
			for _, size := range sizesOf(op, vex) {
				if !vex || table[op].flags&(sse|vexOnly) != 0 {
					visit(op, size, vex)
				}
			}
		}
	}
}

// instances yields a form with every pair of registers in its first operand and each other one,
// with every address, and with each immediate and condition beside a register, memory and a label.
func instances(op asm.Opcode, size uint8, vex bool) iter.Seq[asm.Inst] {
	sh, imms := shapes[table[op].shape], immediates(op, size)
	return func(yield func(asm.Inst) bool) {
		count, more := 0, true
		emit := func(first, others int, mem asm.Mem) {
			in := I(op, size).WithImm(imms[count%len(imms)]).WithCond(asm.Cond((count + count/16) % 16)).WithMem(mem)
			for i, role := range sh.roles {
				if role == 0 || i == int(sh.rm) && mem.Kind != asm.NoMem {
					continue
				}
				in.Regs[i] = RAX + asm.Reg((first+min(i, 1)*(others+5*i))%16)
				if operandKinds(op)[i] == 'x' {
					in.Regs[i] += X0 - RAX
				}
			}
			if sh.roles[0]&asm.Tied != 0 && (!table[op].usesVEX(vex) || table[op].shape == fused) {
				in.Regs[1] = in.Regs[0]
			}
			count, more = count+1, more && yield(in)
		}
		inRegister := sh.rm != absent && sh.roles[sh.rm] != 0
		for n := 0; inRegister && n < 256; n++ {
			emit(n/16, n%16, asm.Mem{})
		}
		if !inRegister || sh.roles[sh.rm]&asm.MayBeMemory != 0 {
			for range imms {
				emit(count, 0, asm.Label(0).Mem())
			}
			for n, mem := range addresses() {
				if sh.rm != absent {
					emit(n, n/16, mem)
				}
			}
		}
	}
}

func TestEveryFormDecodes(t *testing.T) {
	eachForm(func(op asm.Opcode, size uint8, vex bool) {
		a := Assembler{VEX: vex}
		for in := range instances(op, size, vex) {
			a.Bind(a.NewLabel())
			checkDecodes(t, &a, in)
		}
	})
}

func TestBranchesReachTheirLabels(t *testing.T) {
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 0))
		var a Assembler
		const blocks = 120
		for range blocks {
			a.NewLabel()
		}
		var meant []int
		for b := range blocks {
			if b%16 == 5 {
				a.Align(16)
			}
			a.Bind(asm.Label(b))
			a.Emit(I(MOVI, 4, RAX).WithImm(int64(b)))
			meant = append(meant, min(max(b+rng.IntN(41)-20, 0), blocks-1))
			a.Branch(asm.Cond(rng.IntN(17)), asm.Label(meant[b]))
		}
		code := a.Finish("f").Data
		var starts, targets []int
		for at := 0; at < len(code); {
			inst, err := decode(code[at:])
			require.NoError(t, err)
			if inst.Op == x86asm.MOV {
				starts = append(starts, at)
			}
			at += inst.Len
			if d, ok := inst.Args[0].(x86asm.Rel); ok {
				targets = append(targets, at+int(d))
				require.True(t, inst.Len == 2 || d < -100 || d > 100, "a near branch is long")
			}
		}
		for b, to := range meant {
			require.Equal(t, starts[to], targets[b])
			require.True(t, b%16 != 5 || starts[b]%16 == 0)
		}
	}
}

func TestDisassemble(t *testing.T) {
	a := Assembler{VEX: true}
	start, loop := a.NewLabel(), a.NewLabel()
	a.Bind(start)
	a.Emit(I(MOV, 8, RAX).WithMem(a.GOT(asm.Ref{Name: "stdout"})))
	a.Emit(I(STOREI, 4).WithMem(a.Symbol(asm.Ref{Name: "count"})).WithImm(7))
	a.Bind(loop)
	a.Emit(I(ADDS, 8, X0, X1).WithMem(a.Constant([]byte{0, 0, 0, 0, 0, 0, 0xF8, 0x3F})))
	a.Branch(Below, loop)
	a.Emit(I(CALL, 0).WithMem(start.Mem()))
	a.Emit(I(JMP, 0).WithMem(a.Symbol(asm.Ref{Name: "sin"})))
	require.Equal(t, `f:
    mov rax, qword ptr [stdout@GOT]
    mov dword ptr [count], 0x7
.L1:
    vaddsd xmm0, xmm1, qword ptr [=1.5]
    jb .L1
    call f
    jmp sin
`, Disassemble(a.Finish("f")).String())

	require.Equal(t, "d:\n    .ascii \"hi\\n\"\n    .quad f+4\n    .zero 2\n", Disassemble(&asm.Symbol{
		Name: "d", Kind: asm.ReadOnly, Data: append([]byte("hi\n"), make([]byte, 10)...),
		Relocs: []asm.Reloc{{Offset: 3, Kind: asm.Abs64, Addend: 4, Target: asm.Ref{Name: "f"}}},
	}).String())
}
