package dwarf

import (
	"encoding/binary"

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
		chain := actionChain(site.Clauses)
		if chain != "" && known[chain] == 0 { // Action zero is a cleanup.
			known[chain] = actions.here() + 1
			actions.data = append(actions.data, chain...)
		}
		addSite(covered, site.Return-1, 0, 0)
		addSite(site.Return-1, site.Return, site.Pad, known[chain])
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

// actionChain returns the records that a personality tries in turn, if a pad catches anything.
func actionChain(c asm.Clauses) string {
	if len(c.Catches) == 0 {
		return ""
	}
	const last, followed = 0, 1 // The distance to the next record, from this field.
	var b buffer
	for _, selector := range c.Catches {
		b.signed(int64(selector))
		b.bytes(followed)
	}
	if c.Cleanup {
		b.bytes(0, followed)
	}
	b.data[len(b.data)-1] = last
	return string(b.data)
}
