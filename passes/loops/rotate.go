package loops

import (
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// Rotate moves the test of a while loop to its end, so that each iteration takes one branch:
//
//	while test { body }   becomes   if test { do { body } while test }
var Rotate = passes.BodyPass("scf-rotate-while", "test loops at the end", (*rotator).run)

// largestTest is the most ops that are worth copying.
const largestTest = 24

type rotator struct {
	cloner ir.Cloner
	loops  []scf.WhileOp
}

func (r *rotator) run(body *ir.Region) {
	if !body.Arena().MayHoldOp(scf.WhileDef) {
		return
	}
	r.loops = r.loops[:0]
	body.Walk(func(op *ir.Op) {
		if loop, ok := ir.Is[scf.WhileOp](op); ok && isWorthRotating(loop) {
			r.loops = append(r.loops, loop)
		}
	})
	for _, loop := range r.loops {
		r.guard(loop)
		swapRegions(loop)
	}
}

func isWorthRotating(loop scf.WhileOp) bool {
	body := loop.After().Entry()
	return body.First() != body.Last() && spend(loop.Before(), largestTest) >= 0
}

// spend returns what is left of a budget after one for each op; loops exhaust it.
func spend(r *ir.Region, budget int) int {
	for block := range r.Blocks() {
		for op := range block.Ops() {
			if budget--; budget < 0 || op.Has(ir.Loop) {
				return -1
			}
			for _, inner := range op.Regions() {
				budget = spend(inner, budget)
			}
		}
	}
	return budget
}

// guard puts the loop under a copy of its test, and starts it with what that passes on.
func (r *rotator) guard(loop scf.WhileOp) {
	b := ir.BuilderBefore(loop.Op)
	test := loop.Before().Entry()
	r.cloner.Reset()
	for i, arg := range test.Args() {
		r.cloner.Map(arg, loop.Operand(i))
	}
	r.cloner.Body(loop.Op, test)
	tested := ir.ValuesOf(test.Last().Operands())
	for i, v := range tested {
		tested[i] = r.cloner.Lookup(v)
	}
	condition, passed := tested[0], tested[1:]

	guard := scf.If(b, ir.TypesOf(passed), condition)
	for i, result := range loop.Results() {
		result.ReplaceUses(guard.Results()[i])
	}
	b.AtEnd(guard.ThenRegion().AddBlock())
	loop.MoveBefore(scf.Yield(b, loop.Results()...).Op)
	b.AtEnd(guard.ElseRegion().AddBlock())
	scf.Yield(b, passed...)

	loop.TruncateOperands(0)
	loop.AddOperands(passed...)
}

// swapRegions makes the first region the body and then the test, and the second do nothing.
func swapRegions(loop scf.WhileOp) {
	test, body := loop.Before().Entry(), loop.After().Entry()
	yield := body.Last()
	test.MergeBefore(yield, ir.ValuesOf(yield.Operands())...)
	yield.Erase()
	body.MoveToEnd(loop.Before())

	b := ir.NewBuilder(loop.After().AddBlock(ir.TypesOf(body.Args())...))
	b.Loc = loop.Loc()
	scf.Yield(b, b.Block().Args()...)
}
