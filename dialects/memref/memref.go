// Package memref is MLIR's dialect of arrays in memory: their allocation, their elements
// and views of them.
//
// memref.go declares the ops. For passes, [AccessOf] describes a load or a store, [MayAlias] is alias analysis,
// and an [Extent] is a size or a stride that may be static or dynamic.
package memref

import (
	"reflect"
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/internal/shape"
	"github.com/ksc/ksc/ir"
)

//go:generate go run ../../ir/opgen

// Dialect is the memref dialect.
var Dialect = ir.Define(&ir.Dialect{
	Name:       "memref",
	Constant:   arith.ConstantDef,
	Directives: []*ir.Directive{typeAndInitialValue},
	Ops:        [][]*ir.OpDef{allocationOps, accessOps, viewOps, queryOps, globalOps},
})

func isStrided(t ir.MemRefType) bool {
	_, _, ok := t.StridesAndOffset()
	return ok
}

func isAtomic(t ir.Type) bool { return ir.IsA[ir.IntegerType](t) || ir.IsA[ir.FloatType](t) }

func elementType(t ir.Type) ir.Type {
	if memref, ok := t.(ir.MemRefType); ok {
		return memref.Elem
	}
	return nil
}

func isPowerOfTwo(a ir.Attribute) bool {
	n, ok := a.(ir.IntegerAttr)
	return ok && !n.Int().IsNegative() && n.Int().OnesCount() == 1
}

var (
	strided      = ir.TypeWhere("strided memref of any type values", isStrided)
	rankOne      = ir.TypeWhere("1D memref of any type values", func(t ir.MemRefType) bool { return t.Shape.Len() == 1 })
	atomicMemRef = ir.TypeWhere("memref of signless integer or floating-point values", func(t ir.MemRefType) bool { return isAtomic(t.Elem) })

	alignment = ir.AttrDef{
		Name: "alignment", Kind: ir.I64Kind, Optional: true,
		Accepts: isPowerOfTwo, Summary: "a 64-bit signless integer that is a positive power of two",
	}
	// AccessAttrs declares the attributes of a load or a store: its alignment, and then whether it is nontemporal.
	AccessAttrs = []ir.AttrDef{alignment, {Name: "nontemporal", Kind: ir.BoolKind, Optional: true, Default: ir.BoolAttrOf(false)}}
)

func allocation(name, summary string, traits ir.Trait) *ir.OpDef {
	return &ir.OpDef{
		Name:     name,
		Summary:  summary,
		Attrs:    []ir.AttrDef{alignment},
		Operands: slices.Concat(ir.Many(ir.IndexLike, "dynamicSizes"), ir.Many(ir.IndexLike, "symbolOperands")),
		Results:  ir.Values(ir.AnyMemRef, "memref"),
		Traits:   ir.OnlyAllocates | traits,
		Format:   "`(` $dynamicSizes `)` (`` `[` $symbolOperands^ `]`)? attr-dict `:` type($memref)",
	}
}

var allocationOps = []*ir.OpDef{
	allocation("alloc", "makes an array on the heap", 0),
	allocation("alloca", "makes an array on the stack, to last until its function or scope ends", ir.StackAllocates),
	{
		Name:     "realloc",
		Summary:  "changes the size of an array on the heap, and may move it",
		Attrs:    []ir.AttrDef{alignment},
		Operands: slices.Concat(ir.Values(rankOne, "source"), ir.Maybe(ir.IndexLike, "dynamicResultSize")),
		Results:  ir.Values(rankOne, "result"),
		Format:   "$source (`(` $dynamicResultSize^ `)`)? attr-dict `:` type($source) `to` type($result)",
	},
	{
		Name:     "dealloc",
		Summary:  "frees an array on the heap",
		Operands: ir.Values(ir.AnyRankMemRef, "memref"),
		Format:   "$memref attr-dict `:` type($memref)",
	},
	{
		Name:       "alloca_scope",
		Summary:    "runs its region, then frees the stack arrays made there",
		Results:    ir.Many(ir.AnyType, "results"),
		Regions:    []string{"bodyRegion"},
		Traits:     ir.RecursiveEffects | ir.AutomaticAllocationScope,
		Terminator: "alloca_scope.return",
	},
	{
		Name:     "alloca_scope.return",
		GoName:   "AllocaScopeReturn",
		Summary:  "gives the results of a memref.alloca_scope",
		Operands: ir.Many(ir.AnyType, "values"),
		Traits:   ir.Pure | ir.Terminator,
		Parents:  []string{"memref.alloca_scope"},
		Format:   "attr-dict ($values^ `:` type($values))?",
	},
}

// AtomicKind is how an [AtomicRMWOp] combines an element with its operand.
type AtomicKind uint32

// The kinds, most of them named after an op of the arith dialect.
const (
	AtomicAddF AtomicKind = iota
	AtomicAddI
	AtomicAndI
	AtomicAssign
	AtomicMaximumF
	AtomicMaxNumF
	AtomicMaxS
	AtomicMaxU
	AtomicMinimumF
	AtomicMinNumF
	AtomicMinS
	AtomicMinU
	AtomicMulF
	AtomicMulI
	AtomicOrI
	AtomicXOrI
)

// AtomicKinds declares [AtomicKind].
var AtomicKinds = &ir.Enum{Go: reflect.TypeFor[AtomicKind](), Storage: ir.I64, Cases: []string{
	"addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu",
	"minimumf", "minnumf", "mins", "minu", "mulf", "muli", "ori", "xori",
}}

func element(memref ir.Constraint) []ir.ValueDef {
	return slices.Concat(ir.Values(memref, "memref"), ir.Many(ir.IndexLike, "indices"))
}

func ofElementType(name string) []ir.ValueDef {
	return []ir.ValueDef{{Name: name, From: "memref", Derive: elementType}}
}

var accessOps = []*ir.OpDef{
	{
		Name:     "load",
		Summary:  "reads an element",
		Attrs:    AccessAttrs,
		Operands: element(ir.AnyMemRef),
		Results:  ofElementType("result"),
		Traits:   ir.OnlyReads,
		Format:   "$memref `[` $indices `]` attr-dict `:` type($memref)",
	},
	{
		Name:     "store",
		Summary:  "writes an element",
		Attrs:    AccessAttrs,
		Operands: slices.Concat(ofElementType("value"), element(ir.AnyMemRef)),
		Format:   "$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)",
	},
	{
		Name:     "copy",
		Summary:  "copies every element to an array of the same shape",
		Operands: ir.Values(ir.AnyRankMemRef, "source", "target"),
		Format:   "$source `,` $target attr-dict `:` type($source) `to` type($target)",
	},
	{
		Name:    "prefetch",
		Summary: "hints that an element will soon be used",
		Attrs: []ir.AttrDef{
			{Name: "isWrite", Kind: ir.BoolKind},
			{Name: "localityHint", Kind: ir.I32Kind},
			{Name: "isDataCache", Kind: ir.BoolKind},
		},
		Operands: element(ir.AnyMemRef),
	},
	{
		Name:     "atomic_rmw",
		GoName:   "AtomicRMW",
		Summary:  "combines an element with a value in one indivisible step, and gives the old element",
		Attrs:    []ir.AttrDef{AtomicKinds.Required("kind")},
		Operands: slices.Concat(ofElementType("value"), element(atomicMemRef)),
		Results:  ofElementType("result"),
		Format:   "$kind $value `,` $memref `[` $indices `]` attr-dict `:` `(` type($value) `,` type($memref) `)` `->` type($result)",
	},
	{
		Name:     "generic_atomic_rmw",
		GoName:   "GenericAtomicRMW",
		Summary:  "replaces an element by what its region makes of it, in one indivisible step",
		Operands: element(atomicMemRef),
		Results:  ofElementType("result"),
		Regions:  []string{"atomic_body"}, // It gains blocks when the control flow in it is lowered.
		Format:   "$memref `[` $indices `]` `:` type($memref) $atomic_body attr-dict",
	},
	{
		Name:     "atomic_yield",
		Summary:  "gives the new element of a memref.generic_atomic_rmw",
		Operands: ir.Values(ir.AnyType, "value"),
		Traits:   ir.Pure | ir.Terminator,
		Parents:  []string{"memref.generic_atomic_rmw"},
		Format:   "$value attr-dict `:` type($value)",
	},
	{
		Name:     "dma_start",
		Summary:  "starts a transfer between two arrays, which a tag stands for",
		Operands: ir.Many(ir.AnyType, "arguments"),
	},
	{
		Name:     "dma_wait",
		Summary:  "waits for the transfer that a tag stands for",
		Operands: slices.Concat(ir.Values(ir.AnyMemRef, "tagMemRef"), ir.Many(ir.IndexLike, "tagIndices"), ir.Values(ir.IndexLike, "numElements")),
		Format:   "$tagMemRef `[` $tagIndices `]` `,` $numElements attr-dict `:` type($tagMemRef)",
	},
}

var viewOps = []*ir.OpDef{
	shape.Conversion("cast", "changes what the type says of an array's shape and layout", ir.AnyRankMemRef),
	shape.Conversion("memory_space_cast", "refers to the same array through another memory space", ir.AnyRankMemRef),
	{
		Name:     "assume_alignment",
		Summary:  "promises that an array's address is a multiple of some number",
		Attrs:    []ir.AttrDef{{Name: "alignment", Kind: ir.I32Kind, Accepts: isPowerOfTwo, Summary: "a positive power of two"}},
		Operands: ir.Values(ir.AnyMemRef, "memref"),
		Results:  []ir.ValueDef{{Name: "result", From: "memref"}},
		Traits:   ir.Pure,
		Format:   "$memref `,` $alignment attr-dict `:` type($memref)",
	},
	{
		Name:     "distinct_objects",
		Summary:  "promises that some arrays do not overlap",
		Operands: ir.Many(ir.AnyMemRef, "memrefs"),
		Results:  ir.Many(ir.AnyMemRef, "results"),
		Traits:   ir.Pure,
	},
	{
		Name:     "subview",
		GoName:   "SubView",
		Summary:  "views a slice of an array, perhaps without some dimensions of size one",
		Attrs:    shape.SliceAttrs,
		Operands: slices.Concat(ir.Values(ir.AnyMemRef, "source"), shape.SliceOperands),
		Results:  ir.Values(ir.AnyMemRef, "result"),
		Traits:   ir.Pure,
		Format:   "$source " + shape.SliceFormat + " attr-dict `:` type($source) `to` type($result)",
	},
	{
		Name:     "reinterpret_cast",
		Summary:  "views an array's memory with a new offset, sizes and strides",
		Attrs:    shape.SliceAttrs,
		Operands: slices.Concat(ir.Values(ir.AnyRankMemRef, "source"), shape.SliceOperands),
		Results:  ir.Values(strided, "result"),
		Traits:   ir.Pure,
		Format: "$source `to` `offset` `` `:` custom<DynamicIndexList>($offsets, $static_offsets) " +
			"`` `,` `sizes` `` `:` custom<DynamicIndexList>($sizes, $static_sizes) " +
			"`` `,` `strides` `` `:` custom<DynamicIndexList>($strides, $static_strides) attr-dict `:` type($source) `to` type($result)",
	},
	shape.Expansion("views each dimension of an array as several", strided),
	shape.Collapse("views each group of contiguous dimensions as one", strided),
	{
		Name:     "transpose",
		Summary:  "views an array with its dimensions in another order",
		Attrs:    []ir.AttrDef{ir.AttrOf[ir.AffineMap]("permutation", "an affine map")},
		Operands: ir.Values(strided, "in"),
		Results:  ir.Values(strided, "result"),
		Traits:   ir.Pure,
	},
	{
		Name:    "reshape",
		Summary: "views a row-major array with the sizes that another array holds",
		Operands: slices.Concat(ir.Values(ir.AnyRankMemRef, "source"), ir.Values(ir.TypeWhere("1D memref of signless integer or index values",
			func(t ir.MemRefType) bool { return t.Shape.Len() == 1 && ir.IntOrIndex.Accepts(t.Elem) }), "shape")),
		Results: ir.Values(ir.AnyRankMemRef, "result"),
		Traits:  ir.OnlyReads,
		Format:  "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)",
	},
	{
		Name:    "view",
		Summary: "views bytes as a row-major array of any type",
		Operands: slices.Concat(
			ir.Values(ir.TypeWhere("1D memref of 8-bit signless integer values", func(t ir.MemRefType) bool { return t.Shape.Len() == 1 && t.Elem == ir.I8 }), "source"),
			ir.Values(ir.IndexLike, "byte_shift"), ir.Many(ir.IndexLike, "sizes")),
		Results: ir.Values(ir.AnyMemRef, "result"),
		Traits:  ir.Pure,
		Format:  "$source `[` $byte_shift `]` `` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)",
	},
}

var queryOps = []*ir.OpDef{
	shape.Dim("memref", ir.IsMemRef),
	shape.Rank("memref", ir.AnyRankMemRef),
	{
		Name:     "extract_aligned_pointer_as_index",
		Summary:  "gives the address from which an array's offset counts",
		Operands: ir.Values(ir.AnyRankMemRef, "source"),
		Results:  ir.Values(ir.IndexLike, "aligned_pointer"),
		Traits:   ir.Pure,
		Format:   "$source `:` type($source) `->` type($aligned_pointer) attr-dict",
	},
	{
		Name:     "extract_strided_metadata",
		Summary:  "gives an array's memory, its offset, its sizes and then its strides",
		Operands: ir.Values(strided, "source"),
		Results:  slices.Concat(ir.Values(strided, "base_buffer"), ir.Values(ir.IndexLike, "offset"), ir.Many(ir.IndexLike, "sizesAndStrides")),
		Traits:   ir.Pure,
		Format:   "$source `:` type($source) `->` type(results) attr-dict",
	},
}

var globalOps = []*ir.OpDef{
	{
		Name:    "global",
		Summary: "defines or declares an array that lasts as long as the program",
		Attrs: ir.SymbolAttrs(
			ir.AttrDef{Name: "type", Kind: ir.TypeKind},
			ir.AttrDef{Name: "initial_value", Optional: true},
			ir.Flag("constant"),
			alignment),
		Traits: ir.Symbol,
		Format: "($sym_visibility^)? (`constant` $constant^)? $sym_name `:` custom<TypeAndInitialValue>($type, $initial_value) attr-dict",
	},
	{
		Name:    "get_global",
		Summary: "refers to a memref.global",
		Attrs:   []ir.AttrDef{{Name: "name", Kind: ir.SymbolKind}},
		Results: ir.Values(ir.TypeWhere("statically shaped memref of any type values", func(t ir.MemRefType) bool { return ir.HasStaticShape(t) }), "result"),
		Traits:  ir.Pure,
		Format:  "$name `:` type($result) attr-dict",
	},
}

// InBoundsAttr names a unit attribute of an op that makes a memref. With it a pass promises that the memref is within its
// source, and that every access to it is within the memref, so that neither needs a check.
const InBoundsAttr = "ksc.in_bounds"

// CheckedAttr names a unit attribute of a memref.alloc. It has ksc's machine code end the program, with an error
// at the op's place, if there is no memory.
const CheckedAttr = "ksc.checked"
