package vector

import (
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

var (
	array = ir.Constraint{Summary: "a ranked memref or tensor", Accepts: func(t ir.Type) bool {
		return ir.IsA[ir.MemRefType](t) || ir.IsA[ir.TensorType](t)
	}}
	indexVector = ir.TypeWhere("a vector of integers of rank 1 or more", func(t ir.VectorType) bool {
		return t.Shape.Len() > 0 && (ir.IsInteger(t.Elem) || t.Elem == ir.Index)
	})
	fixedMask = ir.TypeWhere("a vector of i1 of rank 1 or more that is not scalable", func(t ir.VectorType) bool {
		return maskVector.Accepts(t) && isFixed(t)
	})

	element       = slices.Concat(ir.Values(ir.AnyMemRef, "base"), ir.Many(ir.IndexLike, "indices"))
	transferred   = slices.Concat(ir.Values(array, "base"), ir.Many(ir.IndexLike, "indices"))
	scattered     = slices.Concat(ir.Values(array, "base"), ir.Many(ir.IndexLike, "offsets"), ir.Values(indexVector, "indices"), ir.Values(maskVector, "mask"))
	alignment     = memref.AccessAttrs[:1]
	transferAttrs = []ir.AttrDef{
		ir.AttrOf[ir.AffineMap]("permutation_map", "an affine map"),
		ir.ArrayOf("in_bounds", "an array of booleans", isIntegerOf(ir.I1)),
	}
)

func maskedRead(goName, name, summary string, mask ir.Constraint) *ir.OpDef {
	return &ir.OpDef{
		Name:     name,
		GoName:   goName,
		Summary:  summary,
		Attrs:    alignment,
		Operands: slices.Concat(element, ir.Values(mask, "mask"), ir.Values(withRank, "pass_thru")),
		Results:  like("pass_thru", "result"),
		Traits:   ir.OnlyReads,
		Format:   "$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict `:` type($base) `,` type($mask) `,` type($pass_thru) `into` type($result)",
	}
}

func maskedWrite(goName, name, summary string, mask ir.Constraint) *ir.OpDef {
	return &ir.OpDef{
		Name:     name,
		GoName:   goName,
		Summary:  summary,
		Attrs:    alignment,
		Operands: slices.Concat(element, ir.Values(mask, "mask"), ir.Values(withRank, "valueToStore")),
		Format:   "$base `[` $indices `]` `,` $mask `,` $valueToStore attr-dict `:` type($base) `,` type($mask) `,` type($valueToStore)",
	}
}

var memoryOps = []*ir.OpDef{
	{
		Name:          "transfer_read",
		HasOwnBuilder: true,
		Summary:       "reads a block of a memref or a tensor, with padding for what is masked off or out of bounds",
		Attrs:         transferAttrs,
		Operands:      slices.Concat(transferred, ir.Values(ir.AnyType, "padding"), ir.Maybe(maskVector, "mask")),
		Results:       ir.Values(anyVector, "vector"),
		Traits:        ir.OnlyReads | ir.OnlyTouchesOperands,
	},
	{
		Name:          "transfer_write",
		HasOwnBuilder: true,
		Summary:       "writes a block of a memref or a tensor, but for what is masked off or out of bounds",
		Attrs:         transferAttrs,
		Operands:      slices.Concat(ir.Values(anyVector, "valueToStore"), transferred, ir.Maybe(maskVector, "mask")),
		Results:       []ir.ValueDef{{Name: "result", Type: ir.RankedTensor, Count: ir.Optional, From: "base"}},
		Traits:        ir.OnlyTouchesOperands,
	},
	{
		Name:     "load",
		Summary:  "reads a block of a memref, or an element that is a vector",
		Attrs:    memref.AccessAttrs,
		Operands: element,
		Results:  ir.Values(anyVector, "result"),
		Traits:   ir.OnlyReads,
		Format:   "$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)",
	},
	{
		Name:     "store",
		Summary:  "writes a block of a memref, or an element that is a vector",
		Attrs:    memref.AccessAttrs,
		Operands: slices.Concat(ir.Values(anyVector, "valueToStore"), element),
		Format:   "$valueToStore `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($valueToStore)",
	},
	maskedRead("MaskedLoad", "maskedload", "reads the lanes where a mask is true", maskVector),
	maskedWrite("MaskedStore", "maskedstore", "writes the lanes where a mask is true", maskVector),
	maskedRead("ExpandLoad", "expandload", "reads consecutive elements into the lanes where a mask is true", fixedMask),
	maskedWrite("CompressStore", "compressstore", "writes the lanes where a mask is true to consecutive elements", fixedMask),
	{
		Name:     "gather",
		Summary:  "reads, for each lane where a mask is true, the element that is so many past a given one",
		Attrs:    alignment,
		Operands: slices.Concat(scattered, ir.Values(withRank, "pass_thru")),
		Results:  like("pass_thru", "result"),
		Traits:   ir.OnlyReads | ir.OnlyTouchesOperands,
		Format: "$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $pass_thru attr-dict `:` " +
			"type($base) `,` type($indices) `,` type($mask) `,` type($pass_thru) `into` type($result)",
	},
	{
		Name:          "scatter",
		HasOwnBuilder: true,
		Summary:       "writes each lane where a mask is true, in order, to the element that is so many past a given one",
		Attrs:         alignment,
		Operands:      slices.Concat(scattered, ir.Values(withRank, "valueToStore")),
		Results:       []ir.ValueDef{{Name: "result", Type: ir.RankedTensor, Count: ir.Optional, From: "base"}},
		Traits:        ir.OnlyTouchesOperands,
		Format: "$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $valueToStore attr-dict `:` " +
			"type($base) `,` type($indices) `,` type($mask) `,` type($valueToStore) (`->` type($result)^)?",
	},
	{
		Name:     "type_cast",
		Summary:  "views the last dimensions of a memref as elements that are vectors",
		Operands: ir.Values(ir.AnyMemRef, "memref"),
		Results:  ir.Values(ir.AnyMemRef, "result"),
		Traits:   ir.Pure,
		Format:   "$memref attr-dict `:` type($memref) `to` type($result)",
	},
}

// Destinations implements [ir.DestinationStyle].
func (op TransferWriteOp) Destinations() []ir.Use { return op.Operands()[1:2] }

// Destinations implements [ir.DestinationStyle].
func (op ScatterOp) Destinations() []ir.Use { return op.Operands()[:1] }
