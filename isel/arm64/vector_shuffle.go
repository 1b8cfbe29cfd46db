package arm64

import (
	"math/bits"

	"github.com/ksc/ksc/asm"
	a64 "github.com/ksc/ksc/asm/arm64"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/simd"
)

// anything is the pick of a lane that does not matter.
const anything = -1

// picks says where each of count lanes comes from, among those of two registers in a row.
type picks struct {
	count int
	from  [vectorBytes]int
}

func picksOf(op simd.ShuffleOp) picks {
	p := picks{count: len(op.Picks())}
	for i, from := range op.Picks() {
		p.from[i] = int(from)
	}
	return p
}

func (p *picks) size() uint8 { return uint8(vectorBytes / p.count) }

// first returns the first pick that matters, if any does.
func (p *picks) first() int {
	for _, from := range p.from[:p.count] {
		if from != anything {
			return from
		}
	}
	return anything
}

// reads reports whether any lane comes from register 0, or from register 1.
func (p *picks) reads(register int) bool {
	for _, from := range p.from[:p.count] {
		if from != anything && from/p.count == register {
			return true
		}
	}
	return false
}

// run returns where the n lanes from start on come from, if that is an aligned run of n.
func (p *picks) run(start, n int) (number int, ok bool) {
	number = anything
	for i, from := range p.from[start:][:n] {
		if from == anything {
			continue
		}
		if from%n != i || number != anything && number != from/n {
			return 0, false
		}
		number = from / n
	}
	return number, true
}

// widest returns the same shuffle on lanes that are as wide as can be.
func (p picks) widest() picks {
	for p.count > 2 {
		wider := picks{count: p.count / 2}
		for i := range wider.count {
			var ok bool
			if wider.from[i], ok = p.run(2*i, 2); !ok {
				return p
			}
		}
		p = wider
	}
	return p
}

// A permutation is an instruction that moves lanes. Its n is the lane that a DUP
// repeats, the first of an EXT, or how many a REV reverses at a time.
type permutation struct {
	opcode asm.Opcode
	n      int
}

// source returns where lane i of count comes from, among those of the two operands in a row.
func (m permutation) source(i, count int) int {
	switch m.opcode {
	case same:
		return i
	case a64.DUP:
		return m.n
	case a64.EXT:
		return m.n + i
	case a64.ZIP1:
		return i%2*count + i/2
	case a64.ZIP2:
		return i%2*count + i/2 + count/2
	case a64.UZP1:
		return 2 * i
	case a64.UZP2:
		return 2*i + 1
	case a64.TRN1:
		return i%2*count + i&^1
	case a64.TRN2:
		return i%2*count + i&^1 + 1
	}
	return i ^ (m.n - 1)
}

// mismatches returns a bit for each lane that m gets wrong, with registers x and y as its operands.
func (p *picks) mismatches(m permutation, x, y int) (wrong uint16) {
	for i, want := range p.from[:p.count] {
		from := m.source(i, p.count)
		if from < p.count {
			from += x * p.count
		} else {
			from += (y - 1) * p.count
		}
		if want != anything && want != from {
			wrong |= 1 << i
		}
	}
	return wrong
}

// A route makes a shuffle with a permutation of registers x and y, and then an INS for each lane that is wrong.
type route struct {
	permutation
	x, y  int
	wrong uint16
}

func (r route) length() int {
	if r.opcode == same {
		return bits.OnesCount16(r.wrong)
	}
	return 1 + bits.OnesCount16(r.wrong)
}

// bestRoute prefers a permutation to an INS, which overwrites its input.
func (p *picks) bestRoute() route {
	best := route{permutation: permutation{opcode: same}, wrong: 1<<vectorBytes - 1}
	try := func(m permutation, x, y int) {
		r := route{m, x, y, p.mismatches(m, x, y)}
		if r.length() < best.length() || r.length() == best.length() && r.wrong == 0 && best.wrong != 0 {
			best = r
		}
	}
	for x := range 2 {
		if !p.reads(x) {
			continue
		}
		try(permutation{opcode: same}, x, x)
		try(permutation{a64.DUP, p.first() % p.count}, x, x)
		for bytes := 2 * p.size(); bytes <= 8; bytes *= 2 {
			try(permutation{reversals[bytes], int(bytes / p.size())}, x, x)
		}
		for y := range 2 {
			if !p.reads(y) {
				continue
			}
			for _, opcode := range [...]asm.Opcode{a64.ZIP1, a64.ZIP2, a64.UZP1, a64.UZP2, a64.TRN1, a64.TRN2} {
				try(permutation{opcode: opcode}, x, y)
			}
			for first := 1; first < p.count; first++ {
				try(permutation{a64.EXT, first}, x, y)
			}
		}
	}
	return best
}

func (t *target) shuffle(op *ir.Op, _ asm.Opcode) asm.Inst {
	sources, p := [2]*ir.Value{t.Unaliased(op.Operand(0)), t.Unaliased(op.Operand(1))}, picksOf(simd.ShuffleOp{Op: op})
	for i, from := range p.from[:p.count] {
		if from == anything || t.IsUndefined(sources[from/p.count]) {
			p.from[i] = anything
		} else if sources[0] == sources[1] {
			p.from[i] %= p.count
		}
	}
	if p = p.widest(); p.first() == anything {
		return asm.I(a64.VZERO, vectorBytes)
	}
	// A table takes one instruction for each register that it reads, and a constant for each too.
	r, limit := p.bestRoute(), 1
	if p.reads(0) && p.reads(1) {
		limit = 2
	}
	if r.length() > limit {
		return t.lookUp(&p, sources)
	}
	in := t.permute(r.permutation, p.size(), sources[r.x], sources[r.y])
	for i, from := range p.from[:p.count] {
		if r.wrong>>i&1 == 0 {
			continue
		}
		vector := in.Regs[1]
		if in.Op != same {
			vector = t.Fresh(isel.V16, in)
		}
		in = asm.I(a64.INS, p.size(), out, vector, t.Reg(sources[from/p.count])).WithImm(a64.LaneMove(int64(i), int64(from%p.count)))
	}
	return in
}

func (t *target) permute(m permutation, size uint8, x, y *ir.Value) asm.Inst {
	in := asm.I(m.opcode, size, out, t.Reg(x))
	switch m.opcode {
	case same, a64.REV16, a64.REV32, a64.REV64:
		return in
	case a64.DUP:
		return in.WithImm(int64(m.n))
	case a64.EXT:
		in.Imm = int64(m.n) * int64(size)
	case a64.ZIP1:
		if narrow, ok := t.Absorbed(y, simd.FPTruncDef); ok && size == 8 {
			return asm.I(a64.FCVTN2, t.laneSize(narrow.Operand(0)), out, t.Reg(x), t.Reg(narrow.Operand(0)))
		}
	}
	in.Regs[2] = t.Reg(y)
	return in
}

// lookUp takes each register as a table of bytes. One table of both would need two registers in a row.
func (t *target) lookUp(p *picks, sources [2]*ir.Value) asm.Inst {
	const outside = 0xFF
	var in asm.Inst
	for register, source := range sources {
		// TBL gives zeros wherever it finds nothing.
		if !p.reads(register) || t.isFilledWith(source, 0) {
			continue
		}
		var numbers [vectorBytes]byte
		for i := range numbers {
			size := int(p.size())
			if numbers[i] = outside; p.from[i/size] != anything && p.from[i/size]/p.count == register {
				numbers[i] = byte(p.from[i/size]%p.count*size + i%size)
			}
		}
		if constant := t.VectorConst(isel.V16, string(numbers[:])); in.Op == a64.TBL {
			in = asm.I(a64.TBX, 1, out, t.Fresh(isel.V16, in), t.Reg(source), constant)
		} else {
			in = asm.I(a64.TBL, 1, out, t.Reg(source), constant)
		}
	}
	if in.Size == 0 {
		return asm.I(a64.VZERO, vectorBytes)
	}
	return in
}

// lowHalf returns the vector, and the half of it, that is the low half of v.
func (t *target) lowHalf(v *ir.Value) (*ir.Value, asm.Cond) {
	if op, ok := t.producer(v, simd.ShuffleDef); ok && t.InSameBlock(op.Result()) {
		p := picksOf(simd.ShuffleOp{Op: op})
		if half, ok := p.run(0, p.count/2); ok && half != anything {
			return op.Operand(half / 2), [...]asm.Cond{a64.Low, a64.High}[half%2]
		}
	}
	return v, a64.Low
}
