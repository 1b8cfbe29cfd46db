package interp

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

// View reaches the elements of a memref or a tensor by their positions, which count in elements.
type View struct {
	Sizes, Strides []int64

	frame  *Frame
	tensor *Array // Nil for a memref.
	origin uint64 // The address of position 0.
	elem   ir.Type
	size   int64 // Of an element in memory.
}

// View returns a view of a memref or a tensor, from which to load.
func (f *Frame) View(v *ir.Value) *View {
	if !ir.IsMemRef(v.Type()) {
		a := f.Array(v)
		return &View{Sizes: a.Shape, Strides: RowMajor(a.Shape), frame: f, tensor: a}
	}
	m, elem := f.MemRef(v), ir.ElementOf(v.Type())
	size := f.SizeOf(elem)
	return &View{Sizes: m.Sizes, Strides: m.Strides, frame: f, origin: m.Aligned + uint64(m.Offset*size), elem: elem, size: size}
}

// Update calls change with a view to store to. For a tensor that is a copy, which becomes the result of op.
func (f *Frame) Update(op *ir.Op, v *ir.Value, change func(*View)) {
	change(f.Destination(v, op.Result()))
}

// Destination returns a view to store to. For a tensor that is a copy, which becomes the value of a result.
func (f *Frame) Destination(v, result *ir.Value) *View {
	view := f.View(v)
	if view.tensor != nil {
		view.tensor = f.CopyArray(view.tensor)
		f.values[result.ID()] = view.tensor
	}
	return view
}

// Get returns the element at some indices.
func (v *View) Get(indices []int64) Value { return v.Load(v.Position(indices)) }

// Set replaces the element at some indices.
func (v *View) Set(indices []int64, element Value) { v.Store(v.Position(indices), element) }

// RowMajor returns the strides of an array with no gaps.
func RowMajor(shape []int64) []int64 {
	strides, stride := make([]int64, len(shape)), int64(1)
	for i, size := range slices.Backward(shape) {
		strides[i], stride = stride, stride*size
	}
	return strides
}

// Offset returns how far some indices lead along the last of some strides.
func Offset(strides, indices []int64) (position int64) {
	for i, index := range indices {
		position += index * strides[len(strides)-len(indices)+i]
	}
	return position
}

// Position returns the position of an element. Each index must be within its dimension.
func (v *View) Position(indices []int64) int64 {
	for i, index := range indices {
		v.frame.checkIndex(i, index, v.Sizes[i])
	}
	return Offset(v.Strides, indices)
}

// Block places the lanes of a vector that starts at some indices and lies along the last dimensions.
// It may run past their ends, as only the memory that is touched need exist.
func (v *View) Block(indices, shape []int64) Placement {
	if len(shape) > len(indices) {
		v.frame.Refuse("its vector has more dimensions than its memref")
	}
	start, strides := Offset(v.Strides, indices), v.Strides[len(indices)-len(shape):]
	return func(lane int64) int64 {
		position := start
		for i, size := range slices.Backward(shape) {
			position, lane = position+lane%size*strides[i], lane/size
		}
		return position
	}
}

func (v *View) element(position int64) *Value {
	if position < 0 || position >= int64(len(v.tensor.Elements)) {
		v.frame.Faultf("is out of bounds: it touches element %d of %d", position, len(v.tensor.Elements))
	}
	return &v.tensor.Elements[position]
}

// Load returns the element at a position.
func (v *View) Load(position int64) Value {
	if v.tensor != nil {
		return *v.element(position)
	}
	return v.frame.Load(v.origin+uint64(position*v.size), v.elem)
}

// Store replaces the element at a position.
func (v *View) Store(position int64, element Value) {
	if v.tensor != nil {
		*v.element(position) = element
	} else {
		v.frame.Store(v.origin+uint64(position*v.size), v.elem, element)
	}
}

// ViewAt returns a view of memory in which position 0 is at an address, and elements are some bytes apart.
func (f *Frame) ViewAt(address uint64, elem ir.Type, size int64) *View {
	return &View{frame: f, origin: address, elem: elem, size: size}
}

// Gather returns a copy of an array in which each lane that is on in a mask, which may be nil, is loaded from its position.
func (v *View) Gather(otherwise, mask *Array, position Placement) *Array {
	a := v.frame.CopyArray(otherwise)
	for lane := range int64(len(a.Elements)) {
		if v.frame.IsOn(mask, lane) {
			a.Elements[lane] = v.Load(position(lane))
		}
	}
	return a
}

// Scatter stores each lane that is on in a mask, which may be nil, at its position, in order.
func (v *View) Scatter(a, mask *Array, position Placement) {
	for lane := range int64(len(a.Elements)) {
		if v.frame.IsOn(mask, lane) {
			v.Store(position(lane), a.Elements[lane])
		}
	}
}

// Placement gives the position of a lane. It is asked about the lanes that are on, in order.
type Placement func(lane int64) int64

// Consecutive places each lane that is on a stride after the last.
func Consecutive(start, stride int64) Placement {
	return func(int64) int64 {
		start += stride
		return start - stride
	}
}

// asMemRef returns a tensor as bufferized code takes it, on the stack, and any other value as it is.
func (f *Frame) asMemRef(v Value, t ir.Type) (Value, ir.Type) {
	if !ir.IsTensor(t) {
		return v, t
	}
	a, elem := f.arrayOf(v, t), ir.ElementOf(t)
	size := f.SizeOf(elem)
	address := f.AllocateStack(size * int64(len(a.Elements)))
	f.ViewAt(address, elem, size).Scatter(a, nil, Consecutive(0, 1))
	m := &MemRef{Allocated: address, Aligned: address, Sizes: a.Shape, Strides: RowMajor(a.Shape)}
	if ranked, ok := t.(ir.TensorType); ok {
		return m, ir.MemRefType{Shape: ranked.Shape, Elem: elem}
	}
	return m, ir.UnrankedMemRefType{Elem: elem}
}
