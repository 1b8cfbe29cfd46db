package threads

import (
	"slices"

	"github.com/ksc/ksc/dialects/affine"
	"github.com/ksc/ksc/dialects/cf"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/threads"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/depend"
)

// obstacleIn says what, in a loop whose iterations are promised to be independent, could still show their order.
func obstacleIn(l scf.ForOp, callees *Callees) (obstacle string) {
	isInside := depend.ChangesIn(l.Op)
	// Lowering keeps its scratch arrays at the start of the function, which the promise does not cover.
	isOuterStack := func(use ir.Use) bool {
		root := memref.ViewRoot(use.Value())
		return root.Op() != nil && root.Op().Has(ir.StackAllocates) && !isInside(root)
	}
	l.Body().Walk(func(op *ir.Op) {
		if obstacle != "" || op.IsRemovable() {
			return
		}
		if !callees.knows(calleeOf(op)) {
			obstacle = obstacleOf(op)
		}
		if obstacle == "" && slices.ContainsFunc(op.Operands(), isOuterStack) {
			obstacle = "writes an array on the stack, which its iterations may share"
		}
	})
	return obstacle
}

// obstacleOf returns "" for an op that, leaving aside any inside it, only computes, branches, or plainly accesses memory.
func obstacleOf(op *ir.Op) string {
	_, isCall := op.Typed().(ir.Call)
	switch def := op.Def(); {
	case isCall:
		return "calls a function that may have effects"
	case def == memref.AtomicRMWDef, def == memref.GenericAtomicRMWDef:
		return "has an atomic op, whose result may depend on the order"
	case def == vector.PrintDef:
		return "prints"
	case op.IsRemovable(), op.Has(ir.Terminator), op.Has(ir.OnlyTouchesOperands):
		return ""
	case slices.Contains([]*ir.Dialect{scf.Dialect, cf.Dialect, affine.Dialect, memref.Dialect, vector.Dialect}, def.Dialect()):
		return ""
	}
	return "has " + op.Name()
}

// A reduction is a carried value that only one op, the combiner, reads and changes.
type reduction struct {
	kind     memref.AtomicKind
	combiner *ir.Op
}

// reductionsOf returns one for each value that a loop carries, or says why some value is none.
func reductionsOf(l scf.ForOp) (reductions []reduction, obstacle string) {
	for lane, result := range l.Results() {
		t, combiner := result.Type(), combinerOf(l, lane)
		i := slices.IndexFunc(threads.Combiners, func(kind memref.AtomicKind) bool { return combiner != nil && kind.Combiner() == combiner.Def() })
		switch {
		case combiner != nil && ir.IsA[ir.FloatType](t):
			return nil, "combines floats, whose order must be kept"
		case i < 0 || t != ir.I32 && t != ir.I64 && t != ir.Index:
			return nil, "carries a value from one iteration to the next"
		}
		reductions = append(reductions, reduction{threads.Combiners[i], combiner})
	}
	return reductions, ""
}

// combinerOf returns the one op on the way of a carried value, through any inner loops, from one iteration to the next. It may be nil.
func combinerOf(l scf.ForOp, lane int) *ir.Op {
	body := l.Body().Entry()
	use, next := body.Args()[1+lane].OnlyUse(), body.Last().Operand(lane)
	if use == nil || next.Op() != use.Op() || next.OnlyUse() == nil {
		return nil
	}
	inner, isLoop := ir.Is[scf.ForOp](use.Op())
	if !isLoop {
		return use.Op()
	} else if use != &inner.InitArgs()[next.Index()] {
		return nil
	}
	return combinerOf(inner, next.Index())
}
