package vectorize

import (
	"math"
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/depend"
)

// A hazard is two accesses that go along rows and may meet, for all that is known before the loop runs.
type hazard struct{ earlier, later *access }

const (
	mostTests = 24
	// deepestIndex bounds the ops behind an index, which are repeated in front of the loop.
	deepestIndex = 6

	mayConflict = "writes elements that another iteration may use"
)

func (p *plan) findHazards() bool {
	p.mostLanes = math.MaxInt64
	for j := range p.accesses {
		for i := range j + 1 {
			if h := (hazard{&p.accesses[i], &p.accesses[j]}); (h.earlier.IsStore() || h.later.IsStore()) && !p.settle(h) {
				return p.refuse(mayConflict)
			}
		}
	}
	if p.mostLanes < 2 {
		return p.refuse(usesEarlierIteration)
	}
	return len(p.hazards)+len(p.pairs) <= mostTests || p.refuse("has too many arrays that may overlap")
}

// settle finds what makes two accesses safe: nothing, few lanes, or a test in front of the loop.
func (p *plan) settle(h hazard) bool {
	x, y := h.earlier, h.later
	if !depend.MayConflict(p.loop, x.Access, y.Access) {
		return true
	}
	if p.isPredictable(x) && p.isPredictable(y) {
		if iterations, ok := p.lead(h); !ok {
			p.hazards = append(p.hazards, h)
		} else if iterations > 0 {
			p.mostLanes = min(p.mostLanes, iterations)
		}
		return true
	}
	pair := depend.Pair{x.Array(), y.Array()}
	if !slices.ContainsFunc(p.pairs, pair.Equal) {
		p.pairs = append(p.pairs, pair)
	}
	return pair.IsTestable(p.op)
}

// isPredictable reports whether the addresses of an access can be had in front of the loop.
func (p *plan) isPredictable(a *access) bool {
	return a.kind <= spaced && !a.isInLoop && p.isComputable(a.Place(), deepestIndex)
}

func (p *plan) isComputable(operands []ir.Use, depth int) bool {
	return !slices.ContainsFunc(operands, func(use ir.Use) bool {
		v := use.Value()
		return p.holds(v) && v != p.loop.Counter() &&
			(depth == 0 || v.Op() == nil || !v.Op().CanSpeculate() || len(v.Op().Results()) > 1 || !p.isComputable(v.Op().Operands(), depth-1))
	})
}

// lead returns in how many iterations the earlier access comes to where the later one is. Lanes that far apart must not run together.
func (p *plan) lead(h hazard) (iterations int64, ok bool) {
	x, y := h.earlier.Place(), h.later.Place()
	last := len(x) - 1
	if h.earlier.kind != spaced || h.earlier.stride != h.later.stride || len(y) != len(x) ||
		!slices.EqualFunc(x[:last], y[:last], func(x, y ir.Use) bool { return x.Value() == y.Value() }) {
		return 0, false
	}
	gap := depend.LinearOf(y[last].Value()).Minus(depend.LinearOf(x[last].Value()))
	return gap.Constant / h.earlier.stride, gap.IsConstant()
}

// inIteration returns what a computable value is when the counter has some value.
func (e *emitter) inIteration(v, counter *ir.Value) *ir.Value {
	if v == e.loop.Counter() {
		return counter
	} else if !e.holds(v) {
		return v
	}
	return copyOf(&e.b, v.Op(), func(v *ir.Value) *ir.Value { return e.inIteration(v, counter) }, v.Type()).Result()
}

// firstAddress returns where an access goes in the first iteration.
func (e *emitter) firstAddress(a *access) *ir.Value {
	first := e.loop.LowerBound()
	numbers, array := memref.IndexArithmetic(&e.b), e.inIteration(a.Array(), first)
	_, g := memref.Metadata(&e.b, array)
	position := g.Offset
	for i, index := range a.Place()[1:] {
		position = numbers.Add(position, numbers.Mul(memref.ExtentOf(e.inIteration(index.Value(), first)), g.Strides[i]))
	}
	return depend.AddressAt(&e.b, array, position)
}

func (a *access) size() int64 {
	return ir.SizeOf(a.Element().Type())
}

// isHarmless tests a hazard, for a loop of some iterations.
func (e *emitter) isHarmless(h hazard, iterations *ir.Value) *ir.Value {
	b, x, y := &e.b, e.firstAddress(h.earlier), e.firstAddress(h.later)
	if size, stride := h.earlier.size(), h.earlier.stride; size == h.later.size() && stride == h.later.stride { // They stay as far apart.
		if stride < 0 {
			x, y, stride = y, x, -stride
		}
		lead := arith.SubI(b, arith.SubI(b, y, x), e.index(1))
		return arith.CmpI(b, arith.IntUGE, lead, e.index(e.lanes*stride*size-1))
	}
	span := func(a *access, first *ir.Value) depend.Span {
		last := arith.AddI(b, first, arith.MulI(b, arith.SubI(b, iterations, e.index(1)), e.index(a.stride*a.size())))
		if a.stride < 0 {
			first, last = last, first
		}
		return depend.Span{Start: first, End: arith.AddI(b, last, e.index(a.size()))}
	}
	return span(h.earlier, x).IsApartFrom(b, span(h.later, y))
}
