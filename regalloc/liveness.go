package regalloc

import (
	"math"
	"slices"
	"sort"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
)

// never is a position after all others.
const never = math.MaxInt32

// A value is what the allocator knows of a virtual register: its live range, its uses, and where it is now.
type value struct {
	class    asm.Class
	size     uint8
	constant bool
	param    bool
	inMemory bool  // A parameter that arrives in its slot.
	slotted  bool  // Some instruction names its slot.
	reg      uint8 // Where it is now, if in a register.
	home     uint8 // Where a block expects it.
	defReg   uint8

	// The value may be live from position def to end, and on entry to the blocks
	// after defRank up to endRank, except those whose bit in holes is set.
	// For a constant, those blocks are the loop that keeps it in a register.
	def, end         int32
	defRank, endRank int32
	// If there are over 64 such blocks, their bits are in Allocator.farHoles instead, and this is zero or one more than their index.
	holes uint64

	// Its uses in Allocator.uses. Those before nextUse are behind the scan.
	firstUse, nextUse, endUse int32

	follows        asm.Reg // What it flows into, and so would like the register of.
	followPriority int32

	defCode uint32 // Where in Allocator.code it has just been defined.
	// storeGain is how much more often its stores run than its definition.
	storeGain int64

	slotOwner asm.Reg // Itself, or the parameter whose slot it shares.
	slot      slot

	count  int32 // Scratch: zero between uses.
	writer int32 // Scratch for parallel moves: zero between them.
}

func (v *value) storedAtDef() bool { return v.storeGain > 0 }

var copyForm = asm.Form{Roles: [4]asm.Role{asm.Def, asm.Use}}

func (a *Allocator) form(in *asm.Inst) *asm.Form {
	if in.Op == asm.Copy {
		return &copyForm
	}
	return &a.machine.Forms[in.Op]
}

// findUses records where each value is defined and used, and what it flows into.
func (a *Allocator) findUses() {
	f := a.f
	a.values = ir.Zeroed(a.values, int(asm.FirstVirtual)+len(f.Values)+numTemporaries)
	a.widest = [asm.NumClasses]uint8{}
	for i, desc := range f.Values {
		r := asm.FirstVirtual + asm.Reg(i)
		v := &a.values[r]
		v.class, v.size, v.constant, v.slotOwner = desc.Class, desc.Size, desc.Const != 0, r
		a.widest[v.class] = max(a.widest[v.class], v.size)
	}

	a.found, a.callBuffer = slices.Grow(a.found[:0], 2*len(f.Insts)), a.callBuffer[:0]
	a.stack = a.stack[:0] // The loops around the block, outermost first.
	for rank := range a.blocks {
		b := &a.blocks[rank]
		for n := len(a.stack); n > 0 && a.loops[a.stack[n-1]].end < b.rank; n-- {
			a.stack = a.stack[:n-1]
		}
		if b.isLoopHeader(a) {
			a.stack = append(a.stack, b.loop)
		}
		for _, r := range f.Params(b.id) {
			v := &a.values[r]
			v.param, v.def, v.defRank = true, b.first, b.rank
		}
		for pos := b.first; pos <= b.last; pos++ {
			in := &f.Insts[pos]
			form := a.form(in)
			for i, role := range form.Roles {
				if r := in.Regs[i]; r.Virtual() && role&asm.Use != 0 {
					a.noteUse(r, b, pos)
				} else if r.Virtual() {
					a.values[r].def, a.values[r].defRank = pos, b.rank
				}
			}
			if in.Mem.Base.Virtual() {
				a.noteUse(in.Mem.Base, b, pos)
			}
			if in.Mem.Index.Virtual() {
				a.noteUse(in.Mem.Index, b, pos)
			}
			if in.Op == asm.Copy || form.Roles[0]&asm.Tied != 0 {
				a.addHint(in.Regs[1], in.Regs[0], b, false)
			}
			a.loops[b.loop].written |= form.Writes
			if form.Traits&asm.Calls != 0 {
				a.callBuffer = append(a.callBuffer, pos)
				a.loops[b.loop].hasCall = true
			}
		}
		for _, e := range f.Succs(b.id) {
			params := f.Params(e.To)
			for i, r := range f.Args(e) {
				a.noteUse(r, b, b.last)
				a.addHint(r, params[i], b, a.rank[e.To] <= b.rank)
			}
		}
	}
	a.callBuffer = append(a.callBuffer, never)
	a.calls = a.callBuffer
}

type use struct {
	value asm.Reg
	pos   int32
}

// groupUses sorts the uses by value.
func (a *Allocator) groupUses() {
	total := int32(0)
	for i := range a.f.Values {
		v := &a.values[int(asm.FirstVirtual)+i]
		v.firstUse, v.nextUse, v.endUse, total = total, total, total, total+v.endUse
	}
	a.uses = ir.Zeroed(a.uses, int(total))
	for _, u := range a.found {
		v := &a.values[u.value]
		a.uses[v.endUse] = u.pos
		v.endUse++
	}
}

// addHint hints that r should share a register with next. The hint that would
// save the most frequent move wins, and among equals the last.
func (a *Allocator) addHint(r, next asm.Reg, b *block, backward bool) {
	priority := int32(b.weight)
	if backward {
		priority++
	}
	if v := &a.values[r]; r.Virtual() && !v.constant && priority >= v.followPriority {
		v.follows, v.followPriority = next, priority
	}
}

// noteUse extends the life of r to a use at pos in the block b.
func (a *Allocator) noteUse(r asm.Reg, b *block, pos int32) {
	v := &a.values[r]
	v.endUse++
	a.found = append(a.found, use{r, pos})
	if v.constant || pos <= v.end {
		return
	}
	v.end, v.endRank = pos, b.rank
	// A value used in a loop that it was defined before lives through all of it.
	if open := a.stack; a.loops[b.loop].head > v.defRank {
		l := &a.loops[open[sort.Search(len(open), func(i int) bool { return a.loops[open[i]].head > v.defRank })]]
		v.end, v.endRank = l.last, l.end
	}
}

// useFrom returns the position of v's first use at or after pos, which is not
// behind the scan.
func (a *Allocator) useFrom(v *value, pos int32) int32 {
	for v.nextUse < v.endUse && a.uses[v.nextUse] < a.pos {
		v.nextUse++
	}
	for _, at := range a.uses[v.nextUse:v.endUse] {
		if at >= pos {
			return at
		}
	}
	return never
}

// outlives reports whether v is needed after the current instruction.
func (a *Allocator) outlives(v *value) bool {
	if a.pos >= v.end && !v.constant {
		return a.pos == a.block.last
	}
	if a.pos == a.block.last || a.useFrom(v, a.pos+1) <= a.block.last {
		return true
	}
	if v.endRank <= v.defRank || a.ByBlock {
		return false
	}
	for _, e := range a.f.Succs(a.block.id) {
		if a.liveIn(v, a.rank[e.To]) {
			return true
		}
	}
	return false
}
