package vector

import (
	"cmp"
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

func verifyKind(op *ir.Op, kind Kind) error {
	if kind.Def(op.ResultElement()) == nil {
		return op.Errorf("cannot combine numbers of type '%s' with '%s'", op.ResultElement(), kind)
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op ReductionOp) Verify() error {
	if rank := len(ShapeOf(op.Vector())); rank > 1 {
		return op.Errorf("cannot reduce a vector of rank %d; 'vector.multi_reduction' can", rank)
	}
	return verifyKind(op.Op, op.Kind())
}

// Verify implements [ir.Verifier]. Like MLIR's, it does not ask whether the kind suits the elements.
func (op MultiReductionOp) Verify() error {
	t := TypeOf(op.Source())
	kept, _ := op.Dims()
	return verifyResult(op.Op, vectorOrScalar(t.Elem, lists.Pick(dimensionsOf(t), kept)))
}

// Verify implements [ir.Verifier].
func (op ScanOp) Verify() error {
	shape, d := ShapeOf(op.Source()), op.ReductionDim()
	if d < 0 || d >= int64(len(shape)) {
		return op.Errorf("cannot run along dimension %d of a vector of rank %d", d, len(shape))
	}
	if want := slices.Concat(shape[:d], shape[d+1:]); !slices.Equal(ShapeOf(op.InitialValue()), want) {
		return op.Errorf("needs an initial value of shape %v", want)
	}
	return cmp.Or(verifyElements(op.Op, op.Source(), op.InitialValue()), verifyKind(op.Op, op.Kind()))
}

// Verify implements [ir.Verifier].
func (op OuterProductOp) Verify() error {
	rhs, isVector := op.RHS().Type().(ir.VectorType)
	switch lhs := TypeOf(op.LHS()); {
	case lhs.Shape.Len() != 1 || isVector && rhs.Shape.Len() != 1:
		return op.Errorf("needs a vector of rank 1, and another or a scalar")
	case isVector && !isFixed(lhs) && isFixed(rhs):
		return op.Errorf("needs a scalable second operand if the first is scalable")
	case op.Acc() != nil && op.Acc().Type() != op.Result().Type():
		return op.Errorf("needs an accumulator of the type of its result")
	}
	return cmp.Or(
		verifyElements(op.Op, op.LHS(), op.RHS()),
		verifyResult(op.Op, outerProductType(op.LHS().Type(), op.RHS().Type())),
		verifyKind(op.Op, op.Kind()))
}

// picksDims reports whether a map has no symbols, and each result is another dimension or, if that is allowed, zero.
func picksDims(m ir.AffineMap, allowsZero bool) bool {
	seen := make([]bool, m.Dims)
	for _, e := range m.Results.Items() {
		switch {
		case e.Kind() == ir.AffineDim && !seen[e.Position()]:
			seen[e.Position()] = true
		case !allowsZero || e != ir.ConstantExpr(0):
			return false
		}
	}
	return m.Symbols == 0
}

func (op ContractOp) verifyMaps() error {
	if count := op.IndexingMaps().Len(); count != len(op.Operands()) {
		return op.Errorf("needs an indexing map for each of its three operands, but has %d", count)
	}
	for i, a := range op.IndexingMaps().Items() {
		m, inputs, rank := a.(ir.AffineMap), op.IteratorTypes().Len(), len(ShapeOf(op.Operand(i)))
		if m.Dims != inputs || m.Results.Len() != rank || !picksDims(m, false) {
			return op.Errorf("needs indexing map #%d to have no symbols, and to pick %d of %d dimensions", i, rank, inputs)
		}
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op ContractOp) Verify() error {
	if elem := TypeOf(op.LHS()).Elem; hasSign(elem) {
		return op.Errorf("needs integers to be signless, not '%s'", elem)
	}
	if err := cmp.Or(verifyElements(op.Op, op.LHS(), op.RHS()), op.verifyMaps()); err != nil {
		return err
	}
	c, contracted := op.Contraction(), 0
	for d, iterator := range c.Iterators {
		switch i, j := slices.Index(c.LHS, d), slices.Index(c.RHS, d); {
		case i < 0 && j < 0:
			return op.Errorf("has no dimension on either side for iterator #%d", d)
		case i < 0 || j < 0:
		case ShapeOf(op.LHS())[i] != ShapeOf(op.RHS())[j]:
			return op.Errorf("has sizes of %d and %d for iterator #%d", ShapeOf(op.LHS())[i], ShapeOf(op.RHS())[j], d)
		case iterator == Reducing:
			contracted++
		}
	}
	switch result, isVector := op.Result().Type().(ir.VectorType); {
	case contracted == 0:
		return op.Errorf("needs a reduction iterator that both sides have")
	case isVector != (contracted < len(c.Iterators)) || !isVector && !ir.IsNumber(op.Result().Type()):
		return op.Errorf("must give a scalar if it reduces every dimension of both sides, and else a vector")
	case !slices.Equal(result.Shape.Items(), lists.Pick(op.Bounds(), c.Acc)):
		return op.Errorf("needs an accumulator of shape %v", lists.Pick(op.Bounds(), c.Acc))
	}
	return verifyKind(op.Op, op.Kind())
}
