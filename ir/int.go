package ir

import "cmp"

// MaxIntegerWidth is the width of the widest integer type.
const MaxIntegerWidth = 64

// Int is an integer of a fixed width with no sign of its own: each operation says
// how it reads the bits. Arithmetic wraps. The operands of a method have equal widths.
type Int struct {
	bits  uint64 // Zero above the width.
	width uint8
}

// IntOf returns the low bits of value.
func IntOf(width int, value int64) Int { return Int{width: uint8(width)}.with(uint64(value)) }

func (x Int) with(bits uint64) Int { return Int{bits & (^uint64(0) >> (64 - x.width)), x.width} }

// Width returns the width in bits.
func (x Int) Width() int { return int(x.width) }

// Unsigned returns x extended with zeros.
func (x Int) Unsigned() uint64 { return x.bits }

// Signed returns x extended with its top bit.
func (x Int) Signed() int64 { return int64(x.bits<<(64-x.width)) >> (64 - x.width) }

// IsZero reports whether no bit is set.
func (x Int) IsZero() bool { return x.bits == 0 }

// IsOne reports whether the lowest bit alone is set.
func (x Int) IsOne() bool { return x.bits == 1 }

// IsAllOnes reports whether every bit is set.
func (x Int) IsAllOnes() bool { return x.Signed() == -1 }

// Add returns x + y.
func (x Int) Add(y Int) Int { return x.with(x.bits + y.bits) }

// Sub returns x - y.
func (x Int) Sub(y Int) Int { return x.with(x.bits - y.bits) }

// Mul returns x * y.
func (x Int) Mul(y Int) Int { return x.with(x.bits * y.bits) }

// And returns x & y.
func (x Int) And(y Int) Int { return x.with(x.bits & y.bits) }

// Or returns x | y.
func (x Int) Or(y Int) Int { return x.with(x.bits | y.bits) }

// Xor returns x ^ y.
func (x Int) Xor(y Int) Int { return x.with(x.bits ^ y.bits) }

// QuoSigned returns x / y, rounded toward zero. It is undefined for a zero y and on overflow.
func (x Int) QuoSigned(y Int) (q Int, defined bool) {
	if y.IsZero() || y.IsAllOnes() && x.bits == 1<<(x.width-1) {
		return Int{}, false
	}
	return x.with(uint64(x.Signed() / y.Signed())), true
}

// QuoUnsigned returns x / y. It is undefined for a zero y.
func (x Int) QuoUnsigned(y Int) (q Int, defined bool) {
	if y.IsZero() {
		return Int{}, false
	}
	return x.with(x.bits / y.bits), true
}

// RemSigned returns what [Int.QuoSigned] leaves over, and is undefined where that is.
func (x Int) RemSigned(y Int) (r Int, defined bool) {
	q, defined := x.QuoSigned(y)
	return x.Sub(y.Mul(q)), defined
}

// RemUnsigned returns what [Int.QuoUnsigned] leaves over, and is undefined where that is.
func (x Int) RemUnsigned(y Int) (r Int, defined bool) {
	q, defined := x.QuoUnsigned(y)
	return x.Sub(y.Mul(q)), defined
}

// Shl returns x << y. Like every shift, it is undefined unless y is below the width.
func (x Int) Shl(y Int) (z Int, defined bool) {
	return x.with(x.bits << y.bits), y.bits < uint64(x.width)
}

// ShrSigned returns x >> y, shifting in the top bit.
func (x Int) ShrSigned(y Int) (z Int, defined bool) {
	return x.with(uint64(x.Signed() >> y.bits)), y.bits < uint64(x.width)
}

// ShrUnsigned returns x >> y, shifting in zeros.
func (x Int) ShrUnsigned(y Int) (z Int, defined bool) {
	return x.with(x.bits >> y.bits), y.bits < uint64(x.width)
}

// CompareSigned returns -1, 0 or 1 as x is below, equal to or above y in two's complement.
func (x Int) CompareSigned(y Int) int { return cmp.Compare(x.Signed(), y.Signed()) }

// CompareUnsigned returns -1, 0 or 1 as x is below, equal to or above y.
func (x Int) CompareUnsigned(y Int) int { return cmp.Compare(x.bits, y.bits) }
