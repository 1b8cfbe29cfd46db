package objfile

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/go-delve/delve/pkg/dwarf/leb128"
)

// The instructions of dyld's rebase and bind programs. The low four bits are an operand.
const (
	fixupDone = 0x00

	rebasePointers = 0x11
	rebaseAt       = 0x20 // The operand is a segment, and an offset follows.
	rebaseOnce     = 0x51

	bindLibrary  = 0x20
	bindSymbol   = 0x40
	bindPointers = 0x51
	bindAddend   = 0x60
	bindAt       = 0x70
	bindOnce     = 0x90
)

// addDyldInfo adds the programs that fill in the pointers, and the index of exports.
func (f *machoLinked) addDyldInfo() {
	var segmentOf [numSections]int
	for id, s := range f.byID {
		segmentOf[id] = slices.IndexFunc(f.segments, func(segment *machoSegment) bool { return slices.Contains(segment.sections, s) })
	}
	var rebase, bind bytes.Buffer
	moveTo := func(program *bytes.Buffer, opcode byte, p place) {
		segment := segmentOf[p.section]
		program.WriteByte(opcode | byte(segment))
		leb128.EncodeUnsigned(program, f.im.addr(p)-f.segments[segment].Addr)
	}
	var afterRebase place // Each fixup steps to the next word.
	for _, p := range f.im.pointers {
		target := &f.im.symbols[p.target]
		if target.def != nil {
			if p.place != afterRebase {
				moveTo(&rebase, rebaseAt, p.place)
			}
			rebase.WriteByte(rebaseOnce)
			afterRebase = p.place.plus(wordSize)
			continue
		}
		bind.WriteByte(bindLibrary)
		leb128.EncodeUnsigned(&bind, uint64(f.ordinal(target.Name)))
		bind.WriteByte(bindSymbol)
		bind.WriteString("_" + target.Name + "\x00")
		bind.WriteByte(bindAddend)
		leb128.EncodeSigned(&bind, int64(p.addend))
		moveTo(&bind, bindAt, p.place)
		bind.WriteByte(bindOnce)
	}
	add := func(setType byte, program []byte) machoTable {
		if len(program) == 0 {
			return machoTable{}
		}
		return f.addTable(padded(slices.Concat([]byte{setType}, program, []byte{fixupDone}), wordSize))
	}
	f.rebase, f.bind = add(rebasePointers, rebase.Bytes()), add(bindPointers, bind.Bytes())

	exports := make([]trieEntry, len(f.symbols.exported))
	for i, id := range f.symbols.exported {
		s := &f.im.symbols[id]
		exports[i] = trieEntry{"_" + s.Name, f.im.addr(s.place) - f.text.Addr}
	}
	if len(exports) > 0 {
		f.exports = f.addTable(padded(appendTrie(nil, exports, 0), wordSize))
	}
}

// trieEntry is an exported name, with its offset from the header.
type trieEntry struct {
	name   string
	offset uint64
}

// appendTrie appends the node for sorted entries that share their first depth bytes,
// and then its descendants. A node has the export that ends there, if any, and an
// edge for each next byte: a label and the offset of a child. That offset is a ULEB128
// of fixed length, so that it can be filled in once the child has its place.
func appendTrie(b []byte, entries []trieEntry, depth int) []byte {
	const regularExport, childOffsetSize = 0, 5
	var export []byte
	if len(entries[0].name) == depth {
		export = binary.AppendUvarint([]byte{regularExport}, entries[0].offset)
		entries = entries[1:]
	}
	b = append(append(b, byte(len(export))), export...)

	type edge struct {
		entries      []trieEntry
		depth, field int
	}
	var edges []edge
	count := len(b)
	b = append(b, 0)
	for len(entries) > 0 {
		first, n, end := entries[0].name, 1, depth+1
		for n < len(entries) && entries[n].name[depth] == first[depth] {
			n++
		}
		for end < len(first) && first[end] == entries[n-1].name[end] {
			end++
		}
		b = append(append(b, first[depth:end]...), 0)
		edges, entries = append(edges, edge{entries[:n], end, len(b)}), entries[n:]
		b = append(b, make([]byte, childOffsetSize)...)
	}
	b[count] = byte(len(edges))
	for _, e := range edges {
		for i := range childOffsetSize {
			b[e.field+i] = byte(len(b)>>(7*i))&0x7f | flagIf[byte](i < childOffsetSize-1, 0x80)
		}
		b = appendTrie(b, e.entries, e.depth)
	}
	return b
}
