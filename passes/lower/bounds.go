package lower

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/cf"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// CheckBounds puts assertions round the ops of the memref dialect: an index is within its dimension,
// an allocation has all its elements, and a view has no memory that its source lacks.
// It also checks the lanes that ops of the vector dialect touch. Run it after [Affine], and before vectors are lowered.
var CheckBounds = passes.BodyPass("generate-runtime-verification", "assert that each memref access and view is in bounds", checkBounds).
	Creating(arith.Dialect, cf.Dialect, memref.Dialect, scf.Dialect, vector.Dialect)

func checkBounds(ops *[]*ir.Op, body *ir.Region) {
	*ops = (*ops)[:0]
	body.Walk(func(op *ir.Op) {
		if d := op.Def().Dialect(); (d == memref.Dialect || d == vector.Dialect) && !needsNoCheck(op) {
			*ops = append(*ops, op)
		}
	})
	for _, op := range *ops {
		c := checker{&ir.Builder{Loc: op.Loc()}}
		if c.Before(op); op.Def().Dialect() == vector.Dialect {
			c.checkVector(op)
		} else {
			c.check(op)
		}
	}
}

// needsNoCheck reports whether an op makes or accesses a memref that has [memref.InBoundsAttr].
func needsNoCheck(op *ir.Op) bool {
	switch typed := op.Typed().(type) {
	case access:
		op = typed.Memref().Op()
	case vector.Access:
		op = typed.Base().Op()
	}
	return op != nil && op.Attr(memref.InBoundsAttr) != nil
}

type checker struct{ *ir.Builder }

// access is an op on one element.
type access interface {
	Memref() *ir.Value
	Indices() []ir.Use
}

func (c checker) check(op *ir.Op) {
	switch typed := op.Typed().(type) {
	case memref.PrefetchOp:
	case access:
		if metadata, ok := ir.DefinedBy[memref.ExtractStridedMetadataOp](typed.Memref()); ok {
			c.requireInside(typed.Memref(), metadata.Source())
		}
		for i, index := range ir.ValuesOf(typed.Indices()) {
			c.require(arith.IntULT, index, c.size(typed.Memref(), i), "an index is out of bounds")
		}
	case memref.DimOp:
		c.require(arith.IntULT, typed.Index(), memref.Rank(c.Builder, typed.Source()), "there is no such dimension")
	case memref.CopyOp:
		c.checkCopy(typed.Source(), typed.Target())
	case memref.SubViewOp:
		c.checkSubView(typed)
	case memref.CastOp:
		c.checkCast(typed)
	case memref.AllocOp, memref.AllocaOp, memref.ReallocOp:
		c.checkAllocation(op)
	case memref.ExpandShapeOp, memref.CollapseShapeOp, memref.ViewOp, memref.ReshapeOp, memref.ReinterpretCastOp:
		c.checkView(op)
	}
}

func (c checker) require(relation arith.IntPredicate, x, y *ir.Value, failure string) {
	c.assert(arith.CmpI(c.Builder, relation, x, y), failure)
}

func (c checker) assert(holds *ir.Value, failure string) { cf.Assert(c.Builder, failure, holds) }

func (c checker) index(n int64) *ir.Value { return arith.IntConstant(c.Builder, ir.Index, n) }

// size does not use a memref whose type says enough, so that it can still become a value.
func (c checker) size(array *ir.Value, dimension int) *ir.Value {
	if t, ok := array.Type().(ir.MemRefType); ok && t.Shape.Items()[dimension] != ir.Dynamic {
		return c.index(t.Shape.Items()[dimension])
	}
	return memref.Dim(c.Builder, array, c.index(int64(dimension)))
}

// exact is wide enough that no product of two indices overflows.
const exact = ir.IntegerType(2 * ir.IndexWidth)

func (c checker) widen(e memref.Extent) *ir.Value {
	if e.Value == nil {
		return c.number(e.Static)
	}
	return arith.IndexCast(c.Builder, exact, e.Value)
}

func (c checker) number(n int64) *ir.Value { return arith.IntConstant(c.Builder, exact, n) }

func (c checker) checkCopy(from, to *ir.Value) {
	const failure = "a copy is between arrays of different shapes"
	if t, ok := from.Type().(ir.MemRefType); ok && ir.IsA[ir.MemRefType](to.Type()) {
		for i := range t.Shape.Len() {
			c.require(arith.IntEQ, c.size(from, i), c.size(to, i), failure)
		}
		return
	}
	rank := memref.Rank(c.Builder, from)
	c.require(arith.IntEQ, rank, memref.Rank(c.Builder, to), failure)
	scf.ForEach(c.Builder, c.index(0), rank, c.index(1), func(i *ir.Value) {
		c.require(arith.IntEQ, memref.Dim(c.Builder, c.unranked(from), i), memref.Dim(c.Builder, c.unranked(to), i), failure)
	})
}

func (c checker) unranked(array *ir.Value) *ir.Value {
	if t, ok := array.Type().(ir.MemRefType); ok {
		return memref.Cast(c.Builder, ir.UnrankedMemRefType{Elem: t.Elem, Space: t.Space}, array)
	}
	return array
}

func (c checker) checkSubView(op memref.SubViewOp) {
	b, a := c.Builder, memref.IndexArithmetic(c.Builder)
	sizes, strides := a.Mixed(op.StaticSizes(), op.Sizes()), a.Mixed(op.StaticStrides(), op.Strides())
	for i, offset := range a.Mixed(op.StaticOffsets(), op.Offsets()) {
		first, size, bound := c.widen(offset), c.widen(sizes[i]), c.widen(memref.ExtentOf(c.size(op.Source(), i)))
		last := arith.AddI(b, first, arith.MulI(b, arith.SubI(b, size, c.number(1)), c.widen(strides[i])))
		fits := arith.AndI(b, arith.CmpI(b, arith.IntULT, arith.MaxUI(b, first, last), bound), arith.CmpI(b, arith.IntSGT, size, c.number(0)))
		c.assert(arith.OrI(b, fits, arith.CmpI(b, arith.IntEQ, size, c.number(0))), "a subview is out of bounds")
	}
}

func (c checker) checkCast(op memref.CastOp) {
	const failure = "an array does not have the shape and layout that it is cast to"
	t, isRanked := op.Result().Type().(ir.MemRefType)
	if !isRanked {
		return
	}
	source := op.Source()
	if ir.IsA[ir.UnrankedMemRefType](source.Type()) {
		c.require(arith.IntEQ, memref.Rank(c.Builder, source), c.index(int64(t.Shape.Len())), failure)
		open := slices.Repeat([]int64{ir.Dynamic}, t.Shape.Len())
		source = memref.Cast(c.Builder, ir.MemRefType{Shape: ir.ListOf(open...), Elem: t.Elem, Layout: ir.StridedOf(open, ir.Dynamic), Space: t.Space}, source)
	}
	declared, isStrided := memref.GeometryOf(t)
	if !isStrided || !hasStrides(source) {
		return
	}
	a := memref.IndexArithmetic(c.Builder)
	_, actual := memref.Metadata(c.Builder, source)
	agrees := func(actual, declared memref.Extent) *ir.Value {
		if declared.Static == ir.Dynamic {
			declared = actual
		}
		return arith.CmpI(c.Builder, arith.IntEQ, a.Value(actual), a.Value(declared))
	}
	c.assert(agrees(actual.Offset, declared.Offset), failure)
	for i, size := range actual.Sizes {
		c.assert(agrees(size, declared.Sizes[i]), failure)
		isIdle := arith.CmpI(c.Builder, arith.IntULE, a.Value(size), c.index(1))
		c.assert(arith.OrI(c.Builder, isIdle, agrees(actual.Strides[i], declared.Strides[i])), failure)
	}
}

func hasStrides(array *ir.Value) bool {
	t, ok := array.Type().(ir.MemRefType)
	if ok {
		_, ok = memref.GeometryOf(t)
	}
	return ok
}

// elementSize takes a type that has no layout of its own, such as a memref, for a byte.
func (c checker) elementSize(array *ir.Value) *ir.Value {
	return c.number(max(ir.SizeOf(ir.ElementOf(array.Type())), 1))
}

func (c checker) checkAllocation(op *ir.Op) {
	b, t := c.Builder, op.Result().Type().(ir.MemRefType)
	dynamic, bytes := op.Operands(), c.elementSize(op.Result())
	if op.Def() == memref.ReallocDef {
		dynamic = dynamic[1:]
	}
	for _, size := range memref.IndexArithmetic(b).Mixed(t.Shape.Items(), dynamic) {
		bytes = arith.MulI(b, bytes, c.widen(size))
		c.require(arith.IntULE, arith.MaxUI(b, bytes, c.widen(size)), c.number(ir.MaxSize), "an array has a negative size, or is too large")
	}
	if op.Def() != memref.AllocaDef {
		c.After(op)
		isThere := arith.CmpI(b, arith.IntNE, memref.ExtractAlignedPointerAsIndex(b, op.Result()), c.index(0))
		c.assert(arith.OrI(b, isThere, arith.CmpI(b, arith.IntEQ, bytes, c.number(0))), "there is no memory for an array")
	}
}

const beyondSource = "a view goes beyond the array that it is made from"

// checkView takes the base buffer of an array to stand for that array. It passes over unranked memrefs.
func (c checker) checkView(op *ir.Op) {
	source := op.Operand(0)
	if metadata, ok := ir.DefinedBy[memref.ExtractStridedMetadataOp](source); ok {
		source = metadata.Source()
	}
	c.After(op)
	c.requireInside(op.Result(), source)
}

func (c checker) requireInside(view, source *ir.Value) {
	if !hasStrides(source) || !hasStrides(view) {
		return
	}
	b, outer, inner := c.Builder, c.extent(source), c.extent(view)
	isInside := arith.AndI(b, arith.CmpI(b, arith.IntSLE, outer.first, inner.first), arith.CmpI(b, arith.IntSLE, inner.end, outer.end))
	c.assert(arith.Select(b, outer.isEmpty, inner.isEmpty, arith.OrI(b, inner.isEmpty, isInside)), beyondSource)
}

// extent is the addresses of the first byte of an array, and of the one after its last.
type extent struct{ first, end, isEmpty *ir.Value }

func (c checker) extent(array *ir.Value) extent {
	b, zero := c.Builder, c.number(0)
	_, g := memref.Metadata(b, array)
	low, high, isEmpty := c.widen(g.Offset), c.widen(g.Offset), arith.IntConstant(b, ir.I1, 0)
	for i, size := range g.Sizes {
		c.require(arith.IntSGE, c.widen(size), zero, beyondSource)
		reach := arith.MulI(b, arith.SubI(b, c.widen(size), c.number(1)), c.widen(g.Strides[i]))
		reach = arith.MaxSI(b, arith.MinSI(b, reach, c.number(ir.MaxSize)), c.number(-ir.MaxSize)) // So that no sum overflows.
		low, high = arith.AddI(b, low, arith.MinSI(b, reach, zero)), arith.AddI(b, high, arith.MaxSI(b, reach, zero))
		isEmpty = arith.OrI(b, isEmpty, arith.CmpI(b, arith.IntEQ, c.widen(size), zero))
	}
	base := arith.IndexCastUI(b, exact, memref.ExtractAlignedPointerAsIndex(b, array))
	at := func(position *ir.Value) *ir.Value {
		return arith.AddI(b, base, arith.MulI(b, position, c.elementSize(array)))
	}
	return extent{at(low), at(arith.AddI(b, high, c.number(1))), isEmpty}
}
