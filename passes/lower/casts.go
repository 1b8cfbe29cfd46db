package lower

import (
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// ReconcileCasts removes the chains of unrealized casts that end in the types they
// began with, and the casts that nothing uses.
var ReconcileCasts = passes.BodyPass("reconcile-unrealized-casts", "remove casts that cancel out", (*reconciler).run)

type reconciler struct{ casts []*ir.Op }

// longestChain bounds the search from each cast. In a graph region a chain may even be a cycle.
const longestChain = 64

func (r *reconciler) run(body *ir.Region) {
	r.casts = r.casts[:0]
	body.Walk(func(op *ir.Op) {
		if op.Def() == ir.UnrealizedCastDef {
			r.casts = append(r.casts, op)
		}
	})
	for _, cast := range r.casts {
		bypass(cast)
	}
	for len(r.casts) > 0 {
		cast := r.casts[len(r.casts)-1]
		if r.casts = r.casts[:len(r.casts)-1]; cast.Block() == nil || cast.IsUsed() {
			continue
		}
		for _, input := range cast.Operands() {
			if source, ok := ir.DefinedBy[ir.UnrealizedCastOp](input.Value()); ok {
				r.casts = append(r.casts, source.Op)
			}
		}
		cast.Erase()
	}
}

// bypass replaces a cast's results by the nearest inputs in its chain that have their types.
func bypass(cast *ir.Op) {
	hasType := func(input ir.Use, result *ir.Value) bool { return input.Value().Type() == result.Type() }
	for link, length := cast, 0; link != nil && length < longestChain; link, length = sourceCast(link), length+1 {
		if slices.EqualFunc(link.Operands(), cast.Results(), hasType) {
			for i, result := range cast.Results() {
				result.ReplaceUses(link.Operand(i))
			}
			return
		}
	}
}

// sourceCast returns the cast whose results are exactly op's operands, or nil.
func sourceCast(op *ir.Op) *ir.Op {
	if len(op.Operands()) == 0 {
		return nil
	}
	source, ok := ir.DefinedBy[ir.UnrealizedCastOp](op.Operand(0))
	if !ok || !ir.UsesExactly(op.Operands(), source.Results()) {
		return nil
	}
	return source.Op
}
