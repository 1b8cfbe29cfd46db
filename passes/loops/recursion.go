package loops

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
	"github.com/ksc/ksc/passes"
)

// FromRecursion turns a function that makes a few tests for its end, and otherwise finishes by calling
// itself, into a while loop. It can then be inlined, and the passes for structured loops serve it.
var FromRecursion = passes.BodyPass("recursion-to-loops", "turn tail recursion into scf.while", (*tailRecursion).run)

// These bound the conditions around a call, and the ops of the tests.
const deepestCall, longestTests = 8, 48

type tailRecursion struct {
	cloner ir.Cloner
	name   string
	calls  []*ir.Op
}

// A baseCase is an if of which one arm leads on to the calls, and the other ends the recursion.
type baseCase struct {
	scf.IfOp
	onward int
}

func (t baseCase) arm(i int) *ir.Block { return t.Regions()[i].Entry() }

// tailOp returns the op whose results a block passes on, with nothing in between, or nil.
func tailOp(block *ir.Block) *ir.Op {
	op := block.Last().Prev()
	if op == nil || !ir.UsesExactly(block.Last().Operands(), op.Results()) {
		return nil
	}
	return op
}

func (u *tailRecursion) isRecursion(op *ir.Op) bool {
	if op.Has(ir.NoMemoryEffect) {
		return false
	}
	call, ok := op.Typed().(ir.Call)
	return ok && call.Callee() == u.name
}

// follow notes the calls that a block may end with, and returns the way to the part that always does.
func (u *tailRecursion) follow(block *ir.Block, depth int) (way []baseCase, recurses bool) {
	if block == nil || depth == 0 || tailOp(block) == nil {
		return nil, false
	}
	op := tailOp(block)
	choice, ok := ir.Is[scf.IfOp](op)
	if !ok {
		if recurses = u.isRecursion(op); recurses {
			u.calls = append(u.calls, op)
		}
		return nil, recurses
	}
	before := len(u.calls)
	yes, yesRecurses := u.follow(choice.ThenRegion().Entry(), depth-1)
	no, noRecurses := u.follow(choice.ElseRegion().Entry(), depth-1)
	switch {
	case yesRecurses && !noRecurses:
		return append(yes, baseCase{choice, 0}), true
	case noRecurses && !yesRecurses:
		return append(no, baseCase{choice, 1}), true
	case yesRecurses && len(yes)+len(no) == 0:
		return nil, true
	}
	u.calls = u.calls[:before]
	return nil, false
}

func (u *tailRecursion) run(body *ir.Region) {
	function, ok := body.Op().Typed().(ir.Function)
	if !ok || !body.HasOneBlock() || !body.Entry().Last().Has(ir.Returns) || function.IsOpaque() {
		return
	}
	u.name, u.calls = body.Op().SymbolName(), u.calls[:0]
	way, _ := u.follow(body.Entry(), deepestCall)
	if slices.Reverse(way); len(way) > 0 && u.canUnwind(body, way) {
		u.unwind(body, way)
	}
}

func (u *tailRecursion) canUnwind(body *ir.Region, way []baseCase) bool {
	tests, ok := 0, true
	for i, t := range way {
		for op := t.Prev(); op != nil; op = op.Prev() {
			tests += len(op.Results())
			ok = ok && (i == 0 || op.CanSpeculate() && len(op.Regions()) == 0)
		}
	}
	body.Walk(func(op *ir.Op) {
		isUnranked := slices.ContainsFunc(op.Results(), func(v *ir.Value) bool { return ir.IsA[ir.UnrankedMemRefType](v.Type()) })
		ok = ok && !op.Has(ir.StackAllocates) && !op.Has(ir.NoDuplicate) && !op.Has(ir.NeedsAffineScope) && !isUnranked && (!u.isRecursion(op) || slices.Contains(u.calls, op))
	})
	return ok && tests <= longestTests && ir.HaveSameTypes(u.calls[0].Typed().(ir.Call).Arguments(), body.Entry().Args())
}

func (u *tailRecursion) unwind(body *ir.Region, way []baseCase) {
	test, innermost := body.Entry(), way[len(way)-1]
	entry := body.AddBlock(ir.TypesOf(test.Args())...)
	b := ir.NewBuilder(entry)
	b.Loc = way[0].Loc()
	changing := u.keepChanging(test, entry)
	loop := scf.While(b, nil, lists.Pick(entry.Args(), changing)...)

	more := gatherTests(way)
	rest := more.Op().SplitAfter()
	test.MoveToEnd(loop.Before())
	entry.MoveToEnd(body)
	passed := slices.Clone(test.Args())
	for op := range test.Ops() {
		if op.Has(ir.ConstantLike) {
			op.MoveBefore(loop.Op)
		} else {
			passed = append(passed, op.Results()...)
		}
	}
	b.Within(test, func() { scf.Condition(b, more, passed...) })

	step := innermost.arm(innermost.onward)
	yieldArguments(step, changing)
	b.Within(loop.After().AddBlock(ir.TypesOf(passed)...), func() { u.repeat(b, step, passed, b.Block().Args()) })

	// The tests that were passed on say which way the recursion has ended.
	if end := innermost.arm(1 - innermost.onward); end != nil {
		yield := end.Last()
		end.MergeBefore(innermost.Op)
		for i, v := range innermost.Results() {
			v.ReplaceUses(yield.Operand(i))
		}
		yield.Erase()
	}
	innermost.Erase()
	for _, v := range passed {
		loop.AddResult(v.Type())
	}
	u.repeat(b, rest, passed, loop.Results())
	rest.Erase()
}

// keepChanging takes the parameters that every call passes on as they are from the new entry. It returns the positions of the others.
func (u *tailRecursion) keepChanging(test, entry *ir.Block) (changing []int) {
	var same []int
	for i, parameter := range test.Args() {
		if slices.ContainsFunc(u.calls, func(call *ir.Op) bool { return call.Typed().(ir.Call).Arguments()[i].Value() != parameter }) {
			changing = append(changing, i)
		} else {
			same = append(same, i)
			parameter.ReplaceUses(entry.Args()[i])
		}
	}
	test.RemoveArgs(same...)
	return changing
}

// gatherTests brings all the tests in front of the first if, and returns whether they all lead onward.
func gatherTests(way []baseCase) *ir.Value {
	b := ir.BuilderBefore(way[0].Op)
	no, yes := arith.IntConstant(b, ir.I1, 0), arith.IntConstant(b, ir.I1, 1)
	more := yes
	for i, t := range way {
		for i > 0 && t.Prev() != nil {
			t.Block().First().MoveBefore(way[0].Op)
		}
		onward := t.Condition()
		if t.onward == 1 {
			onward = arith.XOrI(b, onward, yes)
		}
		more = arith.Select(b, more, onward, no)
	}
	return more
}

// yieldArguments makes a block that always ends with a call yield some of its arguments instead.
func yieldArguments(block *ir.Block, positions []int) {
	op, yield := tailOp(block), block.Last()
	b := ir.BuilderBefore(yield)
	next := scf.Yield(b)
	yield.Erase()
	if call, ok := op.Typed().(ir.Call); ok {
		next.AddOperands(lists.Pick(ir.ValuesOf(call.Arguments()), positions)...)
		op.Erase()
		return
	}
	for len(op.Results()) > 0 {
		op.RemoveResults(len(op.Results()) - 1)
	}
	for _, arm := range op.Regions() {
		yieldArguments(arm.Entry(), positions)
	}
	for _, use := range op.Regions()[0].Entry().Last().Operands() {
		next.AddOperands(op.AddResult(use.Value().Type()))
	}
}

// repeat copies a block, with its terminator, on other values.
func (u *tailRecursion) repeat(b *ir.Builder, block *ir.Block, from, to []*ir.Value) {
	u.cloner.Reset()
	for i, v := range from {
		u.cloner.Map(v, to[i])
	}
	b.Loc = block.Last().Loc()
	last := b.Create(block.Last().Def(), nil)
	u.cloner.Body(last, block)
	for _, use := range block.Last().Operands() {
		last.AddOperands(u.cloner.Lookup(use.Value()))
	}
}
