package inline

import (
	"slices"

	"github.com/ksc/ksc/dialects/cf"
	"github.com/ksc/ksc/dialects/scf"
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

// InlineResolved returns the pass that inlines the calls that were indirect at [Library.Inline], of functions whose address the caller takes.
func (l *Library) InlineResolved() *passes.Pass {
	return passes.BodyPass("inline-resolved-calls", "inline the indirect calls that have become direct", func(in *inliner, body *ir.Region) {
		name := body.Op().SymbolName()
		held := l.takeHeld(name)
		if len(held) == 0 {
			return
		}
		in.calls = appendCalls(in.calls[:0], body, false)
		growth := 0
		for _, call := range slices.Backward(in.calls) {
			if found := held[call.callee]; growth+found.size <= soleCallerGrowth && found.fits(call.op, body.Op()) {
				growth += found.size
				in.expand(call.op, found.body, body.Op().Typed().(ir.Function).JumpDef())
			}
		}
	})
}

type inliner struct {
	cloner ir.Cloner
	calls  []site
}

// A site is a call. Its callee is "" if it is indirect.
type site struct {
	op     *ir.Op
	callee string
	inLoop bool
}

func (l *Library) inline(in *inliner, body *ir.Region) {
	function, ok := body.Op().Typed().(ir.Function)
	if !ok {
		return
	}
	name, recursive, growth := body.Op().SymbolName(), false, 0
	callee, found := name, template{} // The next call often has the same.
	var h history
	isIndirect := false
	// A private function is likely to be called in a loop, and blocks to form one.
	mayRepeat := body.Op().IsPrivate() || !body.HasOneBlock()
	in.calls = appendCalls(in.calls[:0], body, false)
	// Backwards, because splitting a block takes time for each op after the split.
	for _, call := range slices.Backward(in.calls) {
		if call.callee != callee {
			callee, found = call.callee, l.borrow(call.callee, name)
		}
		recursive, isIndirect = recursive || callee == name, isIndirect || callee == "" || found.isIndirect
		if found.size > l.smallSize() {
			if !call.inLoop && !mayRepeat || growth+found.size > soleCallerGrowth {
				continue
			}
			growth += found.size
		}
		if found.fits(call.op, body.Op()) {
			in.expand(call.op, found.body, function.JumpDef())
			h = history{h.calls + found.history.calls + 1, max(h.depth, found.history.depth+1)}
		}
	}
	if isIndirect {
		l.hold(name, in.calls)
	}
	l.finish(name, h, recursive)
}

// appendCalls lists the calls in a region that may be inlined.
func appendCalls(calls []site, r *ir.Region, inLoop bool) []site {
	for block := range r.Blocks() {
		for op := range block.Ops() {
			if op.Has(ir.NoMemoryEffect) || op.Has(ir.Isolated) {
				continue
			}
			if call, ok := op.Typed().(ir.Call); ok && op.Attr("no_inline") == nil {
				calls = append(calls, site{op, call.Callee(), inLoop})
			}
			for _, inner := range op.Regions() {
				if !isRare(inner) {
					calls = appendCalls(calls, inner, inLoop || op.Has(ir.Loop))
				}
			}
		}
	}
	return calls
}

// A Brancher is an op that knows which of its regions hardly ever run. Calls there stay calls, and their code counts for little.
type Brancher interface {
	IsRare(r *ir.Region) bool
}

func isRare(r *ir.Region) bool {
	brancher, ok := r.Op().Typed().(Brancher)
	return ok && brancher.IsRare(r)
}

// expand replaces a call with a copy of a body, if that can stand there.
func (in *inliner) expand(call *ir.Op, body *ir.Region, jumpDef *ir.OpDef) {
	args, entry := call.Typed().(ir.Call).Arguments(), body.Entry()
	in.cloner.Reset()
	in.cloner.InlineAt(call.Loc())
	switch {
	case entry.Last().Has(ir.Returns):
		for i, parameter := range entry.Args() {
			in.cloner.Map(parameter, args[i].Value())
		}
		in.cloner.Body(call, entry)
		for i, result := range call.Results() {
			result.ReplaceUses(in.cloner.Lookup(entry.Last().Operand(i)))
		}
		call.Erase()
	case !call.Parent().Has(ir.SingleBlock):
		in.expandBlocks(call, body, jumpDef)
	case call.Parent().Def().Dialect() == scf.Dialect && jumpDef.Dialect() == cf.Dialect:
		b := ir.BuilderBefore(call)
		holder := scf.ExecuteRegion(b, ir.TypesOf(call.Results()))
		for i, result := range call.Results() {
			result.ReplaceUses(holder.Results()[i])
		}
		b.AtEnd(holder.Body().AddBlock())
		call.MoveBefore(scf.Yield(b, call.Results()...).Op)
		in.expandBlocks(call, body, jumpDef)
	}
}

// expandBlocks is expand for a body of several blocks. It splits the call's block, and turns each return into a jump.
func (in *inliner) expandBlocks(call *ir.Op, body *ir.Region, jumpDef *ir.OpDef) {
	rest := call.SplitAfter()
	for _, result := range call.Results() {
		result.ReplaceUses(rest.AddArg(result.Type()))
	}
	region := rest.Region()
	lastOwn := region.Last()
	in.cloner.Region(region, body)

	b := ir.BuilderBefore(call)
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
