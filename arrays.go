package ksc

import (
	"slices"

	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/dialects/complex"
	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/bufferize"
	"github.com/ksc/ksc/passes/structured"
)

// hasArrays reports whether a unit needs the passes for tensors, vectors and complex numbers.
// Other programs should not pay for them.
func hasArrays(unit *passes.Unit) bool {
	return unit.HasTensors || unit.HasVectors || slices.ContainsFunc(unit.Dialects, func(d *ir.Dialect) bool {
		return d == bufferization.Dialect || d == linalg.Dialect || d == complex.Dialect
	})
}

// lowerTensors gives a unit's tensors their buffers. It takes the module as a whole, before the
// pipeline, since who owns a buffer, and its layout, pass between callers and callees.
func (o Options) lowerTensors(unit *passes.Unit, options passes.Options) error {
	if !unit.HasTensors && !slices.Contains(unit.Dialects, bufferization.Dialect) {
		return nil
	}
	unit.DropUnreachable()
	steps := append([]passes.Step{passes.Throughout{structured.FromElementwise, structured.Decompose}}, bufferize.Steps(!o.Unoptimized)...)
	if err := passes.NewManager(options, steps...).Run(unit); err != nil {
		return err
	}
	*unit = *passes.UnitOf(unit.Module)
	return nil
}
