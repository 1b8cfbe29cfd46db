package memref

import "github.com/ksc/ksc/ir"

// Carries implements the Carrier of package bufferization, which imports this one.
func (AllocaScopeOp) Carries() []ir.Flow {
	return []ir.Flow{{From: []ir.Port{{Region: 0}}, To: []ir.Port{{Region: ir.Outside}}}}
}
