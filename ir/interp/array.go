package interp

import "github.com/ksc/ksc/ir"

// Array is the value of a vector or a tensor, ranked or not. Each element may be poison on its own.
type Array struct {
	Shape    []int64
	Elements []Value // In row-major order.
}

// IsAttribute implements [Value].
func (*Array) IsAttribute() {}

// MaxElements is the most elements that an [Array] may have.
const MaxElements = 1 << 24

// countOf returns how many elements a shape has, or some number over MaxElements.
func countOf(shape []int64) int64 {
	count := int64(1)
	for _, size := range shape {
		count = min(count*min(size, MaxElements+1), MaxElements+1)
	}
	return count
}

// NewArray returns an array for the op in hand to fill in. Until then each element is the same.
func (f *Frame) NewArray(shape []int64, element Value) *Array {
	for _, size := range shape {
		if size < 0 {
			f.Faultf("has a size of %d", size)
		}
	}
	count := countOf(shape)
	if count > MaxElements {
		f.Refuse("it has a value of over %d elements", MaxElements)
	}
	f.Spend(count * wordSize / bytesPerStep)
	a := &Array{shape, make([]Value, count)}
	for i := range a.Elements {
		a.Elements[i] = element
	}
	return a
}

// CopyArray returns an array for the op in hand to change.
func (f *Frame) CopyArray(a *Array) *Array {
	clone := f.NewArray(a.Shape, nil)
	copy(clone.Elements, a.Elements)
	return clone
}

// NewVector is [Frame.NewArray] for a vector of some type.
func (f *Frame) NewVector(t ir.VectorType, element Value) *Array {
	if t.Scalable.Len() > 0 {
		f.Refuse("'%s' is scalable", t)
	}
	return f.NewArray(t.Shape.Items(), element)
}

// Array returns a vector or a tensor. One that is undefined as a whole must have a static shape.
func (f *Frame) Array(v *ir.Value) *Array { return f.arrayOf(f.Value(v), v.Type()) }

// arrayOf returns a value of a vector or tensor type. Unless it is an array, it stands for each element.
func (f *Frame) arrayOf(v Value, t ir.Type) *Array {
	if a, ok := v.(*Array); ok {
		return a
	}
	if vector, ok := t.(ir.VectorType); ok {
		return f.NewVector(vector, v)
	}
	if !ir.HasStaticShape(t.(ir.Shaped)) {
		f.Need(v)
	}
	shape, _ := t.(ir.Shaped).Sizes()
	return f.NewArray(shape, v)
}

// Position returns where in an array's elements some indices lead. Each must be within its dimension.
func (f *Frame) Position(a *Array, indices []int64) (position int64) {
	for i, index := range indices {
		f.checkIndex(i, index, a.Shape[i])
		position = position*a.Shape[i] + index
	}
	return position
}

func (f *Frame) checkIndex(dimension int, index, size int64) {
	if index < 0 || index >= size {
		f.Faultf("is out of bounds: index %d is %d, but that dimension has size %d", dimension, index, size)
	}
}
