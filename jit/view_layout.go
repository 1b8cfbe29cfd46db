package jit

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/ksc/ksc/ir"
)

// layout says where the elements of an array are in a slice.
type layout struct {
	offset         int
	sizes, strides []int
}

func rowMajor(sizes []int) layout {
	l, stride := layout{sizes: sizes, strides: make([]int, len(sizes))}, int64(1)
	for i, size := range slices.Backward(sizes) {
		l.strides[i], stride = int(stride), ir.MulSizes(stride, int64(size))
	}
	return l
}

func (l layout) isEmpty() bool { return slices.Contains(l.sizes, 0) }

// isInOrder reports whether the elements are distinct and in row-major order, with no gaps, or with gaps only between rows.
func (l layout) isInOrder(mayHaveGaps bool) bool {
	least := 1
	for i, stride := range slices.Backward(l.strides) {
		if stride < least || stride > least && (!mayHaveGaps || i == len(l.strides)-1) {
			return false
		}
		least = stride * l.sizes[i]
	}
	return true
}

// extent returns the positions of the first element and of the one after the last. One is negative if they overflow.
func (l layout) extent() (first, end int) {
	if l.isEmpty() {
		return 0, 0
	}
	low, high := int64(l.offset), ir.AddSizes(int64(l.offset), 1)
	for i, size := range l.sizes {
		if reach := ir.MulSizes(int64(size-1), int64(l.strides[i])); reach < 0 {
			low = ir.AddSizes(low, reach)
		} else {
			high = ir.AddSizes(high, reach)
		}
	}
	return int(low), int(high)
}

func (l layout) fits(length int) bool {
	if len(l.sizes) != len(l.strides) || slices.ContainsFunc(l.sizes, func(size int) bool { return size < 0 }) {
		return false
	}
	first, end := l.extent()
	return first >= 0 && end >= 0 && end <= length
}

func (l layout) position(indices []int) int {
	position := l.offset
	for i, index := range indices {
		if len(indices) != len(l.sizes) || uint(index) >= uint(l.sizes[i]) {
			position = -1
			break
		}
		position += index * l.strides[i]
	}
	if position < 0 || len(indices) != len(l.sizes) {
		panic(fmt.Sprintf("jit: indices %v are outside sizes %v", slices.Clone(indices), l.sizes))
	}
	return position
}

// The words of a descriptor. Each size and then each stride follow.
const (
	allocatedWord = iota
	alignedWord
	offsetWord
	sizesWord
)

// writeDescriptor writes the descriptor of a memref of type t. Its allocated address is null, so that
// code cannot free Go's memory.
func (l layout) writeDescriptor(words []uint64, t ir.MemRefType, start unsafe.Pointer, elementSize uintptr) error {
	rank := t.Shape.Len()
	if start == nil && len(l.sizes) == 0 {
		if l = rowMajor(make([]int, rank)); rank == 0 {
			return errors.New("is the zero View")
		}
	}
	strides, offset, _ := t.StridesAndOffset()
	fits := len(l.sizes) == rank
	for i := 0; fits && i < rank; i++ {
		size, stride := int64(l.sizes[i]), int64(l.strides[i])
		fits = t.Shape.Items()[i] == ir.Dynamic || t.Shape.Items()[i] == size
		// A type that does not fix a stride may still say that there are no gaps.
		if wanted := strides[i]; wanted != ir.Dynamic || t.Layout == nil {
			if wanted == ir.Dynamic {
				wanted = int64(rowMajor(l.sizes).strides[i])
			}
			fits, stride = fits && (stride == wanted || size == 1 || l.isEmpty()), wanted
		}
		words[sizesWord+i], words[sizesWord+rank+i] = uint64(size), uint64(stride)
	}
	if !fits {
		return fmt.Errorf("has sizes %v and strides %v, which '%s' does not allow", l.sizes, l.strides, t)
	}
	if offset == ir.Dynamic {
		offset = int64(l.offset)
	}
	words[allocatedWord], words[offsetWord] = 0, uint64(offset)
	words[alignedWord] = uint64(uintptr(start)) + uint64((int64(l.offset)-offset)*int64(elementSize))
	return nil
}

// readDescriptor returns the least run of memory that holds the elements of a descriptor, and their layout in it.
func readDescriptor(words []uint64, elementSize uintptr) (start unsafe.Pointer, count int, l layout) {
	rank := (len(words) - sizesWord) / 2
	numbers := make([]int, 2*rank)
	for i := range numbers {
		numbers[i] = int(words[sizesWord+i])
	}
	if l = (layout{0, numbers[:rank:rank], numbers[rank:]}); l.isEmpty() {
		return nil, 0, l
	}
	first, end := l.extent()
	address := uintptr(words[alignedWord]) + uintptr(int(words[offsetWord])+first)*elementSize
	l.offset = -first
	return *(*unsafe.Pointer)(unsafe.Pointer(&address)), end - first, l
}
