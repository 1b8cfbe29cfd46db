package regalloc

import (
	"math/bits"
	"slices"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir/ints"
)

const minSlotSize = 8

// A slot is taken from position start to end, inclusive.
type slot struct {
	start, end int32
	offset     int32
}

// slotOf returns a stand-in for the address of r's slot, which is not yet known.
func (a *Allocator) slotOf(r asm.Reg) asm.Mem {
	owner := a.values[r].slotOwner
	if v := &a.values[owner]; !v.slotted {
		v.slotted = true
		a.slotted = append(a.slotted, owner)
	}
	return asm.Mem{Kind: asm.MemSpill, ID: uint32(r)}
}

func (a *Allocator) slotAddress(r asm.Reg) asm.Mem {
	return asm.Mem{Kind: asm.MemSpill, Disp: a.values[a.values[r].slotOwner].slot.offset, ID: uint32(r)}
}

// An event is the start or the end of a value's slot, packed so that they sort by position, with starts first.
type event uint64

const ends event = 1 << 32

func eventAt(pos int32, kind event, r asm.Reg) event { return event(pos)<<33 | kind | event(r) }

// assignSlots lays out the spill area. Values of one size that never overlap share a slot.
func (a *Allocator) assignSlots() {
	a.events = slices.Grow(a.events[:0], 2*len(a.slotted))
	for _, r := range a.slotted {
		s := a.values[r].slot
		a.events = append(a.events, eventAt(s.start, 0, r), eventAt(s.end, ends, r))
	}
	slices.Sort(a.events)

	// The free slots of each size are a list of their last owners, linked through follows.
	var free [8]asm.Reg
	sizeClass := func(v *value) int { return bits.Len8(max(v.size, minSlotSize) - 1) }
	total := int32(0)
	for _, e := range a.events {
		r := asm.Reg(e)
		v := &a.values[r]
		if class := sizeClass(v); e&ends != 0 {
			v.follows, free[class] = free[class], r
		} else if free[class] != asm.NoReg {
			last := &a.values[free[class]]
			v.slot.offset, free[class] = last.slot.offset, last.follows
		} else {
			v.slot.offset = ints.AlignUp(total, 1<<class)
			total = v.slot.offset + 1<<class
		}
	}
	a.result.SpillSize = total
}
