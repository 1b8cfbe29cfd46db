package regalloc

import (
	"math"
	"slices"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
)

// A loop is guessed to run loopWeight times.
const (
	loopWeightBits = 3
	loopWeight     = 1 << loopWeightBits
)

// A block is what the allocator knows of an asm.Block.
type block struct {
	id          asm.Block
	rank        int32
	first, last int32 // Positions.
	preds       asm.Span
	loopEnd     int32 // The last rank of the loop that this block heads, or -1.
	loop        int32 // The innermost loop around it; loop 0 is the whole function.
	depth       uint8
	weight      int64 // A guess at how often it runs.
	isCold      bool  // Only an exception leads to it.
	isEarly     bool  // It may return before the function has any need of a frame.

	entry, exit asm.Span // In Allocator.saved.
	code        asm.Span
	inherits    bool // It starts in the state that its only predecessor ends in.
}

func (b *block) isLoopHeader(a *Allocator) bool { return b.loop != 0 && a.loops[b.loop].head == b.rank }

type pred struct {
	rank int32
	edge uint32
}

// A loop is a run of the layout that covers a backward edge. Loops nest, even
// where the flow is irreducible, because runs that overlap are extended.
type loop struct {
	head, end   int32 // Ranks.
	first, last int32 // Positions.
	parent      int32
	hasInner    bool
	hasCall     bool
	// through counts the values that are live all through the loop, and peak the
	// most that are live at once.
	through, peak [asm.NumClasses]int32
	written       asm.RegSet // What its instructions overwrite without naming, other than by calls.
	params        asm.RegSet // Where the parameters of its head are.
}

func (a *Allocator) predsOf(b *block) []pred { return a.preds[b.preds.Start:b.preds.End] }

// findBlocks ranks the blocks and lists the predecessors of each, in order of rank.
func (a *Allocator) findBlocks() {
	f := a.f
	a.blocks, a.rank = ir.Zeroed(a.blocks, len(f.Layout)), ir.Zeroed(a.rank, len(f.Blocks))
	a.hasPads = false
	for rank, id := range f.Layout {
		insts := f.Blocks[id].Insts
		a.hasPads = a.hasPads || f.Insts[insts.End-1].Op == asm.AfterCall
		a.rank[id] = int32(rank)
		a.blocks[rank] = block{id: id, rank: int32(rank), first: int32(insts.Start), last: int32(insts.End - 1), loopEnd: -1}
	}
	for _, e := range f.Edges {
		a.blocks[a.rank[e.To]].preds.End++
	}
	total := uint32(0)
	for i := range a.blocks {
		preds := &a.blocks[i].preds
		*preds, total = asm.Span{Start: total, End: total}, total+preds.End
	}
	a.preds = ir.Zeroed(a.preds, int(total))
	for rank, id := range f.Layout {
		for e := f.Blocks[id].Edges.Start; e < f.Blocks[id].Edges.End; e++ {
			to := &a.blocks[a.rank[f.Edges[e].To]]
			a.preds[to.preds.End] = pred{int32(rank), e}
			to.preds.End++
			if to.rank <= int32(rank) {
				to.loopEnd = int32(rank)
			}
		}
	}
}

// findLoops nests the loops that the backward edges give, and weighs each block by its depth.
func (a *Allocator) findLoops() {
	outermost := a.stack[:0] // The heads after this block that no loop yet holds.
	for rank := len(a.blocks) - 1; rank >= 0; rank-- {
		b := &a.blocks[rank]
		if b.loopEnd < 0 {
			continue
		}
		for n := len(outermost); n > 0 && outermost[n-1] <= b.loopEnd; n-- {
			b.loopEnd = max(b.loopEnd, a.blocks[outermost[n-1]].loopEnd)
			outermost = outermost[:n-1]
		}
		outermost = append(outermost, b.rank)
	}
	a.stack = outermost

	a.loops = append(a.loops[:0], loop{end: int32(len(a.blocks)), last: never})
	current, depth := int32(0), 0
	for rank := range a.blocks {
		b := &a.blocks[rank]
		for ; a.loops[current].end < b.rank; depth-- {
			current = a.loops[current].parent
		}
		if b.loopEnd >= 0 {
			a.loops[current].hasInner = true
			a.loops = append(a.loops, loop{head: b.rank, end: b.loopEnd, first: b.first, last: a.blocks[b.loopEnd].last, parent: current})
			current, depth = int32(len(a.loops)-1), depth+1
		}
		b.loop, b.depth, b.weight = current, uint8(min(depth, math.MaxUint8)), 1<<(loopWeightBits*min(depth, 10))
	}
}

// findCold marks the blocks that only exceptions lead to. Those take microseconds, so what these cost does not count.
func (a *Allocator) findCold() {
	for rank := 1; rank < len(a.blocks); rank++ {
		b := &a.blocks[rank]
		b.isCold = !slices.ContainsFunc(a.predsOf(b), func(p pred) bool { return p.rank < b.rank && !a.isColdEdge(p) })
		if b.isCold {
			b.weight = 0
		}
	}
}

func (a *Allocator) isColdEdge(p pred) bool {
	from := &a.blocks[p.rank]
	return from.isCold || a.f.Insts[from.last].Op == asm.AfterCall && p.edge != a.f.Blocks[from.id].Edges.Start
}

// findEarlyReturns marks the first tests of a function with calls, for as long as one side of each only returns.
func (a *Allocator) findEarlyReturns() {
	const maxTests = 4
	b := &a.blocks[0]
	for range maxTests {
		edges := a.f.Succs(b.id)
		if len(a.calls) == 1 || len(edges) != 2 || b.loop != 0 || a.hasCall(b) {
			return
		}
		exit, rest := &a.blocks[a.rank[edges[0].To]], &a.blocks[a.rank[edges[1].To]]
		if !a.onlyReturns(exit) {
			exit, rest = rest, exit
		}
		if !a.onlyReturns(exit) {
			return
		}
		b.isEarly, b = true, rest
	}
}

func (a *Allocator) hasCall(b *block) bool {
	i, _ := slices.BinarySearch(a.calls, b.first)
	return a.calls[i] <= b.last
}

func (a *Allocator) onlyReturns(b *block) bool {
	if edges := a.f.Succs(b.id); len(edges) == 1 && !a.hasCall(b) {
		b = &a.blocks[a.rank[edges[0].To]]
	}
	return a.f.Insts[b.last].Op == asm.Return && !a.hasCall(b)
}

// measurePressure fills in what each loop needs, counting a value as live from its
// definition to its end.
func (a *Allocator) measurePressure() {
	if len(a.loops) == 1 {
		return
	}
	a.pressure = ir.Zeroed(a.pressure, len(a.f.Insts))
	for i := range a.values[asm.FirstVirtual:] {
		if v := &a.values[int(asm.FirstVirtual)+i]; !v.constant {
			a.pressure[v.def][v.class]++
			a.pressure[v.end][v.class]--
		}
	}
	var live [asm.NumClasses]int32
	for rank := range a.blocks {
		b := &a.blocks[rank]
		l := &a.loops[b.loop]
		if b.isLoopHeader(a) {
			l.through = live
		}
		for _, change := range a.pressure[b.first : b.last+1] {
			for c := range live {
				live[c] += change[c]
				l.peak[c] = max(l.peak[c], live[c])
			}
		}
	}
	for i := len(a.loops) - 1; i > 0; i-- {
		l := &a.loops[i]
		parent := &a.loops[l.parent]
		parent.hasCall, parent.written = parent.hasCall || l.hasCall, parent.written|l.written
		for c := range live {
			parent.peak[c] = max(parent.peak[c], l.peak[c])
		}
	}
}
