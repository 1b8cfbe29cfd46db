package vectorize

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/depend"
)

// An accessKind says where in memory the elements of the lanes are.
type accessKind uint8

const (
	same       accessKind = iota // All lanes load one element.
	spaced                       // They are in a row, a few elements from one another at most.
	apart                        // Each lane's subscripts can be computed as scalars.
	transposed                   // They are apart, and an inner loop takes each lane along a row.
	scattered                    // The subscripts are in vectors.
)

type access struct {
	memref.Access
	place
	kind   accessKind
	stride int64 // From one lane to the next, in elements, if they are spaced.
}

// widestGap is the greatest stride at which it pays to load the elements between as well.
const widestGap = 4

func (p *plan) accessOf(a memref.Access) *access {
	return &p.accesses[slices.IndexFunc(p.accesses, func(b access) bool { return b.Access == a })]
}

func (p *plan) reachesMemory(w accessKind) bool {
	return slices.ContainsFunc(p.accesses, func(a access) bool { return a.kind == w })
}

// mostAccesses bounds the pairs that are compared.
const mostAccesses = 64

func (p *plan) admitsAccess(a memref.Access, at place) (needsLane, ok bool) {
	shape, element := p.shapeOf(a.Place()), a.Element()
	if !a.IsStore() {
		if f := p.ownFact(element); shape != uniform {
			f.shape = varying
		}
	}
	_, _, isStrided := a.Array().Type().(ir.MemRefType).StridesAndOffset()
	switch {
	case p.loop.Op == nil:
		return false, p.refuse("uses memory, and does not count in integers")
	case len(p.accesses) == mostAccesses:
		return false, p.refuse("is too long")
	case max(shape, p.factOf(element).shape) >= partial:
		return false, p.refuse(usesEarlierIteration)
	case shape == uniform && a.IsStore():
		return false, p.refuse(mayConflict)
	case !isStrided || p.factOf(a.Array()).shape != uniform || shape != uniform && widthOf(element.Type()) < 8:
		return false, p.refuse("uses an array whose elements cannot go in lanes")
	}
	found := access{Access: a, place: at, kind: scattered}
	switch shape {
	case uniform:
		found.kind = same
	case derived:
		found.kind, found.stride = p.kindOf(a, at)
	}
	p.accesses = append(p.accesses, found)
	return found.kind != spaced, true
}

func (p *plan) kindOf(a memref.Access, at place) (accessKind, int64) {
	place := a.Place()
	last := len(place) - 1
	stride := p.slopeOf(place[last].Value())
	if a.HasUnitStride() && p.shapeOf(place[:last]) == uniform &&
		(stride == 1 || stride == -1 || stride > 1 && stride <= widestGap && !a.IsStore() && !at.isMasked) {
		return spaced, stride
	} else if stride, ok := p.recordStride(a); ok && !at.isMasked {
		return spaced, stride
	} else if at.isMasked { // A lane that is masked may have any subscripts.
		return scattered, 0
	}
	return apart, 0
}

// recordStride takes a load of one field from each of a row of short records, such as the channels of pixels.
func (p *plan) recordStride(a memref.Access) (stride int64, ok bool) {
	t, place := a.Array().Type().(ir.MemRefType), a.Place()
	last := len(place) - 1
	if last < 2 || t.Layout != nil || a.IsStore() || p.shapeOf(place[:last-1]) != uniform || p.shapeOf(place[last:]) != uniform {
		return 0, false
	}
	stride = t.Shape.Items()[last-1]
	return stride, stride > 1 && stride <= widestGap && p.slopeOf(place[last-1].Value()) == 1
}

// slopeOf returns what a subscript gains from one iteration to the next, or zero if that is not a constant.
func (p *plan) slopeOf(index *ir.Value) int64 {
	slope, rest := depend.LinearOf(index).Split(p.loop.Counter())
	if !slope.IsConstant() || rest.Uses(func(v *ir.Value) bool { return p.factOf(v).shape != uniform }) {
		return 0
	}
	return slope.Constant * p.step
}

func (p *plan) planAccesses() bool {
	for i := range p.accesses {
		a := &p.accesses[i]
		if a.kind == scattered && a.isMasked && a.IsStore() {
			return p.refuse("stores to scattered elements in only some lanes")
		} else if loop, ok := ir.Is[scf.ForOp](a.Parent()); ok && a.kind == apart && a.isInLoop && p.canTranspose(a, loop) {
			a.kind = transposed
		}
	}
	return true
}

// kindNow returns the kind of an access in the loop for the last iterations, or else in the main one.
func (a *access) kindNow(isTail bool) accessKind {
	if isTail && a.kind == spaced && a.stride > 1 {
		return apart
	}
	return a.kind
}

// placeIn returns the array and the subscripts of one lane.
func (e *emitter) placeIn(a *access, lane int64) (*ir.Value, []*ir.Value) {
	place := ir.ValuesOf(a.Place())
	for i, v := range place {
		place[i] = e.scalarIn(v, lane)
	}
	return place[0], place[1:]
}

// moved returns subscripts that are some elements further along the row.
func (e *emitter) moved(indices []*ir.Value, elements int64) []*ir.Value {
	if elements == 0 {
		return indices
	}
	last := len(indices) - 1
	return append(indices[:last:last], arith.AddI(&e.b, indices[last], e.index(elements)))
}

func (e *emitter) access(a *access) {
	var loaded *ir.Value
	switch a.kindNow(e.lastIteration != nil) {
	case same:
		e.copyScalar(a.Op)
		return
	case spaced:
		if a.stride > 1 {
			loaded = e.loadWithGaps(a)
		} else {
			loaded = e.adjacent(a)
		}
	case transposed:
		if e.block.isOpen() {
			loaded = e.transposed(a)
			break
		}
		fallthrough
	case apart:
		loaded = e.oneByOne(a, func(lane int64) (*ir.Value, []*ir.Value) { return e.placeIn(a, lane) })
	case scattered:
		loaded = e.scattered(a)
	}
	if !a.IsStore() {
		if a.Result().Type() == ir.Index {
			loaded = arith.IndexCast(&e.b, ir.VectorOf(ir.I64, e.lanes), loaded)
		}
		e.define(a.Result(), loaded)
	}
}

// stored returns the elements that a store writes, in their own type.
func (e *emitter) stored(a *access) *ir.Value {
	v := e.vector(a.Element())
	if a.Element().Type() == ir.Index {
		return arith.IndexCast(&e.b, ir.VectorOf(ir.Index, e.lanes), v)
	}
	return v
}

func (e *emitter) adjacent(a *access) *ir.Value {
	b, t := &e.b, ir.VectorOf(a.Element().Type(), e.lanes)
	array, indices := e.placeIn(a, 0)
	inOrder := func(v *ir.Value) *ir.Value {
		if a.stride > 0 || e.isBackward {
			return v
		}
		return vector.ShuffleBy(b, v, v, e.lanes, func(lane int64) int64 { return e.lanes - 1 - lane })
	}
	if a.stride < 0 {
		indices = e.moved(indices, 1-e.lanes)
	}
	switch {
	case !a.IsStore() && e.mask == nil:
		return inOrder(vector.Load(b, t, array, indices...))
	case !a.IsStore():
		return inOrder(vector.MaskedLoad(b, array, indices, inOrder(e.mask), e.zeros(t)))
	case e.mask == nil:
		vector.Store(b, inOrder(e.stored(a)), array, indices...)
	default:
		vector.MaskedStore(b, array, indices, inOrder(e.mask), inOrder(e.stored(a)))
	}
	return nil
}

// loadWithGaps picks from two loads that overlap, so as not to read past the last element.
func (e *emitter) loadWithGaps(a *access) *ir.Value {
	array, indices := e.placeIn(a, 0)
	if last := len(indices) - 1; e.factOf(a.Place()[1+last].Value()).shape == uniform { // They are records, which one dimension must hold.
		t, groups := array.Type().(ir.MemRefType), slices.Repeat([]int{1}, last)
		shape := slices.Clone(t.Shape.Items()[:last])
		shape[last-1], groups[last-1] = ir.MulSizes(shape[last-1], a.stride), 2
		t.Shape = ir.MemRefOf(t.Elem, shape...).Shape
		array = memref.CollapseShape(&e.b, t, memref.Reassociation(groups...), array)
		indices = append(indices[:last-1], arith.AddI(&e.b, arith.MulI(&e.b, indices[last-1], e.index(a.stride)), indices[last]))
	}
	half := e.lanes * ((a.stride + 1) / 2)
	t, second := ir.VectorOf(a.Element().Type(), half), (e.lanes-1)*a.stride+1-half
	low, high := vector.Load(&e.b, t, array, indices...), vector.Load(&e.b, t, array, e.moved(indices, second)...)
	return vector.ShuffleBy(&e.b, low, high, e.lanes, func(lane int64) int64 {
		if at := lane * a.stride; at >= half {
			return half + at - second
		}
		return lane * a.stride
	})
}

func (e *emitter) oneByOne(a *access, placeIn func(lane int64) (*ir.Value, []*ir.Value)) *ir.Value {
	var elements []*ir.Value
	for lane := range e.lanes {
		if array, indices := placeIn(lane); a.IsStore() {
			memref.Store(&e.b, e.extract(a.Element(), lane), array, indices...)
		} else {
			elements = append(elements, memref.Load(&e.b, array, indices...))
		}
	}
	if a.IsStore() {
		return nil
	}
	return vector.FromElements(&e.b, ir.VectorOf(a.Element().Type(), e.lanes), elements...)
}

// gathers reports whether the machine has an instruction for a scattered access.
func (p *plan) gathers(a *access) bool {
	place := a.Place()
	return p.machine.HasMaskedAccess && !a.IsStore() && widthOf(a.Element().Type()) >= 32 && a.HasUnitStride() && p.shapeOf(place[:len(place)-1]) == uniform
}

func (e *emitter) scattered(a *access) *ir.Value {
	b, place := &e.b, ir.ValuesOf(a.Place())
	last, gathers := len(place)-1, e.gathers(a)
	for i, v := range place {
		if e.factOf(v).shape == uniform {
			place[i] = e.scalar(v)
		} else if place[i] = e.vectorAs(v, e.indexWidth(v)); e.mask != nil && !gathers {
			place[i] = arith.Select(b, e.mask, place[i], e.zeros(vector.TypeOf(place[i]))) // Some lane loads, so there is a first element.
		}
	}
	if gathers {
		mask := e.mask
		if mask == nil {
			mask = e.everyLane()
		}
		return vector.Gather(b, place[0], append(place[1:last:last], e.index(0)), place[last], mask, e.zeros(ir.VectorOf(a.Element().Type(), e.lanes)))
	}
	return e.oneByOne(a, func(lane int64) (*ir.Value, []*ir.Value) {
		indices := slices.Clone(place[1:])
		for i, v := range indices {
			if v.Type() != ir.Index {
				indices[i] = arith.IndexCast(b, ir.Index, vector.Extract(b, v, lane))
			}
		}
		return place[0], indices
	})
}
