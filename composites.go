package ksc

import (
	"slices"

	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/flatten"
	"github.com/ksc/ksc/passes/scalar"
	"github.com/ksc/ksc/passes/symbols"
)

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

// isUsers is false for Kaleidoscope's library, which counts on exact floats.
func isUsers(function *ir.Op) bool { return !frontend.IsLibrary(function.SymbolName()) }

// earlyTailCalls serves the functions whose several results conversion would put in a struct.
var earlyTailCalls = onlyWhere(scalar.TailCalls, func(op *ir.Op) bool {
	function, ok := op.Typed().(ir.Function)
	if !ok || op.DiscardableAttrs().Get(kaleidoscope.TailCallsAttr) == nil {
		return false
	}
	_, results := function.Signature()
	return len(results) > 1
})
