package frontend

import (
	"slices"

	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// An assignment evaluates the operands of its target, then its value, and only then follows the target's
// arrays and pointers. So nodes[i].left = grow() stores into the array that grow has left behind.

// withOperands builds the subscripts and calls in a target, and returns a copy that needs only to be looked up.
func (g *generator) withOperands(e expr) expr {
	switch e := e.(type) {
	case nil, *nameExpr, *numberExpr:
		return e
	case *fieldExpr:
		return &fieldExpr{e.node, g.withOperands(e.whole), e.name}
	case *unaryExpr:
		if copied := *e; e.operator == '*' {
			copied.operand = g.withOperands(e.operand)
			return &copied
		}
	case *indexExpr:
		copied := *e
		copied.whole, copied.subscripts = g.withOperands(e.whole), make([]expr, len(e.subscripts))
		for i, subscript := range e.subscripts {
			copied.subscripts[i] = g.evaluated(subscript)
		}
		return &copied
	}
	return g.evaluated(e)
}

func (g *generator) evaluated(e expr) expr {
	switch e := e.(type) {
	case nil, *numberExpr:
		return e
	case *spanExpr:
		return &spanExpr{e.node, g.evaluated(e.low), g.evaluated(e.high)}
	}
	return &valueExpr{*e.base(), g.borrow(e).Value}
}

func (g *generator) assignment(e *assignExpr) *ir.Value {
	t, mark, target := typeOf(e.target), len(g.cleanups), e.target
	if root, _ := rootOf(target); root == nil {
		target = g.withOperands(target)
	}
	lane := laneOf(target)
	if lane != nil {
		target = lane.whole
	}
	var place value
	followed := len(g.cleanups)
	if e.operator != 0 {
		place = g.place(target)
		current := place
		if current.Value = g.read(place.Value); lane != nil {
			current.Value = g.laneAt(current.Value, g.lane(lane), t)
		}
		g.current = current
	}
	v := g.own(e.value)
	if place.Value == nil || slices.ContainsFunc(g.cleanups[followed:], func(c cleanup) bool { return c.loan == nil || g.isInvalidated(c.loan) }) {
		place = g.placeFor(v, t, target)
	}
	var old *ir.Value
	if lane != nil {
		at := g.lane(lane)
		kaleidoscope.Assign(g.at(e.loc), vector.InsertAt(g.b, g.widenBools(v), g.read(place.Value), at), place.Value)
	} else {
		old = g.store(e, v, place.Value)
		if l := place.lender; l != nil && l.place == place.Value {
			g.learn(l, v)
		}
	}
	if e.typ == types.Void {
		v = nil
	} else {
		g.owned(value{Value: v}, t)
	}
	if g.unwind(mark, nil); old == nil {
		return v
	}
	if kaleidoscope.Release(g.b, old); place.isFromMemory {
		g.overwrites++
	} else {
		place.lender.assignments++
	}
	return v
}

// placeFor finds the place for an owned value, which is released if that fails.
func (g *generator) placeFor(v *ir.Value, t *types.Type, target expr) value {
	if !t.HasOwners() {
		return g.place(target)
	}
	kept := len(g.cleanups)
	g.keep(v)
	place := g.place(target)
	g.cleanups = slices.Delete(g.cleanups, kept, kept+1)
	return place
}

// store returns what the place held, if that is to be released.
func (g *generator) store(e *assignExpr, v, place *ir.Value) (old *ir.Value) {
	b := g.at(e.loc)
	if typeOf(e.target).HasOwners() && !e.isInitial {
		old = g.read(place)
	}
	if kaleidoscope.Assign(b, v, place); e.suspect != 0 {
		g.target(e.suspect).call(b, kaleidoscope.Get(b, g.pointerTo(place), kaleidoscope.Owner))
	}
	return old
}
