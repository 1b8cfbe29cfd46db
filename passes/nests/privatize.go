package nests

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
	"github.com/ksc/ksc/passes/depend"
)

// privatize looks for a row of sums that the outer loops of a band use as scratch, and gives each of their iterations
// a row of its own, so that they become independent. The last of those rows is copied back.
func (s *shaper) privatize(b band) {
	inner, _ := surveyOf(b.leaf().Op)
	i := slices.IndexFunc(inner.accesses, func(a access) bool { return a.IsStore() && len(a.subscripts) == 1 })
	all, ok := surveyOf(b[0].Op)
	if i < 0 || !ok {
		return
	}
	row := inner.accesses[i].Array()
	uses := slices.DeleteFunc(slices.Clone(all.accesses), func(a access) bool { return a.Array() != row })
	setter, ok := ir.Is[scf.ForOp](uses[0].Parent())
	depth := slices.IndexFunc(b, func(loop scf.ForOp) bool { return ok && loop.Op == setter.Parent() })
	if depth < 0 || !uses[0].IsStore() || !isPlain(setter) {
		return
	}
	owners, changes := b[:depth+1], depend.ChangesIn(b[0].Op)
	// The first access sets all the elements that the others go to.
	staysInRow := func(a access) bool {
		loop, ok := loopCountedBy(a.Place()[1].Value())
		return ok && (loop == setter ||
			!a.IsWithin(setter.Op) && loop != owners.leaf() && loop.IsWithin(owners.leaf().Op) && isPlain(loop) && haveSameBounds(loop, setter))
	}
	if changes(row) || uses[0].Place()[1].Value() != setter.Counter() || slices.ContainsFunc(uses, func(a access) bool { return !staysInRow(a) }) ||
		!depend.IsOneToOne(row) || !allPairs(uses, all.accesses, func(x, y access) bool { return y.Array() == row || !s.mayMeet(x, y, changes) }) {
		return
	}
	if !slices.ContainsFunc(uses, func(a access) bool {
		columns, _ := loopCountedBy(a.Place()[1].Value())
		return isAffordable(append(slices.Clip(owners), columns), all.accesses)
	}) {
		return
	}
	rows := newArray(append(slices.Clip(owners), setter), uses[0].Element().Type())
	if rows == nil {
		return
	}
	var builder ir.Builder
	builder.After(b[0].Op)
	copyBack(&builder, rows, row, owners, setter)
	counters := lists.Map(owners, scf.ForOp.Counter)
	for _, a := range uses {
		indices := append(slices.Clip(counters), a.Place()[1].Value())
		if builder.Before(a.Op); a.IsStore() {
			memref.Store(&builder, a.Element(), rows, indices...)
		} else {
			a.Result().ReplaceUses(memref.Load(&builder, rows, indices...))
		}
		a.Erase()
	}
}

func loopCountedBy(v *ir.Value) (_ scf.ForOp, ok bool) {
	loop, ok := ir.Is[scf.ForOp](v.Block().Region().Op())
	return loop, ok && loop.Counter() == v
}

func copyBack(b *ir.Builder, rows, row *ir.Value, owners band, setter scf.ForOp) {
	ran := arith.IntConstant(b, ir.I1, 1)
	var last []*ir.Value
	for _, owner := range owners {
		ran, last = arith.AndI(b, ran, owner.Continues(b, owner.LowerBound())), append(last, plus(b, owner.UpperBound(), -1))
	}
	scf.IfThen(b, ran, func() {
		scf.ForEach(b, setter.LowerBound(), setter.UpperBound(), index(b, 1), func(column *ir.Value) {
			memref.Store(b, memref.Load(b, rows, append(last, column)...), row, column)
		})
	})
}
