package tensor

import (
	"github.com/ksc/ksc/dialects/internal/shape"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// keptDimensions returns the dimension of an op's slice for each of the part that it extracts or inserts,
// or false if the type of the part does not come from dropping some of size one.
func keptDimensions(op *ir.Op, part *ir.Value) (kept []int, ok bool) {
	sizes, _ := shape.SlicePart(op, shape.Sizes)
	reduced := shape.Of(part)
	return shape.KeptDimensions(sizes, len(reduced), func(i, j int) bool { return sizes[i] == reduced[j] })
}

// Slice implements [memref.Sliced].
func (op ExtractSliceOp) Slice() memref.Slice { return memref.SliceOf(op.Op) }

// Slice implements [memref.Sliced].
func (op InsertSliceOp) Slice() memref.Slice { return memref.SliceOf(op.Op) }

// Slice implements [memref.Sliced].
func (op ParallelInsertSliceOp) Slice() memref.Slice { return memref.SliceOf(op.Op) }

// KeptDimensions implements [memref.Sliced].
func (op ExtractSliceOp) KeptDimensions() []int {
	kept, _ := keptDimensions(op.Op, op.Result())
	return kept
}

// KeptDimensions implements [memref.Sliced].
func (op InsertSliceOp) KeptDimensions() []int {
	kept, _ := keptDimensions(op.Op, op.Source())
	return kept
}

// KeptDimensions implements [memref.Sliced].
func (op ParallelInsertSliceOp) KeptDimensions() []int { return InsertSliceOp(op).KeptDimensions() }

// Destination returns the output of the loop that the op writes part of.
func (op ParallelInsertSliceOp) Destination() *ir.Value { return op.Dest() }

// Destinations implements [ir.DestinationStyle].
func (op InsertSliceOp) Destinations() []ir.Use { return op.Operands()[1:2] }

// Destinations implements [ir.DestinationStyle].
func (op InsertOp) Destinations() []ir.Use { return op.Operands()[1:2] }

// Destinations implements [ir.DestinationStyle].
func (op ScatterOp) Destinations() []ir.Use { return op.Operands()[1:2] }
