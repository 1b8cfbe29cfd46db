// Package dwarf writes the unwind tables and the debug information of compiled
// functions, for any file format: [NewFrames] makes .eh_frame, [ExceptionTable] what it
// leads to, and [Sections] the rest. Each refers to a symbol by its index in the list that it is given.
//
// It writes DWARF 4, which GNU's, LLVM's and Apple's tools all read. Nothing in the
// output depends on the time or the working directory.
package dwarf

import (
	"encoding/binary"

	"github.com/go-delve/delve/pkg/dwarf/leb128"
)

const (
	version     = 4
	addressSize = 8
)

// Section is one section of debug information.
type Section struct {
	// Name is such as "debug_info". ELF puts "." before it, and Mach-O "__".
	Name string
	// Data has each relocation's addend in its field. So the offsets into other sections
	// are already right unless a linker joins these sections to others.
	Data   []byte
	Relocs []Reloc // In order of offset.
}

// Reloc is a field of a section that depends on where something is placed.
type Reloc struct {
	Offset uint32
	Kind   RelocKind
	Target int
	Addend uint32
}

// RelocKind says what the Target of a [Reloc] is.
type RelocKind uint8

// The kinds of relocation.
const (
	// SymbolAddress is the 64-bit address of the symbol with the index Target, plus Addend.
	SymbolAddress RelocKind = iota + 1
	// SectionOffset is the 32-bit offset Addend into the section with the index Target.
	SectionOffset
)

// Resolve fills in the addresses of symbols, for a file that will not be linked again.
func (s *Section) Resolve(addressOf func(symbol int) uint64) {
	for _, r := range s.Relocs {
		if r.Kind == SymbolAddress {
			binary.LittleEndian.PutUint64(s.Data[r.Offset:], addressOf(r.Target)+uint64(r.Addend))
		}
	}
}

// A buffer is a section being written.
type buffer struct {
	data   []byte
	relocs []Reloc
}

func (b *buffer) reserve(bytes, relocs int) {
	b.data, b.relocs = make([]byte, 0, bytes), make([]Reloc, 0, relocs)
}

// WriteByte suits the leb128 package.
func (b *buffer) WriteByte(c byte) error {
	b.data = append(b.data, c)
	return nil
}

func (b *buffer) here() uint32       { return uint32(len(b.data)) }
func (b *buffer) bytes(cs ...byte)   { b.data = append(b.data, cs...) }
func (b *buffer) u16(n uint16)       { b.data = binary.LittleEndian.AppendUint16(b.data, n) }
func (b *buffer) u32(n uint32)       { b.data = binary.LittleEndian.AppendUint32(b.data, n) }
func (b *buffer) u64(n uint64)       { b.data = binary.LittleEndian.AppendUint64(b.data, n) }
func (b *buffer) unsigned(n uint32)  { b.data = binary.AppendUvarint(b.data, uint64(n)) }
func (b *buffer) signed(n int64)     { leb128.EncodeSigned(b, n) }
func (b *buffer) text(s string)      { b.data = append(append(b.data, s...), 0) }
func (b *buffer) patch(at, n uint32) { binary.LittleEndian.PutUint32(b.data[at:], n) }

// open starts something that is preceded by its 32-bit length, and close ends it.
func (b *buffer) open() (start uint32) {
	b.u32(0)
	return b.here()
}

func (b *buffer) close(start uint32) { b.patch(start-4, b.here()-start) }

func (b *buffer) address(symbol int, offset uint32) {
	b.relocs = append(b.relocs, Reloc{b.here(), SymbolAddress, symbol, offset})
	b.u64(uint64(offset))
}

func (b *buffer) offset(section int, offset uint32) {
	b.relocs = append(b.relocs, Reloc{b.here(), SectionOffset, section, offset})
	b.u32(offset)
}
