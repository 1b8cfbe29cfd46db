package objfile

import (
	"debug/elf"

	"github.com/ksc/ksc/dwarf"
)

// objectWriter writes an ELF object file.
type objectWriter struct {
	*elfFile
	symbols     *symbolTable
	functions   functionList
	text        uint32        // The symbol of the section. A function's own may yield to another object's.
	relocations []*elfSection // They link to the symbol table, which comes after them.
}

func writeELFObject(im *Image) ([]byte, error) {
	w := &objectWriter{elfFile: newELFFile(im), symbols: newSymbolTable(im), functions: im.functions()}
	w.addImage(textSection, readOnlySection, exceptSection, relROSection, dataSection, zeroSection)
	w.add(".note.GNU-stack", elf.SHT_PROGBITS, 0, Extent{Align: 1}) // Asks for a stack that is not executable.
	w.relocateImage()
	if len(w.functions.defs) > 0 {
		w.text = w.symbols.addSection(w.byID[textSection])
		w.addFrames()
		w.addDebug()
	}
	symtab := w.addSymbols(w.symbols.addAll(im))
	for _, s := range w.relocations {
		s.Link = symtab.index
	}
	out, err := w.finish(elf.Header64{Type: uint16(elf.ET_REL)}, nil)
	if err != nil {
		return nil, err
	}
	w.shareMemory(out)
	im.copyDefinitions()
	return out, nil
}

// relocate adds the table of count relocations of a section, which fill appends.
func (w *objectWriter) relocate(s *elfSection, count int, fill func([]byte) []byte) {
	if count > 0 {
		rela := w.addTable(".rela"+w.names.at(s.Name), elf.SHT_RELA, elf.SHF_INFO_LINK, count, elfRelaSize)
		rela.Info, rela.fill = s.index, fill
		w.relocations = append(w.relocations, rela)
	}
}

func (w *objectWriter) relocateImage() {
	var counts [numSections]int
	for i := range w.im.symbols {
		s := &w.im.symbols[i]
		counts[s.place.section] += len(s.targets)
	}
	for id, count := range counts {
		w.relocate(w.byID[id], count, func(b []byte) []byte { return w.appendRelocations(b, sectionID(id)) })
	}
}

func (w *objectWriter) appendRelocations(b []byte, id sectionID) []byte {
	for i := range w.im.symbols {
		s := &w.im.symbols[i]
		if s.place.section != id {
			continue
		}
		for j, target := range s.targets {
			reloc := &s.def.Relocs[j]
			b = appendRela(b, elf.Rela64{
				Off:    uint64(s.place.offset + reloc.Offset),
				Info:   elf.R_INFO(w.symbols.index[target], w.im.arch.elfType(reloc.Kind, s.def.Data[reloc.Offset:])),
				Addend: int64(reloc.Addend),
			})
		}
	}
	return b
}

func (w *objectWriter) addFrames() {
	frames := w.functions.frames()
	s := w.addBytes(".eh_frame", elf.SHT_PROGBITS, elf.SHF_ALLOC, wordSize, frames.Data)
	w.relocate(s, len(frames.Pointers), func(b []byte) []byte {
		for _, p := range frames.Pointers {
			symbol, addend := w.text, w.functions.places[p.Function].offset
			if p.Part != dwarf.Code {
				symbol, addend = w.symbols.index[w.functions.symbolOf(p.Function, p.Part)], 0
			}
			b = appendRela(b, elf.Rela64{Off: uint64(p.Offset), Info: elf.R_INFO(symbol, w.im.arch.elfDistance32), Addend: int64(addend)})
		}
		return b
	})
}

func (w *objectWriter) addDebug() {
	described := w.functions.withVariables()
	debug, starts := dwarf.Sections(described.defs), [numSections]uint32{textSection: w.text}
	for _, p := range described.places[len(w.functions.places):] {
		if starts[p.section] == 0 {
			starts[p.section] = w.symbols.addSection(w.byID[p.section])
		}
	}
	symbols := make([]uint32, len(debug))
	for i, d := range debug {
		for _, r := range d.Relocs {
			clear(d.Data[r.Offset:][:4]) // With RELA, the addend is in the record alone.
		}
		s := w.addBytes("."+d.Name, elf.SHT_PROGBITS, 0, 1, d.Data)
		symbols[i] = w.symbols.addSection(s)
		w.relocate(s, len(d.Relocs), func(b []byte) []byte {
			for _, r := range d.Relocs {
				if r.Kind == dwarf.SymbolAddress {
					p := described.places[r.Target]
					b = appendRela(b, elf.Rela64{Off: uint64(r.Offset), Info: elf.R_INFO(starts[p.section], w.im.arch.elfAbsolute), Addend: int64(p.offset) + int64(r.Addend)})
				} else {
					b = appendRela(b, elf.Rela64{Off: uint64(r.Offset), Info: elf.R_INFO(symbols[r.Target], w.im.arch.elfAbsolute32), Addend: int64(r.Addend)})
				}
			}
			return b
		})
	}
}
