package ir

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"strconv"
)

// floatFormatter writes floats as MLIR does: with six digits if those give the same
// bits back, else with enough digits for any number of the type, and in hexadecimal
// if that has no decimal point or the number is not finite.
type floatFormatter struct {
	exact, quotient, remainder big.Int
	powersOfFive               []*big.Int
	digits                     []byte
}

func (f *floatFormatter) append(text []byte, a FloatAttr) (extended []byte, isHex bool) {
	x, start := f.decode(a), len(text)
	// A decimal literal is read as an f64 at most, so it could not hold a finer number.
	if x.mantissa != nil && (a.typ.Width() <= 64 || FloatAttrOf(a.typ, a.Float()) == a) {
		if x.isNegative {
			text = append(text, '-')
		}
		if x.mantissa.Sign() == 0 {
			return append(text, "0.000000e+00"...), false
		}
		scale := f.expand(x)
		if short := appendShort(text, f.round(scale, 6)); a.isNearestTo(string(short[len(text):]), x.isNegative) {
			return short, false
		}
		precision := 2 + a.typ.Precision()*59/196
		if long, ok := appendLong(text, f.round(scale, precision), precision); ok {
			return long, false
		}
	}
	return fmt.Appendf(text[:start], "0x%X", a.Encoding().BigUnsigned()), true
}

// decode is [FloatAttr.decode] with no allocation for the common types.
func (f *floatFormatter) decode(a FloatAttr) exactFloat {
	x := a.Float()
	if a.typ.Width() > 64 || math.IsInf(x, 0) || math.IsNaN(x) {
		return a.decode()
	}
	fraction, exponent := math.Frexp(math.Abs(x))
	return exactFloat{isNegative: math.Signbit(x), mantissa: f.remainder.SetUint64(uint64(fraction * (1 << 53))), exponent: exponent - 53}
}

func (a FloatAttr) isNearestTo(literal string, isNegative bool) bool {
	if a.typ == F32 || a.typ == F64 {
		y, _ := strconv.ParseFloat(literal, a.typ.Width())
		return y == math.Abs(a.Float())
	}
	return a.typ.nearest(literal, isNegative) == a
}

// decimal is digits, with no zero at either end, and the power of ten of the first.
type decimal struct {
	digits   []byte
	exponent int
}

// expand sets f.exact to the integer that gives x when multiplied by ten to the power of scale.
func (f *floatFormatter) expand(x exactFloat) (scale int) {
	zeros := x.mantissa.TrailingZeroBits()
	exponent := x.exponent + int(zeros)
	f.quotient.Rsh(x.mantissa, zeros)
	if exponent >= 0 {
		f.exact.Lsh(&f.quotient, uint(exponent))
		return 0
	}
	f.exact.Mul(&f.quotient, f.powerOfFive(-exponent))
	return exponent
}

func (f *floatFormatter) powerOfFive(n int) *big.Int {
	power := At(&f.powersOfFive, n)
	if *power == nil {
		*power = new(big.Int).Exp(big.NewInt(5), big.NewInt(int64(n)), nil)
	}
	return *power
}

// round shortens f.exact as LLVM's APFloat does, which is not always to the nearest: it
// first cuts off as many digits as it estimates to be spare, with 196/59 for the bits
// in a digit, and only then rounds half up, if any are still to go.
func (f *floatFormatter) round(scale, precision int) decimal {
	spare := max(0, f.exact.BitLen()-(precision*196+58)/59) * 59 / 196
	f.quotient.Rsh(&f.exact, uint(spare))
	if spare > 0 {
		f.quotient.QuoRem(&f.quotient, f.powerOfFive(spare), &f.remainder)
	}
	if f.quotient.IsUint64() {
		f.digits = strconv.AppendUint(f.digits[:0], f.quotient.Uint64(), 10)
	} else {
		f.digits = f.quotient.Append(f.digits[:0], 10)
	}
	d := decimal{f.digits, scale + spare + len(f.digits) - 1}
	if len(d.digits) > precision {
		roundUp := d.digits[precision] >= '5'
		if d.digits = d.digits[:precision]; roundUp {
			if d.digits = bytes.TrimRight(d.digits, "9"); len(d.digits) == 0 {
				return decimal{append(f.digits[:0], '1'), d.exponent + 1}
			}
			d.digits[len(d.digits)-1]++
		}
	}
	d.digits = bytes.TrimRight(d.digits, "0")
	return d
}

// appendShort appends a number of at most six digits in the form 1.500000e+00.
func appendShort(text []byte, d decimal) []byte {
	text = append(append(text, d.digits[0], '.'), d.digits[1:]...)
	text = append(text, "000000e"[len(d.digits)-1:]...)
	return appendExponent(text, d.exponent, true)
}

// appendLong appends a number in the form 0.015 or 1.5E-9, unless it is an integer
// that would be written out in full.
func appendLong(text []byte, d decimal, precision int) (extended []byte, ok bool) {
	const mostZeros = 3
	whole := d.exponent + 1
	switch {
	case whole > precision || whole-len(d.digits) > mostZeros || -d.exponent > mostZeros:
		text = append(append(text, d.digits[0], '.'), d.digits[1:]...)
		if len(d.digits) == 1 {
			text = append(text, '0')
		}
		return appendExponent(append(text, 'E'), d.exponent, false), true
	case whole >= len(d.digits):
		return text, false
	case whole > 0:
		return append(append(append(text, d.digits[:whole]...), '.'), d.digits[whole:]...), true
	}
	return append(append(text, "0.00"[:2-whole]...), d.digits...), true
}

func appendExponent(text []byte, exponent int, twoDigits bool) []byte {
	sign := byte('+')
	if exponent < 0 {
		sign, exponent = '-', -exponent
	}
	if text = append(text, sign); twoDigits && exponent < 10 {
		text = append(text, '0')
	}
	return strconv.AppendInt(text, int64(exponent), 10)
}
