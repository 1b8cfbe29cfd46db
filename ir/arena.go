package ir

import "slices"

// Arena owns the memory of the IR inside one isolated op and numbers it densely, so
// that passes keep their facts in slices. The zero Arena is ready to use.
type Arena struct {
	ops        slab[Op]
	extras     slab[opExtra]
	values     slab[Value]
	uses       slab[Use]
	edges      slab[Edge]
	blocks     slab[Block]
	regions    slab[Region]
	valueRefs  slab[*Value]
	regionRefs slab[*Region]
	bindings   slab[Binding]
	places     slab[placedArgument]
	placeRefs  slab[*placedArgument]
	dominances []*Dominance // Spare ones.

	numValues, numBlocks uint32
	summary
}

// summary is about all the ops and values that an arena has ever held.
type summary struct {
	dialects  uint64
	kinds     [16]uint64 // A bit for each declaration. Two may share one.
	traits    Trait
	hasVector bool
}

func (s *summary) include(other *summary) {
	s.dialects, s.traits, s.hasVector = s.dialects|other.dialects, s.traits|other.traits, s.hasVector || other.hasVector
	for i := range s.kinds {
		s.kinds[i] |= other.kinds[i]
	}
}

// MayHold reports whether the arena may have an op of the dialect, which saves a pass a walk that would
// find nothing. A false answer is certain, but ignores isolated ops; a true one may be about an op that is gone.
func (a *Arena) MayHold(d *Dialect) bool { return a.dialects&d.bit != 0 }

// MayHoldTrait is [Arena.MayHold] for an op with any of the traits.
func (a *Arena) MayHoldTrait(traits Trait) bool { return a.traits&traits != 0 }

// MayHoldOp is [Arena.MayHold] for an op with any of the declarations.
func (a *Arena) MayHoldOp(defs ...*OpDef) bool {
	for _, def := range defs {
		if word, bit := a.kindBit(def); *word&bit != 0 {
			return true
		}
	}
	return false
}

// MayHoldVectors is false only if no value in the arena is a vector.
func (a *Arena) MayHoldVectors() bool { return a.hasVector }

func (s *summary) kindBit(def *OpDef) (word *uint64, bit uint64) {
	return &s.kinds[uint(def.id)/64%uint(len(s.kinds))], 1 << (uint(def.id) % 64)
}

func (s *summary) note(def *OpDef) {
	word, bit := s.kindBit(def)
	*word |= bit
	s.dialects |= def.dialect.bit
	s.traits |= def.Traits
}

func (s *summary) noteType(t Type) {
	if _, ok := t.(VectorType); ok {
		s.hasVector = true
	}
}

// NumValues returns a bound on every [Value.ID] and [Op.ID] in the arena.
func (a *Arena) NumValues() int { return int(a.numValues) }

// NumBlocks returns a bound on every [Block.ID] in the arena.
func (a *Arena) NumBlocks() int { return int(a.numBlocks) }

func (a *Arena) nextValueID() uint32 {
	a.numValues++
	return a.numValues - 1
}

func (a *Arena) newValue(t Type) *Value {
	v := &a.values.take(1)[0]
	v.typ, v.id = t, a.nextValueID()
	a.noteType(t)
	return v
}

// Lend makes an empty region of an isolated op allocate from a, until [Arena.Reclaim].
func (a *Arena) Lend(r *Region) { r.arena = a }

// Reclaim empties a region that [Arena.Lend] was given and makes its memory ready
// for the next. No op, value or block of the region may be used afterwards.
func (a *Arena) Reclaim(r *Region) {
	r.first, r.last, r.arena = nil, nil, nil
	a.ops.reset()
	a.extras.reset()
	a.values.reset()
	a.uses.reset()
	a.edges.reset()
	a.blocks.reset()
	a.regions.reset()
	a.valueRefs.reset()
	a.regionRefs.reset()
	a.bindings.reset()
	a.places.reset()
	a.placeRefs.reset()
	a.numValues, a.numBlocks, a.summary = 0, 0, summary{}
}

// slab hands out zeroed items from chunks that double in size, up to a limit.
type slab[T any] struct {
	free   []T
	chunks [][]T
	inUse  int // Chunks, the one that free is the end of included.
}

const smallestChunk, chunkDoublings = 2, 7

func (s *slab[T]) take(n int) []T {
	if len(s.free) < n {
		s.refill(n)
	}
	items := s.free[:n:n]
	s.free = s.free[n:]
	return items
}

// reserve gives a slab that has no memory yet a first chunk of n items.
func (s *slab[T]) reserve(n int) {
	if s.chunks == nil {
		s.chunks = append(make([][]T, 0, chunkDoublings), make([]T, n))
	}
}

func (s *slab[T]) refill(n int) {
	for len(s.free) < n {
		if s.inUse == len(s.chunks) {
			chunk := slices.Grow([]T(nil), max(n, smallestChunk<<min(s.inUse, chunkDoublings)))
			s.chunks = append(s.chunks, chunk[:cap(chunk)]) // All that Go has rounded it up to.
		}
		s.free = s.chunks[s.inUse]
		s.inUse++
	}
}

// append is the built-in append, growing into the slab.
func (s *slab[T]) append(list []T, item T) []T {
	if len(list) == cap(list) {
		list = append(s.take(max(2, 2*len(list)))[:0], list...)
	}
	return append(list, item)
}

func (s *slab[T]) reset() {
	for i, chunk := range s.chunks[:s.inUse] {
		if i == s.inUse-1 {
			chunk = chunk[:len(chunk)-len(s.free)]
		}
		clear(chunk)
	}
	s.free, s.inUse = nil, 0
}
