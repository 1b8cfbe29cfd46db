package bufferization

import "github.com/ksc/ksc/ir"

// Access implements [Bufferizable].
func (AllocTensorOp) Access(int) Access { return Reads }

// IsBlank implements [Blank].
func (op AllocTensorOp) IsBlank() bool { return op.Copy() == nil }

// Bufferize implements [Bufferizable]. Every memory space is the same memory here.
func (op AllocTensorOp) Bufferize(r Rewriter) {
	if op.IsBlank() {
		r.Replace(op.Op, r.Allocate(op.Result().Type(), ir.ValuesOf(op.DynamicSizes())...))
		return
	}
	buffer := r.AllocateLike(op.Copy(), ir.ElementOf(op.Copy().Type()))
	r.Copy(op.Copy(), buffer)
	r.Replace(op.Op, buffer)
}

// Access implements [Bufferizable].
func (MaterializeInDestinationOp) Access(operand int) Access {
	return [...]Access{Reads, Writes}[operand]
}

// InStep implements [Pointwise].
func (MaterializeInDestinationOp) InStep(_, _ int) bool { return true }

// Bufferize implements [Bufferizable].
func (op MaterializeInDestinationOp) Bufferize(r Rewriter) {
	r.Copy(op.Source(), op.Dest())
	r.Replace(op.Op, op.Dest())
}
