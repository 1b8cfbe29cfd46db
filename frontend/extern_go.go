package frontend

import (
	"slices"

	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// toGo writes the bridge to a function that Go defines, which is given its arguments in a frame.
func (x *bridgeBuilder) toGo() *ir.Diagnostic {
	f := x.extern
	b, all := x.hostSignature(f), f.allTypes()
	if f.hasOnly(isScalarOrVoid) {
		return nil
	}
	for i, t := range all {
		if why := obstacleInGo(t, i == len(f.params)); why != "" && (i == len(f.params) || !isObject(t)) {
			return x.refuse("Go", i, why)
		}
	}
	if b.Frame = x.frameOf(slices.DeleteFunc(all, func(t *types.Type) bool { return t == types.Void })); b.Frame == nil {
		return f.loc.Errorf("'%s' cannot be Go's: %s", f.name.text, tooLarge)
	}
	x.add("var _frame = &%s;", x.hole(checked(zero(x.loc, b.Frame))))
	for i, t := range b.Params {
		x.store("_frame."+argument(i), t, argument(i))
	}
	x.types = []*types.Type{types.Address, types.Bool}
	host := x.declareRawExtern(types.Void)
	call := func(isDone string) {
		x.add("%s;", x.hole(callOf(host, x.part("_frame.address"), x.part("%s", isDone))))
	}
	if call("false"); f.result.HasOwners() {
		x.add("var _loans = _newLoans(); var _result = %s;", adopted(f.result, len(f.params)))
		call("true")
		x.add("_result")
	} else if f.result != types.Void {
		x.add("%s", adopted(f.result, len(f.params)))
	}
	return nil
}
