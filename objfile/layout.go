package objfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir/ints"
)

const wordSize = 8

// sectionID names a group of symbols that are protected and initialised alike.
type sectionID uint8

const (
	noSection sectionID = iota
	textSection
	stubSection
	readOnlySection
	exceptSection // The exception tables of functions.
	relROSection  // Constants that hold addresses. From here on, a loader writes to sections.
	gotSection
	dataSection
	zeroSection // Variables that start as zero, and so take no room in a file.
	numSections
)

type section struct {
	Extent
	Memory
}

// place is a position in a section. The zero place is nowhere.
type place struct {
	section sectionID
	offset  uint32
}

func (p place) exists() bool { return p.section != noSection }

func (p place) plus(offset uint32) place { return place{p.section, p.offset + offset} }

// pointer is a word that holds an address, and so depends on where things are loaded.
type pointer struct {
	place  place
	target symbolID
	addend int32
	call   bool // It is the slot of a stub.
}

// Image is linked code and data: complete, but for its addresses and its imports.
type Image struct {
	*resolver
	replaceable bool
	shared      bool // It is a shared library.
	start       symbolID
	sections    [numSections]section
	pointers    []pointer
}

// reserve grows e to hold part, and returns the offset of part.
func (e *Extent) reserve(part Extent) uint64 {
	align := max(part.Align, 1)
	offset := ints.AlignUp(e.Size, align)
	e.Size, e.Align = offset+part.Size, max(e.Align, align)
	return offset
}

func (im *Image) reserve(id sectionID, part Extent) place {
	return place{id, uint32(im.sections[id].reserve(part))}
}

func extentOf(def *asm.Symbol) Extent { return Extent{def.Size(), uint64(def.Align)} }

func (im *Image) addr(p place) uint64 { return im.sections[p.section].Addr + uint64(p.offset) }

func (im *Image) bytesAt(p place) []byte { return im.sections[p.section].Bytes[p.offset:] }

func (im *Image) sectionFor(s *symbol) sectionID {
	if s.isTable {
		return exceptSection
	}
	def := s.def
	switch def.Kind {
	case asm.Text:
		return textSection
	case asm.ReadOnly:
		if len(def.Data) == 0 && def.Zeros > MaxAlign {
			return zeroSection // Its protection is not worth the room in the file.
		}
		for _, reloc := range def.Relocs {
			if im.arch.rule(reloc.Kind).route == absolute {
				return relROSection
			}
		}
		return readOnlySection
	}
	if len(def.Relocs) == 0 && bytes.Count(def.Data, []byte{0}) == len(def.Data) {
		return zeroSection
	}
	return dataSection
}

// link does all that can be done before the sections have addresses.
func (im *Image) link() error {
	if err := im.layOut(); err != nil {
		return err
	}
	im.addIndirections()
	return nil
}

// layOut finds the live definitions and gives them places, in input order.
func (im *Image) layOut() error {
	if err := im.resolve(); err != nil {
		return err
	}
	for i := range im.symbols {
		if s := &im.symbols[i]; s.live && s.def != nil {
			s.place = im.reserve(im.sectionFor(s), extentOf(s.def))
		}
	}
	if code, data := im.Extents(); code.Size+data.Size > math.MaxInt32 {
		return errors.New("code and data exceed the limit of 2 GiB")
	}
	return nil
}

// indirect reports whether the address of s is for the loader to decide.
func (im *Image) indirect(s *symbol) bool { return s.def == nil || im.replaceable && s.exported() }

func (im *Image) needsStub(user, target *symbol) bool { return target != user && im.indirect(target) }

// addIndirections makes the stubs and GOT slots that references need, and lists
// the pointers. A stub has a slot of its own, so that a loader can send calls of a
// name somewhere else than its address: to an error, say, if it is not a function.
func (im *Image) addIndirections() {
	newSlot := func(target symbolID, call bool) place {
		slot := im.reserve(gotSection, Extent{wordSize, wordSize})
		im.pointers = append(im.pointers, pointer{place: slot, target: target, call: call})
		return slot
	}
	for i := range im.symbols {
		s := &im.symbols[i]
		if s.live && s.def != nil && s.def.Handlers != nil {
			if id := im.handled[symbolID(i)].personality; !im.symbols[id].slot.exists() {
				im.symbols[id].slot = newSlot(id, false)
			}
		}
		for j, id := range s.targets {
			reloc, target := &s.def.Relocs[j], &im.symbols[id]
			switch route := im.arch.rule(reloc.Kind).route; {
			case route == absolute:
				im.pointers = append(im.pointers, pointer{place: s.place.plus(reloc.Offset), target: id, addend: reloc.Addend})
			case route == viaSlot && !target.slot.exists():
				target.slot = newSlot(id, false)
			case route == branch && !target.stub.exists() && im.needsStub(s, target):
				target.stub = im.reserve(stubSection, extentOf(im.arch.stub()))
				newSlot(id, true)
			}
		}
	}
}

// copyDefinitions fills the sections that have memory with unrelocated contents.
func (im *Image) copyDefinitions() {
	var filled [numSections]uint32
	put := func(p place, data []byte) {
		mem := im.sections[p.section].Bytes
		if mem == nil {
			return
		}
		padding := byte(0)
		if p.section <= stubSection {
			padding = im.arch.padding
		}
		for i := filled[p.section]; i < p.offset; i++ {
			mem[i] = padding
		}
		filled[p.section] = p.offset + uint32(copy(mem[p.offset:], data))
	}
	for i := range im.symbols {
		if s := &im.symbols[i]; s.place.exists() {
			put(s.place, s.def.Data)
			if zeros, mem := s.def.Zeros, im.sections[s.place.section].Bytes; zeros > 0 && s.place.section == zeroSection {
				filled[zeroSection] += zeros // They are not touched, so they cost nothing.
			} else if mem != nil {
				clear(mem[filled[s.place.section]:][:zeros])
			}
		}
	}
	for _, p := range im.pointers {
		if p.call {
			put(im.symbols[p.target].stub, im.arch.stub().Data)
		}
	}
}

// write fills and relocates the sections, which must all have their addresses.
func (im *Image) write() error {
	im.copyDefinitions()
	for i := range im.symbols {
		s := &im.symbols[i]
		for j, id := range s.targets {
			reloc, target := &s.def.Relocs[j], &im.symbols[id]
			to := target.place
			switch route := im.arch.rule(reloc.Kind).route; {
			case route == absolute:
				continue
			case route == viaSlot:
				to = target.slot
			case route == branch && im.needsStub(s, target):
				to = target.stub
			}
			if !im.patch(s.place, reloc, to) {
				return fmt.Errorf("%q is out of reach of %s+%#x: there is too much code or data between them", target.Name, s.Name, reloc.Offset)
			}
		}
	}
	for _, p := range im.pointers {
		target := &im.symbols[p.target]
		binary.LittleEndian.PutUint64(im.bytesAt(p.place), im.value(p))
		if !p.call {
			continue
		}
		for i, relocs := 0, im.arch.stub().Relocs; i < len(relocs); i++ {
			if !im.patch(target.stub, &relocs[i], p.place) {
				return fmt.Errorf("the slot of %q is out of reach of its stub", target.Name)
			}
		}
	}
	return nil
}

// value returns what a pointer holds, taking an import to be at address zero.
func (im *Image) value(p pointer) uint64 {
	return im.addr(im.symbols[p.target].place) + uint64(p.addend)
}

// patch points a PC-relative field of the symbol at base to a place, if it reaches.
func (im *Image) patch(base place, reloc *asm.Reloc, to place) bool {
	field := base.plus(reloc.Offset)
	return im.arch.rule(reloc.Kind).patch(im.bytesAt(field), im.addr(field), im.addr(to)+uint64(reloc.Addend))
}
