package ksc

import (
	"slices"

	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/dialects/complex"
	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/llvmdialect/thunks"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/bufferize"
	"github.com/ksc/ksc/passes/flatten"
	"github.com/ksc/ksc/passes/inline"
	"github.com/ksc/ksc/passes/scalar"
	"github.com/ksc/ksc/passes/structured"
	"github.com/ksc/ksc/passes/symbols"
	"github.com/ksc/ksc/passes/threads"
)

// The steps in this file take a module as a whole. They run before those of pipeline.go, which see one function at a time.

// prepareModule runs them all. The result is for ksc's own back end, or else to be printed.
func (o Options) prepareModule(unit *passes.Unit, options passes.Options, forBackEnd bool) error {
	if err := o.lowerModule(unit, options, forBackEnd); err != nil {
		return err
	}
	if err := o.specialize(unit, options); err != nil {
		return err
	}
	return o.annotateBuffers(unit, options)
}

// lowerModule does what changes the signatures of functions.
func (o Options) lowerModule(unit *passes.Unit, options passes.Options, forBackEnd bool) error {
	if err := lowerComposites(unit, options); err != nil {
		return err
	}
	if err := o.lowerForeign(unit, options, forBackEnd); err != nil {
		return err
	}
	return o.lowerTensors(unit, options)
}

// lowerComposites takes apart the structs, arrays and so on of Kaleidoscope. It takes the module
// as a whole, before the pipeline, since that changes the signatures of functions. In a large one
// only those change now, so that each body can still go from its source to machine code by itself.
func lowerComposites(unit *passes.Unit, options passes.Options) error {
	if !unit.HasComposites {
		return nil
	}
	unit.DropUnreachable()
	isUnbuilt := !slices.ContainsFunc(unit.Functions, func(f passes.Function) bool { return f.Build == nil })
	if isUnbuilt && symbols.IsLarge(unit) && !hasArrays(unit) && !options.Prints() && options.Inspect == nil {
		flatten.AsBuilt(unit)
		return nil
	}
	if err := passes.NewManager(options, passes.Throughout{flatten.Values}).Run(unit); err != nil {
		return err
	}
	*unit = *passes.UnitOf(unit.Module)
	return nil
}

// lowerForeign lowers calls of C and C++. It takes the module as a whole, before the pipeline,
// since it adds symbols, and records change the signatures of functions.
func (o Options) lowerForeign(unit *passes.Unit, options passes.Options, forBackEnd bool) error {
	if !unit.HasForeign {
		return nil
	}
	unit.DropUnreachable()
	module := unit.Build()
	convert := thunks.Convert(thunks.Options{Platform: o.Target.orDefault().convention(), ForBackEnd: forBackEnd})
	if err := passes.NewManager(options, convert).Run(&passes.Unit{Module: module}); err != nil {
		return err
	}
	*unit = *passes.UnitOf(module)
	unit.HasForeign = false // A record that cannot be a value is left for conversion to refuse.
	return nil
}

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

func isOnTensors(op *ir.Op) bool {
	function, ok := op.Typed().(ir.Function)
	if !ok {
		return false
	}
	inputs, results := function.Signature()
	return op.IsPrivate() && slices.ContainsFunc(inputs, ir.IsTensor) && slices.ContainsFunc(results, ir.IsTensor)
}

// specialize fits private functions to their calls. It must see them all at once.
func (o Options) specialize(unit *passes.Unit, options passes.Options) error {
	if o.Unoptimized || !symbols.IsWorthSpecializing(unit) {
		return nil
	}
	return passes.NewManager(options, symbols.Specialize).Run(unit)
}

// annotateBuffers aligns a unit's globals, and tells its functions what only the whole module shows.
func (o Options) annotateBuffers(unit *passes.Unit, options passes.Options) error {
	if o.Unoptimized {
		return nil
	}
	bufferize.AlignGlobals(unit.Module)
	if !hasArrays(unit) {
		return nil
	}
	return passes.NewManager(options, bufferize.DistinguishArguments).Run(unit)
}

// lowerGlobals takes the ops that stand directly in the module to the llvm dialect.
func lowerGlobals(unit *passes.Unit) error {
	for op := range unit.Module.Body().Ops() {
		if !op.Has(ir.Isolated) {
			return llvm.ConvertAll.New()(unit.Module.Op)
		}
	}
	return nil
}

// moduleAnalyses holds what passes need to know of a whole unit, before its functions are compiled one by one.
type moduleAnalyses struct {
	callees threads.Callees
	aligner bufferize.Aligner
}

func (s *moduleAnalyses) run(unit *passes.Unit, o Options) {
	if o.mayGrowCode() {
		s.aligner.Survey(unit)
	}
	if o.mayGrowCode() && !o.CheckBounds { // Checks would give any callee an assertion.
		s.callees.Survey(unit)
	}
}
