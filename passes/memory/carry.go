package memory

import (
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
)

// carryElements reads once, in front of a loop, each element that every iteration reads at the same place.
// If the loop also writes it, it becomes a value that the loop carries.
func (f *forwarder) carryElements(op *ir.Op) {
	loop, ok := ir.Is[scf.ForOp](op)
	if !ok {
		return
	}
	defer f.carryRecurrences(loop)
	body, isSurveyed, isGuarded := loop.Body().Entry(), false, false
	for inner := body.First(); inner != nil; {
		load, next := memref.Access{Op: inner}, inner.Next()
		if inner = next; load.Def() != memref.LoadDef || !isNumber(load) || slices.ContainsFunc(load.Place(), func(use ir.Use) bool { return use.Value().Block() == body }) {
			continue
		}
		if !isSurveyed {
			f.survey.take(op)
		}
		store, isRead, ok := f.survey.companions(load, body)
		if isSurveyed = !ok; !ok {
			continue
		}
		if !isGuarded {
			isGuarded = true
			loop.Guard()
		}
		load.MoveBefore(op)
		load.SetLoc(op.Loc())
		if store.Op != nil {
			if inner == store.Op {
				inner = inner.Next()
			}
			carry(loop, load, store, isRead)
		}
	}
}

// companions returns the one store that may change what a load reads, if there is any, and whether anything else may
// read it. It is not ok unless that store is to the same place, and follows the load on every iteration.
func (s *survey) companions(load memref.Access, body *ir.Block) (store memref.Access, isRead, ok bool) {
	isRead, isPast := s.readsMore, false
	for _, other := range s.accesses {
		switch {
		case other == load:
			isPast = true
		case !load.MayOverlap(other):
		case !other.IsStore():
			isRead = true
		case store.Op != nil || !isPast || other.Block() != body || !other.IsAt(load):
			return store, isRead, false
		default:
			store = other
		}
	}
	return store, isRead, !s.writesMore && !s.isKept(load) && slices.Contains(s.accesses[:s.sure], load)
}

// carry passes what a store writes to the next iteration of a loop, in place of what a load in front of it has read.
func carry(loop scf.ForOp, load, store memref.Access, isRead bool) {
	body, t := loop.Body().Entry(), load.Result().Type()
	load.Result().ReplaceUses(body.AddArg(t))
	loop.AddOperands(load.Result())
	body.Last().AddOperands(store.Element())
	last := loop.AddResult(t)
	if !isRead {
		store.MoveBefore(loop.Next())
		store.SetOperand(0, last)
		store.SetLoc(loop.Loc())
	}
}
