package asm

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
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

// An entry is a part of the pool that holds the distance from its table to a label.
type entry struct {
	table, offset int32
	target        Label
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

func (b *Buffer) handlers() *Handlers {
	if len(b.sites) == 0 {
		return nil
	}
	h := &Handlers{Sites: make([]CallSite, len(b.sites))}
	for i, s := range b.sites {
		h.Sites[i] = CallSite{uint32(b.address(s.place)), uint32(b.address(b.labels[s.pad])), s.clauses}
	}
	return h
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

// Constant returns the address of a copy of data that follows the code. It is
// aligned to its length, which is a power of two.
func (b *Buffer) Constant(data []byte) Mem { return b.intern(data, int32(len(data))) }

// CString returns the address of a copy of text, with a zero after it, that follows the code.
func (b *Buffer) CString(text string) Mem { return b.intern(append([]byte(text), 0), 1) }

func (b *Buffer) intern(data []byte, align int32) Mem {
	if b.poolIndex == nil {
		b.poolIndex, b.seed = map[uint64]int32{}, maphash.MakeSeed()
	}
	size, hash := int32(len(data)), maphash.Bytes(b.seed, data)
	offset, known := b.poolIndex[hash]
	if !known || offset%align != 0 || !bytes.HasPrefix(b.pool[offset:], data) {
		offset = b.reserve(size, align)
		copy(b.pool[offset:], data)
		b.poolIndex[hash] = offset
	}
	return Mem{Kind: MemPool, Disp: offset}
}

func (b *Buffer) reserve(size, align int32) (offset int32) {
	offset = ints.AlignUp(int32(len(b.pool)), align)
	b.pool = append(b.pool, make([]byte, int(offset+size)-len(b.pool))...)
	b.align = max(b.align, uint32(align))
	return offset
}

// EntrySize is the size of an entry of a jump table.
const EntrySize = 4

// Table returns the address of a jump table of n entries that follows the code.
func (b *Buffer) Table(n int) Mem {
	return Mem{Kind: MemPool, Disp: b.reserve(int32(n)*EntrySize, EntrySize)}
}

// SetEntry makes entry i of a table hold the signed distance from the table to target.
func (b *Buffer) SetEntry(table Mem, i int, target Label) {
	b.entries = append(b.entries, entry{table.Disp, table.Disp + int32(i)*EntrySize, target})
}

// Refer notes that the next bytes of Code depend on the distance to target,
// which is a label, a constant, or a symbol that needs a relocation of this kind.
func (b *Buffer) Refer(target Mem, kind RelocKind) {
	ir.Push(&b.fields, field{b.here(), target, kind})
}

// address returns where p ends up, given the present sizes of the gaps.
func (b *Buffer) address(p place) int32 {
	if p == unbound {
		panic("asm: a label is used but never bound")
	}
	if p.gaps == 0 {
		return p.offset
	}
	return p.offset + b.gaps[p.gaps-1].growth
}

func (b *Buffer) distance(g *gap) int32 {
	start := g.offset + g.growth - int32(g.size)
	if g.toPool {
		return b.poolStart() + int32(g.target) - start
	}
	return b.address(b.labels[g.target]) - start
}

func (b *Buffer) poolStart() int32 { return ints.AlignUp(b.address(b.here()), int32(max(b.align, 16))) }

// relax sizes the gaps. Branches start short and only grow. Each round may push
// just one more out of reach, so after some rounds distances are overstated,
// doubly each time, which bounds the number of rounds.
func (b *Buffer) relax(enc Encoding) {
	const exactRounds = 16
	for round, grew := 0, true; grew; round++ {
		growth := int32(0)
		for i := range b.gaps {
			g := &b.gaps[i]
			if g.align != 0 {
				g.size = uint8(-(g.offset + growth) & int32(g.align-1))
			}
			growth += int32(g.size)
			g.growth = growth
		}
		grew = false
		for i := range b.gaps {
			g := &b.gaps[i]
			if g.align != 0 {
				continue
			}
			distance := int64(b.distance(g)) << max(0, round-exactRounds)
			if size := enc.ReachSize(g.inst, int32(max(-1<<30, min(distance, 1<<30)))); size > g.size {
				g.size, grew = size, true
			}
		}
	}
}

// Link lays out the function, returns it as a Local symbol, and resets b.
func (b *Buffer) Link(name string, enc Encoding) *Symbol {
	b.relax(enc)
	align := max(b.align, 16)
	codeSize := b.address(b.here())
	poolStart := codeSize
	if len(b.pool) > 0 {
		poolStart = b.poolStart()
	}
	data := make([]byte, int(poolStart)+len(b.pool))
	copy(data[poolStart:], b.pool)
	for _, e := range b.entries {
		binary.LittleEndian.PutUint32(data[poolStart+e.offset:], uint32(b.address(b.labels[e.target])-poolStart-e.table))
	}

	from, to := int32(0), 0
	for i := range b.gaps {
		g := &b.gaps[i]
		to += copy(data[to:], b.Code[from:g.offset])
		if code := data[to : to+int(g.size)]; g.align != 0 {
			enc.PutPadding(code)
		} else {
			enc.PutReach(code, g.inst, b.distance(g))
		}
		from, to = g.offset, to+int(g.size)
	}
	copy(data[to:], b.Code[from:])

	sym := &Symbol{Name: name, Kind: Text, Align: align, Data: data, CodeSize: uint32(codeSize), Handlers: b.handlers()}
	for n := len(b.steps); n > 0 && b.address(b.steps[n-1].place) == codeSize; n-- {
		b.steps = b.steps[:n-1]
	}
	if len(b.steps) > 0 {
		sym.Unwind = make([]UnwindStep, len(b.steps))
	}
	for i, s := range b.steps {
		sym.Unwind[i] = s.UnwindStep
		sym.Unwind[i].Offset = uint32(b.address(s.place))
	}
	for _, f := range b.fields {
		at := b.address(f.place)
		switch f.target.Kind {
		case MemPool:
			enc.PutDistance(data[at:], poolStart+f.target.Disp-at)
		case MemLabel:
			enc.PutDistance(data[at:], b.address(b.labels[f.target.ID])+f.target.Disp-at)
		default:
			if sym.Relocs == nil {
				sym.Relocs = make([]Reloc, 0, len(b.symbols))
			}
			sym.Relocs = append(sym.Relocs, Reloc{uint32(at), f.reloc, f.target.Disp, b.symbols[f.target.ID]})
		}
	}
	b.resolveMarks()
	b.Reset()
	return sym
}
