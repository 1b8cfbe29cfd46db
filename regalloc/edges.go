package regalloc

import (
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
)

// A move copies between two locations. A location is a physical register, or
// a virtual one that stands for its slot or, as a source, for a constant.
type move struct {
	dst, src asm.Reg
	name     asm.Reg // The value that is stored, where dst is its slot.
	class    asm.Class
	size     uint8
	done     bool
}

// A parallelMove holds one parallel move. For each location, value.count is how many
// moves have yet to read it, and value.writer is one more than the move that writes it.
type parallelMove struct {
	list  []move
	ready [2][]int32 // Moves whose destination no one reads: to memory, then to registers.
	final asm.RegSet // Registers that hold what they should.
}

// Two slots after those of the function's values serve all parallel moves.
const (
	cycleTemporary = iota
	scratchTemporary
	numTemporaries
)

func (a *Allocator) temporary(which int, size uint8) asm.Reg {
	r := asm.FirstVirtual + asm.Reg(len(a.f.Values)+which)
	v := &a.values[r]
	v.slotOwner, v.size, v.slot.end = r, max(v.size, size), never
	return r
}

// resolveEdges makes the moves that each edge needs, where the two blocks disagree on where a value is.
func (a *Allocator) resolveEdges() {
	for reg := range a.regs.held.All() {
		a.release(reg)
	}
	a.edgeCode = ir.Zeroed(a.edgeCode, len(a.f.Edges))
	for rank := range a.blocks {
		to := &a.blocks[rank]
		if to.inherits {
			continue
		}
		for _, p := range a.predsOf(to) {
			start := uint32(len(a.code))
			a.resolve(&a.blocks[p.rank], to, a.f.Edges[p.edge])
			a.edgeCode[p.edge] = asm.Span{Start: start, End: uint32(len(a.code))}
		}
	}
}

// resolve emits the code that turns the state after one block into that before the next.
func (a *Allocator) resolve(from, to *block, edge asm.Edge) {
	a.loc = a.f.Insts[from.last].Loc
	m := &a.moves
	m.list, m.final = m.list[:0], 0
	exit := a.state(from.exit)
	for _, b := range exit {
		a.values[b.value].reg = b.reg
	}

	var stillDirty asm.RegSet // By the register that the value comes from.
	for _, b := range a.state(to.entry) {
		if v := &a.values[b.value]; !v.param || v.defRank != to.rank {
			a.addMove(asm.Reg(b.reg), b.value)
			if b.dirty {
				stillDirty |= asm.Reg(v.reg).Set()
			}
		}
	}
	for _, b := range exit {
		if v := &a.values[b.value]; b.dirty && !stillDirty.Has(asm.Reg(b.reg)) && a.liveIn(v, to.rank) {
			a.addMove(b.value, b.value)
			v.storeGain += min(from.weight, to.weight)
		}
	}
	params := a.f.Params(to.id)
	for i, arg := range a.f.Args(edge) {
		if p := &a.values[params[i]]; p.inMemory {
			p.slot.start, p.slot.end = min(p.slot.start, from.last), max(p.slot.end, from.last)
			a.addMove(params[i], arg)
		} else if p.defReg != 0 {
			a.addMove(asm.Reg(p.defReg), arg)
		}
	}

	for _, b := range exit {
		a.values[b.value].reg = 0
	}
	if len(m.list) > 0 {
		a.sequenceMoves()
	}
}

// addMove asks for the value r in a register, or in the slot of the value dst.
func (a *Allocator) addMove(dst, r asm.Reg) {
	v, m := &a.values[r], &a.moves
	mv := move{dst: dst, src: v.slotOwner, name: dst, class: v.class, size: v.size}
	if v.reg != 0 {
		mv.src = asm.Reg(v.reg)
	}
	if dst.Virtual() {
		mv.dst, mv.size = a.values[dst].slotOwner, a.values[dst].size
	}
	if mv.dst == mv.src {
		m.final |= mv.dst.Set()
		return
	}
	m.list = append(m.list, mv)
	a.values[mv.src].count++
	a.values[mv.dst].writer = int32(len(m.list))
}

// sequenceMoves emits the moves in an order that reads each location before writing it.
func (a *Allocator) sequenceMoves() {
	m := &a.moves
	for i := range m.list {
		a.checkReady(m.list[i].dst)
	}
	a.drain()
	// What is left are cycles.
	for i := range m.list {
		first := &m.list[i]
		if first.done {
			continue
		}
		last := first
		for last.src != first.dst {
			last = &m.list[a.values[last.src].writer-1]
		}
		aside := a.spare(last.class)
		if aside == asm.NoReg {
			aside = a.temporary(cycleTemporary, last.size)
		}
		a.emitMove(&move{dst: aside, src: last.src, name: aside, class: last.class, size: last.size})
		a.values[last.src].count, a.values[aside].count = 0, 1
		last.src = aside
		a.checkReady(first.dst)
		a.drain()
	}
}

func (a *Allocator) checkReady(location asm.Reg) {
	if v := &a.values[location]; v.count == 0 && v.writer != 0 {
		queue := &a.moves.ready[1]
		if location.Virtual() {
			queue = &a.moves.ready[0]
		}
		*queue = append(*queue, v.writer-1)
		v.writer = 0
	}
}

// drain emits the moves that are ready. Stores go first, while registers are spare.
func (a *Allocator) drain() {
	m := &a.moves
	for {
		queue := &m.ready[0]
		if len(*queue) == 0 {
			queue = &m.ready[1]
		}
		n := len(*queue) - 1
		if n < 0 {
			return
		}
		mv := &m.list[(*queue)[n]]
		*queue = (*queue)[:n]
		a.emitMove(mv)
		mv.done = true
		m.final |= mv.dst.Set()
		a.values[mv.src].count--
		a.checkReady(mv.src)
	}
}

// spare returns a register that holds nothing of use at this point of the move, or NoReg.
func (a *Allocator) spare(class asm.Class) asm.Reg {
	for reg := range (a.machine.Allocatable[class] & (a.result.Used | ^a.machine.Preserved) &^ a.moves.final).All() {
		if a.values[reg].count == 0 {
			return reg
		}
	}
	return asm.NoReg
}

func (a *Allocator) emitMove(mv *move) {
	switch {
	case !mv.dst.Virtual() && !mv.src.Virtual():
		a.emitCopy(mv.dst, mv.src, mv.size)
	case !mv.dst.Virtual():
		a.emitLoad(mv.dst, mv.src, mv.size)
	case !mv.src.Virtual():
		a.emitSpill(mv.name, mv.src, mv.size)
	default:
		via, saved, size := a.spare(mv.class), asm.NoReg, a.widest[mv.class]
		if via == asm.NoReg {
			via, saved = a.machine.Allocatable[mv.class].First(), a.temporary(scratchTemporary, size)
			a.emitSpill(saved, via, size)
		}
		a.emitLoad(via, mv.src, mv.size)
		a.emitSpill(mv.name, via, mv.size)
		if saved != asm.NoReg {
			a.emitLoad(via, saved, size)
		}
	}
}
