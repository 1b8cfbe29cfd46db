package objfile

import (
	"debug/elf"

	"github.com/ksc/ksc/asm"
)

func writeELF(im *Image, opts *Options) ([]byte, error) {
	if opts.Kind == Relocatable {
		return writeELFObject(im)
	}
	f := newELFFile(im)
	path := im.arch.interpreter
	interp := f.addBytes(".interp", elf.SHT_PROGBITS, elf.SHF_ALLOC, 1, []byte(path+"\x00"))
	dynamic := f.addDynamicTables()
	f.addImage(readOnlySection)
	constants := f.sections[1:]
	code := f.group(func() { f.addImage(textSection, stubSection) })
	relRO := f.group(func() {
		f.addDynamicSection(dynamic)
		f.addImage(relROSection, gotSection)
	})
	variables := f.group(func() { f.addImage(dataSection, zeroSection) })
	f.addSymbols(allSymbols(im))

	out, err := f.finish(elf.ET_DYN, f.segments(interp, constants, code, relRO, variables))
	if err != nil {
		return nil, err
	}
	if err := im.write(); err != nil {
		return nil, err
	}
	return out, nil
}

// group returns the sections that add adds.
func (f *elfFile) group(add func()) []*elfSection {
	first := len(f.sections)
	add()
	return f.sections[first:]
}

// segments gives the loaded sections their offsets and addresses, and returns the
// program headers. The first of the relRO sections is .dynamic.
func (f *elfFile) segments(interp *elfSection, constants, code, relRO, variables []*elfSection) []elf.Prog64 {
	count := uint64(8)
	if len(variables) > 0 {
		count++
	}
	page := f.im.arch.pageSize
	table := count * elfProgSize
	f.size = elfHeaderSize + table

	// Each segment lies one page further from its file offset than the last, so that
	// no two share a page of memory although the file has no padding.
	shift := uint64(0)
	load := func(flags elf.ProgFlag, sections []*elfSection) elf.Prog64 {
		for _, s := range sections {
			f.position(s)
			s.Addr = s.Off + shift
		}
		shift += page
		return segment(elf.PT_LOAD, flags, page, sections...)
	}
	first := load(elf.PF_R, constants)
	first.Filesz += first.Off // The loader reads the headers from memory.
	first.Off, first.Vaddr, first.Paddr, first.Memsz = 0, 0, 0, first.Filesz
	progs := []elf.Prog64{
		{
			Type: uint32(elf.PT_PHDR), Flags: uint32(elf.PF_R), Align: wordSize,
			Off: elfHeaderSize, Vaddr: elfHeaderSize, Paddr: elfHeaderSize, Filesz: table, Memsz: table,
		},
		segment(elf.PT_INTERP, elf.PF_R, 1, interp),
		first,
		load(elf.PF_R|elf.PF_X, code),
		load(elf.PF_R|elf.PF_W, relRO),
	}
	if len(variables) > 0 {
		progs = append(progs, load(elf.PF_R|elf.PF_W, variables))
	}
	protected := segment(elf.PT_GNU_RELRO, elf.PF_R, 1, relRO...)
	// The loader rounds the end down, which would leave the last page writable.
	protected.Memsz = asm.AlignUp(protected.Vaddr+protected.Memsz, page) - protected.Vaddr
	return append(progs,
		segment(elf.PT_DYNAMIC, elf.PF_R|elf.PF_W, wordSize, relRO[0]),
		protected,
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
