package linalg

import (
	"github.com/ksc/ksc/dialects/bufferization"
)

// Access implements [bufferization.Bufferizable].
func (op StructuredOp) Access(operand int) bufferization.Access {
	switch isInput := operand < op.inputCount(); {
	case isInput && op.Reads(operand):
		return bufferization.Reads
	case isInput:
		return 0
	case op.Overwrites(operand):
		return bufferization.Writes
	}
	return bufferization.Reads | bufferization.Writes
}

// InStep implements [bufferization.Pointwise]: each point of the loops has an element to itself, and reads before it writes.
func (op StructuredOp) InStep(operand, destination int) bool {
	maps := op.IndexingMaps()
	return maps[operand] == maps[destination] && maps[operand].IsPermutation()
}

// Bufferize implements [bufferization.Bufferizable].
func (op StructuredOp) Bufferize(bufferization.Rewriter) { bufferization.DropResults(op.Op) }
