package isel

import "math/bits"

// These turn 64-bit division by a constant into the high half of a product, as in
// Granlund and Montgomery, "Division by invariant integers using multiplication".

// UnsignedMagic returns m and shift for a divisor above 1, such that with
// t = high(m*x), the quotient is (t + (x-t)>>1) >> shift.
func UnsignedMagic(divisor uint64) (m uint64, shift int64) {
	log := bits.Len64(divisor - 1)
	m, _ = bits.Div64(1<<log-divisor, 0, divisor)
	return m + 1, int64(log - 1)
}

// NarrowMagic returns m for a divisor above 1, such that the quotient of an x of
// up to 32 bits is high(m*x).
func NarrowMagic(divisor uint64) uint64 { return ^uint64(0)/divisor + 1 }

// SignedMagic returns m and shift for a divisor above 1, such that in signed
// arithmetic the quotient is (x + high(m*x))>>shift - x>>63.
func SignedMagic(divisor uint64) (m uint64, shift int64) {
	log := bits.Len64(divisor - 1)
	m, _ = bits.Div64(1<<(log-1), 0, divisor)
	return m + 1, int64(log - 1)
}
