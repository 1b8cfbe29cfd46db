package vectorize

import (
	"cmp"
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
)

// ops makes the ops of a block, other than its terminator.
func (e *emitter) ops(block *ir.Block) {
	for op := block.First(); op != block.Last(); op = op.Next() {
		e.b.Loc = op.Loc()
		if a, ok := memref.AccessOf(op); ok {
			e.access(e.accessOf(a))
		} else if choice, ok := ir.Is[scf.IfOp](op); ok {
			e.choice(choice)
		} else if loop, ok := ir.Is[scf.ForOp](op); ok {
			e.innerFor(loop)
		} else if loop, ok := ir.Is[scf.WhileOp](op); ok {
			e.innerWhile(loop)
		} else {
			e.compute(op)
		}
	}
}

// under makes some code for the lanes of a mask.
func (e *emitter) under(mask *ir.Value, build func()) {
	outer := e.mask
	e.mask = mask
	build()
	e.mask = outer
}

func (e *emitter) anyOf(mask *ir.Value) *ir.Value {
	return vector.Reduction(&e.b, vector.Or, mask, nil)
}

func (e *emitter) everyLane() *ir.Value { return e.splat(ir.IntegerAttrOf(ir.I1, 1)) }

// within returns the lanes of one mask that are in another, if there is one. The rest may be poison, which an and would pass on.
func (e *emitter) within(outer, mask *ir.Value) *ir.Value {
	if outer == nil {
		return mask
	}
	return arith.Select(&e.b, outer, mask, e.zeros(vector.TypeOf(mask)))
}

func (e *emitter) choice(op scf.IfOp) {
	b := &e.b
	results := slices.DeleteFunc(slices.Clone(op.Results()), func(v *ir.Value) bool { return !e.hasForm(v) })
	arm := func(r *ir.Region) func() []*ir.Value {
		return func() (forms []*ir.Value) {
			if r.Entry() != nil {
				e.ops(r.Entry())
			}
			for _, v := range results {
				forms = append(forms, e.formFor(v, r.Entry().Last().Operand(v.Index())))
			}
			return forms
		}
	}
	if e.branches(op) {
		e.defineAll(results, scf.IfElse(b, e.scalar(op.Condition()), arm(op.ThenRegion()), arm(op.ElseRegion())))
		return
	}
	var forms [2][]*ir.Value
	for i, r := range op.Regions() {
		e.under(e.maskOfArm(op, i), func() {
			if r.Entry() == nil || !e.isGuarded(r.Entry()) {
				forms[i] = arm(r)()
				return
			}
			forms[i] = scf.IfElse(b, e.anyOf(e.mask), arm(r), func() (unused []*ir.Value) {
				for _, v := range results {
					unused = append(unused, e.zeros(ir.VectorOf(laneType(v.Type(), e.factOf(v).width), e.lanes)))
				}
				return unused
			})
		})
	}
	for i, v := range results {
		condition := e.vector
		if e.factOf(v).shape == uniform {
			condition = e.scalar
		}
		e.define(v, arith.Select(b, condition(op.Condition()), forms[0][i], forms[1][i]))
	}
}

func (e *emitter) maskOfArm(op scf.IfOp, arm int) *ir.Value {
	if e.factOf(op.Condition()).shape == serial { // Then the arms have nothing that needs one.
		return e.mask
	}
	mask := e.vector(op.Condition())
	if arm == 1 {
		mask = arith.XOrI(&e.b, mask, e.everyLane())
	}
	return e.within(e.mask, mask)
}

func below(loop scf.ForOp) arith.IntPredicate {
	if loop.UnsignedCmp() {
		return arith.IntULT
	}
	return arith.IntSLT
}

// forLike makes a loop that compares its counter as another does.
func (e *emitter) forLike(loop scf.ForOp, lower, upper, step *ir.Value, state []*ir.Value, body func(*ir.Value, []*ir.Value) []*ir.Value) []*ir.Value {
	return scf.ForWith(&e.b, lower, upper, step, state, func(counter *ir.Value, state []*ir.Value) []*ir.Value {
		scf.ForOp{Op: counter.Block().Region().Op()}.SetUnsignedCmp(loop.UnsignedCmp())
		return body(counter, state)
	})
}

func (e *emitter) innerIteration(loop scf.ForOp, counter *ir.Value, state []*ir.Value) []*ir.Value {
	body := loop.Body().Entry()
	e.defineAll(body.Args(), append([]*ir.Value{counter}, state...))
	e.ops(body)
	return e.formsFor(body.Args()[1:], body.Last().Operands())
}

func (e *emitter) innerFor(loop scf.ForOp) {
	state := e.formsFor(loop.Body().Entry().Args()[1:], loop.InitArgs())
	if e.parts(loop.Op) {
		e.partingFor(loop, state)
		return
	}
	lower := e.scalar(loop.LowerBound())
	if length := e.blockLength(loop.Op, e.lanes); length > 1 {
		lower, state = e.inBlocks(loop, length, state)
	}
	e.defineAll(loop.Results(), e.forLike(loop, lower, e.scalar(loop.UpperBound()), e.scalar(loop.Step()), state,
		func(counter *ir.Value, state []*ir.Value) []*ir.Value { return e.innerIteration(loop, counter, state) }))
}

func (e *emitter) partingFor(loop scf.ForOp, state []*ir.Value) {
	b, body, counter := &e.b, loop.Body().Entry(), loop.Counter()
	step := e.formFor(counter, loop.Step())
	e.parting(loop.Op, append([]*ir.Value{e.formFor(counter, loop.LowerBound())}, state...), body.Args()[1:], body,
		func(state []*ir.Value) (outcome, []*ir.Value) {
			e.defineAll(body.Args(), state)
			return outcome{each: arith.CmpI(b, below(loop), e.vector(counter), e.vector(loop.UpperBound()))}, state
		},
		func(passed []*ir.Value) []*ir.Value {
			return append([]*ir.Value{arith.AddI(b, passed[0], step)}, e.innerIteration(loop, passed[0], passed[1:])...)
		})
}

func (e *emitter) innerWhile(loop scf.WhileOp) {
	before, after := loop.Before().Entry(), loop.After().Entry()
	condition, passed := before.Last().Operand(0), before.Last().Operands()[1:]
	test := func(state []*ir.Value) []*ir.Value {
		e.defineAll(before.Args(), state)
		e.ops(before)
		return e.formsFor(after.Args(), passed)
	}
	body := func(passed []*ir.Value) []*ir.Value {
		e.defineAll(after.Args(), passed)
		e.ops(after)
		return e.formsFor(before.Args(), after.Last().Operands())
	}
	state := e.formsFor(before.Args(), loop.Operands())
	if e.parts(loop.Op) {
		e.parting(loop.Op, state, ir.ValuesOf(passed), after, func(state []*ir.Value) (outcome, []*ir.Value) {
			passed := test(state)
			return e.outcomeOf(condition), passed
		}, body)
		return
	}
	e.defineAll(loop.Results(), scf.WhilePassing(&e.b, state, func(state []*ir.Value) (*ir.Value, []*ir.Value) {
		passed := test(state)
		return e.scalar(condition), passed
	}, body))
}

// An outcome lets a lane go on if it has its bit in a mask, and if a scalar, where there is one, is true.
type outcome struct{ each, all *ir.Value }

func (e *emitter) outcomeOf(condition *ir.Value) outcome {
	if both, ok := ir.DefinedBy[arith.AndIOp](condition); ok && e.holds(condition) {
		if x, y := both.LHS(), both.RHS(); e.factOf(x).shape == uniform {
			return outcome{e.vector(y), e.scalar(x)}
		} else if e.factOf(y).shape == uniform {
			return outcome{e.vector(x), e.scalar(y)}
		}
	}
	return outcome{each: e.vector(condition)}
}

// parting makes a loop that goes on until the last lane has left it. Those that have left go on computing, with nothing
// to show for it, so each result is put aside as it was in the lane's last test.
func (e *emitter) parting(loop *ir.Op, state, leaving []*ir.Value, block *ir.Block,
	test func([]*ir.Value) (outcome, []*ir.Value), body func([]*ir.Value) []*ir.Value) {
	b := &e.b
	results := slices.DeleteFunc(slices.Clone(loop.Results()), func(v *ir.Value) bool { return !v.IsUsed() })
	first := []*ir.Value{cmp.Or(e.mask, e.everyLane())}
	for _, v := range results {
		first = append(first, e.zeros(ir.VectorOf(laneType(v.Type(), widthOf(v.Type())), e.lanes)))
	}
	own := len(first)
	step := func(all []*ir.Value) []*ir.Value {
		e.under(all[0], func() { all = append(all[:own:own], body(all[own:])...) })
		return all
	}
	// If the body can run once more for nothing, it goes with the test, whose values it can then share.
	runsEarly := true
	for op := range block.Ops() {
		runsEarly = runsEarly && onlyComputes(op)
	}
	last := scf.WhilePassing(b, append(first, state...), func(all []*ir.Value) (*ir.Value, []*ir.Value) {
		active, went := all[0], outcome{}
		e.under(active, func() {
			var passed []*ir.Value
			went, passed = test(all[own:])
			for i, v := range results {
				all[1+i] = arith.Select(b, active, e.vector(leaving[v.Index()]), all[1+i])
			}
			all[0] = e.within(active, went.each)
			all = append(all[:own:own], passed...)
		})
		if runsEarly {
			all = step(all)
		}
		return vector.Both(b, went.all, e.anyOf(all[0])), all
	}, func(all []*ir.Value) []*ir.Value {
		if runsEarly {
			return all
		}
		return step(all)
	})
	e.defineAll(results, last[1:])
}
