package scf

import (
	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/ir"
)

// Carries implements [bufferization.Carrier].
func (op ExecuteRegionOp) Carries() []ir.Flow { return bufferization.Alternatives(op.Op) }

// Carries implements [bufferization.Carrier].
func (op IndexSwitchOp) Carries() []ir.Flow { return bufferization.Alternatives(op.Op) }

// Destinations implements [ir.DestinationStyle].
func (op ForallOp) Destinations() []ir.Use { return op.Outputs() }

// Shared implements [bufferization.SharedLoop].
func (op ForallOp) Shared() []*ir.Value { return op.Body().Entry().Args()[len(op.StaticStep()):] }

// Access implements [bufferization.Bufferizable].
func (ForallOp) Access(int) bufferization.Access { return bufferization.Reads | bufferization.Writes }

// Bufferize implements [bufferization.Bufferizable]. The body writes the buffers themselves, so the loop has no outputs left.
func (op ForallOp) Bufferize(bufferization.Rewriter) {
	bufferization.DropResults(op.Op)
	var positions []int
	for i, arg := range op.Shared() {
		arg.ReplaceUses(op.Outputs()[i].Value())
		positions = append(positions, arg.Index())
	}
	op.Body().Entry().RemoveArgs(positions...)
	lower, upper, step := len(op.DynamicLowerBound()), len(op.DynamicUpperBound()), len(op.DynamicStep())
	op.TruncateOperands(len(op.Operands()) - len(positions))
	op.SetOperandGroups(int32(lower), int32(upper), int32(step), 0)
}
