package regalloc

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/ksc/ksc/asm"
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

// assignSlots lays out the spill area. Values of one size that never overlap share a slot.
func (a *Allocator) assignSlots() {
	a.list = append(a.list[:0], a.slotted...)
	byStart, byEnd := a.slotted, a.list
	slices.SortFunc(byStart, func(x, y asm.Reg) int { return cmp.Compare(a.values[x].slot.start, a.values[y].slot.start) })
	slices.SortFunc(byEnd, func(x, y asm.Reg) int { return cmp.Compare(a.values[x].slot.end, a.values[y].slot.end) })

	// The free slots of each size are a list of their last owners, linked through follows.
	var free [8]asm.Reg
	sizeClass := func(v *value) int { return bits.Len8(max(v.size, minSlotSize) - 1) }
	total := int32(0)
	for _, r := range byStart {
		v := &a.values[r]
		for ; a.values[byEnd[0]].slot.end < v.slot.start; byEnd = byEnd[1:] {
			ended := &a.values[byEnd[0]]
			ended.follows, free[sizeClass(ended)] = free[sizeClass(ended)], byEnd[0]
		}
		if class := sizeClass(v); free[class] != asm.NoReg {
			last := &a.values[free[class]]
			v.slot.offset, free[class] = last.slot.offset, last.follows
		} else {
			v.slot.offset = asm.AlignUp(total, 1<<class)
			total = v.slot.offset + 1<<class
		}
	}
	a.result.SpillSize = total
}
