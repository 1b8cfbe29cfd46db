package regalloc_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/regalloc"
)

// An imaginary target, with every kind of constraint.
const (
	immediate = asm.FirstOpcode + iota
	load
	threeAddress
	twoAddress
	commutative
	early
	twoResults
	divide
	shift
	consume
	call
	branch
	ret
	numOpcodes
)

const firstVector, firstMask = 17, 33

func machine(regsPerClass int) *asm.Machine {
	const use, def, mem = asm.Use, asm.Def, asm.Use | asm.MayBeMemory
	forms := [numOpcodes]asm.Form{
		immediate:    {Roles: [4]asm.Role{def}},
		load:         {Roles: [4]asm.Role{def}, Traits: asm.Loads},
		threeAddress: {Roles: [4]asm.Role{def, use, mem}, Traits: asm.Commutes},
		twoAddress:   {Roles: [4]asm.Role{def | asm.Tied, use, mem}},
		commutative:  {Roles: [4]asm.Role{def | asm.Tied, use, mem}, Traits: asm.Commutes},
		early:        {Roles: [4]asm.Role{def | asm.Early, use, use}},
		twoResults:   {Roles: [4]asm.Role{def, def, use}},
		divide:       {Roles: [4]asm.Role{mem}, Reads: 0b11, Writes: 0b11},
		shift:        {Roles: [4]asm.Role{def | asm.Tied, use}, Reads: 0b10},
		consume:      {Roles: [4]asm.Role{use}},
		call:         {Traits: asm.Calls | asm.ReadsImm},
		branch:       {Roles: [4]asm.Role{use}},
		ret:          {Traits: asm.ReadsImm},
	}
	bank := asm.RegSet(1)<<regsPerClass - 1
	return &asm.Machine{
		Forms:       forms[:],
		Allocatable: [asm.NumClasses]asm.RegSet{bank, bank << (firstVector - 1), 0b1111 << (firstMask - 1)},
		Preserved:   bank &^ (bank >> (regsPerClass / 3)),
	}
}

// partlyPreserving is machine, but calls keep the low bytes of some vector registers.
func partlyPreserving(regsPerClass int) *asm.Machine {
	m := machine(regsPerClass)
	m.PartlyPreserved = m.Preserved << (firstVector - 1)
	m.Preserved |= m.PartlyPreserved
	return m
}

func inst(op asm.Opcode, regs ...asm.Reg) asm.Inst {
	in := asm.Inst{Op: op, Size: 8}
	copy(in.Regs[:], regs)
	return in
}

// The kinds of the generator's values. Within a class, they widen.
var kinds = [...]asm.Value{
	{Class: asm.Int, Size: 8}, {Class: asm.Vector, Size: 8}, {Class: asm.Vector, Size: 16},
	{Class: asm.Vector, Size: 32}, {Class: asm.Vector, Size: 64}, {Class: asm.Mask, Size: 8},
}

type scope [len(kinds)][]asm.Reg

type generator struct {
	*rand.Rand
	f       asm.Func
	visible scope
	reach   int // How far back operands come from.
}

// old returns a value of a kind, or now and then a wider one whose low bytes stand for it.
func (g *generator) old(kind int) asm.Reg {
	for kind+1 < len(kinds) && kinds[kind+1].Class == kinds[kind].Class && g.IntN(4) == 0 {
		kind++
	}
	all := g.visible[kind]
	return all[len(all)-1-g.IntN(min(len(all), 1+g.IntN(g.reach)))]
}

func (g *generator) fresh(kind int) asm.Reg {
	r := g.f.NewReg(kinds[kind].Class, kinds[kind].Size)
	g.visible[kind] = append(g.visible[kind], r)
	return r
}

func (g *generator) instruction() {
	f, kind := &g.f, g.IntN(len(kinds))
	x, y, i, j := g.old(kind), g.old(kind), g.old(0), g.old(0)
	switch op := immediate + asm.Opcode(g.IntN(int(call-immediate)+1)); op {
	case immediate:
		def := inst(immediate + asm.Opcode(g.IntN(2))).WithMem(asm.Mem{Kind: asm.MemPool, Disp: g.Int32()})
		g.visible[kind] = append(g.visible[kind], f.NewConst(kinds[kind].Class, kinds[kind].Size, def))
	case load:
		f.Append(inst(op, g.fresh(kind)).WithMem(asm.Mem{Kind: asm.MemBase, Base: i, Index: j}))
	case twoResults:
		f.Append(inst(op, g.fresh(kind), g.fresh(0), x))
	case divide:
		f.Append(inst(asm.Copy, 1, i), inst(asm.Copy, 2, j), inst(op, g.old(0)), inst(asm.Copy, g.fresh(0), asm.Reg(1+g.IntN(2))))
	case shift:
		f.Append(inst(asm.Copy, 2, i), inst(op, g.fresh(0), j))
	case consume:
		f.Append(inst(op, x))
	case call:
		if g.IntN(3) == 0 {
			f.Append(inst(asm.Copy, 2, i), inst(asm.Copy, 1, j), inst(asm.Copy, firstVector, g.old(1)),
				inst(op).WithImm(0b11|1<<(firstVector-1)), inst(asm.Copy, g.fresh(1), firstVector))
		}
	default:
		in := inst(op, g.fresh(kind), x, y)
		in.Size = 8 << g.IntN(4)
		f.Append(in)
	}
}

// randomFunc returns a function whose edges go anywhere within a window, so that
// its flow is often irreducible.
func randomFunc(seed uint64, blocks, instsPerBlock, maxParams, reach int) *asm.Func {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 0)), reach: reach}
	succs, preds := make([][]int, blocks), make([][]int, blocks)
	window := 2 + g.IntN(12)
	for b := range blocks - 1 {
		succs[b] = []int{b + 1}
		for range g.IntN(5) / 2 {
			succs[b] = append(succs[b], min(max(b+g.IntN(3*window)-window, 1), blocks-1))
		}
		if b > 0 && slices.Contains(succs[b-1], b+1) && g.IntN(2) == 0 {
			succs[b] = succs[b][1:]
		}
		for _, s := range succs[b] {
			preds[s] = append(preds[s], b)
		}
	}
	idom := dominators(preds)

	paramKinds := make([][]int, blocks)
	for b := range blocks {
		var params []asm.Reg
		for range min(b, 1) * g.IntN(maxParams+1) {
			kind := g.IntN(len(kinds))
			paramKinds[b], params = append(paramKinds[b], kind), append(params, g.fresh(kind))
		}
		g.f.NewBlock(params...)
	}
	scopes := make([]scope, blocks)
	for b := range blocks {
		id := asm.Block(b)
		g.f.Place(id)
		for kind, all := range scopes[idom[b]] {
			g.visible[kind] = slices.Clone(all[max(0, len(all)-reach):])
		}
		if b == 0 {
			g.f.Append(inst(asm.Copy, g.fresh(0), 2), inst(asm.Copy, g.fresh(1), firstVector))
			for kind := 2; kind < len(kinds); kind++ {
				g.f.Append(inst(immediate, g.fresh(kind)))
			}
		}
		for i, kind := range paramKinds[b] {
			g.visible[kind] = append(g.visible[kind], g.f.Params(id)[i])
		}
		for range g.IntN(2 * instsPerBlock) {
			g.instruction()
		}
		switch len(succs[b]) {
		case 0:
			g.f.Append(inst(asm.Copy, 1, g.old(0)), inst(ret).WithImm(1))
		case 1:
			g.f.Append(inst(asm.Jump))
		default:
			g.f.Append(inst(branch, g.old(0)))
		}
		for _, s := range succs[b] {
			var args []asm.Reg
			for _, kind := range paramKinds[s] {
				args = append(args, g.old(kind))
			}
			g.f.AddEdge(id, asm.Block(s), args...)
		}
		scopes[b] = g.visible
	}
	return &g.f
}

// dominators returns the immediate dominators of blocks that each have an earlier predecessor.
func dominators(preds [][]int) []int {
	idom := make([]int, len(preds))
	for b := 1; b < len(preds); b++ {
		idom[b] = preds[b][0]
	}
	for changed := true; changed; {
		changed = false
		for b := 1; b < len(preds); b++ {
			for _, p := range preds[b] {
				for p != idom[b] {
					if p > idom[b] {
						p = idom[p]
					} else {
						idom[b], changed = idom[idom[b]], true
					}
				}
			}
		}
	}
	return idom
}

// withPads makes each branch of two edges a call that may throw. Its edges lead to new blocks, which take
// what the call leaves in a register, and go on as the branch did.
func withPads(old *asm.Func) *asm.Func {
	f := &asm.Func{Values: slices.Clone(old.Values), Consts: old.Consts}
	for b := range old.Blocks {
		f.NewBlock(old.Params(asm.Block(b))...)
	}
	for _, b := range old.Layout {
		f.Place(b)
		code, edges := old.Code(b), old.Succs(b)
		if len(edges) != 2 {
			f.Append(code...)
			for _, e := range edges {
				f.AddEdge(b, e.To, old.Args(e)...)
			}
			continue
		}
		f.Append(code[:len(code)-1]...)
		f.Append(inst(asm.Copy, 1, code[len(code)-1].Regs[0]), inst(call).WithImm(1), inst(asm.AfterCall))
		after := [...]asm.Block{f.NewBlock(), f.NewBlock()}
		f.AddEdge(b, after[0])
		f.AddEdge(b, after[1])
		for i, e := range edges {
			x, y := f.NewReg(asm.Int, 8), f.NewReg(asm.Int, 8)
			f.Place(after[i])
			f.Append(inst(asm.Copy, x, 1), inst(asm.Copy, y, 2), inst(consume, y), inst(consume, x), inst(asm.Jump))
			f.AddEdge(after[i], e.To, old.Args(e)...)
		}
	}
	return f
}

func TestNoCodeMayFollowACallThatThrows(t *testing.T) {
	m, f := machine(6), withPads(randomFunc(3, 12, 4, 2, 10))
	result := regalloc.New(m).Allocate(f)
	require.NoError(t, regalloc.Check(m, f, result))
	out := &result.Func
	b := out.Layout[slices.IndexFunc(out.Layout, func(b asm.Block) bool { return out.Insts[out.Blocks[b].Insts.End-1].Op == asm.AfterCall })]
	pad, via := out.Succs(b)[1].To, out.NewBlock()
	require.True(t, out.Blocks[pad].Cold)
	out.Place(via)
	out.Append(inst(asm.Jump))
	out.AddEdge(via, pad)
	out.Succs(b)[1].To = via
	require.ErrorContains(t, regalloc.Check(m, f, result), "edge 1, from a call, has code")
}

func TestRandomFunctions(t *testing.T) {
	for i, m := range []*asm.Machine{machine(4), partlyPreserving(4), partlyPreserving(6), machine(15), partlyPreserving(15)} {
		a := regalloc.New(m)
		for seed := range uint64(400) {
			blocks := 1 + int(seed%17)
			if seed%23 == 0 {
				blocks = 70 + int(seed)
			}
			f := randomFunc(seed, blocks, 1+int(seed%7), []int{0, 2, 5, 30}[seed%4], []int{3, 10, 60}[seed%3])
			if seed%5 == 0 {
				f = withPads(f)
			}
			for _, a.ByBlock = range []bool{false, true} {
				require.NoError(t, regalloc.Check(m, f, a.Allocate(f)), "seed %d, machine %d, by block %v", seed, i, a.ByBlock)
			}
		}
	}
}

// loopFunc returns a loop that updates two values with a constant and an input, while
// idle others wait for it to end. A call follows the loop.
func loopFunc(idle int) (f *asm.Func, body asm.Block) {
	f = &asm.Func{}
	reg := func() asm.Reg { return f.NewReg(asm.Vector, 8) }
	input, x, y, product, nextX, nextY := reg(), reg(), reg(), reg(), reg(), reg()
	k := f.NewConst(asm.Vector, 8, inst(load).WithMem(asm.Mem{Kind: asm.MemPool}))
	entry, body, exit := f.NewBlock(), f.NewBlock(x, y), f.NewBlock()
	f.Place(entry)
	f.Append(inst(asm.Copy, input, firstVector))
	waiting := []asm.Reg{nextX, nextY}
	for range idle {
		waiting = append(waiting, reg())
		f.Append(inst(immediate, waiting[len(waiting)-1]))
	}
	f.Append(inst(asm.Jump))
	f.AddEdge(entry, body, k, k)
	f.Place(body)
	f.Append(inst(commutative, product, k, x), inst(twoAddress, nextX, product, input), inst(commutative, nextY, nextX, y), inst(branch, nextY))
	f.AddEdge(body, body, nextX, nextY)
	f.AddEdge(body, exit)
	f.Place(exit)
	f.Append(inst(call))
	for _, r := range waiting {
		f.Append(inst(consume, r))
	}
	f.Append(inst(ret))
	return f, body
}

func TestLoopHasNoMovesOrMemory(t *testing.T) {
	for _, idle := range []int{0, 40} {
		m := machine(6)
		f, body := loopFunc(idle)
		result := regalloc.New(m).Allocate(f)
		require.NoError(t, regalloc.Check(m, f, result))
		require.Len(t, result.Func.Code(body), len(f.Code(body)))
		require.Equal(t, body, result.Func.Succs(body)[0].To)
		for _, in := range result.Func.Code(body) {
			require.Equal(t, asm.NoMem, in.Mem.Kind)
		}
	}
}

func TestSlotsAreReused(t *testing.T) {
	f := &asm.Func{}
	f.Place(f.NewBlock())
	for range 100 {
		r := f.NewReg(asm.Vector, 8)
		f.Append(inst(immediate, r), inst(call), inst(consume, r))
	}
	f.Append(inst(ret))
	require.EqualValues(t, 8, regalloc.New(machine(6)).Allocate(f).SpillSize)
}

func TestOnlyScalarsStayInPartlyPreservedRegisters(t *testing.T) {
	f, m := &asm.Func{}, partlyPreserving(6)
	f.Place(f.NewBlock())
	scalar, vector := f.NewReg(asm.Vector, 8), f.NewReg(asm.Vector, 16)
	f.Append(inst(immediate, vector), inst(immediate, scalar), inst(call), inst(consume, scalar), inst(consume, vector), inst(ret))
	result := regalloc.New(m).Allocate(f)
	require.NoError(t, regalloc.Check(m, f, result))
	require.EqualValues(t, 16, result.SpillSize)

	trusting := *m
	trusting.PartlyPreserved = 0
	require.ErrorContains(t, regalloc.Check(m, f, regalloc.New(&trusting).Allocate(f)), "something else in place of value")
}

func BenchmarkAllocate(b *testing.B) {
	run := func(name string, f *asm.Func) {
		b.Run(fmt.Sprint(name, "/", len(f.Insts)), func(b *testing.B) {
			a := regalloc.New(machine(15))
			for b.Loop() {
				a.Allocate(f)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(f.Insts)), "ns/inst")
		})
	}
	for _, blocks := range []int{10, 400, 4000, 40000} {
		run("blocks", randomFunc(1, blocks, 9, 2, 10))
	}
	for _, idle := range []int{2000, 20000} {
		f, _ := loopFunc(idle)
		run("live", f)
	}
}
