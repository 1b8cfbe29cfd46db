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
	// With overwritesUserMemory, that may be a program's memory, rather than the library's own.
	overwrites, overwritesUserMemory bool
	// hasTailCallChain says that a call may start an unbounded series of tail calls.
	hasTailCallChain bool
	// ownsParams says that it releases its parameters. Otherwise the caller keeps them alive, which it could not do after a tail call.
	ownsParams bool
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

// findEffects works out the effects of some definitions, by iterating to a fixed point. The list must include all their callers.
func findEffects(functions []*function) {
	for _, f := range functions {
		f.symbol.effects = effects{hasTailCallChain: true}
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
	e := effects{throws: f.throws || f.kind == lambda, overwrites: f.overwrites, overwritesUserMemory: f.overwrites, hasTailCallChain: f.hasIndirectTail}
	lends := !f.hasIndirectTail
	for _, callee := range f.callees {
		e.throws = e.throws || callee.throws && callee.isUncaught
		e.overwrites, e.overwritesUserMemory = e.overwrites || callee.overwrites, e.overwritesUserMemory || callee.overwritesUserMemory
		if callee.isTail && callee.hasTailCallChain {
			e.hasTailCallChain, lends = true, lends && callee.symbol == f.symbol && !callee.passesOwn
		}
	}
	if f.isLibrary && f.typeArgs == nil && f.kind != lambda {
		e.overwritesUserMemory = false
	}
	e.ownsParams = f.kind == lambda || e.hasTailCallChain && (!lends || f.mayLoseBorrowsTo(e)) && slices.ContainsFunc(f.paramTypes(), (*types.Type).HasOwners)
	return e
}

// mayLoseBorrowsTo reports whether some effects could free what the function has borrowed.
func (f *function) mayLoseBorrowsTo(e effects) bool {
	return e.overwritesUserMemory || f.isLibrary && e.overwrites
}
