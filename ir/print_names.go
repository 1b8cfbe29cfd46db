package ir

import (
	"slices"
	"strconv"

	"github.com/ksc/ksc/ir/lists"
)

// ResultNamer is an op whose one result has a name in the custom form, not a number.
type ResultNamer interface {
	// AppendResultName appends a name that starts with a letter and is not "arg" and a
	// number. The printer makes it unique. With no name, the result gets a number after all.
	AppendResultName(name []byte) []byte
}

// ArgumentNamer is an op that names the arguments of its regions' entry blocks in the custom form.
type ArgumentNamer interface {
	// ArgumentName returns a name like those of a [ResultNamer].
	ArgumentName(arg *Value) string
}

// namer gives values and blocks the names that MLIR would. It names all that is
// directly in a region before anything nested there, and takes nested regions last
// to first. In the custom form each of those starts from the same counters; in the
// generic form the counters run on.
type namer struct {
	isGeneric bool
	byID      bool // Each name is an id instead, and nothing has been named in advance.
	counters  nameCounters

	tables    map[*Arena]*nameTable
	lastArena *Arena
	lastTable *nameTable
	spare     []*nameTable

	hints   []hint
	hintIDs map[string]int32
	taken   []int32 // The hints in use, oldest first.
	nested  []*Region
	scratch []byte
}

type nameCounters struct{ values, arguments, conflicts int32 }

// nameTable holds the names in one arena, by id.
type nameTable struct {
	values []valueName
	blocks []int32 // Each number plus one.
}

type valueName struct {
	kind   nameKind
	number int32
}

type nameKind uint8

const (
	unnamed      nameKind = iota
	numberName            // %3
	argumentName          // %arg3
	hintName              // The number is an index in hints.
)

type hint struct {
	text    string
	isTaken bool
}

// nameAround names everything in the nearest isolated op.
func (n *namer) nameAround(op *Op, isGeneric bool) {
	for !op.Has(Isolated) && op.block != nil && op.block.region != nil && op.Parent() != nil {
		op = op.Parent()
	}
	n.nameWithin(op, isGeneric)
}

func (n *namer) nameWithin(op *Op, isGeneric bool) {
	if n.isGeneric = isGeneric; n.tables == nil {
		n.tables, n.hintIDs = map[*Arena]*nameTable{}, map[string]int32{}
	}
	for _, table := range n.tables {
		n.spare = append(n.spare, table)
	}
	clear(n.tables)
	n.lastArena = nil
	if op.block != nil && op.Result() != nil {
		n.nameResults(n.table(op.arena()), op)
	}
	n.nested = append(n.nested, op.Regions()...)
	n.nameNested(0)
}

func (n *namer) table(arena *Arena) *nameTable {
	if arena != n.lastArena {
		if n.lastArena, n.lastTable = arena, n.tables[arena]; n.lastTable == nil {
			if n.lastTable = lists.Pop(&n.spare); n.lastTable == nil {
				n.lastTable = new(nameTable)
			}
			*n.lastTable = nameTable{Zeroed(n.lastTable.values, arena.NumValues()), Zeroed(n.lastTable.blocks, arena.NumBlocks())}
			n.tables[arena] = n.lastTable
		}
	}
	return n.lastTable
}

// nameNested names the regions in nested[first:] and takes them off that stack.
func (n *namer) nameNested(first int) {
	for _, r := range slices.Backward(n.nested[first:]) {
		if r.first == nil {
			continue
		}
		counters, taken := n.counters, len(n.taken)
		n.nameRegion(r)
		if !n.isGeneric {
			n.counters = counters
		}
		for _, id := range n.taken[taken:] {
			n.hints[id].isTaken = false
		}
		n.taken = n.taken[:taken]
	}
	n.nested = n.nested[:first]
}

func (n *namer) nameRegion(r *Region) {
	table, nested, blocks := n.table(r.arena), len(n.nested), int32(0)
	argumentNamer, namesArguments := Implementer[ArgumentNamer](r.op)
	for b := r.first; b != nil; b = b.next {
		blocks++
		*At(&table.blocks, b.ID()) = blocks
		for _, arg := range b.args {
			switch name := At(&table.values, arg.ID()); {
			case b != r.first:
				*name = valueName{numberName, increment(&n.counters.values)}
			case namesArguments && !n.isGeneric:
				*name = valueName{hintName, n.uniqueHint(append(n.scratch[:0], argumentNamer.ArgumentName(arg)...))}
			default:
				*name = valueName{argumentName, increment(&n.counters.arguments)}
			}
		}
		for op := b.first; op != nil; op = op.next {
			if op.Result() != nil {
				n.nameResults(table, op)
			}
			if op.extra != nil {
				n.nested = append(n.nested, op.extra.regions...)
			}
		}
	}
	n.nameNested(nested)
}

func increment(counter *int32) (old int32) {
	*counter++
	return *counter - 1
}

func (n *namer) nameResults(table *nameTable, op *Op) {
	if !n.isGeneric && op.namesGroups() {
		var name valueName
		for i, v := range op.Results() {
			if text, first, _ := op.namedGroup(i); i == first {
				name = valueName{hintName, n.uniqueHint(append(n.scratch[:0], text...))}
			}
			*At(&table.values, v.ID()) = name
		}
		return
	}
	var name valueName
	var text []byte
	if !n.isGeneric && op.def.syntax().namesResult {
		text = op.Typed().(ResultNamer).AppendResultName(n.scratch[:0])
	}
	if len(text) > 0 {
		name = valueName{hintName, n.uniqueHint(text)}
	} else {
		name = valueName{numberName, increment(&n.counters.values)}
	}
	for _, v := range op.Results() {
		*At(&table.values, v.ID()) = name
	}
}

// GroupNamer is an op whose results have names in the custom form, as in "%offset, %sizes:2 =".
type GroupNamer interface {
	// NamedGroup returns the name of the group with result i, and which results are in it.
	NamedGroup(i int) (name string, first, count int)
}

// namesGroups reports whether the op's results have more than one name.
func (op *Op) namesGroups() bool {
	if len(op.def.Results) < 2 {
		return false
	}
	_, ok := op.Typed().(GroupNamer)
	return ok || op.def.namesEachResult() && len(op.Results()) == len(op.def.Results)
}

func (op *Op) namedGroup(i int) (name string, first, count int) {
	if namer, ok := op.Typed().(GroupNamer); ok {
		return namer.NamedGroup(i)
	}
	return op.def.Results[i].Name, i, 1
}

// namesEachResult reports whether the custom form calls each result by its declared
// name, as in "%low, %high =". MLIR does that for a fixed number of results above one.
func (d *OpDef) namesEachResult() bool {
	if len(d.Results) < 2 {
		return false
	}
	for i := range d.Results {
		if d.Results[i].Count != One {
			return false
		}
	}
	return true
}

func (n *namer) uniqueHint(text []byte) int32 {
	for stem := len(text); ; {
		id, known := n.hintIDs[string(text)]
		if !known {
			id = int32(len(n.hints))
			n.hints = append(n.hints, hint{text: string(text)})
			n.hintIDs[n.hints[id].text] = id
		}
		if !n.hints[id].isTaken {
			n.hints[id].isTaken, n.taken, n.scratch = true, append(n.taken, id), text
			return id
		}
		text = strconv.AppendInt(append(text[:stem], '_'), int64(increment(&n.counters.conflicts)), 10)
	}
}

// appendValue appends the name that v shares with the other results of its op.
func (n *namer) appendValue(text []byte, v *Value) []byte {
	if v == nil {
		return append(text, "<<NULL VALUE>>"...)
	}
	var name valueName
	if n.byID {
		name = valueName{numberName, int32(v.id)}
	} else if b := v.Block(); b != nil && b.region != nil {
		name = *At(&n.table(b.region.arena).values, v.ID())
	}
	switch name.kind {
	case numberName:
		return strconv.AppendInt(append(text, '%'), int64(name.number), 10)
	case argumentName:
		return strconv.AppendInt(append(text, "%arg"...), int64(name.number), 10)
	case hintName:
		return append(append(text, '%'), n.hints[name.number].text...)
	}
	return append(text, "<<UNKNOWN SSA VALUE>>"...)
}

// blockNumber returns a block's position in its region, or -1 if it has none.
func (n *namer) blockNumber(b *Block) int32 {
	if b == nil || b.region == nil {
		return -1
	} else if n.byID {
		return int32(b.id)
	}
	return *At(&n.table(b.region.arena).blocks, b.ID()) - 1
}
