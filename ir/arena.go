package ir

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
	// Of all the ops that it has ever held.
	dialects uint64
	traits   Trait
}

// MayHold is false only if no op in the arena, but an isolated one, is of the dialect.
// It saves a pass a walk that would find nothing.
func (a *Arena) MayHold(d *Dialect) bool { return a.dialects&d.bit != 0 }

// MayHoldTrait is false only if no op in the arena, but an isolated one, has any of the traits.
func (a *Arena) MayHoldTrait(traits Trait) bool { return a.traits&traits != 0 }

func (a *Arena) note(def *OpDef) {
	a.dialects |= def.dialect.bit
	a.traits |= def.Traits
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
	a.numValues, a.numBlocks, a.dialects, a.traits = 0, 0, 0, 0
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
			s.chunks = append(s.chunks, make([]T, max(n, smallestChunk<<min(s.inUse, chunkDoublings))))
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
