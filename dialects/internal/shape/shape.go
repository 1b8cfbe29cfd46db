package shape

import (
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

// Conversion declares an op that gives an array another type.
func Conversion(name, summary string, arrays ir.Constraint) *ir.OpDef {
	return &ir.OpDef{
		Name:     name,
		Summary:  summary,
		Operands: ir.Values(arrays, "source"),
		Results:  ir.Values(arrays, "dest"),
		Traits:   ir.Pure,
		Format:   "$source attr-dict `:` type($source) `to` type($dest)",
	}
}

// Dim declares the dim op for one kind of array: "memref" or "tensor".
func Dim(kind string, isOfKind func(ir.Type) bool) *ir.OpDef {
	hasDimensions := ir.Constraint{Summary: "an unranked " + kind + ", or one of rank 1 or more", Accepts: func(t ir.Type) bool {
		if !isOfKind(t) {
			return false
		}
		sizes, isRanked := t.(ir.Shaped).Sizes()
		return !isRanked || len(sizes) > 0
	}}
	return &ir.OpDef{
		Name:     "dim",
		Summary:  "gives the size of one dimension",
		Operands: []ir.ValueDef{{Name: "source", Type: hasDimensions}, {Name: "index", Type: ir.IndexLike}},
		Results:  ir.Values(ir.IndexLike, "result"),
		Traits:   ir.NoMemoryEffect,
		Format:   "attr-dict $source `,` $index `:` type($source)",
	}
}

// Rank declares the rank op for one kind of array, after which its operand is named.
func Rank(kind string, arrays ir.Constraint) *ir.OpDef {
	return &ir.OpDef{
		Name:     "rank",
		Summary:  "gives the number of dimensions",
		Operands: ir.Values(arrays, kind),
		Results:  ir.Values(ir.IndexLike, "result"),
		Traits:   ir.Pure,
		Format:   "$" + kind + " attr-dict `:` type($" + kind + ")",
	}
}

// Of returns the sizes of an array, which are none if it is unranked.
func Of(array *ir.Value) []int64 {
	sizes, _ := array.Type().(ir.Shaped).Sizes()
	return sizes
}

// Refines reports whether some sizes say all that others do.
func Refines(sizes, others []int64) bool {
	return slices.EqualFunc(sizes, others, func(size, other int64) bool { return size == other || other == ir.Dynamic })
}

// VerifyIndices checks that an op has a subscript for each dimension of an array.
func VerifyIndices(op *ir.Op, array *ir.Value, indices []ir.Use) error {
	if rank := len(Of(array)); len(indices) != rank {
		return op.Errorf("has %d indices for an array of rank %d", len(indices), rank)
	}
	return nil
}

// VerifyDynamicSizes checks that an op is given as many sizes as the type of its result leaves open.
func VerifyDynamicSizes(op *ir.Op, count int) error {
	if dynamic := ir.DynamicCount(Of(op.Result())); count != dynamic {
		return op.Errorf("has %d sizes for %d dynamic dimensions", count, dynamic)
	}
	return nil
}

// VerifySameElements checks that an op's first operand and its result have one element type.
func VerifySameElements(op *ir.Op) error {
	if from, to := op.Operand(0).Type(), op.Result().Type(); ir.ElementOf(from) != ir.ElementOf(to) {
		return op.Errorf("has different element types in '%s' and '%s'", from, to)
	}
	return nil
}

// IncompatibleCast is the error of a cast that cannot join its two types.
func IncompatibleCast(op *ir.Op) error {
	return op.Errorf("operand type '%s' and result type '%s' are cast incompatible", op.Operand(0).Type(), op.Result().Type())
}

// InterpretDim gives an op the size that its second operand chooses.
func InterpretDim(f *interp.Frame, op *ir.Op, sizes []int64) {
	if i := f.Int(op.Operand(1)).Unsigned(); i < uint64(len(sizes)) {
		f.Set(op, interp.Index(sizes[i]))
	} else {
		f.SetPoison(op, "there is no such dimension")
	}
}

// FoldRoundTrip folds an op that gives the type of its operand, or undoes a T.
func FoldRoundTrip[T ir.Wrapper](op *ir.Op) ir.Folded {
	source := op.Operand(0)
	if _, ok := ir.DefinedBy[T](source); ok && source.Type() != op.Result().Type() {
		source = source.Op().Operand(0)
	}
	return ir.FoldIf(source.Type() == op.Result().Type(), source)
}
