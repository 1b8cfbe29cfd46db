package affine

import "github.com/ksc/ksc/ir"

// Carries implements the Carrier of package bufferization.
func (op ForOp) Carries() []ir.Flow {
	return []ir.Flow{{
		From: []ir.Port{{Region: ir.Outside, Skip: len(op.Operands()) - len(op.Inits())}, {Region: 0}},
		To:   []ir.Port{{Region: ir.Outside}, {Region: 0, Skip: 1}},
	}}
}
