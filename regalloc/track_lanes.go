package regalloc

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"

	"github.com/ksc/ksc/asm"
)

// maxFollowed bounds how many variables have a location at once, and so the work
// for each block. Each has a lane. The one that has gone longest without a new value gives way.
const maxFollowed = 64

type laneSet uint64

func (s laneSet) has(lane int) bool { return s>>uint(lane)&1 != 0 }

func (s laneSet) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := s; rest != 0 && yield(bits.TrailingZeros64(uint64(rest))); {
			rest &= rest - 1
		}
	}
}

type placeKind uint16

// The kinds of place, each with what numbers it.
const (
	nowhere    placeKind = iota
	inRegister           // An asm.Reg.
	inSlot               // An offset in the spill area.
	fixed                // The index of the assignment that says where.
	numPlaceKinds
)

// shown is what a debugger is told about a lane.
type shown struct {
	variable int32
	kind     placeKind
	addend   int16
	place    int32
}

// followed is a variable whose value is known.
type followed struct {
	shown
	value      asm.Reg // NoReg if its place is fixed.
	assignment int32
}

// following is the variables whose values are known at some point.
type following struct {
	lanes []followed
	in    [numPlaceKinds]laneSet // A lane that is in none is spare.
}

func (f *following) placed() laneSet { return f.in[inRegister] | f.in[inSlot] | f.in[fixed] }
func (f *following) active() laneSet { return f.placed() | f.in[nowhere] }

func (f *following) drop(lane int) { f.in[f.lanes[lane].kind] &^= 1 << lane }

func (f *following) settle(lane int, kind placeKind, place int32) {
	f.drop(lane)
	f.lanes[lane].kind, f.lanes[lane].place = kind, place
	f.in[kind] |= 1 << lane
}

// copyTo makes another the same, in the given memory.
func (f *following) copyTo(other *following, memory []followed) {
	memory = append(memory[:0], f.lanes[:bits.Len64(uint64(f.active()))]...)
	other.lanes, other.in = memory, f.in
}

func (f *following) spareLane() int {
	lane := bits.TrailingZeros64(^uint64(f.active()))
	if lane == maxFollowed {
		oldest := slices.MinFunc(f.lanes, func(x, y followed) int { return cmp.Compare(x.assignment, y.assignment) })
		return slices.Index(f.lanes, oldest)
	}
	if lane == len(f.lanes) {
		f.lanes = append(f.lanes, followed{})
	}
	return lane
}

// A lister makes lists of locations. An entry stays open from one block to the next, as most variables stay where they are.
type lister struct {
	lists [][]asm.Location // By variable.
	open  laneSet
	shown [maxFollowed]shown
	since [maxFollowed]uint32
	end   uint32 // Of the last block.
}

func (l *lister) reset(variables int) {
	l.lists, l.open = slices.Grow(l.lists[:0], variables)[:variables], 0
	for i := range l.lists {
		l.lists[i] = l.lists[i][:0]
	}
}

// list brings the entry of a lane up to date, from offset on.
func (t *tracker) list(lane int, offset uint32) {
	l := t.lister
	if l == nil {
		return
	}
	isPlaced := t.placed().has(lane)
	if l.open.has(lane) {
		if isPlaced && l.shown[lane] == t.lanes[lane].shown {
			return
		}
		t.close(l, lane, offset)
	}
	if isPlaced {
		l.shown[lane], l.since[lane] = t.lanes[lane].shown, offset
		l.open |= 1 << lane
	}
}

func (t *tracker) close(l *lister, lane int, end uint32) {
	if l.open &^= 1 << lane; l.since[lane] >= end {
		return
	}
	s := l.shown[lane]
	at := asm.Location{Kind: asm.InFrame, Value: int64(t.SpillBase + s.place)}
	switch s.kind {
	case inRegister:
		at.Kind, at.Value = asm.InRegister, int64(t.Number(asm.Reg(s.place)))
	case fixed:
		at = t.Assignments[s.place].Fixed
	}
	at.Range, at.Addend = asm.Range{Start: l.since[lane], End: end}, s.addend
	l.lists[s.variable] = asm.AppendLocation(l.lists[s.variable], at)
}

func (t *tracker) closeAll(l *lister) {
	for lane := range l.open.all() {
		t.close(l, lane, l.end)
	}
}

// start goes on with the lists at the top of a block, and finish notes where that ends.
func (t *tracker) start(b asm.Block) {
	data := &t.result.Func.Blocks[b]
	offset, l := t.Extents[data.Insts.Start].Start, &t.inLine
	if offset == t.Extents[data.Insts.End-1].End {
		t.lister = nil
		return
	}
	if data.Aside {
		l = &t.aside
	}
	if t.lister = l; offset != l.end {
		t.closeAll(l)
	}
	placed := t.placed()
	changed := placed ^ l.open
	for lane := range (placed & l.open).all() {
		if l.shown[lane] != t.lanes[lane].shown {
			changed |= 1 << lane
		}
	}
	for lane := range changed.all() {
		t.list(lane, offset)
	}
}

func (t *tracker) finish(b asm.Block) {
	if t.lister == nil {
		return
	}
	last := t.Extents[t.result.Func.Blocks[b].Insts.End-1]
	if t.lister.end = last.End; last.Leaves {
		t.lister.end = last.inside()
	}
}

// coalesce sorts a list, because blocks are not always met in the order of their offsets.
func coalesce(list []asm.Location) []asm.Location {
	isSorted := true
	for i := 1; i < len(list) && isSorted; i++ {
		isSorted = list[i-1].Start <= list[i].Start
	}
	if !isSorted { // It nearly is, which suits this sort.
		slices.SortStableFunc(list, func(x, y asm.Location) int { return cmp.Compare(x.Start, y.Start) })
	}
	merged := list[:0]
	for _, l := range list {
		merged = asm.AppendLocation(merged, l)
	}
	return merged
}
