package inline

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/scalar"
	"github.com/ksc/ksc/passes/symbols"
)

// Module is MLIR's inliner. It inlines every call that it can, whatever the callee's size,
// canonicalises each function, and erases the private ones that are then unused.
var Module = &passes.Pass{
	Name: "inline", Summary: "replace calls with the bodies of their callees", OnModule: true,
	New: func() passes.Runner { return inlineModule },
}

func inlineModule(module *ir.Op) error {
	for op := range module.Regions()[0].Entry().Ops() {
		if op.Def() == ir.ModuleDef {
			if err := inlineModule(op); err != nil {
				return err
			}
		}
	}
	library, unit := Library{anySize: true}, passes.UnitOf(ir.ModuleOp{Op: module})
	library.Survey(unit)
	steps := []passes.Step{library.Inline(), scalar.Canonicalize(), library.Publish()}
	if err := passes.NewManager(passes.Options{}, passes.Nested{Steps: steps}).Run(unit); err != nil {
		return err
	}
	symbols.EraseDead(module, func(op *ir.Op) bool {
		_, isFunction := op.Typed().(ir.Function)
		return isFunction && op.Regions()[0].Entry() != nil
	})
	return nil
}
