package objfile

import "debug/elf"

func writeELFObject(im *Image) ([]byte, error) {
	var relocs [numSections]int
	for i := range im.symbols {
		s := &im.symbols[i]
		relocs[s.place.section] += len(s.targets)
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
