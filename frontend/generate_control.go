package frontend

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

type jumps struct {
	onReturn, onBreak, onContinue jumpTarget
	// end is the label of the scope that a return leaves in the end.
	end         *ir.Value
	landingPads int // How many scopes around this point are there to catch errors.
}

// A jumpTarget is the end of a scope. A jump there first runs the cleanups above the mark.
type jumpTarget struct {
	label *ir.Value
	mark  int
}

func (g *generator) jumpTo(w jumpTarget, values ...*ir.Value) {
	g.releaseAbove(w.mark)
	kaleidoscope.Exit(g.b, w.label, values...)
}

// withJumpTarget builds some code. If isNeeded, that can jump to its own end through w.
func (g *generator) withJumpTarget(w *jumpTarget, isNeeded bool, build func() []*ir.Value) []*ir.Value {
	if !isNeeded {
		return build()
	}
	op, outer := g.openScope(false), *w
	*w = jumpTarget{op.Label(), len(g.cleanups)}
	values := build()
	*w = outer
	return g.closeScope(op, values, ir.TypesOf(values), func(args []*ir.Value) []*ir.Value { return args })
}

// catching builds some code, and a handler for its errors.
func (g *generator) catching(build func() []*ir.Value, handle func(err *ir.Value) []*ir.Value) []*ir.Value {
	op := g.openScope(true)
	g.cleanups, g.landingPads = append(g.cleanups, cleanup{landingPad: op}), g.landingPads+1
	values := build()
	g.cleanups, g.landingPads = g.cleanups[:len(g.cleanups)-1], g.landingPads-1
	return g.closeScope(op, values, errorType, func(args []*ir.Value) []*ir.Value { return handle(args[0]) })
}

// withExits builds a function's body, inside the scopes by which it returns and fails, and gives the function's results.
func (g *generator) withExits(body func() *ir.Value) []*ir.Value {
	f := g.function
	returning := func() []*ir.Value {
		if !g.self.hasTailCallChain {
			return g.succeed(only(g.withJumpTarget(&g.onReturn, f.hasReturn, func() []*ir.Value { return ir.IfPresent(body()) })))
		}
		// A tail call leaves with its callee's error too.
		return g.withJumpTarget(&g.onReturn, f.hasReturn || f.isTyped || g.self.throws, func() []*ir.Value {
			g.end = g.onReturn.label
			return g.succeed(body())
		})
	}
	if !g.self.throws {
		return returning()
	}
	return g.catching(returning, func(err *ir.Value) []*ir.Value { return append(ir.IfPresent(g.zero(f.result.IR())), err) })
}

// succeed returns the function's results when its value, if any, is v.
func (g *generator) succeed(v *ir.Value) []*ir.Value {
	if g.self.throws {
		return append(ir.IfPresent(v), g.index(0))
	}
	return ir.IfPresent(v)
}

// raise adds this function to an error's call stack, and leaves with it.
func (g *generator) raise(loc ir.Loc, err *ir.Value) {
	if b := g.at(loc); !g.function.isHidden {
		where := kaleidoscope.Text(b, loc.Source().Name+"\x00"+g.function.description())
		err = g.trace.makeError(b, err, where, g.index(int64(loc.Line())<<32|int64(loc.Column())))
	}
	g.propagate(err)
}

func (f *function) description() string {
	switch f.kind {
	case expression, globalItem:
		return "the top level"
	case lambda:
		return "a function with no name"
	}
	return f.symbol.text
}

// guardWith builds code that ends by leaving, for the rare case that a condition is false.
func (g *generator) guardWith(holds *ir.Value, leave func()) {
	g.enter(kaleidoscope.Guard(g.b, holds).Failure().AddBlock())
	leave()
	kaleidoscope.Yield(g.b)
	g.leave()
}

// guard fails unless a condition holds, with the error that a function makes of some arguments. With no such function it does nothing.
func (g *generator) guard(loc ir.Loc, failure callee, holds func(b *ir.Builder) *ir.Value, args ...*ir.Value) {
	if failure != 0 {
		g.guardWith(holds(g.at(loc)), func() { g.raise(loc, g.target(failure).makeError(g.b, args...)) })
	}
}

// compared returns a condition for [generator.guard].
func compared(predicate arith.IntPredicate, x, y *ir.Value) func(*ir.Builder) *ir.Value {
	return func(b *ir.Builder) *ir.Value { return arith.CmpI(b, predicate, x, y) }
}

func (g *generator) jump(e *jumpExpr) *ir.Value {
	switch g.at(e.loc); e.keyword {
	case wordBreak:
		g.jumpTo(g.onBreak)
	case wordContinue:
		g.jumpTo(g.onContinue)
	case wordThrow:
		g.raise(e.loc, g.number(e.value))
	default:
		v := g.result(e.value, g.function.result)
		if g.at(e.loc); g.self.hasTailCallChain {
			g.jumpTo(g.onReturn, g.succeed(v)...)
		} else {
			g.jumpTo(g.onReturn, ir.IfPresent(v)...)
		}
	}
	return nil
}

func (g *generator) try(e *tryExpr) *ir.Value {
	g.at(e.loc)
	return only(g.catching(func() []*ir.Value { return ir.IfPresent(g.result(e.body, e.typ)) }, func(err *ir.Value) []*ir.Value {
		return ir.IfPresent(g.scoped(func() *ir.Value {
			caught := &e.bindings[0]
			g.bind(caught, value{Value: g.boxAt(caught.typ.IR(), err), isOwned: true})
			return g.result(e.handler, e.typ)
		}))
	}))
}

// boxAt returns the pointer to what a block holds.
func (g *generator) boxAt(t ir.Type, block *ir.Value) *ir.Value {
	return kaleidoscope.Pack(g.b, t, block, arith.AddI(g.b, block, g.index(kaleidoscope.BoxHeader)))
}

// truth builds a condition as an i1.
func (g *generator) truth(e expr) *ir.Value { return g.truthOf(g.number(e), locOf(e)) }

func (g *generator) truthOf(v *ir.Value, loc ir.Loc) *ir.Value {
	if v.Type() == ir.I1 {
		return v
	}
	return arith.CmpF(g.at(loc), arith.FloatONE, v, g.zero(ir.F64))
}

func typeList(t *types.Type) []ir.Type {
	switch t.IR() {
	case nil:
		return nil
	case ir.F64:
		return justDouble
	}
	return []ir.Type{t.IR()}
}

var justDouble = []ir.Type{ir.F64}

// throwIn returns the throw that an expression starts with, or nil.
func throwIn(e expr) *jumpExpr {
	switch e := e.(type) {
	case *jumpExpr:
		if e.keyword == wordThrow {
			return e
		}
	case *convertExpr:
		return throwIn(e.operand)
	case *blockExpr:
		if len(e.statements) > 0 {
			return throwIn(e.statements[0])
		}
	}
	return nil
}

func (g *generator) conditional(e *ifExpr) *ir.Value {
	condition := g.truth(e.condition)
	if throw := throwIn(e.then); throw != nil {
		g.guardWith(g.not(g.at(e.loc), condition), func() { g.jump(throw) })
		if e.otherwise == nil {
			return nil
		}
		return g.result(e.otherwise, e.typ)
	}
	op := scf.If(g.at(e.loc), typeList(e.typ), condition)
	if g.arm(op.ThenRegion(), e.then, e.typ); e.otherwise != nil {
		g.arm(op.ElseRegion(), e.otherwise, e.typ)
	}
	return op.Result()
}

func (g *generator) arm(region *ir.Region, e expr, t *types.Type) {
	g.enter(region.AddBlock())
	if v := g.result(e, t); v != nil {
		scf.Yield(g.at(locOf(e)), v)
	} else {
		scf.Yield(g.at(locOf(e)))
	}
	g.leave()
}

// breakable builds a loop. It is given what builds the body, which is not all that a break may leave.
func (g *generator) breakable(l *loop, build func(body func())) {
	var own jumpTarget
	g.at(l.loc)
	g.withJumpTarget(&own, l.hasBreak, func() []*ir.Value {
		build(func() {
			outer := g.onBreak
			g.onBreak = own
			g.withJumpTarget(&g.onContinue, l.hasContinue, func() []*ir.Value {
				g.discard(l.body)
				return nil
			})
			g.onBreak = outer
		})
		return nil
	})
}

// repeat builds a while loop.
func (g *generator) repeat(loc ir.Loc, condition expr, test func() *ir.Value, body func()) {
	defer g.leaveLoop(g.enterLoop())
	op := scf.While(g.at(loc), nil)
	g.enter(op.Before().AddBlock())
	holds := test()
	scf.Condition(g.at(locOf(condition)), holds)
	g.leave()
	g.enter(op.After().AddBlock())
	body()
	scf.Yield(g.at(loc))
	g.leave()
}

func (g *generator) whileLoop(e *whileExpr) *ir.Value {
	g.breakable(&e.loop, func(body func()) {
		g.repeat(e.loc, e.condition, func() *ir.Value { return g.truth(e.condition) }, body)
	})
	return nil
}

func (g *generator) classicLoop(e *forExpr) *ir.Value {
	counter := &e.bindings[0]
	increment := func(step *ir.Value) {
		b, l := g.at(e.loc), &g.locals[counter.slot]
		next := g.arithmetic('+', counter.typ, g.read(l.place), step)
		kaleidoscope.Assign(b, next, l.place)
		g.learn(l, next)
	}
	return g.scoped(func() *ir.Value {
		g.bind(counter, g.eval(counter.initial))
		g.breakable(&e.loop, func(body func()) {
			if !g.llvmLoops {
				g.repeat(e.loc, e.condition, func() *ir.Value { return g.truth(e.condition) }, func() {
					body()
					increment(g.number(e.step))
				})
				return
			}
			g.repeat(e.loc, e.condition, func() *ir.Value {
				body()
				step := g.number(e.step)
				condition := g.truth(e.condition)
				increment(step)
				return condition
			}, func() {})
		})
		return nil
	})
}

// countedLoop builds a loop over the indices from low to below high.
func (g *generator) countedLoop(loc ir.Loc, low, high *ir.Value, isUnsigned bool, body func(i *ir.Value)) {
	defer g.leaveLoop(g.enterLoop())
	op := scf.For(g.at(loc), nil, low, high, g.index(1))
	op.SetUnsignedCmp(isUnsigned)
	g.enter(op.Body().AddBlock(ir.Index))
	g.scoped(func() *ir.Value {
		body(g.b.Block().Args()[0])
		return nil
	})
	scf.Yield(g.at(loc))
	g.leave()
}

func (g *generator) rangeLoop(e *rangeExpr) *ir.Value {
	first, last := &e.bindings[0], &e.bindings[len(e.bindings)-1]
	if span, ok := e.over.(*spanExpr); ok {
		low := g.changeLanes(g.number(span.low), span.typ, types.Address)
		high := g.changeLanes(g.number(span.high), span.typ, types.Address)
		g.breakable(&e.loop, func(body func()) {
			g.countedLoop(e.loc, low, high, span.typ == types.U64, func(i *ir.Value) {
				g.bind(first, value{Value: g.changeLanes(i, types.Address, span.typ)})
				body()
			})
		})
		return nil
	}
	return g.scoped(func() *ir.Value {
		t, array := typeOf(e.over), g.asArray(g.borrow(e.over).Value)
		g.shareCleanupsBeyond(maxRepeatedTemporaries)
		g.breakable(&e.loop, func(body func()) {
			g.countedLoop(e.loc, g.index(0), g.size(array, 0), false, func(i *ir.Value) {
				if first != last {
					g.bind(first, value{Value: arith.IndexCast(g.b, ir.I64, i)})
				}
				if t.Count > 1 {
					g.bind(last, value{Value: g.slice(array, t, []*ir.Value{i}, nil)})
				} else {
					g.bind(last, value{Value: g.read(kaleidoscope.Element(g.b, t.Elem.IR(), array, i)), isFromMemory: true})
				}
				body()
			})
		})
		return nil
	})
}
