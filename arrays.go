package ksc

import (
	"slices"

	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/dialects/complex"
	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/bufferize"
	"github.com/ksc/ksc/passes/inline"
	"github.com/ksc/ksc/passes/scalar"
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
	steps := []passes.Step{passes.Throughout{structured.FromElementwise, structured.Decompose}}
	if !o.Unoptimized {
		steps = append(steps, o.fuseTensors(unit))
	}
	if err := passes.NewManager(options, append(steps, bufferize.Steps(!o.Unoptimized)...)...).Run(unit); err != nil {
		return err
	}
	*unit = *passes.UnitOf(unit.Module)
	unit.DropUnreachable()
	return nil
}

// fuseTensors returns the passes that do away with tensors before they get buffers. Inlining brings more ops
// together, and lets the buffers of a function that a loop calls be allocated once, in front of that loop.
func (o Options) fuseTensors(unit *passes.Unit) passes.Step {
	var library inline.Library
	library.Survey(unit)
	// Others are better inlined once they are simplified.
	publish := onlyWhere(library.Publish(), func(op *ir.Op) bool { return !o.Small && isOnTensors(op) })
	return passes.Nested{Steps: []passes.Step{library.Inline(), structured.FuseProducers(o.Remarks), scalar.DeadCode, publish, structured.ReuseInputs}}
}

// whereRaised limits a pass for arrays to the functions in which some loops have become a linalg op.
func whereRaised(pass *passes.Pass) *passes.Pass {
	return onlyWhere(pass, func(op *ir.Op) bool { return op.Regions()[0].Arena().MayHold(linalg.Dialect) })
}

func isOnTensors(op *ir.Op) bool {
	function, ok := op.Typed().(ir.Function)
	if !ok {
		return false
	}
	inputs, results := function.Signature()
	return op.IsPrivate() && slices.ContainsFunc(inputs, ir.IsTensor) && slices.ContainsFunc(results, ir.IsTensor)
}

// describeBuffers aligns a unit's globals, and tells its functions what only the whole module shows.
func (o Options) describeBuffers(unit *passes.Unit, options passes.Options) error {
	if o.Unoptimized {
		return nil
	}
	bufferize.AlignGlobals(unit.Module)
	if !hasArrays(unit) {
		return nil
	}
	return passes.NewManager(options, bufferize.DistinguishArguments).Run(unit)
}
