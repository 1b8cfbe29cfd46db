package vectors

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

// unmask replaces a vector.mask whose op can take a mask of its own, or that has no op, and
// returns what takes its place. It returns false for any other op.
func unmask(op *ir.Op) (made []*ir.Op, ok bool) {
	holder, ok := ir.Is[vector.MaskOp](op)
	if !ok || movesCells(subject(op)) {
		return nil, false
	}
	b := &ir.Builder{OnCreate: func(op *ir.Op) { made = append(made, op) }}
	b.Before(op)
	joined := func(own *ir.Value) *ir.Value { return vector.Both(b, holder.Mask(), own) }
	results, isOn, otherwise := ir.ValuesOf(holder.MaskRegion().Entry().Last().Operands()), holder.Mask(), holder.Passthru()
	switch masked := subject(op).Typed().(type) {
	case vector.MaskOp:
	case vector.TransferReadOp:
		from := masked.Transfer()
		from.Mask = joined(from.Mask)
		results[0] = vector.TransferRead(b, masked.VectorType(), from, masked.Padding())
		if otherwise != nil {
			isOn = maskOfLanes(b, isOn, from, masked.VectorType())
		}
	case vector.TransferWriteOp:
		to := masked.Transfer()
		to.Mask = joined(to.Mask)
		results = vector.TransferWrite(b, masked.ValueToStore(), to).Results()
	case vector.GatherOp:
		operands := ir.ValuesOf(masked.Operands())
		operands[len(operands)-2] = joined(masked.Mask())
		results = copyOnto(b, masked.Op, operands, func(t ir.Type) ir.Type { return t }).Results()
		if t := vector.TypeOf(results[0]); otherwise == nil && ir.IsNumber(t.Elem) {
			otherwise = arith.Constant(b, ir.DenseOf(t, ir.ZeroOf(t.Elem)))
		}
	default:
		return nil, false
	}
	for i, result := range op.Results() {
		v := results[i]
		if otherwise != nil {
			v = arith.Select(b, isOn, v, otherwise)
		}
		result.ReplaceUses(v)
	}
	op.Erase()
	return made, true
}

// movesCells reports whether an op is an access to an array of vectors, which cannot have a mask of its own.
func movesCells(op *ir.Op) bool {
	access, ok := op.Typed().(vector.Access)
	return ok && ir.IsA[ir.VectorType](ir.ElementOf(access.Base().Type()))
}

// maskOfLanes returns the mask of a transfer in the shape of its vector, whose type is t.
func maskOfLanes(b *ir.Builder, mask *ir.Value, transfer vector.Transfer, t ir.VectorType) *ir.Value {
	all, governed := lists.Range(0, t.Shape.Len()), transfer.MaskDims()
	order := append(without(all, governed...), governed...)
	wide := ir.VectorOf(ir.I1, lists.Pick(t.Shape.Items(), order)...)
	if len(governed) == 0 {
		mask = vector.Extract(b, mask, 0)
	}
	return vector.Transpose(b, vector.Broadcast(b, wide, mask), lists.Map(all, func(d int) int64 { return int64(slices.Index(order, d)) })...)
}

// boxMask returns a mask that is true below a bound in every dimension.
func (l *lowerer) boxMask(shape []int64, bounds []memref.Extent) *grid {
	row := l.prefixMask(last(shape), last(bounds))
	rows, none := []*ir.Value{row}, l.prefixMask(last(shape), memref.Known(0))
	for d := len(shape) - 2; d >= 0; d-- {
		var stacked []*ir.Value
		for i := range shape[d] {
			isBelow, isNever := l.isBelow(memref.Known(i), bounds[d])
			for _, row := range rows {
				if isNever || row == none {
					stacked = append(stacked, none)
				} else {
					stacked = append(stacked, l.choose(isBelow, row, none))
				}
			}
		}
		rows = stacked
	}
	return &grid{elem: ir.I1, shape: shape, rows: rows}
}

// isBelow returns whether x < y as an i1, or else nil, and whether it is known to be false.
func (l *lowerer) isBelow(x, y memref.Extent) (condition *ir.Value, isNever bool) {
	if x.Static != ir.Dynamic && y.Static != ir.Dynamic {
		return nil, x.Static >= y.Static
	}
	return arith.CmpI(l.Builder, arith.IntSLT, l.index(x), l.index(y)), false
}

// prefixMask returns a row of n lanes that is true below a bound. The bound is clamped, so that narrow lanes can compare with it.
func (l *lowerer) prefixMask(n int64, bound memref.Extent) *ir.Value {
	if bound.Static != ir.Dynamic {
		return l.integers(ir.I1, n, func(i int64) int64 { return min(max(bound.Static, i), i+1) - i })
	}
	b := l.Builder
	clamped := arith.MinSI(b, arith.MaxSI(b, bound.Value, l.index(memref.Known(0))), l.index(memref.Known(n)))
	return arith.CmpI(b, arith.IntSLT, l.step(ir.I32, n), l.splat(arith.IndexCast(b, ir.I32, clamped), n))
}
