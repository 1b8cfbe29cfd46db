package bufferize

import (
	"slices"

	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// DistinguishArguments starts a private function that has loops with a memref.distinct_objects
// of the parameters that are different allocations in every call. Its loops then need no tests for overlap.
// It also marks the calls that give new buffers.
var DistinguishArguments = &passes.Pass{
	Name: "distinguish-arguments", Summary: "tell private functions which of their memrefs never overlap", OnModule: true,
	New: func() passes.Runner {
		return func(module *ir.Op) error { return eachModule(module, distinguishArguments) }
	},
}

// These bound the work for one call.
const mostParameters, deepestCall = 24, 8

// A callee is a private function that is only ever called.
type callee struct {
	fn.FuncOp
	calls  []*ir.Op
	isDone bool
}

type callGraph struct {
	functions map[string]fn.FuncOp
	callees   map[string]*callee
}

func distinguishArguments(module *ir.Op) error {
	g := callGraph{map[string]fn.FuncOp{}, map[string]*callee{}}
	for op := range module.Regions()[0].Entry().Ops() {
		if f, ok := ir.Is[fn.FuncOp](op); ok && f.Body().Entry() != nil {
			if g.functions[f.SymName()] = f; op.IsPrivate() && f.CInterface() == "" && len(memrefParameters(f)) > 1 {
				g.callees[f.SymName()] = &callee{FuncOp: f}
			}
		}
	}
	g.findUses(module.Regions()[0])
	for op := range module.Regions()[0].Entry().Ops() {
		g.distinguish(op.SymbolName(), 0)
	}
	return nil
}

// findUses leaves out inner modules, in which the same names mean other functions.
func (g callGraph) findUses(body *ir.Region) {
	body.Walk(func(op *ir.Op) {
		if call, ok := ir.Is[fn.CallOp](op); ok {
			g.markIfNew(call, deepestCall)
		}
		op.SymbolUses(func(path []string) {
			if c := g.callees[path[0]]; c != nil && op.Def() == fn.CallDef {
				c.calls = append(c.calls, op)
			} else {
				delete(g.callees, path[0])
			}
		})
		if op.Has(ir.Isolated) && !op.Has(ir.HoldsSymbols) {
			g.findUses(op.Regions()[0])
		}
	})
}

func memrefParameters(f fn.FuncOp) (found []*ir.Value) {
	for _, parameter := range f.Body().Entry().Args() {
		if ir.IsA[ir.MemRefType](parameter.Type()) && parameter.IsUsed() && len(found) < mostParameters {
			found = append(found, parameter)
		}
	}
	return found
}

// distinguish takes a few levels of callers first, since they may pass on their own parameters.
func (g callGraph) distinguish(name string, depth int) {
	c := g.callees[name]
	if c == nil || c.isDone || depth > deepestCall {
		return
	}
	c.isDone = true
	for _, call := range c.calls {
		caller := call
		for !caller.Has(ir.Isolated) {
			caller = caller.Parent()
		}
		g.distinguish(caller.SymbolName(), depth+1)
	}
	var distinct []*ir.Value
	for _, parameter := range memrefParameters(c.FuncOp) {
		if !slices.ContainsFunc(distinct, func(other *ir.Value) bool { return c.mayOverlap(parameter, other) }) {
			distinct = append(distinct, parameter)
		}
	}
	if len(distinct) < 2 || !goesOverArrays(c.Body()) {
		return
	}
	b := ir.BuilderBefore(c.Body().Entry().First())
	promise := memref.DistinctObjects(b, ir.TypesOf(distinct), distinct...)
	for i, parameter := range distinct {
		parameter.ReplaceUses(promise.Results()[i])
		promise.SetOperand(i, parameter)
	}
}

func goesOverArrays(body *ir.Region) (found bool) {
	body.Walk(func(op *ir.Op) {
		found = found || op.Has(ir.Loop) || op.Has(ir.OnlyTouchesOperands) || op.Def() == fn.CallDef
	})
	return found
}

func (c *callee) mayOverlap(x, y *ir.Value) bool {
	return slices.ContainsFunc(c.calls, func(call *ir.Op) bool { return memref.MayAlias(call.Operand(x.Index()), call.Operand(y.Index())) })
}

// markIfNew looks a few calls deep for where the memrefs that a call gives come from.
func (g callGraph) markIfNew(call fn.CallOp, depth int) {
	f, isDefined := g.functions[call.Callee()]
	if !isDefined || depth == 0 || f.IsOpaque() || len(call.Results()) > mostParameters || !f.Body().HasOneBlock() || !f.Body().Entry().Last().Has(ir.Returns) {
		return
	}
	var origins []*ir.Value
	for _, result := range ir.ValuesOf(f.Body().Entry().Last().Operands()) {
		if !ir.IsMemRef(result.Type()) {
			continue
		}
		origin := memref.Origin(result)
		if inner, ok := ir.DefinedBy[fn.CallOp](origin); ok && len(origins) == 0 {
			g.markIfNew(inner, depth-1)
		}
		if !memref.IsNew(origin) || slices.Contains(origins, origin) {
			return
		}
		origins = append(origins, origin)
	}
	if len(origins) > 0 {
		call.SetAttr(memref.NewAttr, ir.UnitAttr{})
	}
}
