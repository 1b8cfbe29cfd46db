package regalloc_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/regalloc"
)

// byHand is a function with every kind of constraint, and a right allocation of it
// to machine(6): integers in 1 to 6, of which 5 and 6 are preserved, and vectors from 17.
type byHand struct {
	f                    asm.Func
	result               regalloc.Result
	insts                map[string]int
	loop, backEdge, exit asm.Block
	x, k, otherConstant  asm.Reg
}

func (h *byHand) at(name string) *asm.Inst { return &h.result.Func.Insts[h.insts[name]] }

func slot(offset int32) asm.Mem { return asm.Mem{Kind: asm.MemSpill, Disp: offset} }

func allocateByHand() *byHand {
	h := &byHand{insts: map[string]int{}, result: regalloc.Result{SpillSize: 48, Used: 0b011111}}
	f, out := &h.f, &h.result.Func
	emit := func(name string, in asm.Inst) {
		h.insts[name] = len(out.Insts)
		out.Append(in)
	}
	both := func(name string, in asm.Inst, regs ...asm.Reg) {
		f.Append(in)
		in.Regs = inst(in.Op, regs...).Regs
		emit(name, in)
	}
	integer := func() asm.Reg { return f.NewReg(asm.Int, 8) }
	x, y, sum, e, low, high, quotient, p, q, next := integer(), integer(), integer(), integer(), integer(), integer(), integer(), integer(), integer(), integer()
	wide, pool := f.NewReg(asm.Vector, 32), asm.Mem{Kind: asm.MemPool, Disp: 8}
	h.x, h.k, h.otherConstant = x, f.NewConst(asm.Int, 8, inst(load).WithMem(pool)), f.NewConst(asm.Int, 8, inst(immediate))
	entry, loop, exit := f.NewBlock(), f.NewBlock(p, q), f.NewBlock()
	for range 3 {
		out.NewBlock()
	}
	h.loop, h.exit, h.backEdge = loop, exit, out.NewBlock()
	place := func(b asm.Block) { f.Place(b); out.Place(b) }

	place(entry)
	f.Append(inst(asm.Copy, x, 1), inst(asm.Copy, y, 2), inst(asm.Copy, wide, firstVector))
	emit("spill wide", asm.I(asm.Spill, 32, firstVector).WithMem(slot(0)))
	emit("spill y", inst(asm.Spill, 2).WithMem(slot(32)))
	emit("keep x", inst(asm.Copy, 5, 1))
	both("tied", inst(twoAddress, sum, x, y), 1, 1, 2)
	both("early", inst(early, e, sum, y), 3, 1, 2)
	both("pair", inst(twoResults, low, high, e), 1, 4, 3)
	f.Append(inst(asm.Copy, 1, low), inst(asm.Copy, 2, y))
	both("divide", inst(divide, high), 4)
	f.Append(inst(asm.Copy, quotient, 2), inst(asm.Copy, 1, quotient))
	emit("argument", inst(asm.Copy, 1, 2))
	both("call", inst(call).WithImm(1))
	emit("first p", inst(asm.Reload, 1).WithMem(slot(32)))
	emit("first q", inst(asm.Remat, 2).WithImm(int64(h.k)))
	both("enter", inst(asm.Jump))
	f.AddEdge(entry, loop, y, h.k)
	out.AddEdge(entry, loop)

	place(loop)
	both("commuted", inst(threeAddress, next, q, p), 3, 1, 2)
	both("branch", inst(branch, next), 3)
	f.AddEdge(loop, loop, q, p)
	f.AddEdge(loop, exit)
	out.AddEdge(loop, h.backEdge)
	out.AddEdge(loop, exit)
	out.Place(h.backEdge)
	emit("aside", inst(asm.Copy, 4, 1))
	emit("next p", inst(asm.Copy, 1, 2))
	emit("next q", inst(asm.Copy, 2, 4))
	emit("again", asm.Inst{Op: asm.Jump})
	out.AddEdge(h.backEdge, loop)

	place(exit)
	emit("reload wide", asm.I(asm.Reload, 32, firstVector).WithMem(slot(0)))
	both("use wide", inst(consume, wide), firstVector)
	both("from slot", inst(threeAddress, integer(), x, y), 4, 5)
	both("from pool", inst(twoAddress, integer(), p, h.k), 1, 1)
	both("address", inst(load, integer()).WithMem(asm.At(x, 4)), 4)
	h.at("from slot").Mem, h.at("from pool").Mem, h.at("address").Mem.Base = slot(32), pool, 5
	both("return", inst(ret))
	return h
}

func TestCheckObjectsToEachKindOfFault(t *testing.T) {
	const lost, badSlot = "something else in place of value", "misaligned or outside"
	nothing := inst(asm.Copy, 3, 3)
	good := allocateByHand()
	require.NoError(t, regalloc.Check(machine(6), &good.f, &good.result))
	for _, c := range []struct {
		name, complaint string
		spoil           func(h *byHand)
	}{
		{"wrong input", lost, func(h *byHand) { h.at("branch").Regs[0] = 1 }},
		{"inputs swapped that do not commute", lost, func(h *byHand) { h.at("early").Regs = [4]asm.Reg{3, 2, 1} }},
		{"one commuting input twice", lost, func(h *byHand) { h.at("commuted").Regs[2] = 1 }},
		{"virtual register left", "cannot stand for", func(h *byHand) { h.at("tied").Regs[2] = h.x }},
		{"fixed input not set", lost, func(h *byHand) { *h.at("argument") = nothing }},
		{"fixed input overwritten", lost, func(h *byHand) { h.at("pair").Regs[1], h.at("divide").Regs[0] = 2, 2 }},
		{"fixed result taken from elsewhere", lost, func(h *byHand) { h.at("argument").Regs[1] = 1 }},
		{"result not tied", "tied input", func(h *byHand) { h.at("from pool").Regs[0] = 3 }},
		{"early result on an input", "early", func(h *byHand) { h.at("early").Regs[0], h.at("pair").Regs[2] = 1, 1 }},
		{"two results in one register", "shares its register", func(h *byHand) { h.at("pair").Regs[0] = 4 }},
		{"value kept across a call", lost, func(h *byHand) { *h.at("reload wide") = nothing }},
		{"preserved register moved to, not saved", "caller's register 5", func(h *byHand) { h.result.Used &^= 0b10000 }},
		{"preserved register defined, not saved", "caller's register 6", func(h *byHand) { h.at("address").Regs[0] = 6 }},
		{"result of another class", "another class", func(h *byHand) { h.at("address").Regs[0] = firstVector }},
		{"copy between classes", "another class", func(h *byHand) { h.at("aside").Regs[0] = firstVector }},
		{"input reloaded in another class", "cannot stand for", func(h *byHand) { h.at("reload wide").Regs[0], h.at("use wide").Regs[0] = 3, 3 }},
		{"scratch register as a temporary", "reserved", func(h *byHand) { h.at("aside").Regs[0], h.at("next q").Regs[1] = 7, 7 }},
		{"scratch register as a result", "reserved", func(h *byHand) { h.at("address").Regs[0] = 7 }},
		{"short copy", lost, func(h *byHand) { h.at("keep x").Size = 4 }},
		{"short copy on a back edge", lost, func(h *byHand) { h.at("next q").Size = 4 }},
		{"short spill", lost, func(h *byHand) { h.at("spill wide").Size = 16 }},
		{"short reload", lost, func(h *byHand) { h.at("reload wide").Size = 16 }},
		{"slots overlap", lost, func(h *byHand) {
			h.at("spill y").Mem, h.at("first p").Mem, h.at("from slot").Mem = slot(24), slot(24), slot(24)
		}},
		{"slot never written", lost, func(h *byHand) { h.at("from slot").Mem = slot(40) }},
		{"slot beyond the area", badSlot, func(h *byHand) { h.result.SpillSize = 32 }},
		{"slot misaligned", badSlot, func(h *byHand) { h.at("spill wide").Mem = slot(8) }},
		{"slot among the variables", badSlot, func(h *byHand) { h.at("spill y").Mem.Kind = asm.MemLocal }},
		{"another constant", lost, func(h *byHand) { h.at("first q").Imm = int64(h.otherConstant) }},
		{"variable computed again", "no constant", func(h *byHand) { h.at("first q").Imm = int64(h.x) }},
		{"constant read from elsewhere", "not at that address", func(h *byHand) { h.at("from pool").Mem.Disp = 0 }},
		{"memory where none may be", "cannot stand for", func(h *byHand) { h.at("use wide").Regs[0], h.at("use wide").Mem = 0, slot(0) }},
		{"wrong base", lost, func(h *byHand) { h.at("address").Mem.Base = 2 }},
		{"wrong displacement", "address differs", func(h *byHand) { h.at("address").Mem.Disp++ }},
		{"argument not passed on entry", lost, func(h *byHand) { *h.at("first p") = nothing }},
		{"arguments swapped in sequence", lost, func(h *byHand) { h.at("next q").Regs[1] = 1 }},
		{"arguments not swapped", lost, func(h *byHand) { *h.at("next p"), *h.at("next q") = nothing, nothing }},
		{"temporary on a value that passes through", lost, func(h *byHand) { h.at("aside").Regs[0], h.at("next q").Regs[1] = 5, 5 }},
		{"edge that leads elsewhere", "leads to block", func(h *byHand) { h.result.Func.Succs(h.backEdge)[0].To = h.exit }},
		{"edge with other code", "another instruction", func(h *byHand) { *h.at("again") = inst(call) }},
		{"edge left out of the layout", "code of one edge", func(h *byHand) { h.result.Func.Layout = slices.Delete(h.result.Func.Layout, 2, 3) }},
		{"instruction dropped", "another instruction", func(h *byHand) { *h.at("use wide") = nothing }},
		{"end dropped", "is missing", func(h *byHand) { *h.at("return") = nothing }},
	} {
		h := allocateByHand()
		c.spoil(h)
		require.ErrorContains(t, regalloc.Check(machine(6), &h.f, &h.result), c.complaint, c.name)
	}
}

// A walk runs an allocation along one random path, on numbers that each stand for one
// run of one definition. It is the plainest judge there can be, but of that path alone.
type walk struct {
	m      *asm.Machine
	f      *asm.Func
	values map[asm.Reg]int
	regs   [asm.FirstVirtual]register
	memory map[int32]int
	clock  int
}

type register [8]int

func (w *walk) words(r asm.Reg) (words register) {
	id := w.values[r]
	if w.f.ConstDef(r) != nil {
		id = -int(r)
	}
	for i := range w.f.Value(r).Size / 8 {
		words[i] = len(words)*id + int(i)
	}
	return words
}

func (w *walk) define(reg, r asm.Reg) {
	w.clock++
	w.values[r] = w.clock
	w.regs[reg] = w.words(r)
}

func (w *walk) load(m asm.Mem, size uint8) (words register) {
	for i := range int32(size / 8) {
		words[i] = w.memory[m.Disp+8*i]
	}
	return words
}

func (w *walk) holds(in asm.Inst, reg, r asm.Reg) bool {
	if !r.Virtual() || reg == asm.NoReg && in.Mem.Kind == asm.MemPool {
		return true
	}
	size, have, want := w.f.Value(r).Size, w.regs[reg], w.words(r)
	if reg == asm.NoReg {
		have = w.load(in.Mem, size)
	}
	return slices.Equal(have[:size/8], want[:size/8])
}

func (w *walk) moves(code []asm.Inst) []asm.Inst {
	for ; code[0].Op <= asm.Remat; code = code[1:] {
		switch in := code[0]; in.Op {
		case asm.Copy:
			w.regs[in.Regs[0]] = w.regs[in.Regs[1]]
			clear(w.regs[in.Regs[0]][in.Size/8:])
		case asm.Reload:
			w.regs[in.Regs[0]] = w.load(in.Mem, in.Size)
		case asm.Remat:
			w.regs[in.Regs[0]] = w.words(asm.Reg(in.Imm))
		default:
			for i := range int32(in.Size / 8) {
				w.memory[in.Mem.Disp+8*i] = w.regs[in.Regs[0]][i]
			}
		}
	}
	return code
}

func (w *walk) block(original, code []asm.Inst) bool {
	fixed := map[asm.Reg]asm.Reg{}
	for _, want := range original {
		if want.Op == asm.Copy {
			if fixed[want.Regs[0]] = want.Regs[1]; want.Regs[0].Virtual() {
				delete(fixed, want.Regs[0])
				w.define(want.Regs[1], want.Regs[0])
			}
			continue
		}
		code = w.moves(code)
		got, form := code[0], w.m.Forms[want.Op]
		if form.Traits&asm.Commutes != 0 && (!w.holds(got, got.Regs[1], want.Regs[1]) || !w.holds(got, got.Regs[2], want.Regs[2])) {
			want.Regs[1], want.Regs[2] = want.Regs[2], want.Regs[1]
		}
		ok := w.holds(got, got.Mem.Base, want.Mem.Base) && w.holds(got, got.Mem.Index, want.Mem.Index)
		for i, role := range form.Roles {
			ok = ok && (role&asm.Use == 0 || w.holds(got, got.Regs[i], want.Regs[i]))
		}
		for reg, r := range fixed {
			ok = ok && w.holds(got, reg, r)
		}
		if clear(fixed); !ok {
			return false
		}
		if want.Op == call {
			form.Writes = ^w.m.Preserved
			for reg := range w.m.PartlyPreserved.All() {
				clear(w.regs[reg][1:])
			}
		}
		for reg := range form.Writes.All() {
			w.regs[reg] = register{}
		}
		for i, role := range form.Roles {
			if role&asm.Def != 0 {
				w.define(got.Regs[i], want.Regs[i])
			}
		}
		code = code[1:]
	}
	return true
}

func goesWrong(rng *rand.Rand, m *asm.Machine, f, allocated *asm.Func) bool {
	w := walk{m: m, f: f, values: map[asm.Reg]int{}, memory: map[int32]int{}}
	for b, left := f.Layout[0], 60; w.block(f.Code(b), allocated.Code(b)); left-- {
		if len(f.Succs(b)) == 0 || left == 0 {
			return false
		}
		i := rng.IntN(len(f.Succs(b)))
		edge := f.Succs(b)[i]
		if via := allocated.Succs(b)[i].To; via != edge.To {
			w.moves(allocated.Code(via))
		}
		var args []int
		for _, arg := range f.Args(edge) {
			args = append(args, w.words(arg)[0]/len(register{}))
		}
		for i, param := range f.Params(edge.To) {
			w.values[param] = args[i]
		}
		b = edge.To
	}
	return true
}

// Many changes to a move are harmless, so it takes another judge to say which must be refused.
func TestCheckRefusesWhateverGoesWrongOnSomePath(t *testing.T) {
	m, harmful, harmless := partlyPreserving(4), 0, 0
	for seed := range uint64(1500) {
		rng := rand.New(rand.NewPCG(seed, 1))
		f := randomFunc(seed, 2+int(seed%23), 2, 3, 12)
		result := regalloc.New(m).Allocate(f)
		require.False(t, goesWrong(rng, m, f, &result.Func), "seed %d", seed)
		in := &result.Func.Insts[rng.IntN(len(result.Func.Insts))]
		switch {
		case in.Op > asm.Remat:
			continue
		case in.Mem.Kind == asm.MemSpill && rng.IntN(2) == 0:
			in.Mem.Disp = rng.Int32N(result.SpillSize/int32(in.Size)) * int32(in.Size)
		default:
			in.Regs[0] = (in.Regs[0] - 1) ^ asm.Reg(1+rng.IntN(3)) + 1
		}
		if regalloc.Check(m, f, result) != nil {
			harmful++
			continue
		}
		harmless++
		for range 100 {
			require.False(t, goesWrong(rng, m, f, &result.Func), "seed %d", seed)
		}
	}
	require.Greater(t, harmful, 200)
	require.Greater(t, harmless, 10)
}

// liveThrough returns a function in which n values are live through n diamonds in a
// row, or through n nested loops.
func liveThrough(n int, nested bool) *asm.Func {
	f := &asm.Func{}
	at, live := f.NewBlock(), make([]asm.Reg, n)
	leave := func(next asm.Block, others ...asm.Block) {
		f.Append(inst(branch, live[0]))
		for _, to := range append(others, next) {
			f.AddEdge(at, to)
		}
		at = next
		f.Place(at)
	}
	f.Place(at)
	heads := make([]asm.Block, n)
	for i := range live {
		live[i], heads[i] = f.NewReg(asm.Int, 8), f.NewBlock()
		if f.Append(inst(immediate, live[i])); nested {
			leave(heads[i])
		}
	}
	for i := range slices.Backward(live) {
		if f.Append(inst(commutative, f.NewReg(asm.Int, 8), live[0], live[i])); !nested {
			leave(f.NewBlock(), heads[i])
			f.Append(inst(call))
			leave(heads[i])
		} else {
			leave(f.NewBlock(), heads[i])
		}
	}
	f.Append(inst(ret))
	return f
}

func TestCheckDoesNotKeepEachValueForEachBlock(t *testing.T) {
	for _, nested := range []bool{false, true} {
		bytes := func(n int) float64 {
			m, f := machine(6), liveThrough(n, nested)
			result := regalloc.New(m).Allocate(f)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			require.NoError(t, regalloc.Check(m, f, result))
			runtime.ReadMemStats(&after)
			return float64(after.TotalAlloc - before.TotalAlloc)
		}
		require.Less(t, bytes(5000), 20*bytes(500), "nested: %v", nested)
	}
}

func BenchmarkCheck(b *testing.B) {
	for _, n := range []int{400, 4000, 40000} {
		for i, f := range []*asm.Func{randomFunc(1, n, 9, 2, 10), liveThrough(n, false), liveThrough(n, true)} {
			b.Run(fmt.Sprint([]string{"random", "diamonds", "nested"}[i], "/", n), func(b *testing.B) {
				m := machine(15)
				result := regalloc.New(m).Allocate(f)
				for b.Loop() {
					require.NoError(b, regalloc.Check(m, f, result))
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(result.Func.Insts)), "ns/inst")
			})
		}
	}
}
