// Package bufferization is MLIR's dialect of the border between tensors and memrefs.
// It also has [Bufferizable], by which the ops of any dialect take part in bufferization.
package bufferization

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
)

//go:generate go run ../../ir/opgen

var anyShaped = ir.Constraint{Summary: "shaped of any type values", Accepts: ir.IsA[ir.Shaped]}

// Dialect is the bufferization dialect.
var Dialect = ir.Define(&ir.Dialect{Name: "bufferization", Constant: arith.ConstantDef, VerifyAttr: verifyAttr, Ops: [][]*ir.OpDef{{
	{
		Name:    "alloc_tensor",
		Summary: "makes a tensor that will have a buffer of its own, with the elements of another or with none set",
		Attrs:   []ir.AttrDef{{Name: "memory_space", Optional: true}},
		Operands: slices.Concat(
			ir.Many(ir.IndexLike, "dynamic_sizes"), ir.Maybe(ir.AnyRankTensor, "copy"), ir.Maybe(ir.IndexLike, "size_hint")),
		Results: ir.Values(ir.AnyRankTensor, "result"),
		Traits:  ir.OnlyAllocates,
	},
	{
		Name:     "dealloc_tensor",
		Summary:  "says that the buffer of a tensor is not needed any more",
		Operands: ir.Values(ir.AnyRankTensor, "tensor"),
		Format:   "$tensor attr-dict `:` type($tensor)",
	},
	{
		Name:     "materialize_in_destination",
		Summary:  "puts the elements of a tensor in a memref, or in the buffer that another tensor will have",
		Attrs:    []ir.AttrDef{ir.Flag("restrict"), ir.Flag("writable")},
		Operands: slices.Concat(ir.Values(ir.AnyRankTensor, "source"), ir.Values(anyShaped, "dest")),
		Results:  ir.Maybe(ir.AnyRankTensor, "result"),
		Format:   "$source `in` (`restrict` $restrict^)? (`writable` $writable^)? $dest attr-dict `:` functional-type(operands, results)",
	},
	{
		Name:     "to_tensor",
		Summary:  "gives the elements of a memref as a tensor, which may live in that memref if it is marked restrict",
		Attrs:    []ir.AttrDef{ir.Flag("restrict"), ir.Flag("writable")},
		Operands: ir.Values(ir.AnyRankMemRef, "buffer"),
		Results:  ir.Values(ir.AnyRankTensor, "result"),
		Traits:   ir.OnlyReads,
		Format:   "$buffer (`restrict` $restrict^)? (`writable` $writable^)? attr-dict `:` type($buffer) `to` type($result)",
	},
	{
		// The buffer may be written, so two of these are not one.
		Name:     "to_buffer",
		Summary:  "gives a memref that holds the elements of a tensor",
		Attrs:    []ir.AttrDef{ir.Flag("read_only")},
		Operands: ir.Values(ir.AnyRankTensor, "tensor"),
		Results:  ir.Values(ir.AnyRankMemRef, "buffer"),
		Traits:   ir.OnlyAllocates,
		Format:   "$tensor (`read_only` $read_only^)? attr-dict `:` type($tensor) `to` type($buffer)",
	},
	{
		Name:     "clone",
		Summary:  "copies a memref to new memory on the heap",
		Operands: ir.Values(ir.AnyRankMemRef, "input"),
		Results:  ir.Values(ir.AnyRankMemRef, "output"),
		Format:   "$input attr-dict `:` type($input) `to` type($output)",
	},
	{
		Name:    "dealloc",
		Summary: "frees once each memref whose condition holds, unless a retained one is in its memory; says which of those took a memref over",
		Operands: slices.Concat(
			ir.Many(ir.AnyRankMemRef, "memrefs"), ir.Many(ir.BoolLike, "conditions"), ir.Many(ir.AnyRankMemRef, "retained")),
		Results: ir.Many(ir.BoolLike, "updatedConditions"),
	},
}}})

// Verify implements [ir.Verifier].
func (op AllocTensorOp) Verify() error {
	t := op.Result().Type()
	sizes, _ := t.(ir.Shaped).Sizes()
	switch source, given := op.Copy(), len(op.DynamicSizes()); {
	case source == nil && given != ir.DynamicCount(sizes):
		return op.Errorf("has %d sizes for %d dynamic dimensions", given, ir.DynamicCount(sizes))
	case source != nil && given > 0:
		return op.Errorf("takes its sizes from the tensor that it copies, and cannot be given any")
	case source != nil && source.Type() != t:
		return op.Errorf("cannot be a copy of '%s', which is not the type of its result", source.Type())
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op MaterializeInDestinationOp) Verify() error {
	source, dest := op.Source().Type(), op.Dest().Type()
	switch isBuffer := ir.IsMemRef(dest); {
	case !isBuffer && !ir.IsTensor(dest):
		return op.Errorf("needs a tensor or a memref for a destination")
	case isBuffer && op.Result() != nil:
		return op.Errorf("has no result if its destination is a memref")
	case !isBuffer && op.Result().Type() != dest:
		return op.Errorf("needs a result of type '%s', like its destination", dest)
	case !isBuffer && op.Restrict():
		return op.Errorf("can be 'restrict' only if its destination is a memref")
	case isBuffer != op.Writable():
		return op.Errorf("must be 'writable' if its destination is a memref, and not otherwise")
	case ir.ElementOf(source) != ir.ElementOf(dest) || !ir.CompatibleShapes(source, dest) || isRanked(source) != isRanked(dest):
		return op.Errorf("cannot put '%s' in '%s'", source, dest)
	}
	return nil
}

func isRanked(t ir.Type) bool {
	_, ranked := t.(ir.Shaped).Sizes()
	return ranked
}

// Destinations implements [ir.DestinationStyle].
func (op MaterializeInDestinationOp) Destinations() []ir.Use { return op.Operands()[1:] }

// Verify implements [ir.Verifier].
func (op ToTensorOp) Verify() error { return verifyCounterparts(op.Op) }

// Verify implements [ir.Verifier].
func (op ToBufferOp) Verify() error { return verifyCounterparts(op.Op) }

func verifyCounterparts(op *ir.Op) error {
	from, to := op.Operand(0).Type().(ir.Shaped), op.Result().Type().(ir.Shaped)
	fromSizes, _ := from.Sizes()
	toSizes, _ := to.Sizes()
	if !slices.Equal(fromSizes, toSizes) || from.Element() != to.Element() {
		return op.Errorf("needs the same shape and element type in '%s' and '%s'", from, to)
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op DeallocOp) Verify() error {
	switch {
	case len(op.Memrefs()) != len(op.Conditions()):
		return op.Errorf("has %d conditions for %d memrefs", len(op.Conditions()), len(op.Memrefs()))
	case len(op.Retained()) != len(op.Results()):
		return op.Errorf("has %d results for %d retained memrefs", len(op.Results()), len(op.Retained()))
	}
	return nil
}
