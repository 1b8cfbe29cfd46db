package bufferize

import (
	"iter"
	"sort"

	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// claim is an op's wish to spoil a place.
type claim struct {
	op      *ir.Op
	operand int
	place   *place
	// isBlind says that the op does not need what is there.
	isBlind bool
	// isFirst says that the op's other operands in the same storage will be copied beforehand.
	isFirst bool
	// spared, if set, is an operand that will be copied beforehand.
	spared *ir.Use
}

func (c claim) use() *ir.Use { return &c.op.Operands()[c.operand] }

// mayWrite reports whether a claim can be granted.
func (a *analysis) mayWrite(c claim) bool { return a.isClaimable(c) && a.isUnopposed(c) }

// isClaimable reports whether only the tenants of a storage can stand against a claim.
//
// Only storage that is made inside the innermost loop is written. Were an op to need the elements of any other,
// the next run would need them too; and one that does not is as well off with a new buffer. So all the
// tenants that matter are of the present run, and no read that comes earlier in the order is still to happen.
func (a *analysis) isClaimable(c claim) bool {
	s := c.place.storage
	// It may have moved on the way here, which a blind claim has no read to rule out.
	mayBeGone := c.isBlind && (s.isMoved || s.born < a.blockStart)
	return s.isWritable && s.claimedBy != c.op && s.born >= a.loopStart() && !mayBeGone
}

// mayMove reports whether the storage of an operand is the function's to hand on, with nothing else left in it.
func (a *analysis) mayMove(op *ir.Op, operand int, isFirst bool) bool {
	s := a.placeOf(op.Operand(operand)).storage
	return s.origin == local && !s.hasBlanks && a.mayWrite(claim{op: op, operand: operand, place: &s.whole, isFirst: isFirst})
}

func (a *analysis) isUnopposed(c claim) bool {
	for range a.opponents(c) {
		return false
	}
	return true
}

// opponents yields each tenant with a read to come that the claim may spoil. It evicts those that have none at all.
func (a *analysis) opponents(c claim) iter.Seq[*tenant] {
	return func(yield func(*tenant) bool) {
		s, now := c.place.storage, a.start(c.op)
		a.looks = 0
		for i := len(s.tenants) - 1; i >= 0; i-- {
			if t, last := s.tenants[i], len(s.tenants)-1; t.last < now {
				s.tenants[i], s.tenants = s.tenants[last], s.tenants[:last]
			} else if a.looks++; (a.looks > maxLooks || !t.place.isApartFrom(c.place) && a.opposes(t, c)) && !yield(t) {
				return
			}
		}
	}
}

// opposes looks at the reads of t in the rest of each block around the claim, which leaves out the other arms of conditions.
func (a *analysis) opposes(t *tenant, c claim) bool {
	home := t.value.Block().Region()
	for from, block := a.start(c.op), c.op.Block(); from <= t.last || t.liveIn != nil; {
		first := sort.Search(len(t.reads), func(i int) bool { return t.reads[i].at >= from })
		for _, r := range t.reads[first:] {
			if r.at > a.end(block.Last()) {
				break
			}
			if a.looks++; a.looks > maxLooks || !a.survives(t, r, c) {
				return true
			}
		}
		if r := block.Region(); r == home || r == a.body {
			return leadsTo(block, t.liveIn)
		}
		holder := block.Region().Op()
		from, block = a.end(holder)+1, holder.Block()
	}
	return false
}

// survives reports whether a read gets what it needs in spite of a claim.
func (a *analysis) survives(t *tenant, r read, c claim) bool {
	if r.use == nil {
		return false
	}
	op := r.use.Op()
	if op == c.op {
		if _, isCopied := a.edits[r.use]; isCopied || c.isFirst || r.use == c.use() || r.use == c.spared {
			return true
		}
		pointwise, ok := op.Typed().(bufferization.Pointwise)
		return ok && t.place == c.place && pointwise.InStep(r.use.Index(), c.operand)
	}
	sliced, ok := op.Typed().(memref.Sliced)
	if !ok {
		return false
	}
	switch access := a.access(op, r.use.Index()); {
	case access&bufferization.Writes != 0: // It keeps only what is outside the slice.
		return c.place.isIn(a.parts.of(t.place, sliced))
	case access&bufferization.Views != 0:
		return c.place.isApartFrom(a.parts.of(t.place, sliced))
	}
	return false
}
