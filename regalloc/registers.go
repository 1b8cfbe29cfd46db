package regalloc

import "github.com/ksc/ksc/asm"

// registers is the state of the register file. A live value that is in no
// register, or in one that is not dirty, is in its slot or is a constant.
type registers struct {
	holder [asm.FirstVirtual]asm.Reg
	held   asm.RegSet
	dirty  asm.RegSet
	pinned asm.RegSet // Set for an instruction that has yet to read them.
}

// A binding is one register of a saved state.
type binding struct {
	value asm.Reg
	reg   uint8
	dirty bool
}

func (a *Allocator) bind(r, reg asm.Reg, dirty bool) {
	a.values[r].reg, a.regs.holder[reg] = uint8(reg), r
	a.regs.held |= reg.Set()
	a.result.Used |= reg.Set()
	if dirty {
		a.regs.dirty |= reg.Set()
	}
}

// release forgets what reg holds.
func (a *Allocator) release(reg asm.Reg) {
	a.values[a.regs.holder[reg]].reg, a.regs.holder[reg] = 0, asm.NoReg
	a.regs.held &^= reg.Set()
	a.regs.dirty &^= reg.Set()
}

func (a *Allocator) holder(reg asm.Reg) *value { return &a.values[a.regs.holder[reg]] }

func (a *Allocator) free(class asm.Class) asm.RegSet {
	return a.machine.Allocatable[class] &^ (a.regs.held | a.regs.pinned)
}

func (a *Allocator) save() asm.Span {
	start := uint32(len(a.saved))
	for reg := range a.regs.held.All() {
		a.saved = append(a.saved, binding{a.regs.holder[reg], uint8(reg), a.regs.dirty.Has(reg)})
	}
	return asm.Span{Start: start, End: uint32(len(a.saved))}
}

func (a *Allocator) state(s asm.Span) []binding { return a.saved[s.Start:s.End] }

func (a *Allocator) emitCopy(dst, src asm.Reg, size uint8) {
	a.code = append(a.code, asm.Inst{Op: asm.Copy, Size: size, Regs: [4]asm.Reg{dst, src}, Loc: a.loc})
}

func (a *Allocator) emitSpill(r, src asm.Reg, size uint8) {
	a.code = append(a.code, asm.Inst{Op: asm.Spill, Size: size, Regs: [4]asm.Reg{src}, Mem: a.slotOf(r), Loc: a.loc})
}

// emitLoad sets dst to r, which is a constant or in its slot.
func (a *Allocator) emitLoad(dst, r asm.Reg, size uint8) {
	in := asm.Inst{Op: asm.Remat, Size: size, Regs: [4]asm.Reg{dst}, Imm: int64(r), Loc: a.loc}
	if !a.values[r].constant {
		in.Op, in.Imm, in.Mem = asm.Reload, 0, a.slotOf(r)
	}
	a.code = append(a.code, in)
}

// evict empties reg, and leaves its value in memory.
func (a *Allocator) evict(reg asm.Reg) {
	if v := a.holder(reg); a.regs.dirty.Has(reg) {
		a.emitSpill(a.regs.holder[reg], reg, v.size)
		v.storeGain += a.block.weight
	}
	a.release(reg)
}

// vacate empties reg, and keeps its value in a register outside avoid if it can.
func (a *Allocator) vacate(reg asm.Reg, avoid asm.RegSet) {
	v := a.holder(reg)
	free := a.free(v.class) &^ avoid
	if a.callComesFirst(v) {
		free &= a.preserved(v)
	}
	if free == 0 || v.constant {
		a.evict(reg)
		return
	}
	a.move(reg, a.chooseFreeReg(v, a.hint(v), free))
}

// move takes a value from its register to an empty one.
func (a *Allocator) move(from, to asm.Reg) {
	r, dirty := a.regs.holder[from], a.regs.dirty.Has(from)
	a.emitCopy(to, from, a.values[r].size)
	a.release(from)
	a.bind(r, to, dirty)
}

// preserved returns the registers in which v would survive a call.
func (a *Allocator) preserved(v *value) asm.RegSet {
	if v.size > asm.PreservedPart {
		return a.machine.Preserved &^ a.machine.PartlyPreserved
	}
	return a.machine.Preserved
}

// survives reports whether what reg holds would survive a call.
func (a *Allocator) survives(reg asm.Reg) bool { return a.preserved(a.holder(reg)).Has(reg) }

// callComesFirst reports whether this block makes a call before v's next use.
func (a *Allocator) callComesFirst(v *value) bool {
	return a.calls[0] <= a.block.last && a.calls[0] < a.useFrom(v, a.pos+1)
}

// isClobberedBeforeUse reports whether a call will take reg from its value before that is used again.
func (a *Allocator) isClobberedBeforeUse(reg asm.Reg) bool {
	return a.regs.held.Has(reg) && !a.survives(reg) && a.callComesFirst(a.holder(reg))
}

// hint returns the register that would save v a move, or NoReg.
func (a *Allocator) hint(v *value) asm.Reg {
	const maxSteps = 8
	for range maxSteps {
		if v.home != 0 {
			return asm.Reg(v.home)
		}
		if !v.follows.Virtual() {
			return v.follows
		}
		v = &a.values[v.follows]
	}
	return asm.NoReg
}

// prefer returns the registers of set that are in preferred, or all if none is.
func prefer(set, preferred asm.RegSet) asm.RegSet {
	if set&preferred != 0 {
		return set & preferred
	}
	return set
}

// chooseFreeReg returns the best of some free registers for v.
func (a *Allocator) chooseFreeReg(v *value, hint asm.Reg, free asm.RegSet) asm.Reg {
	if a.block.isEarly {
		free = prefer(free, ^a.machine.Preserved)
	} else if a.calls[0] < v.end {
		free = prefer(free, a.preserved(v))
	}
	if free.Has(hint) {
		return hint
	}
	if a.block.loop != 0 {
		free = prefer(free, ^a.loops[a.block.loop].written)
	}
	free = prefer(free, ^a.loops[a.block.loop].params)
	free = prefer(free, ^a.machine.Preserved|a.result.Used) // Saving another costs a push and a pop.
	return free.First()
}

// allocateReg returns an empty register outside avoid for v, evicting a value if it must.
func (a *Allocator) allocateReg(v *value, hint asm.Reg, avoid asm.RegSet) asm.Reg {
	if free := a.free(v.class) &^ avoid; free != 0 {
		return a.chooseFreeReg(v, hint, free)
	}
	reg := a.spillCandidate(a.machine.Allocatable[v.class] &^ (avoid | a.regs.pinned))
	a.evict(reg)
	return reg
}

// spillCandidate returns the register among some full ones whose value can best wait.
func (a *Allocator) spillCandidate(among asm.RegSet) asm.Reg {
	best, longest := asm.NoReg, int64(-1)
	for reg := range among.All() {
		wait := a.nextUseDistance(a.holder(reg))
		if !a.regs.dirty.Has(reg) {
			wait *= 2 // It needs no store.
		}
		if wait > longest {
			best, longest = reg, wait
		}
	}
	return best
}

// nextUseDistance estimates how many instructions will run before v is used.
func (a *Allocator) nextUseDistance(v *value) int64 {
	next, l := a.useFrom(v, a.pos), &a.loops[a.block.loop]
	switch {
	case next <= l.last:
		return int64(next - a.pos)
	case v.def < l.first && v.nextUse > v.firstUse && a.uses[v.nextUse-1] >= l.first:
		return int64(l.last-a.pos) + int64(a.uses[v.nextUse-1]-l.first) // The next time round.
	}
	return never + int64(next)
}
