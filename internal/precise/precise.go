// Package precise computes elementary functions to far more digits than a float64 has, by their
// series. It is slow and plain, as it is what faster code is fitted to and judged by.
package precise

import (
	"math"
	"math/big"
	"sync"
)

// bits leaves over a hundred to spare after the worst cancellation here, in the series of Erf.
const bits = 256

// A Number is never changed once it is made.
type Number = *big.Float

func fresh() Number { return new(big.Float).SetPrec(bits) }

// Of returns x, which must not be a NaN.
func Of(x float64) Number { return fresh().SetFloat64(x) }

// Float64 rounds x.
func Float64(x Number) float64 {
	rounded, _ := x.Float64()
	return rounded
}

// Add returns x + y.
func Add(x, y Number) Number { return fresh().Add(x, y) }

// Sub returns x - y.
func Sub(x, y Number) Number { return fresh().Sub(x, y) }

// Mul returns x * y.
func Mul(x, y Number) Number { return fresh().Mul(x, y) }

// Div returns x / y.
func Div(x, y Number) Number { return fresh().Quo(x, y) }

// Sqrt returns the square root of x.
func Sqrt(x Number) Number { return fresh().Sqrt(x) }

// series adds terms until they no longer count. Term n is the one before, times x, times the fraction that ratio gives.
func series(first, x Number, ratio func(n float64) (above, below float64)) Number {
	sum, term := first, first
	for n := 1.0; term.Sign() != 0 && term.MantExp(nil) > first.MantExp(nil)-bits; n++ {
		above, below := ratio(n)
		term = Div(Mul(Mul(term, x), Of(above)), Of(below))
		sum = Add(sum, term)
	}
	return sum
}

// oddPowers returns x + x*z/3 + x*z*z/5 and so on: atanh x if z is x², and atan x if z is -x².
func oddPowers(x, z Number) Number {
	return series(x, z, func(n float64) (float64, float64) { return 2*n - 1, 2*n + 1 })
}

// logNearOne returns the logarithm of 1 + x.
func logNearOne(x Number) Number {
	s := Div(x, Add(x, Of(2)))
	return oddPowers(Add(s, s), Mul(s, s))
}

// These return the logarithm of 2, and π.
var (
	Ln2 = sync.OnceValue(func() Number { return logNearOne(Of(1)) })
	Pi  = sync.OnceValue(func() Number { return Mul(oddPowers(Sqrt(Div(Of(1), Of(3))), Div(Of(-1), Of(3))), Of(6)) })
)

// reduce returns x as a whole number of periods, and the least rest.
func reduce(x, period Number) (whole float64, rest Number) {
	whole = math.Round(Float64(Div(x, period)))
	return whole, Sub(x, Mul(Of(whole), period))
}

// Exp raises e to the power x.
func Exp(x Number) Number {
	n, r := reduce(x, Ln2())
	return fresh().SetMantExp(Add(expM1(r), Of(1)), int(n))
}

// expM1 returns Exp(x) - 1.
func expM1(x Number) Number {
	if math.Abs(Float64(x)) > 1 {
		return Sub(Exp(x), Of(1))
	}
	return series(x, x, func(n float64) (float64, float64) { return 1, n + 1 })
}

// Log returns the natural logarithm of a positive x.
func Log(x Number) Number {
	k := Mul(x, Of(math.Sqrt2)).MantExp(nil) - 1
	return Add(logNearOne(Sub(fresh().SetMantExp(x, -k), Of(1))), Mul(Of(float64(k)), Ln2()))
}

// Sin returns the sine of an x below 2^50.
func Sin(x Number) Number {
	_, r := reduce(x, Add(Pi(), Pi()))
	return series(r, Mul(r, r), func(n float64) (float64, float64) { return -1, 2 * n * (2*n + 1) })
}

// Cos returns the cosine of an x below 2^50.
func Cos(x Number) Number { return Sin(Add(x, Div(Pi(), Of(2)))) }

// Tanh returns the hyperbolic tangent.
func Tanh(x Number) Number {
	e := expM1(Add(x, x))
	return Div(e, Add(e, Of(2)))
}

// Erf returns the error function of an x between -7 and 7.
func Erf(x Number) Number {
	return series(Div(Add(x, x), Sqrt(Pi())), Mul(x, x), func(n float64) (float64, float64) { return 1 - 2*n, n * (2*n + 1) })
}
