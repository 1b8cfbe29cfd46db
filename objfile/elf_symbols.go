package objfile

import (
	"bytes"
	"debug/elf"

	"github.com/ksc/ksc/asm"
)

// stringTable is a series of NUL-terminated strings, the first of them empty.
type stringTable []byte

func (t *stringTable) add(s string) uint32 {
	offset := len(*t)
	*t = append(append(*t, s...), 0)
	return uint32(offset)
}

func (t stringTable) at(offset uint32) string {
	s, _, _ := bytes.Cut(t[offset:], []byte{0})
	return string(s)
}

// symbolTable lists symbols in ELF's order: a null one, the locals, then the rest.
type symbolTable struct {
	entries []elfSymbol
	names   stringTable
	locals  uint32
	index   []uint32 // Into entries, by symbolID.
}

type elfSymbol struct {
	name       uint32
	info       uint8
	visibility elf.SymVis
	section    uint16 // Of a symbol that stands for a whole section; others have a place.
	place      place
	size       uint32
}

func newSymbolTable(im *Image) *symbolTable {
	return &symbolTable{entries: make([]elfSymbol, 1), names: stringTable{0}, locals: 1, index: make([]uint32, len(im.symbols))}
}

func (t *symbolTable) add(s elfSymbol) uint32 {
	t.entries = append(t.entries, s)
	if elf.ST_BIND(s.info) == elf.STB_LOCAL {
		t.locals++
	}
	return uint32(len(t.entries) - 1)
}

func (t *symbolTable) addSection(s *elfSection) uint32 {
	return t.add(elfSymbol{info: elf.ST_INFO(elf.STB_LOCAL, elf.STT_SECTION), section: uint16(s.index)})
}

// addAll adds an image's stubs, definitions and imports.
func (t *symbolTable) addAll(im *Image) *symbolTable {
	if im.arch.machine == elf.EM_AARCH64 {
		t.addMappingSymbols(im)
	}
	for i := range im.symbols {
		if s := &im.symbols[i]; s.stub.exists() {
			t.add(elfSymbol{
				name: t.names.add(s.Name + stubSuffix), info: elf.ST_INFO(elf.STB_LOCAL, elf.STT_FUNC),
				place: s.stub, size: uint32(len(im.arch.stub().Data)),
			})
		}
	}
	t.addDefinitions(im, func(s *symbol) bool { return !s.exported() })
	t.addDefinitions(im, (*symbol).exported)
	t.addImports(im)
	return t
}

// addMappingSymbols marks where instructions start, and where constants interrupt them.
// Linkers need that as much as disassemblers do, since they patch code for errata.
func (t *symbolTable) addMappingSymbols(im *Image) {
	code, data := t.names.add("$x"), t.names.add("$d")
	inCode := false
	for i := range im.symbols {
		s := &im.symbols[i]
		if s.place.section != textSection {
			continue
		}
		if !inCode {
			t.add(elfSymbol{name: code, place: s.place})
		}
		size := codeSize(s.def)
		if inCode = int(size) == len(s.def.Data); !inCode {
			t.add(elfSymbol{name: data, place: s.place.plus(size)})
		}
	}
	if im.sections[stubSection].Size > 0 {
		t.add(elfSymbol{name: code, place: place{section: stubSection}})
	}
}

var elfBindings = [...]elf.SymBind{asm.Local: elf.STB_LOCAL, asm.Global: elf.STB_GLOBAL, asm.Weak: elf.STB_WEAK}

func (t *symbolTable) addDefinitions(im *Image, wanted func(*symbol) bool) {
	for i := range im.symbols {
		s := &im.symbols[i]
		if !s.place.exists() || !wanted(s) {
			continue
		}
		typ, size := elf.STT_OBJECT, uint32(s.def.Size())
		if s.def.Kind == asm.Text {
			typ, size = elf.STT_FUNC, codeSize(s.def) // So that debuggers do not disassemble its constants.
		}
		visibility := elf.STV_DEFAULT
		switch {
		case s.exported() && !s.public():
			visibility = elf.STV_HIDDEN
		case s.exported() && s.def.Kind == asm.Writable && im.shared:
			// The library would not see a program's copy of the variable, so linkers must not make one.
			visibility = elf.STV_PROTECTED
		}
		t.index[i] = t.add(elfSymbol{
			name: t.names.add(s.Name), info: elf.ST_INFO(elfBindings[s.def.Binding], typ),
			visibility: visibility, place: s.place, size: size,
		})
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
			t.index[i] = t.add(elfSymbol{name: t.names.add(s.Name), info: elf.ST_INFO(elf.STB_GLOBAL, elf.STT_NOTYPE)})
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

// appendSymbols encodes elf.Sym64 records. Like appendRela it does so by hand,
// because there are too many for reflection.
func (f *elfFile) appendSymbols(b []byte, t *symbolTable) []byte {
	for _, s := range t.entries {
		if s.place.exists() {
			s.section = uint16(f.byID[s.place.section].index)
		}
		b = append(le.AppendUint32(b, s.name), s.info, byte(s.visibility))
		b = le.AppendUint16(b, s.section)
		b = le.AppendUint64(b, f.im.addr(s.place))
		b = le.AppendUint64(b, uint64(s.size))
	}
	return b
}
