package interp

import (
	"iter"

	"github.com/ksc/ksc/ir"
)

// Range is the values of a loop's counter: from Lower to below Upper.
type Range struct {
	Lower, Upper, Step ir.Int
	IsUnsigned         bool
}

// IndexRange returns a range of indices.
func IndexRange(lower, upper, step int64) Range {
	return Range{Lower: ir.IntOf(ir.IndexWidth, lower), Upper: ir.IntOf(ir.IndexWidth, upper), Step: ir.IntOf(ir.IndexWidth, step)}
}

// Count yields the values of a range. It is a fault if they would never reach its end.
func (f *Frame) Count(r Range) iter.Seq[ir.Int] {
	compare := ir.Int.CompareSigned
	if r.IsUnsigned {
		compare = ir.Int.CompareUnsigned
	}
	return func(yield func(ir.Int) bool) {
		for i := r.Lower; compare(i, r.Upper) < 0; {
			if compare(r.Step, ir.IntOf(r.Step.Width(), 0)) <= 0 {
				f.Faultf("has a step of %s, which is not positive", r.Step.BigSigned())
			}
			if f.Spend(1); !yield(i) {
				return
			}
			next := i.Add(r.Step)
			if compare(next, i) < 0 {
				f.Faultf("has a counter that overflows")
			}
			i = next
		}
	}
}

// Grid visits each point of some ranges of indices, in row-major order.
func (f *Frame) Grid(ranges []Range, visit func(point []Value)) {
	point := make([]Value, len(ranges))
	f.machine.depth += len(ranges)
	var from func(dimension int)
	from = func(dimension int) {
		if dimension == len(ranges) {
			visit(point)
			return
		}
		for i := range f.Count(ranges[dimension]) {
			point[dimension] = ir.IntegerAttrOfInt(ir.Index, i)
			from(dimension + 1)
		}
	}
	from(0)
	f.machine.depth -= len(ranges)
}

// Loop runs a loop whose one region takes a counter and the op's results so far, and gives the next ones.
func (f *Frame) Loop(op *ir.Op, r Range, initial []ir.Use) {
	body := op.Regions()[0]
	counter := body.Entry().Args()[0].Type()
	args := f.appendValues(make([]Value, 1, 1+len(initial)), initial)
	for i := range f.Count(r) {
		args[0] = ir.IntegerAttrOfInt(counter, i)
		args = f.appendValues(args[:1], f.runForOp(body, args).Operands())
	}
	f.Set(op, args[1:]...)
}
