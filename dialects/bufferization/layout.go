package bufferization

import (
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// Fitted returns a geometry with some sizes that suits a memref type, and a number of elements that is enough
// to hold it. It is row-major if the type allows. It fails if the type is not strided, or counts backwards.
func Fitted(a memref.Arithmetic, t ir.Type, sizes []memref.Extent) (g memref.Geometry, length memref.Extent, ok bool) {
	ranked, _ := t.(ir.MemRefType)
	if ranked.Layout == nil {
		return a.RowMajor(sizes), a.Product(sizes), true
	}
	g, ok = memref.GeometryOf(ranked)
	if !ok || slices.ContainsFunc(g.Fields(), func(e *memref.Extent) bool { return e.Static < 0 && e.Static != ir.Dynamic }) {
		return g, length, false
	}
	// Each stride that is left open steps over all that is placed before it.
	g.Sizes, length = sizes, memref.Known(0)
	for i, stride := range g.Strides {
		if stride.Static != ir.Dynamic {
			length = a.Add(length, a.Mul(stride, sizes[i]))
		}
	}
	if length == memref.Known(0) {
		length = memref.Known(1)
	}
	for i, stride := range slices.Backward(g.Strides) {
		if stride.Static == ir.Dynamic {
			g.Strides[i], length = length, a.Mul(length, sizes[i])
		}
	}
	if g.Offset.Static == ir.Dynamic {
		g.Offset = memref.Known(0)
	}
	return g, a.Add(length, g.Offset), true
}
