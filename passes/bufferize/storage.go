package bufferize

import (
	"encoding/binary"
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// origin says where the memory of a [storage] comes from.
type origin uint8

const (
	local    origin = iota // The function made it or took it over, and may hand it on.
	argument               // The caller lent it.
	constant
	foreign  // It is a memref of the program's own.
	shared   // It is an output of a parallel loop, as one run sees it.
	borrowed // It is one of some others, and can only be read.
)

// storage is a buffer that tensors will live in.
type storage struct {
	whole      place
	origin     origin
	index      int      // Of an argument.
	born       position // Where it is made.
	isWritable bool
	isWritten  bool
	// isMoved says that on some path it has become another storage, whose tenants it does not know.
	isMoved bool
	// hasBlanks says that not all its tenants are listed, as no write can spoil a blank one.
	hasBlanks bool
	// claimedBy is the last op that was given it to write or to hand on.
	claimedBy *ir.Op

	tenants  []*tenant // Those that may still be read.
	lastRead position  // Of any tenant that it has had.

	// Of borrowed storage: the others that can be written, and whether it may also be one that has no name here.
	lenders    []*storage
	mayBeLocal bool
}

// place is all of a storage, or a part of another place.
type place struct {
	storage *storage
	parent  *place
	slice   *memref.Slice // Nil for a part of which nothing is known.
	depth   int
	// mayBeCopy says that it comes from a view that some layouts need a copy for.
	mayBeCopy bool
	// isSliced says that it or a place that it is in is a slice.
	isSliced bool
}

// tenant is a value that lives in a place: a tensor, or the memref that the program sees one through.
type tenant struct {
	value *ir.Value
	place *place
	// isBlank says that no element is set, so that nothing can spoil it.
	isBlank bool
	// isPinned says that a materialize_in_destination is to write it, or something that comes from it in place.
	isPinned bool
	reads    []read // In order.
	last     position
	liveIn   map[*ir.Block]bool
}

// read is where the elements of a tenant are needed. The use is nil if no operand stands for that.
type read struct {
	at  position
	use *ir.Use
}

// The limits that keep each decision cheap. Past them, the answer is a copy.
const (
	maxLenders    = 8
	maxPlaceSteps = 16
	maxLooks      = 512
)

func newStorage(from origin, born position, isWritable bool) *storage {
	s := &storage{origin: from, born: born, isWritable: isWritable, lastRead: -1}
	s.whole.storage = s
	return s
}

// house makes t a tenant of a place.
func (p *place) house(t *tenant, isBlank bool) {
	t.place, t.isBlank = p, isBlank
	p.storage.hasBlanks = p.storage.hasBlanks || isBlank
	if isBlank || len(t.reads) == 0 {
		return
	}
	p.storage.admit(t)
	for _, lender := range p.storage.lenders {
		lender.admit(t)
	}
}

func (s *storage) admit(t *tenant) {
	if s.isWritable {
		s.tenants, s.lastRead = append(s.tenants, t), max(s.lastRead, t.last)
	}
}

// freeze keeps a storage from being written or handed on any more.
func (s *storage) freeze() {
	s.isWritable = false
	for _, lender := range s.lenders {
		lender.isWritable = false
	}
}

// borrow returns storage that is one of some places, or nil if they are too many. Those made after
// born are out of reach by then.
func borrow(places []*place, born position) *storage {
	b := newStorage(borrowed, born, false)
	for _, p := range places {
		b.mayBeLocal = b.mayBeLocal || p.storage.mayBeLocal || p.mayBeCopy
		sources := p.storage.lenders
		if p.storage.origin != borrowed {
			sources = []*storage{p.storage}
		}
		for _, s := range sources {
			switch {
			case s.origin == constant || slices.Contains(b.lenders, s):
			case s.born > born:
				b.mayBeLocal = true
			case len(b.lenders) == maxLenders:
				return nil
			default:
				b.lenders = append(b.lenders, s)
			}
		}
	}
	return b
}

// somePart returns a part of p that may be any.
func (p *place) somePart(mayBeCopy bool) *place {
	return &place{storage: p.storage, parent: p, depth: p.depth + 1, mayBeCopy: p.mayBeCopy || mayBeCopy, isSliced: p.isSliced}
}

// parts gives equal slices of a place the same place.
type parts map[partKey]*place

type partKey struct {
	parent *place
	slice  string
}

func (known parts) of(p *place, op memref.Sliced) *place {
	slice := op.Slice().Folded()
	var text []byte
	for _, e := range slices.Concat(slice.Offsets, slice.Sizes, slice.Strides) {
		if text = binary.AppendVarint(text, e.Static); e.Value != nil {
			text = binary.AppendUvarint(text, uint64(e.Value.ID()))
		}
	}
	for _, dimension := range op.KeptDimensions() {
		text = binary.AppendUvarint(text, uint64(dimension))
	}
	key := partKey{p, string(text)}
	if known[key] == nil {
		known[key] = p.somePart(false)
		known[key].slice, known[key].isSliced = &slice, true
	}
	return known[key]
}

// mayRepeat reports whether a slice may have one element of its source several times, by a stride of zero.
func mayRepeat(slice memref.Slice) bool {
	for i, stride := range slice.Strides {
		if slice.Sizes[i].Static != 1 && (stride.Static == 0 || stride.Static == ir.Dynamic) {
			return true
		}
	}
	return false
}

// at returns the place of some depth that p is in, or nil if there is none near.
func (p *place) at(depth int) *place {
	if p.depth < depth || p.depth-depth > maxPlaceSteps {
		return nil
	}
	for p.depth > depth {
		p = p.parent
	}
	return p
}

func (p *place) isIn(other *place) bool { return p.at(other.depth) == other }

// isApartFrom reports whether two places are known to share no element.
func (p *place) isApartFrom(other *place) bool {
	depth := min(p.depth, other.depth)
	p, other = p.at(depth), other.at(depth)
	for steps := 0; p != nil && other != nil && p != other && steps < maxPlaceSteps; steps++ {
		if p.parent == other.parent {
			return p.slice != nil && other.slice != nil && (endsBefore(p.slice, other.slice) || endsBefore(other.slice, p.slice))
		}
		p, other = p.parent, other.parent
	}
	return false
}

// endsBefore reports whether in some dimension all of a comes before all of b.
func endsBefore(a, b *memref.Slice) bool {
	for i := range min(len(a.Offsets), len(b.Offsets)) {
		last := ir.AddSizes(a.Offsets[i].Static, ir.MulSizes(ir.AddSizes(a.Sizes[i].Static, -1), a.Strides[i].Static))
		if a.Strides[i].Static > 0 && b.Strides[i].Static > 0 && last != ir.Dynamic && last < b.Offsets[i].Static {
			return true
		}
	}
	return false
}
