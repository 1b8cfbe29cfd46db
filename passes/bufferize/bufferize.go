// Package bufferize turns tensors into buffers, and frees those.
//
// Bufferization takes four steps. The analysis walks each function, callees first, and gives every tensor a
// place in some storage. An op writes its operand in place unless a tensor that lives there is still to be read;
// otherwise it gets a new buffer, and a copy if it needs the elements, or a few slices in its way are copied.
// Each lane of a loop and each argument of a block has a storage to itself, which is handed on if nothing else is
// left in it, so that who owns a buffer is nearly always known. Second, the copies become ops. Third, layouts spread
// from where buffers are made through the whole module. Last, each op rewrites itself, through the interface
// Bufferizable, knowing that it can work in place.
//
// Freeing works on memrefs, so it serves hand-written code too. Each buffer has one owner at a time, and is freed
// after the last use of anything that may be in it. A lane gets a flag only if it owns on some paths and not on others.
package bufferize

import (
	"math"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// Steps returns what takes a module to one with no tensors and no ops of the bufferization dialect, in which every
// buffer that stands for a tensor is freed once. Elementwise ops on tensors must have become linalg ops before.
//
// A public function takes and gives ranked tensors with the identity layout. It frees no argument and writes only
// those marked with bufferization.writable, and each of its results is a new buffer for the caller to free.
// A declaration is taken to do the same, except that it writes any argument unless bufferization.access says not.
func Steps(optimize bool) []passes.Step {
	s := settings{isWhole: true, isOptimizing: optimize, crossesFunctions: true, boundary: identityLayouts, alignment: defaultAlignment}
	return []passes.Step{&passes.Pass{
		Name: "bufferize", Summary: "turn tensors into buffers, and free those", OnModule: true,
		New: func() passes.Runner { return func(module *ir.Op) error { return eachModule(module, s.runWhole) } },
	}}
}

// smallBuffers may be on the stack in any function, however deep it recurs.
var smallBuffers = stackLimits{each: 256, total: 1024}

func (s settings) runWhole(op *ir.Op) error {
	if !isNeeded(op) {
		return nil
	}
	m := survey(op, s)
	written := map[*ir.Op]bool{}
	m.eachAlloc(func(alloc *ir.Op) { written[alloc] = true })
	changed, err := m.run()
	m.findAddressTakers()
	for _, f := range changed {
		if err == nil {
			err = f.manage()
		}
	}
	for _, f := range m.functions {
		if err == nil {
			err = lowerOps(f.op, true)
		}
	}
	m.eachAlloc(func(alloc *ir.Op) {
		if !written[alloc] { // The program has no way to see whether it failed.
			alloc.SetAttr(memref.CheckedAttr, ir.UnitAttr{})
		}
	})
	return err
}

func (m *module) eachAlloc(visit func(*ir.Op)) {
	for _, f := range m.functions {
		f.body.Walk(func(op *ir.Op) {
			if op.Def() == memref.AllocDef {
				visit(op)
			}
		})
	}
}

// manage places and frees the buffers that bufferization has made in a function.
func (f *function) manage() error {
	f.recycle()
	if f.settings.isOptimizing {
		promote(f.body, smallBuffers, f.owns)
	}
	hoist(f.body, true, f.owns)
	var handsOver []bool
	for i, t := range f.outputs {
		if kind := f.outcomeOf(i).kind; kind != same {
			handsOver = append(handsOver, kind == fresh && ir.IsTensor(t))
		}
	}
	isNew := func(v *ir.Value) bool { return f.owns(v) && !v.Op().Has(ir.StackAllocates) }
	return freeBuffers(f.body, convention{
		isNew: isNew, exposes: f.exposes,
		borrows:   func(v *ir.Value) bool { return *ir.At(&f.borrowed, v.ID()) },
		handsOver: func(result int) bool { return handsOver[result] },
	})
}

// Named returns the passes that a pipeline can name.
func Named() []*passes.Pass {
	const freesAll = "free each buffer that a function makes or is given by a call, unless it returns it"
	return []*passes.Pass{
		oneShot(),
		onFunctions("buffer-deallocation-pipeline", freesAll, freeAll).Ignoring("private-function-dynamic-ownership"),
		onFunctions("ownership-based-buffer-deallocation", freesAll, freeAll).Ignoring("private-function-dynamic-ownership"),
		onFunctions("buffer-deallocation-simplification", "simplify each bufferization.dealloc", simplifyDeallocs),
		onFunctions("bufferization-lower-deallocations", "turn each bufferization.dealloc into comparisons and frees",
			func(function *ir.Op) error { return lowerOps(function, false) }),
		onFunctions("convert-bufferization-to-memref", "turn each bufferization.clone and dealloc into ops on memrefs",
			func(function *ir.Op) error { return lowerOps(function, true) }).Creating(arith.Dialect, memref.Dialect, scf.Dialect),
		onBodies("buffer-hoisting", "move allocations out of conditions", func(body *ir.Region) { hoist(body, false, isAlloc) }),
		onBodies("buffer-loop-hoisting", "move allocations out of loops", func(body *ir.Region) { hoist(body, true, isAlloc) }),
		toStack(),
		new(Aligner).Pass(),
		DistinguishArguments,
		onBodies("empty-tensor-to-alloc-tensor", "turn each tensor.empty into a bufferization.alloc_tensor", emptiesToAllocs),
		onBodies("eliminate-empty-tensors", "compute a tensor where it is going to be inserted", eliminateEmpties),
		{
			Name: "drop-equivalent-buffer-results", Summary: "remove the results of private functions that are their arguments", OnModule: true,
			New: func() passes.Runner {
				return func(module *ir.Op) error { return eachModule(module, dropEquivalentResults) }
			},
		},
		toOutParameters(),
	}
}

// onFunction returns a runner that skips what is not a function with a body.
func onFunction(run passes.Runner) passes.Runner {
	return func(op *ir.Op) error {
		if _, ok := op.Typed().(ir.Function); ok && op.Regions()[0].Entry() != nil {
			return run(op)
		}
		return nil
	}
}

func onFunctions(name, summary string, run passes.Runner) *passes.Pass {
	return &passes.Pass{Name: name, Summary: summary, New: func() passes.Runner { return onFunction(run) }}
}

func onBodies(name, summary string, run func(body *ir.Region)) *passes.Pass {
	return onFunctions(name, summary, func(function *ir.Op) error {
		run(function.Regions()[0])
		return nil
	})
}

func oneShot() *passes.Pass {
	return configurable(&passes.Pass{
		Name: "one-shot-bufferize", Summary: "turn tensors into buffers, in place wherever that is safe", OnModule: true,
		Options: []passes.Option{
			flag("bufferize-function-boundaries", "convert signatures, calls and returns too"),
			{Name: "function-boundary-type-conversion", Summary: "the layouts in signatures", Values: layoutChoices},
			{Name: "unknown-type-conversion", Summary: "the layout of a tensor that comes from an op that stays", Values: layoutChoices[1:]},
			flag("allow-unknown-ops", "leave the ops that cannot be bufferized"),
			flag("copy-before-write", "give every op that writes a copy"),
			{Name: "dialect-filter", Summary: "the only dialects whose ops are bufferized"},
			{Name: "buffer-alignment", Summary: "the alignment of new buffers, in bytes"},
		},
	}, func(o options) (passes.Runner, error) {
		s, err := o.settings()
		return func(root *ir.Op) error {
			return eachModule(root, func(module *ir.Op) error {
				_, err := survey(module, s).run()
				return err
			})
		}, err
	}).Ignoring("allow-return-allocs-from-loops", "analysis-heuristic", "analysis-fuzzer-seed", "check-parallel-regions",
		"no-analysis-func-filter", "must-infer-memory-space=false|0", "use-encoding-for-memory-space=false|0",
		"test-analysis-only=false|0", "print-conflicts=false|0", "dump-alias-sets=false|0")
}

func toStack() *passes.Pass {
	return configurable(&passes.Pass{
		Name: "promote-buffers-to-stack", Summary: "put small buffers that never leave their function on the stack",
		Options: []passes.Option{{Name: "max-alloc-size-in-bytes", Summary: "the size of the largest"}},
	}, func(o options) (passes.Runner, error) {
		each, err := o.number("max-alloc-size-in-bytes", 1024)
		return onFunction(func(function *ir.Op) error {
			promote(function.Regions()[0], stackLimits{each: each, total: math.MaxInt64, keepsAlignment: true}, isAlloc)
			return nil
		}), err
	}).Ignoring("max-rank-of-allocated-memref")
}

func toOutParameters() *passes.Pass {
	return configurable(&passes.Pass{
		Name: "buffer-results-to-out-params", Summary: "have callers pass buffers in place of memref results", OnModule: true,
		Options: []passes.Option{
			flag("add-result-attr", "mark the new arguments with bufferize.result"),
			flag("hoist-static-allocs", "compute a result in its argument if it was in a new buffer"),
			flag("modify-public-functions", "change public functions too"),
		},
	}, func(o options) (passes.Runner, error) {
		pass := outParameters{o.isSet("add-result-attr"), o.isSet("hoist-static-allocs"), o.isSet("modify-public-functions")}
		return func(module *ir.Op) error { return eachModule(module, pass.run) }, nil
	}).Ignoring("hoist-dynamic-allocs=false|0")
}
