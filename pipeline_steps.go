package ksc

import (
	"errors"

	"github.com/ksc/ksc/dialects/cf"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/loops"
	"github.com/ksc/ksc/passes/scalar"
)

// This file has the combinators that pipeline.go is written in, and a few passes that are made of others.

func always(steps ...passes.Step) []passes.Step { return steps }

func when(isWanted bool, steps ...passes.Step) []passes.Step {
	if !isWanted {
		return nil
	}
	return steps
}

// onlyWhere returns a pass that skips the ops that fail a test.
func onlyWhere(pass *passes.Pass, test func(*ir.Op) bool) *passes.Pass {
	limited := *pass
	limited.New = func() passes.Runner {
		var run passes.Runner
		return func(op *ir.Op) error {
			if !test(op) {
				return nil
			} else if run == nil {
				run = pass.New()
			}
			return run(op)
		}
	}
	return &limited
}

// resumingOutlinedLoops returns a pass at which each loop that has become a function rejoins the pipeline.
func resumingOutlinedLoops(pass *passes.Pass) *passes.Pass {
	copied := *pass
	copied.Resumes = llvm.IsTask
	return &copied
}

// promoteArrays puts in registers the stack arrays whose indices inlining and unrolling have made constant.
var promoteArrays = &passes.Pass{Name: "promote-arrays", Summary: "turn small stack arrays into SSA values", New: func() passes.Runner {
	split, promote := scalar.SROA.New(), scalar.Mem2Reg.New()
	return func(op *ir.Op) error {
		if arena := op.Regions()[0].Arena(); !arena.MayHold(memref.Dialect) || !arena.MayHoldTrait(ir.StackAllocates) {
			return nil
		}
		return errors.Join(split(op), promote(op))
	}
}}

// shareAddresses hoists and merges the arithmetic that conversion has given each access to a row or a view.
var shareAddresses = &passes.Pass{Name: "share-addresses", Summary: "compute the address of each row once", New: func() passes.Runner {
	hoist, merge := loops.Hoist.New(), scalar.CSE.New()
	return func(op *ir.Op) error {
		if !llvm.HasCompoundAddresses(op.Regions()[0]) {
			return nil
		}
		return errors.Join(hoist(op), merge(op))
	}
}}

// each returns some passes, under one condition.
func each(where func(*passes.Pass) *passes.Pass, list ...*passes.Pass) []passes.Step {
	return lists.Map(list, func(pass *passes.Pass) passes.Step { return where(pass) })
}

// isChecked reports whether a function may have checks, or the memory of typed Kaleidoscope.
func isChecked(op *ir.Op) bool {
	return op.Regions()[0].Arena().MayHoldOp(kaleidoscope.GuardDef, cf.AssertDef, kaleidoscope.ViewDef, kaleidoscope.RetainDef)
}

func whereChecked(pass *passes.Pass) *passes.Pass { return onlyWhere(pass, isChecked) }

func whereInvoking(pass *passes.Pass) *passes.Pass {
	return onlyWhere(pass, func(op *ir.Op) bool { return op.Regions()[0].Arena().MayHoldOp(kaleidoscope.InvokeDef) })
}

func whereCheckedLoops(pass *passes.Pass) *passes.Pass {
	return onlyWhere(pass, func(op *ir.Op) bool {
		return isChecked(op) && op.Regions()[0].Arena().MayHoldOp(scf.ForDef, scf.WhileDef)
	})
}

// whereHasLinalg limits a pass for arrays to the functions in which some loops have become a linalg op.
func whereHasLinalg(pass *passes.Pass) *passes.Pass {
	return onlyWhere(pass, func(op *ir.Op) bool { return op.Regions()[0].Arena().MayHold(linalg.Dialect) })
}

// isUserCode is false for Kaleidoscope's library, which counts on exact floats.
func isUserCode(function *ir.Op) bool { return !frontend.IsLibrary(function.SymbolName()) }

// earlyTailCalls serves the functions whose several results conversion would put in a struct.
var earlyTailCalls = onlyWhere(scalar.TailCalls, func(op *ir.Op) bool {
	function, ok := op.Typed().(ir.Function)
	if !ok || op.DiscardableAttrs().Get(kaleidoscope.TailCallsAttr) == nil {
		return false
	}
	_, results := function.Signature()
	return len(results) > 1
})
