package vectors

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

func last[T any](list []T) T    { return list[len(list)-1] }
func outer[T any](list []T) []T { return list[:len(list)-1] }

func product(sizes []int64) int64 {
	n := int64(1)
	for _, size := range sizes {
		n = ir.MulSizes(n, size)
	}
	return n
}

// ordinal returns the place in row-major order of a point, which may lack the last dimensions of the shape.
func ordinal(shape, point []int64) (n int64) {
	for i, index := range point {
		n = n*shape[i] + index
	}
	return n
}

// pointAt undoes ordinal.
func pointAt(shape []int64, n int64) []int64 {
	point := make([]int64, len(shape))
	for i, size := range slices.Backward(shape) {
		point[i], n = n%size, n/size
	}
	return point
}

func without(dims []int, unwanted ...int) []int {
	return slices.DeleteFunc(slices.Clone(dims), func(d int) bool { return slices.Contains(unwanted, d) })
}
