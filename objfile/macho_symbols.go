package objfile

import (
	"debug/macho"
	"slices"
	"strings"

	"github.com/ksc/ksc/ir/ints"
)

// From <mach-o/nlist.h>.
const (
	nlistSize           = 16
	nlistExternal       = 0x01
	nlistInSection      = 0x0e
	nlistPrivate        = 0x10 // Other objects see it, but not other libraries.
	nlistWeakDefinition = 0x80
)

// machoSymbols lists symbols in Mach-O's order: the locals, the exports and the
// imports, the last two sorted by name.
type machoSymbols struct {
	entries                  []byte
	names                    stringTable
	locals, exports, imports uint32
	index                    []uint32   // Into entries, by symbolID.
	exported                 []symbolID // In order.
}

// add encodes an entry by hand, because there are too many for reflection.
func (t *machoSymbols) add(prefix, name string, n macho.Nlist64) uint32 {
	if t.names == nil {
		t.names = stringTable{' ', 0} // Apple's tools expect this start.
	}
	b := append(le.AppendUint32(t.entries, uint32(len(t.names))), n.Type, n.Sect)
	t.entries = le.AppendUint64(le.AppendUint16(b, n.Desc), n.Value)
	t.names = append(t.names, prefix...)
	t.names.add(name)
	return uint32(len(t.entries)/nlistSize - 1)
}

// listSymbols adds the image's symbols, which must have their addresses. The
// definitions for which external is false become locals. describe gives what only
// one kind of file has: more bits of the type, and the description.
func (f *machoFile) listSymbols(external func(*symbol) bool, describe func(*symbol) (uint8, uint16)) {
	im, t := f.im, &f.symbols
	t.index = make([]uint32, len(im.symbols))
	t.entries = slices.Grow(t.entries, len(im.symbols)*nlistSize)
	add := func(id symbolID, typ uint8) {
		s := &im.symbols[id]
		n := macho.Nlist64{}
		n.Type, n.Desc = describe(s)
		n.Type |= typ
		if s.def != nil {
			n.Sect, n.Value = f.byID[s.place.section].ordinal, im.addr(s.place)
		}
		t.index[id] = t.add("_", s.Name, n)
	}
	var imported []symbolID
	for i := range im.symbols {
		switch s := &im.symbols[i]; {
		case s.def == nil:
			imported = append(imported, symbolID(i))
		case !s.live:
		case external(s):
			t.exported = append(t.exported, symbolID(i))
		default:
			add(symbolID(i), nlistInSection)
		}
	}
	t.locals, t.exports = uint32(len(t.entries)/nlistSize), uint32(len(t.exported))

	byName := func(x, y symbolID) int { return strings.Compare(im.symbols[x].Name, im.symbols[y].Name) }
	slices.SortFunc(t.exported, byName)
	for _, id := range t.exported {
		add(id, nlistInSection|nlistExternal)
	}
	slices.SortFunc(imported, byName)
	for i, id := range imported {
		if i > 0 && byName(imported[i-1], id) == 0 { // With and without Ref.Library.
			t.index[id] = t.index[imported[i-1]]
			continue
		}
		add(id, nlistExternal)
		t.imports++
	}
}

// addSymbolTables puts the symbols and their names at the end of the file, with the
// indirect symbols between them. The file then ends where a signature may start.
func (f *machoFile) addSymbolTables(indirect []byte) {
	f.nlists = f.addTable(f.symbols.entries)
	if len(indirect) > 0 {
		f.indirect = f.addTable(indirect)
	}
	end := ints.AlignUp(f.size, wordSize) + uint64(len(f.symbols.names))
	f.strings = f.addTable(append(f.symbols.names, make([]byte, -end%signatureAlign)...))
}
