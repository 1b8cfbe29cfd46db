package scalar

import (
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// TailCalls finds the calls whose results the function returns at once, perhaps by way
// of blocks that only pass them on. A call to the function itself becomes a jump to
// its start; any other is followed by a return of its own and marked, if it is an
// [ir.TailCall]. Run it once control flow is unstructured. Conversion hides that a call with
// several results is in tail position, unless this has run before it too.
var TailCalls = passes.BodyPass("tail-calls", "let calls in tail position reuse the frame", (*tailCalls).run)

// TransientAttr names a unit attribute of a stack slot, which promises that no call in tail position
// needs what it holds, unless that call forbids the reuse of its frame.
const TransientAttr = "ksc.transient"

type tailCalls struct {
	exits []exit
	calls []*ir.Op
}

// exit is a terminator after which the function does nothing but return some values.
type exit struct {
	terminator *ir.Op
	returned   []*ir.Value
}

func (t *tailCalls) run(body *ir.Region) {
	function, ok := body.Op().Typed().(ir.Function)
	if !ok {
		return
	}
	returnDef := t.findCalls(body)
	if len(t.calls) == 0 || !isStackPrivate(body) {
		return
	}
	var b ir.Builder
	var start *ir.Block
	for _, op := range t.calls {
		call := op.Typed().(ir.Call)
		marked, canMark := call.(ir.TailCall)
		b.After(op)
		switch terminator := op.Next(); {
		case call.Callee() == body.Op().SymbolName() && !function.IsOpaque() && ir.HaveSameTypes(call.Arguments(), body.Entry().Args()):
			if start == nil {
				start = makeLoopHead(body, function.JumpDef())
			}
			b.Jump(function.JumpDef(), start, ir.ValuesOf(call.Arguments())...)
			eraseExit(terminator)
			op.Erase()
		default:
			b.Create(returnDef, nil, op.Results()...)
			if eraseExit(terminator); canMark {
				marked.MarkTail()
			}
		}
	}
}

// findCalls works back from the returns, and gives their declaration.
func (t *tailCalls) findCalls(body *ir.Region) (returnDef *ir.OpDef) {
	t.exits, t.calls = t.exits[:0], t.calls[:0]
	for block := range body.Blocks() {
		if last := block.Last(); last.Has(ir.Returns) {
			t.exits, returnDef = append(t.exits, exit{last, ir.ValuesOf(last.Operands())}), last.Def()
		}
	}
	for next := 0; next < len(t.exits); next++ {
		e := t.exits[next]
		if op := e.terminator.Prev(); op != nil {
			if _, ok := op.Typed().(ir.Call); ok && slices.Equal(op.Results(), e.returned) {
				t.calls = append(t.calls, op)
			}
			continue
		}
		block := e.terminator.Block()
		for edge := range block.Predecessors() {
			if !edge.Op().Has(ir.Jump) {
				continue
			}
			returned := slices.Clone(e.returned)
			for i, v := range returned {
				if v.Op() == nil && v.Block() == block {
					returned[i] = edge.Args()[v.Index()].Value()
				}
			}
			t.exits = append(t.exits, exit{edge.Op(), returned})
		}
	}
	return returnDef
}

// eraseExit erases a terminator, and the blocks on its way out that nothing else leads to.
func eraseExit(terminator *ir.Op) {
	for first := true; ; first = false {
		var next *ir.Block
		if terminator.Has(ir.Jump) {
			next = terminator.Successors()[0].Target()
		}
		if first {
			terminator.Erase()
		} else {
			terminator.Block().Erase()
		}
		if next == nil || next.HasPredecessors() {
			return
		}
		terminator = next.Last()
	}
}

// isStackPrivate reports whether the function's stack is of a fixed size and out of reach of its callees.
func isStackPrivate(body *ir.Region) bool {
	if ir.CopiesArguments(body.Op()) {
		return false
	}
	if !body.Arena().MayHoldTrait(ir.StackAllocates) {
		return true
	}
	// To look at each operand in turn is faster than to follow each slot's uses about the function.
	private := true
	body.Walk(func(op *ir.Op) {
		if op.Has(ir.StackAllocates) {
			_, ok := op.Typed().(ir.Slot)
			private = private && ok && op.Block() == body.Entry() && hasConstantOperands(op)
		}
		for i := range op.Operands() {
			if v := op.Operand(i); v.Op() != nil && v.Op().Has(ir.StackAllocates) && v.Op().DiscardableAttrs().Get(TransientAttr) == nil {
				private = private && onlyAccesses(op, v)
			}
		}
	})
	return private
}

// onlyAccesses reports whether op loads from an address or stores there, and lets no one else have it.
func onlyAccesses(op *ir.Op, address *ir.Value) bool {
	switch access := op.Typed().(type) {
	case ir.SlotLoad:
		return access.LoadedAddress() == address
	case ir.SlotStore:
		to, value := access.Stored()
		return to == address && value != address
	}
	return false
}

func hasConstantOperands(op *ir.Op) bool {
	return !slices.ContainsFunc(op.Operands(), func(use ir.Use) bool { return use.Value().Constant() == nil })
}

// makeLoopHead puts a new entry block, with what must happen only once, before the
// old one, which it returns.
func makeLoopHead(body *ir.Region, jumpDef *ir.OpDef) *ir.Block {
	head := body.Entry()
	entry := body.AddBlock(ir.TypesOf(head.Args())...)
	entry.MoveBefore(head)
	b := ir.NewBuilder(entry)
	b.Loc = body.Op().Loc()
	jump := b.Jump(jumpDef, head, entry.Args()...)
	for op := range head.Ops() {
		if op.Has(ir.ConstantLike) || op.Has(ir.StackAllocates) {
			op.MoveBefore(jump)
		}
	}
	return head
}
