// Package ints has the arithmetic on sizes, alignments and bit fields that math/bits lacks.
// It works on Go's integers. For those of the IR, which have any width, see ir.Int.
package ints

import "math/bits"

// Integer is the types that hold sizes, offsets and addresses.
type Integer interface {
	~int | ~int32 | ~int64 | ~uint32 | ~uint64
}

// AlignUp rounds n up to a multiple of align, which must be a power of two.
func AlignUp[T Integer](n, align T) T { return (n + align - 1) &^ (align - 1) }

// RoundUp rounds n, which must not be negative, up to a multiple of any positive number.
func RoundUp[T Integer](n, multiple T) T { return CeilDiv(n, multiple) * multiple }

// CeilDiv divides n, which must not be negative, by a positive number and rounds up.
func CeilDiv[T Integer](n, divisor T) T { return (n + divisor - 1) / divisor }

// FloorDiv divides n by a positive number and rounds down, where Go's division rounds towards zero.
func FloorDiv[T Integer](n, divisor T) T {
	if n%divisor < 0 {
		return n/divisor - 1
	}
	return n / divisor
}

// IsPowerOfTwo reports whether n is one of 1, 2, 4 and so on.
func IsPowerOfTwo[T Integer](n T) bool { return n > 0 && n&(n-1) == 0 }

// Log2 returns the exponent of a power of two.
func Log2[T Integer](n T) uint8 { return uint8(bits.TrailingZeros64(uint64(n))) }

// CeilPowerOfTwo returns the least power of two that is at least n, which must be positive.
func CeilPowerOfTwo[T Integer](n T) T { return 1 << bits.Len64(uint64(n-1)) }

// FloorPowerOfTwo returns the greatest power of two that is at most n, which must be positive.
func FloorPowerOfTwo[T Integer](n T) T { return 1 << (bits.Len64(uint64(n)) - 1) }

// FitsSigned reports whether a field of some bits can hold n in two's complement.
func FitsSigned[T ~int | ~int32 | ~int64](n T, width int) bool {
	rest := n >> (width - 1)
	return rest == 0 || rest == -1
}
