package regalloc

import (
	"slices"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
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
	// Addend is that of the variable's locations.
	Addend int16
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

// A tracker runs the allocated code on the names of values, once, in layout order. So it
// sees a value for as long as the bits last, and has no say in how long that is.
type tracker struct {
	*Allocator
	*Query

	named     []bool  // By value: some variable has it. No others are followed.
	next      []int32 // By assignment: the position of the next to its variable.
	upcoming  []int32 // By variable: the position of its next assignment.
	remaining int     // The first assignment not yet made.

	// The state.
	holders [asm.FirstVirtual]asm.Reg
	holding asm.RegSet
	everIn  []asm.RegSet // By value: where to look for it.
	following
	laneOf []uint8 // By variable, if it is followed.
	expiry int32   // No followed variable is of interest for less long.

	// The code that is set aside comes after the rest, but is met in between. So each has its own lists.
	inLine, aside lister
	lister        *lister // Nil in a block that has no code.

	// What the slots hold is known from the start of the block, and the stores since.
	visit   int32  // Counts the blocks, and so dates the entries below.
	current *block // Nil on an edge.
	unsaved []int32
	stores  []store // By word of the spill area.

	effects  []effects // By loop.
	arrivals []arrival // By rank.
	held     []binding
	spare    [][]followed // From the arrivals that have been used.
	exit     following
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
	last := slices.Max(q.Until)
	t.findEffects(last)
	for rank := 0; rank < len(a.blocks) && a.blocks[rank].first <= last; rank++ {
		b := &a.blocks[rank]
		t.enterBlock(b)
		t.runBlock(b)
		t.leaveBlock(b)
	}
	t.closeAll(&t.inLine)
	t.closeAll(&t.aside)
	for i, list := range t.inLine.lists {
		t.inLine.lists[i] = coalesce(append(list, t.aside.lists[i]...))
	}
	return t.inLine.lists
}

func (t *tracker) prepare() {
	t.inLine.reset(len(t.Until))
	t.aside.reset(len(t.Until))
	t.upcoming, t.next = ir.Zeroed(t.upcoming, len(t.Until)), ir.Zeroed(t.next, len(t.Assignments))
	for i := range t.Until {
		t.upcoming[i] = never
	}
	t.named, t.unsaved = ir.Zeroed(t.named, len(t.values)), ir.Zeroed(t.unsaved, len(t.values))
	t.stores, t.arrivals = ir.Zeroed(t.stores, int(t.result.SpillSize/minSlotSize)), ir.Zeroed(t.arrivals, len(t.blocks))
	t.everIn, t.remaining, t.visit, t.holding = ir.Zeroed(t.everIn, len(t.values)), 0, 0, 0
	t.following, t.laneOf, t.held = following{lanes: t.lanes[:0]}, ir.Zeroed(t.laneOf, len(t.Until)), t.held[:0]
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
			t.assign(t.remaining, t.Extents[i].Start)
		}
		if original.Op == asm.Copy {
			if original.Regs[0].Virtual() {
				here := t.Extents[i].Start
				t.overwrite(original.Regs[1].Set(), here)
				t.put(original.Regs[1], original.Regs[0], here)
			}
			continue
		}
		if code[i].Op <= asm.Remat {
			i = t.runMoves(i)
		}
		in := &code[i]
		form := &t.machine.Forms[in.Op]
		if set := t.writes(in, form); t.holding&set != 0 {
			t.overwrite(set, t.Extents[i].inside())
		}
		for j := 0; j < len(form.Roles) && form.Roles[j]&asm.Def != 0; j++ {
			if r := original.Regs[j]; r.Virtual() && t.named[r] {
				t.put(in.Regs[j], r, t.Extents[i].End)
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
			if r := asm.Reg(in.Mem.ID); t.named[r] && t.slotHolds(r) {
				moved = r
			}
		case asm.Remat:
		default:
			return i
		}
		if t.holding.Has(in.Regs[0]) {
			t.overwrite(in.Regs[0].Set(), t.Extents[i].inside())
		}
		if moved != asm.NoReg {
			t.put(in.Regs[0], moved, t.Extents[i].End)
		}
	}
}

func (t *tracker) runSpill(in *asm.Inst, e Extent) {
	s := &t.stores[in.Mem.Disp/minSlotSize]
	*s = store{visit: t.visit}
	for lane := range t.in[inSlot].all() {
		if t.lanes[lane].place == in.Mem.Disp {
			t.locate(lane, e.inside())
		}
	}
	if s.value = t.holderOf(in.Regs[0]); s.value != asm.NoReg {
		t.find(s.value, t.in[nowhere]|t.in[inRegister], e.End)
	}
}

// writes returns the registers that an allocated instruction changes, unless it is one of the allocator's own.
func (t *tracker) writes(in *asm.Inst, form *asm.Form) asm.RegSet {
	set := t.clobbers(form)
	for i := 0; i < len(form.Roles) && form.Roles[i]&asm.Def != 0; i++ {
		set |= in.Regs[i].Set()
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
		t.find(r, t.in[nowhere], offset)
	}
}

// find locates anew those of some variables whose value is r.
func (t *tracker) find(r asm.Reg, among laneSet, offset uint32) {
	for lane := range among.all() {
		if t.lanes[lane].value == r {
			t.locate(lane, offset)
		}
	}
}

// overwrite notes that some registers lose their values at offset.
func (t *tracker) overwrite(set asm.RegSet, offset uint32) {
	t.holding &^= set
	for lane := range t.in[inRegister].all() {
		if set.Has(asm.Reg(t.lanes[lane].place)) {
			t.locate(lane, offset)
		}
	}
}

// slotHolds reports whether r is in its slot, from the stores in this block and from what the allocator knows.
func (t *tracker) slotHolds(r asm.Reg) bool {
	v := &t.values[r]
	if !r.Virtual() || !t.values[v.slotOwner].slotted {
		return false
	}
	if s := t.stores[t.slotAddress(r).Disp/minSlotSize]; s.visit == t.visit {
		return s.value == r
	}
	switch b := t.current; {
	case b == nil:
		return false
	case v.defRank == b.rank:
		return v.inMemory
	default: // The allocator keeps each live value in its slot, unless it is in a dirty register.
		return t.liveIn(v, b.rank) && (t.unsaved[r] != t.visit || v.storedAtDef())
	}
}

// assign makes the assignment of some index.
func (t *tracker) assign(index int, offset uint32) {
	as := &t.Assignments[index]
	t.upcoming[as.Variable] = t.next[index]
	if t.expiry < as.Pos {
		t.dropExpired(as.Pos, offset)
	}
	lane := int(t.laneOf[as.Variable])
	isFollowed := t.active().has(lane) && t.lanes[lane].variable == as.Variable
	if as.Value == asm.NoReg && as.Fixed.Kind == 0 {
		if isFollowed {
			t.drop(lane)
			t.list(lane, offset)
		}
		return
	}
	if !isFollowed {
		lane = t.spareLane()
	}
	t.laneOf[as.Variable], t.expiry = uint8(lane), min(t.expiry, t.Until[as.Variable])
	t.drop(lane)
	t.lanes[lane] = followed{shown: shown{variable: as.Variable, addend: as.Addend}, value: as.Value, assignment: int32(index)}
	if as.Value != asm.NoReg {
		t.locate(lane, offset)
	} else {
		t.settle(lane, fixed, int32(index))
		t.list(lane, offset)
	}
}

// dropExpired stops following the variables that are of no interest at pos.
func (t *tracker) dropExpired(pos int32, offset uint32) {
	t.expiry = never
	for lane := range t.active().all() {
		if until := t.Until[t.lanes[lane].variable]; until >= pos {
			t.expiry = min(t.expiry, until)
		} else {
			t.drop(lane)
			t.list(lane, offset)
		}
	}
}

// locate picks the place for a variable that is likely to last longest, from offset on.
func (t *tracker) locate(lane int, offset uint32) {
	t.pickPlace(lane)
	t.list(lane, offset)
}

func (t *tracker) pickPlace(lane int) {
	r := t.lanes[lane].value
	if t.slotHolds(r) {
		t.settle(lane, inSlot, t.slotAddress(r).Disp)
		return
	}
	copies := t.holding & t.everIn[r]
	for reg := range copies.All() {
		if t.holders[reg] != r {
			copies &^= reg.Set()
		}
	}
	if copies == 0 {
		t.settle(lane, nowhere, 0)
	} else {
		t.settle(lane, inRegister, int32(prefer(copies, t.machine.Preserved).First()))
	}
}
