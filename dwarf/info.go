package dwarf

import (
	"math"
	"sync"

	"github.com/go-delve/delve/pkg/dwarf/op"

	"github.com/ksc/ksc/asm"
)

// The indices of the sections.
const (
	infoSection = iota
	abbrevSection
	lineSection
	rangesSection
	locSection
)

// Sections returns the debug information of those functions and data that have any, with
// a compile unit for each source file. It returns no section that would be empty.
func Sections(symbols []*asm.Symbol) []Section {
	var files table[string]
	var units []*unit
	w := &writer{symbols: symbols}
	unitFor := func(file string) *unit {
		i := files.index(file)
		if i == len(units) {
			units = append(units, &unit{writer: w})
		}
		return units[i]
	}
	for i, s := range symbols {
		if s.Debug != nil {
			u := unitFor(s.Debug.Scopes[0].Routine.File)
			u.functions, u.hasSourceTypes = append(u.functions, i), u.hasSourceTypes || s.Debug.HasSourceTypes
		} else if s.Variable != nil {
			u := unitFor(s.Variable.File)
			u.globals, u.hasSourceTypes = append(u.globals, i), true
		}
	}
	if len(units) == 0 {
		return nil
	}

	w.reserve()
	w.abbrev.abbrevs()
	for i, file := range files.keys {
		units[i].write(file)
	}
	sections := []Section{
		infoSection:   {"debug_info", w.info.data, w.info.relocs},
		abbrevSection: {"debug_abbrev", w.abbrev.data, nil},
		lineSection:   {"debug_line", w.line.data, w.line.relocs},
		rangesSection: {"debug_ranges", w.ranges.data, w.ranges.relocs},
		locSection:    {"debug_loc", w.loc.data, w.loc.relocs},
	}
	if len(w.loc.data) == 0 {
		return sections[:locSection]
	}
	return sections
}

type writer struct {
	symbols                   []*asm.Symbol
	info, abbrev, ranges, loc buffer
	// These are for the variable being written.
	sightings []sighting
	places    []asm.Location
	passed    []int // How many locations of each piece are behind.

	_    [64]byte // Another core writes what follows.
	line buffer
}

// reserve makes the room that the sections usually take. To grow them would cost more than to write them.
func (w *writer) reserve() {
	var functions, lines, scopes, ranges, variables, locations int
	for _, f := range w.symbols {
		if f.Debug == nil {
			continue
		}
		functions, lines, scopes = functions+1, lines+len(f.Debug.Lines), scopes+len(f.Debug.Scopes)
		for i := range f.Debug.Scopes {
			s := &f.Debug.Scopes[i]
			ranges, variables = ranges+len(s.Ranges), variables+len(s.Variables)
			for j := range s.Variables {
				for k := range s.Variables[j].Pieces {
					locations += len(s.Variables[j].Pieces[k].Locations)
				}
			}
		}
	}
	const span = 2 * addressSize
	w.info.reserve(32*scopes+24*variables, scopes+variables)
	w.line.reserve(24*functions+5*lines, functions)
	w.ranges.reserve(span*(2*scopes+ranges), 2*functions+scopes)
	w.loc.reserve(2*span*variables+(span+5)*locations, variables)
}

// A table numbers keys in the order that they are first seen.
type table[K comparable] struct {
	keys    []K
	indices map[K]int
	last    int // Most lookups repeat the one before.
}

func (t *table[K]) index(key K) int {
	if t.indices == nil {
		t.indices = map[K]int{}
	} else if t.keys[t.last] == key {
		return t.last
	}
	i, known := t.indices[key]
	if !known {
		i = len(t.keys)
		t.keys, t.indices[key] = append(t.keys, key), i
	}
	t.last = i
	return i
}

// shared holds the entries that others refer to. They are written at the end of the unit.
type shared[K comparable] struct {
	table[K]
	references []reference
}

type reference struct {
	field uint32
	entry uint32
}

func (s *shared[K]) refer(info *buffer, key K) {
	s.references = append(s.references, reference{info.here(), uint32(s.index(key))})
	info.u32(0)
}

func (s *shared[K]) write(u *unit, entry func(K)) {
	offsets := make([]uint32, 0, len(s.keys))
	for i := 0; i < len(s.keys); i++ { // An entry may refer to new ones.
		offsets = append(offsets, u.info.here()-u.start)
		entry(s.keys[i])
	}
	for _, r := range s.references {
		u.info.patch(r.field, offsets[r.entry])
	}
}

// A unit is the compile unit being written.
type unit struct {
	*writer
	functions, globals []int
	hasSourceTypes     bool

	start    uint32
	files    table[string]
	types    shared[typeKey]
	inlined  shared[asm.Routine]
	function int // The one being written.
}

func (u *unit) write(file string) {
	info, members := &u.info, u.functions
	u.start = info.here()
	rows := u.listFiles(file, members)
	contents := info.open()
	info.u16(version)
	info.offset(abbrevSection, 0)
	info.bytes(addressSize, unitEntry)
	info.text(file)
	info.text("ksc")
	if u.hasSourceTypes {
		info.bytes(languageRust)
	} else {
		info.bytes(languageC99)
	}
	info.offset(lineSection, u.line.here())
	info.u64(0) // The base of lists: a linker may place each function anywhere.
	info.offset(rangesSection, u.ranges.here())
	for _, i := range members {
		u.ranges.address(i, 0)
		u.ranges.address(i, u.symbols[i].CodeSize)
	}
	u.ranges.endList()

	// The line table shares nothing with the rest now.
	const worthACore = 10_000
	var lines sync.WaitGroup
	if rows >= worthACore {
		lines.Go(func() { u.lineTable(members) })
	} else {
		u.lineTable(members)
	}
	defer lines.Wait()

	for _, u.function = range members {
		u.scopes(u.symbols[u.function])
	}
	for _, symbol := range u.globals {
		u.global(symbol)
	}
	u.inlined.write(u, func(r asm.Routine) {
		const wasInlined = 1
		u.routine(inlineFunctionEntry, &r)
		info.bytes(wasInlined)
	})
	u.types.write(u, u.typeEntry)
	info.bytes(endOfChildren)
	info.close(contents)
}

// listFiles numbers the unit's own file and then the others that its functions name. It returns how many rows their lines make.
func (u *unit) listFiles(own string, members []int) (rows int) {
	u.files.index(own)
	note := func(p *asm.Position) {
		if p.File != own {
			u.files.index(p.File)
		}
	}
	for _, i := range members {
		d := u.symbols[i].Debug
		rows += len(d.Lines)
		for _, name := range d.OtherFiles {
			u.files.index(name)
		}
		for i := range d.Scopes {
			s := &d.Scopes[i]
			if s.Routine != nil {
				note(&s.Routine.Position)
			}
			if s.Routine != nil && i > 0 {
				note(&s.Call)
			}
			for j := range s.Variables {
				note(&s.Variables[j].Position)
			}
		}
	}
	return rows
}

// file returns the number of a file in the line table.
func (u *unit) file(name string) uint32 {
	if name == u.files.keys[0] {
		return 1
	}
	return uint32(u.files.indices[name]) + 1
}

func (u *unit) position(p asm.Position) {
	u.info.unsigned(u.file(p.File))
	u.info.unsigned(p.Line)
}

// routine starts an entry of the given shape, or of the next if there is no result.
func (u *unit) routine(shape abbrev, r *asm.Routine) {
	u.info.bytes(shape + flag(r.Result == nil))
	u.info.text(r.Name)
	if u.position(r.Position); r.Result != nil {
		u.typeOf(r.Result, asShown)
	}
}

// irregularRoutine leaves out the result, which lldb would look for where C leaves it, whatever it is told.
func (u *unit) irregularRoutine(shape abbrev, r *asm.Routine) {
	const cannotBeCalled = 3
	u.info.bytes(shape)
	u.info.text(r.Name)
	u.position(r.Position)
	u.info.bytes(cannotBeCalled)
}

func flag(set bool) byte {
	if set {
		return 1
	}
	return 0
}

func (u *unit) scopes(f *asm.Symbol) {
	info, open := &u.info, 0
	closeTo := func(depth int) {
		for ; open > depth; open-- {
			info.bytes(endOfChildren)
		}
	}
	for i := range f.Debug.Scopes {
		s := &f.Debug.Scopes[i]
		closeTo(s.Depth)
		variant := childless
		if len(s.Variables) > 0 || i+1 < len(f.Debug.Scopes) && f.Debug.Scopes[i+1].Depth > s.Depth {
			variant = 0
			open++
		}
		switch {
		case i == 0:
			if r := s.Routine; r.Result == nil || returnsAsC(r.Result) {
				u.routine(functionEntry+variant, r)
			} else {
				u.irregularRoutine(irregularFunctionEntry+variant, r)
			}
			info.address(u.function, 0)
			info.u32(f.CodeSize)
			info.bytes(flag(f.Binding != asm.Local), 1, byte(op.DW_OP_call_frame_cfa))
		case s.Routine != nil:
			u.scope(callEntry+variant, s.Ranges)
			u.inlined.refer(info, *s.Routine)
			u.position(s.Call)
			info.unsigned(s.Call.Column)
		default:
			u.scope(blockEntry+variant, s.Ranges)
		}
		for i := range s.Variables {
			u.variable(&s.Variables[i], asm.Range{Start: s.Ranges[0].Start, End: s.Ranges[len(s.Ranges)-1].End})
		}
	}
	closeTo(0)
}

func (u *unit) scope(shape abbrev, ranges []asm.Range) {
	if len(ranges) == 1 {
		u.info.bytes(shape)
		u.info.address(u.function, ranges[0].Start)
		u.info.u32(ranges[0].End - ranges[0].Start)
		return
	}
	u.info.bytes(shape + 1)
	u.info.offset(rangesSection, u.ranges.here())
	u.ranges.startList(u.function)
	for _, r := range ranges {
		u.ranges.span(r)
	}
	u.ranges.endList()
}

// startList makes the spans that follow relative to a function.
func (b *buffer) startList(function int) {
	b.u64(math.MaxUint64)
	b.address(function, 0)
}

func (b *buffer) span(r asm.Range) {
	b.u64(uint64(r.Start))
	b.u64(uint64(r.End))
}

func (b *buffer) endList() { b.span(asm.Range{}) }
