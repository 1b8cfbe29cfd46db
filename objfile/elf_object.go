package objfile

import (
	"debug/elf"
	"fmt"

	"github.com/ksc/ksc/asm"
)

// CaptureError reports that an object file cannot both export a name and refer to
// the system library's symbol of that name: ELF has no way to tell them apart.
type CaptureError struct {
	Name string
	User string // A symbol that needs the library's.
}

func (e *CaptureError) Error() string {
	return fmt.Sprintf("an object file cannot export %q, because %q needs the system library's symbol of that name", e.Name, e.User)
}

// Relocatable merges objects into one ELF object file for a system linker. It keeps
// all symbols but the Weak ones that yield. The error may be a [*CaptureError].
func Relocatable(objects ...*asm.Object) ([]byte, error) {
	r, err := newResolver(objects)
	if err != nil {
		return nil, err
	}
	r.keepExported()
	for id := range r.symbols {
		if !r.symbols[id].exported() {
			r.keep(symbolID(id))
		}
	}
	im := &Image{resolver: r}
	if err := im.layOut(); err != nil {
		return nil, err
	}
	var relocs [numSections]int
	for i := range im.symbols {
		s := &im.symbols[i]
		relocs[s.place.section] += len(s.targets)
		if s.Library {
			if _, captured := im.globals[s.Name]; captured {
				return nil, &CaptureError{s.Name, im.symbols[s.user].Name}
			}
		}
	}

	f := newELFFile(im)
	f.size = elfHeaderSize
	f.addImage(textSection, readOnlySection, relROSection, dataSection, zeroSection)
	f.add(".note.GNU-stack", elf.SHT_PROGBITS, 0, Extent{Align: 1}) // Asks for a stack that is not executable.
	symbols := allSymbols(im)
	symtab := f.addSymbols(symbols)
	for id, count := range relocs {
		if count == 0 {
			continue
		}
		rela := f.addTable(".rela"+elfSections[id].name, elf.SHT_RELA, elf.SHF_INFO_LINK, count, elfRelaSize)
		rela.Link, rela.Info = symtab.index, f.byID[id].index
		rela.fill = func(b []byte) []byte { return appendRelocations(b, im, sectionID(id), symbols) }
	}
	out, err := f.finish(elf.ET_REL, nil)
	if err != nil {
		return nil, err
	}
	im.copyDefinitions()
	return out, nil
}

func appendRelocations(b []byte, im *Image, id sectionID, symbols *symbolTable) []byte {
	for i := range im.symbols {
		s := &im.symbols[i]
		if s.place.section != id {
			continue
		}
		for j, target := range s.targets {
			reloc := &s.def.Relocs[j]
			b = appendRela(b, elf.Rela64{
				Off:    uint64(s.place.offset + reloc.Offset),
				Info:   elf.R_INFO(symbols.index[target], im.arch.rule(reloc.Kind).elfType),
				Addend: int64(reloc.Addend),
			})
		}
	}
	return b
}
