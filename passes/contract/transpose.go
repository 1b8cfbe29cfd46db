package contract

import (
	"slices"

	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// A transposedCopy is a dense copy of an array, with one dimension moved to the end.
type transposedCopy struct {
	original, buffer *ir.Value
	order            []int64 // The dimension of the original for each of the buffer.
}

// newTransposedCopy joins the other dimensions where it can, as longer ones are quicker to transpose.
func (k *kernel) newTransposedCopy(array int) transposedCopy {
	g, t, moved := k.geometries[array], k.arrays[array].memRefType(), k.transposed[array]
	g.Sizes, g.Strides = slices.Clone(g.Sizes), slices.Clone(g.Strides)
	for d := len(g.Sizes) - 1; d > 0; d-- {
		whole := ir.MulSizes(g.Sizes[d].Static, g.Strides[d].Static)
		if d == moved || d-1 == moved || t.Layout != nil && (whole == ir.Dynamic || whole != g.Strides[d-1].Static) {
			continue
		}
		g.Sizes[d] = k.Mul(g.Sizes[d], g.Sizes[d-1])
		if g.Sizes, g.Strides = slices.Delete(g.Sizes, d-1, d), slices.Delete(g.Strides, d-1, d); d < moved {
			moved--
		}
	}
	order := make([]int64, len(g.Sizes))
	for d := range order {
		order[d] = int64(d)
	}
	return transposedCopy{k.view(k.bases[array], g), k.allocate(array, movedLast(g.Sizes, moved)...), movedLast(order, moved)}
}

func (c transposedCopy) fill(b *ir.Builder) { linalg.Transpose(b, c.original, c.buffer, c.order...) }

func (c transposedCopy) writeBack(b *ir.Builder) {
	inverse := make([]int64, len(c.order))
	for to, from := range c.order {
		inverse[from] = int64(to)
	}
	linalg.Transpose(b, c.buffer, c.original, inverse...)
}

// transposedStrides returns the strides of such a copy, in the order of the original's dimensions.
func transposedStrides(a memref.Arithmetic, sizes []extent, moved int) []extent {
	strides := a.RowMajor(movedLast(sizes, moved)).Strides
	return slices.Insert(strides[:len(strides)-1], moved, one)
}

// movedLast returns a list with one item moved to its end.
func movedLast[T any](items []T, i int) []T {
	return slices.Concat(items[:i], items[i+1:], items[i:i+1])
}
