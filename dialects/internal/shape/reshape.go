package shape

import (
	"cmp"
	"slices"

	"github.com/ksc/ksc/ir"
)

// Expansion declares an expand_shape on some arrays.
func Expansion(summary string, arrays ir.Constraint) *ir.OpDef {
	return &ir.OpDef{
		Name:     "expand_shape",
		Summary:  summary,
		Attrs:    []ir.AttrDef{reassociation, {Name: "static_output_shape", Kind: ir.I64ArrayKind}},
		Operands: slices.Concat(ir.Values(arrays, "src"), ir.Many(ir.IndexLike, "output_shape")),
		Results:  ir.Values(arrays, "result"),
		Traits:   ir.Pure,
		Format: "$src $reassociation `output_shape` custom<DynamicIndexList>($output_shape, $static_output_shape) " +
			"attr-dict `:` type($src) `into` type($result)",
	}
}

// Collapse declares a collapse_shape on some arrays.
func Collapse(summary string, arrays ir.Constraint) *ir.OpDef {
	return &ir.OpDef{
		Name:     "collapse_shape",
		Summary:  summary,
		Attrs:    []ir.AttrDef{reassociation},
		Operands: ir.Values(arrays, "src"),
		Results:  ir.Values(arrays, "result"),
		Traits:   ir.Pure,
		Format:   "$src $reassociation attr-dict `:` type($src) `into` type($result)",
	}
}

var reassociation = ir.ArrayOf("reassociation", "an array of 64-bit integer arrays", func(group ir.Attribute) bool {
	return ir.IsArrayOf(group, ir.IsI64Attr)
})

func groupsOf(op *ir.Op) ir.ArrayAttr { return op.AttrAt(0).(ir.ArrayAttr) }

// Span is the dimensions from First up to End, which a reshape treats as one.
type Span struct{ First, End int }

// Spans returns the groups of a reassociation whose indices count up from zero.
func Spans(reassociation ir.ArrayAttr) []Span {
	spans, first := make([]Span, reassociation.Len()), 0
	for i, group := range reassociation.Items() {
		spans[i] = Span{first, first + group.(ir.ArrayAttr).Len()}
		first = spans[i].End
	}
	return spans
}

// Product returns the size of some dimensions taken as one. It is dynamic if any is, even beside a zero.
func Product(sizes []int64) int64 {
	if slices.Contains(sizes, ir.Dynamic) {
		return ir.Dynamic
	}
	product := int64(1)
	for _, size := range sizes {
		product = ir.MulSizes(product, size)
	}
	return product
}

// verifyReassociation checks that an op's groups of the expanded dimensions make the collapsed ones.
// As in MLIR, only a tensor may leave it to run time that the sizes outside all groups are one.
func verifyReassociation(op *ir.Op, collapsed, expanded []int64) error {
	isNotOne := func(size int64) bool { return size != 1 && (size != ir.Dynamic || ir.IsMemRef(op.Result().Type())) }
	switch count := groupsOf(op).Len(); {
	case len(collapsed) > len(expanded):
		return op.Errorf("has a collapsed rank of %d, which is above the expanded rank of %d", len(collapsed), len(expanded))
	case count != len(collapsed):
		return op.Errorf("has %d reassociation groups, but needs %d", count, len(collapsed))
	case len(collapsed) == 0 && slices.ContainsFunc(expanded, isNotOne):
		return op.Errorf("can join an array of rank 0 only with sizes of one")
	}
	next := 0
	for i, group := range groupsOf(op).Items() {
		first := next
		for _, index := range group.(ir.ArrayAttr).Items() {
			if ir.BitsOf(index).Signed() != int64(next) || next == len(expanded) {
				return op.Errorf("reassociation indices must count up from 0 and stay below %d", len(expanded))
			}
			next++
		}
		if first == next || Product(expanded[first:next]) != collapsed[i] {
			return op.Errorf("collapsed dimension %d must be the product of its group, and dynamic only if that is", i)
		}
	}
	if len(collapsed) > 0 && next != len(expanded) {
		return op.Errorf("has groups for %d of its %d expanded dimensions", next, len(expanded))
	}
	return nil
}

// VerifyCollapse checks the shapes of a collapse_shape.
func VerifyCollapse(op *ir.Op) error {
	return verifyReassociation(op, Of(op.Result()), Of(op.Operand(0)))
}

// VerifyExpansion checks the shapes of an expand_shape.
func VerifyExpansion(op *ir.Op) error {
	shape, given := Of(op.Result()), op.AttrAt(1).(ir.DenseArrayAttr).Items()
	return cmp.Or(verifyReassociation(op, Of(op.Operand(0)), shape), verifySizes(op, "size", len(shape), given, op.Operands()[1:]))
}

// IsOpen reports whether one number of elements could be shared out among some sizes in several ways.
func IsOpen(sizes []int64) bool {
	dynamic := ir.DynamicCount(sizes)
	return dynamic > 1 || dynamic == 1 && slices.Contains(sizes, 0)
}

// FoldReshape folds an expand_shape or a collapse_shape that changes nothing, or undoes an Inverse.
func FoldReshape[Inverse ir.Wrapper](op *ir.Op) ir.Folded {
	source := op.Operand(0)
	if _, ok := ir.DefinedBy[Inverse](source); ok && source.Type() != op.Result().Type() && IsOpen(Of(op.Result())) {
		sharesOut := func(s Span) bool {
			return len(Of(op.Result())) > len(Of(source)) && IsOpen(Of(op.Result())[s.First:s.End])
		}
		if groupsOf(source.Op()) != groupsOf(op) || slices.ContainsFunc(Spans(groupsOf(op)), sharesOut) {
			return ir.Folded{}
		}
	}
	return FoldRoundTrip[Inverse](op)
}
