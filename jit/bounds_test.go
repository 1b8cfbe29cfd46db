package jit_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/jit"
)

// Each body is given six elements, and a number %n that is good or bad.
func TestBoundsChecks(t *testing.T) {
	const six, open = "memref<?xi64>", "memref<?xi64, strided<[?], offset: ?>>"
	for _, c := range []struct {
		body      string
		good, bad []int
	}{
		{"memref.load %m[%n] : " + six, []int{0, 5}, []int{-1, 6, math.MinInt}},
		{"affine.store %x, %m[symbol(%n) * 2 + 1] : " + six, []int{0, 2}, []int{-1, 3}},
		{"memref.dim %m, %n : " + six, []int{0}, []int{1, -1}},
		{"memref.atomic_rmw addi %x, %m[%n] : (i64, " + six + ") -> i64", []int{5}, []int{6}},
		{"%a = memref.alloca() : memref<2x3xi64>  memref.store %x, %a[%c0, %n] : memref<2x3xi64>", []int{2}, []int{3}},
		{"memref.subview %m[%n] [2] [%c2] : " + six + " to memref<2xi64, strided<[?], offset: ?>>", []int{0, 3}, []int{-1, 4}},
		{"memref.subview %m[%c2] [%n] [%c2] : " + six + " to " + open, []int{0, 2}, []int{-1, 3, math.MinInt + 1}},
		{"memref.subview %m[4] [5] [%n] : " + six + " to memref<5xi64, strided<[?], offset: 4>>", []int{-1, 0}, []int{1, -2, 1 << 62}},
		{"%a = memref.alloc(%n) : " + six + "  memref.copy %m, %a : " + six + " to " + six, []int{6}, []int{5, -1, 1 << 61}},
		{"%a = memref.alloca(%n) : " + six + "  %u = memref.cast %a : " + six + " to memref<*xi64>  memref.copy %m, %u : " + six + " to memref<*xi64>", []int{6}, []int{7}},
		{"%a = memref.alloca(%n) : " + six + "  memref.cast %a : " + six + " to memref<4xi64>", []int{4}, []int{3}},
		{"%a = memref.alloca(%n) : " + six + "  %u = memref.cast %a : " + six + " to memref<*xi64>  memref.cast %u : memref<*xi64> to memref<4xi64>", []int{4}, []int{3}},
		{"memref.expand_shape %m [[0, 1]] output_shape [%n, 2] : " + six + " into memref<?x2xi64>", []int{3}, []int{4, -1}},
		{"memref.reinterpret_cast %m to offset: [%n], sizes: [2], strides: [%c2] : " + six + " to memref<2xi64, strided<[?], offset: ?>>", []int{0, 3}, []int{-1, 4}},
		{"%a = memref.alloca(%n) : " + six + "  %b:4 = memref.extract_strided_metadata %a : " + six + " -> memref<i64>, index, index, index  memref.store %x, %b#0[] : memref<i64>", []int{1}, []int{0}},
		{"%a = memref.alloca() : memref<16xi8>  memref.view %a[%n][] : memref<16xi8> to memref<2xi32>", []int{0, 8}, []int{9, -1}},
	} {
		for _, unoptimized := range []bool{false, true} {
			m := compile(t, jit.Options{Options: ksc.Options{CheckBounds: true, Unoptimized: unoptimized}}, "p.mlir", `func.func @f(%m: memref<?xi64>, %n: index) {
				%x = arith.constant 1 : i64  %c0 = arith.constant 0 : index  %c2 = arith.constant 2 : index
				`+c.body+"\nreturn }")
			f := lookup[func([]int64, int) error](t, m, "f")
			for _, n := range c.good {
				assert.NoError(t, f(make([]int64, 6), n), "%s, for %d", c.body, n)
			}
			for _, n := range c.bad {
				err := f(make([]int64, 6), n)
				if assert.ErrorIs(t, err, jit.ErrAssertion, "%s, for %d", c.body, n) {
					assert.Contains(t, err.Error(), "p.mlir:3:")
				}
			}
		}
	}
}
