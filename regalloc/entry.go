package regalloc

import (
	"cmp"
	"slices"

	"github.com/ksc/ksc/asm"
)

// A candidate is a value that might be in a register on entry to a block.
type candidate struct {
	value asm.Reg
	reg   asm.Reg // Where it comes from, if anywhere.
	dirty bool
	need  int32
}

func byNeed(x, y candidate) int {
	return cmp.Or(cmp.Compare(y.need, x.need), cmp.Compare(x.value, y.value))
}

// enter decides the state of the registers on entry to b. It emits no code:
// the edges into b will make the state true.
func (a *Allocator) enter(b *block) {
	preds, params := a.predsOf(b), a.f.Params(b.id)
	if len(preds) == 0 {
		return
	}
	b.inherits = len(preds) == 1 && len(params) == 0
	for preds[len(preds)-1].rank >= b.rank {
		preds = preds[:len(preds)-1]
	}
	if a.hasPads && !b.isCold {
		a.warm = slices.DeleteFunc(append(a.warm[:0], preds...), a.isColdEdge)
		preds = a.warm
	}
	model := a.adoptFullest(preds)

	a.candidates = a.candidates[:0]
	for i, arg := range a.f.Args(a.f.Edges[model.edge]) {
		if next := a.useFrom(&a.values[params[i]], a.pos); next != never {
			a.candidates = append(a.candidates, candidate{value: params[i], reg: asm.Reg(a.values[arg].reg), need: -next})
		}
	}
	for reg := range a.regs.held.All() {
		if a.ByBlock || !a.liveIn(a.holder(reg), b.rank) {
			a.release(reg)
		}
	}
	if len(preds) > 1 && !a.ByBlock {
		a.merge(preds)
	}
	if b.isLoopHeader(a) && !a.ByBlock {
		a.enterLoop(&a.loops[b.loop])
	} else {
		a.placeParams(a.candidates, false)
	}
	if !b.inherits {
		b.entry = a.save()
	}
}

// adoptFullest takes on the state of the predecessor that has the most in registers.
func (a *Allocator) adoptFullest(preds []pred) pred {
	model, most := preds[0], 0
	for _, p := range preds {
		if n := len(a.state(a.blocks[p.rank].exit)); n >= most {
			model, most = p, n
		}
	}
	if model.rank != a.block.rank-1 {
		for reg := range a.regs.held.All() {
			a.release(reg)
		}
		for _, b := range a.state(a.blocks[model.rank].exit) {
			a.bind(b.value, asm.Reg(b.reg), b.dirty)
		}
	}
	return model
}

// merge gives up the values that some predecessor would load only for a call to
// throw them out again.
func (a *Allocator) merge(preds []pred) {
	var holders [asm.FirstVirtual]int32
	for _, p := range preds {
		for _, b := range a.state(a.blocks[p.rank].exit) {
			reg := asm.Reg(a.values[b.value].reg)
			holders[reg]++
			if b.dirty {
				a.regs.dirty |= reg.Set()
			}
		}
	}
	if l := a.block.loop; l != 0 && !a.loops[l].hasCall {
		return
	}
	for reg := range a.regs.held.All() {
		if int(holders[reg]) < len(preds) && !a.survives(reg) && a.useFrom(a.holder(reg), a.pos) > min(a.calls[0], a.loops[a.block.loop].last) {
			a.release(reg)
		}
	}
}

// stableRegs returns the registers that could keep v all through some code.
func (a *Allocator) stableRegs(v *value, hasCall bool) asm.RegSet {
	if hasCall {
		return a.machine.Allocatable[v.class] & a.preserved(v)
	}
	if a.block.loop != 0 {
		return a.machine.Allocatable[v.class] &^ a.loops[a.block.loop].written
	}
	return a.machine.Allocatable[v.class]
}

// placeParams defines the parameters of the block, in lasting registers if it can.
func (a *Allocator) placeParams(params []candidate, hasCall bool) {
	if len(params) == 0 {
		return
	}
	// The soonest used go first, in case there is not room for all.
	slices.SortFunc(params, byNeed)
	var room [asm.NumClasses]int
	for class := range room {
		room[class] = a.machine.Allocatable[class].Len() - 1
	}
	isLoop, rest := a.block.isLoopHeader(a), params[:0]
	for _, p := range params {
		v := &a.values[p.value]
		free, first, second := prefer(a.free(v.class), a.stableRegs(v, hasCall)), a.hint(v), p.reg
		if isLoop {
			first, second = second, first
		}
		room[v.class]--
		switch {
		case room[v.class] < 0:
			a.leaveInMemory(v)
		case free.Has(first):
			a.defineParam(p.value, first)
		case free.Has(second):
			a.defineParam(p.value, second)
		default:
			rest = append(rest, p)
		}
	}
	for _, p := range rest {
		v := &a.values[p.value]
		if a.free(v.class) == 0 {
			others := asm.RegSet(0)
			for reg := range a.machine.Allocatable[v.class].All() {
				if a.liveIn(a.holder(reg), a.block.rank) {
					others |= reg.Set()
				}
			}
			a.release(a.spillCandidate(others))
		}
		a.defineParam(p.value, a.chooseFreeReg(v, asm.NoReg, prefer(a.free(v.class), a.stableRegs(v, hasCall))))
	}
}

func (a *Allocator) defineParam(r, reg asm.Reg) {
	a.values[r].home = uint8(reg)
	a.define(r, reg)
}

func (a *Allocator) leaveInMemory(v *value) { v.inMemory, v.home = true, 0 }

// enterLoop splits live ranges before a loop rather than inside it. The values
// from outside share the registers that the loop's own values leave over.
func (a *Allocator) enterLoop(l *loop) {
	var room [asm.NumClasses]int
	for class := range room {
		const forCopies = 1
		all := a.machine.Allocatable[class]
		room[class] = all.Len() - int(l.peak[class]-l.through[class]) - max(forCopies, (all&l.written).Len())
	}
	numParams := len(a.candidates)
	if l.hasCall {
		var safe [asm.NumClasses]int
		for _, p := range a.candidates {
			if v := &a.values[p.value]; a.stableRegs(v, true) != 0 {
				safe[v.class]--
			}
		}
		for class := range room {
			room[class] = min(room[class], safe[class]+(a.machine.Allocatable[class]&a.machine.Preserved).Len())
		}
	}

	a.listLoopLiveIns(l)
	params, outsiders := a.candidates[:numParams], a.candidates[numParams:]
	slices.SortFunc(outsiders, byNeed)
	homeless := outsiders[:0]
	for _, c := range outsiders {
		v := &a.values[c.value]
		allowed := a.stableRegs(v, l.hasCall)
		fits := room[v.class] > 0 && (c.need > 0 && allowed != 0 || allowed.Has(c.reg))
		if fits {
			room[v.class]--
		}
		if fits && allowed.Has(c.reg) {
			v.home = v.reg
			continue
		}
		if c.reg != asm.NoReg {
			a.release(c.reg)
		}
		if fits {
			homeless = append(homeless, c)
		}
	}
	a.placeParams(params, l.hasCall)
	for _, r := range a.f.Params(a.block.id) {
		l.params |= asm.Reg(a.values[r].reg).Set()
	}
	for _, c := range homeless {
		v := &a.values[c.value]
		if free := a.free(v.class) & a.stableRegs(v, l.hasCall); free != 0 {
			a.bind(c.value, a.chooseFreeReg(v, asm.NoReg, free), c.dirty)
			v.home = v.reg
			if v.constant {
				v.defRank, v.endRank = l.head-1, l.end
			}
		}
	}
}

// listLoopLiveIns adds to the candidates the values in registers, and all that an
// innermost loop uses from outside. Their need is zero if the loop does not use them.
func (a *Allocator) listLoopLiveIns(l *loop) {
	start := len(a.candidates)
	for reg := range a.regs.held.All() {
		if v := a.holder(reg); a.useFrom(v, a.pos) <= l.last {
			v.count = 1
		}
		a.candidates = append(a.candidates, candidate{value: a.regs.holder[reg], reg: reg, dirty: a.regs.dirty.Has(reg)})
	}
	for pos := l.first; pos <= l.last && !l.hasInner; pos++ {
		in := &a.f.Insts[pos]
		form := a.form(in)
		for i, r := range operands(in, form) {
			v := &a.values[r]
			if !r.Virtual() || !v.constant && v.defRank >= l.head || v.constant && in.Op == asm.Copy {
				continue
			}
			if v.count == 0 && v.reg == 0 {
				a.candidates = append(a.candidates, candidate{value: r})
			}
			v.count++
			if i >= len(form.Roles) || form.Roles[i]&asm.MayBeMemory == 0 {
				v.count++ // From memory, this use would take another instruction.
			}
		}
	}
	for i := start; i < len(a.candidates); i++ {
		v := &a.values[a.candidates[i].value]
		a.candidates[i].need, v.count = v.count, 0
	}
}

// operands returns the registers that in reads, with NoReg for padding.
func operands(in *asm.Inst, form *asm.Form) (regs [6]asm.Reg) {
	for i, role := range form.Roles {
		if role&asm.Use != 0 {
			regs[i] = in.Regs[i]
		}
	}
	regs[4], regs[5] = in.Mem.Base, in.Mem.Index
	return regs
}
