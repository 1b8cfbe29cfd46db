package kaleidoscope

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// MakesErrorAttr names a unit attribute of a call that only makes an error, or adds to one. It touches no other block.
const MakesErrorAttr = "kaleidoscope.makes_error"

// MakesError reports whether an op has [MakesErrorAttr].
func MakesError(op *ir.Op) bool { return op.DiscardableAttrs().Get(MakesErrorAttr) != nil }

// IsRare reports whether a region of the op is only for errors.
func (GuardOp) IsRare(*ir.Region) bool { return true }

// IsRare reports whether a region of the op is only for errors.
func (op ScopeOp) IsRare(r *ir.Region) bool { return op.Catches() && r == op.Handler() }

// mostCopied bounds the ops that [passErrorOn] makes for each exit.
const mostCopied = 24

// An inlined function's scope only hands its error to the caller's guard. So each exit may as well do what that guard does.
func passErrorOn(r *rewrite.Rewriter, op ScopeOp) rewrite.Result {
	handler := op.Handler().Entry()
	if !op.Catches() || len(handler.Args()) == 0 || handler.First() != handler.Last() || !op.Label().IsUsed() {
		return rewrite.Decline("it does more than return an error")
	}
	given := ir.ValuesOf(handler.Last().Operands())
	guard, test, ok := guardAfter(op, slices.Index(given, handler.Args()[0]))
	if !ok || !isShort(guard.Failure().Entry()) {
		return rewrite.Decline("no short guard tests the error at once")
	}
	var cloner ir.Cloner
	for _, use := range slices.Collect(op.Label().Uses()) {
		exit, before := ExitOp{use.Op()}, use.Op().Prev()
		cloner.Reset()
		for i, v := range given {
			if v.Block() == handler {
				v = exit.Values()[v.Index()].Value()
			}
			cloner.Map(op.Results()[i], v)
		}
		cloner.Body(exit.Op, guard.Failure().Entry())
		for copied := exit.Prev(); copied != before; copied = copied.Prev() {
			r.Revisit(copied)
		}
		r.Erase(exit.Op)
	}
	r.Revisit(test)
	return scopeWithoutExit(r, op)
}

// guardAfter returns the guard that comes straight after a scope, and its test of whether some result is zero.
func guardAfter(op ScopeOp, result int) (guard GuardOp, test *ir.Op, ok bool) {
	compare, ok := ir.Is[arith.CmpIOp](op.Next())
	if !ok || result < 0 || compare.Predicate() != arith.IntEQ || compare.LHS() != op.Results()[result] || compare.Result().OnlyUse() == nil {
		return guard, nil, false
	}
	zero, isConstant := compare.RHS().IntConstant()
	guard, ok = ir.Is[GuardOp](compare.Next())
	return guard, compare.Op, ok && isConstant && zero.IsZero() && guard.Condition() == compare.Result()
}

func isShort(block *ir.Block) bool {
	count := 0
	for op := range block.Ops() {
		if count++; count > mostCopied || len(op.Regions()) > 0 {
			return false
		}
	}
	return true
}
