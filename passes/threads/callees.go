package threads

import (
	"slices"

	"github.com/ksc/ksc/dialects/affine"
	"github.com/ksc/ksc/dialects/cf"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// Callees knows the functions that a parallel loop may call from any thread: those that only compute and access memory.
// The zero Callees knows none.
type Callees struct {
	work map[string]float64 // Of one call.
}

// longCall is the work that a call is taken to be, unless it is known to be less: a few microseconds.
const longCall = 1 << 20

// HasParallelCall reports whether a function has a parallel loop with a call in it. If so,
// [Callees.Survey] needs the bodies of all the functions of its module.
func HasParallelCall(function *ir.Op) (found bool) {
	body := function.Regions()[0]
	if body.Entry() == nil || !body.Arena().MayHoldOp(scf.ParallelDef, scf.ForallDef, affine.ParallelDef) {
		return false
	}
	var look func(r *ir.Region, isInGrid bool)
	look = func(r *ir.Region, isInGrid bool) {
		for block := range r.Blocks() {
			for op := range block.Ops() {
				found = found || isInGrid && calleeOf(op) != ""
				for _, inner := range op.Regions() {
					look(inner, isInGrid || scf.IsGrid(op) || op.Def() == affine.ParallelDef)
				}
			}
		}
	}
	look(body, false)
	return found
}

// Survey reads a unit before its functions go their own ways.
func (c *Callees) Survey(unit *passes.Unit) {
	if c.work = nil; !slices.ContainsFunc(unit.Functions, func(f passes.Function) bool { return HasParallelCall(f.Op) }) {
		return
	}
	c.work = map[string]float64{}
	callers := map[string][]string{}
	for _, f := range unit.Functions {
		if callees, ok := calleesOf(f.Op); ok {
			name := f.Op.SymbolName()
			for _, callee := range callees {
				callers[callee] = append(callers[callee], name)
			}
			if c.work[name] = longCall; callees == nil && f.Op.Regions()[0].HasOneBlock() { // Blocks may form a loop.
				var whole loop
				whole.survey(f.Op.Regions()[0], 1, c)
				c.work[name] = min(whole.mostPerIteration(), longCall)
			}
		}
	}
	var unfit []string
	for name := range callers {
		if !c.knows(name) {
			unfit = append(unfit, name)
		}
	}
	for ; len(unfit) > 0; unfit = unfit[1:] {
		for _, caller := range callers[unfit[0]] {
			if c.knows(caller) {
				delete(c.work, caller)
				unfit = append(unfit, caller)
			}
		}
	}
}

func (c *Callees) knows(name string) bool { return c.work[name] > 0 }

// calleesOf returns false if a function is unfit whatever they do. So is one
// with an assertion, as only those of the loop itself are reported in order.
func calleesOf(function *ir.Op) (callees []string, ok bool) {
	ok = function.Regions()[0].Entry() != nil && !function.Typed().(ir.Function).IsOpaque()
	function.Regions()[0].Walk(func(op *ir.Op) {
		if name := calleeOf(op); name != "" {
			callees = append(callees, name)
		} else if op.Def() == cf.AssertDef || obstacleOf(op) != "" {
			ok = false
		}
	})
	return callees, ok
}

// calleeOf returns "" unless an op is a direct call.
func calleeOf(op *ir.Op) string {
	if call, ok := op.Typed().(ir.Call); ok {
		return call.Callee()
	}
	return ""
}
