package jit

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/ksc/ksc/jit/internal/engine"
)

// Element is a type of which a memref can be made.
type Element interface {
	~bool | ~float32 | ~float64 | ~complex64 | ~complex128 |
		~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// View is some elements of a slice, seen as an array of any rank: Go's form of a memref. Element (i, j, ...) is
// at an offset plus each index times its stride. As with a slice, copies share the elements, and a
// misuse is a panic. The zero View has no element, and suits any memref that may be empty.
type View[T Element] struct {
	data []T
	layout
	allocated uint64 // What to free, if compiled code made it.
}

// ViewOf returns all of a slice as an array with the given sizes, in row-major order.
func ViewOf[T Element](data []T, sizes ...int) View[T] {
	v := StridedViewOf(data, 0, sizes, rowMajor(sizes).strides)
	if _, end := v.extent(); end != len(data) {
		panic(fmt.Sprintf("jit: %d elements are not an array of sizes %v", len(data), sizes))
	}
	return v
}

// StridedViewOf returns a view whose elements must all be in the slice. A stride may be zero or negative.
func StridedViewOf[T Element](data []T, offset int, sizes, strides []int) View[T] {
	l := layout{offset, slices.Clone(sizes), slices.Clone(strides)}
	if !l.fits(len(data)) {
		panic(fmt.Sprintf("jit: offset %d, sizes %v and strides %v do not fit %d elements", offset, sizes, strides, len(data)))
	}
	return View[T]{data: data, layout: l}
}

// Sizes returns the size of each dimension.
func (v View[T]) Sizes() []int { return slices.Clone(v.sizes) }

// At returns an element.
func (v View[T]) At(indices ...int) T { return v.data[v.position(indices)] }

// Set changes an element.
func (v View[T]) Set(value T, indices ...int) { v.data[v.position(indices)] = value }

// Slice returns the part in which the index of one dimension is from low to below high.
func (v View[T]) Slice(dimension, low, high int) View[T] {
	if low < 0 || low > high || high > v.sizes[dimension] {
		panic(fmt.Sprintf("jit: [%d:%d] is outside a dimension of size %d", low, high, v.sizes[dimension]))
	}
	v.offset, v.sizes = v.offset+low*v.strides[dimension], slices.Clone(v.sizes)
	v.sizes[dimension] = high - low
	return v
}

// Transpose returns the view with two dimensions exchanged.
func (v View[T]) Transpose(a, b int) View[T] {
	v.sizes, v.strides = slices.Clone(v.sizes), slices.Clone(v.strides)
	v.sizes[a], v.sizes[b], v.strides[a], v.strides[b] = v.sizes[b], v.sizes[a], v.strides[b], v.strides[a]
	return v
}

// Elements returns a copy of the elements, in row-major order, which is in Go's memory.
func (v View[T]) Elements() (elements []T) {
	for position := range v.positions {
		elements = append(elements, v.data[position])
	}
	return elements
}

// positions yields those of the elements, in row-major order.
func (v View[T]) positions(yield func(int) bool) {
	var from func(dimension, position int) bool
	from = func(dimension, position int) bool {
		if dimension == len(v.sizes) {
			return yield(position)
		}
		for i := range v.sizes[dimension] {
			if !from(dimension+1, position+i*v.strides[dimension]) {
				return false
			}
		}
		return true
	}
	if len(v.data) > 0 {
		from(0, v.offset)
	}
}

// Free gives back the memory of a result that compiled code allocated, and has no more use for. Nothing else
// does, not even [Module.Close]. No copy of the view may be used or freed afterwards. If the memory is Go's,
// Free only empties the view.
func (v *View[T]) Free() error {
	allocated := v.allocated
	if *v = (View[T]{}); allocated == 0 {
		return nil
	}
	return engine.Free(allocated)
}

// anyView is a [View] of any element.
type anyView interface {
	goType() reflect.Type
	element() reflect.Type
	parts() (start unsafe.Pointer, l layout)
	from(descriptor []uint64, allocated uint64) anyView
	clone() anyView
	// packed returns a copy in row-major order, and unpack takes back what has changed in one.
	packed() anyView
	unpack(packed anyView)
}

func (View[T]) goType() reflect.Type  { return reflect.TypeFor[View[T]]() }
func (View[T]) element() reflect.Type { return reflect.TypeFor[T]() }

func (v View[T]) parts() (unsafe.Pointer, layout) {
	return unsafe.Pointer(unsafe.SliceData(v.data)), v.layout
}

func (v View[T]) clone() anyView {
	v.data = slices.Clone(v.data)
	return v
}

func (v View[T]) packed() anyView {
	if !v.isEmpty() && v.isInOrder(false) {
		first, end := v.extent()
		return View[T]{data: slices.Clone(v.data[first:end]), layout: rowMajor(v.sizes)}
	}
	return View[T]{data: v.Elements(), layout: rowMajor(v.sizes)}
}

func (v View[T]) unpack(packed anyView) {
	elements := packed.(View[T]).data
	for position := range v.positions {
		if size := unsafe.Sizeof(elements[0]); !bytes.Equal(bytesAt(unsafe.Pointer(&elements[0]), size), bytesAt(unsafe.Pointer(&v.data[position]), size)) {
			v.data[position] = elements[0]
		}
		elements = elements[1:]
	}
}

func (View[T]) from(descriptor []uint64, allocated uint64) anyView {
	var element T
	start, count, l := readDescriptor(descriptor, unsafe.Sizeof(element))
	return View[T]{unsafe.Slice((*T)(start), count), l, allocated}
}
