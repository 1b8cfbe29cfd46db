package vector

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/ir"
)

var staticPosition = []ir.AttrDef{{Name: "static_position", Kind: ir.I64ArrayKind}}

const positionFormat = "custom<DynamicIndexList>($dynamic_position, $static_position)"

func integers(name string) ir.AttrDef { return ir.ArrayOf(name, "an array of i64", ir.IsI64Attr) }

func like(source, name string) []ir.ValueDef { return []ir.ValueDef{{Name: name, From: source}} }

var elementOps = []*ir.OpDef{
	{
		Name:          "extract",
		HasOwnBuilder: true,
		Summary:       "gives the element or the smaller vector at a position",
		Attrs:         staticPosition,
		Operands:      slices.Concat(ir.Values(anyVector, "source"), ir.Many(ir.IndexLike, "dynamic_position")),
		Results:       ir.Values(ir.AnyType, "result"),
		Traits:        ir.Pure,
		Format:        "$source `` " + positionFormat + " attr-dict `:` type($result) `from` type($source)",
	},
	{
		Name:          "insert",
		HasOwnBuilder: true,
		Summary:       "replaces the element or the smaller vector at a position",
		Attrs:         staticPosition,
		Operands:      slices.Concat(ir.Values(ir.AnyType, "valueToStore"), ir.Values(anyVector, "dest"), ir.Many(ir.IndexLike, "dynamic_position")),
		Results:       like("dest", "result"),
		Traits:        ir.Pure,
		Format:        "$valueToStore `,` $dest " + positionFormat + " attr-dict `:` type($valueToStore) `into` type($dest)",
	},
	{
		Name:          "extract_strided_slice",
		HasOwnBuilder: true,
		Summary:       "gives a range of each leading dimension",
		Attrs:         []ir.AttrDef{integers("offsets"), integers("sizes"), integers("strides")},
		Operands:      ir.Values(withRank, "source"),
		Results:       ir.Values(withRank, "result"),
		Traits:        ir.Pure,
		Format:        "$source attr-dict `:` type($source) `to` type($result)",
	},
	{
		Name:          "insert_strided_slice",
		HasOwnBuilder: true,
		Summary:       "replaces a block of a vector",
		Attrs:         []ir.AttrDef{integers("offsets"), integers("strides")},
		Operands:      ir.Values(withRank, "valueToStore", "dest"),
		Results:       like("dest", "result"),
		Traits:        ir.Pure,
		Format:        "$valueToStore `,` $dest attr-dict `:` type($valueToStore) `into` type($dest)",
	},
	{
		Name:     "from_elements",
		Summary:  "makes a vector of scalars, in row-major order",
		Operands: []ir.ValueDef{{Name: "elements", Count: ir.Variadic, From: "dest", Derive: ir.ElementOf}},
		Results:  ir.Values(fixedVector, "dest"),
		Traits:   ir.Pure,
		Format:   "$elements attr-dict `:` type($dest)",
	},
	{
		Name:          "to_elements",
		HasOwnBuilder: true,
		Summary:       "gives every element, in row-major order",
		Operands:      ir.Values(anyVector, "source"),
		Results:       []ir.ValueDef{{Name: "elements", Count: ir.Variadic, From: "source", Derive: ir.ElementOf}},
		Traits:        ir.Pure,
	},
	{
		Name:    "step",
		Summary: "is 0, 1, 2 and so on",
		Results: ir.Values(ir.TypeWhere("a vector of index of rank 1", func(t ir.VectorType) bool { return t.Shape.Len() == 1 && t.Elem == ir.Index }), "result"),
		Traits:  ir.Pure,
		Format:  "attr-dict `:` type($result)",
	},
}

func conversion(name, summary string, source ir.Constraint) *ir.OpDef {
	return &ir.OpDef{
		Name:     name,
		Summary:  summary,
		Operands: ir.Values(source, "source"),
		Results:  ir.Values(anyVector, "result"),
		Traits:   ir.Pure,
		Format:   "$source attr-dict `:` type($source) `to` type($result)",
	}
}

// doubled returns a vector type whose rows are twice as long.
func doubled(t ir.Type) ir.Type {
	dims := dimensionsOf(t)
	if len(dims) == 0 {
		dims = []dimension{{size: 1}}
	}
	dims[len(dims)-1].size *= 2
	return vectorWith(ir.ElementOf(t), dims)
}

// halved undoes doubled, or returns nil.
func halved(t ir.Type) ir.Type {
	dims := dimensionsOf(t)
	if len(dims) == 0 || dims[len(dims)-1].size%2 != 0 {
		return nil
	}
	dims[len(dims)-1].size /= 2
	return vectorWith(ir.ElementOf(t), dims)
}

var shapeOps = []*ir.OpDef{
	conversion("broadcast", "repeats a scalar or a vector along new leading dimensions, and those of size one", ir.AnyType),
	conversion("shape_cast", "gives the same elements, in the same order, another shape", anyVector),
	conversion("bitcast", "reads the bits of each row as elements of another type", anyVector),
	{
		Name:          "transpose",
		HasOwnBuilder: true,
		Summary:       "puts the dimensions in another order",
		Attrs:         []ir.AttrDef{{Name: "permutation", Kind: ir.I64ArrayKind}},
		Operands:      ir.Values(anyVector, "vector"),
		Results:       ir.Values(anyVector, "result"),
		Traits:        ir.Pure,
		Format:        "$vector `,` $permutation attr-dict `:` type($vector) `to` type($result)",
	},
	{
		Name:          "shuffle",
		HasOwnBuilder: true,
		Summary:       "picks along the first dimension of two vectors that are laid end to end",
		Attrs:         []ir.AttrDef{{Name: "mask", Kind: ir.I64ArrayKind}},
		Operands:      ir.Values(fixedVector, "v1", "v2"),
		Results:       ir.Values(withRank, "result"),
		Traits:        ir.Pure,
	},
	{
		Name:     "interleave",
		Summary:  "takes elements from two vectors in turn",
		Operands: slices.Concat(ir.Values(anyVector, "lhs"), like("lhs", "rhs")),
		Results:  []ir.ValueDef{{Name: "result", From: "lhs", Derive: doubled}},
		Traits:   ir.Pure,
		Format:   "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)",
	},
	{
		Name:     "deinterleave",
		Summary:  "gives the even and the odd elements of each row",
		Operands: ir.Values(ir.TypeWhere("a vector whose last size is even", func(t ir.VectorType) bool { return halved(t) != nil }), "source"),
		Results:  []ir.ValueDef{{Name: "res1", From: "source", Derive: halved}, {Name: "res2", From: "source", Derive: halved}},
		Traits:   ir.Pure,
		Format:   "$source attr-dict `:` type($source) `->` type($res1)",
	},
}

var floatVector = ir.TypeWhere("a vector of floats", func(t ir.VectorType) bool { return ir.IsA[ir.FloatType](t.Elem) })

var arithmeticOps = []*ir.OpDef{
	{
		Name:     "fma",
		GoName:   "FMA",
		Summary:  "multiplies and adds, and rounds once",
		Operands: ir.Values(floatVector, "lhs", "rhs", "acc"),
		Results:  ir.Values(floatVector, "result"),
		Traits:   ir.Pure | ir.SameTypes | ir.Elementwise,
		Eval:     math.FmaDef.Eval,
		Format:   "$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)",
	},
	{
		Name:     "reduction",
		Summary:  "combines the elements of a row, in order",
		Attrs:    []ir.AttrDef{kinds.Required("kind"), arith.FastMathAttr},
		Operands: []ir.ValueDef{{Name: "vector", Type: anyVector}, {Name: "acc", Count: ir.Optional, From: "dest"}},
		Results:  []ir.ValueDef{{Name: "dest", From: "vector", Derive: ir.ElementOf}},
		Traits:   ir.Pure,
		Format:   "$kind `,` $vector (`,` $acc^)? " + arith.FastMathFormat + " attr-dict `:` type($vector) `into` type($dest)",
	},
	{
		Name:     "multi_reduction",
		Summary:  "combines the elements along some dimensions with an accumulator, in order",
		Attrs:    []ir.AttrDef{kinds.Required("kind"), {Name: "reduction_dims", Kind: ir.I64ArrayKind}},
		Operands: slices.Concat(ir.Values(withRank, "source"), ir.Values(ir.AnyType, "acc")),
		Results:  like("acc", "dest"),
		Traits:   ir.Pure,
		Format:   "$kind `,` $source `,` $acc attr-dict $reduction_dims `:` type($source) `to` type($dest)",
	},
	{
		Name:     "scan",
		Summary:  "gives the running combination along one dimension, and its last value",
		Attrs:    []ir.AttrDef{kinds.Required("kind"), {Name: "reduction_dim", Kind: ir.I64Kind}, {Name: "inclusive", Kind: ir.BoolKind}},
		Operands: slices.Concat(ir.Values(withRank, "source"), ir.Values(anyVector, "initial_value")),
		Results:  slices.Concat(like("source", "dest"), like("initial_value", "accumulated_value")),
		Traits:   ir.Pure,
		Format:   "$kind `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)",
	},
	{
		Name:          "outerproduct",
		GoName:        "OuterProduct",
		HasOwnBuilder: true,
		Summary:       "multiplies each element of a row by another row or a scalar; a sum of floats with the accumulator is fused",
		Attrs:         []ir.AttrDef{kinds.Defaulted("kind", uint32(Add))},
		Operands:      slices.Concat(ir.Values(withRank, "lhs"), ir.Values(ir.AnyType, "rhs"), ir.Maybe(withRank, "acc")),
		Results:       ir.Values(withRank, "result"),
		Traits:        ir.Pure,
	},
	{
		Name:          "contract",
		HasOwnBuilder: true,
		Summary:       "combines the products of two vectors along some dimensions with an accumulator",
		Attrs: []ir.AttrDef{
			ir.ArrayOf("indexing_maps", "an array of affine maps", func(a ir.Attribute) bool { _, ok := a.(ir.AffineMap); return ok }),
			ir.ArrayOf("iterator_types", "an array of #vector.iterator_type", func(a ir.Attribute) bool { e, _ := a.(ir.EnumAttr); return e.Enum == iterators }),
			kinds.Defaulted("kind", uint32(Add)),
		},
		Operands: slices.Concat(ir.Values(withRank, "lhs", "rhs"), ir.Values(ir.AnyType, "acc")),
		Results:  like("acc", "result"),
		Traits:   ir.Pure,
	},
}

var maskOps = []*ir.OpDef{
	{
		Name:    "constant_mask",
		Summary: "is true below a constant bound in every dimension",
		Attrs:   []ir.AttrDef{{Name: "mask_dim_sizes", Kind: ir.I64ArrayKind}},
		Results: ir.Values(anyMask, "result"),
		Traits:  ir.Pure,
		Format:  "$mask_dim_sizes attr-dict `:` type($result)",
	},
	{
		Name:     "create_mask",
		Summary:  "is true below a bound in every dimension",
		Operands: ir.Many(ir.IndexLike, "bounds"),
		Results:  ir.Values(anyMask, "result"),
		Traits:   ir.Pure,
		Format:   "$bounds attr-dict `:` type($result)",
	},
	{
		Name:          "mask",
		HasOwnBuilder: true,
		Summary:       "confines the one op inside it to the lanes where a mask is true",
		Operands:      slices.Concat(ir.Values(maskVector, "mask"), ir.Maybe(ir.AnyType, "passthru")),
		Results:       ir.Many(ir.AnyType, "results"),
		Regions:       []string{"maskRegion"},
		Traits:        ir.RecursiveEffects | ir.SingleBlock | ir.WrapsOp,
		Terminator:    "yield",
	},
	{
		Name:     "yield",
		Summary:  "gives the results of a vector.mask",
		Operands: ir.Many(ir.AnyType, "values"),
		Traits:   ir.Pure | ir.Terminator,
		Format:   "attr-dict ($values^ `:` type($values))?",
	},
}

var (
	row         = ir.TypeWhere("a vector of rank 1", func(t ir.VectorType) bool { return t.Shape.Len() == 1 })
	scalableRow = ir.TypeWhere("a scalable vector of rank 1", func(t ir.VectorType) bool { return t.Shape.Len() == 1 && !isFixed(t) })
)

var scalableOps = []*ir.OpDef{
	{
		Name:    "vscale",
		GoName:  "VScale",
		Summary: "is the number by which the hardware multiplies a scalable size",
		Results: ir.Values(ir.IndexLike, "res"),
		Traits:  ir.Pure,
		Format:  "attr-dict",
	},
	{
		Name:     "scalable.extract",
		Summary:  "gives a part of a scalable row",
		Attrs:    []ir.AttrDef{{Name: "pos", Kind: ir.I64Kind}},
		Operands: ir.Values(scalableRow, "source"),
		Results:  ir.Values(row, "result"),
		Traits:   ir.Pure,
		Format:   "$source `[` $pos `]` attr-dict `:` type($result) `from` type($source)",
	},
	{
		Name:     "scalable.insert",
		Summary:  "replaces a part of a scalable row",
		Attrs:    []ir.AttrDef{{Name: "pos", Kind: ir.I64Kind}},
		Operands: slices.Concat(ir.Values(row, "valueToStore"), ir.Values(scalableRow, "dest")),
		Results:  like("dest", "result"),
		Traits:   ir.Pure,
		Format:   "$valueToStore `,` $dest `[` $pos `]` attr-dict `:` type($valueToStore) `into` type($dest)",
	},
}
