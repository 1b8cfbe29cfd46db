package memory

import (
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/depend"
)

// carryRecurrences hands the element that an iteration writes to the next iteration, if that would read it back, as in a[i] += a[i-1].
func (f *forwarder) carryRecurrences(loop scf.ForOp) {
	body := loop.Body().Entry()
	if !hasStore(body) {
		return
	}
	if f.survey.take(loop.Op); f.survey.writesMore || f.survey.mayExit || len(f.survey.keepers) > 0 {
		return
	}
	for _, store := range f.survey.accesses {
		if !store.IsStore() || store.Block() != body || !isNumber(store) || !f.survey.isOnlyWriter(store) {
			continue
		}
		for i, load := range f.survey.accesses {
			if load.IsStore() || load.Block() != body || !follows(loop, load, store) {
				continue
			}
			loop.Guard()
			b := ir.BuilderBefore(loop.Op)
			place := ir.ValuesOf(load.Place())
			for i, v := range place {
				place[i] = inFirstIteration(b, loop, v)
			}
			first := memref.Access{Op: memref.Load(b, place[0], place[1:]...).Op()}
			load.ReplaceWith(first.Result())
			f.survey.accesses[i] = first
			carry(loop, first, store, true)
		}
	}
}

func hasStore(body *ir.Block) bool {
	count := 0
	for op := body.Last(); op != nil && count < mostOps; op, count = op.Prev(), count+1 {
		if op.Def() == memref.StoreDef {
			return true
		}
	}
	return false
}

func (s *survey) isOnlyWriter(store memref.Access) bool {
	return !slices.ContainsFunc(s.accesses, func(other memref.Access) bool {
		return other != store && other.IsStore() && memref.MayAlias(other.Array(), store.Array())
	})
}

// follows reports whether a load goes to where a store went in the iteration before, and that store has moved on.
func follows(loop scf.ForOp, load, store memref.Access) bool {
	if load.Array() != store.Array() || load.IsAt(store) {
		return false
	}
	step, changes, moves := depend.LinearOf(loop.Step()), depend.ChangesIn(loop.Op), false
	for i := 1; i < len(load.Place()); i++ {
		read, written := depend.LinearOf(load.Place()[i].Value()), depend.LinearOf(store.Place()[i].Value())
		slope, rest := read.Split(loop.Counter())
		gap := written.Minus(read)
		if !slope.IsConstant() || rest.Uses(changes) || !gap.IsConstant() || gap.Constant != slope.Constant*step.Constant {
			return false
		}
		moves = moves || gap.Constant != 0
	}
	return moves && step.IsConstant() && !changes(load.Array()) && depend.IsOneToOne(load.Array()) && isPlain(load.Place(), loop, deepestIndex)
}

const deepestIndex = 4

// isPlain reports whether some operands come from the counter by a few pure ops.
func isPlain(operands []ir.Use, loop scf.ForOp, depth int) bool {
	return !slices.ContainsFunc(operands, func(use ir.Use) bool {
		v, op := use.Value(), use.Value().Op()
		return v.Block() == loop.Counter().Block() && v != loop.Counter() &&
			(op == nil || depth == 0 || !op.CanSpeculate() || !op.Has(ir.Elementwise) || len(op.Results()) > 1 || !isPlain(op.Operands(), loop, depth-1))
	})
}

func inFirstIteration(b *ir.Builder, loop scf.ForOp, v *ir.Value) *ir.Value {
	if v == loop.Counter() {
		return loop.LowerBound()
	} else if v.Block() != loop.Counter().Block() {
		return v
	}
	operands := ir.ValuesOf(v.Op().Operands())
	for i, operand := range operands {
		operands[i] = inFirstIteration(b, loop, operand)
	}
	twin := b.Create(v.Op().Def(), v.Type(), operands...)
	twin.CopyAttrsFrom(v.Op())
	return twin.Result()
}
