package frontend

import (
	"slices"

	"github.com/ksc/ksc/frontend/types"
)

// effects is what a function's callers must know of it, besides its signature.
type effects struct {
	// throws says that it also returns an error, or zero.
	throws bool
	// overwrites says that it may replace a reference in memory, and so free what its caller has only borrowed.
	// With disturbs, that may be a program's memory, rather than the library's own.
	overwrites, disturbs bool
	// isEndless says that a call may start an unbounded series of tail calls.
	isEndless bool
	// consumes says that it releases its parameters. Otherwise the caller keeps them alive, which it could not do after a tail call.
	consumes bool
}

// noteCallers makes the callees of some functions aware of them.
func noteCallers(functions []*function) {
	for _, f := range functions {
		for _, callee := range f.callees {
			callee.callers = append(callee.callers, f)
		}
	}
}

// withCallers returns some definitions, and after them all that lead to them.
func withCallers(functions []*function) []*function {
	all, seen := slices.Clone(functions), map[*function]bool{}
	for _, f := range all {
		seen[f] = true
	}
	for i := 0; i < len(all); i++ {
		for _, caller := range all[i].symbol.otherCallers() {
			if !seen[caller] {
				seen[caller], all = true, append(all, caller)
			}
		}
	}
	return all
}

// findEffects works out those of some definitions, which must include all their callers.
func findEffects(functions []*function) {
	for _, f := range functions {
		f.symbol.effects = effects{isEndless: true}
	}
	for pending := slices.Clone(functions); len(pending) > 0; pending = pending[1:] {
		f := pending[0]
		if found := effectsOf(f); found != f.symbol.effects {
			f.symbol.effects = found
			pending = append(append(pending, f), f.symbol.otherCallers()...)
		}
	}
}

func effectsOf(f *function) effects {
	e := effects{throws: f.throws || f.kind == lambda, overwrites: f.overwrites, disturbs: f.overwrites, isEndless: f.hasIndirectTail}
	lends := !f.hasIndirectTail
	for _, callee := range f.callees {
		e.throws = e.throws || callee.throws && callee.isUncaught
		e.overwrites, e.disturbs = e.overwrites || callee.overwrites, e.disturbs || callee.disturbs
		if callee.isTail && callee.isEndless {
			e.isEndless, lends = true, lends && callee.symbol == f.symbol && !callee.passesOwn
		}
	}
	if f.isLibrary && f.typeArgs == nil && f.kind != lambda {
		e.disturbs = false
	}
	e.consumes = f.kind == lambda || e.isEndless && (!lends || f.isDisturbedBy(e)) && slices.ContainsFunc(f.paramTypes(), (*types.Type).HasOwners)
	return e
}

// isDisturbedBy reports whether some effects could free what the function has borrowed.
func (f *function) isDisturbedBy(e effects) bool { return e.disturbs || f.isLibrary && e.overwrites }
