// Package tensor is MLIR's dialect of arrays that are values: an op never changes a tensor, but makes another.
// Bufferization gives them memory.
//
// tensor.go declares the ops, build.go has builders such as [EmptyOf] and [ExtractSlice], and bufferize.go says what each op becomes.
package tensor

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/internal/shape"
	"github.com/ksc/ksc/ir"
)

//go:generate go run ../../ir/opgen

// Dialect is the tensor dialect. Its ops that touch elements or take memory cannot be speculated, as they
// may fault once they are bufferized.
var Dialect = ir.Define(&ir.Dialect{
	Name:     "tensor",
	Constant: arith.ConstantDef,
	Ops:      [][]*ir.OpDef{creationOps, elementOps, sliceOps, shapeOps},
})

func elementType(t ir.Type) ir.Type {
	if tensor, ok := t.(ir.TensorType); ok {
		return tensor.Elem
	}
	return nil
}

func elementOf(tensor, name string) []ir.ValueDef {
	return []ir.ValueDef{{Name: name, From: tensor, Derive: elementType}}
}

var (
	rankedResult = ir.Values(ir.RankedTensor, "result")
	likeDest     = []ir.ValueDef{{Name: "result", Type: ir.RankedTensor, From: "dest"}}
)

var creationOps = []*ir.OpDef{
	{
		Name:     "empty",
		Summary:  "is a tensor of some shape whose elements are not set",
		Operands: ir.Many(ir.IndexLike, "dynamicSizes"),
		Results:  rankedResult,
		Traits:   ir.NoMemoryEffect,
		Format:   "`(` $dynamicSizes `)` attr-dict `:` type($result)",
	},
	{
		Name:     "from_elements",
		Summary:  "makes a tensor of its operands, in row-major order",
		Operands: []ir.ValueDef{{Name: "elements", Count: ir.Variadic, From: "result", Derive: elementType}},
		Results:  ir.Values(ir.TypeWhere("statically shaped tensor of any type values", func(t ir.TensorType) bool { return ir.HasStaticShape(t) }), "result"),
		Traits:   ir.Pure,
		Format:   "$elements attr-dict `:` type($result)",
	},
	{
		Name:     "splat",
		Summary:  "makes a tensor whose elements are all the same",
		Operands: slices.Concat(elementOf("aggregate", "input"), ir.Many(ir.IndexLike, "dynamicSizes")),
		Results:  ir.Values(ir.RankedTensor, "aggregate"),
		Traits:   ir.NoMemoryEffect,
		Format:   "$input (`[` $dynamicSizes^ `]`)? attr-dict `:` type($aggregate)",
	},
	{
		Name:       "generate",
		Summary:    "makes a tensor whose region computes each element from its indices",
		Operands:   ir.Many(ir.IndexLike, "dynamicExtents"),
		Results:    rankedResult,
		Regions:    []string{"body"},
		Traits:     ir.RecursiveEffects | ir.SingleBlock,
		Terminator: "yield",
		Format:     "$dynamicExtents $body attr-dict `:` type($result)",
	},
	{
		Name:    "pad",
		Summary: "surrounds a tensor with elements that its region computes from their indices",
		Attrs: []ir.AttrDef{
			{Name: "static_low", Kind: ir.I64ArrayKind},
			{Name: "static_high", Kind: ir.I64ArrayKind},
			ir.Flag("nofold"),
		},
		Operands:   slices.Concat(ir.Values(ir.RankedTensor, "source"), ir.Many(ir.IndexLike, "low"), ir.Many(ir.IndexLike, "high")),
		Results:    rankedResult,
		Regions:    []string{"body"},
		Traits:     ir.RecursiveEffects | ir.SingleBlock,
		Terminator: "yield",
		Format: "$source (`nofold` $nofold^)? `low` `` custom<DynamicIndexList>($low, $static_low) " +
			"`high` `` custom<DynamicIndexList>($high, $static_high) $body attr-dict `:` type($source) `to` type($result)",
	},
	{
		Name:     "yield",
		Summary:  "gives an element of a tensor.generate or a tensor.pad",
		Operands: ir.Values(ir.AnyType, "value"),
		Traits:   ir.Pure | ir.Terminator,
		Parents:  []string{"tensor.generate", "tensor.pad"},
		Format:   "$value attr-dict `:` type($value)",
	},
	{
		Name:     "concat",
		Summary:  "joins tensors end to end along one dimension",
		Attrs:    []ir.AttrDef{{Name: "dim", Kind: ir.I64Kind}},
		Operands: ir.Many(ir.RankedTensor, "inputs"),
		Results:  rankedResult,
		Traits:   ir.NoMemoryEffect,
		Format:   "`dim` `(` $dim `)` $inputs attr-dict `:` functional-type(operands, results)",
	},
}

var coordinates = ir.Values(ir.TypeWhere("ranked tensor of signless integer or index values",
	func(t ir.TensorType) bool { return ir.IntOrIndex.Accepts(t.Elem) }), "indices")

var elementOps = []*ir.OpDef{
	{
		Name:     "extract",
		Summary:  "gives one element",
		Operands: slices.Concat(ir.Values(ir.RankedTensor, "tensor"), ir.Many(ir.IndexLike, "indices")),
		Results:  elementOf("tensor", "result"),
		Traits:   ir.NoMemoryEffect,
		Format:   "$tensor `[` $indices `]` attr-dict `:` type($tensor)",
	},
	{
		Name:     "insert",
		Summary:  "gives a tensor with one element replaced",
		Operands: slices.Concat(elementOf("dest", "scalar"), ir.Values(ir.RankedTensor, "dest"), ir.Many(ir.IndexLike, "indices")),
		Results:  likeDest,
		Traits:   ir.NoMemoryEffect,
		Format:   "$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)",
	},
	{
		Name:     "gather",
		Summary:  "collects the slices at a list of coordinates, each of which fixes some dimensions",
		Attrs:    []ir.AttrDef{{Name: "gather_dims", Kind: ir.I64ArrayKind}, ir.Flag("unique")},
		Operands: slices.Concat(ir.Values(ir.RankedTensor, "source"), coordinates),
		Results:  rankedResult,
		Traits:   ir.NoMemoryEffect,
		Format:   "$source `[` $indices `]` `gather_dims` `(` $gather_dims `)` (`unique` $unique^)? attr-dict `:` functional-type(operands, results)",
	},
	{
		Name:     "scatter",
		Summary:  "gives a tensor with the slices at a list of different coordinates replaced",
		Attrs:    []ir.AttrDef{{Name: "scatter_dims", Kind: ir.I64ArrayKind}, ir.Flag("unique")},
		Operands: slices.Concat(ir.Values(ir.RankedTensor, "source", "dest"), coordinates),
		Results:  rankedResult,
		Traits:   ir.NoMemoryEffect,
		Format: "$source `into` $dest `[` $indices `]` `scatter_dims` `(` $scatter_dims `)` (`unique` $unique^)? " +
			"attr-dict `:` functional-type(operands, results)",
	},
}

func insertion(name, summary string, traits ir.Trait, results []ir.ValueDef, parents ...string) *ir.OpDef {
	return &ir.OpDef{
		Name: name, Summary: summary, Traits: traits, Parents: parents, HasOwnBuilder: true,
		Attrs:    shape.SliceAttrs,
		Operands: slices.Concat(ir.Values(ir.RankedTensor, "source", "dest"), shape.SliceOperands),
		Results:  results,
		Format:   "$source `into` $dest " + shape.SliceFormat + " attr-dict `:` type($source) `into` type($dest)",
	}
}

var sliceOps = []*ir.OpDef{
	{
		Name: "extract_slice", HasOwnBuilder: true,
		Summary:  "gives a slice of a tensor, perhaps without some dimensions of size one",
		Attrs:    shape.SliceAttrs,
		Operands: slices.Concat(ir.Values(ir.RankedTensor, "source"), shape.SliceOperands),
		Results:  rankedResult,
		Traits:   ir.NoMemoryEffect,
		Format:   "$source " + shape.SliceFormat + " attr-dict `:` type($source) `to` type($result)",
	},
	insertion("insert_slice", "gives a tensor with a slice replaced", ir.NoMemoryEffect, likeDest),
	insertion("parallel_insert_slice", "replaces a slice of an output of the scf.forall around it", 0, nil, "scf.forall.in_parallel"),
}

var (
	ofNumbers = ir.Constraint{Summary: "tensor of integer or floating-point values", Accepts: func(t ir.Type) bool {
		return ir.IsTensor(t) && (ir.IsInteger(ir.ElementOf(t)) || ir.IsA[ir.FloatType](ir.ElementOf(t)))
	}}
	listOfSizes = ir.TypeWhere("1D tensor of signless integer or index values",
		func(t ir.TensorType) bool { return t.Shape.Len() == 1 && ir.IntOrIndex.Accepts(t.Elem) })
)

var shapeOps = []*ir.OpDef{
	shape.Conversion("cast", "changes what the type says of a tensor's shape", ir.AnyRankTensor),
	shape.Conversion("bitcast", "takes the bits of each element as another type of the same width", ofNumbers),
	shape.Expansion("splits each dimension of a tensor into several", ir.RankedTensor),
	shape.Collapse("joins each group of dimensions into one", ir.RankedTensor),
	{
		Name:     "reshape",
		Summary:  "gives the same elements the sizes that another tensor holds",
		Operands: slices.Concat(ir.Values(ir.AnyRankTensor, "source"), ir.Values(listOfSizes, "shape")),
		Results:  ir.Values(ir.AnyRankTensor, "result"),
		Traits:   ir.NoMemoryEffect,
		Format:   "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)",
	},
	shape.Dim("tensor", ir.IsTensor),
	shape.Rank("tensor", ir.AnyRankTensor),
}
