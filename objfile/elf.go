package objfile

import (
	"debug/elf"
	"encoding/binary"

	"github.com/ksc/ksc/asm"
)

// The sizes of ELF64 records.
const (
	elfHeaderSize  = 64
	elfProgSize    = 56
	elfSectionSize = 64
	elfSymSize     = elf.Sym64Size
	elfRelaSize    = 24
	elfDynSize     = 16
)

var le = binary.LittleEndian

// elfFile builds a file in three steps: add the sections, each with its size; give
// them offsets and addresses; then fill them, in a buffer that is allocated once.
type elfFile struct {
	im       *Image
	sections []*elfSection
	byID     [numSections]*elfSection // Those that come from the image.
	names    stringTable
	size     uint64
}

type elfSection struct {
	elf.Section64
	index uint32
	// fill appends the contents to an empty slice that lies over the section.
	fill func([]byte) []byte
}

func newELFFile(im *Image) *elfFile {
	return &elfFile{im: im, sections: []*elfSection{{}}, names: stringTable{0}}
}

func (f *elfFile) add(name string, typ elf.SectionType, flags elf.SectionFlag, extent Extent) *elfSection {
	s := &elfSection{index: uint32(len(f.sections)), Section64: elf.Section64{
		Name: f.names.add(name), Type: uint32(typ), Flags: uint64(flags), Size: extent.Size, Addralign: extent.Align,
	}}
	f.sections = append(f.sections, s)
	return s
}

// addBytes adds a section whose contents are already known.
func (f *elfFile) addBytes(name string, typ elf.SectionType, flags elf.SectionFlag, align uint64, data []byte) *elfSection {
	s := f.add(name, typ, flags, Extent{uint64(len(data)), align})
	s.fill = func(b []byte) []byte { return append(b, data...) }
	return s
}

// addTable adds a section of count records.
func (f *elfFile) addTable(name string, typ elf.SectionType, flags elf.SectionFlag, count int, recordSize uint64) *elfSection {
	s := f.add(name, typ, flags, Extent{uint64(count) * recordSize, min(recordSize, wordSize)})
	s.Entsize = recordSize
	return s
}

var elfSections = [numSections]struct {
	name  string
	typ   elf.SectionType
	flags elf.SectionFlag
}{
	textSection:     {".text", elf.SHT_PROGBITS, elf.SHF_EXECINSTR},
	stubSection:     {".stubs", elf.SHT_PROGBITS, elf.SHF_EXECINSTR},
	readOnlySection: {".rodata", elf.SHT_PROGBITS, 0},
	relROSection:    {".data.rel.ro", elf.SHT_PROGBITS, elf.SHF_WRITE},
	gotSection:      {".got", elf.SHT_PROGBITS, elf.SHF_WRITE},
	dataSection:     {".data", elf.SHT_PROGBITS, elf.SHF_WRITE},
	zeroSection:     {".bss", elf.SHT_NOBITS, elf.SHF_WRITE},
}

// addImage adds those of the given sections of the image that hold anything.
func (f *elfFile) addImage(ids ...sectionID) {
	for _, id := range ids {
		if extent, kind := f.im.sections[id].Extent, elfSections[id]; extent.Align != 0 {
			f.byID[id] = f.add(kind.name, kind.typ, elf.SHF_ALLOC|kind.flags, extent)
		}
	}
}

// addSymbols adds the symbol table and its names.
func (f *elfFile) addSymbols(t *symbolTable) *elfSection {
	table := f.addTable(".symtab", elf.SHT_SYMTAB, 0, len(t.entries), elfSymSize)
	table.Link = f.addBytes(".strtab", elf.SHT_STRTAB, 0, 1, t.names).index
	table.Info = t.locals
	table.fill = func(b []byte) []byte { return f.appendSymbols(b, t) }
	return table
}

// position gives a section the next offset in the file.
func (f *elfFile) position(s *elfSection) {
	s.Off = asm.AlignUp(f.size, max(s.Addralign, 1))
	if s.Type != uint32(elf.SHT_NOBITS) {
		f.size = s.Off + s.Size
	}
}

// finish positions the remaining sections and returns the file, in which the
// sections of the image have memory but are still to be written.
func (f *elfFile) finish(typ elf.Type, progs []elf.Prog64) ([]byte, error) {
	names := f.add(".shstrtab", elf.SHT_STRTAB, 0, Extent{Align: 1})
	names.Size = uint64(len(f.names))
	names.fill = func(b []byte) []byte { return append(b, f.names...) }

	headers := make([]elf.Section64, len(f.sections))
	for i, s := range f.sections {
		if i > 0 && s.Off == 0 {
			f.position(s)
		}
		headers[i] = s.Section64
	}
	header := elf.Header64{
		Type: uint16(typ), Machine: uint16(f.im.arch.machine), Version: uint32(elf.EV_CURRENT), Ehsize: elfHeaderSize,
		Shoff: asm.AlignUp(f.size, wordSize), Shentsize: elfSectionSize, Shnum: uint16(len(headers)), Shstrndx: uint16(names.index),
	}
	copy(header.Ident[:], elf.ELFMAG)
	header.Ident[elf.EI_CLASS] = byte(elf.ELFCLASS64)
	header.Ident[elf.EI_DATA] = byte(elf.ELFDATA2LSB)
	header.Ident[elf.EI_VERSION] = byte(elf.EV_CURRENT)

	out := make([]byte, header.Shoff+uint64(len(headers))*elfSectionSize)
	for id, s := range f.byID {
		if s == nil {
			continue
		}
		f.im.sections[id].Addr = s.Addr
		if s.Type != uint32(elf.SHT_NOBITS) {
			f.im.sections[id].Bytes = out[s.Off : s.Off+s.Size]
		}
	}
	for _, s := range f.sections {
		if s.fill != nil {
			s.fill(out[s.Off : s.Off : s.Off+s.Size])
		}
	}
	if len(progs) > 0 {
		header.Entry = f.im.Entry()
		header.Phoff, header.Phentsize, header.Phnum = elfHeaderSize, elfProgSize, uint16(len(progs))
	}
	if _, err := binary.Encode(out, le, &header); err != nil {
		return nil, err
	}
	if _, err := binary.Encode(out[elfHeaderSize:], le, progs); err != nil {
		return nil, err
	}
	_, err := binary.Encode(out[header.Shoff:], le, headers)
	return out, err
}

// stringTable is a series of NUL-terminated strings, the first of them empty.
type stringTable []byte

func (t *stringTable) add(s string) uint32 {
	offset := len(*t)
	*t = append(append(*t, s...), 0)
	return uint32(offset)
}

// symbolTable lists symbols in ELF's order: a null one, the locals, then the rest.
type symbolTable struct {
	entries []elfSymbol
	names   stringTable
	locals  uint32
	index   []uint32 // Into entries, by symbolID.
}

type elfSymbol struct {
	name  uint32
	info  uint8
	place place
	size  uint32
}

func newSymbolTable(im *Image) *symbolTable {
	return &symbolTable{entries: make([]elfSymbol, 1), names: stringTable{0}, locals: 1, index: make([]uint32, len(im.symbols))}
}

func (t *symbolTable) add(name string, bind elf.SymBind, typ elf.SymType, p place, size int) uint32 {
	t.entries = append(t.entries, elfSymbol{t.names.add(name), elf.ST_INFO(bind, typ), p, uint32(size)})
	if bind == elf.STB_LOCAL {
		t.locals++
	}
	return uint32(len(t.entries) - 1)
}

// allSymbols returns the table of an image's stubs, definitions and imports.
func allSymbols(im *Image) *symbolTable {
	t := newSymbolTable(im)
	for i := range im.symbols {
		if s := &im.symbols[i]; s.stub.exists() {
			t.add(s.Name+"@plt", elf.STB_LOCAL, elf.STT_FUNC, s.stub, len(im.arch.stub().Data))
		}
	}
	t.addDefinitions(im, asm.Local, elf.STB_LOCAL)
	t.addDefinitions(im, asm.Global, elf.STB_GLOBAL)
	t.addDefinitions(im, asm.Weak, elf.STB_WEAK)
	t.addImports(im)
	return t
}

func (t *symbolTable) addDefinitions(im *Image, binding asm.Binding, bind elf.SymBind) {
	for i := range im.symbols {
		s := &im.symbols[i]
		if !s.place.exists() || s.def.Binding != binding {
			continue
		}
		typ, size := elf.STT_OBJECT, len(s.def.Data)
		if s.def.Kind == asm.Text {
			typ = elf.STT_FUNC
			if s.def.CodeSize != 0 {
				size = int(s.def.CodeSize) // So that debuggers do not disassemble its constants.
			}
		}
		t.index[i] = t.add(s.Name, bind, typ, s.place, size)
	}
}

// addImports adds each imported name once, with or without Ref.Library.
func (t *symbolTable) addImports(im *Image) {
	for i := range im.symbols {
		s := &im.symbols[i]
		if s.def != nil {
			continue
		}
		if twin, ok := im.imports[asm.Ref{Name: s.Name, Library: !s.Library}]; ok && int(twin) < i {
			t.index[i] = t.index[twin]
		} else {
			t.index[i] = t.add(s.Name, elf.STB_GLOBAL, elf.STT_NOTYPE, place{}, 0)
		}
	}
}

// appendSymbols encodes elf.Sym64 records. Like appendRela it does so by hand,
// because there are too many for reflection.
func (f *elfFile) appendSymbols(b []byte, t *symbolTable) []byte {
	for _, s := range t.entries {
		index := uint16(elf.SHN_UNDEF)
		if s.place.exists() {
			index = uint16(f.byID[s.place.section].index)
		}
		b = append(le.AppendUint32(b, s.name), s.info, byte(elf.STV_DEFAULT))
		b = le.AppendUint16(b, index)
		b = le.AppendUint64(b, f.im.addr(s.place))
		b = le.AppendUint64(b, uint64(s.size))
	}
	return b
}

func appendRela(b []byte, r elf.Rela64) []byte {
	return le.AppendUint64(le.AppendUint64(le.AppendUint64(b, r.Off), r.Info), uint64(r.Addend))
}
