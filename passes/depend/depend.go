// Package depend is dependence analysis: it finds out whether the iterations of a loop depend on one another through memory.
//
// Start at [AnalyzeLoop], which judges a whole loop. It writes each subscript as a [Linear] form, and [Distance] bounds how many
// iterations lie between two accesses to one element. Where two arrays may overlap, [AreApart] builds a test for run time.
//
// It assumes that each subscript is within its dimension, and did not overflow on the way there.
package depend

import (
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
)

// A Verdict says whether the iterations of a loop may run in any order, as far as memory goes.
type Verdict struct {
	// Obstacle is an op that forbids it, or nil. Reason then completes the sentence "The loop ...".
	Obstacle *ir.Op
	Reason   string
	// Apart lists the arrays that must not overlap, which only [AreApart] can tell.
	Apart []Pair
	// Accesses lists the loads and stores, other than those of arrays that an iteration makes for itself.
	Accesses []memref.Access
}

// These bound the work for one loop.
const mostOps, mostAccesses, mostPairs = 1000, 64, 24

// AnalyzeLoop judges a loop. The values that it carries are not its concern.
func AnalyzeLoop(loop scf.ForOp) (v Verdict) {
	s := survey{Verdict: &v}
	if !s.addRegions(loop.Op) {
		return v
	}
	for i, store := range v.Accesses {
		for j, other := range v.Accesses {
			pair := Pair{store.Array(), other.Array()}
			switch {
			case !store.IsStore() || other.IsStore() && j > i || !MayConflict(loop, store, other):
			case !pair.IsTestable(loop.Op):
				s.stop(store.Op, "writes elements that another iteration may use")
				return v
			case !slices.ContainsFunc(v.Apart, pair.Equal):
				v.Apart = append(v.Apart, pair)
			}
		}
	}
	if len(v.Apart) > mostPairs {
		s.stop(loop.Op, "has too many arrays that may overlap")
	}
	return v
}

type survey struct {
	*Verdict
	allocations []*ir.Op
	ops         int
}

func (s *survey) stop(op *ir.Op, reason string) bool {
	s.Obstacle, s.Reason = op, reason
	return false
}

func (s *survey) addRegions(op *ir.Op) bool {
	for _, r := range op.Regions() {
		for block := r.Entry(); block != nil; block = block.Next() {
			for inner := block.First(); inner != nil; inner = inner.Next() {
				if !s.add(inner) {
					return false
				}
			}
		}
	}
	return true
}

func (s *survey) add(op *ir.Op) bool {
	access, isAccess := memref.AccessOf(op)
	switch s.ops++; {
	case s.ops > mostOps, len(s.Accesses) > mostAccesses:
		return s.stop(op, "is too long")
	case isAccess:
		if !s.isPrivate(access.Array()) {
			s.Accesses = append(s.Accesses, access)
		}
	case op.Def() == memref.DeallocDef && s.isPrivate(op.Operand(0)):
	case op.Has(ir.Terminator) && len(op.Successors()) == 0 && len(op.Regions()) == 0:
	case op.Has(ir.RecursiveEffects), op.Def() == scf.WhileDef:
		return s.addRegions(op)
	case op.Has(ir.OnlyAllocates):
		s.allocations = append(s.allocations, op)
	case !op.IsMemoryEffectFree():
		return s.stop(op, "has "+op.Name())
	}
	return true
}

// isPrivate reports whether an array is one that the iteration has made.
func (s *survey) isPrivate(array *ir.Value) bool {
	return slices.Contains(s.allocations, memref.ViewRoot(array).Op())
}

// MayConflict reports whether two accesses in a loop may go to one element in different iterations of it.
func MayConflict(loop scf.ForOp, x, y memref.Access) bool {
	changes := ChangesIn(loop.Op)
	if x.Array() != y.Array() {
		return MayAlias(x.Array(), y.Array(), changes)
	}
	if changes(x.Array()) || !IsOneToOne(x.Array()) {
		return true
	}
	for i := 1; i < len(x.Place()); i++ {
		s, t := LinearOf(x.Place()[i].Value()), LinearOf(y.Place()[i].Value())
		if isBelow(s, t, Linear{}, changes) || isBelow(t, s, Linear{}, changes) || keepPace(loop, s, t, changes) {
			return false
		}
	}
	return true
}

// isBelow reports whether s < t + margin, even if each is from an iteration of its own.
func isBelow(s, t, margin Linear, changes func(*ir.Value) bool) bool {
	most, hasMost := s.most(changes)
	least, hasLeast := t.least(changes)
	return hasMost && hasLeast && least.Plus(margin).Minus(most).isPositive()
}

// keepPace reports whether two subscripts move together with the counter, in such a way that no iteration reaches the ground of another.
func keepPace(loop scf.ForOp, s, t Linear, changes func(*ir.Value) bool) bool {
	slope, sRest := s.Split(loop.Counter())
	tSlope, tRest := t.Split(loop.Counter())
	if gap := slope.Minus(tSlope); !gap.IsConstant() || gap.Constant != 0 || slope.Uses(changes) {
		return false
	}
	step := int64(1) // At the least.
	if l := LinearOf(loop.Step()); l.IsConstant() && l.Constant > 0 {
		step = l.Constant
	}
	if gap := sRest.Minus(tRest); slope.IsConstant() && slope.Constant != 0 && gap.IsConstant() && !sRest.Uses(changes) {
		return gap.Constant == 0 || gap.Constant%(slope.Constant*step) != 0
	}
	// The bounds of an inner loop may move with the counter too, as those of a tile do.
	isDeeper := func(v *ir.Value) bool { return v != loop.Counter() && changes(v) }
	var ends [4]Linear
	for i, end := range []func(func(*ir.Value) bool) (Linear, bool){s.least, s.most, t.least, t.most} {
		bound, ok := end(isDeeper)
		pace, rest := bound.Split(loop.Counter())
		if gap := pace.Minus(slope); i > 0 && (!gap.IsConstant() || gap.Constant != 0) || !ok || pace.Uses(changes) {
			return false
		}
		slope, ends[i] = pace, rest
	}
	if slope = slope.Times(step); slope.IsConstant() && slope.Constant < 0 {
		slope = slope.Times(-1)
	}
	return ends[0].Plus(slope).Minus(ends[3]).isPositive() && ends[2].Plus(slope).Minus(ends[1]).isPositive()
}

// IsOneToOne reports whether different subscripts of an array are sure to mean different elements.
func IsOneToOne(array *ir.Value) bool {
	for range deepest {
		t, ok := array.Type().(ir.MemRefType)
		if _, isWindow := ir.Implementer[memref.Window](array.Op()); isWindow || ok && (t.Layout == nil || areNested(t)) {
			return true
		}
		switch op := array.Op(); {
		case op == nil:
			return false
		case op.Def() == memref.SubViewDef && !slices.ContainsFunc(memref.SliceOf(op).Strides, mayBeZero),
			op.Def() == memref.CastDef, op.Def() == memref.TransposeDef, op.Def() == memref.ExpandShapeDef, op.Def() == memref.CollapseShapeDef:
			array = op.Operand(0)
		case op.Def() == memref.DistinctObjectsDef:
			array = op.Operand(array.Index())
		default:
			return false
		}
	}
	return false
}

func mayBeZero(e memref.Extent) bool { return e.Static == 0 || e.Static == ir.Dynamic }

// areNested reports whether each stride is known to step over all the dimensions after it.
func areNested(t ir.MemRefType) bool {
	strides, _, ok := t.StridesAndOffset()
	span := int64(1)
	for i, stride := range slices.Backward(strides) {
		size := t.Shape.Items()[i]
		if stride == ir.Dynamic || stride < span || stride > largest || i > 0 && (size == ir.Dynamic || size > largest) {
			return false
		}
		span = stride * size
	}
	return ok
}
