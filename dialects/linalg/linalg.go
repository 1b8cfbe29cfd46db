// Package linalg is MLIR's dialect of operations on whole arrays, be they tensors or memrefs.
//
// Most of its ops are a [StructuredOp]: a nest of loops, a map for each operand from the loops'
// counters to an element, and a body that computes with those elements. A named op such as
// linalg.matmul only has its maps and its body chosen for it, so whatever is written for that type serves them all.
package linalg

import (
	"reflect"
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
)

//go:generate go run ../../ir/opgen

// Dialect is the linalg dialect.
var Dialect = ir.Define(&ir.Dialect{
	Name:     "linalg",
	Constant: arith.ConstantDef,
	Enums: []*ir.Enum{iterators, casts, functions,
		{Mnemonic: "linalg.unary_fn", Cases: functionNames[:FunctionAdd]},
		{Mnemonic: "linalg.binary_fn", Cases: functionNames[FunctionAdd:FunctionSelect]},
		{Mnemonic: "linalg.ternary_fn", Cases: functionNames[FunctionSelect:]}},
	Ops: [][]*ir.OpDef{declareStructured(), bodyOps, compositeOps},
})

// Iterator is the kind of one loop of a [StructuredOp].
type Iterator uint8

// The kinds of loop.
const (
	Parallel  Iterator = iota // Its runs do not depend on one another.
	Reduction                 // Its runs accumulate, in order.
)

var iterators = &ir.Enum{Mnemonic: "linalg.iterator_type", Cases: []string{"parallel", "reduction"}}

// String returns the name that the kind has in text.
func (i Iterator) String() string { return iterators.Cases[i] }

const castUnsigned = 1

var casts = &ir.Enum{Mnemonic: "linalg.type_fn", Cases: []string{"cast_signed", "cast_unsigned"}}

// Function is what a named op does with elements.
type Function uint8

// The functions of one operand, then of two, then of three.
const (
	FunctionExp Function = iota
	FunctionLog
	FunctionAbs
	FunctionCeil
	FunctionFloor
	FunctionNegF
	FunctionReciprocal
	FunctionRound
	FunctionSqrt
	FunctionRsqrt
	FunctionSquare
	FunctionTanh
	FunctionErf
	FunctionAdd
	FunctionSub
	FunctionMul
	FunctionDiv
	FunctionDivUnsigned
	FunctionMax
	FunctionMin
	FunctionMaxUnsigned
	FunctionMinUnsigned
	FunctionPowF
	FunctionSelect
)

var functionNames = [...]string{
	"exp", "log", "abs", "ceil", "floor", "negf", "reciprocal", "round", "sqrt", "rsqrt", "square", "tanh", "erf",
	"add", "sub", "mul", "div", "div_unsigned", "max_signed", "min_signed", "max_unsigned", "min_unsigned", "powf", "select",
}

var functions = &ir.Enum{Mnemonic: "linalg.elementwise_kind", Cases: functionNames[:]}

// WinogradSize is F(m, r): tiles of m outputs, for filters of r taps.
type WinogradSize uint8

// The sizes.
const (
	F2x3 WinogradSize = iota
	F4x3
	F2x5
)

var winogradSizes = &ir.Enum{Go: reflect.TypeFor[WinogradSize](), Storage: ir.I32, Cases: []string{"F_2_3", "F_4_3", "F_2_5"}}

func isArray(t ir.Type) bool { return ir.IsA[ir.TensorType](t) || ir.IsA[ir.MemRefType](t) }

var anyArray = ir.Constraint{Summary: "a ranked tensor or memref", Accepts: isArray}

var bodyOps = []*ir.OpDef{
	{
		Name:     "yield",
		Summary:  "ends the body of a structured op, with an element for each destination",
		Operands: ir.Many(ir.AnyType, "values"),
		Traits:   ir.Pure | ir.Terminator,
	},
	{
		Name:    "index",
		Summary: "gives the counter of one loop of the structured op around it",
		Attrs:   []ir.AttrDef{{Name: "dim", Kind: ir.I64Kind}},
		Results: ir.Values(ir.IndexLike, "result"),
		Traits:  ir.OnlyReads, // Its value depends on where it stands, so it must not be moved or merged.
		Format:  "$dim attr-dict `:` type($result)",
	},
}

var compositeOps = []*ir.OpDef{
	{
		Name:          "softmax",
		Summary:       "scales the exponentials of an array so that they sum to one along a dimension",
		HasOwnBuilder: true,
		Operands:      ir.Values(anyArray, "input", "output"),
		Attrs:         []ir.AttrDef{{Name: "dimension", Kind: ir.I64Kind}},
		Results:       ir.Many(ir.RankedTensor, "result"),
		Traits:        ir.OnlyTouchesOperands | ir.Costly,
		Format:        "attr-dict `dimension` `(` $dimension `)` " + insAndOuts + " (`->` type($result)^)?",
	},
	relayout("pack", "cuts dimensions of a tensor into tiles, which become its innermost dimensions",
		ir.Maybe(ir.AnyType, "padding_value"), "(`padding_value` `(` $padding_value^ `:` type($padding_value) `)`)? "),
	relayout("unpack", "undoes a pack, and drops the padding", nil, ""),
	winograd("winograd_filter_transform", "takes the filters of a convolution into Winograd's domain", 4, 4),
	winograd("winograd_input_transform", "takes overlapping tiles of a convolution's input into Winograd's domain", 4, 6),
	winograd("winograd_output_transform", "takes tiles back from Winograd's domain, and adds them to a convolution's output", 6, 4),
}

const insAndOuts = "`ins` `(` $input `:` type($input) `)` `outs` `(` $output `:` type($output) `)`"

func relayout(name, summary string, padding []ir.ValueDef, paddingFormat string) *ir.OpDef {
	return &ir.OpDef{
		Name:     name,
		Summary:  summary,
		Operands: slices.Concat(ir.Values(ir.RankedTensor, "source", "dest"), padding, ir.Many(ir.IndexLike, "inner_tiles")),
		Attrs: []ir.AttrDef{
			{Name: "inner_dims_pos", Kind: ir.I64ArrayKind},
			{Name: "static_inner_tiles", Kind: ir.I64ArrayKind},
			{Name: "outer_dims_perm", Kind: ir.I64ArrayKind, Optional: true, Default: ir.DenseArrayAttr{Elem: ir.I64}},
		},
		Results: []ir.ValueDef{{Name: "result", Type: ir.RankedTensor, From: "dest"}},
		Traits:  ir.NoMemoryEffect | ir.Costly,
		Format: "$source " + paddingFormat + "(`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos " +
			"`inner_tiles` `=` custom<DynamicIndexList>($inner_tiles, $static_inner_tiles) `into` $dest attr-dict `:` type($source) `->` type($dest)",
	}
}

func winograd(name, summary string, inputRank, outputRank int) *ir.OpDef {
	ofRank := func(rank int) ir.Constraint {
		return ir.Constraint{Summary: "a tensor of rank " + string(rune('0'+rank)), Accepts: func(t ir.Type) bool {
			tensor, ok := t.(ir.TensorType)
			return ok && tensor.Shape.Len() == rank
		}}
	}
	return &ir.OpDef{
		Name:     name,
		Summary:  summary,
		Family:   "WinogradOp",
		Operands: []ir.ValueDef{{Name: "input", Type: ofRank(inputRank)}, {Name: "output", Type: ofRank(outputRank)}},
		Attrs:    []ir.AttrDef{winogradSizes.Required("fmr")},
		Results:  ir.Values(ir.RankedTensor, "result"),
		Traits:   ir.NoMemoryEffect | ir.Costly,
		Format:   "attr-dict `fmr` `(` $fmr `)` " + insAndOuts + " `->` type($result)",
	}
}
