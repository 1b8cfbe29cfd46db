package asm

import (
	"hash/maphash"
	"slices"

	"github.com/ksc/ksc/ir"
)

// Label is a place in the code of one function.
type Label uint32

// Mem returns the address of l.
func (l Label) Mem() Mem { return Mem{Kind: MemLabel, ID: uint32(l)} }

// Encoding is what a Buffer needs to know about a target to lay out its code.
type Encoding interface {
	// ReachSize returns the size of the shortest form of an instruction given to
	// [Buffer.Reach], for a target distance bytes from its own start.
	ReachSize(inst uint32, distance int32) uint8
	// PutReach fills code, which is at least that long, with the instruction.
	PutReach(code []byte, inst uint32, distance int32)
	// PutPadding fills code with instructions that do nothing.
	PutPadding(code []byte)
	// PutDistance completes the field at the start of code that refers to a label
	// or constant distance bytes away.
	PutDistance(code []byte, distance int32)
}

// Buffer collects the code of one function at a time, with its labels,
// constants and relocations. A target's assembler embeds it. The zero value is ready.
type Buffer struct {
	// Code holds the instructions so far, except for branches and padding, whose
	// sizes are not known until the end.
	Code []byte

	gaps      []gap
	labels    []place
	fields    []field
	entries   []entry
	steps     []step
	sites     []site
	marks     []place
	marked    []uint32 // The offsets of the marks of the last function linked.
	symbols   []Ref
	pool      []byte
	poolIndex map[uint64]int32 // From the hash of a constant to its offset.
	seed      maphash.Seed
	align     uint32
}

// A gap is padding, or an instruction whose size depends on a distance, that belongs at an offset of Code.
type gap struct {
	offset int32
	growth int32  // The total size of the gaps up to and including this one.
	target uint32 // A label, or an offset in the pool.
	inst   uint32
	align  uint8 // Zero for an instruction.
	size   uint8
	toPool bool
}

// A place is an offset of Code that follows a number of gaps.
type place struct{ offset, gaps int32 }

var unbound = place{offset: -1}

// A field is a part of an instruction that holds the distance to target.
type field struct {
	place
	target Mem
	reloc  RelocKind
}

// A step is an UnwindStep whose offset is not yet known.
type step struct {
	place
	UnwindStep
}

// A site is a CallSite whose offsets are not yet known.
type site struct {
	place
	pad     Label
	clauses Clauses
}

// Reset discards the function so far.
func (b *Buffer) Reset() {
	b.Code, b.gaps, b.labels, b.fields = b.Code[:0], b.gaps[:0], b.labels[:0], b.fields[:0]
	b.steps, b.symbols, b.pool, b.align = b.steps[:0], b.symbols[:0], b.pool[:0], 0
	b.marks, b.entries, b.sites = b.marks[:0], b.entries[:0], b.sites[:0]
	// Clearing takes as long as the map has ever been large.
	if len(b.poolIndex) > 64 {
		b.poolIndex = nil
	}
	clear(b.poolIndex)
}

// Expect makes room for about so many instructions. To grow step by step would leave several times that as garbage.
func (b *Buffer) Expect(instructions int) {
	const bytesEach, perField = 7, 3
	b.Code, b.fields = slices.Grow(b.Code, bytesEach*instructions), slices.Grow(b.fields, instructions/perField)
}

func (b *Buffer) here() place { return place{int32(len(b.Code)), int32(len(b.gaps))} }

// NewLabel returns a label to Bind later. Labels count up from zero.
func (b *Buffer) NewLabel() Label {
	b.labels = append(b.labels, unbound)
	return Label(len(b.labels) - 1)
}

// Bind puts l at the next instruction.
func (b *Buffer) Bind(l Label) { b.labels[l] = b.here() }

// IsBound reports whether l is at an instruction so far.
func (b *Buffer) IsBound(l Label) bool { return b.labels[l] != unbound }

// Reach adds the shortest form of an instruction that reaches a label or a constant.
// Only the [Encoding] knows what inst means.
func (b *Buffer) Reach(inst uint32, target Mem) {
	g := gap{offset: int32(len(b.Code)), target: target.ID, inst: inst}
	if target.Kind == MemPool {
		g.target, g.toPool = uint32(target.Disp), true
	}
	b.gaps = append(b.gaps, g)
}

// Unwind adds a step that applies from the next instruction on.
func (b *Buffer) Unwind(kind UnwindKind, reg uint8, value int32) {
	if last := len(b.steps) - 1; kind == Recall && b.steps[last].Kind == Remember {
		b.steps = b.steps[:last]
		return
	}
	b.steps = append(b.steps, step{b.here(), UnwindStep{Kind: kind, Reg: reg, Value: value}})
}

// LandAt gives the call just added a landing pad. The rest of [Symbol.Handlers] is left to the caller.
func (b *Buffer) LandAt(pad Label, clauses Clauses) {
	b.sites = append(b.sites, site{b.here(), pad, clauses})
}

// Align pads the code to a multiple of n bytes, a power of two.
func (b *Buffer) Align(n uint8) {
	b.gaps = append(b.gaps, gap{offset: int32(len(b.Code)), align: n})
	b.align = max(b.align, uint32(n))
}

// Symbol returns the address of target.
func (b *Buffer) Symbol(target Ref) Mem {
	ir.Push(&b.symbols, target)
	return Mem{Kind: MemSymbol, ID: uint32(len(b.symbols) - 1)}
}

// GOT returns the address of a word that holds the address of target.
func (b *Buffer) GOT(target Ref) Mem {
	m := b.Symbol(target)
	m.Kind = MemGOT
	return m
}

// Refer notes that the next bytes of Code depend on the distance to target,
// which is a label, a constant, or a symbol that needs a relocation of this kind.
func (b *Buffer) Refer(target Mem, kind RelocKind) {
	ir.Push(&b.fields, field{b.here(), target, kind})
}
