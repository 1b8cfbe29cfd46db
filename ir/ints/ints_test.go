package ints_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ksc/ksc/ir/ints"
)

func TestDivisionsRoundAsFloatsDo(t *testing.T) {
	for divisor := 1; divisor <= 9; divisor++ {
		for n := range 40 {
			exact := float64(n) / float64(divisor)
			assert.Equal(t, int(math.Ceil(exact)), ints.CeilDiv(n, divisor))
			assert.Equal(t, int(math.Ceil(exact))*divisor, ints.RoundUp(n, divisor))
			assert.Equal(t, int(math.Floor(exact)), ints.FloorDiv(n, divisor))
			assert.Equal(t, int(math.Floor(-exact)), ints.FloorDiv(-n, divisor))
			assert.Equal(t, ints.RoundUp(n, 1<<divisor), ints.AlignUp(n, 1<<divisor))
		}
	}
}

func TestPowersOfTwoAndTheirNeighbours(t *testing.T) {
	for exponent := uint8(2); exponent < 62; exponent++ {
		power := int64(1) << exponent
		around := func(f func(int64) int64) []int64 { return []int64{f(power - 1), f(power), f(power + 1)} }
		assert.Equal(t, []int64{power, power, 2 * power}, around(ints.CeilPowerOfTwo))
		assert.Equal(t, []int64{power / 2, power, power}, around(ints.FloorPowerOfTwo))
		assert.Equal(t, exponent, ints.Log2(power))
		assert.True(t, ints.IsPowerOfTwo(power))
		assert.False(t, ints.IsPowerOfTwo(power-1) || ints.IsPowerOfTwo(power+1) || ints.IsPowerOfTwo(-power))

		width := int(exponent) + 1
		assert.True(t, ints.FitsSigned(power-1, width) && ints.FitsSigned(-power, width))
		assert.False(t, ints.FitsSigned(power, width) || ints.FitsSigned(-power-1, width))
	}
	assert.False(t, ints.IsPowerOfTwo(0) || ints.IsPowerOfTwo(int64(math.MinInt64)))
}
