package ksc

import (
	"slices"

	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/dialects/complex"
	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// hasArrays reports whether a unit needs the passes for tensors, vectors and complex numbers.
// Other programs should not pay for them.
func hasArrays(unit *passes.Unit) bool {
	return unit.HasTensors || unit.HasVectors || slices.ContainsFunc(unit.Dialects, func(d *ir.Dialect) bool {
		return d == bufferization.Dialect || d == linalg.Dialect || d == complex.Dialect
	})
}
