package inline

import (
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/scalar"
)

// Recursion returns the pass that inlines a small function into itself, which divides the number of calls that
// it makes, and how deep they go. It is for control flow that is made of branches, and must follow [Library.Inline].
// If it has done anything, it runs the passes that tidy up.
func (l *Library) Recursion(tidy ...*passes.Pass) *passes.Pass {
	return &passes.Pass{Name: "inline-recursion", Summary: "inline small recursive functions into themselves", New: func() passes.Runner {
		var in inliner
		toLoops, tidyUp := scalar.TailCalls.New(), passes.Sequence(tidy...)
		return func(op *ir.Op) error {
			body := op.Regions()[0]
			// With no branch it can never return, and should overflow the stack rather than fold into a loop.
			if !l.callsItself(op.SymbolName()) || body.HasOneBlock() || !isInlinable(body) || 2*measure(body, recursiveSize) > recursiveSize {
				return nil
			}
			// In a copy, a tail call would no longer be one.
			if err := toLoops(op); err != nil {
				return err
			}
			in.unrollRecursion(body, op.Typed().(ir.Function).JumpDef())
			return tidyUp(op)
		}
	}}
}

// callsItself is asked once for each function that has been through [Library.Inline].
func (l *Library) callsItself(name string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer delete(l.recursive, name)
	return l.recursive[name]
}

// mostLevels bounds the copies of a function that calls itself only once.
const mostLevels = 7

// unrollRecursion goes a level at a time.
func (in *inliner) unrollRecursion(body *ir.Region, jumpDef *ir.OpDef) {
	original, step := copyOf(&in.cloner, body), measure(body, recursiveSize)
	for size, level := step, 0; level < mostLevels; level++ {
		in.calls = slices.DeleteFunc(appendCalls(in.calls[:0], body, false), func(call site) bool { return call.callee != body.Op().SymbolName() })
		if size += step * len(in.calls); len(in.calls) == 0 || size > recursiveSize {
			return
		}
		for _, call := range slices.Backward(in.calls) {
			in.expand(call.op, original, jumpDef)
		}
	}
}
