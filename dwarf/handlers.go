package dwarf

import (
	"encoding/binary"
	"fmt"

	"github.com/ksc/ksc/asm"
)

// TypeFieldSize is the size of the field that [ExceptionTable] has for each type.
const TypeFieldSize = 4

// ExceptionTable returns what the personalities of GCC and LLVM read about a function: its part of
// .gcc_except_table, which is aligned to 4 bytes. That ends with a field for each of its types, the
// last first. The caller sets each to the distance from there to a word that holds the type's
// address, and leaves that of [asm.AnyException] zero.
func ExceptionTable(function *asm.Symbol) []byte {
	var sites, actions buffer
	addSite := func(start, end, pad, action uint32) {
		if start < end {
			for _, n := range [...]uint32{start, end - start, pad, action} {
				sites.unsigned(n)
			}
		}
	}
	// A call that is in no range ends the program, so the rest of the code needs ranges too.
	// Only the last byte of a call is looked up.
	h, known, covered := function.Handlers, map[string]uint32{}, uint32(0)
	for _, site := range h.Sites {
		key := fmt.Sprint(site.Clauses)
		if _, ok := known[key]; !ok {
			known[key] = actions.actions(site.Clauses)
		}
		addSite(covered, site.Return-1, 0, 0)
		addSite(site.Return-1, site.Return, site.Pad, known[key])
		covered = site.Return
	}
	addSite(covered, function.CodeSize, 0, 0)

	b := buffer{data: []byte{omitted, omitted}} // Pads are relative to the function.
	const distanceSize = 5                      // It is of fixed length, as the padding depends on it.
	if len(h.Types) > 0 {
		b.data[1] = indirect | fromField | signed32
		b.bytes(make([]byte, distanceSize)...)
	}
	afterDistance := b.here()
	b.bytes(unsignedLEB)
	b.unsigned(sites.here())
	b.bytes(sites.data...)
	b.bytes(actions.data...)
	if len(h.Types) > 0 {
		b.bytes(make([]byte, int(-b.here()%TypeFieldSize)+len(h.Types)*TypeFieldSize)...)
		field := b.data[afterDistance-distanceSize : afterDistance]
		for i := binary.PutUvarint(field, uint64(b.here()-afterDistance)) - 1; i < distanceSize-1; i++ {
			field[i] |= 0x80
		}
	}
	return b.data
}

// actions adds a chain of records, and returns the number by which a call site names it.
func (b *buffer) actions(c asm.Clauses) uint32 {
	if len(c.Catches) == 0 {
		return 0 // That is a cleanup.
	}
	const last, followed = 0, 1 // The distance to the next record, from this field.
	first := b.here() + 1
	for _, selector := range c.Catches {
		b.signed(int64(selector))
		b.bytes(followed)
	}
	if c.Cleanup {
		b.bytes(0, followed)
	}
	b.data[len(b.data)-1] = last
	return first
}
