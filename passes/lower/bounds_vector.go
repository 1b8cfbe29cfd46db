package lower

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
)

const laneOutside = "a lane of a vector is out of bounds"

// checkVector requires each lane that an op of the vector dialect reads or writes to be within its memref.
func (c checker) checkVector(op *ir.Op) {
	access, ok := op.Typed().(vector.Access)
	if !ok || !ir.IsA[ir.MemRefType](access.Base().Type()) {
		return
	}
	row, mask := op.Result(), vector.MaskAround(op)
	if mask != nil {
		c.Before(op.Parent())
	}
	if write, ok := access.(interface{ ValueToStore() *ir.Value }); ok {
		row = write.ValueToStore()
	}
	if own, ok := access.(interface{ Mask() *ir.Value }); ok {
		mask = vector.Both(c.Builder, mask, own.Mask())
	}
	t := vector.TypeOf(row)
	if t.Scalable.Len() > 0 {
		return // It will be refused.
	}
	block := vector.BlockOf(access, t)
	switch typed := access.(type) {
	case vector.AnyTransfer:
		block = typed.Transfer()
	case interface{ Indices() *ir.Value }:
		c.checkSteps(block, typed.Indices(), mask)
		return
	case vector.ExpandLoadOp, vector.CompressStoreOp:
		count, _ := ir.ElementCount(t)
		ones := arith.IndexCastUI(c.Builder, ir.VectorOf(ir.Index, count), vector.ShapeCast(c.Builder, ir.VectorOf(ir.I1, count), mask))
		touched := vector.CreateMask(c.Builder, ir.VectorOf(ir.I1, count), vector.Reduction(c.Builder, vector.Add, ones, nil))
		c.checkSteps(block, vector.Step(c.Builder, ones.Type()), touched)
		return
	}
	c.checkBlock(block, t, mask)
}

// checkBlock checks a transfer one dimension at a time, for the steps along it at which any lane is touched.
func (c checker) checkBlock(block vector.Transfer, t ir.VectorType, mask *ir.Value) {
	b, maskType, governed := c.Builder, block.MaskType(t), block.MaskDims()
	if mask != nil && mask.Type() != maskType {
		return // It will be refused.
	}
	bounds := make([]*ir.Value, maskType.Shape.Len())
	for i, size := range maskType.Shape.Items() {
		if bounds[i] = c.index(size); len(governed) > 0 && !block.InBounds[governed[i]] {
			d := block.Dims[governed[i]]
			bounds[i] = arith.SubI(b, c.size(block.Base, d), block.Indices[d])
		}
	}
	touched := vector.Both(c.Builder, mask, vector.CreateMask(b, maskType, bounds...))
	isIdle := arith.XOrI(b, c.anyTrue(touched, -1), arith.IntConstant(b, ir.I1, 1))
	for d, start := range block.Indices {
		i := slices.IndexFunc(governed, func(i int) bool { return block.Dims[i] == d })
		if i < 0 {
			c.assert(arith.OrI(b, isIdle, arith.CmpI(b, arith.IntULT, start, c.size(block.Base, d))), laneOutside)
		} else {
			c.requireLanes(start, vector.Step(b, ir.VectorOf(ir.Index, maskType.Shape.Items()[i])), c.size(block.Base, d), c.anyTrue(touched, i))
		}
	}
}

// checkSteps checks lanes that are some steps along the last dimension. In a row-major array they may go on into other rows.
func (c checker) checkSteps(from vector.Transfer, steps, mask *ir.Value) {
	b, a := c.Builder, memref.IndexArithmetic(c.Builder)
	if elem := vector.TypeOf(steps).Elem; elem != ir.Index {
		signless := vector.Bitcast(b, ir.WithElement(steps.Type(), ir.IntegerType(ir.IntegerWidth(elem))), steps)
		steps = arith.IndexCast(b, ir.WithElement(steps.Type(), ir.Index), signless)
	}
	start, size := memref.Known(0), memref.Known(1)
	for d, index := range from.Indices {
		if d > 0 && from.Base.Type().(ir.MemRefType).Layout != nil {
			c.requireLanes(a.Value(start), arith.IntConstant(b, steps.Type(), 0), a.Value(size), mask)
			start, size = memref.Known(0), memref.Known(1)
		}
		extent := memref.ExtentOf(c.size(from.Base, d))
		start, size = a.Add(a.Mul(start, extent), memref.ExtentOf(index)), a.Mul(size, extent)
	}
	c.requireLanes(a.Value(start), steps, a.Value(size), mask)
}

func (c checker) requireLanes(start, steps, size, mask *ir.Value) {
	b, t := c.Builder, steps.Type()
	isOutside := arith.CmpI(b, arith.IntUGE, arith.AddI(b, vector.Broadcast(b, t, start), steps), vector.Broadcast(b, t, size))
	c.require(arith.IntEQ, c.anyTrue(arith.AndI(b, mask, isOutside), -1), arith.IntConstant(b, ir.I1, 0), laneOutside)
}

// anyTrue returns whether a mask has a true lane, at each step along one dimension, or at all if that is negative.
func (c checker) anyTrue(mask *ir.Value, kept int) *ir.Value {
	var reduced []int64
	t := ir.Type(ir.I1)
	for d, size := range vector.ShapeOf(mask) {
		if d == kept {
			t = ir.VectorOf(ir.I1, size)
		} else {
			reduced = append(reduced, int64(d))
		}
	}
	return vector.MultiReduction(c.Builder, vector.Or, reduced, mask, arith.IntConstant(c.Builder, t, 0))
}
