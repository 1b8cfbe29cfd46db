package objfile

import (
	"debug/elf"

	"github.com/ksc/ksc/dwarf"
)

// addIndexedFrames adds the unwind tables of a linked file, and returns their index.
func (f *elfFile) addIndexedFrames(functions functionList) (header *elfSection) {
	frames := functions.frames()
	header = f.add(".eh_frame_hdr", elf.SHT_PROGBITS, elf.SHF_ALLOC, Extent{uint64(frames.HeaderSize()), 4})
	body := f.addResolvedFrames(frames, functions, elf.SHF_ALLOC)
	header.fill = func(b []byte) []byte { return append(b, frames.Header(header.Addr, body.Addr, functions.address)...) }
	return header
}

func (f *elfFile) addResolvedFrames(frames *dwarf.Frames, functions functionList, flags elf.SectionFlag) *elfSection {
	s := f.add(".eh_frame", elf.SHT_PROGBITS, flags, Extent{uint64(len(frames.Data)) + frameTerminator, wordSize})
	s.fill = func(b []byte) []byte {
		frames.Resolve(s.Addr, functions.addressOf)
		return append(b, frames.Data...)
	}
	return s
}

// addResolvedDebug adds the debug information of a file that will not be linked again.
func (f *elfFile) addResolvedDebug(functions functionList) {
	described := functions.withVariables()
	for _, d := range dwarf.Sections(described.defs) {
		f.add("."+d.Name, elf.SHT_PROGBITS, 0, Extent{uint64(len(d.Data)), 1}).fill = func(b []byte) []byte {
			d.Resolve(described.address)
			return append(b, d.Data...)
		}
	}
}

// SymbolFile describes a placed image to a debugger, in the form that the GDB JIT
// interface takes: an ELF file of symbols, unwind tables and debug information.
func (im *Image) SymbolFile() ([]byte, error) {
	f, functions := newELFFile(im), im.functions()
	for id := textSection; id < numSections; id++ {
		if f.addImage(id); f.byID[id] != nil {
			// The debugger finds the contents in the process.
			f.byID[id].Type, f.byID[id].Addr = uint32(elf.SHT_NOBITS), im.sections[id].Addr
		}
	}
	// The tables are not in the process, but hold distances, so they need an address near the code.
	f.addResolvedFrames(functions.frames(), functions, 0).Addr = im.sections[textSection].Addr
	f.addResolvedDebug(functions)
	f.addSymbols(newSymbolTable(im).addAll(im))
	return f.finish(elf.Header64{Type: uint16(elf.ET_EXEC)}, nil)
}
