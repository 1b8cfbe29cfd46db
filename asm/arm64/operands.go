package arm64

import (
	"math"
	"math/bits"
)

// The ways to shift a register operand. Add the amount to make Inst.Imm.
const (
	LSL int64 = iota << 12
	LSR
	ASR
)

// The ways to extend a register operand. Add a left shift of up to 4 to make Inst.Imm.
const (
	UXTB int64 = iota << 3
	UXTH
	UXTW
	UXTX
	SXTB
	SXTH
	SXTW
)

// Extract returns the Inst.Imm with which UBFM or SBFM takes width bits from lsb up.
func Extract(lsb, width int64) int64 { return lsb<<6 | (lsb + width - 1) }

// Insert returns the Inst.Imm with which UBFM or SBFM, on size bytes, moves the low
// width bits to lsb.
func Insert(size uint8, lsb, width int64) int64 { return -lsb&(8*int64(size)-1)<<6 | (width - 1) }

// The flags, as a conditional comparison sets them when its condition fails.
const (
	FlagV int64 = 1 << iota
	FlagC
	FlagZ
	FlagN
)

// IsArithmetic reports whether one instruction can add or compare with n.
func IsArithmetic(n int64) bool {
	n = max(n, -n)
	return n&^0xFFF == 0 || n&^0xFFF000 == 0
}

// IsLogical reports whether the low size bytes of n can be the immediate of ANDI and its kin.
func IsLogical(size uint8, n int64) bool {
	_, ok := logical(size, n)
	return ok
}

// logical returns the fields N:immr:imms for a repeated, rotated run of ones.
func logical(size uint8, n int64) (fields uint32, ok bool) {
	x := uint64(n)
	if size < 8 {
		x = x<<32 | x&math.MaxUint32
	}
	if x == 0 || x == math.MaxUint64 {
		return 0, false
	}
	// Rotate a run to the bottom. The period is then that run and the zeros at the top.
	rotation := bits.TrailingZeros64(x&(x+1)) & 63
	run := bits.RotateLeft64(x, -rotation)
	ones := bits.TrailingZeros64(^run)
	period := ones + bits.LeadingZeros64(run)
	return uint32(period>>6<<12 | -rotation&(period-1)<<6 | (-2*period|(ones-1))&63), bits.RotateLeft64(x, period) == x
}

// IsFloat reports whether FMOVI can make the float of size bytes that has this encoding.
func IsFloat(size uint8, encoding int64) bool {
	_, ok := float8(size, encoding)
	return ok
}

// float8 returns a float as a sign, three bits of exponent and four of fraction.
func float8(size uint8, encoding int64) (field uint32, ok bool) {
	x := uint64(encoding)
	if size == 4 {
		x = math.Float64bits(float64(math.Float32frombits(uint32(x))))
	}
	exponent := int(x>>52&0x7FF) - 1023
	return uint32(x>>63<<7 | x>>48&0x7F), x<<16 == 0 && -3 <= exponent && exponent <= 4
}

// MoveLength returns how many instructions MOVI takes to set size bytes to n.
func MoveLength(size uint8, n int64) int {
	if _, length := background(size, n); length <= 1 || !IsLogical(size, n) {
		return max(length, 1)
	}
	return 1
}

// background returns whichever of 0 and 0xFFFF fills more halfwords of n, and how many are left.
func background(size uint8, n int64) (fill uint16, others int) {
	notZeros, notOnes := 0, 0
	for shift := uint8(0); shift < 8*size; shift += 16 {
		notZeros += min(int(uint16(n>>shift)), 1)
		notOnes += min(int(^uint16(n>>shift)), 1)
	}
	if notOnes < notZeros {
		return math.MaxUint16, notOnes
	}
	return 0, notZeros
}

// IsPairOffset reports whether a pair of values of size bytes each can be at this offset.
func IsPairOffset(size uint8, offset int32) bool {
	return offset&int32(size-1) == 0 && -64*int32(size) <= offset && offset < 64*int32(size)
}

func isScaledOffset(size uint8, offset int32) bool {
	return offset&int32(size-1) == 0 && 0 <= offset && offset < 4096*int32(size)
}
