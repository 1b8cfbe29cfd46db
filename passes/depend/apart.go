package depend

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// A Pair is two arrays that may overlap.
type Pair [2]*ir.Value

// Equal reports whether two pairs have the same arrays, in either order.
func (p Pair) Equal(q Pair) bool { return p == q || p == Pair{q[1], q[0]} }

// IsTestable reports whether [AreApart] can be asked in front of a loop, and might say yes.
func (p Pair) IsTestable(loop *ir.Op) bool {
	for _, array := range p {
		t, ok := array.Type().(ir.MemRefType)
		if !ok || !ir.IsNumber(t.Elem) || isInside(array.Block(), loop) {
			return false
		} else if _, _, ok := t.StridesAndOffset(); !ok {
			return false
		}
	}
	return p[0] != p[1]
}

// AreApart returns whether, in each pair, one array ends before the other begins.
func AreApart(b *ir.Builder, pairs []Pair) *ir.Value {
	all := arith.IntConstant(b, ir.I1, 1)
	for _, pair := range pairs {
		all = arith.AndI(b, all, spanOf(b, pair[0]).IsApartFrom(b, spanOf(b, pair[1])))
	}
	return all
}

// A Span is the addresses from Start up to but not including End.
type Span struct{ Start, End *ir.Value }

// IsApartFrom returns whether two spans share no address.
func (s Span) IsApartFrom(b *ir.Builder, t Span) *ir.Value {
	return arith.OrI(b, arith.CmpI(b, arith.IntULE, s.End, t.Start), arith.CmpI(b, arith.IntULE, t.End, s.Start))
}

// spanOf returns the span of an array of numbers.
func spanOf(b *ir.Builder, array *ir.Value) Span {
	numbers := memref.IndexArithmetic(b)
	_, g := memref.Metadata(b, array)
	first, end := g.Offset, numbers.Add(g.Offset, memref.Known(1))
	for i, stride := range g.Strides {
		reach := numbers.Mul(numbers.Add(g.Sizes[i], memref.Known(-1)), stride)
		if array.Type().(ir.MemRefType).Layout != nil && (stride.Static == ir.Dynamic || stride.Static < 0) {
			v, zero := numbers.Value(reach), numbers.Value(memref.Known(0))
			first, reach = numbers.Add(first, memref.ExtentOf(arith.MinSI(b, v, zero))), memref.ExtentOf(arith.MaxSI(b, v, zero))
		}
		end = numbers.Add(end, reach)
	}
	return Span{AddressAt(b, array, first), AddressAt(b, array, end)}
}

// AddressAt returns the address that is some elements past the aligned pointer of an array of numbers.
func AddressAt(b *ir.Builder, array *ir.Value, position memref.Extent) *ir.Value {
	numbers := memref.IndexArithmetic(b)
	return arith.AddI(b, memref.ExtractAlignedPointerAsIndex(b, array), numbers.Value(numbers.Mul(position, memref.Known(ir.SizeOf(array.Type().(ir.MemRefType).Elem)))))
}
