package vectors

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
)

// unmask replaces a vector.mask whose op can take a mask of its own, or that has no op, and
// returns what takes its place. It returns false for any other op.
func unmask(op *ir.Op) (made []*ir.Op, ok bool) {
	holder, ok := ir.Is[vector.MaskOp](op)
	if !ok {
		return nil, false
	}
	b := &ir.Builder{OnCreate: func(op *ir.Op) { made = append(made, op) }}
	b.Before(op)
	joined := func(own *ir.Value) *ir.Value {
		if own == nil {
			return holder.Mask()
		}
		return arith.AndI(b, holder.Mask(), own)
	}
	results := ir.ValuesOf(holder.MaskRegion().Entry().Last().Operands())
	switch masked := subject(op).Typed().(type) {
	case vector.MaskOp:
	case vector.TransferReadOp:
		from := masked.Transfer()
		from.Mask = joined(from.Mask)
		results[0] = vector.TransferRead(b, masked.VectorType(), from, masked.Padding())
	case vector.TransferWriteOp:
		to := masked.Transfer()
		to.Mask = joined(to.Mask)
		results = vector.TransferWrite(b, masked.ValueToStore(), to).Results()
	case vector.GatherOp:
		operands := ir.ValuesOf(masked.Operands())
		operands[len(operands)-2] = joined(masked.Mask())
		results = copyOnto(b, masked.Op, operands, func(t ir.Type) ir.Type { return t }).Results()
	default:
		return nil, false
	}
	for i, result := range op.Results() {
		v := results[i]
		if holder.Passthru() != nil {
			v = arith.Select(b, holder.Mask(), v, holder.Passthru())
		}
		result.ReplaceUses(v)
	}
	op.Erase()
	return made, true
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
