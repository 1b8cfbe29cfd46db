package llvm

import (
	"cmp"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

func vectorMemoryRules() []rewrite.Rule {
	return []rewrite.Rule{
		accessRule(func(a rowAccess, op vector.LoadOp) *ir.Value {
			return a.hinted(Load(a.b, a.storedRow(op.Result()), a.start).Op(), op.Nontemporal()).Result()
		}),
		accessRule(func(a rowAccess, op vector.StoreOp) *ir.Value {
			return a.hinted(Store(a.b, a.toMemory(op.ValueToStore()), a.start).Op, op.Nontemporal()).Result()
		}),
		accessRule(func(a rowAccess, op vector.MaskedLoadOp) *ir.Value {
			return MaskedLoad(a.b, a.storedRow(op.Result()), a.align, a.start, op.Mask(), a.toMemory(op.PassThru()))
		}),
		accessRule(func(a rowAccess, op vector.MaskedStoreOp) *ir.Value {
			return MaskedStore(a.b, a.align, a.toMemory(op.ValueToStore()), a.start, op.Mask()).Result()
		}),
		accessRule(func(a rowAccess, op vector.GatherOp) *ir.Value {
			return MaskedGather(a.b, a.storedRow(op.Result()), a.align, a.addresses(op.Indices()), op.Mask(), a.toMemory(op.PassThru()))
		}),
		accessRule(func(a rowAccess, op vector.ScatterOp) *ir.Value {
			return MaskedScatter(a.b, a.align, a.toMemory(op.ValueToStore()), a.addresses(op.Indices()), op.Mask()).Result()
		}),
		accessRule(func(a rowAccess, op vector.ExpandLoadOp) *ir.Value {
			return MaskedExpandLoad(a.b, a.storedRow(op.Result()), a.start, op.Mask(), a.toMemory(op.PassThru()))
		}),
		accessRule(func(a rowAccess, op vector.CompressStoreOp) *ir.Value {
			return MaskedCompressStore(a.b, a.toMemory(op.ValueToStore()), a.start, op.Mask()).Result()
		}),
		memRefRule(func(c *rewrite.Converter, op vector.TypeCastOp) error {
			return replaceWithView(c, op.Op, memref.Geometry{Offset: memref.Known(0)})
		}),
	}
}

// rowAccess is what the ops that move a row to or from a memref of scalars share.
type rowAccess struct {
	b      *ir.Builder
	start  *ir.Value // The address of the element that the indices give.
	stride memref.Extent
	align  int64
	// An element has its own bytes in a memref, but LLVM would pack a vector of i1 or i24.
	// So one that does not fill them is stored as an integer that does.
	elem, stored ir.Type
}

// accessRule lowers an op by what build makes, which returns the row as it is in memory, if one is read.
func accessRule[T interface {
	ir.Wrapper
	vector.Access
}](build func(rowAccess, T) *ir.Value) rewrite.Rule {
	return memRefRule(func(c *rewrite.Converter, typed T) error {
		op, base := struct{ *ir.Op }(typed).Op, typed.Base()
		d, a := describe(c, base), rowAccess{b: &c.Builder, stride: memref.Known(1), elem: elementOf(base)}
		if len(d.shape) > 0 {
			a.stride = d.extent(stridesField, len(d.shape)-1)
		}
		if !isScalar(a.elem) || a.stride.Static != 1 && op.Def() != vector.GatherDef && op.Def() != vector.ScatterDef {
			return op.Errorf("cannot be lowered: the last dimension of '%s' is not scalars side by side", base.Type())
		}
		layout, _ := layoutOf(a.elem)
		if a.stored = a.elem; ir.IsNumber(a.elem) && int64(ir.BitWidth(a.elem)) != 8*layout.Size {
			a.stored = ir.IntegerType(8 * layout.Size)
		}
		promised, _ := op.Attr(alignment.Name).(ir.IntegerAttr)
		a.align = min(cmp.Or(promised.Int().Signed(), layout.Align), maxPromisedAlignment)
		a.start = d.element(a.elem, vector.StartOf(typed))
		if row := build(a, typed); row != nil {
			return c.Replace(op, a.fromMemory(row))
		}
		return c.Replace(op)
	})
}

// maxPromisedAlignment fits the attribute of every intrinsic.
const maxPromisedAlignment = 1 << 30

func (a rowAccess) hinted(op *ir.Op, isNontemporal bool) *ir.Op {
	op.SetAttr(alignment.Name, ir.IntegerAttrOf(ir.I64, a.align))
	op.SetAttr("nontemporal", ir.UnitAttrIf(isNontemporal))
	return op
}

func (a rowAccess) storedRow(row *ir.Value) ir.Type { return ir.WithElement(row.Type(), a.stored) }

func (a rowAccess) toMemory(row *ir.Value) *ir.Value {
	if a.stored == a.elem {
		return row
	}
	return ZExt(a.b, a.storedRow(row), withLanes(a.b, ir.IntegerType(ir.BitWidth(a.elem)), row))
}

func (a rowAccess) fromMemory(row *ir.Value) *ir.Value {
	if a.stored == a.elem {
		return row
	}
	return withLanes(a.b, a.elem, Trunc(a.b, ir.WithElement(row.Type(), ir.IntegerType(ir.BitWidth(a.elem))), row))
}

// withLanes reads each lane of a row as another type of its width.
func withLanes(b *ir.Builder, elem ir.Type, row *ir.Value) *ir.Value {
	if laneOf(row.Type()) == elem {
		return row
	}
	return Bitcast(b, ir.WithElement(row.Type(), elem), row)
}

// addresses returns those of the elements that are so many steps along the last dimension.
func (a rowAccess) addresses(steps *ir.Value) *ir.Value {
	addresses := ElementAddress(a.b, a.elem, a.start, a.scaled(steps))
	addresses.SetType(ir.WithElement(steps.Type(), a.start.Type()))
	return addresses
}

func (a rowAccess) scaled(steps *ir.Value) *ir.Value {
	if a.stride.Static == 1 {
		return steps
	}
	t := vector.TypeOf(steps)
	if narrow, ok := scaledConstant(steps.Constant(), a.stride.Static); ok {
		return Constant(a.b, narrow)
	}
	switch width := ir.BitWidth(t.Elem); {
	case width < ir.IndexWidth:
		steps = SExt(a.b, t.WithElement(ir.I64), steps)
	case width > ir.IndexWidth:
		steps = Trunc(a.b, t.WithElement(ir.I64), steps)
	}
	return Mul(a.b, steps, splat(a.b, words(a.b).Value(a.stride), t.Shape.Items()[0]))
}

// scaledConstant returns constant steps times a stride, if each product fits in an i32. A gather takes twice as many of those.
func scaledConstant(constant ir.Attribute, stride int64) (scaled ir.DenseAttr, ok bool) {
	steps, ok := constant.(ir.DenseAttr)
	if !ok || ir.BitWidth(steps.Shaped().Element()) > ir.IndexWidth {
		return scaled, false
	}
	products := make([]ir.Attribute, steps.Len())
	for i := range products {
		n := ir.MulSizes(ir.BitsOf(steps.At(int64(i))).Signed(), stride)
		if n != int64(int32(n)) {
			return scaled, false
		}
		products[i] = ir.IntegerAttrOf(ir.I32, n)
	}
	return ir.DenseOf(ir.VectorOf(ir.I32, steps.Len()), products...), true
}
