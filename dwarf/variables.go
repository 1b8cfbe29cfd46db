package dwarf

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/go-delve/delve/pkg/dwarf/op"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
)

// A sighting says where each piece of a variable is, throughout a range. One that is unknown has no kind.
type sighting struct {
	asm.Range
	*asm.Variable
	at []asm.Location
	// symbol is the index of a global, which has no pieces.
	symbol int
}

// A locator writes the expression for something that can be told from a sighting.
type locator func(*buffer, *sighting)

func (u *unit) variable(v *asm.Variable, scope asm.Range) {
	shape := localEntry
	if v.Parameter {
		shape = parameterEntry
	}
	if u.sight(v); v.Type.Kind != ir.SourceArray || v.Type.Count == 1 {
		u.declare(shape, v, scope, 0, (*buffer).place)
		return
	}
	u.declare(shape, v, scope, u.grid(v.Type, scope), func(b *buffer, s *sighting) { b.pushWord(s, v.Type.AddressAt) })
}

// global writes one as if it were static in C, since gdb 13 finds no other outside a namespace of Rust's.
func (u *unit) global(symbol int) {
	v := u.symbols[symbol].Variable
	u.sightings = append(u.sightings[:0], sighting{Variable: v, symbol: symbol})
	u.variable(v, asm.Range{})
}

// declare writes the entry of a variable. It has the type at an offset in the unit, or with none its own.
func (u *unit) declare(shape abbrev, v *asm.Variable, scope asm.Range, typeAt uint32, locate locator) {
	known, fixed := u.reach(scope)
	u.info.bytes(shape + flag(known) + flag(known && !fixed))
	u.info.text(v.Name)
	if u.position(v.Position); typeAt != 0 {
		u.info.u32(typeAt)
	} else {
		u.typeOf(v.Type, asShown)
	}
	u.location(scope, locate)
}

// grid writes a type for one variable that is an array of several dimensions, and returns its offset.
// Its sizes and strides are variables with no name, like the length of an array of variable length in C.
func (u *unit) grid(t *ir.SourceType, scope asm.Range) uint32 {
	info := &u.info
	known, fixed := u.reach(scope)
	extent := func(offset, scale int64) (entry uint32) {
		entry = info.here() - u.start
		info.bytes(extentEntry + flag(known) + flag(known && !fixed))
		u.typeOf(word, asShown)
		u.location(scope, func(b *buffer, s *sighting) {
			b.pushWord(s, offset)
			b.operation(op.DW_OP_constu, scale)
			b.bytes(byte(op.DW_OP_mul), byte(op.DW_OP_stack_value))
		})
		return entry
	}
	var inner uint32
	for i := t.Count - 1; i >= 0; i-- {
		size, stride := extent(sizeAt(t, i), 1), uint32(0)
		if inner != 0 {
			stride = extent(strideAt(t, i), t.Elem.Size)
		}
		entry := info.here() - u.start
		if info.bytes(arrayEntry); inner == 0 {
			u.typeOf(t.Elem, asStored)
			info.bytes(rangeEntry)
		} else {
			info.u32(inner)
			info.bytes(stridedRangeEntry)
			info.u32(stride)
		}
		info.u32(size)
		info.bytes(endOfChildren)
		inner = entry
	}
	return inner
}

// sight cuts the code into the ranges in which no piece of a variable moves, and keeps those in which it is worth showing.
func (u *unit) sight(v *asm.Variable) {
	if len(v.Pieces) == 0 {
		return
	}
	u.sightings, u.places = u.sightings[:0], u.places[:0]
	if len(v.Pieces) == 1 && v.Type.Kind < ir.SourceArray { // As most are.
		for i, l := range v.Pieces[0].Locations {
			if !v.IsBoxed || l.Kind != asm.Constant {
				u.sightings = append(u.sightings, sighting{Range: l.Range, Variable: v, at: v.Pieces[0].Locations[i : i+1]})
			}
		}
		return
	}
	needed := 1
	if v.Type.Kind >= ir.SourceArray && !v.IsBoxed {
		needed = 2 * v.Type.Count // Some of its words are of no use without the rest.
	}
	u.passed = ir.Zeroed(u.passed, len(v.Pieces))
	for start, end := uint32(0), uint32(0); end != math.MaxUint32; start = end {
		first, known := len(u.places), 0
		end = math.MaxUint32
		for i := range v.Pieces {
			list, here := v.Pieces[i].Locations, asm.Location{}
			for u.passed[i] < len(list) && list[u.passed[i]].End <= start {
				u.passed[i]++
			}
			if rest := list[u.passed[i]:]; len(rest) > 0 && rest[0].Start > start {
				end = min(end, rest[0].Start)
			} else if len(rest) > 0 {
				here, end, known = rest[0], min(end, rest[0].End), known+1
			}
			u.places = append(u.places, here)
		}
		if known < needed || v.IsBoxed && u.places[first].Kind == asm.Constant {
			u.places = u.places[:first]
			continue
		}
		u.sightings = append(u.sightings, sighting{Range: asm.Range{Start: start, End: end}, Variable: v, at: u.places[first:]})
	}
}

// reach reports whether the variable last sighted is ever known, and whether it is in one place throughout its scope.
func (u *unit) reach(scope asm.Range) (known, fixed bool) {
	known = len(u.sightings) > 0
	return known, known && u.sightings[0].Start <= scope.Start && u.sightings[0].End >= scope.End
}

// location writes that attribute, if there is one, in the form that [unit.reach] implies.
func (u *unit) location(scope asm.Range, locate locator) {
	info, loc := &u.info, &u.loc
	switch known, fixed := u.reach(scope); {
	case fixed:
		info.bytes(0)
		start := len(info.data)
		locate(info, &u.sightings[0])
		// Only a list of pieces needs over a byte for its length, and that has no relocation to move.
		var length [binary.MaxVarintLen32]byte
		info.data = slices.Replace(info.data, start-1, start, length[:binary.PutUvarint(length[:], uint64(len(info.data)-start))]...)
	case known:
		info.offset(locSection, loc.here())
		loc.startList(u.function)
		for i := range u.sightings {
			loc.span(u.sightings[i].Range)
			loc.u16(0)
			start := len(loc.data)
			locate(loc, &u.sightings[i])
			binary.LittleEndian.PutUint16(loc.data[start-2:], uint16(len(loc.data)-start))
		}
		loc.endList()
	}
}

func (b *buffer) operation(code op.Opcode, operand int64) {
	b.bytes(byte(code))
	b.unsigned(uint32(operand))
}

func (s *sighting) isInMemory() bool { return s.IsBoxed || len(s.Pieces) == 0 }

// place writes where a variable is.
func (b *buffer) place(s *sighting) {
	start, end := shownPart(s.Type)
	if s.isInMemory() {
		b.pushAddress(s, start)
		return
	}
	if p := &s.Pieces[0]; p.Offset == start && p.Offset+p.Size == end {
		b.placeOfPiece(p, s.at[0])
		return
	}
	for i := range s.Pieces {
		if p := &s.Pieces[i]; s.at[i].Kind != 0 && p.Offset >= start {
			if p.Offset > start {
				b.operation(op.DW_OP_piece, p.Offset-start)
			}
			b.placeOfPiece(p, s.at[i])
			b.operation(op.DW_OP_piece, p.Size)
			start = p.Offset + p.Size
		}
	}
	if start < end {
		b.operation(op.DW_OP_piece, end-start)
	}
}

func (b *buffer) placeOfPiece(p *asm.Piece, l asm.Location) {
	switch {
	case l.Kind == asm.Constant:
		var bits [8]byte
		binary.LittleEndian.PutUint64(bits[:], uint64(l.Value))
		b.bytes(byte(op.DW_OP_implicit_value), byte(p.Size))
		b.bytes(bits[:p.Size]...)
	case p.IsLowBit:
		b.push(l, 1)
		b.bytes(byte(op.DW_OP_lit1), byte(op.DW_OP_and), byte(op.DW_OP_stack_value))
	case l.Addend != 0:
		b.push(l, addressSize)
		b.bytes(byte(op.DW_OP_stack_value))
	case l.Kind == asm.InFrame:
		b.bytes(byte(op.DW_OP_fbreg))
		b.signed(l.Value)
	case l.Value <= int64(op.DW_OP_reg31-op.DW_OP_reg0):
		b.bytes(byte(op.DW_OP_reg0) + byte(l.Value))
	default:
		b.operation(op.DW_OP_regx, l.Value)
	}
}

// push puts an integer of some size on the stack of an expression.
func (b *buffer) push(l asm.Location, size byte) {
	switch l.Kind {
	case asm.Constant:
		b.bytes(byte(op.DW_OP_consts))
		b.signed(l.Value)
	case asm.InFrame:
		b.bytes(byte(op.DW_OP_fbreg))
		b.signed(l.Value)
		b.bytes(byte(op.DW_OP_deref_size), size)
	case asm.InRegister:
		b.operation(op.DW_OP_bregx, l.Value)
		b.signed(0)
	}
	if l.Addend != 0 {
		b.operation(op.DW_OP_plus_uconst, int64(l.Addend))
	}
}

// pushAddress pushes that of a byte of a variable that is in memory.
func (b *buffer) pushAddress(s *sighting, offset int64) {
	if s.IsBoxed {
		b.push(s.at[0], addressSize)
		b.operation(op.DW_OP_plus_uconst, s.BoxOffset+offset)
	} else {
		b.bytes(byte(op.DW_OP_addr))
		b.address(s.symbol, uint32(offset))
	}
}

// pushWord pushes a word of a variable, which must be known.
func (b *buffer) pushWord(s *sighting, offset int64) {
	if s.isInMemory() {
		b.pushAddress(s, offset)
		b.bytes(byte(op.DW_OP_deref))
	} else {
		b.push(s.at[slices.IndexFunc(s.Pieces, func(p asm.Piece) bool { return p.Offset == offset })], addressSize)
	}
}
