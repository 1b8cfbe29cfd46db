package asm

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

// Debug is what a debugger is told about a function, in no particular format.
// All its offsets are from the function's first instruction.
type Debug struct {
	Lines []Line // In order of offset; the first is at zero.
	// OtherFiles holds those besides the function's own that its lines are in.
	OtherFiles []string
	// Scopes is a tree in preorder. Its root is the function itself.
	Scopes []Scope
	// HasSourceTypes says that the source has described some of its types, which are then not just those of the IR.
	HasSourceTypes bool
}

// PositionAt returns the position of the code at an offset. A nil Debug knows none.
func (d *Debug) PositionAt(offset uint32) (at Position) {
	for i := 0; d != nil && i < len(d.Lines) && d.Lines[i].Offset <= offset; i++ {
		at = d.PositionOf(d.Lines[i])
	}
	return at
}

// PositionOf returns the position of one of the lines.
func (d *Debug) PositionOf(l Line) Position {
	if l.File == 0 {
		return Position{d.Scopes[0].Routine.File, l.Line, l.Column}
	}
	return Position{d.OtherFiles[l.File-1], l.Line, l.Column}
}

// Position is a place in the source. Line 0 is no place in particular.
type Position struct {
	File         string
	Line, Column uint32
}

// Line gives the position of the code from Offset up to the next Line. There is one for most instructions.
type Line struct {
	Offset, Line, Column uint32
	// File is zero for the function's own, and else counts [Debug.OtherFiles] from 1.
	File uint32
	// Statement marks a good place to stop for this line, and PrologueEnd the one
	// for the function.
	Statement, PrologueEnd bool
}

// Range is the code from Start up to End.
type Range struct{ Start, End uint32 }

// Scope is a function, an inlined call, or a part of either with variables of its own.
type Scope struct {
	Depth int // How many scopes are around it.
	// Routine is the function, or the one that was inlined at Call. A part has none.
	Routine   *Routine
	Call      Position
	Ranges    []Range    // In order, and within those of the scope around it.
	Variables []Variable // Parameters are in order.
}

// Routine is a function of the source.
type Routine struct {
	Name string
	Position
	Result *ir.SourceType // Nil if there is none.
}

// Variable is a variable of the source.
type Variable struct {
	Name string
	Position
	Type      *ir.SourceType
	Parameter bool
	// IsBoxed says that its one piece is an address, and that the value is BoxOffset bytes past that.
	IsBoxed   bool
	BoxOffset int64
	// Pieces are in order and do not overlap. A global has none.
	Pieces []Piece
}

// Piece is some of the bytes of a variable, or all.
type Piece struct {
	Offset, Size int64
	// IsLowBit says that its locations hold junk in all their bits but one.
	IsLowBit bool
	// Locations are in order and do not overlap. Where there is none, the value is unknown.
	Locations []Location
}

// Location says where a variable is while the next instruction is in a range.
type Location struct {
	Range
	Kind LocationKind
	// Addend is what must be added to the word that is there.
	Addend int16
	Value  int64
}

// LocationKind says what the Value of a [Location] is.
type LocationKind uint8

// The kinds of location.
const (
	InRegister LocationKind = iota + 1 // The DWARF number of a register.
	InFrame                            // An offset from the frame address; see [UnwindStep].
	Constant                           // The bits of the value.
)

// AppendLocation adds l to a list, or lengthens the last entry if l continues it.
func AppendLocation(list []Location, l Location) []Location {
	if n := len(list); n > 0 && list[n-1].End == l.Start && list[n-1].Kind == l.Kind && list[n-1].Value == l.Value && list[n-1].Addend == l.Addend {
		list[n-1].End = l.End
		return list
	}
	return append(list, l)
}

// Mark asks for the offset of the next instruction.
func (b *Buffer) Mark() { ir.Push(&b.marks, b.here()) }

// Marks returns the offsets that were asked for in the function last linked.
func (b *Buffer) Marks() []uint32 { return b.marked }

func (b *Buffer) resolveMarks() {
	b.marked = slices.Grow(b.marked[:0], len(b.marks))[:len(b.marks)]
	marked, gaps, growth := b.marked, int32(0), int32(0)
	for i, p := range b.marks {
		if p.gaps != gaps { // Marks are in order, and most follow the same gap as the one before.
			gaps, growth = p.gaps, b.address(p)-p.offset
		}
		marked[i] = uint32(p.offset + growth)
	}
}
