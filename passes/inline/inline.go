package inline

import (
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// Inline returns the pass that replaces calls with the bodies that the library holds.
// Those have had their own calls inlined already, so one sweep is enough.
func (l *Library) Inline() *passes.Pass {
	pass := passes.BodyPass("inline", "replace calls of small functions with their bodies", l.inline)
	pass.ReadsCallees = true
	return pass
}

type inliner struct {
	cloner ir.Cloner
	calls  []*ir.Op
	// The last callee, which the next call often shares.
	callee string
	body   *ir.Region
}

func (l *Library) inline(in *inliner, body *ir.Region) {
	function, ok := body.Op().Typed().(ir.Function)
	if !ok {
		return
	}
	name, recursive := body.Op().SymbolName(), false
	in.callee, in.body = name, nil
	in.findCalls(body)
	// Backwards, because splitting a block takes time for each op after the split.
	for _, op := range slices.Backward(in.calls) {
		callee := op.Typed().(ir.Call).Callee()
		if callee != in.callee {
			in.callee, in.body = callee, l.borrow(callee, name)
		}
		if recursive = recursive || callee == name; in.body != nil {
			in.expand(op, in.body, function.JumpDef())
		}
	}
	if recursive && isInlinable(body) {
		in.unrollRecursion(body, function.JumpDef())
	}
}

func (in *inliner) findCalls(body *ir.Region) {
	in.calls = in.calls[:0]
	body.Walk(func(op *ir.Op) {
		if op.Has(ir.NoMemoryEffect) {
			return
		}
		if _, ok := op.Typed().(ir.Call); ok && op.Attr("no_inline") == nil {
			in.calls = append(in.calls, op)
		}
	})
}

// unrollRecursion inlines a small function into itself, a level at a time, which
// divides the number of calls that it makes. Tail calls become a loop later, and stay.
func (in *inliner) unrollRecursion(body *ir.Region, jumpDef *ir.OpDef) {
	step := measure(body, recursiveSize)
	if 2*step > recursiveSize {
		return
	}
	original := copyOf(&in.cloner, body)
	for size := step; ; {
		in.findCalls(body)
		in.calls = slices.DeleteFunc(in.calls, func(op *ir.Op) bool {
			return op.Typed().(ir.Call).Callee() != body.Op().SymbolName() || op.Next().Has(ir.Terminator)
		})
		if size += step * len(in.calls); len(in.calls) == 0 || size > recursiveSize {
			return
		}
		for _, op := range slices.Backward(in.calls) {
			in.expand(op, original, jumpDef)
		}
	}
}

// expand replaces a call with a copy of a body, if that can stand there.
func (in *inliner) expand(call *ir.Op, body *ir.Region, jumpDef *ir.OpDef) {
	args, entry := call.Typed().(ir.Call).Arguments(), body.Entry()
	if len(args) != len(entry.Args()) {
		return // The callee is variadic.
	}
	in.cloner.Reset()
	in.cloner.InlineAt(call.Loc())
	switch {
	case entry.Last().Has(ir.Returns):
		for i, parameter := range entry.Args() {
			in.cloner.Map(parameter, args[i].Value())
		}
		var b ir.Builder
		b.Before(call)
		in.cloner.Body(&b, entry)
		for i, result := range call.Results() {
			result.ReplaceUses(in.cloner.Lookup(entry.Last().Operand(i)))
		}
		call.Erase()
	case !call.Parent().Has(ir.SingleBlock):
		in.expandBlocks(call, body, jumpDef)
	}
}

func (in *inliner) expandBlocks(call *ir.Op, body *ir.Region, jumpDef *ir.OpDef) {
	rest := call.SplitAfter()
	for _, result := range call.Results() {
		result.ReplaceUses(rest.AddArg(result.Type()))
	}
	region := rest.Region()
	lastOwn := region.Last()
	in.cloner.Region(region, body)

	var b ir.Builder
	b.Before(call)
	b.Jump(jumpDef, lastOwn.Next(), ir.ValuesOf(call.Typed().(ir.Call).Arguments())...)
	call.Erase()
	for block := lastOwn.Next(); block != nil; {
		next := block.Next()
		block.MoveBefore(rest)
		if last := block.Last(); last.Has(ir.Returns) {
			b.Before(last)
			b.Jump(jumpDef, rest, ir.ValuesOf(last.Operands())...)
			last.Erase()
		}
		block = next
	}
}
