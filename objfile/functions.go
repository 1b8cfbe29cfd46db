package objfile

import (
	"cmp"
	"iter"
	"slices"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/dwarf"
)

// stubSuffix ends the name that tools show for the stub of a symbol.
const stubSuffix = "@plt"

// codeSize returns how much of a function is instructions: all of it, unless it says otherwise.
func codeSize(def *asm.Symbol) uint32 { return cmp.Or(def.CodeSize, uint32(len(def.Data))) }

// functionList is the code of an image in order of address, as package dwarf takes it.
type functionList struct {
	im     *Image
	defs   []*asm.Symbol
	places []place
	ids    []symbolID // Of those that are symbols.
}

func (im *Image) functions() functionList {
	l := functionList{im, make([]*asm.Symbol, 0, len(im.symbols)), make([]place, 0, len(im.symbols)), make([]symbolID, 0, len(im.symbols))}
	for i := range im.symbols {
		if s := &im.symbols[i]; s.place.section == textSection && s.def.CodeSize > 0 {
			l.defs, l.places, l.ids = append(l.defs, s.def), append(l.places, s.place), append(l.ids, symbolID(i))
		}
	}
	// Stubs make no frame, so to an unwinder they are all one function.
	if size := im.sections[stubSection].Size; size > 0 {
		l.defs, l.places = append(l.defs, &asm.Symbol{CodeSize: uint32(size)}), append(l.places, place{section: stubSection})
	}
	return l
}

// withVariables returns the list with, at its end, the data that has debug information.
func (l functionList) withVariables() functionList {
	l.defs, l.places = slices.Clip(l.defs), slices.Clip(l.places)
	for i := range l.im.symbols {
		if s := &l.im.symbols[i]; s.place.exists() && s.def.Variable != nil {
			l.defs, l.places = append(l.defs, s.def), append(l.places, s.place)
		}
	}
	return l
}

func (l functionList) address(function int) uint64 { return l.im.addr(l.places[function]) }

// symbolOf returns the symbol of a part of a function.
func (l functionList) symbolOf(function int, part dwarf.Part) symbolID {
	id := l.ids[function]
	switch part {
	case dwarf.Table:
		return l.im.handled[id].table
	case dwarf.Personality:
		return l.im.handled[id].personality
	}
	return id
}

// addressOf is for a linked image.
func (l functionList) addressOf(function int, part dwarf.Part) uint64 {
	switch part {
	case dwarf.Table:
		return l.im.addr(l.im.symbols[l.symbolOf(function, part)].place)
	case dwarf.Personality:
		return l.im.addr(l.im.symbols[l.symbolOf(function, part)].slot)
	}
	return l.address(function)
}

func (l functionList) summaries() []dwarf.Function {
	functions := make([]dwarf.Function, len(l.defs))
	for i, def := range l.defs {
		if functions[i] = (dwarf.Function{Unwind: def.Unwind, CodeSize: def.CodeSize}); def.Handlers != nil {
			functions[i].Personality = 1 + int32(l.symbolOf(i, dwarf.Personality))
		}
	}
	return functions
}

// frameTerminator is the size of the length of zero that ends a linked .eh_frame.
const frameTerminator = 4

func (l functionList) frames() *dwarf.Frames {
	return dwarf.NewFrames(l.im.target, l.summaries(), dwarf.Relative)
}

// HasDebug reports whether any function of the image has debug information.
func (im *Image) HasDebug() bool {
	return slices.ContainsFunc(im.symbols, func(s symbol) bool { return s.place.exists() && s.def.Debug != nil })
}

// Code is the instructions of one function or stub.
type Code struct {
	Name       string
	Addr, Size uint64
	Debug      *asm.Debug // Nil if it has none.
}

// Code yields the functions and stubs of a placed image.
func (im *Image) Code() iter.Seq[Code] {
	return func(yield func(Code) bool) {
		for i := range im.symbols {
			s := &im.symbols[i]
			if s.place.section == textSection && !yield(Code{s.Name, im.addr(s.place), uint64(codeSize(s.def)), s.def.Debug}) {
				return
			}
			if s.stub.exists() && !yield(Code{s.Name + stubSuffix, im.addr(s.stub), uint64(len(im.arch.stub().Data)), nil}) {
				return
			}
		}
	}
}
