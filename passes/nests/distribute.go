package nests

import (
	"math/bits"
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
)

// parts is a set of the three nests into which one is split.
type parts uint8

const (
	earlier parts = 1 << iota
	chosen
	later
)

// needs says in which nests each op must be.
type needs map[*ir.Op]parts

// extract leaves in a loop only some of its stores and what they need. The rest go to copies in front of it and after it.
func (s *shaper) extract(top scf.ForOp, isChosen func(access) bool) bool {
	found, ok := surveyOf(top.Op)
	if !ok {
		return false
	}
	n, others := needs{}, earlier
	for _, a := range found.accesses {
		if a.IsStore() && isChosen(a) {
			n.add(a.Op, chosen, top.Op)
			others = later
		} else if a.IsStore() {
			n.add(a.Op, others, top.Op)
		}
	}
	if n[top.Op]&chosen == 0 || n.repeatsMuch(top) {
		return false
	}
	for i, x := range found.accesses {
		for j, y := range found.accesses {
			// Whether x is in some nest before the last that has y.
			if bits.TrailingZeros8(uint8(n[x.Op])) < bits.Len8(uint8(n[y.Op]))-1 && !s.staysAhead(x, y, i < j) {
				return false
			}
		}
	}
	var b ir.Builder
	if b.Before(top.Op); n[top.Op]&earlier != 0 {
		n.prune(s.copyLoop(&b, top).Op, top.Op, earlier)
	}
	if b.After(top.Op); n[top.Op]&later != 0 {
		n.prune(s.copyLoop(&b, top).Op, top.Op, later)
	}
	n.prune(top.Op, top.Op, chosen)
	return true
}

func (n needs) add(op *ir.Op, part parts, top *ir.Op) {
	if op == nil || n[op]&part != 0 || !op.IsWithin(top) {
		return
	}
	n[op] |= part
	n.add(op.Parent(), part, top)
	for i := range op.Operands() {
		n.add(op.Operand(i).Op(), part, top)
	}
	for _, r := range op.Regions() {
		if block := r.Entry(); block != nil {
			n.add(block.Last(), part, top)
		}
	}
}

// repeatsMuch reports whether the nests would share more than subscripts, loads and a little arithmetic.
func (n needs) repeatsMuch(top scf.ForOp) bool {
	const little = 4
	repeated := 0
	top.Body().Walk(func(op *ir.Op) {
		switch {
		case bits.OnesCount8(uint8(n[op])) < 2, len(op.Results()) == 0, op.Def() == memref.LoadDef, op.Has(ir.ConstantLike):
		case op.IsCostly(), len(op.Regions()) > 0:
			repeated += little + 1
		case op.Results()[0].Type() != ir.Index:
			repeated++
		}
	})
	return repeated > little
}

// prune erases from a copy of an op, or from the op itself, all that a part does not need.
func (n needs) prune(copied, original *ir.Op, part parts) {
	if n[original]&part == 0 {
		copied.Erase()
		return
	}
	for i, r := range original.Regions() {
		if r.Entry() == nil {
			continue
		}
		for x, y := copied.Regions()[i].Entry().Last(), r.Entry().Last(); x != nil; {
			nextX, nextY := x.Prev(), y.Prev()
			n.prune(x, y, part)
			x, y = nextX, nextY
		}
	}
}

// staysAhead reports whether x gets to each element that it shares with y before y does.
func (s *shaper) staysAhead(x, y access, isAbove bool) bool {
	var around []scf.ForOp
	for op := x.Op; op != x.top; {
		op = op.Parent()
		if loop, ok := ir.Is[scf.ForOp](op); ok && y.IsWithin(op) {
			around = append(around, loop)
		}
	}
	for _, loop := range slices.Backward(around) {
		if d := s.across(loop, x, y); d.IsEmpty() || d.Least != 0 {
			return d.IsEmpty() || d.Least > 0
		}
	}
	return isAbove
}

// readBack has the rest of a loop's body take each costly value that it stores from memory, so that the two can part.
func readBack(loop scf.ForOp) {
	var b ir.Builder
	for op := range bodyOf(loop).Ops() {
		store, ok := memref.AccessOf(op)
		if !ok || !store.IsStore() || store.Element().OnlyUse() != nil || store.Element().Op() == nil || !store.Element().Op().IsCostly() {
			continue
		}
		element := store.Element()
		for previous := op.Prev(); previous != nil && isInert(previous) && !op.UsesResultOf([]*ir.Op{previous}); previous = op.Prev() {
			op.MoveBefore(previous)
		}
		b.After(op)
		loaded := memref.Load(&b, store.Array(), ir.ValuesOf(store.Place()[1:])...)
		for _, use := range slices.Collect(element.Uses()) {
			if use.Op().Block() == op.Block() && comesBefore(op, use.Op()) {
				use.Set(loaded)
			}
		}
	}
}
