package regalloc

import "github.com/ksc/ksc/asm"

// scanBlock allocates the instructions of a block in order, and saves the state of the registers at its end.
func (a *Allocator) scanBlock(b *block) {
	a.block, a.pos = b, b.first
	b.code.Start = uint32(len(a.code))
	a.enter(b)
	for ; a.pos <= b.last; a.pos++ {
		in := &a.f.Insts[a.pos]
		a.loc = in.Loc
		if a.pos == b.last && b.loop != 0 && !a.ByBlock {
			a.anticipateBackEdge()
		}
		switch {
		case in.Op != asm.Copy:
			a.scanInst(*in)
		case in.Regs[0].Virtual():
			a.define(in.Regs[0], in.Regs[1])
		default:
			a.placeInFixedReg(in.Regs[0], in.Regs[1])
		}
	}
	if a.regs.pinned = 0; a.ByBlock {
		a.keepOnlyArgs()
	}
	b.code.End, b.exit = uint32(len(a.code)), a.save()
}

// keepOnlyArgs empties the registers, but for those with the arguments of the block's edges.
func (a *Allocator) keepOnlyArgs() {
	others := a.regs.held
	for _, e := range a.f.Succs(a.block.id) {
		for _, r := range a.f.Args(e) {
			others &^= asm.Reg(a.values[r].reg).Set()
		}
	}
	for reg := range others.All() {
		a.release(reg)
	}
}

// anticipateBackEdge does before a branch those moves of a backward edge that harm
// no other way out. If that is all of them, the loop needs no second jump.
func (a *Allocator) anticipateBackEdge() {
	edges := a.f.Succs(a.block.id)
	for _, e := range edges {
		head := a.rank[e.To]
		if head > a.block.rank || len(edges) == 1 {
			continue
		}
		for range 2 { // One move may clear the way for another.
			for i, r := range a.f.Args(e) {
				v, to := &a.values[r], asm.Reg(a.values[a.f.Params(e.To)[i]].defReg)
				if v.reg != 0 && a.free(v.class).Has(to) && !a.liveIn(v, head) {
					a.move(asm.Reg(v.reg), to)
				}
			}
		}
	}
}

// define notes that the code so far leaves the new value r in reg.
func (a *Allocator) define(r, reg asm.Reg) {
	v := &a.values[r]
	a.result.Used |= reg.Set()
	if v.firstUse == v.endUse {
		return
	}
	a.bind(r, reg, true)
	v.defReg, v.defCode, v.storeGain = uint8(reg), uint32(len(a.code)), -a.block.weight
	if a.block.isEarly { // A store here would need the frame, so only one in a loop is worse.
		v.storeGain = 1 - loopWeight
	}
	if a.ByBlock && v.endRank > v.defRank { // Other blocks will look for it in its slot.
		a.slotOf(r)
		v.storeGain, a.regs.dirty = 1, a.regs.dirty&^reg.Set()
	}
	a.defined = append(a.defined, r)

	next := &a.values[v.follows]
	switch {
	case !next.param:
	case next.inMemory && !v.param && next.size == v.size && next.slot.end <= v.def:
		// The parameter is dead, so its next value may as well be spilled in its place.
		v.slotOwner, next.slot.end = v.follows, v.end
	case next.defRank > a.block.rank && a.hint(next) == asm.NoReg:
		next.home = uint8(reg) // The other arguments will aim here too.
	}
}

// placeInFixedReg puts r in the physical register reg until an instruction reads that.
func (a *Allocator) placeInFixedReg(reg, r asm.Reg) {
	v := &a.values[r]
	if asm.Reg(v.reg) != reg {
		if a.regs.held.Has(reg) {
			a.vacate(reg, 0)
		}
		if v.reg != 0 {
			a.emitCopy(reg, asm.Reg(v.reg), v.size)
		} else {
			a.emitLoad(reg, r, v.size)
		}
	}
	a.regs.pinned |= reg.Set()
	a.result.Used |= reg.Set()
	if v.reg != 0 && !a.outlives(v) {
		a.release(asm.Reg(v.reg))
	}
}

// scanInst gives registers to the inputs of an instruction, frees those that die there, moves live values
// out of what it clobbers, and gives registers to its results.
func (a *Allocator) scanInst(in asm.Inst) {
	form := &a.machine.Forms[in.Op]
	tied := form.Roles[0]&asm.Tied != 0
	if form.Traits&asm.Commutes != 0 && in.Regs[2] != asm.NoReg && a.betterSwapped(&in, tied) {
		in.Regs[1], in.Regs[2] = in.Regs[2], in.Regs[1]
	}
	var input tiedInput
	if tied {
		v := &a.values[in.Regs[1]]
		input = tiedInput{size: v.size, borrowed: v.reg == 0}
	}

	inputs := a.placeInputs(&in, form)
	for reg := range (inputs & a.regs.held).All() {
		if !a.outlives(a.holder(reg)) {
			a.release(reg)
		}
	}

	clobbered := a.clobbers(form)
	if form.Traits&asm.Calls != 0 {
		for reg := range (a.machine.PartlyPreserved & a.regs.held).All() {
			if !a.survives(reg) {
				a.vacate(reg, inputs|clobbered)
			}
		}
	}
	for reg := range (clobbered & a.regs.held).All() {
		a.vacate(reg, inputs|clobbered)
	}

	virtual, outputs := in.Regs, asm.RegSet(0)
	for i := 0; i < len(in.Regs) && form.Roles[i]&asm.Def != 0; i++ {
		v, avoid := &a.values[in.Regs[i]], outputs|form.Writes
		switch role := form.Roles[i]; {
		case role&asm.Tied != 0:
			in.Regs[0] = a.placeTied(v, in.Regs[1], input, inputs, avoid)
			in.Regs[1] = in.Regs[0]
		case role&asm.Early != 0:
			in.Regs[i] = a.allocateReg(v, a.hint(v), avoid|inputs)
		default:
			hint := a.hint(v)
			if a.isClobberedBeforeUse(hint) && !(avoid | a.regs.pinned).Has(hint) {
				a.vacate(hint, avoid|inputs)
			}
			in.Regs[i] = a.allocateReg(v, hint, avoid)
		}
		outputs |= in.Regs[i].Set()
	}

	a.code = append(a.code, in)
	if a.regs.pinned != 0 {
		a.regs.pinned &^= fixedInputs(&in, form)
	}
	if form.Traits&asm.Calls != 0 {
		a.calls = a.calls[1:]
	}
	for i := range outputs.Len() {
		a.define(virtual[i], in.Regs[i])
	}
}

// clobbers returns the registers that an instruction writes without naming them.
func (a *Allocator) clobbers(form *asm.Form) asm.RegSet {
	if form.Traits&asm.Calls != 0 {
		return form.Writes | ^a.machine.Preserved
	}
	return form.Writes
}

// fixedInputs returns the physical registers that in reads without naming them.
func fixedInputs(in *asm.Inst, form *asm.Form) asm.RegSet {
	if form.Traits&asm.ReadsImm != 0 {
		return form.Reads | asm.RegSet(in.Imm)
	}
	return form.Reads
}

// betterSwapped reports whether exchanging the inputs of in saves a load or a move.
func (a *Allocator) betterSwapped(in *asm.Inst, tied bool) bool {
	x, y := &a.values[in.Regs[1]], &a.values[in.Regs[2]]
	switch {
	case y.reg == 0:
		return false
	case !tied:
		return x.reg == 0
	case a.outlives(y):
		return false
	}
	return x.reg == 0 || a.outlives(x) || asm.Reg(y.reg) == a.hint(&a.values[in.Regs[0]])
}

// placeInputs rewrites the inputs of in, and returns the registers that they are in.
func (a *Allocator) placeInputs(in *asm.Inst, form *asm.Form) (inputs asm.RegSet) {
	missing := false
	place := func(operand *asm.Reg) {
		if !operand.Virtual() {
			return
		}
		if reg := asm.Reg(a.values[*operand].reg); reg != asm.NoReg {
			*operand, inputs = reg, inputs|reg.Set()
		} else {
			missing = true
		}
	}
	for i, role := range form.Roles {
		if role&asm.Use != 0 {
			place(&in.Regs[i])
		}
	}
	place(&in.Mem.Base)
	place(&in.Mem.Index)
	if missing {
		return a.loadInputs(in, form, inputs)
	}
	return inputs
}

// loadInputs finishes placeInputs for the inputs that are in no register.
func (a *Allocator) loadInputs(in *asm.Inst, form *asm.Form, inputs asm.RegSet) asm.RegSet {
	load := func(operand *asm.Reg, hinted asm.Reg) {
		if !operand.Virtual() {
			return
		}
		v := &a.values[*operand]
		if v.reg == 0 {
			reg := a.allocateReg(v, a.hint(&a.values[hinted]), inputs)
			a.emitLoad(reg, *operand, v.size)
			a.bind(*operand, reg, false)
		}
		*operand = asm.Reg(v.reg)
		inputs |= operand.Set()
	}
	load(&in.Mem.Base, in.Mem.Base)
	load(&in.Mem.Index, in.Mem.Index)
	for i, role := range form.Roles {
		switch {
		case role&asm.Use == 0:
		case i == 1 && form.Roles[0]&asm.Tied != 0:
			load(&in.Regs[1], in.Regs[0])
		case role&asm.MayBeMemory == 0 || !a.foldMemoryOperand(in, i):
			load(&in.Regs[i], in.Regs[i])
		}
	}
	return inputs
}

// foldMemoryOperand makes in read its operand i straight from memory, if that is where it is.
func (a *Allocator) foldMemoryOperand(in *asm.Inst, i int) bool {
	r := in.Regs[i]
	v := &a.values[r]
	if !r.Virtual() || v.reg != 0 || in.Size > max(v.size, minSlotSize) {
		return false
	}
	if !v.constant {
		in.Mem = a.slotOf(r)
	} else if def := a.f.ConstDef(r); a.machine.Forms[def.Op].Traits&asm.Loads != 0 {
		in.Mem = def.Mem
	} else {
		return false
	}
	in.Regs[i] = asm.NoReg
	return true
}

type tiedInput struct {
	size     uint8 // It may differ from that of the result.
	borrowed bool  // It is loaded just for this instruction, so need not be kept.
}

// placeTied returns an empty register for the result v that starts out equal to src.
func (a *Allocator) placeTied(v *value, src asm.Reg, input tiedInput, inputs, avoid asm.RegSet) asm.Reg {
	if !(avoid | a.regs.pinned).Has(src) {
		switch {
		case !a.regs.held.Has(src):
			return src
		case input.borrowed:
			a.release(src)
			return src
		case a.isClobberedBeforeUse(src):
			a.vacate(src, avoid|inputs)
			return src
		case a.free(v.class)&^(avoid|inputs) == 0:
			// Something must go, and if that is the input then no move is needed.
			if a.spillCandidate(a.machine.Allocatable[v.class]&^(avoid|a.regs.pinned|inputs)|src.Set()) == src {
				a.evict(src)
				return src
			}
		}
	}
	reg := a.allocateReg(v, a.hint(v), avoid|inputs)
	a.emitCopy(reg, src, input.size)
	return reg
}
