package depend

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
)

// least returns a lower bound of l that has none of the values that change, by putting their own bounds in their places.
func (l Linear) least(changes func(*ir.Value) bool) (_ Linear, ok bool) {
	for range deepest {
		if !l.Uses(changes) {
			return l, true
		}
		if l, ok = l.loosened(changes); !ok {
			break
		}
	}
	return l, false
}

// most is Least for an upper bound.
func (l Linear) most(changes func(*ir.Value) bool) (Linear, bool) {
	least, ok := l.Times(-1).least(changes)
	return least.Times(-1), ok
}

// isPositive reports whether the bounds of the loops around it show that l is above zero.
func (l Linear) isPositive() bool {
	least, ok := l.least(func(*ir.Value) bool { return true })
	return ok && least.Constant > 0
}

// WidestRange returns the most by which the upper bound of a loop can be above the lower.
func WidestRange(loop scf.ForOp) (_ int64, ok bool) {
	most, ok := LinearOf(loop.UpperBound()).Minus(LinearOf(loop.LowerBound())).most(func(*ir.Value) bool { return true })
	return max(most.Constant, 0), ok
}

// loosened replaces one term: the innermost that has a bound, since that bound may cancel some of the others.
func (l Linear) loosened(changes func(*ir.Value) bool) (_ Linear, ok bool) {
	chosen, chosenBound := -1, Linear{}
	for i, t := range l.Terms {
		if t.By != nil || !changes(t.Value) || chosen >= 0 && !isInner(t.Value, l.Terms[chosen].Value) {
			continue
		}
		if bound, ok := boundOf(t.Value, t.Factor < 0); ok {
			chosen, chosenBound = i, bound
		}
	}
	if chosen < 0 {
		return l, false
	}
	l = Linear{l.Constant, slices.Delete(slices.Clone(l.Terms), chosen, chosen+1)}.Plus(chosenBound.Times(l.Terms[chosen].Factor))
	return l, l.IsModest()
}

func isInner(v, than *ir.Value) bool {
	if v.Block() == than.Block() {
		return v.Op() != nil
	}
	return isInside(v.Block(), than.Block().Region().Op())
}

// boundOf returns the least that v can be, or the most.
func boundOf(v *ir.Value, isUpper bool) (_ Linear, ok bool) {
	op := v.Op()
	if op == nil {
		loop, ok := ir.Is[scf.ForOp](v.Block().Region().Op())
		switch {
		case !ok || v != loop.Counter() || loop.UnsignedCmp():
			return Linear{}, false
		case !isUpper:
			return LinearOf(loop.LowerBound()), true
		}
		return LinearOf(loop.UpperBound()).Minus(Linear{Constant: 1}), true
	}
	switch def := op.Def(); def {
	case arith.MinSIDef, arith.MaxSIDef: // As in the bounds of a tile, where the one that moves says more.
		bound := LinearOf(op.Operand(0))
		if other := LinearOf(op.Operand(1)); other.Uses(isCounter) && !bound.Uses(isCounter) {
			bound = other
		}
		return bound, isUpper == (def == arith.MinSIDef)
	case arith.RemUIDef, arith.AndIDef:
		limit := LinearOf(op.Operand(1))
		ok = limit.IsConstant() && limit.Constant > 0
		if !isUpper {
			return Linear{}, ok
		} else if def == arith.RemUIDef {
			limit.Constant--
		}
		return limit, ok
	}
	return Linear{}, false
}

func isCounter(v *ir.Value) bool {
	return v.Op() == nil && v.Index() == 0 && v.Block().Region().Op().Def() == scf.ForDef
}

// farthest bounds how many levels of nesting are climbed.
const farthest = 64

// isInside reports whether a block is in an op. If it is too deep to tell, it may be.
func isInside(block *ir.Block, op *ir.Op) bool {
	outer := block.Region().Op()
	for range farthest {
		if outer == op {
			return true
		} else if outer.Has(ir.Isolated) || outer.Block() == op.Block() {
			return false
		}
		outer = outer.Parent()
	}
	return true
}

// ChangesIn returns the test for whether a value may be defined inside a loop.
func ChangesIn(loop *ir.Op) func(*ir.Value) bool {
	return func(v *ir.Value) bool { return isInside(v.Block(), loop) }
}
