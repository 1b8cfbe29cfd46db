package arm64

import (
	"math"
	"math/bits"

	"github.com/ksc/ksc/asm"
)

// LaneMove returns the Inst.Imm with which INS sets one lane from another.
func LaneMove(to, from int64) int64 { return from<<4 | to }

// IsVectorImmediate reports whether VMOVI can put n in both halves of a vector.
func IsVectorImmediate(n int64) bool {
	_, ok := vectorImmediate(uint64(n))
	return ok
}

// vectorFields returns the bits for an operand that only vector instructions have.
func vectorFields(kind operand, in *asm.Inst) uint32 {
	size, imm, upper := uint32(in.Size), uint32(in.Imm), uint32(in.Cond)*whole
	scale := uint32(bits.TrailingZeros8(in.Size))
	offsetOf := func(lane int64) uint32 { return must(uint32(lane)*size, 0 <= lane && lane < int64(16/size)) }
	switch kind {
	case lanes:
		return scale << 22
	case narrowLanes:
		return must(scale-1, scale > 0)<<22 | upper
	case half:
		return upper
	case extendedHalf:
		return must(4*size, scale > 0)<<16 | upper
	case leftShift:
		return must(8*size+imm, 0 <= in.Imm && in.Imm < 8*int64(size)) << 16
	case rightShift:
		return must(16*size-imm, 0 < in.Imm && in.Imm <= 8*int64(size)) << 16
	case firstByte:
		return must(imm, in.Imm&^15 == 0) << 11
	case factorLane:
		offset := offsetOf(in.Imm)
		return offset>>3<<11 | offset>>2&1<<21
	case oneLane:
		return (2*offsetOf(in.Imm) + size) << 16
	case twoLanes:
		return (2*offsetOf(in.Imm&15)+size)<<16 | offsetOf(in.Imm>>4)<<11
	case loadedLanes:
		return scale << 10
	case accessedLane:
		offset := offsetOf(in.Imm)
		return offset>>3*whole | offset&7<<10 | min(scale, 2)<<14
	}
	return must(vectorImmediate(uint64(in.Imm)))
}

// vectorImmediate returns the fields of the movi, mvni or fmov that makes x: a byte, and a mode that expands it.
func vectorImmediate(x uint64) (fields uint32, ok bool) {
	const (
		inWord, inHalfword, aboveOnes, inByte, asFloat = 0, 8, 12, 14, 15
		// other inverts the result of the first three modes, and widens that of the others to 64 bits.
		other = 1 << 17
	)
	encode := func(mode, b uint32) (uint32, bool) { return mode<<12 | b>>5<<16 | b&31<<5, true }

	const lowBits = 0x0101010101010101
	if x == x&lowBits*0xFF {
		const gather = 0x0102040810204080 // Its product has the low bit of each byte in the top one.
		return encode(other|inByte, uint32(x&lowBits*gather>>56))
	}
	if b, ok := float8(8, int64(x)); ok {
		return encode(other|asFloat, b)
	}
	if x>>32 != x&math.MaxUint32 {
		return 0, false
	}
	if x == x&0xFF*lowBits {
		return encode(inByte, uint32(x&0xFF))
	}
	for i, word := range [...]uint32{uint32(x), ^uint32(x)} {
		for n := range uint32(4) {
			switch mode, b := uint32(i)*other, word>>(8*n)&0xFF; {
			case word == b<<(8*n):
				return encode(mode|inWord|2*n, b)
			case n < 2 && word == b<<(8*n)*0x10001:
				return encode(mode|inHalfword|2*n, b)
			case (n == 1 || n == 2) && word == (b+1)<<(8*n)-1:
				return encode(mode|aboveOnes|(n-1), b)
			}
		}
	}
	if b, ok := float8(4, int64(x)); ok {
		return encode(asFloat, b)
	}
	return 0, false
}
