package bufferize

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/tensor"
	"github.com/ksc/ksc/ir"
)

// A large constant whose elements are all the same takes no room: its buffer is one element, with every stride zero.

// maxStoredSplat is the size in bytes of the largest such constant that is stored in full.
const maxStoredSplat = 256

// splatOf returns the one element of a constant tensor, or nil if it has others, or no op can hold it.
func splatOf(v *ir.Value) ir.TypedAttr {
	dense, ok := v.Constant().(ir.DenseAttr)
	if !ok || !dense.IsSplat() || dense.Len() == 0 {
		return nil
	}
	if elem := dense.Shaped().Element(); !ir.IsSignlessNumber(elem) {
		return nil
	}
	return dense.At(0).(ir.TypedAttr)
}

// isBroadcast reports whether the buffer of a constant tensor is to be one element.
func (f *function) isBroadcast(v *ir.Value) bool {
	t, ok := v.Type().(ir.TensorType)
	if !ok || !f.settings.isWhole || splatOf(v) == nil {
		return false
	}
	size := bytesIn(ir.MemRefType{Shape: t.Shape, Elem: t.Elem})
	return size > maxStoredSplat || size == ir.Dynamic
}

func broadcastLayout(t ir.Type) ir.Attribute {
	return ir.StridedOf(make([]int64, t.(ir.TensorType).Shape.Len()), 0)
}

// confineBroadcasts gives a tensor.splat to each use of a broadcast, or of a view of one, that is better off without
// zero strides: where they would be seen, or would meet other layouts and leave the strides unknown.
func (f *function) confineBroadcasts() {
	var constants []*ir.Value
	f.body.Walk(func(op *ir.Op) {
		if op.Has(ir.ConstantLike) && f.isBroadcast(op.Result()) {
			constants = append(constants, op.Result())
		}
	})
	var b ir.Builder
	for _, constant := range constants {
		for pending := []*ir.Value{constant}; len(pending) > 0; pending = pending[1:] {
			var filled *ir.Value
			v := pending[0]
			for _, use := range slices.Collect(v.Uses()) {
				if isFit, isView := takesBroadcast(use); isView {
					pending = append(pending, use.Op().Result())
				} else if !isFit {
					if filled == nil {
						b.After(v.Op())
						filled = tensor.Splat(&b, v.Type(), arith.Constant(&b, splatOf(constant)), memref.Dynamics(tensor.Sizes(&b, v))...)
					}
					use.Set(filled)
				}
			}
		}
	}
}

// takesBroadcast reports whether a use is as well off with a broadcast, and whether its op's result is then one too.
func takesBroadcast(use *ir.Use) (isFit, isView bool) {
	op := use.Op()
	typed, ok := op.Typed().(bufferization.Bufferizable)
	if !ok {
		return op.Has(ir.Loop), false // A lane starts from a copy of any constant.
	}
	if access := typed.Access(use.Index()); access&bufferization.Views != 0 {
		isView = ir.IsA[ir.TensorType](op.Result().Type())
		return isView, isView
	}
	return !ir.IsA[ir.VectorType](op.Result().Type()), false // Vectors are read from neighbouring elements.
}
