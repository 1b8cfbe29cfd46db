package ir

import (
	"iter"
	"slices"
)

// Points yields every list of indices within a shape, in row-major order, with its position in
// that order. The list is the same slice each time.
func Points(shape []int64) iter.Seq2[int64, []int64] {
	return func(yield func(int64, []int64) bool) {
		if slices.Contains(shape, 0) {
			return
		}
		point := make([]int64, len(shape))
		for position := int64(0); yield(position, point); position++ {
			i := len(point) - 1
			for ; i >= 0 && point[i] == shape[i]-1; i-- {
				point[i] = 0
			}
			if i < 0 {
				return
			}
			point[i]++
		}
	}
}
