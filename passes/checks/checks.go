// Package checks eliminates bounds checks and other guards, or takes them out of loops. A guard is Kaleidoscope's op of that name, or a cf.assert.
//
// [Drop] erases those that are sure to hold (facts.go). [Version] is loop versioning. It finds what a loop nest's guards would need (plan.go), as
// inequalities between values that the nest does not change (bounds.go). It tests those once, in front of a copy of the nest that
// lacks the guards (version.go). The nest itself runs if the test fails, so an error still comes in the same iteration.
package checks

import (
	"github.com/ksc/ksc/dialects/cf"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/depend"
)

// Drop erases each guard that is implied by an earlier one, by a branch, or by the bounds of a loop.
var Drop = passes.BodyPass("drop-implied-checks", "erase the guards that are sure to hold", (*walker).run)

// Version returns the pass that tests once, in front of a loop nest, what its guards would test on every iteration.
// It also does what [Drop] does. Invariants should have been hoisted, and equal values merged.
func Version(remarks *passes.Remarks) *passes.Pass {
	return passes.BodyPass("hoist-checks", "copy loop nests without their guards, under one test", func(w *walker, body *ir.Region) {
		w.remarks, w.versions = remarks, true
		w.run(body)
	})
}

// A walker goes through a function in order, and knows what holds at each op.
type walker struct {
	facts
	versions bool
	remarks  *passes.Remarks
	cloner   ir.Cloner
}

func (w *walker) run(body *ir.Region) {
	if body.Arena().MayHoldOp(kaleidoscope.GuardDef, cf.AssertDef) {
		w.region(body)
	}
}

func (w *walker) region(r *ir.Region) {
	for block := range r.Blocks() {
		height := len(w.stack)
		w.enter(r)
		for op := range block.Ops() {
			if len(op.Regions()) > 0 && !op.Has(ir.Isolated) || isGuard(op) {
				w.op(op)
			}
		}
		w.forget(height)
	}
}

func (w *walker) op(op *ir.Op) {
	if isGuard(op) {
		if w.holds(op.Operand(0)) {
			op.Erase()
		} else {
			w.learn(op.Operand(0), true, deepestLogic)
		}
		return
	}
	if w.versions && isLoop(op) && w.version(op) {
		return
	}
	for _, r := range op.Regions() {
		w.region(r)
	}
	if branch, ok := ir.Is[scf.IfOp](op); ok {
		if depend.EndsByExit(branch.ThenRegion().Entry()) {
			w.learn(branch.Condition(), false, deepestLogic)
		} else if depend.EndsByExit(branch.ElseRegion().Entry()) {
			w.learn(branch.Condition(), true, deepestLogic)
		}
	}
}

func isGuard(op *ir.Op) bool { return op.Def() == kaleidoscope.GuardDef || op.Def() == cf.AssertDef }

func isLoop(op *ir.Op) bool { return op.Def() == scf.ForDef || op.Def() == scf.WhileDef }
