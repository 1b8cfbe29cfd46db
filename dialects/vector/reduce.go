package vector

import (
	"reflect"
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

// Iterator says what a contraction does along one dimension of its iteration space.
type Iterator uint32

// The iterators.
const (
	Parallel Iterator = iota
	Reducing
)

var iterators = &ir.Enum{Go: reflect.TypeFor[Iterator](), Mnemonic: "vector.iterator_type", Cases: []string{"parallel", "reduction"}}

// Contraction is the indexing of a [ContractOp].
type Contraction struct {
	Iterators []Iterator
	// LHS, RHS and Acc give the iterator that each dimension of that operand runs along.
	LHS, RHS, Acc []int
}

// Contract makes a new [ContractOp].
func Contract(b *ir.Builder, kind Kind, c Contraction, lhs, rhs, acc *ir.Value) *ir.Value {
	op := ContractOp{b.Create(ContractDef, acc.Type(), lhs, rhs, acc)}
	op.SetIndexingMaps(arrayAttrOf([][]int{c.LHS, c.RHS, c.Acc}, func(dims []int) ir.Attribute { return mapOf(len(c.Iterators), dims) }))
	op.SetIteratorTypes(arrayAttrOf(c.Iterators, func(i Iterator) ir.Attribute { return iterators.Attr(uint32(i)) }))
	op.SetKind(kind)
	return op.Result()
}

// Contraction returns the op's indexing.
func (op ContractOp) Contraction() Contraction {
	dims := lists.Map(op.IndexingMaps().Items(), func(m ir.Attribute) []int { return dimsOf(m.(ir.AffineMap)) })
	each := lists.Map(op.IteratorTypes().Items(), func(a ir.Attribute) Iterator { return Iterator(a.(ir.EnumAttr).Value) })
	return Contraction{each, dims[0], dims[1], dims[2]}
}

// Bounds returns how far each iterator runs.
func (op ContractOp) Bounds() []int64 {
	return lists.Map(op.iterationSpace(), func(d dimension) int64 { return d.size })
}

func (op ContractOp) iterationSpace() []dimension {
	c := op.Contraction()
	space := make([]dimension, len(c.Iterators))
	for operand, dims := range [][]int{c.LHS, c.RHS} {
		for i, d := range dimensionsOf(op.Operand(operand).Type()) {
			space[dims[i]] = d
		}
	}
	return space
}

// AddsAccumulatorLast says in which order floats are summed. The products, never fused, are taken in the row-major
// order of the iterators. As a rule their sum starts from the accumulator; if this is true, it starts from +0
// and the accumulator comes last.
func (op ContractOp) AddsAccumulatorLast() bool {
	return MaskAround(op.Op) == nil && op.isDotProducts()
}

// isDotProducts reports whether MLIR's lowering comes to a matrix times a vector, with the reduction inside.
// It peels off the parallel iterators: those that both sides share first, and those of the right side last.
func (op ContractOp) isDotProducts() bool {
	c := op.Contraction()
	reducing := slices.Index(c.Iterators, Reducing)
	if op.Kind() != Add || slices.Contains(c.Iterators[reducing+1:], Reducing) {
		return false
	}
	for _, d := range slices.Backward(slices.Concat(c.LHS, c.RHS)) {
		if slices.Contains(c.LHS, d) != slices.Contains(c.RHS, d) {
			return d < reducing
		}
	}
	return false
}

// Promotion returns the op of the arith dialect that takes the elements of both sides to the type of the result.
// It is nil if they have that type, and is not ok if they cannot be given it.
func (op ContractOp) Promotion() (cast *ir.OpDef, ok bool) {
	from, to := TypeOf(op.LHS()).Elem, op.ResultElement()
	isInteger, isWider := ir.IsA[ir.IntegerType](from), ir.BitWidth(to) > ir.BitWidth(from)
	switch {
	case isWider && ir.IsA[ir.FloatType](from) && ir.IsA[ir.FloatType](to):
		cast = arith.ExtFDef
	case isWider && isInteger && ir.IsA[ir.IntegerType](to):
		cast = arith.ExtSIDef
	case isInteger && to == ir.Index:
		cast = arith.IndexCastDef
	case isInteger && ir.IsA[ir.FloatType](to):
		cast = arith.SIToFPDef
	}
	return cast, cast != nil || from == to
}

// Dims returns the dimensions of the source that the result keeps, and those that are reduced, the slowest first.
// As in MLIR, that is the order in which they are listed, unless they are the leading dimensions.
func (op MultiReductionOp) Dims() (kept, reduced []int) {
	rank := len(ShapeOf(op.Source()))
	kept = lastDims(rank, rank)
	for _, d := range op.ReductionDims() {
		if i := slices.Index(kept, int(d)); i >= 0 {
			kept, reduced = slices.Delete(kept, i, i+1), append(reduced, int(d))
		}
	}
	if slices.Equal(kept, lastDims(rank, len(kept))) {
		slices.Sort(reduced)
	}
	return kept, reduced
}

// IsIdentity reports whether no dimension is reduced. As in MLIR the result is then the source, whatever the accumulator and the mask.
func (op MultiReductionOp) IsIdentity() bool { return len(op.ReductionDims()) == 0 }
