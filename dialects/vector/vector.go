// Package vector is MLIR's dialect of values with a fixed shape: their rearrangement, their
// reductions and products, and their transfer to and from memrefs and tensors.
//
// Floats are combined in the order that MLIR's default lowering has, so that the bits are the same.
// Scalable vectors are read, checked and printed, and no more.
package vector

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

//go:generate go run ../../ir/opgen

// Dialect is the vector dialect.
var Dialect = ir.Define(&ir.Dialect{
	Name:     "vector",
	Constant: arith.ConstantDef,
	Enums:    []*ir.Enum{kinds, iterators, punctuation},
	Ops:      [][]*ir.OpDef{elementOps, shapeOps, arithmeticOps, memoryOps, maskOps, scalableOps, printOps},
})

var (
	anyVector   = ir.Constraint{Summary: "a vector", Accepts: ir.IsA[ir.VectorType]}
	fixedVector = ir.TypeWhere("a vector that is not scalable", isFixed)
	withRank    = ir.TypeWhere("a vector of rank 1 or more", func(t ir.VectorType) bool { return t.Shape.Len() > 0 })
	anyMask     = ir.TypeWhere("a vector of i1", func(t ir.VectorType) bool { return t.Elem == ir.I1 })
	maskVector  = ir.TypeWhere("a vector of i1 of rank 1 or more", func(t ir.VectorType) bool { return t.Elem == ir.I1 && t.Shape.Len() > 0 })
)

func isFixed(t ir.VectorType) bool { return t.Scalable.Len() == 0 }

// TypeOf returns the type of a value that is a vector.
func TypeOf(v *ir.Value) ir.VectorType { return v.Type().(ir.VectorType) }

// ShapeOf returns the shape of a vector, and none for a scalar. The caller must not change it.
func ShapeOf(v *ir.Value) []int64 {
	t, _ := v.Type().(ir.VectorType)
	return t.Shape.Items()
}

// dimension is a size of a vector, which the hardware multiplies if it is scalable.
type dimension struct {
	size       int64
	isScalable bool
}

// dimensionsOf returns the dimensions of a vector type, and none for a scalar.
func dimensionsOf(t ir.Type) []dimension {
	vector, _ := t.(ir.VectorType)
	dims := make([]dimension, vector.Shape.Len())
	for i, size := range vector.Shape.Items() {
		dims[i] = dimension{size, !isFixed(vector) && vector.Scalable.Items()[i]}
	}
	return dims
}

func vectorWith(elem ir.Type, dims []dimension) ir.VectorType {
	shape, scalable := make([]int64, len(dims)), make([]bool, len(dims))
	for i, d := range dims {
		shape[i], scalable[i] = d.size, d.isScalable
	}
	t := ir.VectorOf(elem, shape...)
	if slices.Contains(scalable, true) {
		t.Scalable = ir.ListOf(scalable...)
	}
	return t
}

// vectorOrScalar is vectorWith, but gives elem itself for no dimensions.
func vectorOrScalar(elem ir.Type, dims []dimension) ir.Type {
	if len(dims) == 0 {
		return elem
	}
	return vectorWith(elem, dims)
}

func isIntegerOf(t ir.Type) func(ir.Attribute) bool {
	return func(a ir.Attribute) bool {
		n, ok := a.(ir.IntegerAttr)
		return ok && n.Type() == t
	}
}

func arrayAttrOf[T any](items []T, attr func(T) ir.Attribute) ir.ArrayAttr {
	return ir.ArrayAttrOf(lists.Map(items, attr)...)
}

func integersAttr(integers []int64) ir.ArrayAttr {
	return arrayAttrOf(integers, func(n int64) ir.Attribute { return ir.IntegerAttrOf(ir.I64, n) })
}

func integersIn(a ir.ArrayAttr) []int64 {
	return lists.Map(a.Items(), func(item ir.Attribute) int64 { return ir.BitsOf(item).Signed() })
}
