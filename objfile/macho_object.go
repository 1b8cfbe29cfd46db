package objfile

import (
	"debug/macho"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/dwarf"
	"github.com/ksc/ksc/ir/ints"
)

// relocValueBits is the width of the field of a relocation that holds a symbol or an addend.
const relocValueBits = 24

// machoRelocs gives the type of each kind of relocation, and whether it is PC-relative.
var machoRelocs = [...]struct {
	typ   uint8
	pcrel bool
}{
	asm.Abs64:           {relocUnsigned, false},
	asm.Branch32:        {uint8(macho.X86_64_RELOC_BRANCH), true},
	asm.PCRel32:         {uint8(macho.X86_64_RELOC_SIGNED), true},
	asm.GOTRel32:        {uint8(macho.X86_64_RELOC_GOT), true}, // GOT_LOAD would promise that it is in a mov.
	asm.Branch26:        {uint8(macho.ARM64_RELOC_BRANCH26), true},
	asm.Page21:          {uint8(macho.ARM64_RELOC_PAGE21), true},
	asm.PageOffset12:    {uint8(macho.ARM64_RELOC_PAGEOFF12), false},
	asm.GOTPage21:       {uint8(macho.ARM64_RELOC_GOT_LOAD_PAGE21), true},
	asm.GOTPageOffset12: {uint8(macho.ARM64_RELOC_GOT_LOAD_PAGEOFF12), false},
}

// relocUnsigned, the address of the target, has one number on both architectures.
const relocUnsigned = uint8(macho.X86_64_RELOC_UNSIGNED)

var relocSubtractor = [...]uint8{asm.AMD64: uint8(macho.X86_64_RELOC_SUBTRACTOR), asm.ARM64: uint8(macho.ARM64_RELOC_SUBTRACTOR)}

var relocToSlot = [...]uint8{asm.AMD64: uint8(macho.X86_64_RELOC_GOT), asm.ARM64: uint8(macho.ARM64_RELOC_POINTER_TO_GOT)}

// writeObject returns an object file. Each symbol is a subsection, which a linker
// may move or drop. Like LLVM, it lists relocations from the last field to the first.
func (f *machoFile) writeObject() ([]byte, error) {
	if len(f.im.symbols) >= 1<<relocValueBits {
		return nil, errors.New("a Mach-O object file cannot have 2^24 symbols")
	}
	segment := f.addSegment("", protRead|protWrite|protExecute)
	f.addImage("__TEXT", textSection, exceptSection, readOnlySection)
	f.addImage("__DATA", relROSection, dataSection)
	f.addFrames()
	f.addDebug()
	f.addImage("__DATA", zeroSection)
	f.size = f.commands().end()
	f.position(segment, 0, 0)

	frames := f.symbols.add("", "ltmp0", macho.Nlist64{Type: nlistInSection, Sect: f.frameSection.ordinal, Value: f.frameSection.Addr})
	f.listSymbols((*symbol).exported, func(s *symbol) (uint8, uint16) {
		return flagIf[uint8](s.exported() && !s.public(), nlistPrivate), flagIf[uint16](s.def != nil && s.def.Binding == asm.Weak, nlistWeakDefinition)
	})
	for id, s := range f.byID {
		relocs, err := f.imageRelocs(sectionID(id))
		if err != nil {
			return nil, err
		}
		f.addRelocs(s, relocs)
	}
	f.addRelocs(f.frameSection, f.frameRelocs(frames))
	for i, s := range f.debugSections {
		f.addRelocs(s, f.debugRelocs(&f.debug[i]))
	}
	f.addDataInCode(0)
	f.addSymbolTables(nil)

	out, err := f.finish(macho.TypeObj, macho.FlagSubsectionsViaSymbols, f.commands())
	if err != nil {
		return nil, err
	}
	f.im.copyDefinitions()
	f.embedAddends()
	return out, nil
}

const machoRelocSize = 8

func (f *machoFile) addRelocs(s *machoSection, relocs []byte) {
	if len(relocs) > 0 {
		s.Reloff, s.Nreloc = f.addTable(relocs).offset, uint32(len(relocs)/machoRelocSize)
	}
}

func appendMachOReloc(b []byte, r macho.Reloc) []byte {
	info := r.Value&(1<<relocValueBits-1) | flagIf[uint32](r.Pcrel, 1<<24) | uint32(r.Len)<<25 | flagIf[uint32](r.Extern, 1<<27) | uint32(r.Type)<<28
	return le.AppendUint32(le.AppendUint32(b, r.Addr), info)
}

func (f *machoFile) imageRelocs(id sectionID) ([]byte, error) {
	var b []byte
	for i := len(f.im.symbols) - 1; i >= 0; i-- {
		s := &f.im.symbols[i]
		if s.place.section != id {
			continue
		}
		for j, target := range slices.Backward(s.targets) {
			reloc := &s.def.Relocs[j]
			kind, rule := machoRelocs[reloc.Kind], f.im.arch.rule(reloc.Kind)
			r := macho.Reloc{
				Addr: s.place.offset + reloc.Offset, Type: kind.typ, Pcrel: kind.pcrel,
				Len: uint8(bits.TrailingZeros8(rule.size)), Extern: true, Value: f.symbols.index[target],
			}
			switch {
			case reloc.Kind == asm.GOTRel32:
				r.Type = relocToSlot[f.im.target]
			case reloc.Kind == asm.PCRel32 && f.im.target == asm.ARM64:
				return nil, fmt.Errorf("the distance to %q at %s+%#x does not fit a Mach-O relocation", reloc.Target.Name, s.Name, reloc.Offset)
			case reloc.Kind == asm.PCRel32:
				r.Type = signedRelocType(reloc.Addend)
			case f.embedsAddend(reloc) || reloc.Addend == 0:
			case rule.route == viaSlot || !ints.FitsSigned(int64(reloc.Addend), relocValueBits):
				return nil, fmt.Errorf("the offset %d from %q at %s+%#x does not fit a Mach-O relocation", reloc.Addend, reloc.Target.Name, s.Name, reloc.Offset)
			default:
				b = appendMachOReloc(b, macho.Reloc{Addr: r.Addr, Type: uint8(macho.ARM64_RELOC_ADDEND), Len: r.Len, Value: uint32(reloc.Addend)})
			}
			b = appendMachOReloc(b, r)
		}
	}
	return b, nil
}

// signedRelocType tells the linker when an immediate follows the field, so that the
// reference does not seem to be to something before the symbol.
func signedRelocType(addend int32) uint8 {
	switch immediate := -addend - 4; immediate {
	case 1:
		return uint8(macho.X86_64_RELOC_SIGNED_1)
	case 2:
		return uint8(macho.X86_64_RELOC_SIGNED_2)
	case 4:
		return uint8(macho.X86_64_RELOC_SIGNED_4)
	}
	return machoRelocs[asm.PCRel32].typ
}

// embedsAddend is false for an arm64 instruction, whose addend is a relocation of its own.
func (f *machoFile) embedsAddend(reloc *asm.Reloc) bool {
	return f.im.target == asm.AMD64 || reloc.Kind == asm.Abs64
}

func (f *machoFile) embedAddends() {
	for i := range f.im.symbols {
		s := &f.im.symbols[i]
		for j := range s.targets {
			reloc := &s.def.Relocs[j]
			switch field := f.im.bytesAt(s.place.plus(reloc.Offset)); {
			case reloc.Kind == asm.Abs64:
				le.PutUint64(field, uint64(reloc.Addend))
			case f.embedsAddend(reloc):
				le.PutUint32(field, uint32(reloc.Addend+4)) // Mach-O measures from the end of the field.
			}
		}
	}
}

// frameRelocs makes each pointer its target, less the symbol at the start of
// the section, less the offset of the field. On amd64 LLVM leaves these relocations
// out, but lld can only infer them for fields of 64 bits.
func (f *machoFile) frameRelocs(start uint32) []byte {
	var b []byte
	for _, p := range slices.Backward(f.frames.Pointers) {
		target := f.symbols.index[f.functions.symbolOf(p.Function, p.Part)]
		if p.Part == dwarf.Personality {
			le.PutUint32(f.frames.Data[p.Offset:], flagIf[uint32](f.im.target == asm.AMD64, 4)) // That measures from the end of the field.
			b = appendMachOReloc(b, macho.Reloc{Addr: p.Offset, Type: relocToSlot[f.im.target], Pcrel: true, Len: 2, Extern: true, Value: target})
			continue
		}
		le.PutUint32(f.frames.Data[p.Offset:], -p.Offset)
		b = appendMachOReloc(b, macho.Reloc{Addr: p.Offset, Type: relocSubtractor[f.im.target], Len: 2, Extern: true, Value: start})
		b = appendMachOReloc(b, macho.Reloc{Addr: p.Offset, Type: relocUnsigned, Len: 2, Extern: true, Value: target})
	}
	return b
}

// debugRelocs marks the addresses, which are those of the object file. Offsets into other
// sections need nothing, because linkers leave debug information where it is.
func (f *machoFile) debugRelocs(s *dwarf.Section) []byte {
	var b []byte
	for _, r := range slices.Backward(s.Relocs) {
		if r.Kind == dwarf.SymbolAddress {
			b = appendMachOReloc(b, macho.Reloc{Addr: r.Offset, Type: relocUnsigned, Len: 3, Value: uint32(f.byID[f.described.places[r.Target].section].ordinal)})
		}
	}
	return b
}
