package objfile

import (
	"debug/elf"
	"encoding/binary"
	"sync"

	"github.com/ksc/ksc/ir/ints"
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
	data []byte // The contents, if there is no fill.
}

func newELFFile(im *Image) *elfFile {
	return &elfFile{im: im, sections: []*elfSection{{}}, names: stringTable{0}, size: elfHeaderSize}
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
	s.data = data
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
	stubSection:     {".plt", elf.SHT_PROGBITS, elf.SHF_EXECINSTR}, // gdb steps through code of this name.
	readOnlySection: {".rodata", elf.SHT_PROGBITS, 0},
	exceptSection:   {".gcc_except_table", elf.SHT_PROGBITS, 0},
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

// position gives a section the next offset in the file.
func (f *elfFile) position(s *elfSection) {
	s.Off = ints.AlignUp(f.size, max(s.Addralign, 1))
	if s.Type != uint32(elf.SHT_NOBITS) {
		f.size = s.Off + s.Size
	}
}

// finish positions the remaining sections and returns the file, in which the
// sections of the image are still to be written. The header gives its type and entry.
func (f *elfFile) finish(header elf.Header64, progs []elf.Prog64) ([]byte, error) {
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
	header.Machine, header.Version, header.Ehsize = uint16(f.im.arch.machine), uint32(elf.EV_CURRENT), elfHeaderSize
	header.Shoff, header.Shentsize = ints.AlignUp(f.size, wordSize), elfSectionSize
	header.Shnum, header.Shstrndx = uint16(len(headers)), uint16(names.index)
	copy(header.Ident[:], elf.ELFMAG)
	header.Ident[elf.EI_CLASS] = byte(elf.ELFCLASS64)
	header.Ident[elf.EI_DATA] = byte(elf.ELFDATA2LSB)
	header.Ident[elf.EI_VERSION] = byte(elf.EV_CURRENT)

	out := make([]byte, header.Shoff+uint64(len(headers))*elfSectionSize)
	var copying sync.WaitGroup
	for _, s := range f.sections {
		const worthACore = 256 << 10
		switch {
		case s.fill != nil:
			s.fill(out[s.Off : s.Off : s.Off+s.Size])
		case len(s.data) >= worthACore:
			copying.Go(func() { copy(out[s.Off:], s.data) })
		case s.data != nil:
			copy(out[s.Off:], s.data)
		}
	}
	copying.Wait()
	if len(progs) > 0 {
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

// shareAddresses tells the image where its sections are.
func (f *elfFile) shareAddresses() {
	for id, s := range f.byID {
		if s != nil {
			f.im.sections[id].Addr = s.Addr
		}
	}
}

// shareMemory has the image write its sections into the finished file.
func (f *elfFile) shareMemory(out []byte) {
	for id, s := range f.byID {
		if s != nil && s.Type != uint32(elf.SHT_NOBITS) {
			f.im.sections[id].Bytes = out[s.Off : s.Off+s.Size]
		}
	}
}

func appendRela(b []byte, r elf.Rela64) []byte {
	return le.AppendUint64(le.AppendUint64(le.AppendUint64(b, r.Off), r.Info), uint64(r.Addend))
}
