package vectors

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

// combine is [vector.Combine] also for integers with a sign in their type, which arith does not take.
func (l *lowerer) combine(kind vector.Kind, x, y *ir.Value) *ir.Value {
	t := x.Type()
	if elem := ir.ElementOf(t); ir.IsA[ir.SignedType](elem) || ir.IsA[ir.UnsignedType](elem) {
		signless := func(v *ir.Value) *ir.Value {
			return vector.Bitcast(l.Builder, ir.WithElement(t, ir.IntegerType(ir.IntegerWidth(elem))), v)
		}
		return vector.Bitcast(l.Builder, t, vector.Combine(l.Builder, kind, signless(x), signless(y)))
	}
	return vector.Combine(l.Builder, kind, x, y)
}

// isOrdered reports whether the result of a reduction depends on its order.
func isOrdered(kind vector.Kind, elem ir.Type) bool {
	return ir.IsA[ir.FloatType](elem) && (kind == vector.Add || kind == vector.Mul)
}

// orNeutral returns a row with lanes that count for nothing where a mask, which may be nil, is false.
func (l *lowerer) orNeutral(kind vector.Kind, mask, row *ir.Value) *ir.Value {
	if mask == nil {
		return row
	}
	return arith.Select(l.Builder, mask, row, l.constant(kind.Neutral(vector.TypeOf(row).Elem), lanesOf(row)))
}

func (l *lowerer) reduction(op vector.ReductionOp) {
	result := vector.Reduction(l.Builder, op.Kind(), l.orNeutral(op.Kind(), l.mask, l.row(l.grid(op.Vector()), 0)), op.Acc())
	flags := op.Fastmath()
	if l.mask != nil { // They promise nothing of the neutral lanes, which may be just those.
		flags &^= arith.NoNaNs | arith.NoInfinities
	}
	vector.ReductionOp{Op: result.Op()}.SetFastmath(flags)
	l.defineValue(result)
}

// fold combines the terms at the points of a space with an accumulator, in order.
type fold struct {
	kind  vector.Kind
	shape []int64
	acc   *ir.Value
	kept  []int // The dimension that each of the accumulator's runs along.
	// reduced lists the other dimensions, the slowest first.
	reduced []int
	// accComesLast says that the terms are summed from zero, and then added to the accumulator.
	accComesLast bool
	// naturalLanes is the dimension along which no operand needs transposing, or negative.
	naturalLanes int
	terms        func(space) field
}

// fewLanes is a number of results that is not worth a transposition.
const fewLanes = 3

// space chooses the lanes. They run across results if they can: that keeps the order, and is all elementwise.
func (f fold) space() space {
	across, reduced := -1, f.reduced
	for _, d := range f.kept {
		if across < 0 || f.shape[d] > 1 {
			across = d
		}
	}
	if len(reduced) == 0 {
		return space{f.shape, across}
	}
	along := last(reduced)
	if across < 0 || along == f.naturalLanes && f.shape[along] > f.shape[across] &&
		(f.shape[across] <= fewLanes || !isOrdered(f.kind, ir.ElementOf(f.acc.Type()))) {
		return space{f.shape, along}
	}
	return space{f.shape, across}
}

func (l *lowerer) fold(f fold) {
	s := f.space()
	terms, mask := f.terms(s), l.layValue(l.mask, lists.Range(0, len(f.shape)), s)
	if slices.Contains(f.kept, s.lane) {
		l.foldAcrossLanes(f, s, terms, mask)
	} else {
		l.foldAlongLanes(f, s, terms, mask)
	}
}

// orNil returns the row at a point of a field, or nil if there is no field.
func (f field) orNil(point []int64) *ir.Value {
	if f == nil {
		return nil
	}
	return f(point)
}

// foldAcrossLanes takes each step for all rows of the result in turn, so that neighbouring ops do not wait for each other.
func (l *lowerer) foldAcrossLanes(f fold, s space, terms, mask field) {
	order, point := s.lanesLast(f.kept), make([]int64, len(s.shape))
	acc := s.sample(order, l.layValue(f.acc, f.kept, s))
	sums := acc
	if f.accComesLast {
		sums = filled(acc.shape, l.constant(f.kind.Start(acc.elem), acc.lanes()))
	}
	s.points(point, f.reduced, func(int64) {
		s.points(point, outer(order), func(i int64) {
			sums.rows[i] = l.choose(mask.orNil(point), l.combine(f.kind, sums.rows[i], terms(point)), sums.rows[i])
		})
	})
	if f.accComesLast {
		sums = gridOf(acc.shape, func(i int64, _ []int64) *ir.Value { return l.combine(f.kind, sums.rows[i], acc.rows[i]) })
	}
	l.define(l.reorder(sums, order, f.kept))
}

func (l *lowerer) foldAlongLanes(f fold, s space, terms, mask field) {
	point, inOrder := make([]int64, len(s.shape)), isOrdered(f.kind, ir.ElementOf(f.acc.Type()))
	var results []*ir.Value
	s.points(point, f.kept, func(i int64) {
		acc := f.acc
		if ir.IsA[ir.VectorType](acc.Type()) {
			g := l.grid(acc)
			acc = l.element(l.row(g, i/g.lanes()), i%g.lanes())
		}
		var sum, partial *ir.Value
		if !f.accComesLast {
			sum = acc
		}
		s.points(point, outer(f.reduced), func(int64) {
			switch row := l.orNeutral(f.kind, mask.orNil(point), terms(point)); {
			case partial == nil:
				partial = row
			case inOrder:
				sum, partial = vector.Reduction(l.Builder, f.kind, partial, sum), row
			default:
				partial = l.combine(f.kind, partial, row)
			}
		})
		if sum = vector.Reduction(l.Builder, f.kind, partial, sum); f.accComesLast {
			sum = l.combine(f.kind, sum, acc)
		}
		results = append(results, sum)
	})
	if ir.IsA[ir.VectorType](f.acc.Type()) {
		l.define(l.fromElements(shapeOf(f.acc.Type()), results))
	} else {
		l.defineValue(results[0])
	}
}

func (l *lowerer) multiReduction(op vector.MultiReductionOp) error {
	if op.IsIdentity() {
		l.define(l.reshape(l.grid(op.Source()), vector.ShapeOf(op.Source())))
		return nil
	}
	if op.Kind().Def(op.ResultElement()) == nil {
		return op.Errorf("cannot be lowered: '%s' does not apply to '%s'", op.Kind(), op.ResultElement())
	}
	shape := vector.ShapeOf(op.Source())
	kept, reduced := op.Dims()
	all := lists.Range(0, len(shape))
	l.fold(fold{
		kind: op.Kind(), shape: shape, acc: op.Acc(), naturalLanes: last(all),
		kept: kept, reduced: reduced,
		terms: func(s space) field { return l.layValue(op.Source(), all, s) },
	})
	return nil
}

func (l *lowerer) contract(op vector.ContractOp) error {
	c, elem := op.Contraction(), ir.ElementOf(op.Acc().Type())
	cast, ok := op.Promotion()
	if !ok {
		return op.Errorf("cannot be lowered: the elements of its operands do not extend to '%s'", elem)
	}
	f := fold{kind: op.Kind(), shape: op.Bounds(), acc: op.Acc(), kept: c.Acc, reduced: without(lists.Range(0, len(c.Iterators)), c.Acc...), naturalLanes: -1}
	if f.accComesLast = isOrdered(f.kind, elem) && op.AddsAccumulatorLast(); last(c.LHS) == last(c.RHS) {
		f.naturalLanes = last(c.LHS)
	}
	switch terms := product(f.shape); {
	case l.mayBranch && terms > maxUnrolledTerms:
		l.contractInLoops(op, f, cast)
		return nil
	case terms == ir.Dynamic || terms > maxTerms:
		return op.Errorf("cannot be unrolled: it is over the limit of %d products; run lower-vector-to-rows first", maxTerms)
	}
	lhs, rhs := l.promote(l.grid(op.LHS()), cast, elem), l.promote(l.grid(op.RHS()), cast, elem)
	f.terms = func(s space) field {
		x, y := l.lay(lhs, c.LHS, s), l.lay(rhs, c.RHS, s)
		return func(point []int64) *ir.Value { return l.combine(vector.Mul, x(point), y(point)) }
	}
	l.fold(f)
	return nil
}

// promote returns a grid with its elements extended to another type by a cast, which may be nil.
func (l *lowerer) promote(g *grid, cast *ir.OpDef, elem ir.Type) *grid {
	if cast == nil {
		return g
	}
	t := ir.VectorOf(elem, g.lanes())
	return gridOf(g.shape, func(i int64, _ []int64) *ir.Value { return l.Create(cast, t, l.row(g, i)).Result() })
}

func (l *lowerer) outerProduct(op vector.OuterProductOp) {
	s := spaceOf(vector.ShapeOf(op.Result()))
	all := lists.Range(0, len(s.shape))
	x, y := l.layValue(op.LHS(), all[:1], s), l.layValue(op.RHS(), all[1:], s)
	acc, mask := l.layValue(op.Acc(), all, s), l.layValue(l.mask, all, s)
	l.define(s.sample(all, func(point []int64) *ir.Value {
		if acc == nil {
			return l.combine(vector.Mul, x(point), y(point))
		}
		before := acc(point)
		if op.IsFused() {
			return l.choose(mask.orNil(point), vector.FMA(l.Builder, x(point), y(point), before), before)
		}
		return l.choose(mask.orNil(point), l.combine(op.Kind(), l.combine(vector.Mul, x(point), y(point)), before), before)
	}))
}
