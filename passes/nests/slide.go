package nests

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/depend"
)

// cacheLine is in bytes.
const cacheLine = 64

// Slide returns the pass that makes vectors which overlap in memory, as those of a stencil do, by shuffling one of them with
// a few more elements. Where a register is as long as a cache line, all but one of their loads would have crossed two lines.
func Slide(machine passes.Machine, remarks *passes.Remarks) *passes.Pass {
	return passes.BodyPass("share-overlapping-loads", "load once the elements that several vectors of a loop have in common", func(_ *struct{}, body *ir.Region) {
		if machine.VectorBytes < cacheLine || !body.Arena().MayHoldOp(vector.LoadDef) {
			return
		}
		var found []scf.ForOp
		body.Walk(func(op *ir.Op) {
			if loop, ok := ir.Is[scf.ForOp](op); ok && !isMarked(op, rareAttr) {
				found = append(found, loop)
			}
		})
		for _, loop := range found {
			spare := machine.VectorRegisters / 2
			for _, w := range windowsOf(loop) {
				isCarried := spare > 0 && w.slidesWith(loop)
				if isCarried {
					spare--
				} else if registers := w.lanes() / w.registerLanes(); registers*int64(len(w.loads)-1) < 2 {
					continue
				}
				w.share(loop, isCarried)
				remarks.Addf(loop.Loc(), "shuffles neighbouring elements into place, rather than load them again")
			}
		}
	})
}

// A window is some loads of vectors from one row, a few elements apart.
type window struct {
	loads      []vector.LoadOp
	offsets    []int64 // From the first.
	subscripts []depend.Linear
}

func (w *window) vectorType() ir.VectorType { return w.loads[0].Result().Type().(ir.VectorType) }

func (w *window) lanes() int64 { return w.vectorType().Shape.Items()[0] }

func (w *window) registerLanes() int64 {
	return cacheLine * 8 / int64(ir.BitWidth(w.vectorType().Elem))
}

// windowsOf returns those of several loads, from arrays that the loop does not change.
func windowsOf(loop scf.ForOp) (windows []*window) {
	var written []*ir.Value
	count := 0
	for op := range bodyOf(loop).Ops() {
		load, isLoad := ir.Is[vector.LoadOp](op)
		switch {
		case len(op.Regions()) > 0, count > 2*mostAccesses:
			return nil
		case isLoad && fillsRegisters(load):
			count++
			subscripts := subscriptsOf(load.Indices())
			if !slices.ContainsFunc(windows, func(w *window) bool { return w.take(load, subscripts) }) {
				windows = append(windows, &window{[]vector.LoadOp{load}, []int64{0}, subscripts})
			}
		case op.Def() == vector.StoreDef, op.Def() == memref.StoreDef:
			count, written = count+1, append(written, op.Operand(1))
		case !op.IsRemovable() && !op.Has(ir.Terminator):
			return nil
		}
	}
	changes := depend.ChangesIn(loop.Op)
	return slices.DeleteFunc(windows, func(w *window) bool {
		return slices.Min(w.offsets) == slices.Max(w.offsets) ||
			slices.ContainsFunc(written, func(array *ir.Value) bool { return depend.MayAlias(w.loads[0].Operand(0), array, changes) })
	})
}

// fillsRegisters leaves out bytes and halves, whose shuffles across a whole register are slow.
func fillsRegisters(load vector.LoadOp) bool {
	t, array := load.Result().Type().(ir.VectorType), load.Operand(0).Type().(ir.MemRefType)
	if t.Shape.Len() != 1 || array.Shape.Len() == 0 || array.Elem != t.Elem || t != ir.VectorOf(t.Elem, t.Shape.Items()...) {
		return false
	}
	width := int64(ir.BitWidth(t.Elem))
	return (width == 32 || width == 64) && t.Shape.Items()[0]*width%(cacheLine*8) == 0
}

// take adds a load, if it is near enough.
func (w *window) take(load vector.LoadOp, subscripts []depend.Linear) bool {
	last := len(subscripts) - 1
	if load.Operand(0) != w.loads[0].Operand(0) || load.Result().Type() != w.vectorType() || !areSame(w.subscripts[:last], subscripts[:last]) {
		return false
	}
	offset, ok := gapBetween(w.subscripts[last], subscripts[last])
	if !ok || max(slices.Max(w.offsets), offset)-min(slices.Min(w.offsets), offset) >= w.registerLanes() {
		return false
	}
	w.loads, w.offsets = append(w.loads, load), append(w.offsets, offset)
	return true
}

// slidesWith reports whether each iteration of a loop takes up the row where the last left off.
func (w *window) slidesWith(loop scf.ForOp) bool {
	changes, last := depend.ChangesIn(loop.Op), len(w.subscripts)-1
	slope, rest := w.subscripts[last].Split(loop.Counter())
	return loop.Counter().Type() == ir.Index && slope.IsConstant() && slope.Constant == 1 && memref.ExtentOf(loop.Step()).Static == w.lanes() &&
		!rest.Uses(changes) && !slices.ContainsFunc(ir.ValuesOf(w.loads[0].Operands()[:1+last]), changes)
}

// share loads only the highest vector. The elements below it come from the iteration before if they are carried, and otherwise from one more register.
func (w *window) share(loop scf.ForOp, isCarried bool) {
	var b ir.Builder
	first, lanes, short := w.loads[0], w.lanes(), w.registerLanes()
	lowest, highest := slices.Min(w.offsets), slices.Max(w.offsets)
	indices, last := ir.ValuesOf(first.Indices()), len(w.subscripts)-1
	load := func(length int64, column *ir.Value) *ir.Value {
		return vector.Load(&b, ir.VectorOf(w.vectorType().Elem, length), first.Operand(0), append(indices[:last:last], column)...)
	}
	b.Before(first.Op)
	top := load(lanes, plus(&b, indices[last], highest))
	var below *ir.Value
	end := highest - lowest // Where in below the elements of top would start.
	if isCarried {
		loop.Guard()
		b.Before(loop.Op)
		_, rest := w.subscripts[last].Split(loop.Counter())
		initial := load(short, plus(&b, arith.AddI(&b, loop.LowerBound(), valueOf(&b, rest)), lowest))
		loop.AddOperands(vector.ShuffleBy(&b, initial, initial, short, func(lane int64) int64 { return max(lane-short+end, 0) }))
		below, end = bodyOf(loop).AddArg(initial.Type()), short
		loop.AddResult(initial.Type())
		b.Before(bodyOf(loop).Last())
		bodyOf(loop).Last().AddOperands(vector.ShuffleBy(&b, top, top, short, func(lane int64) int64 { return lanes - short + lane }))
	} else {
		below = load(short, plus(&b, indices[last], lowest))
	}
	for i, old := range w.loads {
		shared, back := top, highest-w.offsets[i]
		if b.Before(old.Op); back > 0 {
			shared = vector.ShuffleBy(&b, below, top, lanes, func(lane int64) int64 {
				if lane < back || !isCarried && back == end && lane < short {
					return end - back + lane
				}
				return short + lane - back
			})
		}
		old.Result().ReplaceUses(shared)
		old.Erase()
	}
}
