package frontend

import (
	"slices"

	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// This file does the reference counting: it places retains and releases so that counts are right on every path through a function.
//
// A value that is read from somewhere is only borrowed. If it is needed while other code runs, it is retained
// and later released; but if that code then proves to have overwritten nothing that it could depend on, both are erased.

// value is an expression's. If its type has owners, the rest says who keeps them alive.
type value struct {
	*ir.Value
	isOwned bool
	// A borrowed value lasts until its lender is assigned, or if it is from memory, until some reference there is overwritten.
	isFromMemory bool
	lender       *local
}

type owners struct {
	cleanups []cleanup
	// overwrites counts the places built so far at which a reference in memory may be replaced.
	overwrites int
}

// A cleanup is something to release, or else a landing pad: a scope that takes over errors.
type cleanup struct {
	value, variable *ir.Value
	loan            *loan
	landingPad      kaleidoscope.ScopeOp
	shared          *sharedCleanup
}

// A sharedCleanup is a scope that stands in for a jump target or a landing pad, so that many exits can share one copy of
// some releases. It runs the cleanups below it, and goes on to the real target.
type sharedCleanup struct {
	scope  kaleidoscope.ScopeOp
	target *jumpTarget // Nil for errors.
	outer  jumpTarget
	passed []ir.Type
}

// A loan is a retain that may prove needless.
type loan struct {
	value
	assignments, overwrites int // As they were at the start.
	ops                     []*ir.Op
}

func (g *generator) isInvalidated(l *loan) bool {
	return l.isFromMemory && (l.overwrites != g.overwrites || g.releasesOverwrite) || l.lender != nil && l.assignments != l.lender.assignments
}

// owned returns a value with a count of its own.
func (g *generator) owned(v value, t *types.Type) *ir.Value {
	if !v.isOwned && t.HasOwners() {
		kaleidoscope.Retain(g.b, v.Value)
	}
	return v.Value
}

func (g *generator) own(e expr) *ir.Value { return g.owned(g.eval(e), typeOf(e)) }

// keep makes it the job of the next unwinding to release an owned value.
func (g *generator) keep(v *ir.Value) { g.cleanups = append(g.cleanups, cleanup{value: v}) }

func (g *generator) keepVariable(place *ir.Value) {
	g.cleanups = append(g.cleanups, cleanup{variable: place})
}

// hold keeps a value alive until the next unwinding.
func (g *generator) hold(v value, t *types.Type) value {
	switch {
	case !t.HasOwners():
	case v.isOwned:
		g.keep(v.Value)
		v = value{Value: v.Value}
	case v.isFromMemory || v.lender != nil:
		l := &loan{value: v, overwrites: g.overwrites, ops: []*ir.Op{kaleidoscope.Retain(g.b, v.Value).Op}}
		if v.lender != nil {
			l.assignments = v.lender.assignments
		}
		g.cleanups = append(g.cleanups, cleanup{value: v.Value, loan: l})
	}
	return v
}

func (g *generator) borrow(e expr) value { return g.hold(g.eval(e), typeOf(e)) }

// ownAll pushes the values of some expressions on the stack of arguments. It is then up to the caller to consume them.
func (g *generator) ownAll(list []expr) {
	mark := len(g.cleanups)
	for _, e := range list {
		v := g.own(e)
		if g.arguments = append(g.arguments, v); typeOf(e).HasOwners() {
			g.keep(v)
		}
	}
	g.cleanups = g.cleanups[:mark]
}

// unwindKeeping unwinds to a mark, and returns a value that was borrowed from what is above that.
func (g *generator) unwindKeeping(mark int, v value, t *types.Type) value {
	if slices.ContainsFunc(g.cleanups[mark:], func(c cleanup) bool { return c.loan == nil || g.isInvalidated(c.loan) }) {
		v = value{Value: g.owned(v, t), isOwned: true}
	}
	g.unwind(mark, nil)
	return v
}

// unwind runs and removes the cleanups above a mark. It returns a value, which may be nil, as it is known afterwards.
func (g *generator) unwind(mark int, result *ir.Value) *ir.Value {
	for len(g.cleanups) > mark {
		c := g.cleanups[len(g.cleanups)-1]
		switch g.cleanups = g.cleanups[:len(g.cleanups)-1]; {
		case c.shared != nil:
			result = g.closeSharedCleanup(c.shared, result)
		case c.loan == nil || g.isInvalidated(c.loan):
			g.release(c)
		default:
			for _, op := range c.loan.ops {
				op.Erase()
			}
		}
	}
	return result
}

func (g *generator) release(c cleanup) {
	if c.variable != nil {
		c.value = g.read(c.variable)
	}
	if c.value == nil {
		return
	}
	if op := kaleidoscope.Release(g.b, c.value); c.loan != nil {
		c.loan.ops = append(c.loan.ops, op.Op)
	}
}

// releaseAbove runs the cleanups above a mark, on a path that leaves them behind.
func (g *generator) releaseAbove(mark int) {
	for _, c := range slices.Backward(g.cleanups[mark:]) {
		g.release(c)
	}
}

// innermostLandingPad returns the position of the cleanup that an error would go to, or -1.
func (g *generator) innermostLandingPad() int {
	i := len(g.cleanups) - 1
	for i >= 0 && g.cleanups[i].landingPad.Op == nil {
		i--
	}
	return i
}

// propagate passes an error to the innermost landing pad.
func (g *generator) propagate(err *ir.Value) {
	i := g.innermostLandingPad()
	g.releaseAbove(i + 1)
	kaleidoscope.Exit(g.b, g.cleanups[i].landingPad.Label(), err)
}

// openScope goes on in the body of a new scope.
func (g *generator) openScope(catches bool) kaleidoscope.ScopeOp {
	op := kaleidoscope.Scope(g.b, nil)
	op.SetCatches(catches)
	g.enter(op.Body().AddBlock(kaleidoscope.LabelType{}))
	return op
}

// closeScope ends the body with some values. It builds the handler, which gives others of their types, and returns the results.
func (g *generator) closeScope(op kaleidoscope.ScopeOp, values []*ir.Value, passed []ir.Type, handle func(args []*ir.Value) []*ir.Value) []*ir.Value {
	kaleidoscope.Yield(g.b, values...)
	g.leave()
	g.enter(op.Handler().AddBlock(passed...))
	kaleidoscope.Yield(g.b, handle(g.b.Block().Args())...)
	g.leave()
	for _, v := range values {
		op.AddResult(v.Type())
	}
	return op.Results()
}

var errorType = []ir.Type{ir.Index}

// maxRepeatedCleanups is how many cleanups each exit may have to repeat. Further ones are shared, or a function's size would be quadratic.
// maxRepeatedTemporaries is the same for temporaries, which are soon gone.
const maxRepeatedCleanups, maxRepeatedTemporaries = 6, 24

func (g *generator) hasManyCleanupsAbove(mark, limit int) bool {
	count := 0
	for _, c := range g.cleanups[mark:] {
		if c.shared == nil {
			count++
		}
	}
	return count >= limit
}

func (g *generator) shareCleanupsBeyond(limit int) {
	if len(g.cleanups) < limit {
		return
	}
	if g.landingPads > 0 && g.hasManyCleanupsAbove(g.innermostLandingPad()+1, limit) {
		scope := g.openScope(true)
		g.cleanups = append(g.cleanups, cleanup{landingPad: scope, shared: &sharedCleanup{scope: scope, passed: errorType}})
	}
	for _, w := range [...]*jumpTarget{&g.onReturn, &g.onBreak, &g.onContinue} {
		if w.label == nil || !g.hasManyCleanupsAbove(w.mark, limit) {
			continue
		}
		l := &sharedCleanup{scope: g.openScope(false), target: w, outer: *w}
		if w == &g.onReturn && g.self.hasTailCallChain {
			l.passed = g.self.results()
		} else if w == &g.onReturn {
			l.passed = typeList(g.function.result)
		}
		g.cleanups = append(g.cleanups, cleanup{shared: l})
		*w = jumpTarget{l.scope.Label(), len(g.cleanups)}
	}
}

func (g *generator) closeSharedCleanup(l *sharedCleanup, result *ir.Value) *ir.Value {
	return only(g.closeScope(l.scope, ir.IfPresent(result), l.passed, func(args []*ir.Value) []*ir.Value {
		if l.target == nil {
			g.propagate(args[0])
		} else {
			*l.target = l.outer
			g.jumpTo(l.outer, args...)
		}
		if result == nil {
			return nil
		}
		return []*ir.Value{g.zero(result.Type())}
	}))
}

func only(values []*ir.Value) *ir.Value {
	if len(values) == 0 {
		return nil
	}
	return values[0]
}
