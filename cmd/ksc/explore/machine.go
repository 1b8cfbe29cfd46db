package explore

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
)

// machineCode is a listing, by columns, and what the pictures need of it.
type machineCode struct {
	listing
	Offset []uint32 `json:"offset"`
	Bytes  []string `json:"bytes"` // Empty for a label or data.
	Note   []string `json:"note"`  // Why the allocator added the instruction, if it did.

	Blocks []block     `json:"blocks"`
	Lanes  []string    `json:"lanes"` // The registers that are used, and then the spill slots.
	Ranges []liveRange `json:"ranges"`
}

type block struct {
	Start int   `json:"start"` // Rows of the listing.
	End   int   `json:"end"`
	Succs []int `json:"succs"`
	Depth uint8 `json:"depth"`
}

type liveRange struct {
	Lane int `json:"lane"`
	// From and To count half rows, so that a range can start and end in the middle of an instruction.
	From  int    `json:"from"`
	To    int    `json:"to"`
	Value string `json:"value"`
}

var notes = map[asm.Opcode]string{asm.Spill: "spill", asm.Reload: "reload", asm.Copy: "move"}

func (m *machineCode) add(target ksc.Target, symbol *asm.Symbol, loc ir.Loc, places *places) {
	lines, trace := target.Disassemble(symbol), cmp.Or(symbol.Trace, &asm.Trace{})
	origins := trace.Origins
	for i, l := range lines {
		for len(origins) > 0 && origins[0].End <= l.Offset {
			origins = origins[1:]
		}
		origin, bytes := asm.Origin{Opcode: asm.Jump, Op: -1}, ""
		if !l.IsLabel && symbol.Trace != nil {
			end := symbol.CodeSize
			if i+1 < len(lines) {
				end = lines[i+1].Offset
			}
			origin.Loc, bytes = loc, hex.EncodeToString(symbol.Data[l.Offset:end])
			if len(origins) > 0 && origins[0].Start <= l.Offset {
				origin = origins[0]
			}
		}
		if !l.IsLabel {
			l.Text = "  " + l.Text
		}
		m.append(l.Text, origin.Op, places.index(origin.Loc))
		m.Offset, m.Bytes, m.Note = append(m.Offset, l.Offset), append(m.Bytes, bytes), append(m.Note, notes[origin.Opcode])
	}
	for _, b := range trace.Blocks {
		m.Blocks = append(m.Blocks, block{m.rowAt(b.Start), m.rowAt(b.End), slices.Compact(slices.Sorted(slices.Values(b.Succs))), b.Depth})
	}
	m.addRanges(target, trace.Ranges)
}

// rowAt returns the first row at or after an offset.
func (m *machineCode) rowAt(offset uint32) int {
	row, _ := slices.BinarySearch(m.Offset, offset)
	return row
}

// halfRowAt returns the edge between two blocks, or else the middle of the instruction that ends at an offset.
func (m *machineCode) halfRowAt(offset uint32, isEdge bool) int {
	if isEdge {
		return 2 * m.rowAt(offset)
	}
	return max(0, 2*m.rowAt(offset)-1)
}

// A lane is a register, or else a slot.
type lane struct {
	slot int32 // The least for a register.
	reg  asm.Reg
}

func laneOf(r asm.TracedRange) lane {
	if r.Reg != asm.NoReg {
		return lane{math.MinInt32, r.Reg}
	}
	return lane{slot: r.Slot}
}

// addRanges joins those of one value that meet where a block ends.
func (m *machineCode) addRanges(target ksc.Target, ranges []asm.TracedRange) {
	byLane := map[lane][]liveRange{}
	for _, r := range ranges {
		next, list := liveRange{From: m.halfRowAt(r.Start, r.IsLiveIn), To: m.halfRowAt(r.End, r.IsLiveOut), Value: nameOf(r)}, byLane[laneOf(r)]
		if last := len(list) - 1; last >= 0 && r.IsLiveIn && list[last].Value == next.Value && list[last].To == next.From {
			list[last].To = next.To
		} else if next.From < next.To {
			byLane[laneOf(r)] = append(list, next)
		}
	}
	for _, l := range slices.SortedFunc(maps.Keys(byLane), func(x, y lane) int { return cmp.Or(cmp.Compare(x.slot, y.slot), cmp.Compare(x.reg, y.reg)) }) {
		for _, r := range byLane[l] {
			r.Lane = len(m.Lanes)
			m.Ranges = append(m.Ranges, r)
		}
		m.Lanes = append(m.Lanes, l.name(target))
	}
}

// name spells an offset as the disassembler does.
func (l lane) name(target ksc.Target) string {
	switch {
	case l.reg != asm.NoReg:
		return target.RegisterName(l.reg)
	case target.Arch == asm.AMD64:
		return fmt.Sprintf("[%#x]", l.slot)
	}
	return fmt.Sprintf("[%d]", l.slot)
}

// nameOf returns the name of a value in the IR, or else one for a constant or a temporary.
func nameOf(r asm.TracedRange) string {
	switch {
	case r.IsConstant:
		return fmt.Sprint("c", r.Value-asm.FirstVirtual)
	case r.ID < 0:
		return fmt.Sprint("t", r.Value-asm.FirstVirtual)
	}
	return fmt.Sprint("%", r.ID)
}
