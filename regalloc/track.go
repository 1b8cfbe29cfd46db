package regalloc

import (
	"cmp"
	"slices"

	"github.com/ksc/ksc/asm"
)

// Query asks where the variables of the source are in an allocated function.
// The Loc of the original's instructions must never decrease.
type Query struct {
	Assignments []Assignment // In order of position.
	// Until holds, for each of one or more variables, the last instruction of the original
	// at which it is of interest.
	Until []int32
	// Extents says where each instruction of the result was encoded.
	Extents []Extent
	// Number gives the DWARF number of a register.
	Number func(asm.Reg) uint8
	// SpillBase is the offset of the spill area from the frame address.
	SpillBase int32
}

// Assignment gives a variable a value from just before an instruction of the original.
type Assignment struct {
	Pos, Variable int32
	// Value is a virtual register, or a physical one for what that held on entry.
	Value asm.Reg
	// Without a Value, the variable is at Fixed, whose range is zero. It is unknown if that has no kind.
	Fixed asm.Location
}

// Extent is the code of one instruction, which may be several of the processor's or none.
type Extent struct {
	asm.Range
	// Leaves says that the code may take down the frame.
	Leaves bool
}

// inside is an offset after the first byte, which is where a write must end a location.
// The instruction then counts as done to a debugger that has stopped part way through it,
// or that is looking back from a function that it called.
func (e Extent) inside() uint32 { return min(e.Start+1, e.End) }

// maxFollowed bounds how many variables have a location at once, and so the work
// for each instruction. The one that has gone longest without a new value gives way.
const maxFollowed = 64

// A tracker runs the allocated code on the names of values, once, in layout order. So it
// sees a value for as long as the bits last, and has no say in how long that is.
type tracker struct {
	*Allocator
	*Query
	locations [][]asm.Location // By variable.

	named     []bool  // By value: some variable has it. No others are followed.
	next      []int32 // By assignment: the position of the next to its variable.
	upcoming  []int32 // By variable: the position of its next assignment.
	remaining int     // The first assignment not yet made.

	// The state.
	holders  [asm.FirstVirtual]asm.Reg
	holding  asm.RegSet
	everIn   []asm.RegSet // By value: where to look for it.
	followed []followed

	// What the slots hold is known from the start of the block, and the stores since.
	visit   int32  // Counts the blocks, and so dates the entries below.
	current *block // Nil on an edge.
	unsaved []int32
	stores  []store // By word of the spill area.

	effects  []effects // By loop.
	arrivals []arrival // By rank.
	held     []binding
	spare    [][]followed // Empty, from the arrivals that have been used.
	exit     []followed
}

// followed is a variable whose value is known.
type followed struct {
	variable int32
	until    int32
	value    asm.Reg
	inSlot   bool         // At the start of the block.
	reg      asm.Reg      // That which at names, if any.
	at       asm.Location // Since at.Start. It has no kind if the value is nowhere.
}

type store struct {
	visit int32
	value asm.Reg
}

// Track returns the locations of each variable in the function last allocated, whose
// result must be as Allocate left it. They are valid until the next call.
func (a *Allocator) Track(q *Query) [][]asm.Location {
	t := &a.tracker
	t.Allocator, t.Query = a, q
	t.prepare()
	t.findEffects()
	for rank, last := 0, slices.Max(q.Until); rank < len(a.blocks) && a.blocks[rank].first <= last; rank++ {
		b := &a.blocks[rank]
		t.enterBlock(b)
		t.runBlock(b)
		t.leaveBlock(b)
	}
	for i, list := range t.locations {
		t.locations[i] = coalesce(list)
	}
	return t.locations
}

func (t *tracker) prepare() {
	t.locations = slices.Grow(t.locations[:0], len(t.Until))[:len(t.Until)]
	t.upcoming, t.next = zeroed(t.upcoming, len(t.Until)), zeroed(t.next, len(t.Assignments))
	for i := range t.Until {
		t.locations[i], t.upcoming[i] = t.locations[i][:0], never
	}
	t.named, t.unsaved = zeroed(t.named, len(t.values)), zeroed(t.unsaved, len(t.values))
	t.stores, t.arrivals = zeroed(t.stores, int(t.result.SpillSize/minSlotSize)), zeroed(t.arrivals, len(t.blocks))
	t.everIn, t.remaining, t.visit, t.holding = zeroed(t.everIn, len(t.values)), 0, 0, 0
	t.followed, t.held = t.followed[:0], t.held[:0]
	for i := len(t.Assignments) - 1; i >= 0; i-- {
		as := &t.Assignments[i]
		t.next[i], t.upcoming[as.Variable] = t.upcoming[as.Variable], as.Pos
		if t.named[as.Value] = as.Value != asm.NoReg; !as.Value.Virtual() {
			t.hold(as.Value, as.Value)
		}
	}
}

// runBlock takes the original and the result in step. They differ only in their moves.
func (t *tracker) runBlock(b *block) {
	code, i := t.result.Func.Insts, t.result.Func.Blocks[b.id].Insts.Start
	for pos := b.first; pos <= b.last; pos++ {
		original := &t.f.Insts[pos]
		for ; t.remaining < len(t.Assignments) && t.Assignments[t.remaining].Pos <= pos; t.remaining++ {
			// A store at a definition is a part of what came before.
			for ; code[i].Op == asm.Spill && code[i].Loc < original.Loc; i++ {
				t.runSpill(&code[i], t.Extents[i])
			}
			t.assign(&t.Assignments[t.remaining], t.Extents[i].Start)
		}
		if original.Op == asm.Copy {
			if original.Regs[0].Virtual() {
				here := t.Extents[i].Start
				t.overwrite(original.Regs[1].Set(), here)
				t.put(original.Regs[1], original.Regs[0], here)
			}
			continue
		}
		i = t.runMoves(i)
		in := &code[i]
		t.overwrite(t.writes(in), t.Extents[i].inside())
		for j, role := range t.machine.Forms[in.Op].Roles {
			if role&asm.Def != 0 && original.Regs[j].Virtual() {
				t.put(in.Regs[j], original.Regs[j], t.Extents[i].End)
			}
		}
		i++
	}
}

// runMoves runs the allocator's own instructions from i on, and returns the next.
func (t *tracker) runMoves(i uint32) uint32 {
	for ; ; i++ {
		in, moved := &t.result.Func.Insts[i], asm.NoReg
		switch in.Op {
		case asm.Spill:
			t.runSpill(in, t.Extents[i])
			continue
		case asm.Copy:
			moved = t.holderOf(in.Regs[1])
		case asm.Reload:
			if r := asm.Reg(in.Mem.ID); t.named[r] && t.slotHolds(r, false) {
				moved = r
			}
		case asm.Remat:
		default:
			return i
		}
		t.overwrite(in.Regs[0].Set(), t.Extents[i].inside())
		t.put(in.Regs[0], moved, t.Extents[i].End)
	}
}

func (t *tracker) runSpill(in *asm.Inst, e Extent) {
	s := &t.stores[in.Mem.Disp/minSlotSize]
	*s = store{visit: t.visit}
	for i := range t.followed {
		if f := &t.followed[i]; f.at.Kind == asm.InFrame && f.at.Value == int64(t.SpillBase+in.Mem.Disp) {
			t.relocate(f, e.inside())
		}
	}
	if s.value = t.holderOf(in.Regs[0]); s.value != asm.NoReg {
		t.find(s.value, e.End)
	}
}

// writes returns the registers that an allocated instruction changes.
func (t *tracker) writes(in *asm.Inst) asm.RegSet {
	switch in.Op {
	case asm.Copy, asm.Reload, asm.Remat:
		return in.Regs[0].Set()
	}
	form := &t.machine.Forms[in.Op]
	set := t.clobbers(form)
	for i, role := range form.Roles {
		if role&asm.Def != 0 {
			set |= in.Regs[i].Set()
		}
	}
	return set
}

func (t *tracker) holderOf(reg asm.Reg) asm.Reg {
	if t.holding.Has(reg) {
		return t.holders[reg]
	}
	return asm.NoReg
}

// hold notes that r is in reg, and reports whether that is of interest. It is not
// if a call could spoil a part of r and leave the rest.
func (t *tracker) hold(reg, r asm.Reg) bool {
	if !t.named[r] || (t.machine.Preserved &^ t.preserved(&t.values[r])).Has(reg) {
		return false
	}
	t.holders[reg] = r
	t.holding |= reg.Set()
	t.everIn[r] |= reg.Set()
	return true
}

// put notes that r is in reg from offset on.
func (t *tracker) put(reg, r asm.Reg, offset uint32) {
	if t.hold(reg, r) {
		t.find(r, offset)
	}
}

// find locates the variables whose value is r, and has been nowhere until offset.
func (t *tracker) find(r asm.Reg, offset uint32) {
	for i := range t.followed {
		if f := &t.followed[i]; f.value == r && f.at.Kind == 0 {
			t.locate(f, offset)
		}
	}
}

// overwrite notes that some registers lose their values at offset.
func (t *tracker) overwrite(set asm.RegSet, offset uint32) {
	if t.holding&set == 0 {
		return
	}
	t.holding &^= set
	for i := range t.followed {
		if f := &t.followed[i]; f.at.Kind == asm.InRegister && set.Has(f.reg) {
			t.relocate(f, offset)
		}
	}
}

// slotHolds reports whether r is in its slot. It may be known to have been as the block began.
func (t *tracker) slotHolds(r asm.Reg, atStart bool) bool {
	v := &t.values[r]
	if !r.Virtual() || !t.values[v.slotOwner].slotted {
		return false
	}
	if s := t.stores[t.slotAddress(r).Disp/minSlotSize]; s.visit == t.visit {
		return s.value == r
	}
	switch b := t.current; {
	case atStart || b == nil:
		return atStart
	case v.defRank == b.rank:
		return v.inMemory
	default: // The allocator keeps each live value in its slot, unless it is in a dirty register.
		return v.liveIn(b.rank) && (t.unsaved[r] != t.visit || v.storedAtDef())
	}
}

func (t *tracker) assign(as *Assignment, offset uint32) {
	t.upcoming[as.Variable] = t.next[t.remaining]
	for i := len(t.followed) - 1; i >= 0; i-- {
		if f := &t.followed[i]; f.variable == as.Variable || f.until < as.Pos || i == 0 && len(t.followed) == maxFollowed {
			t.record(f, offset)
			t.followed = append(t.followed[:i], t.followed[i+1:]...)
		}
	}
	if as.Value != asm.NoReg || as.Fixed.Kind != 0 {
		t.followed = append(t.followed, followed{variable: as.Variable, until: t.Until[as.Variable], value: as.Value, at: as.Fixed})
		t.locate(&t.followed[len(t.followed)-1], offset)
	}
}

func (t *tracker) relocate(f *followed, offset uint32) {
	t.record(f, offset)
	t.locate(f, offset)
}

// locate picks the place for f that is likely to last longest.
func (t *tracker) locate(f *followed, offset uint32) {
	if f.at.Start = offset; f.value == asm.NoReg {
		return
	}
	if t.slotHolds(f.value, f.inSlot) {
		f.at.Kind, f.at.Value = asm.InFrame, int64(t.SpillBase+t.slotAddress(f.value).Disp)
		return
	}
	copies := t.holding & t.everIn[f.value]
	for reg := range copies.All() {
		if t.holders[reg] != f.value {
			copies &^= reg.Set()
		}
	}
	if f.at.Kind, f.reg = 0, narrow(copies, t.machine.Preserved).First(); copies != 0 {
		f.at.Kind, f.at.Value = asm.InRegister, int64(t.Number(f.reg))
	}
}

// record ends f's stay in its place.
func (t *tracker) record(f *followed, end uint32) {
	if f.at.End = end; f.at.Kind != 0 && f.at.Start < end {
		t.locations[f.variable] = asm.AppendLocation(t.locations[f.variable], f.at)
	}
}

// coalesce sorts a list, because the code of edges is not met in the order of its offsets.
func coalesce(list []asm.Location) []asm.Location {
	byStart := func(x, y asm.Location) int { return cmp.Compare(x.Start, y.Start) }
	if slices.IsSortedFunc(list, byStart) {
		return list
	}
	slices.SortFunc(list, byStart)
	merged := list[:0]
	for _, l := range list {
		merged = asm.AppendLocation(merged, l)
	}
	return merged
}
