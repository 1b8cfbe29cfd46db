package owners

import (
	"slices"

	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/depend"
)

// A loop that walks a list or a tree retains each block and releases the one before. If it releases nothing else, then without
// those nothing is freed while it runs. So they can wait: what it ends with is retained, and what it began with is released.

// A lender follows the retains that would be owed at each point of an iteration, if none were made and no release either.
type lender struct {
	stretch
	loop   *ir.Op
	counts []*ir.Op
	owed   [][]*ir.Value // For each way out.
}

// lend reports whether it has changed a loop.
func lend(loop *ir.Op) bool {
	first, last := loop.Regions()[0].Entry(), loop.Regions()[len(loop.Regions())-1].Entry()
	lanes, initial := first.Args(), ir.ValuesOf(loop.Operands())
	if counted, ok := ir.Is[scf.ForOp](loop); ok {
		lanes, initial = lanes[1:], ir.ValuesOf(counted.InitArgs())
	}
	var owed, lent []*ir.Value
	for i, lane := range lanes {
		if isReleased(lane) || first != last && isReleased(passedOn(lane, first, last)) {
			owed, lent = append(owed, lane), append(lent, initial[i])
		}
	}
	if len(owed) == 0 {
		return false
	}
	l := lender{loop: loop}
	now, ok := l.block(first, slices.Clone(owed))
	var atEnd []*ir.Value
	if first == last {
		atEnd = renamed(owed, lanes, loop.Results())
	} else if ok {
		passed := ir.ValuesOf(first.Last().Operands()[1:])
		atEnd = renamed(now, passed, loop.Results())
		if ok = !slices.ContainsFunc(atEnd, func(v *ir.Value) bool { return v.Op() != loop }); ok {
			now, ok = l.block(last, renamed(now, passed, last.Args()))
		}
	}
	for _, lane := range owed {
		ok = ok && settle(&now, last.Last().Operand(slices.Index(lanes, lane)))
	}
	if !ok || len(now) > 0 {
		return false
	}
	for _, op := range l.counts {
		op.Erase()
	}
	for i, block := range l.waysOut {
		exchange(block.First(), l.owed[i], lent)
	}
	exchange(loop.Next(), atEnd, lent)
	return true
}

func exchange(before *ir.Op, retained, released []*ir.Value) {
	b := ir.BuilderBefore(before)
	for _, v := range retained {
		kaleidoscope.Retain(b, v)
	}
	for _, v := range released {
		kaleidoscope.Release(b, v)
	}
}

// passedOn returns the argument of a while's body that stands for one of its test, or nil.
func passedOn(lane *ir.Value, test, body *ir.Block) *ir.Value {
	if i := slices.Index(ir.ValuesOf(test.Last().Operands()[1:]), lane); i >= 0 {
		return body.Args()[i]
	}
	return nil
}

// isReleased leaves aside the ways out.
func isReleased(v *ir.Value) bool {
	if v != nil && v.Type() == ir.Index {
		for use := range v.Uses() {
			if use.Op().Def() == kaleidoscope.ReleaseDef && !depend.EndsByExit(use.Op().Block()) {
				return true
			}
		}
	}
	return false
}

// renamed puts for each value that is in one list the one at the same place in another.
func renamed(values, from, to []*ir.Value) []*ir.Value {
	values = slices.Clone(values)
	for i, v := range values {
		if at := slices.Index(from, v); at >= 0 {
			values[i] = to[at]
		}
	}
	return values
}

// settle takes an owner off a list. It reports whether that was there, or is nil and so has no count.
func settle(owed *[]*ir.Value, owner *ir.Value) bool {
	if i := slices.Index(*owed, owner); i >= 0 {
		*owed = slices.Delete(*owed, i, i+1)
		return true
	}
	n, ok := owner.IntConstant()
	return ok && n.IsZero()
}

func (l *lender) block(block *ir.Block, owed []*ir.Value) (_ []*ir.Value, ok bool) {
	if block == nil {
		return owed, true
	}
	for op := block.First(); op != block.Last(); op = op.Next() {
		switch l.ops++; {
		case l.ops > mostOps:
			return nil, false
		case op.Def() == kaleidoscope.RetainDef:
			owed, l.counts, ok = append(owed, op.Operand(0)), append(l.counts, op), true
		case op.Def() == kaleidoscope.ReleaseDef:
			l.counts, ok = append(l.counts, op), settle(&owed, op.Operand(0))
		case op.Def() == scf.IfDef && !slices.ContainsFunc(op.Regions(), func(r *ir.Region) bool { return depend.EndsByExit(r.Entry()) }):
			owed, ok = l.branch(op, owed)
		default:
			ok = l.add(op, l.loop)
			for len(l.owed) < len(l.waysOut) {
				l.owed = append(l.owed, slices.Clone(owed))
			}
		}
		if !ok {
			return nil, false
		}
	}
	return owed, true
}

// branch is ok if both ways owe the same, by the names that things have afterwards.
func (l *lender) branch(op *ir.Op, owed []*ir.Value) (joined []*ir.Value, ok bool) {
	then, otherwise := op.Regions()[0].Entry(), op.Regions()[1].Entry()
	x, thenOK := l.block(then, slices.Clone(owed))
	y, otherwiseOK := l.block(otherwise, owed)
	if !thenOK || !otherwiseOK {
		return nil, false
	}
	for i, result := range op.Results() {
		restX, restY := slices.Clone(x), slices.Clone(y)
		if settle(&restX, then.Last().Operand(i)) && settle(&restY, otherwise.Last().Operand(i)) && len(restX)+len(restY) < len(x)+len(y) {
			x, y, joined = restX, restY, append(joined, result)
		}
	}
	for _, v := range x {
		if !settle(&y, v) {
			return nil, false
		}
	}
	return append(joined, x...), len(y) == 0
}
