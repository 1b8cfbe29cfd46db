package vector

import (
	"slices"

	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/ir"
)

// Access implements [bufferization.Bufferizable].
func (TransferReadOp) Access(int) bufferization.Access { return bufferization.Reads }

// Bufferize implements [bufferization.Bufferizable].
func (TransferReadOp) Bufferize(bufferization.Rewriter) {}

// Access implements [bufferization.Bufferizable].
func (GatherOp) Access(int) bufferization.Access { return bufferization.Reads }

// Bufferize implements [bufferization.Bufferizable].
func (op GatherOp) Bufferize(r bufferization.Rewriter) {
	if mayHaveGaps(op.Base()) {
		op.SetOperand(0, r.Dense(op.Base()))
	}
}

// mayHaveGaps reports whether indices that count elements in row-major order might miss those of a buffer.
func mayHaveGaps(buffer *ir.Value) bool {
	t := buffer.Type().(ir.MemRefType)
	strides, _, _ := t.StridesAndOffset()
	return t.Layout != nil && !slices.Equal(strides, []int64{1})
}

// Access implements [bufferization.Bufferizable].
func (ScatterOp) Access(int) bufferization.Access { return bufferization.Reads | bufferization.Writes }

// Bufferize implements [bufferization.Bufferizable].
func (op ScatterOp) Bufferize(r bufferization.Rewriter) {
	base := op.Base()
	bufferization.DropResults(op.Op)
	if mayHaveGaps(base) {
		op.SetOperand(0, r.Dense(base))
		after := op.Op
		if op.Parent().Has(ir.WrapsOp) {
			after = op.Parent()
		}
		r.Builder().After(after)
		r.Copy(op.Base(), base)
	}
}

// Access implements [bufferization.Bufferizable].
func (op TransferWriteOp) Access(int) bufferization.Access {
	sizes, _ := op.Base().Type().(ir.Shaped).Sizes()
	isAtStart := !slices.ContainsFunc(op.Indices(), func(index ir.Use) bool {
		n, ok := index.Value().IntConstant()
		return !ok || !n.IsZero()
	})
	t := op.VectorType()
	if isAtStart && op.Mask() == nil && !op.Parent().Has(ir.WrapsOp) && op.PermutationMap().IsIdentity() &&
		slices.Equal(sizes, t.Shape.Items()) && t.Elem == ir.ElementOf(op.Base().Type()) {
		return bufferization.Writes
	}
	return bufferization.Reads | bufferization.Writes
}

// Bufferize implements [bufferization.Bufferizable].
func (op TransferWriteOp) Bufferize(bufferization.Rewriter) { bufferization.DropResults(op.Op) }

// Carries implements [bufferization.Carrier].
func (op MaskOp) Carries() []ir.Flow { return bufferization.Alternatives(op.Op) }
