package ir

import (
	"cmp"
	"math/big"
	"math/bits"
	"unique"
)

// MaxIntegerWidth is the width of the widest integer type.
const MaxIntegerWidth = 1<<24 - 1

// Int is an integer of a fixed width with no sign of its own: each operation says
// how it reads the bits. Arithmetic wraps. The operands of a method have equal widths.
// Up to 64 bits, arithmetic does not allocate.
type Int struct {
	bits  uint64                // The lowest 64; zero above the width.
	high  unique.Handle[string] // The rest as big-endian bytes, if any is set.
	width uint32
}

// IntOf returns the low bits of value, extended with its sign.
func IntOf(width int, value int64) Int {
	if width > 64 && value < 0 {
		return IntOfBig(width, big.NewInt(value))
	}
	return UintOf(width, uint64(value))
}

// UintOf returns the low bits of value, extended with zeros.
func UintOf(width int, value uint64) Int { return Int{width: uint32(width)}.with(value) }

// IntOfBig returns the low bits of value in two's complement.
func IntOfBig(width int, value *big.Int) Int {
	if value.Sign() < 0 || value.BitLen() > width {
		mask := powerOfTwo(width)
		value = mask.And(value, mask.Sub(mask, big.NewInt(1)))
	}
	x, bytes := Int{width: uint32(width)}, value.Bytes()
	split := max(0, len(bytes)-8)
	for _, b := range bytes[split:] {
		x.bits = x.bits<<8 | uint64(b)
	}
	if split > 0 {
		x.high = unique.Make(string(bytes[:split]))
	}
	return x
}

// MinSigned returns the least signed integer of a width.
func MinSigned(width int) Int {
	if width > 64 {
		return IntOfBig(width, powerOfTwo(width-1))
	}
	return UintOf(width, 1<<63>>(64-width))
}

// MaxSigned returns the greatest signed integer of a width.
func MaxSigned(width int) Int { return MinSigned(width).Not() }

func powerOfTwo(n int) *big.Int { return new(big.Int).SetBit(new(big.Int), n, 1) }

func (x Int) with(bits uint64) Int { return Int{bits: bits & (1<<x.width - 1), width: x.width} }

func (x Int) isWide() bool { return x.width > 64 }

func (x Int) hasHighBits() bool { return x.high != unique.Handle[string]{} }

// viaBig computes a wrapping operation that does not depend on signs.
func (x Int) viaBig(y Int, op func(z, x, y *big.Int) *big.Int) Int {
	return IntOfBig(x.Width(), op(new(big.Int), x.BigUnsigned(), y.BigUnsigned()))
}

// Width returns the width in bits.
func (x Int) Width() int { return int(x.width) }

// Unsigned returns x extended with zeros, or cut, to 64 bits.
func (x Int) Unsigned() uint64 { return x.bits }

// Signed returns x extended with its top bit, or cut, to 64 bits.
func (x Int) Signed() int64 {
	spare := 64 - min(x.width, 64)
	return int64(x.bits<<spare) >> spare
}

// BigUnsigned returns all of x as an unsigned number.
func (x Int) BigUnsigned() *big.Int {
	z := new(big.Int).SetUint64(x.bits)
	if x.hasHighBits() {
		high := new(big.Int).SetBytes([]byte(x.high.Value()))
		z.Or(z, high.Lsh(high, 64))
	}
	return z
}

// BigSigned returns all of x as a signed number.
func (x Int) BigSigned() *big.Int {
	z := x.BigUnsigned()
	if x.IsNegative() {
		z.Sub(z, powerOfTwo(x.Width()))
	}
	return z
}

// IsZero reports whether no bit is set.
func (x Int) IsZero() bool { return x.bits == 0 && !x.hasHighBits() }

// IsOne reports whether the lowest bit alone is set.
func (x Int) IsOne() bool { return x.bits == 1 && !x.hasHighBits() }

// IsAllOnes reports whether every bit is set.
func (x Int) IsAllOnes() bool { return x.OnesCount() == x.Width() }

// IsNegative reports whether the top bit is set.
func (x Int) IsNegative() bool { return x.width > 0 && x.BitLen() == x.Width() }

// IsMinSigned reports whether the top bit alone is set.
func (x Int) IsMinSigned() bool { return x.IsNegative() && x.OnesCount() == 1 }

// IsMaxSigned reports whether every bit but the top one is set.
func (x Int) IsMaxSigned() bool { return x.Not().IsMinSigned() }

// BitLen returns how many bits x needs as an unsigned number.
func (x Int) BitLen() int {
	if x.hasHighBits() {
		high := x.high.Value()
		return 56 + 8*len(high) + bits.Len8(high[0])
	}
	return bits.Len64(x.bits)
}

// LeadingZeros counts the zeros above the highest one.
func (x Int) LeadingZeros() int { return x.Width() - x.BitLen() }

// TrailingZeros counts the zeros below the lowest one.
func (x Int) TrailingZeros() int {
	switch {
	case x.IsZero():
		return x.Width()
	case x.bits == 0:
		return int(x.BigUnsigned().TrailingZeroBits())
	}
	return bits.TrailingZeros64(x.bits)
}

// OnesCount counts the ones.
func (x Int) OnesCount() int {
	count := bits.OnesCount64(x.bits)
	if x.hasHighBits() {
		for _, b := range []byte(x.high.Value()) {
			count += bits.OnesCount8(b)
		}
	}
	return count
}

// ResizeSigned returns x cut to a width, or extended to it with its top bit.
func (x Int) ResizeSigned(width int) Int {
	if x.isWide() {
		return IntOfBig(width, x.BigSigned())
	}
	return IntOf(width, x.Signed())
}

// ResizeUnsigned returns x cut to a width, or extended to it with zeros.
func (x Int) ResizeUnsigned(width int) Int {
	if x.hasHighBits() {
		return IntOfBig(width, x.BigUnsigned())
	}
	return UintOf(width, x.bits)
}

// FitsSigned reports whether cutting x to a width keeps its signed value.
func (x Int) FitsSigned(width int) bool { return x.ResizeSigned(width).ResizeSigned(x.Width()) == x }

// FitsUnsigned reports whether cutting x to a width keeps its unsigned value.
func (x Int) FitsUnsigned(width int) bool { return x.BitLen() <= width }

// Neg returns -x.
func (x Int) Neg() Int { return x.with(0).Sub(x) }

// Not returns x with every bit flipped.
func (x Int) Not() Int { return x.Xor(IntOf(x.Width(), -1)) }

// Abs returns the magnitude of a signed x, as an unsigned number.
func (x Int) Abs() Int {
	if x.IsNegative() {
		return x.Neg()
	}
	return x
}

// Add returns x + y.
func (x Int) Add(y Int) Int { return x.either(y, x.bits+y.bits, (*big.Int).Add) }

// Sub returns x - y.
func (x Int) Sub(y Int) Int { return x.either(y, x.bits-y.bits, (*big.Int).Sub) }

// Mul returns x * y.
func (x Int) Mul(y Int) Int { return x.either(y, x.bits*y.bits, (*big.Int).Mul) }

// And returns x & y.
func (x Int) And(y Int) Int { return x.either(y, x.bits&y.bits, (*big.Int).And) }

// Or returns x | y.
func (x Int) Or(y Int) Int { return x.either(y, x.bits|y.bits, (*big.Int).Or) }

// Xor returns x ^ y.
func (x Int) Xor(y Int) Int { return x.either(y, x.bits^y.bits, (*big.Int).Xor) }

func (x Int) either(y Int, narrow uint64, wide func(z, x, y *big.Int) *big.Int) Int {
	if x.isWide() {
		return x.viaBig(y, wide)
	}
	return x.with(narrow)
}

// MulHighUnsigned returns the upper half of the product at twice the width.
func (x Int) MulHighUnsigned(y Int) Int {
	if x.isWide() {
		return x.viaBig(y, func(z, a, b *big.Int) *big.Int { return z.Rsh(z.Mul(a, b), uint(x.width)) })
	}
	high, low := bits.Mul64(x.bits, y.bits)
	return x.with(high<<(64-x.width) | low>>x.width)
}

// MulHighSigned returns the upper half of the signed product at twice the width.
func (x Int) MulHighSigned(y Int) Int {
	high := x.MulHighUnsigned(y)
	if x.IsNegative() {
		high = high.Sub(y)
	}
	if y.IsNegative() {
		high = high.Sub(x)
	}
	return high
}

// AddOverflows reports whether x + y wraps, read as signed and as unsigned.
func (x Int) AddOverflows(y Int) (signed, unsigned bool) {
	z := x.Add(y)
	return z.Xor(x).And(z.Xor(y)).IsNegative(), z.CompareUnsigned(x) < 0
}

// SubOverflows reports whether x - y wraps, read as signed and as unsigned.
func (x Int) SubOverflows(y Int) (signed, unsigned bool) {
	return x.Xor(y).And(x.Sub(y).Xor(x)).IsNegative(), x.CompareUnsigned(y) < 0
}

// MulOverflows reports whether x * y wraps, read as signed and as unsigned.
func (x Int) MulOverflows(y Int) (signed, unsigned bool) {
	high := x.MulHighSigned(y)
	if x.Mul(y).IsNegative() {
		high = high.Not()
	}
	return !high.IsZero(), !x.MulHighUnsigned(y).IsZero()
}

// ShlOverflows reports whether x << y, which must be defined, wraps, read as signed and as unsigned.
func (x Int) ShlOverflows(y Int) (signed, unsigned bool) {
	shifted, _ := x.Shl(y)
	backSigned, _ := shifted.ShrSigned(y)
	backUnsigned, _ := shifted.ShrUnsigned(y)
	return backSigned != x, backUnsigned != x
}

// QuoSigned returns x / y, rounded toward zero. It is undefined for a zero y and on overflow.
func (x Int) QuoSigned(y Int) (q Int, defined bool) {
	q, defined = x.Abs().QuoUnsigned(y.Abs())
	if x.IsNegative() != y.IsNegative() {
		return q.Neg(), defined
	}
	return q, defined && !q.IsNegative()
}

// FloorQuoSigned is [Int.QuoSigned] rounded down.
func (x Int) FloorQuoSigned(y Int) (q Int, defined bool) {
	if q, defined = x.QuoSigned(y); q.Mul(y) != x && x.IsNegative() != y.IsNegative() {
		q = q.Sub(x.with(1))
	}
	return q, defined
}

// CeilQuoSigned is [Int.QuoSigned] rounded up.
func (x Int) CeilQuoSigned(y Int) (q Int, defined bool) {
	if q, defined = x.QuoSigned(y); q.Mul(y) != x && x.IsNegative() == y.IsNegative() {
		q = q.Add(x.with(1))
	}
	return q, defined
}

// QuoUnsigned returns x / y. It is undefined for a zero y.
func (x Int) QuoUnsigned(y Int) (q Int, defined bool) {
	switch {
	case y.IsZero():
		return y, false
	case x.isWide():
		return x.viaBig(y, (*big.Int).Quo), true
	}
	return x.with(x.bits / y.bits), true
}

// CeilQuoUnsigned is [Int.QuoUnsigned] rounded up.
func (x Int) CeilQuoUnsigned(y Int) (q Int, defined bool) {
	if q, defined = x.QuoUnsigned(y); q.Mul(y) != x {
		q = q.Add(x.with(1))
	}
	return q, defined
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
	return x.shift(y, x.bits<<y.bits, Int.BigUnsigned, (*big.Int).Lsh)
}

// ShrSigned returns x >> y, shifting in the top bit.
func (x Int) ShrSigned(y Int) (z Int, defined bool) {
	return x.shift(y, uint64(x.Signed()>>y.bits), Int.BigSigned, (*big.Int).Rsh)
}

// ShrUnsigned returns x >> y, shifting in zeros.
func (x Int) ShrUnsigned(y Int) (z Int, defined bool) {
	return x.shift(y, x.bits>>y.bits, Int.BigUnsigned, (*big.Int).Rsh)
}

func (x Int) shift(y Int, narrow uint64, read func(Int) *big.Int, wide func(z, x *big.Int, n uint) *big.Int) (Int, bool) {
	defined := y.bits < uint64(x.width) && !y.hasHighBits()
	if defined && x.isWide() {
		return IntOfBig(x.Width(), wide(new(big.Int), read(x), uint(y.bits))), true
	}
	return x.with(narrow), defined
}

// CompareSigned returns -1, 0 or 1 as x is below, equal to or above y in two's complement.
func (x Int) CompareSigned(y Int) int {
	if x.isWide() {
		return x.BigSigned().Cmp(y.BigSigned())
	}
	return cmp.Compare(x.Signed(), y.Signed())
}

// CompareUnsigned returns -1, 0 or 1 as x is below, equal to or above y.
func (x Int) CompareUnsigned(y Int) int {
	if x.isWide() {
		return x.BigUnsigned().Cmp(y.BigUnsigned())
	}
	return cmp.Compare(x.bits, y.bits)
}
