package objfile

import (
	"debug/elf"

	"github.com/ksc/ksc/ir/ints"
)

func writeELF(im *Image, opts *Options) ([]byte, error) {
	if opts.Kind == Relocatable {
		return writeELFObject(im)
	}
	if opts.Kind == Shared {
		if err := im.checkCapture((*symbol).public); err != nil {
			return nil, err
		}
	}

	f, functions := newELFFile(im), im.functions()
	var l loadedSections
	l.constants = f.group(func() {
		if opts.Kind == Executable {
			l.interp = f.addBytes(".interp", elf.SHT_PROGBITS, elf.SHF_ALLOC, 1, []byte(im.arch.interpreters[opts.Libc]+"\x00"))
		}
		l.tables = f.addDynamicTables(opts)
		f.addImage(readOnlySection, exceptSection)
		l.frameHeader = f.addIndexedFrames(functions)
	})
	l.code = f.group(func() { f.addImage(textSection, stubSection) })
	l.relRO = f.group(func() {
		l.dynamic = f.addDynamicSection(l.tables)
		f.addImage(relROSection, gotSection)
	})
	l.variables = f.group(func() { f.addImage(dataSection, zeroSection) })
	f.addResolvedDebug(functions)
	f.addSymbols(newSymbolTable(im).addAll(im))

	progs := f.segments(&l)
	f.shareAddresses()
	header := elf.Header64{Type: uint16(elf.ET_DYN)}
	if opts.Kind == Executable {
		header.Entry = im.Entry()
	}
	out, err := f.finish(header, progs)
	if err != nil {
		return nil, err
	}
	f.shareMemory(out)
	return out, im.write()
}

// loadedSections is the sections of each segment, and those that have program headers of their own.
type loadedSections struct {
	constants, code, relRO, variables []*elfSection
	interp, frameHeader, dynamic      *elfSection
	tables                            *dynamicTables
}

// group returns the sections that add adds.
func (f *elfFile) group(add func()) []*elfSection {
	first := len(f.sections)
	add()
	return f.sections[first:]
}

// segments gives the loaded sections their offsets and addresses, and returns the program headers.
func (f *elfFile) segments(l *loadedSections) []elf.Prog64 {
	count := uint64(7) // All but the three that may be missing.
	for _, present := range []bool{l.interp != nil, len(l.code) > 0, len(l.variables) > 0} {
		if present {
			count++
		}
	}
	page := f.im.arch.pageSize
	table := count * elfProgSize
	f.size += table

	// Each segment lies one page further from its file offset than the last, so that
	// no two share a page of memory although the file has no padding.
	var loads []elf.Prog64
	load := func(flags elf.ProgFlag, sections []*elfSection) *elf.Prog64 {
		if len(sections) == 0 {
			return nil
		}
		for _, s := range sections {
			f.position(s)
			s.Addr = s.Off + uint64(len(loads))*page
		}
		loads = append(loads, segment(elf.PT_LOAD, flags, page, sections...))
		return &loads[len(loads)-1]
	}
	first := load(elf.PF_R, l.constants)
	first.Filesz += first.Off // The loader reads the headers from memory.
	first.Off, first.Vaddr, first.Paddr, first.Memsz = 0, 0, 0, first.Filesz
	load(elf.PF_R|elf.PF_X, l.code)
	// The loader rounds the end of what it protects down, which would leave the last page
	// writable. So that ends on the largest page, and is mapped that far whatever the real one.
	relRO := load(elf.PF_R|elf.PF_W, l.relRO)
	relRO.Memsz = ints.AlignUp(relRO.Vaddr+relRO.Memsz, page) - relRO.Vaddr
	protected := *relRO
	protected.Type, protected.Flags, protected.Align = uint32(elf.PT_GNU_RELRO), uint32(elf.PF_R), 1
	load(elf.PF_R|elf.PF_W, l.variables)

	progs := []elf.Prog64{{
		Type: uint32(elf.PT_PHDR), Flags: uint32(elf.PF_R), Align: wordSize,
		Off: elfHeaderSize, Vaddr: elfHeaderSize, Paddr: elfHeaderSize, Filesz: table, Memsz: table,
	}}
	if l.interp != nil {
		progs = append(progs, segment(elf.PT_INTERP, elf.PF_R, 1, l.interp))
	}
	return append(append(progs, loads...),
		segment(elf.PT_DYNAMIC, elf.PF_R|elf.PF_W, wordSize, l.dynamic),
		protected,
		segment(elf.PT_GNU_EH_FRAME, elf.PF_R, l.frameHeader.Addralign, l.frameHeader),
		elf.Prog64{Type: uint32(elf.PT_GNU_STACK), Flags: uint32(elf.PF_R | elf.PF_W)},
	)
}

// segment returns a program header that covers consecutive sections.
func segment(typ elf.ProgType, flags elf.ProgFlag, align uint64, sections ...*elfSection) elf.Prog64 {
	first := sections[0]
	p := elf.Prog64{Type: uint32(typ), Flags: uint32(flags), Align: align, Off: first.Off, Vaddr: first.Addr, Paddr: first.Addr}
	for _, s := range sections {
		p.Memsz = s.Addr + s.Size - p.Vaddr
		if s.Type != uint32(elf.SHT_NOBITS) {
			p.Filesz = p.Memsz
		}
	}
	return p
}
